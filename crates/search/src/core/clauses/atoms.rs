//! Numbers for the literals that occur in clauses, and their truth values.
//!
//! An atom is `x == v` or `x <= v`. Atoms are made on demand, so a wide domain costs only the bounds in use.

use std::ops::Not;

use bezzel_model::flat::{Lit, Test, VarId};
use smallvec::SmallVec;

use crate::core::store::{Domains, Entry, Store};

/// An atom or its negation: twice the atom's number, plus 1 if negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Code(pub u32);

impl Code {
    #[inline]
    pub fn of_atom(atom: usize) -> Self {
        Self(atom as u32 * 2)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn atom(self) -> usize {
        self.index() / 2
    }
}

impl Not for Code {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Atoms of one variable and one test, by ascending value.
type Sorted = SmallVec<[(i64, Code); 1]>;

#[derive(Clone, Default)]
struct OfVariable {
    equal: Sorted,
    at_most: Sorted,
}

#[derive(Clone, Default)]
pub(crate) struct Atoms {
    lits: Vec<Lit>,
    of_variable: Vec<OfVariable>,
    free: Vec<Code>,
    truth: Truth,
    /// How much of the store's log the truth values reflect.
    synced: usize,
}

#[derive(Clone, Default)]
struct Truth {
    /// For each code: 1 if true, -1 if false, and otherwise 0.
    signs: Vec<i8>,
    /// For each atom that has a truth value, the place of the entry that gave it.
    entries: Vec<u32>,
    /// The true codes of each depth.
    by_depth: Vec<Vec<Code>>,
    /// The codes that became true and whose watchers have not been visited.
    news: Vec<Code>,
}

impl Truth {
    #[inline]
    fn assign(&mut self, code: Code, place: usize, depth: usize) {
        if self.signs[code.index()] == 0 {
            self.signs[code.index()] = 1;
            self.signs[(!code).index()] = -1;
            self.entries[code.atom()] = if depth == 0 { u32::MAX } else { place as u32 };
            if self.by_depth.len() <= depth {
                self.by_depth.resize_with(depth + 1, Vec::new);
            }
            self.by_depth[depth].push(code);
            self.news.push(code);
        }
    }
}

/// The atoms whose values lie from `first` to `last`.
#[inline]
fn between(atoms: &[(i64, Code)], first: i64, last: i64) -> impl Iterator<Item = (i64, Code)> {
    atoms[atoms.partition_point(|atom| atom.0 < first)..].iter().copied().take_while(move |atom| atom.0 <= last)
}

impl Atoms {
    /// One more than the greatest atom.
    pub fn len(&self) -> usize {
        self.lits.len()
    }

    #[inline]
    pub fn lit(&self, code: Code) -> Lit {
        let lit = self.lits[code.atom()];
        if code.0 & 1 == 0 { lit } else { !lit }
    }

    /// 1 if the code is true, -1 if it is false, and otherwise 0.
    #[inline]
    pub fn sign(&self, code: Code) -> i8 {
        self.truth.signs[code.index()]
    }

    /// The place of the entry that gave the code its truth value, unless that was at the root.
    #[inline]
    pub fn entry(&self, code: Code) -> Option<usize> {
        Some(self.truth.entries[code.atom()]).filter(|&place| place != u32::MAX).map(|place| place as usize)
    }

    /// The code of a literal that the root leaves open.
    pub fn intern(&mut self, lit: Lit, store: &Store) -> Code {
        let var = lit.var;
        let lit = if store.is_binary(var) {
            let least = store.initial(var).min();
            if lit.admits(least) { Lit::at_most(var, least) } else { !Lit::at_most(var, least) }
        } else {
            lit
        };
        let negated = matches!(lit.test, Test::Ne | Test::Gt);
        let atom = if negated { !lit } else { lit };
        if self.of_variable.len() <= var.index() {
            self.of_variable.resize_with(var.index() + 1, OfVariable::default);
        }
        let sorted = self.sorted(var, atom.test);
        let code = match sorted.binary_search_by_key(&atom.value, |known| known.0) {
            Ok(place) => sorted[place].1,
            Err(place) => {
                let code = self.create(atom, store);
                self.sorted(var, atom.test).insert(place, (atom.value, code));
                code
            }
        };
        if negated { !code } else { code }
    }

    fn sorted(&mut self, var: VarId, test: Test) -> &mut Sorted {
        let atoms = &mut self.of_variable[var.index()];
        if test == Test::Eq { &mut atoms.equal } else { &mut atoms.at_most }
    }

    fn create(&mut self, atom: Lit, store: &Store) -> Code {
        let code = self.free.pop().unwrap_or_else(|| {
            self.lits.push(atom);
            self.truth.signs.extend([0, 0]);
            self.truth.entries.push(0);
            Code::of_atom(self.lits.len() - 1)
        });
        self.lits[code.atom()] = atom;
        self.truth.signs[code.index()..][..2].fill(0);
        if let Some((lit, code)) = [(atom, code), (!atom, !code)].into_iter().find(|&(lit, _)| store.is_true(lit)) {
            let place = store.entry_of(lit);
            self.truth.assign(code, place.unwrap_or(0), place.map_or(0, |place| store.log()[place].depth as usize));
            self.truth.news.pop();
        }
        code
    }

    /// At the root, frees the atoms that `keep` declines, which occur in no clause.
    pub fn retain(&mut self, keep: impl Fn(VarId, Code) -> bool) {
        for (var, atoms) in (0..).map(VarId).zip(&mut self.of_variable) {
            for sorted in [&mut atoms.equal, &mut atoms.at_most] {
                sorted.retain(|&mut (_, code)| {
                    let kept = keep(var, code);
                    if !kept {
                        self.truth.signs[code.index()..][..2].copy_from_slice(&[1, -1]);
                        self.free.push(code);
                    }
                    kept
                });
            }
        }
    }

    /// Whether the log holds entries that the truth values don't reflect.
    #[inline]
    pub fn is_behind(&self, store: &Store) -> bool {
        self.synced < store.log().len()
    }

    /// Brings the truth values up to date.
    #[inline]
    pub fn sync(&mut self, store: &Store) {
        while let Some(entry) = store.log().get(self.synced) {
            self.apply(entry, store);
            self.synced += 1;
        }
    }

    #[inline]
    fn apply(&mut self, entry: &Entry, store: &Store) {
        let Lit { var, test, value } = entry.lit;
        let Some(atoms) = self.of_variable.get(var.index()) else { return };
        let mut assign = |code| self.truth.assign(code, self.synced, entry.depth as usize);
        if store.is_binary(var) {
            if let Some(&(least, code)) = atoms.at_most.first() {
                assign(if store.lo(var) == least { code } else { !code });
            }
            return;
        }
        let (first, last) = match test {
            Test::Ne => return between(&atoms.equal, value, value).for_each(|(_, code)| assign(!code)),
            Test::Eq => (entry.lo, entry.hi),
            Test::Le => (value, entry.hi),
            Test::Gt => (entry.lo, value),
        };
        for (bound, code) in between(&atoms.at_most, first, last) {
            assign(if test != Test::Gt && bound >= value { code } else { !code });
        }
        for (other, code) in between(&atoms.equal, first, last) {
            if !entry.lit.admits(other) {
                assign(!code);
            } else if test == Test::Eq {
                assign(code);
            }
        }
    }

    /// The code that became true after `seen` others, since the news were last cleared.
    #[inline]
    pub(crate) fn news(&self, seen: usize) -> Option<Code> {
        self.truth.news.get(seen).copied()
    }

    pub(crate) fn clear_news(&mut self) {
        self.truth.news.clear();
    }

    /// The codes that became true deeper than `depth`.
    pub fn true_beyond(&self, depth: usize, present_depth: usize) -> impl Iterator<Item = Code> + '_ {
        self.truth.by_depth.iter().take(present_depth + 1).skip(depth + 1).flatten().copied()
    }

    /// Follows the store, which has just gone back from `old_depth` or forgotten its log.
    #[inline]
    pub fn rewind(&mut self, store: &Store, old_depth: usize) {
        self.synced = self.synced.min(store.log().len());
        for codes in self.truth.by_depth.iter_mut().take(old_depth + 1).skip(store.depth() + 1) {
            codes.drain(..).for_each(|code| self.truth.signs[code.atom() * 2..][..2].fill(0));
        }
    }
}

//! A partial assignment, with unit propagation on bit sets.

use super::formula::{Formula, negation, node_of};
use super::sets::{self, Mask};
use crate::cnf::Literal;

/// A state to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    trail: usize,
    pub weight: usize,
}

#[derive(Clone)]
pub(super) struct State<'a> {
    pub formula: &'a Formula,
    /// The literals that are not false, and the clauses that do not hold yet.
    pub alive: Vec<u64>,
    /// What was taken out of `alive`.
    trail: Vec<Mask>,
    /// The weight of the true literals, and the most that it may be.
    pub weight: usize,
    most_weight: usize,
    /// The true literals whose effects are still to come.
    queue: Vec<usize>,
    /// The clauses that have lost a literal since they were last read, and the words that hold some.
    shortened: Vec<u64>,
    shortened_words: Vec<usize>,
    /// The masks read so far, which is the counter's measure of time.
    pub work: u64,
}

impl<'a> State<'a> {
    /// Propagates the formula's units. Returns `None` if they conflict.
    pub fn new(formula: &'a Formula, most_weight: usize) -> Option<Self> {
        let words = formula.nodes.div_ceil(64);
        let mut shortened = vec![0; words];
        (formula.first_clause..formula.nodes).for_each(|clause| sets::insert(&mut shortened, clause));
        let mut alive = shortened.clone();
        alive[..formula.first_clause / 64].fill(u64::MAX);
        let shortened_words = (formula.first_clause / 64..words).collect();
        let (trail, queue) = (Vec::new(), Vec::new());
        let mut state =
            Self { formula, alive, trail, weight: 0, most_weight, queue, shortened, shortened_words, work: 0 };
        state.assume(node_of(Literal::TRUE)).then_some(state)
    }

    /// Of some variables or clauses, those that have no value yet.
    #[inline]
    pub fn open(&self, mask: Mask) -> Mask {
        let negations = if mask.word < self.formula.first_clause / 64 { self.alive[mask.word ^ 1] } else { u64::MAX };
        Mask { bits: mask.bits & self.alive[mask.word] & negations, ..mask }
    }

    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { trail: self.trail.len(), weight: self.weight }
    }

    #[inline]
    pub fn undo(&mut self, mark: Mark) {
        self.trail.drain(mark.trail..).for_each(|mask| self.alive[mask.word] |= mask.bits);
        self.weight = mark.weight;
    }

    /// Makes a literal true and propagates. Returns whether that met no conflict; if it did, only `undo` may follow.
    pub fn assume(&mut self, literal: usize) -> bool {
        let is_consistent = self.falsify(Mask::of(negation(literal))) && self.propagate();
        self.queue.clear();
        self.shortened_words.drain(..).for_each(|word| self.shortened[word] = 0);
        is_consistent
    }

    #[inline]
    fn remove(&mut self, mask: Mask) {
        self.alive[mask.word] &= !mask.bits;
        self.trail.push(mask);
    }

    /// Returns whether none of the literals was true.
    #[inline]
    fn falsify(&mut self, literals: Mask) -> bool {
        let fresh = literals.within(&self.alive);
        if fresh.bits == 0 {
            return true;
        }
        let negations = Mask { word: fresh.word ^ 1, ..fresh };
        if negations.within(&self.alive) != negations {
            return false;
        }
        self.remove(fresh);
        negations.members().for_each(|literal| self.queue.push(literal));
        true
    }

    fn propagate(&mut self) -> bool {
        let Formula { excludes, incidence, weights, .. } = self.formula;
        loop {
            while let Some(literal) = self.queue.pop() {
                let (excluded, met, lost) = (&excludes[literal], &incidence[literal], &incidence[negation(literal)]);
                self.work += (4 + excluded.len() + met.len() + lost.len()) as u64;
                self.weight += weights[literal];
                if self.weight > self.most_weight || !excluded.iter().all(|&literals| self.falsify(literals)) {
                    return false;
                }
                for clauses in met {
                    let fresh = clauses.within(&self.alive);
                    if fresh.bits != 0 {
                        self.remove(fresh);
                    }
                }
                for clauses in lost {
                    let unmet = clauses.within(&self.alive);
                    if unmet.bits != 0 && self.shortened[unmet.word] == 0 {
                        self.shortened_words.push(unmet.word);
                    }
                    self.shortened[unmet.word] |= unmet.bits;
                }
            }
            let Some(word) = self.shortened_words.pop() else { return true };
            let clauses = Mask { word, bits: std::mem::take(&mut self.shortened[word]) }.within(&self.alive);
            if !clauses.members().all(|clause| self.revise(&incidence[clause])) {
                return false;
            }
        }
    }

    /// Makes a clause's last literal true. Returns whether the clause can still hold.
    #[inline]
    fn revise(&mut self, clause: &[Mask]) -> bool {
        self.work += 2 + clause.len() as u64 / 2;
        let mut last = Mask { word: 0, bits: 0 };
        for literals in clause {
            let left = literals.within(&self.alive);
            if left.bits != 0 {
                if last.bits != 0 || !left.bits.is_power_of_two() {
                    return true;
                }
                last = left;
            }
        }
        last.bits != 0 && self.falsify(Mask { word: last.word ^ 1, ..last })
    }

    /// Makes each hidden literal among `nodes` true that can do no harm, which leaves the projected models as they are.
    ///
    /// An encoding often bounds its own variables from one side only. Left open, they would tie parts together and
    /// make equal parts look different.
    pub fn settle_pure(&mut self, nodes: &[Mask]) {
        let Formula { excludes, incidence, hidden, .. } = self.formula;
        loop {
            let before = self.trail.len();
            for mask in nodes.iter().rev() {
                for variable in self.open(mask.within(hidden)).members() {
                    self.work += 4;
                    let is_dead = |set: &[Mask]| set.iter().all(|mask| mask.within(&self.alive).bits == 0);
                    let is_harmless = |&sign: &usize| is_dead(&excludes[sign]) && is_dead(&incidence[negation(sign)]);
                    if let Some(literal) = [negation(variable), variable].into_iter().find(is_harmless) {
                        self.assume(literal);
                    }
                }
            }
            if self.trail.len() == before {
                return;
            }
        }
    }
}

//! Posts boolean terms, and turns those inside others into literals.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::facts::Support;
use super::{Lowerer, Signed};
use crate::flat::{Constraint, Lit};
use crate::terms::{Op, Term, TermId};
use crate::{Domain, Error};

/// A clause with more literals than this is not copied for each part of a conjunction in it.
const MOST_COPIED: usize = 3;

impl Lowerer<'_> {
    pub(super) fn without_negation(&self, (term, wanted): Signed) -> Signed {
        match &self.terms[term] {
            Term::Apply(Op::Not, operands) => (operands[0], !wanted),
            _ => (term, wanted),
        }
    }

    /// The terms that must all have the wanted truth, if `signed` is a conjunction.
    pub(super) fn conjuncts(&self, (term, wanted): Signed) -> Option<&[TermId]> {
        match &self.terms[term] {
            Term::Apply(Op::And, operands) if wanted => Some(operands),
            Term::Apply(Op::Or, operands) if !wanted => Some(operands),
            _ => None,
        }
    }

    /// The parts of a conjunction, through nested ones. Those that already have a literal stay whole.
    fn parts(&self, whole: Signed) -> SmallVec<[Signed; 4]> {
        let (mut parts, mut seen) = (SmallVec::new(), FxHashSet::default());
        let mut pending: SmallVec<[Signed; 8]> = smallvec![whole];
        while let Some(signed) = pending.pop() {
            let signed = self.without_negation(signed);
            match self.conjuncts(signed) {
                Some(operands) if signed == whole || (!self.lits.contains_key(&signed.0) && seen.len() < 64) => {
                    if signed == whole || seen.insert(signed) {
                        pending.extend(operands.iter().rev().map(|&operand| (operand, signed.1)));
                    }
                }
                _ => parts.push(signed),
            }
        }
        parts
    }

    /// The parts of a disjunction.
    pub(super) fn alternatives(&self, (term, wanted): Signed) -> SmallVec<[Signed; 4]> {
        self.parts((term, !wanted)).into_iter().map(|(part, wanted)| (part, !wanted)).collect()
    }

    fn is_simple(&self, term: TermId) -> bool {
        matches!(self.supports[term.index()], Support::None | Support::One(_)) || self.lits.contains_key(&term)
    }

    pub(super) fn post(&mut self, signed: Signed) -> Result<(), Error> {
        let signed @ (term, wanted) = self.without_negation(signed);
        if self.is_simple(term) && !matches!(self.terms[term], Term::Apply(Op::Global(_), _) if wanted) {
            return self.post_or(&[], signed);
        }
        match &self.terms[term] {
            Term::Apply(Op::And | Op::Or, _) if self.conjuncts(signed).is_some() => {
                self.parts(signed).into_iter().try_for_each(|part| self.post(part))
            }
            Term::Apply(Op::And | Op::Or, _) => {
                let is_clause = self.alternatives(signed).iter().all(|part| self.is_simple(part.0));
                if !is_clause && self.post_as_table(signed)? { Ok(()) } else { self.post_or(&[], signed) }
            }
            Term::Apply(Op::Eq, sides) => self.post_equality(signed, sides[0], sides[1]),
            Term::Apply(Op::Le, _) => {
                if !self.is_linear(term)? && self.post_as_table(signed)? {
                    Ok(())
                } else {
                    self.post_comparison(signed, None)
                }
            }
            Term::Apply(Op::Global(_), _) if wanted => self.post_global(term),
            other => {
                let has_decomposition = matches!(other, Term::Apply(Op::Global(_) | Op::In(_), _));
                if self.post_as_table(signed)? {
                    return Ok(());
                }
                if !has_decomposition {
                    return self.post_or(&[], signed);
                }
                let decomposition = self.decompose(term)?;
                self.post((decomposition, wanted))
            }
        }
    }

    fn post_equality(&mut self, signed @ (term, wanted): Signed, a: TermId, b: TermId) -> Result<(), Error> {
        if !wanted {
            if let (Some(a), Some(b), Support::Two(..)) =
                (self.plain_view(a), self.plain_view(b), self.supports[term.index()])
            {
                return self.add(Constraint::AllDifferent { items: vec![a, b], except: None }, false);
            }
            if self.post_other_distance(a, b)? || self.post_other_distance(b, a)? {
                return Ok(());
            }
        }
        if self.terms.is_boolean(a) && self.terms.is_boolean(b) {
            let (plain, other) = if self.is_simple(a) { (a, b) } else { (b, a) };
            if !self.is_simple(other) && self.post_as_table(signed)? {
                return Ok(());
            }
            let target = self.lit((plain, wanted))?;
            return self.post_equivalence(other, target);
        }
        if !self.is_linear(term)? && self.post_as_table(signed)? {
            return Ok(());
        }
        if wanted && (self.post_function(a, b)? || self.post_function(b, a)?) {
            return Ok(());
        }
        self.post_comparison(signed, None)
    }

    /// Posts `abs(e) != c` as two disequalities, and says whether the terms had that form.
    fn post_other_distance(&mut self, absolute: TermId, distance: TermId) -> Result<bool, Error> {
        let (Term::Apply(Op::Abs, inner), Support::None) = (&self.terms[absolute], self.supports[distance.index()])
        else {
            return Ok(false);
        };
        let (inner, distance) = (inner[0], self.values[distance.index()]);
        if distance >= 0 {
            let equalities = self.build(|terms| Ok([terms.equals(inner, distance), terms.equals(inner, -distance)]))?;
            equalities.into_iter().try_for_each(|equality| self.post((equality, false)))?;
        }
        Ok(true)
    }

    /// Posts that `term` holds exactly when `target` does.
    fn post_equivalence(&mut self, term: TermId, target: Lit) -> Result<(), Error> {
        let (term, wanted) = self.without_negation((term, true));
        let target = if wanted { target } else { !target };
        let lit = if self.is_simple(term) { self.lit((term, true))? } else { self.reify(term, Some(target))? };
        if lit != target {
            self.clause([!lit, target], false)?;
            self.clause([lit, !target], false)?;
        }
        if !self.separate {
            self.lits.insert(term, lit);
        }
        Ok(())
    }

    /// Posts that `signed` or one of `others` holds. The last part that is no literal needs no variable.
    fn post_or(&mut self, others: &[Lit], signed: Signed) -> Result<(), Error> {
        let mut alternatives = self.alternatives(self.without_negation(signed));
        let last =
            alternatives.iter().rposition(|part| !self.is_simple(part.0)).map(|place| alternatives.remove(place));
        let mut lits = SmallVec::<[Lit; 4]>::from(others);
        for alternative in alternatives {
            let lit = self.lit(alternative)?;
            match self.known(lit) {
                Some(true) => return Ok(()),
                Some(false) => {}
                None => lits.push(lit),
            }
        }
        let Some(last) = last else { return self.clause(lits, false) };
        match (&self.terms[last.0], &lits[..]) {
            (_, []) if last != self.without_negation(signed) => self.post(last),
            (Term::Apply(Op::Eq | Op::Le, _), &[unless]) if !self.is_simple(last.0) => {
                self.post_comparison(last, Some(!unless))
            }
            _ if self.conjuncts(last).is_some() && others.is_empty() && (1..=MOST_COPIED).contains(&lits.len()) => {
                self.parts(last).into_iter().try_for_each(|part| self.post_or(&lits, part))
            }
            _ => {
                lits.push(self.lit(last)?);
                self.clause(lits, false)
            }
        }
    }

    /// The literal that holds when a term that is 0 or 1 has the wanted truth.
    pub(super) fn lit(&mut self, signed: Signed) -> Result<Lit, Error> {
        let (term, wanted) = self.without_negation(signed);
        let lit = if self.supports[term.index()] == Support::None {
            self.truth(self.values[term.index()] != 0)
        } else if let Some(lit) = self.plain_literal(term).or_else(|| self.lits.get(&term).copied()) {
            lit
        } else {
            let lit = self.reify(term, None)?;
            self.lits.insert(term, lit);
            lit
        };
        Ok(if wanted { lit } else { !lit })
    }

    pub(super) fn or_new_literal(&mut self, target: Option<Lit>) -> Result<Lit, Error> {
        target.map_or_else(|| Ok(Lit::equals(self.derive(Domain::boolean())?, 1)), Ok)
    }

    /// A literal for `term`. If it needs a variable of its own, `target` serves if it is given.
    fn reify(&mut self, term: TermId, target: Option<Lit>) -> Result<Lit, Error> {
        if let Support::One(var) = self.supports[term.index()]
            && let Some(set) = self.satisfying(var, (term, true))
        {
            if let Some(lit) = self.literal_for(var, &set) {
                return Ok(lit);
            }
            if let Some(view) = self.looked_up(term)? {
                return Ok(view.equals(1));
            }
        }
        match &self.terms[term] {
            Term::Apply(op @ (Op::And | Op::Or), _) => {
                let is_and = *op == Op::And;
                let all = self.reify_conjunction((term, is_and), target.map(|lit| if is_and { lit } else { !lit }))?;
                Ok(if is_and { all } else { !all })
            }
            Term::Apply(Op::Eq, sides) if sides.iter().all(|&side| self.terms.is_boolean(side)) => {
                self.reify_agreement([sides[0], sides[1]], target)
            }
            Term::Apply(Op::Eq | Op::Le, _) => self.reify_comparison(term, target),
            Term::Apply(Op::In(_) | Op::Global(_), _) => {
                let decomposition = self.decompose(term)?;
                self.lit((decomposition, true))
            }
            _ => Ok(self.view(term)?.equals(1)),
        }
    }

    fn reify_conjunction(&mut self, whole: Signed, target: Option<Lit>) -> Result<Lit, Error> {
        let mut lits = Vec::new();
        for part in self.parts(whole) {
            let lit = self.lit(part)?;
            match self.known(lit) {
                Some(false) => return Ok(lit),
                Some(true) => {}
                None => lits.push(lit),
            }
        }
        match lits[..] {
            [] => Ok(self.truth(true)),
            [only] => Ok(only),
            _ => {
                let all = self.or_new_literal(target)?;
                lits.iter().try_for_each(|&lit| self.clause([!all, lit], target.is_none()))?;
                self.clause(lits.into_iter().map(|lit| !lit).chain([all]), target.is_none())?;
                Ok(all)
            }
        }
    }

    /// The literal for two booleans being equal.
    fn reify_agreement(&mut self, [a, b]: [TermId; 2], target: Option<Lit>) -> Result<Lit, Error> {
        let (a, b) = (self.lit((a, true))?, self.lit((b, true))?);
        match (self.known(a), self.known(b)) {
            (Some(holds), _) => return Ok(if holds { b } else { !b }),
            (_, Some(holds)) => return Ok(if holds { a } else { !a }),
            _ => {}
        }
        let same = self.or_new_literal(target)?;
        for lits in [[!same, !a, b], [!same, a, !b], [same, a, b], [same, !a, !b]] {
            self.clause(lits, target.is_none())?;
        }
        Ok(same)
    }
}

//! Lowers sums, and comparisons of them.

use std::collections::binary_heap::{BinaryHeap, PeekMut};

use itertools::Itertools;
use num_integer::Integer;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::facts::Support;
use super::{Lowerer, Signed};
use crate::Error;
use crate::flat::{Constraint, Lit, Relation, VarId, View};
use crate::terms::{Op, Term, TermId};

/// The sum of `coefficient * part`, plus a constant.
#[derive(Clone)]
pub(super) struct Form<T> {
    pub parts: SmallVec<[(i64, T); 4]>,
    pub constant: i128,
}

/// The sums that have a variable: for the parts, with the first coefficient positive, a view of their sum.
pub(super) type Sums = FxHashMap<SmallVec<[(i64, VarId); 4]>, (VarId, i64, i128)>;

/// `parts` stand in `relation` to `constant`.
pub(super) struct Comparison {
    parts: SmallVec<[(i64, VarId); 4]>,
    relation: Relation,
    constant: i128,
}

fn too_wide() -> Error {
    Error::new("once its brackets are multiplied out, a sum here has a number that leaves 64 bits")
}

/// A coefficient, which must also survive negation.
fn narrow(coefficient: i128) -> Result<i64, Error> {
    i64::try_from(coefficient).ok().filter(|&coefficient| coefficient != i64::MIN).ok_or_else(too_wide)
}

/// Keeps sums far enough inside 128 bits that adding two never overflows.
fn roomy(value: i128) -> Result<i128, Error> {
    if value.unsigned_abs() < 1 << 120 { Ok(value) } else { Err(too_wide()) }
}

impl Comparison {
    fn negated(&self) -> Self {
        let parts = self.parts.clone();
        match self.relation {
            Relation::Eq => Self { parts, relation: Relation::Ne, ..*self },
            Relation::Ne => Self { parts, relation: Relation::Eq, ..*self },
            Relation::Le => {
                Self { parts: parts.iter().map(|&(a, var)| (-a, var)).collect(), constant: -self.constant - 1, ..*self }
            }
        }
    }

    fn under(self, when: Option<Lit>) -> Constraint {
        Constraint::Linear { terms: self.parts.into_vec(), relation: self.relation, constant: self.constant, when }
    }
}

/// A comparison in lowest terms, or the literal that it comes to.
enum Simplified {
    Comparison(Comparison),
    Literal(Lit),
}

impl Lowerer<'_> {
    pub(super) fn is_inequality(&self, term: TermId) -> bool {
        matches!(self.terms[term], Term::Apply(Op::Le, _))
    }

    /// The view that a term is as it is written: a variable, perhaps scaled and shifted.
    #[inline]
    pub(super) fn plain_view(&self, term: TermId) -> Option<View> {
        match &self.terms[term] {
            Term::Var(var) => Some((*var).into()),
            Term::Linear(parts, offset) => match parts[..] {
                [(scale, part)]
                    if scale != 0
                        && scale != i64::MIN
                        && let Term::Var(var) = self.terms[part] =>
                {
                    Some(View { var, scale, offset: *offset })
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// The literal that a boolean term is as it is written.
    pub(super) fn plain_literal(&self, term: TermId) -> Option<Lit> {
        let constant = |term: TermId| (self.supports[term.index()] == Support::None).then(|| self.values[term.index()]);
        match &self.terms[term] {
            Term::Var(var) => Some(Lit::equals(*var, 1)),
            Term::Apply(op @ (Op::Eq | Op::Le), sides) => match (op, constant(sides[0]), constant(sides[1])) {
                (Op::Eq, _, Some(value)) => Some(self.plain_view(sides[0])?.equals(value)),
                (Op::Eq, Some(value), _) => Some(self.plain_view(sides[1])?.equals(value)),
                (_, _, Some(bound)) => Some(self.plain_view(sides[0])?.at_most(bound.into())),
                (_, Some(bound), _) => Some(!self.plain_view(sides[1])?.at_most(i128::from(bound) - 1)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Multiplies out nested sums, down to terms that are neither sums nor constants.
    pub(super) fn atoms(&self, roots: &[(i64, TermId)]) -> Result<Form<TermId>, Error> {
        let mut form = Form { parts: SmallVec::new(), constant: 0 };
        // Taking the latest term first meets each shared one once, with its whole coefficient.
        let mut pending = BinaryHeap::with_capacity(8);
        pending.extend(roots.iter().map(|&(coefficient, term)| (term, i128::from(coefficient))));
        while let Some((term, mut coefficient)) = pending.pop() {
            while let Some(same) = pending.peek_mut().filter(|next| next.0 == term) {
                coefficient = roomy(coefficient + PeekMut::pop(same).1)?;
            }
            let coefficient = narrow(coefficient)?;
            let times = |value: i64| roomy(i128::from(coefficient) * i128::from(value));
            match &self.terms[term] {
                _ if coefficient == 0 => {}
                _ if self.supports[term.index()] == Support::None => form.constant += times(self.values[term.index()])?,
                Term::Linear(parts, constant) => {
                    form.constant += times(*constant)?;
                    for &(inner, part) in parts {
                        pending.push((part, times(inner)?));
                    }
                }
                _ => form.parts.push((coefficient, term)),
            }
            roomy(form.constant)?;
        }
        form.parts.reverse();
        Ok(form)
    }

    /// The same sum over distinct variables.
    fn over_variables(&mut self, atoms: &Form<TermId>) -> Result<Form<VarId>, Error> {
        let views: SmallVec<[(i64, View); 4]> = atoms
            .parts
            .iter()
            .map(|&(coefficient, atom)| self.view(atom).map(|view| (coefficient, view)))
            .try_collect()?;
        self.merge(&views, atoms.constant)
    }

    fn merge(&self, views: &[(i64, View)], mut constant: i128) -> Result<Form<VarId>, Error> {
        let mut wide = SmallVec::<[(VarId, i128); 4]>::new();
        for &(coefficient, view) in views {
            let fixed = self.model.domain(view.var).fixed();
            let times = |value: i64| roomy(i128::from(coefficient) * i128::from(value));
            constant = roomy(constant + times(fixed.map_or(view.offset, |value| view.at(value)))?)?;
            if fixed.is_none() {
                wide.push((view.var, narrow(times(view.scale)?)?.into()));
            }
        }
        wide.sort_unstable();
        let merged = wide.into_iter().coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
        let parts =
            merged.filter(|part| part.1 != 0).map(|(var, sum)| narrow(sum).map(|sum| (sum, var))).try_collect()?;
        Ok(Form { parts, constant })
    }

    fn range_of(&self, parts: &[(i64, VarId)]) -> Result<(i128, i128), Error> {
        let (mut low, mut high, mut weight) = (0, 0, 0);
        for &(coefficient, var) in parts {
            let domain = self.model.domain(var);
            let [a, b] = [domain.min(), domain.max()].map(|end| i128::from(end) * i128::from(coefficient));
            weight = roomy(weight + a.abs().max(b.abs()))?;
            (low, high) = (low + a.min(b), high + a.max(b));
        }
        Ok((low, high))
    }

    /// The variable that already stands for `parts`, as `scale * var + offset`.
    fn known_sum(&self, parts: &[(i64, VarId)]) -> Option<(VarId, i64, i128)> {
        let sign = parts.first().filter(|_| !self.sums.is_empty())?.0.signum();
        let &(var, scale, offset) =
            self.sums.get(&parts.iter().map(|&(a, var)| (a * sign, var)).collect::<SmallVec<_>>())?;
        Some((var, scale * sign, offset * i128::from(sign)))
    }

    /// The view of a linear term.
    pub(super) fn sum(&mut self, term: TermId) -> Result<View, Error> {
        let atoms = self.atoms(&[(1, term)])?;
        if atoms.parts.len() > 1
            && let Some(view) = self.looked_up(term)?
        {
            return Ok(view);
        }
        let Form { mut parts, constant } = self.over_variables(&atoms)?;
        let existing = match parts[..] {
            [] => return Ok(self.constant(constant as i64)),
            [(scale, var)] => Some((var, scale, 0)),
            _ => self.known_sum(&parts),
        };
        if let Some((var, scale, offset)) = existing
            && let Ok(offset) = (offset + constant).try_into()
        {
            return Ok(View { var, scale, offset });
        }
        let (low, high) = self.range_of(&parts)?;
        let total = self.derive_within(term, (low + constant, high + constant))?;
        let sign = parts[0].0.signum();
        let key = parts.iter().map(|&(a, var)| (a * sign, var)).collect();
        self.sums.insert(key, (total, sign, -constant * i128::from(sign)));
        parts.push((-1, total));
        self.add(Comparison { parts, relation: Relation::Eq, constant: -constant }.under(None), true)?;
        Ok(total.into())
    }

    /// Defines variables by making the sum of `views` 0.
    pub(super) fn define_zero_sum(&mut self, views: &[(i64, View)]) -> Result<(), Error> {
        let Form { parts, constant } = self.merge(views, 0)?;
        let comparison = self.simplify(Comparison { parts, relation: Relation::Eq, constant: -constant })?;
        self.post_simplified(comparison, None, true)
    }

    /// Defines variables by making the sum of `views` negative `when` a literal holds.
    pub(super) fn define_negative_sum(&mut self, views: &[(i64, View)], when: Lit) -> Result<(), Error> {
        let Form { parts, constant } = self.merge(views, 1)?;
        let comparison = self.simplify(Comparison { parts, relation: Relation::Le, constant: -constant })?;
        self.post_simplified(comparison, Some(when), true)
    }

    /// The two sides of an `Eq` or `Le` term, moved to the left of a comparison with 0.
    fn difference(&self, (term, wanted): Signed) -> Result<(Form<TermId>, Relation), Error> {
        let Term::Apply(op, sides) = &self.terms[term] else { unreachable!("only comparisons come here") };
        let (sign, slack, relation) = match (op, wanted) {
            (Op::Eq, true) => (1, 0, Relation::Eq),
            (Op::Eq, false) => (1, 0, Relation::Ne),
            (_, true) => (1, 0, Relation::Le),
            (_, false) => (-1, 1, Relation::Le),
        };
        let mut form = self.atoms(&[(sign, sides[0]), (-sign, sides[1])])?;
        form.constant += slack;
        Ok((form, relation))
    }

    fn compare_variables(&mut self, atoms: &Form<TermId>, relation: Relation) -> Result<Simplified, Error> {
        let Form { parts, constant } = self.over_variables(atoms)?;
        self.simplify(Comparison { parts, relation, constant: -constant })
    }

    fn simplify(&mut self, mut comparison: Comparison) -> Result<Simplified, Error> {
        let Comparison { parts, relation, constant } = &mut comparison;
        if let Some((var, scale, offset)) = self.known_sum(parts) {
            (*parts, *constant) = (smallvec::smallvec![(scale, var)], *constant - offset);
        }
        let divisor = parts.iter().fold(0, |divisor, part| part.0.gcd(&divisor)).max(1);
        let (quotient, remainder) = constant.div_mod_floor(&divisor.into());
        parts.iter_mut().for_each(|part| part.0 /= divisor);
        *constant = quotient;
        let (low, high) = self.range_of(parts)?;
        let is_reachable = remainder == 0 && (low..=high).contains(constant);
        let lit = match (*relation, &parts[..]) {
            (Relation::Le, _) if high <= *constant || *constant < low => self.truth(high <= *constant),
            (Relation::Le, &[(scale, var)]) => View { var, scale, offset: 0 }.at_most(*constant),
            (Relation::Le, _) => return Ok(Simplified::Comparison(comparison)),
            (_, &[(scale, var)]) if is_reachable => Lit::equals(var, (*constant * i128::from(scale)) as i64),
            (_, [_, _, ..]) if is_reachable => return Ok(Simplified::Comparison(comparison)),
            _ => self.truth(is_reachable),
        };
        Ok(Simplified::Literal(if *relation == Relation::Ne { !lit } else { lit }))
    }

    fn post_simplified(&mut self, comparison: Simplified, when: Option<Lit>, defines: bool) -> Result<(), Error> {
        let when = when.filter(|&lit| self.known(lit) != Some(true));
        match comparison {
            _ if when.is_some_and(|lit| self.known(lit) == Some(false)) => Ok(()),
            Simplified::Literal(lit) => self.clause(when.map(|when| !when).into_iter().chain([lit]), defines),
            Simplified::Comparison(comparison) => match self.as_difference(&comparison).filter(|_| when.is_none()) {
                Some(items) => self.add(Constraint::AllDifferent { items: items.into(), except: None }, defines),
                None => self.add(comparison.under(when), defines),
            },
        }
    }

    /// Two views that differ exactly when `comparison` holds.
    fn as_difference(&self, comparison: &Comparison) -> Option<[View; 2]> {
        let (Relation::Ne, &[(a, x), (b, y)]) = (comparison.relation, &comparison.parts[..]) else { return None };
        let sign = a.signum();
        let offset = (comparison.constant * i128::from(sign)).try_into().ok()?;
        Some([self.affine(x.into(), a * sign, 0)?, self.affine(y.into(), -b * sign, offset)?])
    }

    /// `scale * view + offset`, if it fits in 64 bits.
    pub(super) fn affine(&self, view: View, scale: i64, offset: i64) -> Option<View> {
        let (low, high) = self.bounds(view);
        let apply = |value: i64| value.checked_mul(scale)?.checked_add(offset);
        apply(low).and(apply(high))?;
        Some(View { var: view.var, scale: view.scale.checked_mul(scale)?, offset: apply(view.offset)? })
    }

    /// Posts an `Eq` or `Le` term, for `when` a literal holds or else always.
    pub(super) fn post_comparison(&mut self, signed: Signed, when: Option<Lit>) -> Result<(), Error> {
        let (atoms, relation) = self.difference(signed)?;
        if when.is_none() && self.post_count(&atoms, relation)? {
            return Ok(());
        }
        let comparison = self.compare_variables(&atoms, relation)?;
        self.post_simplified(comparison, when, false)
    }

    /// Whether an `Eq` or `Le` term compares variables and sums of them only.
    pub(super) fn is_linear(&self, term: TermId) -> Result<bool, Error> {
        Ok(self.difference((term, true))?.0.parts.iter().all(|part| matches!(self.terms[part.1], Term::Var(_))))
    }

    /// Posts a comparison of a number of booleans with a constant, and says whether it was one.
    fn post_count(&mut self, atoms: &Form<TermId>, relation: Relation) -> Result<bool, Error> {
        let weight = atoms.parts.iter().map(|part| part.0.abs()).all_equal_value().ok();
        let are_booleans = atoms.parts.iter().all(|part| self.terms.is_boolean(part.1));
        let Some(weight) = weight.filter(|_| are_booleans && relation != Relation::Ne) else { return Ok(false) };
        // With mostly negative coefficients, count the other way round: `2 <= a + b + c` is about a, b and c.
        let flipped = 2 * atoms.parts.iter().filter(|part| part.0 < 0).count() > atoms.parts.len();
        let (bound, remainder) = (-atoms.constant).div_mod_floor(&weight.into());
        let (mut lits, mut bound) = (Vec::new(), if flipped { -bound } else { bound });
        for &(coefficient, atom) in &atoms.parts {
            let counts = (coefficient < 0) == flipped;
            bound += i128::from(!counts);
            let lit = self.lit((atom, counts))?;
            match self.known(lit) {
                Some(holds) => bound -= i128::from(holds),
                None => lits.push(lit),
            }
        }
        let all = lits.len() as i128;
        let (min, max) = match relation {
            Relation::Le if flipped => (bound.max(0), all),
            Relation::Le => (0, bound.min(all)),
            _ => (bound.max(0), bound.min(all)),
        };
        match (min, max) {
            _ if min > max || (relation == Relation::Eq && remainder != 0) => self.clause([], false)?,
            (0, _) if max == all => {}
            (1, _) if max == all => self.clause(lits, false)?,
            (_, 0) => lits.into_iter().try_for_each(|lit| self.clause([!lit], false))?,
            _ if min == all => lits.into_iter().try_for_each(|lit| self.clause([lit], false))?,
            _ => self.add(Constraint::Count { lits, min: min as u32, max: max as u32 }, false)?,
        }
        Ok(true)
    }

    /// The literal for an `Eq` or `Le` term. If it needs a variable of its own, `target` serves if it is given.
    pub(super) fn reify_comparison(&mut self, term: TermId, target: Option<Lit>) -> Result<Lit, Error> {
        let (atoms, relation) = self.difference((term, true))?;
        let comparison = match self.compare_variables(&atoms, relation)? {
            Simplified::Comparison(comparison) => comparison,
            Simplified::Literal(lit) => return Ok(lit),
        };
        let lit = self.or_new_literal(target)?;
        self.post_simplified(Simplified::Comparison(comparison.negated()), Some(!lit), target.is_none())?;
        self.post_simplified(Simplified::Comparison(comparison), Some(lit), target.is_none())?;
        Ok(lit)
    }
}

//! The sums, counts and clauses of a model, as rows of a linear program.

use bezzel_model::engine::Stop;
use bezzel_model::flat::{Constraint, FlatModel, Lit, Relation, VarId};
use itertools::{Itertools, iproduct};

use super::options::is_boolean;
use crate::general::cliques::{self, Cliques, End};

/// Coefficients and values are this small, so that floating point tells integers apart.
pub(super) const LARGEST: i128 = 1 << 36;
/// The greatest multiplier of a row, once rounded.
const PRECISION: f64 = (1u64 << 36) as f64;

/// A sum from `least` to `most`.
#[derive(Clone)]
pub(super) struct Row {
    pub terms: Vec<(i64, VarId)>,
    pub least: i128,
    pub most: i128,
}

impl Row {
    /// The rows of a model. Booleans that exclude each other in pairs get one row, since by pairs all could be a half.
    pub fn all(model: &FlatModel) -> Vec<Self> {
        let rows = model.constraints.iter().filter_map(|constraint| Self::of(model, constraint)).collect_vec();
        let node = |lit: Lit| End { node: 2 * lit.var.0 + lit.value as u32, offset: 0 };
        let edges = rows.iter().map(|row| Some(row.conflict(model)?.map(node)));
        let Ok(Cliques { covered, members }) = cliques::cover(edges, &Stop::default()) else { return rows };
        let lit = |end: &End| Lit::equals(VarId(end.node / 2), (end.node % 2).into());
        let merged =
            members.iter().filter_map(|clique| Self::of_lits(model, &clique.1.iter().map(lit).collect_vec(), 0, 1));
        rows.into_iter().zip(covered).filter(|entry| !entry.1).map(|entry| entry.0).chain(merged).collect()
    }

    /// The values of two booleans that cannot go together, if that is all that the row says.
    fn conflict(&self, model: &FlatModel) -> Option<[Lit; 2]> {
        let &[(p, a), (q, b)] = &self.terms[..] else { return None };
        let fails = |&(x, y): &(i64, i64)| !(self.least..=self.most).contains(&(p * x + q * y).into());
        let (x, y) = iproduct!(0..2, 0..2).filter(fails).exactly_one().ok()?;
        (a != b && is_boolean(model, a) && is_boolean(model, b)).then(|| [Lit::equals(a, x), Lit::equals(b, y)])
    }

    fn new(model: &FlatModel, terms: Vec<(i64, VarId)>, least: i128, most: i128) -> Option<Self> {
        let (mut low, mut high) = (0, 0);
        for &(factor, var) in &terms {
            let ends =
                [model.domain(var).min(), model.domain(var).max()].map(|end| i128::from(end) * i128::from(factor));
            if ends[0].abs().max(ends[1].abs()).max(i128::from(factor).abs()) > LARGEST {
                return None;
            }
            (low, high) = (low + ends[0].min(ends[1]), high + ends[0].max(ends[1]));
        }
        let (least, most) = (least.max(low), most.min(high));
        (least <= most && (low, high) != (least, most)).then_some(Self { terms, least, most })
    }

    /// From `min` to `max` of the literals hold, if they are of variables that are 0 or 1.
    fn of_lits(model: &FlatModel, lits: &[Lit], min: u32, max: u32) -> Option<Self> {
        let terms = lits.iter().map(|lit| {
            is_boolean(model, lit.var).then(|| (i64::from(lit.admits(1)) - i64::from(lit.admits(0)), lit.var))
        });
        let base = lits.iter().filter(|lit| lit.admits(0)).count() as i128;
        Self::new(model, terms.collect::<Option<_>>()?, i128::from(min) - base, i128::from(max) - base)
    }

    pub fn of(model: &FlatModel, constraint: &Constraint) -> Option<Self> {
        match *constraint {
            Constraint::Linear { ref terms, relation, constant, when: None } if relation != Relation::Ne => {
                Self::new(model, terms.clone(), if relation == Relation::Eq { constant } else { i128::MIN }, constant)
            }
            Constraint::Clause(ref lits) => Self::of_lits(model, lits, 1, u32::MAX),
            Constraint::Count { ref lits, min, max } => Self::of_lits(model, lits, min, max),
            _ => None,
        }
    }
}

/// Integers in nearly the proportions of `multipliers`.
pub(super) fn rounded(multipliers: &[f64]) -> impl Iterator<Item = i128> {
    let greatest = multipliers.iter().fold(f64::MIN_POSITIVE, |greatest, own| greatest.max(own.abs()));
    multipliers.iter().map(move |multiplier| i128::from(((multiplier / greatest).clamp(-1.0, 1.0) * PRECISION) as i64))
}

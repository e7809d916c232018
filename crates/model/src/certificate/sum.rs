//! Adds up premises. The total is a sum of functions of one variable each, so its least value is the sum of theirs.

use itertools::{Itertools, chain};

use super::rows::{Row, Term};
use crate::Domain;
use crate::flat::{Lit, Test};

/// What some premises, each times its weight, say of their total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Balance {
    /// The premises keep the total to this.
    pub limit: i128,
    /// No values of the variables bring it below this.
    pub least: i128,
}

impl Balance {
    /// Whether no values meet the premises.
    pub fn refutes(self) -> bool {
        self.least > self.limit
    }
}

/// The balance of rows over domains that are not empty, unless a row or its bound is missing or a number overflows.
pub fn weigh(rows: &[Row], weights: &[(usize, i64)], domains: &[Domain]) -> Option<Balance> {
    let (terms, limit) = total(rows, weights)?;
    let mut least = 0i128;
    for own in terms.chunk_by(|a, b| a.0.var() == b.0.var()) {
        least = least.checked_add(*turning_values(own, domains)?.iter().min()?)?;
    }
    Some(Balance { limit, least })
}

/// Whether some equations add up to one that fails by parity whatever the values.
pub(super) fn is_odd(rows: &[Row], equations: &[usize], domains: &[Domain]) -> Option<bool> {
    equations.iter().all(|&row| rows.get(row).is_some_and(|row| row.least == row.most)).then_some(())?;
    let (terms, limit) = total(rows, &equations.iter().map(|&row| (row, 1)).collect_vec())?;
    let mut gap = limit & 1;
    for own in terms.chunk_by(|a, b| a.0.var() == b.0.var()) {
        gap ^= turning_values(own, domains)?.iter().map(|value| value & 1).all_equal_value().ok()?;
    }
    Some(gap == 1)
}

/// The terms of the weighted total, each once and in the order of their variables, and its upper bound.
fn total(rows: &[Row], weights: &[(usize, i64)]) -> Option<(Vec<(Term, i128)>, i128)> {
    let (mut all, mut limit) = (Vec::new(), 0i128);
    for &(row, weight) in weights {
        let (row, weight) = (rows.get(row)?, i128::from(weight));
        limit = limit.checked_add(weight.checked_mul(if weight > 0 { row.most } else { row.least }?)?)?;
        for &(term, factor) in &row.terms {
            all.push((term, factor.checked_mul(weight)?));
        }
    }
    all.sort_by_key(|&(term, _)| (term.var(), term));
    let merge =
        |same: &[(Term, i128)]| Some((same[0].0, same.iter().try_fold(0i128, |sum, own| sum.checked_add(own.1))?));
    Some((all.chunk_by(|a, b| a.0 == b.0).map(merge).collect::<Option<_>>()?, limit))
}

/// What the sorted terms of one variable come to at some of its values. Between the ends of its ranges and the
/// constants of its literals they are linear, and the values include the first two and the last of each such stretch.
/// So they show the least result, and every parity.
fn turning_values(terms: &[(Term, i128)], domains: &[Domain]) -> Option<Vec<i128>> {
    let var = terms[0].0.var();
    let domain = &domains[var.index()];
    let ends = domain.ranges().iter().flat_map(|&(low, high)| [low, low.saturating_add(1), high]);
    let constants = terms.iter().filter_map(|term| if let Term::Holds(lit) = term.0 { Some(lit.value) } else { None });
    let around = constants.flat_map(|constant| (-1..=2).map(move |step| constant.saturating_add(step)));
    let (equalities, others): (Vec<_>, Vec<_>) =
        terms.iter().copied().partition(|term| matches!(term.0, Term::Holds(Lit { test: Test::Eq, .. })));
    let at = |value: i64| {
        let hit = equalities.binary_search_by_key(&Term::Holds(Lit::equals(var, value)), |term| term.0);
        others.iter().try_fold(hit.map_or(0, |place| equalities[place].1), |sum, &(term, factor)| {
            let number = if let Term::Holds(lit) = term { lit.admits(value).into() } else { value };
            sum.checked_add(factor.checked_mul(number.into())?)
        })
    };
    chain(ends, around).filter(|&value| domain.contains(value)).map(at).collect()
}

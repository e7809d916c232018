//! Linear inequalities as values, for reasoning that combines several constraints.

use bezzel_model::flat::{Lit, VarId, View};
use num_integer::Integer;

use super::store::{Domains, Past, Pruned, Store, at_least, at_most};

/// The sum of `terms` is at most `limit`, as long as `conditions` hold.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Inequality {
    pub terms: Vec<(VarId, i128)>,
    pub limit: i128,
    pub conditions: Vec<Lit>,
}

impl Inequality {
    /// The sum of `factor * view` is at most `limit`, as long as `conditions` hold.
    pub fn of_views(views: &[(i128, View)], limit: i128, conditions: Vec<Lit>) -> Self {
        let times = |factor: i128, number: i64| factor * i128::from(number);
        let terms = views.iter().map(|&(factor, view)| (view.var, times(factor, view.scale))).collect();
        let offset: i128 = views.iter().map(|&(factor, view)| times(factor, view.offset)).sum();
        Self { terms, limit: limit - offset, conditions }
    }

    /// Merges the terms of each variable, and divides by their common factor.
    fn normalised(mut self) -> Option<Self> {
        self.terms.sort_unstable();
        let runs = self.terms.chunk_by(|a, b| a.0 == b.0);
        let merged = runs.map(|run| Some((run[0].0, run.iter().try_fold(0i128, |sum, term| sum.checked_add(term.1))?)));
        self.terms = merged.collect::<Option<_>>()?;
        self.terms.retain(|term| term.1 != 0);
        if self.terms.iter().any(|term| term.1.unsigned_abs() > 1 << 100) || self.limit.unsigned_abs() > 1 << 126 {
            return None;
        }
        let divisor = self.terms.iter().fold(0, |divisor, term| term.1.gcd(&divisor)).max(1);
        self.terms.iter_mut().for_each(|term| term.1 /= divisor);
        self.limit = Integer::div_floor(&self.limit, &divisor);
        self.conditions.sort_unstable();
        self.conditions.dedup();
        Some(self)
    }

    pub fn coefficient(&self, var: VarId) -> i128 {
        self.terms.binary_search_by_key(&var, |term| term.0).map_or(0, |place| self.terms[place].1)
    }

    /// The sum of multiples of the two in which `var`, which is positive here and negative there, cancels.
    pub fn eliminate(&self, other: &Self, var: VarId) -> Option<Self> {
        let mut sum = Self { conditions: [&self.conditions[..], &other.conditions].concat(), ..Self::default() };
        for (part, factor) in [(self, -other.coefficient(var)), (other, self.coefficient(var))] {
            sum.limit = sum.limit.checked_add(part.limit.checked_mul(factor)?)?;
            for &(var, coefficient) in &part.terms {
                sum.terms.push((var, coefficient.checked_mul(factor)?));
            }
        }
        sum.normalised()
    }

    /// The inequality over the `moving` variables, with each of the others at its most favourable bound.
    pub fn among(&self, moving: &[VarId], store: &Store) -> Option<Self> {
        let mut rest = Self { terms: Vec::new(), ..self.clone() };
        for &(var, coefficient) in &self.terms {
            if moving.binary_search(&var).is_ok() {
                rest.terms.push((var, coefficient));
            } else {
                let bound = if coefficient > 0 { store.lo(var) } else { store.hi(var) };
                rest.limit = rest.limit.checked_sub(coefficient.checked_mul(bound.into())?)?;
                rest.conditions.push(store.bound_lit(var, coefficient > 0));
            }
        }
        rest.normalised()
    }

    /// How far the sum's least value lies below the limit. The terms are small enough to add up.
    pub fn slack(&self, store: &Store) -> i128 {
        let least = |&(var, factor): &(VarId, i128)| {
            factor * i128::from(if factor > 0 { store.lo(var) } else { store.hi(var) })
        };
        self.limit - self.terms.iter().map(least).sum::<i128>()
    }

    /// Keeps each term within the slack that the others leave.
    pub fn enforce(&self, store: &mut Store) -> Pruned {
        let explain = |pruned: Option<VarId>, past: Past<'_>, reason: &mut Vec<Lit>| {
            let others = self.terms.iter().filter(|&&(var, factor)| Some(var) != pruned && factor != 0);
            reason.extend(others.map(|&(var, factor)| past.bound_lit(var, factor > 0)));
            reason.extend(&self.conditions);
        };
        let slack = self.slack(store);
        if slack < 0 {
            return store.fail_because(|past, reason| explain(None, past, reason));
        }
        for &(var, factor) in &self.terms {
            let (lo, hi) = (i128::from(store.lo(var)), i128::from(store.hi(var)));
            if factor.abs() * (hi - lo) > slack {
                let lit = if factor > 0 {
                    at_most(var.into(), lo + slack / factor)
                } else {
                    at_least(var.into(), hi + slack / factor)
                };
                store.infer(lit, |past, reason| explain(Some(var), past, reason))?;
            }
        }
        Ok(())
    }
}

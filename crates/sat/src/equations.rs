//! Shortens a dense system of linear equations by Gauss-Jordan elimination.
//!
//! Clauses cannot subtract one equation from another, and a long sum of many-valued terms takes a large encoding that
//! says little. With nearly as many equations as variables, the reduced system gives each variable in terms of a few.

use std::collections::BTreeMap;

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Relation, VarId};
use itertools::Itertools;
use num_integer::Integer;

use crate::encode::{domains, tighten};
use crate::steps::without;

/// An equation with fewer terms, or whose variables have fewer values in the median, is good enough as it is.
const FEWEST_TERMS: usize = 4;
const FEWEST_VALUES: u128 = 20;
/// Limits on the work, and on the numbers, which must stay far inside 128 bits.
const MOST_TERMS: usize = 2_000;
const LARGEST_COEFFICIENT: i128 = 1 << 20;
const LARGEST_CONSTANT: i128 = 1 << 100;

/// The sum of `coefficient * variable` is `constant`. No coefficient is 0.
#[derive(Clone)]
struct Equation {
    terms: BTreeMap<VarId, i128>,
    constant: i128,
}

/// A model with the same solutions, if elimination saves a quarter of the terms in its long equations.
pub(crate) fn shorten(model: &FlatModel, stop: &Stop) -> Result<Option<FlatModel>, Stopped> {
    let long = model.constraints.iter().enumerate();
    let (places, system): (Vec<_>, Vec<_>) =
        long.filter_map(|(place, constraint)| Some((place, Equation::of(constraint, model)?))).unzip();
    let length = |system: &[Equation]| system.iter().map(|equation| equation.terms.len()).sum::<usize>();
    let before = length(&system);
    if system.len() < 2 || before > MOST_TERMS {
        return Ok(None);
    }
    let Some(reduced) = reduce(system).filter(|reduced| 4 * length(reduced) <= 3 * before) else { return Ok(None) };
    // The equations as they were written often give the better bounds.
    let Some(domains) = tighten(model, domains(model), stop)? else { return Ok(None) };
    let mut shortened = FlatModel { objective: model.objective, ..without(model, &places) };
    shortened.variables.iter_mut().zip(domains).for_each(|(variable, domain)| variable.domain = domain);
    for Equation { terms, constant } in reduced {
        let terms = terms.into_iter().map(|(var, coefficient)| (coefficient as i64, var)).collect();
        shortened.add(Constraint::Linear { terms, relation: Relation::Eq, constant, when: None });
    }
    Ok(Some(shortened))
}

/// Leaves one variable of each equation in no other. Returns `None` if the numbers grow too large.
fn reduce(mut system: Vec<Equation>) -> Option<Vec<Equation>> {
    for place in 0..system.len() {
        let own = system[place].clone();
        let uses = |var: &VarId| system.iter().filter(|equation| equation.terms.contains_key(var)).count();
        let Some((&pivot, _)) = own.terms.iter().min_by_key(|(var, coefficient)| (coefficient.abs(), uses(var))) else {
            continue;
        };
        for (_, other) in system.iter_mut().enumerate().filter(|entry| entry.0 != place) {
            other.eliminate(pivot, &own)?;
        }
    }
    Some(system)
}

impl Equation {
    fn of(constraint: &Constraint, model: &FlatModel) -> Option<Self> {
        let Constraint::Linear { terms, relation: Relation::Eq, constant, when: None } = constraint else {
            return None;
        };
        (terms.len() >= FEWEST_TERMS).then_some(())?;
        let median = terms.iter().map(|term| model.domain(term.1).size()).sorted_unstable().nth(terms.len() / 2)?;
        let terms = terms.iter().map(|&(coefficient, var)| (var, coefficient.into())).collect();
        Some(Self { terms, constant: *constant }).filter(|equation| median >= FEWEST_VALUES && equation.is_small())
    }

    fn is_small(&self) -> bool {
        self.constant.abs() <= LARGEST_CONSTANT && self.terms.values().all(|term| term.abs() <= LARGEST_COEFFICIENT)
    }

    /// Subtracts a multiple of `other` from a multiple of this equation, so that `pivot` drops out.
    fn eliminate(&mut self, pivot: VarId, other: &Self) -> Option<()> {
        let Some(&theirs) = self.terms.get(&pivot) else { return Some(()) };
        let ours = other.terms[&pivot];
        self.terms.values_mut().for_each(|coefficient| *coefficient *= ours);
        other.terms.iter().for_each(|(&var, coefficient)| *self.terms.entry(var).or_default() -= theirs * coefficient);
        self.terms.retain(|_, coefficient| *coefficient != 0);
        self.constant = ours * self.constant - theirs * other.constant;
        let divisor =
            self.terms.values().fold(self.constant, |divisor, coefficient| divisor.gcd(coefficient)).abs().max(1);
        self.terms.values_mut().chain([&mut self.constant]).for_each(|number| *number /= divisor);
        self.is_small().then_some(())
    }
}

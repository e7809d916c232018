//! Tries every assignment of a small problem, with the evaluator alone.

use bezzel_model::engine::Stopped;
use bezzel_model::flat::Sense;
use itertools::Itertools;

use crate::Solver;

/// What messages call the trial of every assignment.
pub(super) const EVALUATOR: &str = "the evaluator";

/// The most assignments that are tried.
const ASSIGNMENT_LIMIT: u128 = 100_000;

/// What trying every assignment found.
pub(super) struct Truth {
    /// How many there were.
    pub assignments: u64,
    /// The objective's best value.
    pub optimum: Option<i64>,
    /// Each solution once; with `optimise`, each optimal one.
    pub solutions: Vec<Vec<i64>>,
}

/// Tries every assignment, unless there are too many.
pub(super) fn try_all(solver: &Solver, optimise: bool) -> Result<Option<Truth>, Stopped> {
    let instance = solver.instance();
    let domains = instance.domains();
    let assignments = domains.iter().fold(1u128, |product, domain| product.saturating_mul(domain.size()));
    if assignments > ASSIGNMENT_LIMIT {
        return Ok(None);
    }
    let mut truth = Truth { assignments: assignments as u64, optimum: None, solutions: Vec::new() };
    if assignments == 0 {
        return Ok(Some(truth));
    }
    let sense = instance.sense().filter(|_| solver.options().objective);
    let open = domains.iter().positions(|domain| domain.size() > 1).collect_vec();
    let mut values = domains.iter().map(|domain| domain.min()).collect_vec();
    let mut judge = instance.judge();
    for choice in open.iter().map(|&var| domains[var].values()).multi_cartesian_product() {
        solver.options().settings.stop.check()?;
        open.iter().zip(choice).for_each(|(&var, value)| values[var] = value);
        if !judge.accepts(&values) {
            continue;
        }
        if let Some(sense) = sense {
            let Some(value) = judge.objective(&values) else { continue };
            let beats = |best| if sense == Sense::Minimize { value < best } else { value > best };
            if optimise && truth.optimum.is_none_or(beats) {
                truth.optimum = Some(value);
                truth.solutions.clear();
            }
            if optimise && truth.optimum != Some(value) {
                continue;
            }
        }
        truth.solutions.push(values.clone());
    }
    let identity = solver.identity();
    truth.solutions = truth.solutions.into_iter().unique_by(|values| identity.hash(values)).collect();
    Ok(Some(truth))
}

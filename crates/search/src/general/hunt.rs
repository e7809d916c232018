//! Helps a listing or a count whose solutions are few and well hidden, by finding them one at a time.
//!
//! Depth-first search is the way to visit many solutions, but a poor way to find the first, or to show that there is
//! no second. So when it starts badly, the portfolio gets a small part of the work that the whole tree would take.

use bezzel_model::engine::{Settings, Stats, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Lit};

use super::portfolio;

/// The work of building the solvers, for each variable and constraint.
const SETUP_WORK: u64 = 256;

/// Finds solutions beyond the `known` ones, and adds them to those. It ends when there are `most`, or after `budget`
/// work, and says whether it has shown that there is no other.
pub(super) fn hunt(
    model: &FlatModel,
    known: &mut Vec<Vec<i64>>,
    (most, mut budget): (usize, u64),
    settings: &Settings,
    stats: &mut Stats,
    emit: &mut dyn FnMut(&[i64]) -> Result<(), Stopped>,
) -> Result<bool, Stopped> {
    let (mut rest, mut excluded) = (model.clone(), 0);
    while known.len() < most && budget > 0 {
        for values in &known[excluded..] {
            rest.add(Constraint::Clause(model.decisions().map(|var| !Lit::equals(var, values[var.index()])).collect()));
        }
        excluded = known.len();
        let mut keep = |values: &[i64]| {
            known.push(values.to_vec());
            Ok(())
        };
        let outcome = portfolio::solve(&rest, None, &mut budget, settings, &mut keep);
        stats.merge(&outcome.stats);
        budget = budget.saturating_sub(SETUP_WORK * (model.variables.len() + model.constraints.len()) as u64);
        match known.get(excluded) {
            Some(values) => emit(values)?,
            None => return settings.stop.check().map(|()| outcome.complete),
        }
    }
    Ok(false)
}

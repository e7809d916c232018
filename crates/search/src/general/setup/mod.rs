//! Builds the solver for a model, with what can be read from several constraints together.

mod cages;
mod disequalities;
mod distances;
mod packing;
mod phases;

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Role};

pub(super) use phases::favour_objective;

use super::bounding::Bound;
use super::builder::{Builder, Purpose};
use super::solver::Solver;

/// A solver for `model`, before any propagation.
pub(super) fn solver(
    model: &FlatModel,
    purpose: Purpose,
    bound: Option<&Bound>,
    stop: &Stop,
) -> Result<Solver, Stopped> {
    let model = bound.and_then(|bound| bound.extended.as_ref()).unwrap_or(model);
    // Learning costs the most for each literal and each hole, so it starts from the domains that the root leaves.
    let mut plain = (purpose == Purpose::Learn).then(|| solver(model, Purpose::Enumerate, None, stop)).transpose()?;
    let is_alive = plain.as_mut().map_or(Ok(false), Solver::propagate)?;
    let mut builder = Builder::new(model, plain.as_ref().filter(|_| is_alive).map(|plain| &plain.store), purpose, stop);
    drop(plain);
    if purpose == Purpose::Enumerate {
        builder.is_alias = aliases(model);
    }
    builder.attempt(|builder| distances::post(model, builder));
    disequalities::post_merged(model, &mut builder, stop)?;
    cages::post(model, &mut builder);
    builder.attempt(|builder| packing::post(model, builder));
    bound.inspect(|bound| bound.post(&mut builder));
    Ok(builder.finish())
}

/// Which derived variables occur in one constraint at most, besides any `AllDifferent`.
fn aliases(model: &FlatModel) -> Vec<bool> {
    let mut uses = vec![0u8; model.variables.len()];
    for constraint in
        model.constraints.iter().filter(|constraint| !matches!(constraint, Constraint::AllDifferent { .. }))
    {
        constraint.for_each_var(|var| uses[var.index()] = uses[var.index()].saturating_add(1));
    }
    model.variables.iter().zip(uses).map(|(variable, uses)| variable.role == Role::Derived && uses < 2).collect()
}

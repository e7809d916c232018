//! Builds the solver for a model, with what can be read from several constraints together.

mod cliques;
mod phases;

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Objective, Role};

pub(super) use phases::favour_objective;

use super::bounding;
use super::builder::{Builder, Purpose};
use super::solver::Solver;

/// A solver for `model`, before any propagation. Given an objective, it also gets the relaxations that bound it.
pub(super) fn solver(
    model: &FlatModel,
    purpose: Purpose,
    bounded: Option<Objective>,
    stop: &Stop,
) -> Result<Solver, Stopped> {
    // Learning costs the most for each literal and each hole, so it starts from the domains that the root leaves.
    let mut plain = (purpose == Purpose::Learn).then(|| solver(model, Purpose::Enumerate, None, stop)).transpose()?;
    let is_alive = plain.as_mut().map_or(Ok(false), Solver::propagate)?;
    let mut builder = Builder::new(model, plain.as_ref().filter(|_| is_alive).map(|plain| &plain.store), purpose, stop);
    drop(plain);
    if purpose == Purpose::Enumerate {
        builder.names = names(model);
    }
    let merged = cliques::merge(model, stop)?;
    builder.post(model.constraints.iter().enumerate().filter(|&(place, _)| !merged.covered[place]))?;
    builder.post(merged.cliques.iter().map(|(place, clique)| (*place, clique)))?;
    if let Some(objective) = bounded {
        builder.attempt(|builder| {
            bounding::post(builder, model, objective);
            Ok(())
        });
    }
    Ok(builder.finish())
}

/// Which derived variables occur in one constraint at most, besides any `AllDifferent`.
fn names(model: &FlatModel) -> Vec<bool> {
    let mut uses = vec![0u8; model.variables.len()];
    for constraint in
        model.constraints.iter().filter(|constraint| !matches!(constraint, Constraint::AllDifferent { .. }))
    {
        constraint.for_each_var(|var| uses[var.index()] = uses[var.index()].saturating_add(1));
    }
    model.variables.iter().zip(uses).map(|(variable, uses)| variable.role == Role::Derived && uses < 2).collect()
}

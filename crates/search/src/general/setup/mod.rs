//! Builds the solver for a model, with what can be read from several constraints together.

mod cliques;
mod phases;

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{FlatModel, Objective};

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
    let mut builder = Builder::new(model, purpose, stop);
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

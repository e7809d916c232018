//! Relaxations that bound the objective, prune by reduced costs, and advise a branch and bound.
//!
//! They work in floating point or with rounded multipliers, but each pruning is checked in exact integers.

mod linear;
mod simplex;
mod tour;
mod tour_search;

use bezzel_model::flat::{FlatModel, Objective, Sense};

use super::builder::Builder;

/// The sign with which the objective's variable is to be minimised.
fn cost_sign(objective: Objective) -> i64 {
    objective.value.scale.signum() * if objective.sense == Sense::Minimize { 1 } else { -1 }
}

/// Whether the model has a relaxation.
pub(super) fn applies(model: &FlatModel, objective: Objective) -> bool {
    tour::recognise(model, objective).is_some() || linear::recognise(model, objective).is_some()
}

/// Adds the model's relaxation, if it has one, as the solver's advisor.
pub(super) fn post(builder: &mut Builder, model: &FlatModel, objective: Objective) {
    if let Some(tour) = tour::recognise(model, objective) {
        builder.add_advisor(tour);
    } else if let Some(relaxation) = linear::recognise(model, objective) {
        builder.add_advisor(relaxation);
    }
}

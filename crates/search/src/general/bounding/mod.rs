//! Relaxations that bound the objective, prune by reduced costs, advise a branch and bound, or refute a model.
//!
//! They work in floating point or with rounded multipliers, but each pruning is checked in exact integers.

mod linear;
mod options;
mod row;
mod simplex;
mod tour;
mod tour_search;
mod weighing;

use bezzel_model::flat::{FlatModel, Objective, Sense};

pub(crate) use self::weighing::Weighing;
use super::builder::Builder;

/// The sign with which the objective's variable is to be minimised.
fn cost_sign(objective: Objective) -> i64 {
    objective.value.scale.signum() * if objective.sense == Sense::Minimize { 1 } else { -1 }
}

/// A relaxation that is ready to join a solver.
#[derive(Clone)]
pub(super) struct Bound {
    /// The model that the solver must be built for, if it needs further variables. They come last.
    pub extended: Option<FlatModel>,
    relaxation: Relaxation,
}

#[derive(Clone)]
enum Relaxation {
    Tour(tour::Tour),
    Linear(linear::Relaxation),
}

impl Bound {
    /// The model's relaxation, if it has one.
    pub fn recognise(model: &FlatModel, objective: Objective) -> Option<Self> {
        if let Some(tour) = tour::recognise(model, objective) {
            return Some(Self { extended: None, relaxation: Relaxation::Tour(tour) });
        }
        let of_options = options::linearise(model).and_then(|(extended, restated)| {
            let relaxation = Relaxation::Linear(linear::recognise(&extended, objective, restated)?);
            Some(Self { extended: Some(extended), relaxation })
        });
        of_options.or_else(|| {
            Some(Self { extended: None, relaxation: Relaxation::Linear(linear::recognise(model, objective, 0)?) })
        })
    }

    /// Adds it as the solver's advisor.
    pub fn post(&self, builder: &mut Builder) {
        match &self.relaxation {
            Relaxation::Tour(tour) => builder.add_advisor(tour.clone()),
            Relaxation::Linear(linear) => builder.add_advisor(linear.clone()),
        }
    }
}

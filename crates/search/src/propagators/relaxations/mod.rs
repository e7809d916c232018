//! Relaxations that bound the objective, prune by reduced costs, advise a branch and bound, or refute a model.
//!
//! They work in floating point or with rounded multipliers, but each pruning is checked in exact integers.

mod linear;
mod simplex;
mod tableau;
mod tour;
mod tour_search;
mod weighing;

use bezzel_model::flat::{Objective, Sense};

pub(crate) use self::tableau::Tableau;
pub(crate) use self::weighing::{Weighing, refuting_multipliers};
use crate::core::builder::Builder;
use crate::facts::Facts;
use crate::tuning;

/// The sign with which the objective's variable is to be minimised.
fn cost_sign(objective: Objective) -> i64 {
    objective.value.scale.signum() * if objective.sense == Sense::Minimize { 1 } else { -1 }
}

/// A relaxation that is ready to join a solver.
#[derive(Clone)]
pub(crate) enum Bound {
    Tour(Box<tour::Tour>),
    Linear(Box<linear::Relaxation>),
}

impl Bound {
    /// The model's relaxation, if it has one.
    pub fn recognise(facts: &Facts<'_>, objective: Option<Objective>) -> Option<Self> {
        let tour =
            objective.and_then(|objective| tour::recognise(facts, objective)).map(|tour| Self::Tour(tour.into()));
        tour.or_else(|| Some(Self::Linear(linear::Relaxation::new(facts, objective)?.into())))
    }

    /// The steps of a round from which it is worth its first solution, which cannot pause. That is 0 unless it is large.
    pub fn least_round(&self) -> u64 {
        match self {
            Self::Linear(linear) if linear.size() > tuning::MEDIUM_TABLE => 4 * linear.size() as u64,
            Self::Linear(_) | Self::Tour(_) => 0,
        }
    }

    /// Adds it as the solver's advisor.
    pub fn post(&self, builder: &mut Builder) {
        match self {
            Self::Tour(tour) => builder.add_advisor(tour::Tour::clone(tour)),
            Self::Linear(linear) => builder.add_advisor(linear::Relaxation::clone(linear)),
        }
    }
}

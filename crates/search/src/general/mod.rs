//! The general backtracker: propagation over a store of domains, for any flat model. `docs/search.md` describes it.

mod bounding;
mod branch;
mod builder;
mod clauses;
mod cliques;
mod creep;
mod enumerate;
#[cfg(test)]
mod harness;
mod hunt;
mod inequality;
mod learning;
mod luby;
mod opening;
mod portfolio;
mod probe;
mod propagators;
mod restarts;
mod rival;
mod setup;
mod solver;
mod stepper;
mod store;
mod tree;

use bezzel_model::engine::{EngineError, Outcome, Question, Settings, Sink};
use bezzel_model::flat::FlatModel;

pub(crate) use bounding::Weighing;
pub(crate) use enumerate::{Subtrees, add_up, count};
pub(crate) use probe::probe;
pub(crate) use rival::Rival;
pub use stepper::{Failure, Pruning, Step, Stepper};

pub(crate) const METHOD: &str = "backtrack";

/// Answers any question but the number of classes. The caller fills in the outcome's `reason`.
pub(crate) fn run(
    model: &FlatModel,
    question: Question<'_>,
    settings: &Settings,
    sink: &mut dyn Sink,
) -> Result<Outcome, EngineError> {
    let mut endless = u64::MAX;
    match question {
        Question::Find => Ok(portfolio::solve(model, None, &mut endless, settings, sink)),
        Question::Optimise => Ok(portfolio::solve(model, model.objective, &mut endless, settings, sink)),
        Question::List => enumerate::list(model, settings, sink),
        Question::Count(_) => count(model, settings, None),
        Question::CountClasses(_) => Err(EngineError::Unfit("the general backtracker doesn't count classes".into())),
    }
}

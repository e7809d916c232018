//! The native engine of bezzel: backtracking with propagation, a bit-parallel kernel, and counting methods.

mod general;

use bezzel_model::engine::{Engine, EngineError, Outcome, Question, Settings, Sink};
use bezzel_model::flat::FlatModel;

pub use general::{Failure, Pruning, Step, Stepper};

/// The search engine. It picks a method from the model's structure, unless [`Settings::method`] names one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search;

impl Engine for Search {
    fn name(&self) -> &'static str {
        "search"
    }

    fn run(
        &self,
        model: &FlatModel,
        question: Question<'_>,
        settings: &Settings,
        sink: &mut dyn Sink,
    ) -> Result<Outcome, EngineError> {
        general::run(model, question, settings, sink)
    }
}

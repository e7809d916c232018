//! The native engine of bezzel: backtracking with propagation, a bit-parallel kernel, and counting methods.

use bezzel_model::engine::{Engine, EngineError, Outcome, Question, Settings, Sink};
use bezzel_model::flat::FlatModel;

/// The search engine. It picks a method from the model's structure, unless [`Settings::method`] names one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search;

impl Engine for Search {
    fn name(&self) -> &'static str {
        "search"
    }

    fn run(
        &self,
        _model: &FlatModel,
        _question: Question<'_>,
        settings: &Settings,
        _sink: &mut dyn Sink,
    ) -> Result<Outcome, EngineError> {
        Err(EngineError::Unfit(format!("the method `{}` is not built yet", settings.method)))
    }
}

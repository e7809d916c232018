//! The native engine of bezzel: backtracking with propagation, a bit-parallel kernel, and counting methods.
//!
//! `general` takes any flat model. `structure` recognises the many that are a `cover`: options, items to cover exactly
//! once, and conflicts. The `kernel`, `parity`, `symmetry`, `memo` and `signs` work on that, and `choice` picks among
//! them all. `docs/counting.md` describes the methods.

mod choice;
mod cost;
mod cover;
mod exact_cover;
mod general;
mod kernel;
mod lists;
mod memo;
mod parity;
mod prepared;
mod signs;
mod simd;
mod structure;
mod symmetry;
#[cfg(test)]
mod tests;
mod tiling;

use std::sync::Arc;

use bezzel_model::engine::division::Work;
use bezzel_model::engine::schedule::Sums;
use bezzel_model::engine::{Engine, EngineError, Outcome, Question, Settings, Sink, Stopped};
use bezzel_model::flat::FlatModel;

pub use choice::{Estimate, estimate, rebuild};
pub use exact_cover::{CoverOption, ExactCover};
pub use general::{Failure, Pruning, Step, Stepper};
pub use parity::{Parity, parity};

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
        choice::answer(model, question, settings, simd::level()?, sink)
    }

    fn add_up(&self, model: &FlatModel, work: &Work, settings: &Settings) -> Result<Sums, EngineError> {
        choice::add_up(model, work, settings, simd::level()?)
    }

    fn prepare(&self, model: &Arc<FlatModel>, settings: &Settings) -> Result<Option<Arc<dyn Engine>>, Stopped> {
        // A fault in choosing the instructions is reported by `run`.
        let Ok(level) = simd::level() else { return Ok(None) };
        Ok(prepared::Prepared::new(model, settings, level)?.map(|prepared| Arc::new(prepared) as _))
    }
}

//! A search on the calling thread that gives up at a cost. Small problems end within it, before a survey would.

use bezzel_model::engine::{Method, Outcome, Stop, Stopped};
use fearless_simd::Level;
use num_bigint::BigUint;

use super::walker::Walker;
use super::worker::{self, Worker};
use super::{lanes, survey};
use crate::cost::Cost;
use crate::cover::Cover;

/// The outcome of an attempt that answered its question.
pub(crate) fn outcome(count: BigUint, nodes: u64) -> Outcome {
    let mut outcome = Outcome { complete: true, count, method: Method::Kernel.name(), ..Outcome::default() };
    outcome.stats.add("nodes", nodes);
    outcome
}

pub(crate) struct Attempt<'c>(Worker<'c>);

impl<'c> Attempt<'c> {
    /// There is none if just laying the cover out would cost too much.
    pub fn new(cover: &'c Cover, limit: Cost, level: Level, stop: &Stop) -> Option<Self> {
        if 20.0 * cover.size() as f64 > limit {
            return None;
        }
        let walker = Walker::new(cover);
        let (width, live) = (lanes::width_at(&walker), walker.live());
        let mut worker = Worker::new(walker, level, stop);
        worker.budget = (limit / survey::node_cost(width, live)) as u64;
        (width * live <= worker::MOST_PLANES && 4.0 * (width * live) as f64 <= limit).then_some(Self(worker))
    }

    pub fn count(&mut self) -> Option<u128> {
        self.0.count(&[]).ok().map(|counts| counts[0])
    }

    /// Hands over solutions, and tells whether they were all. Small batches reach the first ones soonest.
    pub fn list(&mut self, first: bool, emit: &mut dyn FnMut(&[u32]) -> Result<(), Stopped>) -> bool {
        self.0.batch = if first { 2 } else { 8 };
        self.0.list(emit).is_ok()
    }

    pub fn outcome(mut self, count: BigUint) -> Outcome {
        outcome(count, self.0.take_nodes())
    }
}

//! Another way to count, which gets its chance each time a count has taken far longer than was foreseen.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use bezzel_model::engine::Outcome;

use crate::cost::{Cost, WORK};

/// How much more work must be done before each further chance.
const PATIENCE: u64 = 4;

pub(crate) struct Rival<'a> {
    attempt: &'a (dyn Fn(Cost) -> Option<Outcome> + Sync),
    done: AtomicU64,
    next_chance: AtomicU64,
    won: OnceLock<Outcome>,
}

impl<'a> Rival<'a> {
    /// `attempt` is told what the count has cost so far, and may give the whole answer.
    pub fn new(foreseen: Cost, attempt: &'a (dyn Fn(Cost) -> Option<Outcome> + Sync)) -> Self {
        let next_chance = ((foreseen / WORK) as u64).saturating_mul(2).into();
        Self { attempt, done: 0.into(), next_chance, won: OnceLock::new() }
    }

    /// Notes more `work`, and says whether that gave the rival a chance that it took.
    pub(super) fn wins_after(&self, work: u64) -> bool {
        let done = self.done.fetch_add(work, Ordering::Relaxed) + work;
        let later = |chance: u64| (done >= chance).then(|| done.saturating_mul(PATIENCE));
        self.next_chance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, later).is_ok()
            && (self.attempt)(done as Cost * WORK).is_some_and(|outcome| self.won.set(outcome).is_ok())
    }

    pub(super) fn outcome(&self) -> Option<Outcome> {
        self.won.get().cloned()
    }
}

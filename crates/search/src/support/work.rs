//! The one currency in which methods are compared and work is shared out.
//!
//! Work is computed from counts of operations and never from the clock, and only by the basic floating-point operations,
//! which round alike everywhere. So a choice made by work is the same on every machine.

use crate::tuning;

/// Roughly nanoseconds on one core.
pub(crate) type Work = f64;

pub(crate) const MILLISECOND: Work = 1e6;
pub(crate) const SECOND: Work = 1e9;
/// One of the steps that a solver counts.
pub(crate) const STEP: Work = 3.0;
/// Forecasts stop growing here, so that their sums and products stay finite.
pub(crate) const ENDLESS: Work = 1e200;

/// Hears, from any thread, of work that was done.
pub(crate) type Pace<'a> = &'a (dyn Fn(Work) + Sync);

/// The steps of a solver that make up some work.
pub(crate) const fn steps(work: Work) -> u64 {
    (work / STEP) as u64
}

/// How a task that can pause judges its own chances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prospect {
    Hopeless,
    Poor,
    Fair,
    /// Its end is in sight.
    Good,
}

impl Prospect {
    /// The task's share of the work, beside that of one whose prospect is good.
    pub fn share(self) -> f64 {
        tuning::SHARES[self as usize]
    }
}

/// How many units a count should have: enough to balance threads and parts, and none too long to lose.
pub(crate) fn units_for(work: Work) -> usize {
    let for_threads = (work / (tuning::BRIEF / 4.0)).clamp(1.0, 256.0);
    let for_parts = (work / tuning::BRIEF).min(tuning::SMALL_TABLE as f64);
    let short = (work / tuning::LONGEST_UNIT).min(tuning::MEDIUM_TABLE as f64);
    for_threads.max(for_parts).max(short) as usize
}

/// Work as a rough time, for people.
pub(crate) fn in_words(work: Work) -> String {
    let units =
        [(365.0 * 86_400.0 * SECOND, "years"), (86_400.0 * SECOND, "days"), (3600.0 * SECOND, "hours"), (SECOND, "s")];
    match units.into_iter().find(|unit| work >= 2.0 * unit.0).unwrap_or((MILLISECOND, "ms")) {
        (size, _) if work >= 1e6 * size => "over a million years".into(),
        (size, name) => format!("about {:.0} {name}", (work / size).max(1.0)),
    }
}

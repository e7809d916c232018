//! The one scheduler of work units, which serves threads, parts, checkpoints and progress.
//!
//! A method splits its work into numbered units, in a way that depends on neither the machine nor the number of
//! threads, and then calls [`list`] or [`tally`]. Each thread makes its own worker, so a worker need not be `Send`.

mod listing;
mod queue;
mod tallying;

use num_bigint::{BigInt, BigUint};

pub use listing::{Outlet, list};
pub use tallying::tally;

use super::{EngineError, Stats, Stop, Stopped};

/// How a method has split its work.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Plan {
    /// The method's name.
    pub method: &'static str,
    /// The number of units.
    pub units: usize,
    /// A hash of whatever else says which work a unit is. Sums from different splits must never be added.
    pub split: u64,
    /// The count is the sum over all units, divided exactly by this.
    pub divisor: BigUint,
    /// Whether a sum over some of the units, once divided, is a lower bound on the count.
    pub monotone: bool,
}

impl Plan {
    /// A plan in which each unit holds some of the solutions.
    pub fn partition(method: &'static str, units: usize, split: u64) -> Self {
        Self { method, units, split, divisor: 1u8.into(), monotone: true }
    }
}

/// Keeps the books on a run's units. It is called from the working threads.
///
/// A count shows the ledger one plan at most, and its answer is exactly that plan's sum over its divisor, so that
/// sums from other processes can be added up without the engine. Trials and side counts run without the ledger.
pub trait Ledger: Send + Sync {
    /// Whether the sums go to a checkpoint or to one part of a run. If so, the method should be one with many units,
    /// and chosen without regard to the number of threads or the memory limit, which differ between machines.
    fn keeps_sums(&self) -> bool {
        false
    }

    /// Hears of the plan before any work, and returns the sum over the units of a count that were finished earlier.
    fn begin(&self, plan: &Plan) -> Result<BigInt, EngineError>;

    /// What is to be done about a unit of a count. A listing does all its units.
    fn status(&self, unit: usize) -> UnitStatus;

    /// Hears that a unit is finished, with its sum or its number of solutions.
    fn finish(&self, unit: usize, sum: &BigInt) -> Result<(), EngineError>;
}

/// A [`Ledger`]'s word on one unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitStatus {
    /// This run does it.
    Wanted,
    /// It is in the sum that [`Ledger::begin`] returned.
    Finished,
    /// Another part does it, so this run's outcome is not complete.
    Elsewhere,
}

/// Why a worker left a unit unfinished.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    /// It was told to stop.
    Stopped,
    /// It failed, which ends the whole run.
    Failed(EngineError),
}

impl From<Stopped> for Halt {
    fn from(_: Stopped) -> Self {
        Self::Stopped
    }
}

impl From<EngineError> for Halt {
    fn from(error: EngineError) -> Self {
        Self::Failed(error)
    }
}

/// Runs `work` on several threads and merges the counters. `meanwhile` runs on the calling thread.
fn on_threads(
    threads: usize,
    work: &(dyn Fn(&mut Stats) -> Result<(), Halt> + Sync),
    meanwhile: &mut dyn FnMut(&mut Stats) -> Result<(), Halt>,
) -> Result<Stats, EngineError> {
    std::thread::scope(|scope| {
        let spawn = |_| {
            scope.spawn(|| {
                let mut stats = Stats::default();
                (work(&mut stats), stats)
            })
        };
        let handles: Vec<_> = (0..threads).map(spawn).collect();
        let mut stats = Stats::default();
        let mut ends = vec![meanwhile(&mut stats)];
        for handle in handles {
            let (end, theirs) = handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            stats.merge(&theirs);
            ends.push(end);
        }
        let failure =
            ends.into_iter().find_map(|end| if let Err(Halt::Failed(error)) = end { Some(error) } else { None });
        failure.map_or(Ok(stats), Err)
    })
}

/// Raises a flag unless it is disarmed, so that one thread's failure or panic ends the others.
struct Alarm<'a>(Option<&'a Stop>);

impl<'a> Alarm<'a> {
    fn set(stop: &'a Stop) -> Self {
        Self(Some(stop))
    }

    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for Alarm<'_> {
    fn drop(&mut self) {
        self.0.inspect(|stop| stop.raise());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Settings;

    fn settings(threads: usize) -> Settings {
        Settings { threads, ..Settings::default() }
    }

    fn listed(threads: usize, limit: usize) -> (Vec<i64>, bool) {
        let mut seen = Vec::new();
        let mut sink = |values: &[i64]| {
            seen.push(values[0]);
            if seen.len() < limit { Ok(()) } else { Err(Stopped) }
        };
        let worker = |_: &Stop| {
            |unit: usize, outlet: &mut Outlet<'_>, _: &mut Stats| {
                let start = unit as i64 * 50_000;
                (start..start + 50_000).try_for_each(|value| outlet.emit(&[value])).map_err(Halt::from)
            }
        };
        let outcome = list(&Plan::partition("test", 8, 0), 1, &settings(threads), &mut sink, worker).unwrap();
        assert_eq!(outcome.count, seen.len().into());
        (seen, outcome.complete)
    }

    #[test]
    fn solutions_leave_in_unit_order_on_any_number_of_threads() {
        for threads in 1..=3 {
            assert_eq!(listed(threads, usize::MAX), ((0..400_000).collect(), true));
            assert_eq!(listed(threads, 70_001), ((0..70_001).collect(), false));
        }
    }

    #[test]
    fn a_tally_divides_exactly_or_fails() {
        let plan = |divisor: u8| Plan { divisor: divisor.into(), ..Plan::partition("test", 5, 0) };
        let worker = |_: &Stop| |unit: usize, _: &mut Stats| Ok(BigInt::from(unit));
        assert_eq!(tally(&plan(5), &settings(2), worker).unwrap().count, 2u8.into());
        assert!(matches!(tally(&plan(3), &settings(2), worker), Err(EngineError::Internal(_))));
    }

    #[test]
    fn a_stopped_tally_is_incomplete() {
        let worker = |_: &Stop| |unit: usize, _: &mut Stats| if unit < 3 { Ok(1.into()) } else { Err(Halt::Stopped) };
        let outcome = tally(&Plan::partition("test", 5, 0), &settings(1), worker).unwrap();
        assert_eq!((outcome.complete, outcome.count), (false, 3u8.into()));
    }
}

//! Adds up the units of a count.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::{Alarm, Halt, on_threads};
use crate::engine::{EngineError, Outcome, Settings, Stats, Stop};

/// What the units of a count have come to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sums {
    /// The sum over the finished units.
    pub total: BigInt,
    /// Whether all are finished.
    pub complete: bool,
    /// The work done.
    pub stats: Stats,
}

impl Sums {
    /// The outcome of a count that is the total over `divisor`. If it is not complete, no unit may have a negative sum.
    pub fn outcome(self, method: &'static str, divisor: &BigUint) -> Result<Outcome, EngineError> {
        let Self { total, complete, stats } = self;
        let (quotient, remainder) = total.div_rem(&divisor.clone().into());
        let count = quotient.to_biguint().filter(|_| !complete || remainder == BigInt::ZERO);
        let count =
            count.ok_or_else(|| EngineError::Internal(format!("the sum {total} is no count times {divisor}")))?;
        Ok(Outcome { complete, count, method, stats, ..Outcome::default() })
    }
}

/// Adds up the sums of so many units, and tells the ledger of each.
///
/// `new_worker` is called on each thread with the flag that its worker must poll.
pub fn add_up<W>(units: usize, settings: &Settings, new_worker: impl Fn(&Stop) -> W + Sync) -> Result<Sums, EngineError>
where
    W: FnMut(usize, &mut Stats) -> Result<BigInt, Halt>,
{
    let ledger = settings.ledger.as_deref();
    ledger.inspect(|ledger| ledger.begin(units));
    let (total, next, finished) = (Mutex::new(BigInt::ZERO), AtomicUsize::new(0), AtomicUsize::new(0));
    let stop = settings.stop.child();

    let work = |stats: &mut Stats| {
        let alarm = Alarm::set(&stop);
        let mut worker = None;
        loop {
            let unit = next.fetch_add(1, Ordering::Relaxed);
            if unit >= units {
                alarm.disarm();
                return Ok(());
            }
            stop.check()?;
            let sum = worker.get_or_insert_with(|| new_worker(&stop))(unit, stats)?;
            ledger.inspect(|ledger| ledger.finish(unit, &sum));
            *total.lock().expect("adding cannot panic") += sum;
            finished.fetch_add(1, Ordering::Relaxed);
        }
    };
    let stats = on_threads(settings.threads.min(units).saturating_sub(1), &work, &mut &work)?;
    Ok(Sums {
        total: total.into_inner().expect("adding cannot panic"),
        complete: finished.into_inner() == units,
        stats,
    })
}

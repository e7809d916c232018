//! Adds up the units of a count.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use num_bigint::BigInt;
use num_integer::Integer;

use super::{Alarm, Halt, Plan, UnitStatus, on_threads};
use crate::engine::{EngineError, Outcome, Settings, Stats, Stop};

/// Counts by adding each unit's sum and dividing by the plan's divisor.
///
/// `new_worker` is called on each thread with the flag that its worker must poll.
pub fn tally<W>(
    plan: &Plan,
    settings: &Settings,
    new_worker: impl Fn(&Stop) -> W + Sync,
) -> Result<Outcome, EngineError>
where
    W: FnMut(usize, &mut Stats) -> Result<BigInt, Halt>,
{
    let ledger = settings.ledger.as_deref();
    let total = Mutex::new(ledger.map_or(Ok(BigInt::ZERO), |ledger| ledger.begin(plan))?);
    let (next, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let stop = settings.stop.child();

    let work = |stats: &mut Stats| {
        let alarm = Alarm::set(&stop);
        let mut worker = None;
        loop {
            let unit = next.fetch_add(1, Ordering::Relaxed);
            if unit >= plan.units {
                alarm.disarm();
                return Ok(());
            }
            match ledger.map_or(UnitStatus::Wanted, |ledger| ledger.status(unit)) {
                UnitStatus::Elsewhere => continue,
                UnitStatus::Finished => {}
                UnitStatus::Wanted => {
                    stop.check()?;
                    let sum = worker.get_or_insert_with(|| new_worker(&stop))(unit, stats)?;
                    ledger.map_or(Ok(()), |ledger| ledger.finish(unit, &sum))?;
                    *total.lock().expect("adding cannot panic") += sum;
                }
            }
            finished.fetch_add(1, Ordering::Relaxed);
        }
    };
    let stats = on_threads(settings.threads.min(plan.units).saturating_sub(1), &work, &mut &work)?;

    let complete = finished.into_inner() == plan.units;
    let total = total.into_inner().expect("adding cannot panic");
    let (quotient, remainder) = total.div_rem(&plan.divisor.clone().into());
    let count = match quotient.to_biguint() {
        Some(count) if remainder == BigInt::ZERO && complete => count,
        _ if complete => {
            return Err(EngineError::Internal(format!("the sum {total} is no count times {}", plan.divisor)));
        }
        bound => bound.filter(|_| plan.monotone).unwrap_or_default(),
    };
    Ok(Outcome { complete, count, method: plan.method, stats, ..Outcome::default() })
}

//! The ledger of a count that is shared out or checkpointed.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use bezzel_model::Domain;
use bezzel_model::engine::schedule::UnitStatus;
use bezzel_model::engine::{EngineError, Ledger, Plan, Stop};
use num_bigint::{BigInt, BigUint};

use super::checkpoint::{Checkpoint, Done};
use super::{Part, hex};
use crate::{Answer, Error};

/// The first save comes this soon, so that even a run that is killed again and again gets on.
const FIRST_SAVE: Duration = Duration::from_millis(50);
/// The time between saves doubles up to this.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Books {
    part: Part,
    checkpoint: Option<Checkpoint>,
    /// Hears of the units that this run has to do.
    onlooker: Option<Arc<dyn Ledger>>,
    plan: OnceLock<Plan>,
    /// The part's units that earlier runs finished, by their place in the part.
    earlier: Domain,
    entries: Mutex<Entries>,
}

struct Entries {
    sum: BigInt,
    finished: u128,
    /// The places of the units that have finished since the last save.
    unsaved: Vec<i64>,
}

/// What a part has come to.
pub(super) struct Total {
    /// Says how the work was split.
    pub split: String,
    pub sum: BigInt,
    pub divisor: BigUint,
    pub is_finished: bool,
}

impl Total {
    /// Whether the engine answered what its units add up to. If it did anything else to the sum, no merge is right.
    pub fn bears_out(&self, answer: &Answer) -> bool {
        answer.count.as_ref().is_none_or(|count| self.sum == BigInt::from(count * &self.divisor))
    }
}

impl Books {
    pub fn new(part: Part, checkpoint: Option<Checkpoint>, onlooker: Option<Arc<dyn Ledger>>) -> Self {
        let done = checkpoint.as_ref().map(Checkpoint::found).unwrap_or_default();
        let entries = Mutex::new(Entries { sum: done.sum, finished: done.units.size(), unsaved: Vec::new() });
        Self { part, checkpoint, onlooker, plan: OnceLock::new(), earlier: done.units, entries }
    }

    /// The part's total, unless the run ended with neither a plan nor a count.
    pub fn total(&self, answer: &Answer) -> Option<Total> {
        let Some(plan) = self.plan.get() else {
            // Work that is not split is done by every part, and counted by the first.
            let count = answer.count.as_ref()?;
            let sum = if self.part.index() == 1 { count.clone().into() } else { BigInt::ZERO };
            let split = format!("{} {count}", answer.method);
            return Some(Total { split, sum, divisor: 1u8.into(), is_finished: true });
        };
        let entries = self.entries();
        Some(Total {
            split: split_of(plan),
            sum: entries.sum.clone(),
            divisor: plan.divisor.clone(),
            is_finished: entries.finished == self.part.share_of(plan.units) as u128,
        })
    }

    /// Saves the checkpoint now and then, and once more at `end`. A failure raises `stop`, since work that cannot be
    /// saved may be work wasted.
    pub fn keep_saving(&self, end: Receiver<()>, stop: &Stop) -> Result<(), Error> {
        let Some(checkpoint) = &self.checkpoint else { return Ok(()) };
        let mut units = self.earlier.clone();
        let mut interval = FIRST_SAVE;
        let mut due = Instant::now() + interval;
        loop {
            let has_ended = end.recv_timeout(FIRST_SAVE) != Err(RecvTimeoutError::Timeout);
            if has_ended || stop.is_raised() || Instant::now() >= due {
                let mut entries = self.entries();
                let (unsaved, sum) = (std::mem::take(&mut entries.unsaved), entries.sum.clone());
                drop(entries);
                if let Some(plan) = self.plan.get().filter(|_| !unsaved.is_empty()) {
                    let new = unsaved.into_iter().map(|place| (place, place));
                    units = Domain::from_ranges(units.ranges().iter().copied().chain(new));
                    let done = Done { split: Some(split_of(plan)), units: units.clone(), sum };
                    checkpoint.save(&done).inspect_err(|_| stop.raise())?;
                    interval = SAVE_INTERVAL.min(interval * 2);
                    due = Instant::now() + interval;
                }
            }
            if has_ended {
                return Ok(());
            }
        }
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn split_of(plan: &Plan) -> String {
    let divisor = plan.divisor.to_string();
    format!("{} in {} units ({})", plan.method, plan.units, hex(&(plan.split, divisor)))
}

impl Ledger for Books {
    fn keeps_sums(&self) -> bool {
        true
    }

    fn begin(&self, plan: &Plan) -> Result<BigInt, EngineError> {
        if let Some(checkpoint) = &self.checkpoint {
            checkpoint.check_split(&split_of(plan)).map_err(|refusal| EngineError::External(refusal.to_string()))?;
        }
        self.plan.set(plan.clone()).or(Err(EngineError::Internal("a count split its work twice".into())))?;
        if let Some(onlooker) = &self.onlooker {
            let units = self.part.share_of(plan.units).saturating_sub(self.earlier.size() as usize);
            onlooker.begin(&Plan { units, ..plan.clone() })?;
        }
        Ok(self.entries().sum.clone())
    }

    fn status(&self, unit: usize) -> UnitStatus {
        match self.part.place_of(unit) {
            None => UnitStatus::Elsewhere,
            Some(place) if self.earlier.contains(place as i64) => UnitStatus::Finished,
            Some(_) => UnitStatus::Wanted,
        }
    }

    fn finish(&self, unit: usize, sum: &BigInt) -> Result<(), EngineError> {
        let place = self.part.place_of(unit).filter(|_| self.status(unit) == UnitStatus::Wanted);
        let place = place.ok_or_else(|| EngineError::Internal("a count did a unit that was withheld".into()))?;
        let mut entries = self.entries();
        entries.sum += sum;
        entries.finished += 1;
        if self.checkpoint.is_some() {
            entries.unsaved.push(place as i64);
        }
        drop(entries);
        self.onlooker.as_ref().map_or(Ok(()), |onlooker| onlooker.finish(unit, sum))
    }
}

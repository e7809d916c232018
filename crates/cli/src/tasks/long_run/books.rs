//! The ledger of a count that is shared out or checkpointed.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bezzel_model::engine::division::Work;
use bezzel_model::engine::{Ledger, Stop};
use num_bigint::BigInt;

use super::checkpoint::Checkpoint;
use super::share::Share;
use crate::Error;

/// The first save of finished units comes this soon, so that even a run that is killed again and again gets on.
const FIRST_SAVE: Duration = Duration::from_millis(50);
/// The time between saves doubles up to this.
const SAVE_INTERVAL: Duration = Duration::from_secs(2);
/// A large file on a slow disk is saved less often: saving takes this part of the time at most.
const SAVING_SHARE: u32 = 20;

pub(super) struct Books {
    /// As it was when this run began.
    share: Share,
    /// Hears of the units too.
    onlooker: Option<Arc<dyn Ledger>>,
    entries: Mutex<Entries>,
}

#[derive(Clone)]
struct Entries {
    sum: BigInt,
    is_finished: Vec<bool>,
    finished: usize,
}

impl Books {
    pub fn new(share: Share, onlooker: Option<Arc<dyn Ledger>>) -> Self {
        let is_finished = vec![false; share.rest.work.units()];
        Self { share, onlooker, entries: Mutex::new(Entries { sum: BigInt::ZERO, is_finished, finished: 0 }) }
    }

    /// The units that this run has to do.
    pub fn work(&self) -> &Work {
        &self.share.rest.work
    }

    /// The share without the units that are finished.
    pub fn rest(&self) -> Share {
        let (Entries { sum, is_finished, .. }, mut share) = ({ self.entries().clone() }, self.share.clone());
        share.rest.known += sum;
        share.rest.work.retain(|unit| !is_finished[unit]);
        share
    }

    /// Saves the checkpoint at once, now and then, and at `end`. A failure raises `stop`, since work that cannot be
    /// saved may be work wasted.
    pub fn keep_saving(&self, checkpoint: &Checkpoint, end: Receiver<()>, stop: &Stop) -> Result<(), Error> {
        let (mut saved, mut interval, mut due, mut has_ended) = (None, FIRST_SAVE, Instant::now(), false);
        loop {
            let (finished, began) = (self.entries().finished, Instant::now());
            if (has_ended || stop.is_raised() || began >= due) && saved.replace(finished) != Some(finished) {
                checkpoint.save(Some(&self.rest())).inspect_err(|_| stop.raise())?;
                due = began + interval.max(began.elapsed() * SAVING_SHARE);
                interval = SAVE_INTERVAL.min(interval * 2);
            }
            if has_ended {
                return Ok(());
            }
            has_ended = end.recv_timeout(FIRST_SAVE) != Err(RecvTimeoutError::Timeout);
        }
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ledger for Books {
    fn begin(&self, units: usize) {
        self.onlooker.iter().for_each(|onlooker| onlooker.begin(units));
    }

    fn finish(&self, unit: usize, sum: &BigInt) {
        let mut entries = self.entries();
        assert!(!std::mem::replace(&mut entries.is_finished[unit], true), "a unit is counted once");
        entries.sum += sum;
        entries.finished += 1;
        drop(entries);
        self.onlooker.iter().for_each(|onlooker| onlooker.finish(unit, sum));
    }
}

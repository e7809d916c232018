//! Decisions by beliefs: the likeliest few values are chosen, the beliefs are updated, and so on.
//!
//! It leads the first conflicts of some runs, and leaves phases near a solution for the rest.

use bezzel_model::flat::Lit;

use super::beliefs::Beliefs;
use super::brancher::Brancher;
use crate::core::store::{Domains, Store};
use crate::facts::Facts;
use crate::tuning;

/// The updates before the first decision, and between batches. Beliefs that have settled are too sure of themselves.
const FIRST_UPDATES: u32 = 5 * tuning::GUIDE_UPDATES;
/// A batch is one in so many of the open variables. Each run draws one, so that runs differ.
const BATCH_PARTS: [usize; 4] =
    [tuning::GUIDE_BATCHES, tuning::GUIDE_BATCHES * 4 / 5, tuning::GUIDE_BATCHES / 2, tuning::GUIDE_BATCHES / 4];

#[derive(Clone)]
pub(crate) struct Guide {
    beliefs: Beliefs,
    batch: Vec<(f64, Lit)>,
    batch_part: usize,
    updates_due: u32,
    conflicts_left: u32,
    work: u64,
}

impl Guide {
    pub fn new(model: &Facts<'_>, store: &Store) -> Option<Self> {
        let (beliefs, batch_part) = (Beliefs::new(model, store)?, BATCH_PARTS[0]);
        Some(Self {
            beliefs,
            batch: Vec::new(),
            batch_part,
            updates_due: FIRST_UPDATES,
            conflicts_left: tuning::GUIDED_CONFLICTS,
            work: 0,
        })
    }

    pub fn on_restart(&mut self, store: &Store, brancher: &mut Brancher) {
        if self.work * 100 < store.work * tuning::GUIDE_PERCENT {
            self.beliefs.reset();
            self.batch.clear();
            self.batch_part = BATCH_PARTS[usize::from(brancher.random.u8(..BATCH_PARTS.len() as u8))];
            (self.updates_due, self.conflicts_left) = (FIRST_UPDATES, tuning::GUIDED_CONFLICTS);
        }
    }

    pub fn on_conflict(&mut self) {
        self.batch.clear();
        self.conflicts_left = self.conflicts_left.saturating_sub(1);
    }

    /// The next decision, while it leads.
    pub fn choose(&mut self, store: &mut Store, brancher: &mut Brancher) -> Option<Lit> {
        if self.conflicts_left == 0 {
            return None;
        }
        self.batch.retain(|&(_, lit)| !store.is_true(lit) && !store.is_false(lit));
        if self.batch.is_empty() {
            let before = store.work;
            (0..std::mem::replace(&mut self.updates_due, tuning::GUIDE_UPDATES))
                .for_each(|_| self.beliefs.update(store));
            self.work += store.work - before;
            self.beliefs.choices(store, &mut brancher.phases, &mut self.batch);
            let open = self.batch.len();
            self.conflicts_left *= u32::from(open > 0);
            self.batch.drain(..open.saturating_sub(1 + open / self.batch_part));
            brancher.random.shuffle(&mut self.batch);
        }
        self.batch.pop().map(|(_, lit)| lit)
    }
}

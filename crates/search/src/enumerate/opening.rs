//! The start of a listing or a count, on the calling thread, which is all that a small problem needs.
//!
//! Until the depth-first search finds solutions at a steady rate, it takes ever longer turns with a [`Blocker`].

use bezzel_model::engine::{Stats, Stopped};
use bezzel_model::flat::Hints;
use rustc_hash::FxHashSet;

use super::Job;
use super::hunt::{Blocker, Next};
use super::probe::steps_of;
use crate::facts::Facts;
use crate::search::{Emit, Node, Search};
use crate::support::work::{Pace, STEP};
use crate::tuning;

/// One that finds more than this has gone well. Between the two, it may only have met a cluster.
const PLENTY: usize = tuning::LONG_LIST;
/// The values that the hunted solutions may have together.
const MOST_HUNTED_VALUES: usize = tuning::LARGE_TABLE;

/// How much hunting is worth while.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Hunting {
    /// A hunt cannot be shared among parts, or resumed.
    Never,
    /// A count gains only from a hunt that finds all solutions.
    ForCount,
    ForListing,
}

/// A search that has had its opening and is not done.
pub(crate) struct Opened {
    pub tree: Search,
    /// A copy, for searching other subtrees.
    pub root: Search,
    /// An estimate of the whole search's work.
    pub work: f64,
    /// The decisions of the solutions that were emitted, and that the search has yet to meet.
    pub ahead: FxHashSet<Vec<i64>>,
}

/// The values that tell a solution from the others.
pub(crate) fn decided(model: &Facts<'_>, values: &[i64]) -> Vec<i64> {
    model.decisions().map(|var| values[var.index()]).collect()
}

/// Emits the first solutions of `tree`, and gives what is left to do, if anything is.
pub(super) fn open(
    mut tree: Search,
    job: &Job<'_>,
    stats: &mut Stats,
    emit: Emit<'_>,
) -> Result<Option<Opened>, Stopped> {
    let Job { model, settings, hunting, pace, .. } = *job;
    let turn = tuning::OPENING_STEPS + 64 * tree.solver.size();
    let room = if hunting == Hunting::Never {
        0
    } else {
        (MOST_HUNTED_VALUES / model.declared().max(64)).max(4 * tuning::FEW_FOUND)
    };
    let mut opening =
        Opening { model, pace, emit, stats, known: Vec::new(), room, met: 0, ahead: FxHashSet::default() };
    tree.enter(&Node::ROOT);
    let Some(is_plenty) = opening.search(&mut tree, turn, PLENTY)? else { return Ok(None) };
    let mut root = tree.clone();
    let mut work = steps_of(&mut root)?;
    if !is_plenty && hunting != Hunting::Never {
        let mut blocker = Blocker::new(model, settings);
        let is_done = opening.take_turns(&mut tree, &mut blocker, hunting, turn, work);
        blocker.report(opening.stats);
        if is_done? {
            return Ok(None);
        }
        (root.brancher, work) = (tree.brancher.clone(), work.max(4.0 * tree.solver.store.work as f64));
    }
    Ok(Some(Opened { tree, root, work, ahead: opening.ahead }))
}

struct Opening<'a> {
    model: &'a Facts<'a>,
    pace: Pace<'a>,
    emit: Emit<'a>,
    stats: &'a mut Stats,
    /// All solutions so far, as long as no turn has gone well.
    known: Vec<Vec<i64>>,
    /// How many may be known.
    room: usize,
    /// How many of them the search found.
    met: usize,
    ahead: FxHashSet<Vec<i64>>,
}

impl Opening<'_> {
    /// Goes on until the search goes well or the turns are long, and says whether all solutions were emitted.
    fn take_turns(
        &mut self,
        tree: &mut Search,
        blocker: &mut Blocker<'_>,
        hunting: Hunting,
        mut turn: u64,
        estimate: f64,
    ) -> Result<bool, Stopped> {
        let is_listing = hunting == Hunting::ForListing;
        let mut may_move = is_listing && self.model.hints == Hints::default();
        let (mut budget, mut most) = (
            (estimate * tuning::HUNT_SHARE) as u64,
            if is_listing { tuning::FEW_FOUND } else { 2 * tuning::FEW_FOUND },
        );
        let mut is_stuck = self.met <= tuning::FEW_FOUND;
        loop {
            let before = self.known.len();
            if is_stuck && budget > tuning::OPENING_STEPS && self.hunt(blocker, budget, most)? {
                return Ok(true);
            }
            let is_fruitful = is_listing || self.known.len() > before;
            if turn > if is_fruitful { 1 << 31 } else { 1 << 26 } || self.known.len() >= self.room {
                return Ok(false);
            }
            if is_stuck && !self.known.is_empty() && std::mem::take(&mut may_move) {
                self.move_to_cluster(tree);
            }
            // At a steady rate, a turn finds three times as many as all turns before it. A first catch shows no rate.
            let (met, par) = (self.met, (self.known.len() + self.met).clamp(tuning::FEW_FOUND, PLENTY));
            turn *= 4;
            match self.search(tree, turn, if met > tuning::FEW_FOUND { par } else { PLENTY })? {
                Some(false) => is_stuck = self.met - met <= par,
                end => return Ok(end.is_none()),
            }
            (budget, most) = (if is_fruitful { turn } else { turn / 2 }, self.room);
        }
    }

    /// Gives the search a turn, and says whether it met more than `enough` new solutions, unless it came to its end.
    fn search(&mut self, tree: &mut Search, work: u64, enough: usize) -> Result<Option<bool>, Stopped> {
        let most = self.room.min(self.known.len() + enough);
        let mut has_more = false;
        let is_done = tree.emit_solutions(work, self.model.declared(), self.pace, &mut |values| {
            if !self.ahead.is_empty() && self.ahead.remove(&decided(self.model, values)) {
                return Ok(());
            }
            has_more = self.known.len() >= most;
            if !has_more {
                self.met += 1;
                self.known.push(values.to_vec());
            }
            (self.emit)(values)
        });
        tree.report(self.stats);
        Ok((!is_done?).then_some(has_more))
    }

    /// Hunts until `most` solutions are known or the budget is used, and says whether there is no other.
    fn hunt(&mut self, blocker: &mut Blocker<'_>, mut budget: u64, most: usize) -> Result<bool, Stopped> {
        while self.known.len() < most && budget > 0 {
            let before = budget;
            let next = blocker.next(&self.known, &mut budget, self.stats)?;
            (self.pace)((before - budget) as f64 * STEP);
            match next {
                Next::Solution(values) => {
                    self.ahead.insert(decided(self.model, &values));
                    (self.emit)(self.known.push_mut(values))?;
                }
                Next::Exhausted => return Ok(true),
                Next::OutOfWork => break,
            }
        }
        Ok(false)
    }

    /// Starts the search afresh with the values of the last solution first, since solutions come in clusters.
    fn move_to_cluster(&mut self, tree: &mut Search) {
        tree.brancher.imitate(&self.known[self.known.len() - 1], &tree.solver);
        tree.brancher.follow_phases();
        tree.enter(&Node::ROOT);
        self.met = 0;
        self.ahead = self.known.iter().map(|values| decided(self.model, values)).collect();
    }
}

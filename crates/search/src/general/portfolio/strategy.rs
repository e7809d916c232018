//! Ways to search for one solution, behind one interface.

use bezzel_model::engine::{Stats, Stopped};
use bezzel_model::flat::{Lit, Restarts, VarId};

use crate::general::luby::Luby;
use crate::general::restarts::run_lengths;
use crate::general::solver::{Order, Solver};
use crate::general::store::Domains;
use crate::general::tree::{Node, Tree, Visit};

/// The failures in the shortest dive, unless the variables are many.
const DIVE_UNIT: u64 = 32;
/// The failures that a neighbourhood of the best solution may take.
const NEIGHBOURHOOD_FAILURES: u64 = 128;
/// A systematic search is promising if it looks set to end within this many times the work that it has done.
const HORIZON: f64 = 128.0;
/// One that has found nothing in this much work, and looks set to take this many times as much, is not.
const LONG_WORK: f64 = 3e7;
const FAR_HORIZON: f64 = 1e6;

/// How a strategy judges its own chances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::general) enum Prospect {
    Hopeless,
    Poor,
    Fair,
    /// The end of its search is in sight.
    Good,
}

/// A complete search that can pause.
pub(in crate::general) trait Strategy: Send {
    fn solver(&self) -> &Solver;

    /// Searches on, at most until the store's work reaches `until`.
    fn advance(&mut self, until: u64) -> Result<Visit, Stopped>;

    /// From now on, wants only solutions in which `lit` holds. `best` has the values to try first, if any.
    fn demand(&mut self, lit: Lit, best: &[i64]);

    fn failures(&self) -> u64;

    /// It is asked after each turn.
    fn prospect(&mut self) -> Prospect;

    fn report(&mut self, stats: &mut Stats);
}

/// One depth-first search to the end, unless the hints ask for restarts.
pub(super) struct Systematic {
    tree: Tree,
    /// The work done and the weight left, at two earlier times that lie a factor of 2 or more apart.
    marks: [(f64, f64); 2],
    run_lengths: Box<dyn Iterator<Item = u64> + Send>,
    next_restart: u64,
    restarts: u64,
}

impl Systematic {
    pub fn new(tree: Tree, restarts: Option<Restarts>) -> Self {
        let mut run_lengths = Box::new(restarts.into_iter().flat_map(run_lengths));
        let next_restart = run_lengths.next().unwrap_or(u64::MAX);
        Self { tree, marks: [(0.0, 1.0); 2], run_lengths, next_restart, restarts: 0 }
    }
}

impl Strategy for Systematic {
    fn solver(&self) -> &Solver {
        &self.tree.solver
    }

    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        loop {
            match self.tree.advance(until, self.next_restart)? {
                Visit::Paused if self.tree.failures >= self.next_restart => self.restarts += 1,
                visit => return Ok(visit),
            }
            self.next_restart = self.tree.failures.saturating_add(self.run_lengths.next().unwrap_or(u64::MAX));
            if !self.tree.settle_root()? {
                return Ok(Visit::Exhausted);
            }
        }
    }

    fn demand(&mut self, lit: Lit, best: &[i64]) {
        self.tree.demand(lit, best);
    }

    fn failures(&self) -> u64 {
        self.tree.failures
    }

    fn prospect(&mut self) -> Prospect {
        let (work, left) = (self.tree.solver.store.work as f64, self.tree.weight_left());
        if work >= 2.0 * self.marks[1].0 {
            self.marks = [self.marks[1], (work, left)];
        }
        let pace = (self.marks[0].1 - left) / (work - self.marks[0].0);
        if left < pace * HORIZON * work {
            Prospect::Good
        } else if self.tree.demand.is_none() && work > LONG_WORK && left > pace * FAR_HORIZON * work {
            Prospect::Poor
        } else {
            Prospect::Fair
        }
    }

    fn report(&mut self, stats: &mut Stats) {
        self.tree.report(stats);
        if self.restarts > 0 {
            stats.add("restarts", std::mem::take(&mut self.restarts));
        }
    }
}

/// Short depth-first searches, each of which starts afresh but for the weights of the variables. Once there is a best
/// solution, most of them keep a part of it (Shaw 1998).
pub(super) struct Dives {
    tree: Tree,
    unit: u64,
    lengths: Luby,
    next_restart: u64,
    /// Whether this dive is within a neighbourhood, so that its end proves nothing.
    is_local: bool,
    /// The part of the variables that a neighbourhood frees. It settles where half of them are searched to the end.
    freedom: f64,
}

impl Dives {
    pub fn new(tree: Tree) -> Self {
        // A dive should not end before its failures have cost as much as its descent.
        let unit = DIVE_UNIT.max(tree.brancher.leading_vars().len() as u64 / 4);
        Self { tree, unit, lengths: Luby::default(), next_restart: unit, is_local: false, freedom: 0.2 }
    }

    /// Begins the next dive, from the root.
    fn restart(&mut self) {
        let tree = &mut self.tree;
        let mut random = tree.brancher.random.fork();
        self.is_local = tree.demand.is_some() && random.u32(..8) > 0;
        if !self.is_local {
            self.next_restart = tree.failures + self.unit * self.lengths.next();
            return;
        }
        // Variables that are declared together tend to belong together, so half of the neighbourhoods are stretches.
        let (vars, is_stretch, shift) = (tree.brancher.leading_vars(), random.bool(), random.f64());
        let lot =
            |place: usize| if is_stretch { (place as f64 / vars.len() as f64 + shift).fract() } else { random.f64() };
        let kept: Vec<VarId> = match &tree.solver.wiring.orders[..] {
            [] => {
                vars.iter().zip((0..).map(lot)).filter(|&(_, lot)| lot >= self.freedom).map(|entry| *entry.0).collect()
            }
            orders => orders_outside_window(orders, &tree.brancher.phases, self.freedom, shift),
        };
        let values = kept.into_iter().map(|var| Lit::equals(var, tree.brancher.phases[var.index()]));
        let path = values.filter(|&lit| !tree.solver.store.is_false(lit)).collect();
        tree.solver.store.spend(4 * vars.len() + 16);
        tree.enter(&Node { path, weight: 1.0 });
        self.next_restart = tree.failures + NEIGHBOURHOOD_FAILURES;
    }
}

/// The orders of a schedule, but for those between two tasks that both start within a part `freedom` of its time.
fn orders_outside_window(orders: &[Order], schedule: &[i64], freedom: f64, shift: f64) -> Vec<VarId> {
    let times = |order: &Order| [order.start, order.next].map(|start| start.at(schedule[start.var.index()]) as f64);
    let (first, last) = orders
        .iter()
        .flat_map(times)
        .fold((f64::MAX, f64::MIN), |(first, last), time| (first.min(time), last.max(time)));
    let (middle, reach) = (first + shift * (last - first), freedom * (last - first) / 2.0);
    let is_outside = |order: &&Order| times(order).iter().any(|time| (time - middle).abs() > reach);
    orders.iter().filter(is_outside).map(|order| order.var).collect()
}

impl Strategy for Dives {
    fn solver(&self) -> &Solver {
        &self.tree.solver
    }

    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        loop {
            match self.tree.advance(until, self.next_restart)? {
                Visit::Exhausted if self.is_local => self.freedom = (self.freedom * 1.1).min(1.0),
                Visit::Paused if self.tree.failures >= self.next_restart => {
                    self.freedom /= if self.is_local { 1.1 } else { 1.0 }
                }
                visit => return Ok(visit),
            }
            if !self.tree.settle_root()? {
                return Ok(Visit::Exhausted);
            }
            self.restart();
        }
    }

    fn demand(&mut self, lit: Lit, best: &[i64]) {
        self.tree.demand(lit, best);
    }

    fn failures(&self) -> u64 {
        self.tree.failures
    }

    fn prospect(&mut self) -> Prospect {
        Prospect::Fair
    }

    fn report(&mut self, stats: &mut Stats) {
        self.tree.report(stats);
    }
}

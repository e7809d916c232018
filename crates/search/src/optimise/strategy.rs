//! Ways to search for one solution, behind one interface.

use bezzel_model::engine::Stopped;
use bezzel_model::flat::{Lit, VarId};

use crate::core::solver::Order;
use crate::core::store::Domains;
use crate::search::restarts::RunLengths;
use crate::search::{Search, Visit};
use crate::support::work::Prospect;
use crate::tuning;

/// A way to drive the search loop, which can pause.
pub(crate) trait Strategy: Send {
    fn search(&mut self) -> &mut Search;

    /// Searches on, at most until the solver's steps reach `until`.
    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        self.search().advance(until)
    }

    /// It is asked after each turn.
    fn prospect(&mut self) -> Prospect {
        Prospect::Fair
    }
}

/// One search to the end, with or without learning.
pub(crate) struct Systematic {
    search: Search,
    /// The steps taken and the weight left, at two earlier times that lie a factor of 2 or more apart.
    marks: [(f64, f64); 2],
}

impl Systematic {
    pub fn new(search: Search) -> Self {
        Self { search, marks: [(0.0, 1.0); 2] }
    }
}

impl Strategy for Systematic {
    fn search(&mut self) -> &mut Search {
        &mut self.search
    }

    fn prospect(&mut self) -> Prospect {
        let (work, left) = (self.search.solver.store.work as f64, self.search.weight_left());
        if work >= 2.0 * self.marks[1].0 {
            self.marks = [self.marks[1], (work, left)];
        }
        let ahead = left * (work - self.marks[0].0) / (self.marks[0].1 - left) / work;
        let has_found_nothing = self.search.demand.is_none() && work > tuning::LONGEST_ROUND as f64 * 2.0;
        self.search.prospect_of_learning().unwrap_or(match ahead {
            0.0..tuning::HORIZON => Prospect::Good,
            _ if has_found_nothing && !(0.0..tuning::HORIZON.powi(3)).contains(&ahead) => Prospect::Poor,
            _ => Prospect::Fair,
        })
    }
}

/// Short depth-first searches, each of which starts afresh but for the weights of the variables. Once there is a best
/// solution, most of them keep a part of it (Shaw 1998).
pub(crate) struct Dives {
    search: Search,
    lengths: RunLengths,
    /// Whether this dive is within a neighbourhood, so that its end proves nothing.
    is_local: bool,
    /// The part of the variables that a neighbourhood frees. It settles where half of them are searched to the end.
    freedom: f64,
}

impl Dives {
    pub fn new(mut search: Search) -> Self {
        // A dive should not end before its failures have cost as much as its descent.
        let unit = tuning::DIVE_UNIT.max(search.brancher.leading_vars().len() as u64 / 4);
        search.most_failures = unit;
        Self { search, lengths: RunLengths::luby(unit), is_local: false, freedom: 0.2 }
    }

    /// Begins the next dive, from the root.
    fn restart(&mut self) {
        let search = &mut self.search;
        let mut random = search.brancher.random.fork();
        self.is_local = search.demand.is_some() && random.u32(..8) > 0;
        if !self.is_local {
            search.most_failures = search.failures + self.lengths.next();
            return;
        }
        // Variables that are declared together tend to belong together, so half of the neighbourhoods are stretches.
        let (vars, is_stretch, shift) = (search.brancher.leading_vars(), random.bool(), random.f64());
        let lot =
            |place: usize| if is_stretch { (place as f64 / vars.len() as f64 + shift).fract() } else { random.f64() };
        let kept: Vec<VarId> = match &search.solver.wiring.orders[..] {
            [] => {
                vars.iter().zip((0..).map(lot)).filter(|&(_, lot)| lot >= self.freedom).map(|entry| *entry.0).collect()
            }
            orders => orders_outside_window(orders, &search.brancher.phases, self.freedom, shift),
        };
        let values = kept.into_iter().map(|var| Lit::equals(var, search.brancher.phases[var.index()]));
        let path = values.filter(|&lit| !search.solver.store.is_false(lit)).collect();
        search.solver.store.spend(4 * vars.len() + 16);
        search.assume(path);
        search.most_failures = search.failures + 4 * tuning::DIVE_UNIT;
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
    fn search(&mut self) -> &mut Search {
        &mut self.search
    }

    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        loop {
            match self.search.advance(until)? {
                Visit::Exhausted if self.is_local => self.freedom = (self.freedom * 1.1).min(1.0),
                Visit::Paused if self.search.failures >= self.search.most_failures => {
                    self.freedom /= if self.is_local { 1.1 } else { 1.0 }
                }
                visit => return Ok(visit),
            }
            if !self.search.settle_root()? {
                return Ok(Visit::Exhausted);
            }
            self.restart();
        }
    }
}

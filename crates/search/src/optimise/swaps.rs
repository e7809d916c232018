//! Local search over an [`Arrangement`], as of a magic square or a sequence of cars. It cannot refute.
//!
//! A variable of a broken sum exchanges its value with whichever other helps most. A sum that stays broken gains
//! weight (Morris 1993). It knows only the constraints that are sums, so a short search completes and checks
//! each assignment that breaks none of them.

use bezzel_model::engine::Stopped;
use fastrand::Rng;
use itertools::Itertools;

use super::arrangement::Arrangement;
use super::strategy::Strategy;
use crate::search::{Search, Visit};
use crate::tuning;

/// A sum that has gained this much weight makes the search start again nearby.
const HEAVIEST: i64 = tuning::MEDIUM_LIST as i64;

pub(crate) struct Swaps {
    search: Search,
    arrangement: Arrangement,
    random: Rng,
    /// The moves since the last that helped.
    idle: usize,
}

impl Swaps {
    pub fn new(search: Search, arrangement: Arrangement, seed: u64) -> Self {
        let mut swaps = Self { search, arrangement, random: Rng::with_seed(seed), idle: 0 };
        swaps.shake(4 * swaps.arrangement.vars.len());
        swaps
    }

    fn below(&mut self, end: usize) -> usize {
        self.random.u64(..end as u64) as usize
    }

    fn shake(&mut self, swaps: usize) {
        for _ in 0..swaps {
            let [a, b] = [(); 2].map(|()| self.below(self.arrangement.vars.len()));
            self.arrangement.swap(a, b);
        }
    }

    /// Makes the best swap for one variable of a broken sum, unless it does harm.
    fn repair(&mut self, broken: &[usize]) {
        let drawn = [(); 2].map(|()| broken[self.below(broken.len())]);
        let sum =
            drawn[usize::from(self.arrangement.sums[drawn[1]].error(0) > self.arrangement.sums[drawn[0]].error(0))];
        let (members, count) = (self.arrangement.sums[sum].members.len(), self.arrangement.vars.len());
        let (member, first) = (self.below(members), self.below(count));
        let a = self.arrangement.sums[sum].members[member];
        let others = (first..count).chain(0..first).filter(|&b| self.arrangement.differ(a, b));
        let (worsening, b) =
            others.map(|b| (self.arrangement.worsening(a, b), b)).min_by_key(|swap| swap.0).expect("it has many");
        let terms = self.arrangement.degree(a);
        self.search.solver.store.spend(count * (2 * terms));
        if worsening <= 0 {
            self.arrangement.swap(a, b);
        }
        self.idle = if worsening < 0 { 0 } else { self.idle + 1 };
        if self.idle > members {
            self.idle = 0;
            self.arrangement.sums[sum].weight += 1;
            if self.arrangement.sums[sum].weight > HEAVIEST {
                self.arrangement.sums.iter_mut().for_each(|sum| sum.weight = 1);
                self.shake(count / 4);
            }
        }
    }

    /// Whether the solver takes the assignment, which it then holds.
    fn confirm(&mut self) -> Result<bool, Stopped> {
        self.search.assume(self.arrangement.lits().collect());
        self.search.most_failures = self.search.failures + tuning::DIVE_UNIT;
        Ok(self.search.advance(u64::MAX)? == Visit::Solution)
    }
}

impl Strategy for Swaps {
    fn search(&mut self) -> &mut Search {
        &mut self.search
    }

    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        let mut broken = Vec::new();
        if !self.search.settle_root()? {
            return Ok(Visit::Exhausted);
        }
        while self.search.solver.store.work < until {
            self.search.solver.stop.check()?;
            self.search.solver.store.spend(self.arrangement.sums.len());
            self.search.failures += 1;
            broken.clear();
            broken.extend(self.arrangement.sums.iter().positions(|sum| sum.error(0) > 0));
            if !broken.is_empty() {
                self.repair(&broken);
            } else if self.confirm()? {
                return Ok(Visit::Solution);
            } else {
                self.shake(4);
            }
        }
        Ok(Visit::Paused)
    }
}

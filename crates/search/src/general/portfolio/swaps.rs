//! Local search over a [`Permutation`], as of a magic square or a sequence of cars. It cannot refute.
//!
//! A variable of a broken sum exchanges its value with whichever other helps most. A sum that stays broken gains
//! weight (Morris 1993). The solver confirms each assignment that breaks no sum.

use bezzel_model::engine::{Stats, Stopped};
use bezzel_model::flat::Lit;
use fastrand::Rng;
use itertools::Itertools;

use super::permutation::Permutation;
use super::strategy::{Prospect, Strategy};
use crate::general::solver::Solver;
use crate::general::store::Domains;
use crate::general::tree::Visit;

/// A sum that has gained this much weight makes the search start again nearby.
const HEAVIEST: i64 = 1 << 8;

pub(super) struct Swaps {
    solver: Solver,
    permutation: Permutation,
    random: Rng,
    /// The moves since the last that helped.
    idle: usize,
    moves: u64,
}

impl Swaps {
    pub fn new(solver: Solver, permutation: Permutation, seed: u64) -> Self {
        let mut swaps = Self { solver, permutation, random: Rng::with_seed(seed), idle: 0, moves: 0 };
        swaps.shake(4 * swaps.permutation.vars.len());
        swaps
    }

    fn below(&mut self, end: usize) -> usize {
        self.random.u64(..end as u64) as usize
    }

    fn shake(&mut self, swaps: usize) {
        for _ in 0..swaps {
            let [a, b] = [(); 2].map(|()| self.below(self.permutation.vars.len()));
            self.permutation.swap(a, b);
        }
    }

    /// Makes the best swap for one variable of a broken sum, unless it does harm.
    fn repair(&mut self, broken: &[usize]) {
        let drawn = [(); 2].map(|()| broken[self.below(broken.len())]);
        let sum =
            drawn[usize::from(self.permutation.sums[drawn[1]].error(0) > self.permutation.sums[drawn[0]].error(0))];
        let (members, count) = (self.permutation.sums[sum].members.len(), self.permutation.vars.len());
        let (member, first) = (self.below(members), self.below(count));
        let a = self.permutation.sums[sum].members[member];
        let others = (first..count).chain(0..first).filter(|&b| self.permutation.differ(a, b));
        let (worsening, b) =
            others.map(|b| (self.permutation.worsening(a, b), b)).min_by_key(|swap| swap.0).expect("it has many");
        let terms = self.permutation.degree(a);
        self.solver.store.spend(count * (2 * terms));
        if worsening <= 0 {
            self.permutation.swap(a, b);
        }
        self.idle = if worsening < 0 { 0 } else { self.idle + 1 };
        if self.idle > members {
            self.idle = 0;
            self.permutation.sums[sum].weight += 1;
            if self.permutation.sums[sum].weight > HEAVIEST {
                self.permutation.sums.iter_mut().for_each(|sum| sum.weight = 1);
                self.shake(count / 4);
            }
        }
    }

    /// Whether the solver takes the assignment, which it then holds.
    fn confirm(&mut self) -> Result<bool, Stopped> {
        self.solver.store.open_level();
        self.permutation.lits().for_each(|lit| self.solver.assume(lit));
        let store = self.solver.propagate()?.then_some(&self.solver.store);
        Ok(store.is_some_and(|store| store.vars().all(|var| store.is_fixed(var))))
    }
}

impl Strategy for Swaps {
    fn solver(&self) -> &Solver {
        &self.solver
    }

    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        let mut broken = Vec::new();
        self.solver.backtrack(0);
        if !self.solver.propagate()? {
            return Ok(Visit::Exhausted);
        }
        while self.solver.store.work < until {
            self.solver.stop.check()?;
            self.solver.store.spend(self.permutation.sums.len());
            self.moves += 1;
            broken.clear();
            broken.extend(self.permutation.sums.iter().positions(|sum| sum.error(0) > 0));
            if !broken.is_empty() {
                self.repair(&broken);
            } else if self.confirm()? {
                return Ok(Visit::Solution);
            } else {
                self.solver.backtrack(0);
                self.shake(4);
            }
        }
        Ok(Visit::Paused)
    }

    fn demand(&mut self, _: Lit, _: &[i64]) {
        unreachable!("it takes no part in optimising");
    }

    fn failures(&self) -> u64 {
        self.moves
    }

    fn prospect(&mut self) -> Prospect {
        Prospect::Fair
    }

    fn report(&mut self, stats: &mut Stats) {
        stats.add("nodes", self.moves);
    }
}

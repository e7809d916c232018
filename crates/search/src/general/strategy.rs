//! Ways to search for one solution, behind one interface.

use bezzel_model::engine::{Stats, Stopped};
use bezzel_model::flat::Lit;

use super::solver::Solver;
use super::tree::{Tree, Visit};

/// A complete search that can pause.
pub(super) trait Strategy: Send {
    fn solver(&self) -> &Solver;

    /// Searches on, at most until the store's work reaches `until`.
    fn advance(&mut self, until: u64) -> Result<Visit, Stopped>;

    /// From now on, wants only solutions in which `lit` holds. `best` is the best so far, or empty.
    fn demand(&mut self, lit: Lit, best: &[i64]);

    fn report(&mut self, stats: &mut Stats);
}

/// The lengths 1, 1, 2, 1, 1, 2, 4, ... (Luby, Sinclair and Zuckerman 1993), by Knuth's reluctant doubling.
pub(super) struct Luby(u64, u64);

impl Default for Luby {
    fn default() -> Self {
        Self(1, 1)
    }
}

impl Luby {
    pub fn next(&mut self) -> u64 {
        let Self(round, length) = *self;
        *self = if round & round.wrapping_neg() == length { Self(round + 1, 1) } else { Self(round, 2 * length) };
        length
    }
}

/// One depth-first search to the end.
impl Strategy for Tree {
    fn solver(&self) -> &Solver {
        &self.solver
    }

    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        self.advance(until, u64::MAX)
    }

    fn demand(&mut self, lit: Lit, best: &[i64]) {
        self.demand = Some(lit);
        self.brancher.phases.iter_mut().zip(best).for_each(|(phase, &value)| *phase = value);
    }

    fn report(&mut self, stats: &mut Stats) {
        self.report(stats);
    }
}

/// Short depth-first searches, each of which starts afresh but for the weights of the variables.
pub(super) struct Dives {
    tree: Tree,
    lengths: Luby,
    next_restart: u64,
}

/// The failures in the shortest dive.
const DIVE_UNIT: u64 = 32;

impl Dives {
    pub fn new(tree: Tree) -> Self {
        Self { tree, lengths: Luby::default(), next_restart: DIVE_UNIT }
    }
}

impl Strategy for Dives {
    fn solver(&self) -> &Solver {
        &self.tree.solver
    }

    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        loop {
            let visit = self.tree.advance(until, self.next_restart)?;
            if visit != Visit::Paused || self.tree.failures < self.next_restart {
                return Ok(visit);
            }
            self.tree.restart();
            self.next_restart = self.tree.failures + DIVE_UNIT * self.lengths.next();
        }
    }

    fn demand(&mut self, lit: Lit, best: &[i64]) {
        self.tree.demand(lit, best);
    }

    fn report(&mut self, stats: &mut Stats) {
        self.tree.report(stats);
    }
}

//! Lists the solutions of one cube, on solvers that get only what is left of the formula.

use std::rc::Rc;

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Stats, Stop, Stopped};

use super::residue::Residue;
use super::split::Splitter;
use super::{MOST_BLOCKED, PATIENCE, PATIENCE_GROWTH};
use crate::cnf::Literal;
use crate::cnf::propagator::Propagator;
use crate::encode::Encoding;
use crate::solver::{Answer, Backend, Solver};

type Emit<'a> = &'a mut dyn FnMut(&[i64]) -> Result<(), Stopped>;

pub(super) struct Conqueror<'a> {
    encoding: &'a Encoding,
    splitter: &'a Splitter<'a>,
    backend: &'a Backend,
    stop: Stop,
    propagator: Propagator,
    /// The length of the trail without any cube.
    root: usize,
    residue: Residue,
}

/// A part of a cube that waits its turn.
struct Part {
    /// The length of its parent's trail.
    base: usize,
    literals: Vec<Literal>,
    /// The clauses against the solutions that were found in its parent.
    blocked: Rc<[Vec<Literal>]>,
    patience: u64,
}

impl<'a> Conqueror<'a> {
    pub fn new(
        encoding: &'a Encoding,
        splitter: &'a Splitter<'a>,
        backend: &'a Backend,
        propagator: Propagator,
        stop: &Stop,
    ) -> Self {
        let (root, residue) = (propagator.trail().len(), Residue::new(encoding.cnf().variables));
        Self { encoding, splitter, backend, stop: stop.clone(), propagator, root, residue }
    }

    /// Emits the solutions of a cube that `blocked` doesn't exclude.
    pub fn conquer(
        &mut self,
        cube: &[Literal],
        blocked: &[Vec<Literal>],
        emit: Emit<'_>,
        stats: &mut Stats,
    ) -> Result<(), Halt> {
        let mut parts =
            vec![Part { base: self.root, literals: cube.to_vec(), blocked: blocked.into(), patience: PATIENCE }];
        while let Some(Part { base, literals, blocked, mut patience }) = parts.pop() {
            self.stop.check()?;
            self.propagator.undo(base);
            if !self.propagator.assume(literals) {
                continue;
            }
            let mut blocked: Vec<_> =
                blocked.iter().filter(|clause| !self.propagator.satisfies(clause)).cloned().collect();
            let is_fresh = blocked.len() < MOST_BLOCKED / 2;
            let looks_ahead = is_fresh && self.splitter.can_split(&self.propagator);
            let survivors = if looks_ahead { self.splitter.survivors(&mut self.propagator, &self.stop)? } else { None };
            if is_fresh && survivors.is_none() {
                if self.attempt(&mut blocked, patience, emit, stats)? {
                    continue;
                }
                if blocked.len() < MOST_BLOCKED {
                    patience = patience.saturating_mul(PATIENCE_GROWTH);
                }
            }
            let (base, blocked) = (self.propagator.trail().len(), Rc::<[_]>::from(blocked));
            let branches = survivors.unwrap_or_else(|| self.splitter.branches(&self.propagator)).into_iter().rev();
            parts.extend(branches.map(|literals| Part { base, literals, blocked: blocked.clone(), patience }));
        }
        Ok(())
    }

    /// Lets one solver list solutions under the current assumptions, and adds their clauses to `blocked`.
    /// Returns whether it found all, as it does when there is nothing left to split on.
    pub fn attempt(
        &mut self,
        blocked: &mut Vec<Vec<Literal>>,
        patience: u64,
        emit: Emit<'_>,
        stats: &mut Stats,
    ) -> Result<bool, Halt> {
        let mut solver = self.backend.start(&self.stop);
        if self.splitter.can_split(&self.propagator) {
            solver.limit_conflicts(patience);
        }
        let is_finished = self.list(&mut *solver, blocked, emit);
        solver.report(stats);
        stats.add("cubes", 1);
        is_finished
    }

    fn list(&mut self, solver: &mut dyn Solver, blocked: &mut Vec<Vec<Literal>>, emit: Emit<'_>) -> Result<bool, Halt> {
        self.residue.clear();
        for clause in self.encoding.cnf().clauses().chain(blocked.iter().map(Vec::as_slice)) {
            self.add_rest(clause, solver)?;
        }
        while blocked.len() < MOST_BLOCKED {
            let model = match solver.solve(&[])? {
                Answer::Satisfiable(model) => model,
                Answer::Unsatisfiable => return Ok(true),
                Answer::GaveUp => break,
            };
            let solution = self.encoding.solution(&|literal| match self.residue.renamed(literal) {
                Some(renamed) => model.holds(renamed),
                None => self.propagator.holds(literal),
            });
            emit(&solution)?;
            let clause = self.encoding.blocking_clause(&solution);
            self.add_rest(&clause, solver)?;
            blocked.push(clause);
        }
        Ok(false)
    }

    /// Gives the solver what the assumptions leave of a clause.
    fn add_rest(&mut self, clause: &[Literal], solver: &mut dyn Solver) -> Result<(), Halt> {
        self.residue.of(clause, &self.propagator).map_or(Ok(()), |rest| solver.add(rest))
    }
}

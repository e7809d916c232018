//! The only file that talks to varisat 0.2.2, and that knows its faults.
//!
//! - It has no interrupt and no counters. It does end a search when writing the proof fails, so a [`Monitor`] takes
//!   the proof, counts the conflicts in it, and fails on demand. The solver panics if it is used after that.
//! - Its own `new_var` can make `model` panic, so the caller numbers the variables.
//! - A model leaves out the variables above the highest one mentioned.
//! - Assumptions last until the next are set.
//! - The core of failed assumptions can be wrong once a solver has been used.
//! - Writing DRAT panics on assumptions and on clauses added after a solve, and omits an empty clause of the input.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Stats, Stop};
use varisat::{ExtendFormula, ProofFormat};
use varisat_internal_proof::ProofStep;
use varisat_internal_proof::binary_format::Parser;

use super::{Answer, Model, Solver};
use crate::cnf::{Cnf, Literal};
use crate::file_error;

pub(super) struct Varisat {
    solver: varisat::Solver<'static>,
    conflicts: Rc<Conflicts>,
    calls: u64,
    is_assuming: bool,
    stop: Stop,
    scratch: Vec<varisat::Lit>,
}

struct Conflicts {
    met: Cell<u64>,
    allowed: Cell<u64>,
}

fn theirs(literal: Literal) -> varisat::Lit {
    varisat::Lit::from_index(literal.variable() - 1, literal.is_positive())
}

fn ours(lit: varisat::Lit) -> Literal {
    Literal::positive(lit.index() + 1).is(lit.is_positive())
}

impl Varisat {
    pub fn new(stop: &Stop) -> Self {
        let conflicts = Rc::new(Conflicts { met: Cell::new(0), allowed: Cell::new(u64::MAX) });
        let monitor = Monitor {
            conflicts: conflicts.clone(),
            stop: stop.clone(),
            parser: Parser::default(),
            unread: Vec::new(),
            stuck_at: 0,
        };
        let mut solver = varisat::Solver::new();
        solver.write_proof(monitor, ProofFormat::Varisat);
        Self { solver, conflicts, calls: 0, is_assuming: false, stop: stop.clone(), scratch: Vec::new() }
    }

    fn translate(&mut self, literals: &[Literal]) {
        self.scratch.clear();
        self.scratch.extend(literals.iter().copied().map(theirs));
    }
}

impl Solver for Varisat {
    fn add(&mut self, clause: &[Literal]) -> Result<(), Halt> {
        self.stop.check()?;
        self.translate(clause);
        self.solver.add_clause(&self.scratch);
        Ok(())
    }

    fn limit_conflicts(&mut self, conflicts: u64) {
        self.conflicts.allowed.set(conflicts);
    }

    fn solve(&mut self, assumptions: &[Literal]) -> Result<Answer, Halt> {
        if std::mem::replace(&mut self.is_assuming, !assumptions.is_empty()) || self.is_assuming {
            self.translate(assumptions);
            self.solver.assume(&self.scratch);
        }
        self.calls += 1;
        let Ok(is_satisfiable) = self.solver.solve() else {
            self.stop.check()?;
            return Ok(Answer::GaveUp);
        };
        let Some(lits) = self.solver.model().filter(|_| is_satisfiable) else { return Ok(Answer::Unsatisfiable) };
        let mut model = Model::default();
        lits.into_iter().rev().for_each(|lit| model.set(ours(lit)));
        Ok(Answer::Satisfiable(model))
    }

    fn suspects(&self) -> Vec<Literal> {
        self.solver.failed_core().unwrap_or_default().iter().copied().map(ours).collect()
    }

    fn report(&self, stats: &mut Stats) {
        stats.add("conflicts", self.conflicts.met.get());
        stats.add("solves", self.calls);
    }
}

/// Reads a proof in varisat's own format as it is written, and keeps nothing of it.
struct Monitor {
    conflicts: Rc<Conflicts>,
    stop: Stop,
    parser: Parser,
    unread: Vec<u8>,
    /// The length of the incomplete step that reading last ended at.
    stuck_at: usize,
}

impl Monitor {
    fn read(&mut self) {
        let mut rest = &self.unread[..];
        while !rest.is_empty() {
            let mut after = rest;
            match self.parser.parse_step(&mut after) {
                // A clause that follows from a single other one is a simplification.
                Ok(ProofStep::AtClause { propagation_hashes: [_, _, ..], .. }) => {
                    self.conflicts.met.set(self.conflicts.met.get() + 1)
                }
                Ok(_) => {}
                Err(_) => break,
            }
            rest = after;
        }
        self.stuck_at = rest.len();
        self.unread.drain(..self.unread.len() - self.stuck_at);
    }
}

impl Write for Monitor {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.stop.is_raised() || self.conflicts.met.get() > self.conflicts.allowed.get() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.unread.extend_from_slice(bytes);
        // Waiting for twice as much keeps a step of many megabytes from being read over and over.
        if self.unread.len() >= 2 * self.stuck_at {
            self.read();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.read();
        Ok(())
    }
}

/// Solves in one go and writes a DRAT proof. Returns whether the formula has no model.
pub(super) fn refute(cnf: &Cnf, path: &Path, stop: &Stop) -> Result<bool, Halt> {
    let failed = |error| file_error("write", path, error);
    let file = File::create(path).map_err(failed)?;
    let mut solver = varisat::Solver::new();
    solver.write_proof(crate::Stoppable { inner: &file, stop }, ProofFormat::Drat);
    for clause in cnf.clauses() {
        stop.check()?;
        solver.add_clause(&clause.iter().copied().map(theirs).collect::<Vec<_>>());
    }
    let answer = solver.solve().and_then(|is_satisfiable| solver.close_proof().map(|()| is_satisfiable));
    stop.check()?;
    let is_satisfiable = answer.map_err(|error| EngineError::External(format!("{}: {error}", path.display())))?;
    if !is_satisfiable {
        // When the input refutes itself as it is loaded, varisat writes no last step. A second one does no harm.
        (&file).write_all(b"0\n").map_err(failed)?;
    }
    Ok(!is_satisfiable)
}

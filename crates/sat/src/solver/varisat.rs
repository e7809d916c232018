//! The only file that talks to varisat 0.2.2, and that knows its faults.
//!
//! - It has no interrupt and no counters. It does end a search when writing the proof fails, so a [`Monitor`] takes
//!   the proof, counts the conflicts in it, and fails on demand. The solver panics if it is used after that.
//! - Its own `new_var` can make `model` panic, so the caller numbers the variables.
//! - A model leaves out the variables above the highest one mentioned.
//! - On 32-bit targets a shift overflows in its proof hashes, which we never read. It panics only with overflow checks.
//! - Assumptions last until the next are set.
//! - The core of failed assumptions can be wrong once a solver has been used.
//! - Writing DRAT panics on assumptions and on clauses added after a solve, so only its own proof format is used.

use std::cell::Cell;
use std::io::{self, Write};
use std::rc::Rc;

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Stats, Stop};
use varisat::{ExtendFormula, ProofFormat};
use varisat_internal_proof::ProofStep;
use varisat_internal_proof::binary_format::Parser;

use super::{Answer, Model, Solver};
use crate::cnf::{Cnf, Literal};

/// What a step of a proof does with its clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Add,
    Delete,
}

type Listener<'a> = &'a mut dyn FnMut(Change, &[Literal]);

pub(super) struct Varisat<'a> {
    solver: varisat::Solver<'a>,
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

impl<'a> Varisat<'a> {
    pub fn new(stop: &Stop, listener: Option<Listener<'a>>) -> Self {
        let conflicts = Rc::new(Conflicts { met: Cell::new(0), allowed: Cell::new(u64::MAX) });
        let monitor = Monitor {
            conflicts: conflicts.clone(),
            stop: stop.clone(),
            parser: Parser::default(),
            unread: Vec::new(),
            stuck_at: 0,
            listener,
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

impl Solver for Varisat<'_> {
    fn add(&mut self, clause: &[Literal]) -> Result<(), Halt> {
        self.stop.check()?;
        self.translate(clause);
        self.solver.add_clause(&self.scratch);
        Ok(())
    }

    fn limit_conflicts(&mut self, conflicts: u64) {
        self.conflicts.allowed.set(self.conflicts.met.get().saturating_add(conflicts));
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
struct Monitor<'a> {
    listener: Option<Listener<'a>>,
    conflicts: Rc<Conflicts>,
    stop: Stop,
    parser: Parser,
    unread: Vec<u8>,
    /// The length of the incomplete step that reading last ended at.
    stuck_at: usize,
}

impl Monitor<'_> {
    fn read(&mut self) {
        let mut rest = &self.unread[..];
        while !rest.is_empty() {
            let mut after = rest;
            let Ok(step) = self.parser.parse_step(&mut after) else { break };
            // A clause that follows from a single other one is a simplification.
            if let ProofStep::AtClause { propagation_hashes: [_, _, ..], .. } = step {
                self.conflicts.met.set(self.conflicts.met.get() + 1);
            }
            if let Some(listener) = &mut self.listener {
                let mut tell = |change, clause: &[varisat::Lit]| {
                    listener(change, &clause.iter().copied().map(ours).collect::<Vec<_>>())
                };
                match step {
                    ProofStep::AtClause { clause, .. } => tell(Change::Add, clause),
                    ProofStep::UnitClauses { units } => units.iter().for_each(|unit| tell(Change::Add, &[unit.0])),
                    ProofStep::DeleteClause { clause, .. } => tell(Change::Delete, clause),
                    _ => {}
                }
            }
            rest = after;
        }
        self.stuck_at = rest.len();
        self.unread.drain(..self.unread.len() - self.stuck_at);
    }
}

impl Write for Monitor<'_> {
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

/// Solves in one go, and tells `listener` of each clause that is derived or deleted. The last, empty one may be missing.
pub(crate) fn derive(cnf: &Cnf, patience: u64, stop: &Stop, listener: Listener<'_>) -> Result<Answer, Halt> {
    let solver: &mut dyn Solver = &mut Varisat::new(stop, Some(listener));
    solver.limit_conflicts(patience);
    solver.add_all(cnf.clauses())?;
    solver.solve(&[])
}

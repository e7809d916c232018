//! Writes one DRAT proof for a formula and its blocking clauses, cube by cube.
//!
//! What a solver derives inside a cube holds in the whole formula once the cube's negation is added to it, and the
//! solver's empty clause becomes that negation alone. The clauses against all branches of a cube then give the
//! clause against the cube, and so on up to the empty clause.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;
use std::rc::Rc;

use bezzel_model::engine::Stop;
use bezzel_model::engine::schedule::Halt;
use itertools::{Itertools, chain};
use rustc_hash::FxHashMap;

use super::residue::Residue;
use super::split::Splitter;
use super::{MOST_BLOCKED, PATIENCE, PATIENCE_GROWTH};
use crate::cnf::dimacs::file_error;
use crate::cnf::propagator::Propagator;
use crate::cnf::{Cnf, Literal, dimacs};
use crate::encode::Encoding;
use crate::solver::{Answer, Change, derive};

/// A cube that waits its turn.
#[derive(Clone)]
struct Part<'a> {
    /// The number of its parent's literals and the length of its parent's trail, and the literals that it adds.
    depth: usize,
    base: usize,
    literals: Vec<Literal>,
    /// The blocking clauses that its parent leaves open.
    blocked: Rc<[&'a [Literal]]>,
    /// It is split into about this many cubes before a solver gets any.
    cubes: usize,
    patience: u64,
    /// Whether its branches are refuted, so that only its own clause is missing.
    is_settled: bool,
}

/// Returns whether the encoding and the `blocked` clauses have no model. Unless `may_split`, one solver does it all.
/// The proof goes to `draft`, which errors call `path`.
pub(crate) fn refute(
    encoding: &Encoding,
    blocked: &Cnf,
    may_split: bool,
    draft: &Path,
    path: &Path,
    stop: &Stop,
) -> Result<bool, Halt> {
    let failed = |error| file_error("write", path, error);
    let mut proof = BufWriter::new(File::create(draft).map_err(failed)?);
    let Some(mut state) = Propagator::of(encoding.cnf(), stop)? else {
        dimacs::write_clause([], &mut proof).and_then(|()| proof.flush()).map_err(failed)?;
        return Ok(true);
    };
    let (splitter, mut residue) = (Splitter::new(encoding), Residue::new(encoding.cnf().variables));
    let (base, blocked) = (state.trail().len(), blocked.clauses().collect());
    let mut parts =
        vec![Part { depth: 0, base, literals: Vec::new(), blocked, cubes: 1, patience: PATIENCE, is_settled: false }];
    let mut denial = Vec::new();

    while let Some(mut part) = parts.pop() {
        stop.check()?;
        state.undo(part.base);
        denial.truncate(part.depth);
        denial.extend(part.literals.iter().map(|&literal| !literal));
        if part.is_settled || !state.assume(part.literals.iter().copied()) {
            dimacs::write_clause(denial.iter().copied(), &mut proof).map_err(failed)?;
            continue;
        }
        part.blocked = part.blocked.iter().copied().filter(|clause| !state.satisfies(clause)).collect();
        let can_split = may_split && splitter.can_split(&state);
        let mut answer = Answer::GaveUp;
        if !can_split || part.cubes <= 1 && part.blocked.len() <= MOST_BLOCKED {
            let mut rest = Cnf::default();
            residue.clear();
            for clause in chain(encoding.cnf().clauses(), part.blocked.iter().copied()) {
                residue.of(clause, &state).inspect(|clause| rest.push(clause));
            }
            let mut lemmas = Lemmas::new(&mut proof, &denial, &residue).map_err(failed)?;
            let patience = if can_split { part.patience } else { u64::MAX };
            answer = derive(&rest, patience, stop, &mut |change, clause| lemmas.record(change, clause))?;
            lemmas.close(matches!(answer, Answer::Unsatisfiable)).map_err(failed)?;
            part.patience = part.patience.saturating_mul(PATIENCE_GROWTH);
        }
        match answer {
            Answer::Satisfiable(_) => return Ok(false),
            Answer::Unsatisfiable => continue,
            Answer::GaveUp if denial.is_empty() => {
                (part.cubes, part.patience) = (splitter.wanted_cubes(&mut state, stop)?, PATIENCE)
            }
            Answer::GaveUp => {}
        }
        let branches = splitter.branches(&state);
        let (depth, base, cubes) = (denial.len(), state.trail().len(), part.cubes / branches.len());
        parts.push(Part { is_settled: true, ..part.clone() });
        parts.extend(branches.into_iter().rev().map(|literals| Part { depth, base, literals, cubes, ..part.clone() }));
    }
    proof.flush().map_err(failed)?;
    Ok(true)
}

/// The clauses that a solver derives within a cube, as steps of the whole proof.
struct Lemmas<'a> {
    proof: &'a mut BufWriter<File>,
    /// Where in the file they begin.
    start: u64,
    denial: &'a [Literal],
    residue: &'a Residue,
    /// Those not yet deleted, sorted, and how often each was derived.
    live: FxHashMap<Vec<Literal>, usize>,
    written: io::Result<()>,
}

impl<'a> Lemmas<'a> {
    fn new(proof: &'a mut BufWriter<File>, denial: &'a [Literal], residue: &'a Residue) -> io::Result<Self> {
        let start = proof.stream_position()?;
        Ok(Self { proof, start, denial, residue, live: FxHashMap::default(), written: Ok(()) })
    }

    fn record(&mut self, change: Change, clause: &[Literal]) {
        let clause = clause.iter().map(|&literal| self.residue.original(literal)).sorted_unstable().collect_vec();
        // The solver also deletes clauses of its input, which other cubes still need.
        let is_deletion = change == Change::Delete;
        if self.written.is_err() || clause.is_empty() || is_deletion && !self.live.contains_key(&clause) {
            return;
        }
        self.written = self.write(change, &clause);
        if !is_deletion {
            *self.live.entry(clause).or_default() += 1;
        } else if let Some(copies @ 2..) = self.live.remove(&clause) {
            self.live.insert(clause, copies - 1);
        }
    }

    fn write(&mut self, change: Change, clause: &[Literal]) -> io::Result<()> {
        self.proof.write_all(if change == Change::Delete { b"d " } else { b"" })?;
        dimacs::write_clause(chain(self.denial, clause).copied(), self.proof)
    }

    /// Concludes that the cube cannot hold and deletes what led there, or else takes it all back.
    fn close(mut self, is_refuted: bool) -> io::Result<()> {
        std::mem::replace(&mut self.written, Ok(()))?;
        if !is_refuted {
            self.proof.seek(SeekFrom::Start(self.start))?;
            return self.proof.get_ref().set_len(self.start);
        }
        self.write(Change::Add, &[])?;
        let spent = std::mem::take(&mut self.live).into_iter().filter(|_| !self.denial.is_empty()).collect_vec();
        spent.iter().try_for_each(|(clause, copies)| (0..*copies).try_for_each(|_| self.write(Change::Delete, clause)))
    }
}

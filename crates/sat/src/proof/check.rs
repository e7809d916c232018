//! Checks a DRAT refutation, step by step from the first.
//!
//! A step adds a clause that unit propagation implies (RUP), or whose every resolvent on its first literal is so
//! implied (RAT), or it deletes a clause. The formula is refuted once unit propagation alone meets a conflict.

use std::path::Path;

use bezzel_model::engine::{Stop, Stopped};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::read::{Reader, Step};
use crate::cnf::propagator::{ClauseId, Propagator};
use crate::cnf::{Literal, normalise};

/// Why a proof was not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProofError {
    /// The files cannot be read, or are no refutation; the text says where they fail.
    #[error("{0}")]
    Rejected(String),
    /// The stop flag was raised.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

/// Checks that the file `refutation`, in textual or binary DRAT, refutes the DIMACS file `formula`.
/// Returns the number of derived clauses that this took.
pub fn check_proof(formula: &Path, refutation: &Path, stop: &Stop) -> Result<u64, ProofError> {
    let mut checker = Checker::default();
    let mut reader = Reader::open(formula)?;
    let (promised, mut clauses) = (reader.header()?, 0);
    while let Some(step) = reader.step()? {
        stop.check()?;
        let Step::Add(numbers) = step else { return Err(reader.fault("a formula deletes no clauses")) };
        let clause = checker.literals(numbers);
        checker.add(clause);
        clauses += 1;
    }
    if clauses != promised {
        return Err(reader.fault(&format!("the header promises {promised} clauses, and there are {clauses}")));
    }

    let (mut reader, mut derived) = (Reader::open(refutation)?, 0);
    while !checker.is_refuted {
        stop.check()?;
        match reader.step()? {
            Some(Step::Add(numbers)) => {
                let clause = checker.literals(numbers);
                if !checker.is_implied(&clause) && !checker.is_redundant(&clause) {
                    return Err(reader.fault("the clause does not follow from those before it"));
                }
                checker.add(clause);
                derived += 1;
            }
            Some(Step::Delete(numbers)) => {
                let clause = checker.literals(numbers);
                checker.delete(clause);
            }
            None => return Err(reader.fault("the proof ends before it reaches a contradiction")),
        }
    }
    Ok(derived)
}

#[derive(Default)]
struct Checker {
    propagator: Propagator,
    /// Variables are numbered anew, so that a damaged file cannot ask for a huge table.
    variables: FxHashMap<u64, usize>,
    /// The live clauses, by the hash of their sorted literals.
    clauses: FxHashMap<u64, Vec<ClauseId>>,
    is_refuted: bool,
}

fn hash(sorted: &[Literal]) -> u64 {
    std::hash::BuildHasher::hash_one(&FxBuildHasher, sorted)
}

impl Checker {
    fn literals(&mut self, numbers: &[i64]) -> Vec<Literal> {
        let literal = |&number: &i64| {
            let next = self.variables.len() + 1;
            Literal::positive(*self.variables.entry(number.unsigned_abs()).or_insert(next)).is(number > 0)
        };
        let literals = numbers.iter().map(literal).collect();
        self.propagator.grow(self.variables.len());
        literals
    }

    fn add(&mut self, mut clause: Vec<Literal>) {
        if !self.is_refuted && normalise(&mut clause) {
            let added =
                self.propagator.add(&clause).inspect(|&id| self.clauses.entry(hash(&clause)).or_default().push(id));
            self.is_refuted = added.and_then(|_| self.propagator.propagate()).is_err();
        }
    }

    /// The units that a deleted clause has implied stay, as if they were clauses. That is sound, since they follow.
    fn delete(&mut self, mut clause: Vec<Literal>) {
        normalise(&mut clause);
        let key = hash(&clause);
        let Some(ids) = self.clauses.get_mut(&key) else { return };
        let is_same = |&id: &ClauseId| {
            let other = self.propagator.clause(id);
            other.len() == clause.len() && other.iter().all(|literal| clause.binary_search(literal).is_ok())
        };
        if let Some(place) = ids.iter().position(is_same) {
            self.propagator.remove(ids.swap_remove(place));
        }
        if ids.is_empty() {
            self.clauses.remove(&key);
        }
    }

    fn is_implied(&mut self, clause: &[Literal]) -> bool {
        let root = self.propagator.trail().len();
        let is_consistent = self.propagator.assume(clause.iter().map(|&literal| !literal));
        self.propagator.undo(root);
        !is_consistent
    }

    /// The RAT property, for a clause that is not implied.
    fn is_redundant(&mut self, clause: &[Literal]) -> bool {
        let Some(&pivot) = clause.first().filter(|&&pivot| self.propagator.is_open(pivot)) else { return false };
        let others = self.clauses.values().flatten().map(|&id| self.propagator.clause(id));
        let resolvents: Vec<Vec<_>> = others
            .filter(|other| other.contains(&!pivot))
            .map(|other| other.iter().filter(|&&literal| literal != !pivot).chain(clause).copied().collect())
            .collect();
        resolvents.iter().all(|resolvent| self.is_implied(resolvent))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Eight clauses on four variables, which unit propagation alone does not refute.
    const FORMULA: &str =
        "c a comment\np cnf 4 8\n1 2 -3 0\n-1 -2 3 0\n2 3 -4 0\n-2 -3 4 0\n-1 -3 -4 0\n1 3 4 0\n-1 2 4 0\n1 -2 -4 0\n";

    fn check(formula: &str, refutation: &[u8]) -> Result<u64, ProofError> {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["formula", "refutation"].map(|name| folder.path().join(name));
        std::fs::write(&paths[0], formula).unwrap();
        std::fs::write(&paths[1], refutation).unwrap();
        check_proof(&paths[0], &paths[1], &Stop::default())
    }

    #[test]
    fn rat_steps_are_accepted_in_text_and_in_binary() {
        assert_eq!(check(FORMULA, b"-1 0\r\nd -1 2 4 0\n2 0\n0\n"), Ok(2));
        assert_eq!(check(FORMULA, b"a\x03\0d\x03\x04\x08\0a\x04\0a\0"), Ok(2));
    }

    #[test]
    fn what_is_no_refutation_is_rejected() {
        let damaged: [&[u8]; 9] = [
            b"",
            b"0\n",
            b"-1 0\n",
            b"-1 0\n2",
            b"-1 0\nd 2 3 -4 0\nd 1 3 4 0\n2 0\n0\n",
            b"5 0\n-5 0\n",
            b"99999999999999999999999 0\n",
            b"- 0\n",
            b"a\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\0",
        ];
        for refutation in damaged {
            assert!(matches!(check(FORMULA, refutation), Err(ProofError::Rejected(_))), "{refutation:?}");
        }
        assert!(check(&FORMULA.replace("4 8", "4 9"), b"-1 0\n2 0\n0\n").is_err());
    }

    #[test]
    fn no_proof_refutes_a_formula_that_has_a_model() {
        let formula = FORMULA.replace("4 8", "4 7").replace("1 -2 -4 0\n", "");
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut refutation = String::new();
            for _ in 0..12 {
                refutation += if random.u8(..3) == 0 { "d " } else { "" };
                (0..random.u8(1..=3))
                    .for_each(|_| refutation += &format!("{} ", random.i8(1..=5) * [1, -1][random.usize(..2)]));
                refutation += "0\n";
            }
            assert!(check(&formula, (refutation + "0\n").as_bytes()).is_err());
        }
    }
}

//! Proofs that other programs can check.
//!
//! Each claim becomes a formula that has no model exactly if the claim is true. The solver refutes it, and
//! the two files are then read back and checked.

mod check;
mod read;

use std::path::{Path, PathBuf};

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Settings};
use bezzel_model::flat::{FlatModel, Sense};
use bezzel_model::output::{OutputFile, withdraw};

pub use self::check::{ProofError, check_proof};
use crate::cnf::dimacs::file_error;
use crate::cnf::{Cnf, Literal, dimacs, normalise};
use crate::encode::Encoding;
use crate::export::{Legend, comments, readable_encoding};
use crate::solver::{Backend, run_program};
use crate::{Sat, cubes};

/// What is to be proved about a model.
#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    /// There is no solution but these, which may be none.
    All(&'a [Vec<i64>]),
    /// No solution has a better value of the objective.
    Optimal(i64),
    /// No solution has a better value of the objective, and no solution but these has this one.
    AllOptimal(i64, &'a [Vec<i64>]),
}

/// A proof that was written and then checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    /// The file of the formula, in DIMACS.
    pub formula: PathBuf,
    /// The file of its refutation, in DRAT.
    pub refutation: PathBuf,
    /// The number of clauses in the formula.
    pub clauses: usize,
    /// The number of derived clauses that were checked.
    pub steps: u64,
}

impl Proof {
    /// Where a proof in `folder` has its formula and its refutation.
    pub fn paths(folder: &Path) -> [PathBuf; 2] {
        ["problem.cnf", "proof.drat"].map(|name| folder.join(name))
    }
}

impl Sat {
    /// Writes `problem.cnf` and `proof.drat` into `folder`, and checks them as written. Only then do they replace
    /// the files of an earlier proof, so work that fails or is stopped never leaves a proof beside another formula.
    pub fn prove(
        &self,
        model: &FlatModel,
        claim: Claim<'_>,
        legend: &dyn Legend,
        folder: &Path,
        settings: &Settings,
    ) -> Result<Proof, Halt> {
        let (encoding, demands, comments) = denial(model, claim, legend, settings)?;
        let mut cnf = encoding.cnf().clone();
        demands.clauses().for_each(|clause| cnf.push(clause));
        std::fs::create_dir_all(folder).map_err(|error| file_error("create", folder, error))?;
        let [formula, refutation] = Proof::paths(folder);
        let unwritable = |path| move |error| file_error("write", path, error);
        let (mut new_formula, mut new_refutation) = (OutputFile::new(&formula), OutputFile::new(&refutation));
        dimacs::save(&cnf, &comments, &mut new_formula, &formula, &settings.stop)?;
        let cnf_draft = new_formula.draft().map_err(unwritable(&formula))?;
        let drat_draft = new_refutation.draft().map_err(unwritable(&refutation))?;

        let clauses = cnf.len();
        let fault = |what: String| match self.backend {
            Backend::Varisat => EngineError::Internal(what),
            Backend::Program(_) => EngineError::External(what),
        };
        let is_refuted = match &self.backend {
            Backend::Program(program) => {
                run_program(program, &[&cnf_draft, &drat_draft], &cnf, &settings.stop)?.is_none()
            }
            // Each claim is proved in the way that it was found: an optimum by one solver, and a listing by cubes.
            Backend::Varisat => {
                let may_split = !matches!(claim, Claim::Optimal(_));
                cubes::refute(&encoding, &demands, may_split, &drat_draft, &refutation, &settings.stop)?
            }
        };
        // In this order, no moment has the earlier proof beside the new formula.
        let commit_formula = || {
            withdraw(&refutation).map_err(unwritable(&refutation))?;
            new_formula.commit().map_err(unwritable(&formula))
        };
        if !is_refuted {
            commit_formula()?;
            return Err(
                fault(format!("the answer is wrong: the SAT solver found a model of {}", formula.display())).into()
            );
        }
        drop((cnf, encoding));
        let steps = check_proof(&cnf_draft, &drat_draft, &settings.stop).map_err(|error| match error {
            ProofError::Stopped(stopped) => Halt::from(stopped),
            ProofError::Rejected(why) => fault(format!("the SAT solver's proof does not hold: {why}")).into(),
        })?;
        commit_formula()?;
        new_refutation.commit().map_err(unwritable(&refutation))?;
        Ok(Proof { formula, refutation, clauses, steps })
    }
}

/// The formula whose models are the counterexamples to a claim: an encoding, the clauses after it, and comments.
fn denial(
    model: &FlatModel,
    claim: Claim<'_>,
    legend: &dyn Legend,
    settings: &Settings,
) -> Result<(Encoding, Cnf, String), Halt> {
    let (optimum, solutions) = match claim {
        Claim::All(solutions) => (None, Some(solutions)),
        Claim::Optimal(optimum) => (Some(optimum), None),
        Claim::AllOptimal(optimum, solutions) => (Some(optimum), Some(solutions)),
    };
    let (mut model, mut lines) = (model.clone(), legend.preamble());
    let goal = model.objective.zip(optimum);
    if let Some((objective, optimum)) = goal {
        let (opposite, side) =
            if objective.sense == Sense::Minimize { (Sense::Maximize, "most") } else { (Sense::Minimize, "least") };
        model.restrict(!bezzel_model::flat::Objective { sense: opposite, ..objective }.better_than(optimum));
        lines.push(format!("The objective is at {side} {optimum}."));
    }
    let mut encoding = readable_encoding(model, settings)?;
    let better = goal.map(|(objective, optimum)| encoding.literal(objective.better_than(optimum))).transpose()?;
    let better = better.unwrap_or(Literal::FALSE);

    lines.push(match (solutions, goal) {
        (None, _) => "The last clause demands a better value.".into(),
        (Some([]), _) => "The problem has no solution.".into(),
        (Some(solutions), None) => format!("Each of the last {} clauses excludes one solution.", solutions.len()),
        (Some(solutions), _) => format!(
            "Each of the last {} clauses excludes one solution, unless the objective is better.",
            solutions.len()
        ),
    });
    let comments = comments(&encoding, lines, legend);
    let mut demands = Cnf::default();
    let mut deny = |mut clause: Vec<Literal>| {
        clause.push(better);
        settings.stop.check()?;
        let unknown = || EngineError::Internal("the encoding lacks a solution that was found".into());
        normalise(&mut clause).then(|| demands.push(&clause)).ok_or_else(|| Halt::from(unknown()))
    };
    match solutions {
        Some(solutions) => solutions.iter().try_for_each(|solution| deny(encoding.blocking_clause(solution)))?,
        None => deny(Vec::new())?,
    }
    Ok((encoding, demands, comments))
}

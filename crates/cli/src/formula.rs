//! A problem's CNF for other programs: to solve or count, or with a proof to check.

use std::io::Write;
use std::path::Path;

use bezzel_model::Instance;
use bezzel_model::engine::EngineError;
use bezzel_model::flat::VarId;
use bezzel_sat::{Claim, Legend, Proof};

use crate::solver::ignore;
use crate::stack::deep;
use crate::{Answer, Error, Sat, Solver, Status, Stopped};

/// What [`Solver::export_dimacs`] wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exported {
    /// The number of boolean variables.
    pub variables: usize,
    /// The number of clauses.
    pub clauses: usize,
    /// The value to which the formula fixes the objective.
    pub optimum: Option<i64>,
}

struct Names<'a> {
    instance: &'a Instance,
    preamble: Vec<String>,
}

impl<'a> Names<'a> {
    fn new(instance: &'a Instance, title: &str) -> Self {
        Self { instance, preamble: vec![format!("Written by bezzel {} from {title}", env!("CARGO_PKG_VERSION"))] }
    }
}

impl Legend for Names<'_> {
    fn preamble(&self) -> Vec<String> {
        self.preamble.clone()
    }

    fn variable(&self, var: VarId) -> String {
        self.instance.var_name(var)
    }

    fn value(&self, var: VarId, value: i64) -> String {
        self.instance.decode(var, value).to_string()
    }
}

impl Solver {
    /// Writes the CNF whose models, on the variables of its `c p show` line, are the solutions. With an objective
    /// those are the optimal ones, so the optimum is found first. `title` goes into a comment.
    pub fn export_dimacs(&self, title: &str, target: &mut dyn Write) -> Result<Exported, Error> {
        let mut answer = Answer::default();
        let settled = self.settle_objective(&mut ignore, &mut answer)?;
        let solver = settled.as_ref().or((answer.status == Status::Unsatisfiable).then_some(self)).ok_or(Stopped)?;
        let mut names = Names::new(self.instance(), title);
        names
            .preamble
            .extend(answer.objective.map(|optimum| format!("The objective is fixed at its optimum, {optimum}.")));
        let (variables, clauses) = bezzel_sat::export(solver.flat(), &names, &self.options().settings, target)?;
        Ok(Exported { variables, clauses, optimum: answer.objective })
    }

    /// Has `sat` prove this solver's `answer`, in `folder`'s files `problem.cnf` and `proof.drat`, and checks them as
    /// written. `title` goes into a comment.
    ///
    /// The answer must be "no solution", an exact number of solutions, or an optimum with one solution. For any
    /// other, such as an unfinished listing, there is no proof.
    pub fn prove(&self, sat: &Sat, answer: &Answer, title: &str, folder: &Path) -> Result<Option<Proof>, Error> {
        if self.options().up_to_symmetry {
            return Err(Error::invalid("a proof cannot speak of classes of solutions"));
        }
        deep(|| {
            let solutions = answer.count.is_some().then(|| self.judged_solutions(answer)).transpose()?;
            let claim = match (answer.status, answer.objective, &solutions) {
                (Status::Optimal, Some(optimum), Some(solutions)) => Claim::AllOptimal(optimum, solutions),
                (Status::Optimal, Some(optimum), None) if answer.at_least <= 1u8.into() => Claim::Optimal(optimum),
                (_, _, Some(solutions)) => Claim::All(solutions),
                (.., None) => return Ok(None),
            };
            let names = Names::new(self.instance(), title);
            Ok(Some(sat.prove(self.flat(), claim, &names, folder, &self.options().settings)?))
        })
    }

    /// The solutions that an answer counted. A proof shows only that there are no others, so the evaluator confirms
    /// that these are true, and they must be as many and distinct.
    fn judged_solutions(&self, answer: &Answer) -> Result<Vec<Vec<i64>>, Error> {
        let mut solutions = Vec::new();
        if answer.status == Status::Unsatisfiable {
            return Ok(solutions);
        }
        let (mut listing, mut judge, identity) = (Answer::default(), self.instance().judge(), self.identity());
        let mut seen = rustc_hash::FxHashSet::default();
        let mut keep = |values: &[i64]| {
            if self.flaws(&mut judge, values, answer.objective).is_empty() && seen.insert(identity.hash(values)) {
                solutions.push(values.to_vec());
            }
            Ok(())
        };
        self.aside().at_optimum(answer.objective).list(None, &mut keep, &mut listing)?;
        if !listing.complete {
            return Err(Stopped.into());
        } else if answer.count != Some(solutions.len().into()) {
            let message =
                format!("the count is {}, but a listing has {} true solutions", answer.at_least, solutions.len());
            return Err(EngineError::Internal(message).into());
        }
        Ok(solutions)
    }
}

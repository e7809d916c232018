//! An answer with a proof that other programs can check.

use std::path::Path;

use bezzel_model::deep;
use bezzel_model::engine::EngineError;
use bezzel_sat::{Claim, Proof};

use super::formula::Names;
use crate::{Answer, Error, Sat, Solver, Status, Stopped};

impl Solver {
    /// Has `sat` prove this solver's `answer`, in `folder`'s files `problem.cnf` and `proof.drat`, and checks them as
    /// written. `title` goes into a comment.
    ///
    /// The answer must be "no solution", an exact number of solutions, or an optimum with one solution. For any
    /// other, such as an unfinished listing, there is no proof.
    pub fn prove(&self, sat: &Sat, answer: &Answer, title: &str, folder: &Path) -> Result<Option<Proof>, Error> {
        self.instance().require_bounds("a proof")?;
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

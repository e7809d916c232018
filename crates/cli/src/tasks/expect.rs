//! Checks a problem's known answers.

use std::fmt::Display;

use bezzel_model::engine::Stopped;
use bezzel_model::{Data, Expect, deep};

use crate::solver::ignore;
use crate::{Answer, Error, Options, Problem, Solver, Status};

/// Checks what an `[[expect]]` entry claims, on the engine of `options`, and describes each claim that is not met.
pub fn check_expect(problem: &Problem, expect: &Expect, options: Options) -> Result<Vec<String>, Error> {
    deep(|| {
        let options = Options { objective: true, up_to_symmetry: false, ..options };
        let solver = Solver::with_options(&problem.clone().with_params(expect.params.clone())?, options)?;
        let mut unmet = Vec::new();

        let mut answer = Answer::default();
        let settled = solver.settle_objective(&mut ignore, &mut answer)?;
        if settled.is_none() && answer.status != Status::Unsatisfiable {
            return Err(Stopped.into());
        }
        if let Some(optimum) = expect.optimum {
            unmet.extend(match answer.objective {
                Some(found) => differs("optimum", &optimum, &found),
                None if settled.is_some() => Some(format!("optimum: expected {optimum}, but there is no objective")),
                None => Some(format!("optimum: expected {optimum}, but there is no solution")),
            });
        }
        for (key, expected, by_class) in
            [("count", &expect.count, false), ("up_to_symmetry", &expect.up_to_symmetry, true)]
        {
            let Some(expected) = expected else { continue };
            let counter = settled.as_ref().map(|solver| solver.adjusted(|options| options.up_to_symmetry = by_class));
            let found = counter.map(|solver| solver.count()).transpose()?.unwrap_or_default();
            unmet.extend(differs(key, expected, &found));
        }
        if let Some(expected) = expect.satisfiable {
            let found = settled.as_ref().map(Solver::solve).transpose()?.flatten().is_some();
            unmet.extend(differs("satisfiable", &expected, &found));
        }
        if let Some(vars) = &expect.solution {
            let given = solver.instance().assignment(vars).map_err(|error| error.at(expect.place.clone()))?;
            if settled.map(|solver| solver.given(&given).solve()).transpose()?.flatten().is_none() {
                unmet.push(format!("solution: none has {}", Data::Table(vars.clone().into())));
            }
        }
        Ok(unmet)
    })
}

fn differs<T: PartialEq + Display>(key: &str, expected: &T, found: &T) -> Option<String> {
    (expected != found).then(|| format!("{key}: expected {expected}, found {found}"))
}

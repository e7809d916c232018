//! One engine's runs in a comparison, with the evaluator's check of each solution.

use std::time::{Duration, Instant};

use bezzel_model::engine::{Method, Question, Stopped};

use super::{Disagreement, End, Side};
use crate::digest::Digest;
use crate::solver::ignore;
use crate::{Answer, Error, Flaw, Solution, Solver};

pub(super) struct Party {
    /// Once the optimum is known, this has the optimal solutions only.
    solver: Solver,
    pub side: Side,
}

impl Party {
    pub fn new(solver: &Solver) -> Self {
        // A method that only counts is checked by the last step, against what the others list.
        let solver = solver.adjusted(|options| {
            if matches!(options.settings.method, Method::Memo | Method::Signs) {
                options.settings.method = Method::Auto;
            }
        });
        let engine = solver.options().engine.name();
        Self { solver, side: Side { engine, answer: Answer::default(), time: Duration::ZERO, solution: None } }
    }

    /// Finds a solution, or the optimum.
    pub fn find_best(&mut self) -> Result<(), End> {
        let best = self.timed(|solver, answer| solver.best(&mut ignore, answer))?;
        if let Some(values) = &best {
            let flaws = self.solver.flaws(&mut self.solver.instance().judge(), values, self.side.answer.objective);
            self.refuse(values, flaws)?;
            self.side.solution = Some(Solution::new(self.solver.instance(), values));
        }
        self.check_complete()
    }

    /// Lists all solutions.
    pub fn list(&mut self) -> Result<Digest, End> {
        let optimum = self.side.answer.objective;
        self.solver = self.solver.at_optimum(optimum);
        let (mut digest, mut listed) = (Digest::default(), 0u64);
        let (mut first, mut false_one) = (None, None);
        self.timed(|solver, answer| {
            let (identity, mut judge) = (solver.identity(), solver.instance().judge());
            let mut sink = |values: &[i64]| {
                let flaws = solver.flaws(&mut judge, values, optimum);
                if !flaws.is_empty() {
                    false_one.get_or_insert((values.to_vec(), flaws));
                    return Err(Stopped);
                }
                first.get_or_insert_with(|| Solution::new(solver.instance(), values));
                digest.add(identity.hash(values));
                listed += 1;
                Ok(())
            };
            let outcome = solver.ask(Question::List, &mut sink, answer)?;
            answer.conclude(listed.into(), outcome.complete);
            Ok(())
        })?;
        self.side.solution = first;
        false_one.map_or(Ok(()), |(values, flaws)| self.refuse(&values, flaws))?;
        self.check_complete().map(|()| digest)
    }

    /// Lists the same solutions a second time. Returns whether that reached the end.
    pub fn list_again(&self, visit: &mut dyn FnMut(&[i64])) -> Result<bool, Error> {
        let mut sink = |values: &[i64]| {
            visit(values);
            Ok(())
        };
        Ok(self.solver.ask(Question::List, &mut sink, &mut Answer::default())?.complete)
    }

    /// Replaces the number of solutions by the number of classes, found by listing.
    pub fn count_classes(&mut self) -> Result<(), End> {
        self.timed(|solver, answer| solver.list(None, &mut ignore, answer))?;
        self.check_complete()
    }

    /// What `count` would answer.
    pub fn count(&self, method: Method) -> Result<Answer, Error> {
        let mut answer = Answer::default();
        self.solver.adjusted(|options| options.settings.method = method).tally_settled(&mut answer)?;
        Ok(answer)
    }

    fn timed<T>(&mut self, work: impl FnOnce(&Solver, &mut Answer) -> Result<T, Error>) -> Result<T, Error> {
        let start = cfg!(feature = "host").then(Instant::now);
        let result = work(&self.solver, &mut self.side.answer);
        self.side.time += start.map_or(Duration::ZERO, |start| start.elapsed());
        result
    }

    fn check_complete(&self) -> Result<(), End> {
        if self.side.answer.complete { Ok(()) } else { Err(Stopped.into()) }
    }

    fn refuse(&self, values: &[i64], flaws: Vec<Flaw>) -> Result<(), End> {
        if flaws.is_empty() {
            return Ok(());
        }
        let message = format!("{} gives a false solution", self.side.engine);
        let witness = Some(Solution::new(self.solver.instance(), values));
        Err(End::Disagree(Disagreement { message, witness, flaws }))
    }
}

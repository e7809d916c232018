//! The steps of a comparison, in their order.

use std::sync::OnceLock;

use bezzel_model::engine::Stopped;
use bezzel_model::flat::Sense;

use super::brute::{self, EVALUATOR, Truth};
use super::contest::{Contest, Scope};
use super::findings::{End, Evidence, disagree};
use super::pair::side_by_side;
use super::sets::compare_sets;
use super::side::Party;
use super::{lowering, spots};
use crate::{Answer, Error, Solution, Solver, Status};

/// With more solutions than this, the counts are compared. The SAT engine lists so many in a few seconds.
const MOST_LISTED: u64 = 100_000;

pub(super) struct Trial<'a> {
    solver: Solver,
    pub parties: [Party<'a>; 2],
    pub evidence: Option<Evidence>,
    pub truth: Option<Truth>,
    pub assignments_sampled: Option<u64>,
    pub fast_count: Option<Answer>,
}

impl<'a> Trial<'a> {
    pub fn new(solver: Solver, contest: &Contest<'a>) -> Self {
        let other = solver.with_engine(contest.other.clone());
        let parties = [Party::new(&solver, 0, contest.spectator), Party::new(&other, 1, contest.spectator)];
        Self { solver, parties, evidence: None, truth: None, assignments_sampled: None, fast_count: None }
    }

    pub fn run(&mut self, scope: Scope) -> Result<(), End> {
        match scope {
            Scope::Existence | Scope::Optimum => self.find_best()?,
            Scope::Solutions if self.solver.flat().objective.is_none() => self.go_through_solutions()?,
            Scope::Solutions => {
                self.find_best()?;
                if self.parties[0].side.answer.status != Status::Unsatisfiable {
                    self.keep_to_optimum();
                    self.go_through_solutions()?;
                }
            }
            Scope::Parts => {
                if self.solver.flat().objective.is_some() {
                    self.parties[0].find_best()?;
                    self.keep_to_optimum();
                }
                self.evidence = Some(spots::check(&mut self.parties)?);
            }
        }
        if self.truth.is_none() {
            self.assignments_sampled = Some(lowering::check(&self.solver, &self.parties)?);
        }
        Ok(())
    }

    fn keep_to_optimum(&mut self) {
        let optimum = self.parties[0].side.answer.objective;
        self.parties.iter_mut().for_each(|party| party.keep_to(optimum));
    }

    fn find_best(&mut self) -> Result<(), End> {
        side_by_side(&mut self.parties, Party::find_best, Party::find_best)?;
        self.evidence = Some(Evidence::Answers);
        self.truth = brute::try_all(&self.solver, self.solver.flat().objective.is_some())?;
        self.compare_best()
    }

    /// Every solution here has been judged, so whoever has the worse one is wrong.
    fn compare_best(&self) -> Result<(), End> {
        let sides = self.parties.iter().map(|party| &party.side);
        let mut claims: Vec<_> =
            sides.map(|side| (side.engine, side.solution.clone(), side.answer.objective)).collect();
        if let Some(truth) = &self.truth {
            let solution = truth.solutions.first().map(|values| Solution::new(self.solver.instance(), values));
            claims.push((EVALUATOR, solution, truth.optimum));
        }
        let sign = if self.solver.instance().sense() == Some(Sense::Maximize) { -1 } else { 1 };
        claims.sort_by_key(|(_, solution, value)| (solution.is_none(), value.map(|value| sign * i128::from(value))));
        let ((finder, witness, best), (loser, solution, worst)) = (&claims[0], &claims[claims.len() - 1]);
        match best.zip(*worst) {
            Some((best, worst)) if best != worst => {
                disagree(format!("{loser} calls {worst} optimal, but {finder} reaches {best}"), witness.clone())
            }
            _ if solution.is_none() && witness.is_some() => {
                disagree(format!("{loser} finds no solution, but {finder} finds one"), witness.clone())
            }
            _ => Ok(()),
        }
    }

    /// The first engine counts while the other starts to list. If the count is large, the other counts instead.
    fn go_through_solutions(&mut self) -> Result<(), End> {
        let by_class = self.solver.options().up_to_symmetry;
        // Only a listing gives the SAT engine's classes.
        let most = if by_class { u64::MAX } else { MOST_LISTED };
        let is_too_many = OnceLock::new();
        let listing = self.parties[1].solver.options().settings.stop.child();
        let own = |party: &mut Party<'_>| {
            let counted = party.count()?;
            if !by_class && counted.0.at_least > most.into() {
                _ = is_too_many.set(());
                listing.raise();
                return party.stand_by(counted).map(|()| None);
            }
            let digest = party.list(most, None);
            if party.side.answer.at_least > most.into() {
                let Answer { method, at_least, .. } = counted.0;
                let engine = party.side.engine;
                return disagree(format!("{engine} lists over {most}, but the count by {method} is {at_least}"), None);
            }
            Ok(Some((digest?, counted.0)))
        };
        let other = |party: &mut Party<'_>| {
            let before = party.side.clone();
            match party.list(u64::MAX, Some(&listing)) {
                Err(End::Failed(Error::Stopped(Stopped))) if is_too_many.get().is_some() => {
                    party.side = before;
                    let counted = party.count()?;
                    party.stand_by(counted).map(|()| None)
                }
                digest => digest.map(Some),
            }
        };
        let (Some((own, counted)), Some(other)) = side_by_side(&mut self.parties, own, other)? else {
            self.evidence = Some(Evidence::Counts);
            return self.compare_counts();
        };

        self.evidence = Some(Evidence::Sets);
        if self.solver.flat().objective.is_none() {
            self.truth = brute::try_all(&self.solver, false)?;
        }
        compare_sets(&self.parties, &[own, other], self.truth.as_ref())?;
        if by_class {
            side_by_side(&mut self.parties, Party::count_classes, Party::count_classes)?;
        }
        let listed = &self.parties[0].side.answer.at_least;
        let Answer { method, at_least, .. } = self.fast_count.insert(counted);
        if at_least != listed {
            return disagree(format!("both engines list {listed}, but the count by {method} is {at_least}"), None);
        }
        Ok(())
    }

    fn compare_counts(&self) -> Result<(), End> {
        let sides = self.parties.each_ref().map(|party| &party.side);
        if sides[0].answer.count == sides[1].answer.count {
            return Ok(());
        }
        let [own, other] =
            sides.map(|side| format!("{} counts {} by {}", side.engine, side.answer.at_least, side.answer.method));
        disagree(format!("{own}, but {other}"), None)
    }
}

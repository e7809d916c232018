//! Puts one problem to two engines, and to the evaluator, and finds a witness where they differ.

mod brute;
mod side;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bezzel_model::deep;
use bezzel_model::engine::{Engine, EngineError, Stopped};
use bezzel_model::flat::{FlatModel, Sense};
use num_bigint::BigUint;

use self::brute::Truth;
use self::side::Party;
use crate::digest::Digest;
use crate::{Answer, Error, Flaw, Solution, Solver, Status};

/// What messages call the trial of every assignment.
const EVALUATOR: &str = "the evaluator";

/// How much two engines must agree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// Whether there is a solution.
    Existence,
    /// The objective's best value; without an objective, whether there is a solution.
    Optimum,
    /// The set of solutions; with an objective, of optimal ones.
    Solutions,
}

/// One engine's part in a comparison.
#[derive(Clone, Debug)]
pub struct Side {
    /// The engine's name.
    pub engine: &'static str,
    /// What it found.
    pub answer: Answer,
    /// How long that took, the evaluator's checks included. It is zero without the feature `host`, which has the clock.
    pub time: Duration,
    /// Its first solution, or its best.
    pub solution: Option<Solution>,
}

/// What a comparison came to.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Every check passed.
    Agree,
    /// A check failed.
    Disagree(Disagreement),
    /// A limit ended one of the checks. If it was the engine's own, the text names it.
    Inconclusive(Option<String>),
}

/// A check that failed.
#[derive(Clone, Debug)]
pub struct Disagreement {
    /// What went wrong, in a sentence.
    pub message: String,
    /// The solution that one side lacks or repeats, or that is false.
    pub witness: Option<Solution>,
    /// What is wrong with the witness, if it is false.
    pub flaws: Vec<Flaw>,
}

/// The result of [`Solver::compare`].
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What it came to.
    pub verdict: Verdict,
    /// The solver's own engine, then the other.
    pub sides: [Side; 2],
    /// How many assignments the evaluator tried, if there were few enough to try all.
    pub assignments_tried: Option<u64>,
    /// What the first engine's `count` gave, if the sets of solutions were compared.
    pub fast_count: Option<Answer>,
}

/// Why a comparison ends before agreement.
enum End {
    Disagree(Disagreement),
    Failed(Error),
}

impl<E: Into<Error>> From<E> for End {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

fn disagree<T>(message: String, witness: Option<Solution>) -> Result<T, End> {
    Err(End::Disagree(Disagreement { message, witness, flaws: Vec::new() }))
}

impl Solver {
    /// Checks this solver's engine against `other`. The evaluator judges every solution that either gives, and tries
    /// every assignment if there are at most 100,000. No list of solutions is kept.
    pub fn compare(&self, other: Arc<dyn Engine>, scope: Scope) -> Result<Comparison, Error> {
        deep(|| {
            let solver = match scope {
                Scope::Existence => self.with_flat(FlatModel { objective: None, ..self.flat().clone() }),
                _ => self.clone(),
            };
            let parties = [Party::new(&solver), Party::new(&solver.with_engine(other))];
            let mut trial = Trial { solver, parties, truth: None, fast_count: None };
            let verdict = match trial.run(scope) {
                Ok(()) => Verdict::Agree,
                Err(End::Disagree(disagreement)) => Verdict::Disagree(disagreement),
                Err(End::Failed(Error::Stopped(_))) => Verdict::Inconclusive(None),
                Err(End::Failed(Error::Engine(EngineError::TooLarge(limit)))) => Verdict::Inconclusive(Some(limit)),
                Err(End::Failed(error)) => return Err(error),
            };
            let assignments_tried = trial.truth.map(|truth| truth.assignments);
            let sides = trial.parties.map(|party| party.side);
            Ok(Comparison { verdict, sides, assignments_tried, fast_count: trial.fast_count })
        })
    }
}

struct Trial {
    solver: Solver,
    parties: [Party; 2],
    truth: Option<Truth>,
    fast_count: Option<Answer>,
}

impl Trial {
    fn run(&mut self, scope: Scope) -> Result<(), End> {
        let optimises = self.solver.flat().objective.is_some();
        if optimises || scope != Scope::Solutions {
            self.parties.iter_mut().try_for_each(Party::find_best)?;
            self.truth = brute::try_all(&self.solver, optimises)?;
            self.compare_best()?;
            if scope != Scope::Solutions || self.parties[0].side.answer.status == Status::Unsatisfiable {
                return Ok(());
            }
        }
        let digests = [self.parties[0].list()?, self.parties[1].list()?];
        if !optimises {
            self.truth = brute::try_all(&self.solver, false)?;
        }
        self.compare_sets(&digests)?;
        if self.solver.options().up_to_symmetry {
            self.parties.iter_mut().try_for_each(Party::count_classes)?;
        }
        self.compare_count()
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

    fn compare_sets(&self, digests: &[Digest; 2]) -> Result<(), End> {
        let identity = self.solver.identity();
        let true_solutions = || self.truth.iter().flat_map(|truth| &truth.solutions);
        let true_digest = self.truth.as_ref().map(|_| {
            let mut digest = Digest::default();
            true_solutions().for_each(|values| digest.add(identity.hash(values)));
            digest
        });
        let mut others = [&digests[1]].into_iter().chain(&true_digest);
        let Some(bucket) = others.find_map(|other| digests[0].difference(other)) else { return Ok(()) };

        // For each solution in the bucket, how often each party lists it.
        let mut tallies: BTreeMap<u128, (Vec<i64>, [u64; 3])> = BTreeMap::new();
        let mut tally = |party: usize, values: &[i64]| {
            let hash = identity.hash(values);
            if Digest::bucket_of(hash) == bucket {
                tallies.entry(hash).or_insert_with(|| (values.to_vec(), [0; 3])).1[party] += 1;
            }
        };
        true_solutions().for_each(|values| tally(2, values));
        let names = [self.parties[0].side.engine, self.parties[1].side.engine, EVALUATOR];
        for (place, party) in self.parties.iter().enumerate() {
            if !party.list_again(&mut |values| tally(place, values))? {
                return disagree("the sets of solutions differ; a limit ended the search for a witness".into(), None);
            }
        }
        for (values, times) in tallies.values() {
            let who = |test: fn(u64) -> bool, among: usize| {
                let names: Vec<_> = (0..among).filter(|&party| test(times[party])).map(|party| names[party]).collect();
                (!names.is_empty()).then(|| names.join(" and "))
            };
            let witness = || Some(Solution::new(self.solver.instance(), values));
            if let Some(repeater) = who(|times| times > 1, 2) {
                return disagree(format!("a solution is repeated by {repeater}"), witness());
            }
            if let Some((loser, finder)) = who(|times| times == 0, 2).zip(who(|times| times > 0, 3)) {
                return disagree(format!("a solution is missed by {loser}, and found by {finder}"), witness());
            }
        }
        disagree("the sets of solutions differ, but a second run listed other ones".into(), None)
    }

    fn compare_count(&mut self) -> Result<(), End> {
        let party = &self.parties[0];
        let method = self.solver.options().settings.method;
        let counted = self.fast_count.insert(party.count(method)?);
        let listed: &BigUint = &party.side.answer.at_least;
        match &counted.count {
            Some(count) if count == listed => Ok(()),
            Some(count) => {
                disagree(format!("both engines list {listed}, but the count by {} is {count}", counted.method), None)
            }
            None => Err(Stopped.into()),
        }
    }
}

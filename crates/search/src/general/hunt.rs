//! Finds solutions one at a time, each with a clause against those before it.
//!
//! Depth-first search is the way to visit many solutions, but a poor way to find the first, to find the next where they
//! are well hidden, or to show that there is no other.

use bezzel_model::engine::{Settings, Stats, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Lit};

use super::branch::{Brancher, Value};
use super::builder::Purpose;
use super::learning::Learner;
use super::portfolio::strategy::Strategy;
use super::tree::Visit;
use super::{portfolio, setup};

/// The work of building the solvers, for each variable and constraint.
const SETUP_WORK: u64 = 256;

/// What a hunt came to.
pub(super) enum Catch {
    Solution(Vec<i64>),
    /// There is no other solution.
    Exhausted,
    OutOfWork,
}

pub(super) struct Hunter<'a> {
    model: &'a FlatModel,
    settings: &'a Settings,
    /// Once there is a solution to start from, one learner finds all the others and keeps what it has learned.
    learner: Option<Learner>,
    /// How many of the known solutions it has a clause against.
    excluded: usize,
}

impl<'a> Hunter<'a> {
    pub fn new(model: &'a FlatModel, settings: &'a Settings) -> Self {
        Self { model, settings, learner: None, excluded: 0 }
    }

    /// Looks for a solution beyond the `known` ones, which only grow from call to call. It takes its work from `budget`.
    pub fn next(&mut self, known: &[Vec<i64>], budget: &mut u64, stats: &mut Stats) -> Result<Catch, Stopped> {
        let Self { model, settings, .. } = *self;
        let against =
            |values: &[i64]| Vec::from_iter(model.decisions().map(|var| !Lit::equals(var, values[var.index()])));
        let learner = match (&mut self.learner, known.last()) {
            (Some(learner), _) => learner,
            (unbuilt, Some(last)) if portfolio::can_learn(model) => {
                let mut solver = setup::solver(model, Purpose::Learn, None, &settings.stop)?;
                let mut brancher = Brancher::for_finding(model, false, Value::Phase, &mut solver, settings.seed);
                brancher.imitate(last, &solver);
                unbuilt.insert(Learner::new(model, solver, brancher, None, settings.memory_limit))
            }
            (_, last) => {
                let mut rest = model.clone();
                known.iter().for_each(|values| rest.add(Constraint::Clause(against(values))));
                let (settings, mut found) =
                    (Settings { near: last.map(|last| last[..].into()), ..settings.clone() }, None);
                let outcome = portfolio::solve(&rest, None, budget, &settings, &mut |values: &[i64]| {
                    found = Some(Catch::Solution(values.to_vec()));
                    Ok(())
                });
                stats.merge(&outcome.stats);
                *budget = budget.saturating_sub(SETUP_WORK * (model.variables.len() + rest.constraints.len()) as u64);
                let missed = || {
                    settings.stop.check().map(|()| if outcome.complete { Catch::Exhausted } else { Catch::OutOfWork })
                };
                return found.map_or_else(missed, Ok);
            }
        };
        known[std::mem::replace(&mut self.excluded, known.len())..]
            .iter()
            .for_each(|values| learner.demand_one_of(&against(values)));
        let start = learner.solver().store.work;
        let visit = learner.advance(start.saturating_add(*budget))?;
        *budget = budget.saturating_sub(learner.solver().store.work - start);
        Ok(match visit {
            Visit::Solution => {
                let mut values = Vec::new();
                learner.solver().read_solution(model.declared(), &mut values);
                Catch::Solution(values)
            }
            Visit::Exhausted => Catch::Exhausted,
            Visit::Paused | Visit::Cut => Catch::OutOfWork,
        })
    }

    pub fn report(&mut self, stats: &mut Stats) {
        self.learner.iter_mut().for_each(|learner| learner.report(stats));
    }
}

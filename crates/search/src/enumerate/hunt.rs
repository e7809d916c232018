//! Finds solutions one at a time, each with a clause against those before it.
//!
//! Depth-first search is the way to visit many solutions, but a poor way to find the first, to find the next where they
//! are well hidden, or to show that there is no other.

use bezzel_model::engine::{Settings, Stats, Stopped};
use bezzel_model::flat::{Constraint, Lit};

use crate::facts::Facts;
use crate::search::{Search, Visit};
use crate::{optimise, tuning};

/// The steps of building the solvers, for each variable and constraint.
const SET_UP: u64 = 8 * tuning::SET_UP_STEPS;

/// What a hunt came to.
pub(crate) enum Next {
    Solution(Vec<i64>),
    /// There is no other solution.
    Exhausted,
    OutOfWork,
}

pub(crate) struct Blocker<'a> {
    model: &'a Facts<'a>,
    settings: &'a Settings,
    /// Once there is a solution to start from, one learner finds all the others and keeps what it has learned.
    learner: Option<Search>,
    /// How many of the known solutions it has a clause against.
    excluded: usize,
}

impl<'a> Blocker<'a> {
    pub fn new(model: &'a Facts<'a>, settings: &'a Settings) -> Self {
        Self { model, settings, learner: None, excluded: 0 }
    }

    /// Looks for a solution beyond the `known` ones, which only grow from call to call. It takes its work from `budget`.
    pub fn next(&mut self, known: &[Vec<i64>], budget: &mut u64, stats: &mut Stats) -> Result<Next, Stopped> {
        let Self { model, settings, .. } = *self;
        let against =
            |values: &[i64]| Vec::from_iter(model.decisions().map(|var| !Lit::equals(var, values[var.index()])));
        let learner = match (&mut self.learner, known.last()) {
            (Some(learner), _) => learner,
            (unbuilt, Some(last)) if optimise::can_learn(model) => {
                let learner = unbuilt.insert(Search::learner(model, None, settings)?);
                learner.imitate(last);
                learner
            }
            (_, last) => {
                let mut rest = model.model.clone();
                known.iter().for_each(|values| rest.add(Constraint::Clause(against(values))));
                let (settings, mut found) =
                    (Settings { near: last.map(|last| last[..].into()), ..settings.clone() }, None);
                let outcome = optimise::solve(
                    &Facts::new(&rest, &settings.stop),
                    None,
                    budget,
                    &settings,
                    &mut |values: &[i64]| {
                        found = Some(Next::Solution(values.to_vec()));
                        Ok(())
                    },
                );
                stats.merge(&outcome.stats);
                *budget = budget.saturating_sub(SET_UP * (model.variables.len() + rest.constraints.len()) as u64);
                let missed =
                    || settings.stop.check().map(|()| if outcome.complete { Next::Exhausted } else { Next::OutOfWork });
                return found.map_or_else(missed, Ok);
            }
        };
        known[std::mem::replace(&mut self.excluded, known.len())..]
            .iter()
            .for_each(|values| learner.exclude(model, values));
        let start = learner.solver.store.work;
        let visit = learner.advance(start.saturating_add(*budget))?;
        *budget = budget.saturating_sub(learner.solver.store.work - start);
        Ok(match visit {
            Visit::Solution => {
                let mut values = Vec::new();
                learner.solver.read_solution(model.declared(), &mut values);
                Next::Solution(values)
            }
            Visit::Exhausted => Next::Exhausted,
            Visit::Paused | Visit::Cut => Next::OutOfWork,
        })
    }

    pub fn report(&mut self, stats: &mut Stats) {
        self.learner.iter_mut().for_each(|learner| learner.report(stats));
    }
}

//! Which strategies take part, and how they share the work. It reads the model's structure and work counters only.

use bezzel_model::flat::{Constraint, FlatModel, Hints};

use super::strategy::Prospect;
use crate::general::propagators::for_each_holed_var;

/// Learning logs each value that goes, so it is left out if the domains that get holes hold more than this.
const MOST_LOGGED_VALUES: u128 = 1 << 22;
/// The first strategy runs alone until it has done this much work and met this many failures, or done the most work.
const SOLO_WORK: u64 = 1 << 21;
const SOLO_FAILURES: u64 = 256;
const MOST_SOLO_WORK: u64 = 1 << 29;

/// A kind of strategy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::general) enum Kind {
    /// One depth-first search, which follows the hints.
    Systematic,
    /// One depth-first search that a relaxation bounds and guides.
    Bounded,
    /// Restarts with random values, and neighbourhoods of the best solution.
    Dives,
    /// Clause learning.
    Learning,
    /// Local search over a permutation.
    Swaps,
}

/// What was recognised in a model.
#[derive(Clone, Copy)]
pub(in crate::general) struct Traits {
    pub has_relaxation: bool,
    pub is_permutation: bool,
}

/// The strategies, most promising first, each with its usual share of the work.
pub(super) fn team(model: &FlatModel, traits: Traits) -> Vec<(Kind, u64)> {
    let is_scheduling = |constraint: &Constraint| {
        matches!(
            constraint,
            Constraint::NoOverlap { .. } | Constraint::NoOverlap2d { .. } | Constraint::Cumulative { .. }
        )
    };
    let (schedules, is_hinted) = (model.constraints.iter().any(is_scheduling), model.hints != Hints::default());
    let mut team = Vec::new();
    team.extend(is_hinted.then_some((Kind::Systematic, 48)));
    team.extend(traits.has_relaxation.then_some((Kind::Bounded, 16)));
    team.extend(traits.is_permutation.then_some((Kind::Swaps, 12)));
    let mut pair = [(Kind::Dives, if schedules { 2 } else { 4 }), (Kind::Learning, if schedules { 32 } else { 16 })];
    if schedules {
        pair.reverse();
    }
    team.extend(pair.into_iter().filter(|&(kind, _)| kind != Kind::Learning || can_learn(model)));
    // A plain search often proves an optimum first, but rarely that of a schedule.
    let plain_share = if model.objective.is_some() && !schedules { 6 } else { 1 };
    team.extend((!is_hinted).then_some((Kind::Systematic, plain_share)));
    team
}

/// Whether the model has tasks on a line of time, so that a first solution is best made by dispatching them.
pub(super) fn dispatches(model: &FlatModel) -> bool {
    let has = |test: fn(&Constraint) -> bool| model.constraints.iter().any(test);
    has(|constraint| matches!(constraint, Constraint::NoOverlap { .. } | Constraint::Cumulative { .. }))
        && !has(|constraint| matches!(constraint, Constraint::NoOverlap2d { .. }))
}

pub(in crate::general) fn can_learn(model: &FlatModel) -> bool {
    let mut values = vec![0; model.variables.len()];
    for constraint in &model.constraints {
        for_each_holed_var(constraint, |var| {
            values[var.index()] = model.domain(var).size().min(model.variables.len() as u128 * 4)
        });
    }
    values.iter().sum::<u128>() <= MOST_LOGGED_VALUES
}

/// Whether the first strategy has tried for long enough that the others are worth building.
pub(super) fn needs_company(work: u64, failures: u64, has_solution: bool) -> bool {
    (work >= SOLO_WORK && (failures >= SOLO_FAILURES || has_solution)) || work >= MOST_SOLO_WORK
}

/// A strategy's share of the next round.
pub(super) fn share(usual: u64, prospect: Prospect) -> u64 {
    match prospect {
        Prospect::Hopeless => usual,
        Prospect::Poor => usual * 4,
        Prospect::Fair => usual * 32,
        Prospect::Good => usual * 256,
    }
}

//! Finds assignments on both sides of a problem's boundary, with the evaluator alone.
//!
//! A walk starts at a solution or at random, and makes small changes. It mostly takes back those that break more rules
//! (Metropolis et al. 1953), so it keeps meeting solutions and near misses that no engine has suggested.

use bezzel_model::engine::Stopped;
use bezzel_model::{Domain, Judge};
use fastrand::Rng;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::Solver;

/// The terms that all steps together may evaluate, which takes some 10 ms, and the least and most steps.
const WORK: usize = 1 << 22;
const STEPS: (usize, usize) = (64, 1 << 13);
/// The steps from one start.
const LENGTH: usize = 64;
/// The chance that a change is kept, for each further rule that it breaks.
const TOLERANCE: f64 = 0.1;

pub(super) type Assignments = IndexSet<Vec<i64>, FxBuildHasher>;

/// Assignments within the declared domains, by the evaluator's verdict.
#[derive(Default)]
pub(super) struct Met {
    pub solutions: Assignments,
    pub others: Assignments,
}

/// Walks from some of `starts`, and from random assignments.
pub(super) fn walk(solver: &Solver, starts: &[&[i64]]) -> Result<Met, Stopped> {
    let (instance, settings) = (solver.instance(), &solver.options().settings);
    let (domains, mut met) = (instance.domains(), Met::default());
    let open = domains.iter().positions(|domain| domain.size() > 1).collect_vec();
    if open.is_empty() || domains.iter().any(Domain::is_empty) {
        return Ok(met);
    }
    let (mut judge, mut random) = (instance.judge(), Rng::with_seed(settings.seed));
    let steps = (WORK / (judge.size() + domains.len())).clamp(STEPS.0, STEPS.1);
    let needs_objective = solver.options().objective && instance.sense().is_some();
    let faults = |judge: &mut Judge<'_>, values: &[i64]| match judge.broken(values).len() {
        0 => usize::from(needs_objective && judge.objective(values).is_none()),
        broken => broken,
    };

    let length = LENGTH.min(steps / 4);
    for round in 0..steps / length {
        let mut place = match random.choice(starts).filter(|_| round % 4 != 3) {
            Some(start) => start.to_vec(),
            None => domains.iter().map(|domain| any_value(domain, &mut random)).collect(),
        };
        let mut least = usize::MAX;
        for step in 0..length {
            settings.stop.check()?;
            let mut next = place.clone();
            while step > 0 && next == place {
                change(&mut next, &open, domains, &mut random);
            }
            let broken = faults(&mut judge, &next);
            // Solutions are harder to come by, and a fault that loses some shows nowhere else.
            if broken == 0 && met.solutions.len() < STEPS.0.max(steps / 8) {
                met.solutions.insert(next.clone());
            } else if broken > 0 && (step == 0 || met.others.len() < STEPS.0 || random.usize(..16 * broken) == 0) {
                met.others.insert(next.clone());
            }
            if broken <= least || random.f64() < TOLERANCE.powf((broken - least) as f64) {
                (place, least) = (next, broken);
            }
        }
    }
    Ok(met)
}

/// Makes one of the changes that tend to keep sums, permutations and colourings intact, as far as the domains allow.
fn change(values: &mut [i64], open: &[usize], domains: &[Domain], random: &mut Rng) {
    let [a, b] = [(); 2].map(|()| open[random.usize(..open.len())]);
    let (x, y) = (values[a], values[b]);
    let step = if random.bool() { 1 } else { -1 };
    let changes = match random.u8(..8) {
        0..3 => vec![(a, any_value(&domains[a], random))],
        3 => vec![(a, x.wrapping_add(step))],
        4 => vec![(a, x.wrapping_add(step)), (b, y.wrapping_sub(step))],
        5..7 => vec![(a, y), (b, x)],
        _ => {
            let holders = open.iter().filter(|&&var| values[var] == x || values[var] == y);
            holders.map(|&var| (var, if values[var] == x { y } else { x })).collect()
        }
    };
    for (var, value) in changes.into_iter().filter(|&(var, value)| domains[var].contains(value)) {
        values[var] = value;
    }
}

/// A value of a domain that has some. Each of its ranges is as likely, and their ends are likelier than the rest.
pub(super) fn any_value(domain: &Domain, random: &mut Rng) -> i64 {
    let (low, high) = domain.ranges()[random.usize(..domain.ranges().len())];
    match random.u8(..16) {
        0 => low,
        1 => high,
        _ => random.i64(low..=high),
    }
}

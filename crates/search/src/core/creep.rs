//! Cuts short bounds that creep, as those of `x < y` and `y < x` do, one step at a time over a huge range.
//!
//! When a fixpoint takes suspiciously long, the variables that keep moving are eliminated from the inequalities
//! around them (Fourier and Motzkin, with rounding), which shows the contradiction or the bound that they creep to.

use bezzel_model::flat::VarId;
use itertools::Itertools;

use super::inequality::Inequality;
use super::solver::Solver;
use super::store::{Conflict, Domains, Pruned, Source, Store};
use crate::tuning;

/// The most inequalities that one elimination may make.
const MOST_NEW: usize = tuning::MEDIUM_LIST;
/// The most terms that one examination may read.
const MOST_WORK: usize = tuning::MOST_STEPS;
/// The examinations of one fixpoint after which branching takes over.
const MOST_ROUNDS: u32 = 2 * tuning::CREEP_ROUNDS;
/// A domain larger than this is huge.
const HUGE: u64 = tuning::LARGE_TABLE as u64 / 4;
const MOST_HUGE: usize = tuning::SHORT_LIST;

pub(crate) enum Verdict {
    GoOn,
    /// Some variable is open, and splitting it is the better hope.
    Branch,
}

/// Watches one long fixpoint.
#[derive(Default)]
pub(crate) struct Creep {
    bounds: Vec<(i64, i64)>,
    rounds: u32,
}

impl Creep {
    /// Reasons about the variables that have moved since the last call.
    #[cold]
    pub fn examine(&mut self, solver: &mut Solver) -> Result<Verdict, Conflict> {
        self.rounds += 1;
        solver.sort_queues(self.rounds.is_multiple_of(2));
        if self.rounds < tuning::CREEP_ROUNDS {
            return Ok(Verdict::GoOn);
        }
        let store = &mut solver.store;
        let bounds = store.vars().map(|var| (store.lo(var), store.hi(var))).collect_vec();
        let has_moved = |var: &VarId| self.bounds.get(var.index()).is_some_and(|&old| old != bounds[var.index()]);
        let moving = store.vars().filter(|&var| !store.is_fixed(var)).filter(has_moved).collect_vec();
        self.bounds = bounds;

        let is_wide = moving.iter().any(|&var| store.size(var) > 1 << 12);
        eliminate(moving, solver)?;
        Ok(if is_wide && self.rounds >= MOST_ROUNDS { Verdict::Branch } else { Verdict::GoOn })
    }
}

/// Reasons about the variables with huge domains, if they are few. Their inequalities may contradict each other
/// without moving any bound, and then no splitting would show it.
pub(crate) fn examine_huge(solver: &mut Solver) -> Pruned {
    let huge = solver.store.vars().filter(|&var| solver.store.size(var) > HUGE).collect_vec();
    if huge.len() <= MOST_HUGE { eliminate(huge, solver) } else { Ok(()) }
}

/// Eliminates `vars`, which ascend, from the inequalities around them.
fn eliminate(vars: Vec<VarId>, solver: &mut Solver) -> Pruned {
    let store = &mut solver.store;
    let around = vars.iter().flat_map(|&var| solver.wiring.watches(var, true)).map(|watch| watch.propagator);
    let mut known = Vec::new();
    for propagator in around.sorted_unstable().dedup() {
        solver.propagators[propagator as usize].inequalities(store, &mut known);
    }
    store.source = Source::JOINT;
    eliminate_all(known.iter().filter_map(|known| known.among(&vars, store)).collect(), vars, store)
}

fn eliminate_all(mut system: Vec<Inequality>, mut vars: Vec<VarId>, store: &mut Store) -> Pruned {
    // With one term left, its coefficient is 1 or -1.
    let mut conclude = |known: &Inequality| if known.terms.len() < 2 { known.enforce(store) } else { Ok(()) };
    system.iter().try_for_each(&mut conclude)?;
    // Small coefficients go first, since rounding loses nothing there.
    let largest = system.iter().flat_map(|known| &known.terms).map(|&(var, factor)| (var, factor.unsigned_abs()));
    let largest = largest.into_grouping_map().max();
    vars.sort_by_key(|var| largest.get(var));
    let mut work = 0;
    for var in vars {
        work += system.len();
        if work > MOST_WORK {
            break;
        }
        let holding = system.extract_if(.., |known| known.coefficient(var) != 0).collect_vec();
        let (above, below): (Vec<_>, Vec<_>) = holding.iter().partition(|known| known.coefficient(var) > 0);
        let pairs = above.iter().cartesian_product(&below).take(MOST_NEW);
        let sums = pairs.filter_map(|(above, below)| above.eliminate(below, var));
        for sum in sums.sorted().dedup_by(|a, b| a.terms == b.terms) {
            work += 16 * (sum.terms.len() + sum.conditions.len());
            conclude(&sum)?;
            system.push(sum);
        }
    }
    store.spend(work);
    Ok(())
}

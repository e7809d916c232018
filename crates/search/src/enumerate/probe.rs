//! Random paths through the tree of a listing, from which its size can be forecast (Knuth 1975).

use bezzel_model::engine::Stopped;
use bezzel_model::flat::Lit;

use crate::branching::brancher::Brancher;
use crate::core::builder::Purpose;
use crate::facts::Facts;
use crate::propagators::setup;
use crate::search::{Search, Visit};
use crate::support::work::{ENDLESS, STEP, Work, steps};
use crate::tuning;

/// A node on a path: its number of branches, which is 0 at the end, and the solver's steps there.
pub(crate) type Stage = (u64, u64);

/// What going through all solutions would take.
#[derive(Clone, Copy, Default)]
pub(crate) struct Forecast {
    pub work: Work,
    /// It is 0 unless a probe met one.
    pub solutions: f64,
}

impl Forecast {
    /// Probes for a small share of the work that it foresees, and for this much at `most`.
    pub fn of(facts: &Facts<'_>, most: Work) -> Result<Self, Stopped> {
        let (mut sum, mut probes, mut hits, mut spent, mut largest) = (Self::default(), 0.0, 0.0, 0.0, 0.0);
        probe(facts, 0, &mut |path, is_solution| {
            let (work, leaves) = size_by(path);
            (sum.work, largest) = (sum.work + work * STEP, f64::max(largest, work * STEP));
            sum.solutions += if is_solution { leaves } else { 0.0 };
            (probes, hits) = (probes + 1.0, hits + f64::from(is_solution));
            spent += path.iter().map(|stage| stage.1 as f64 * STEP).sum::<f64>();
            (probes < tuning::FEWEST_PROBES as f64 || spent < tuning::PROBING_SHARE * sum.work / probes) && spent < most
        })?;
        // Where solutions abound and one probe makes up much of the sum, the tree is lopsided. Its bulk lies down paths
        // that random choices hardly take, so the mean is far too low.
        let is_lopsided = hits >= probes / 2.0 && largest >= sum.work / 2.0 && probes >= tuning::FEWEST_PROBES as f64;
        let scale = if is_lopsided { tuning::LOPSIDED } else { 1.0 } / probes;
        Ok(Self { work: sum.work * scale, solutions: sum.solutions * scale })
    }
}

/// The steps and the leaves of a tree in which every path is like this one.
fn size_by(path: &[Stage]) -> (f64, f64) {
    path.iter().fold((0.0, 1.0), |(total, width), &(branches, steps)| {
        (total + width * steps as f64, (width * branches.max(1) as f64).min(ENDLESS))
    })
}

/// Walks from the root at random, until a dead end or a node that needs only completing, and says if it is the latter.
fn walk(search: &mut Search, path: &mut Vec<Stage>) -> Result<bool, Stopped> {
    path.clear();
    search.restart();
    let Search { solver, brancher, .. } = search;
    loop {
        let before = solver.store.work;
        let is_alive = solver.propagate()?;
        let choice = is_alive.then(|| brancher.choose(&mut solver.store)).flatten().filter(|choice| !choice.completes);
        let store = &mut solver.store;
        let Some(var) = choice.map(|choice| choice.lit.var) else {
            path.push((0, store.work - before));
            return Ok(is_alive);
        };
        let (branches, lit) = if let Some(choice) = brancher.random_of_cover(store) {
            choice
        } else if store.is_dense(var) {
            (store.size(var), Lit::equals(var, store.nth_value(var, brancher.random.u64(..store.size(var)))))
        } else {
            let lower_half = Lit::at_most(var, store.middle(var));
            (2, if brancher.random.bool() { lower_half } else { !lower_half })
        };
        path.push((branches, store.work - before));
        solver.decide(lit);
    }
}

/// The steps of a whole search that has begun.
pub(super) fn steps_of(search: &mut Search) -> Result<f64, Stopped> {
    let (mut total, mut paths, mut path, until) = (0.0, 0, Vec::new(), search.solver.store.work + (1 << 23));
    while paths < 4 * tuning::FEWEST_PROBES && search.solver.store.work < until {
        walk(search, &mut path)?;
        total += size_by(&path).0;
        paths += 1;
    }
    Ok(total / paths as f64)
}

/// Walks random paths until `visit` declines more. It hears each path, and whether that ends in a solution.
pub(crate) fn probe(
    facts: &Facts<'_>,
    seed: u64,
    visit: &mut dyn FnMut(&[Stage], bool) -> bool,
) -> Result<(), Stopped> {
    let mut solver = setup::solver(facts, Purpose::Enumerate, None)?;
    let mut brancher = Brancher::for_listing(facts, &[], &mut solver.store);
    brancher.random.seed(seed);
    let (mut search, mut path) = (Search::new(solver, brancher), Vec::new());
    loop {
        facts.stop.check()?;
        let is_alive = walk(&mut search, &mut path)?;
        let before = search.solver.store.work;
        search.solver.store.open_level();
        let is_solution = is_alive && search.advance(before + steps(tuning::LONG))? == Visit::Solution;
        path.push((0, 1 + search.solver.store.work - before));
        if !visit(&path, is_solution) {
            return Ok(());
        }
    }
}

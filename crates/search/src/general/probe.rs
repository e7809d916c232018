//! Random paths through the tree of a listing, from which its size can be estimated (Knuth 1975).

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{FlatModel, Lit};

use super::branch::Brancher;
use super::builder::Purpose;
use super::setup;
use super::tree::{Tree, Visit};

/// The most paths, and the most work, that an estimate of the work takes.
const PATHS: u32 = 48;
const BUDGET: u64 = 1 << 23;

/// Walks from the root at random, until a dead end or a node that needs only completing, and says if it is the latter.
/// `pass` hears each node's number of branches, which is 0 at the end, and its work.
fn walk(tree: &mut Tree, mut pass: impl FnMut(u64, u64)) -> Result<bool, Stopped> {
    tree.restart();
    let Tree { solver, brancher, .. } = tree;
    loop {
        let before = solver.store.work;
        let is_alive = solver.propagate()?;
        let choice = is_alive.then(|| brancher.choose(&mut solver.store)).flatten().filter(|choice| !choice.completes);
        let store = &mut solver.store;
        let Some(var) = choice.map(|choice| choice.lit.var) else {
            pass(0, store.work - before);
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
        pass(branches, store.work - before);
        solver.decide(lit);
    }
}

/// The work of the whole search.
pub(super) fn estimate_work(tree: &mut Tree) -> Result<f64, Stopped> {
    let (mut total, mut paths, until) = (0.0, 0, tree.solver.store.work + BUDGET);
    while paths < PATHS && tree.solver.store.work < until {
        let mut like_nodes = 1.0;
        walk(tree, |branches, work| {
            total += like_nodes * work as f64;
            like_nodes = (like_nodes * branches as f64).min(1e30);
        })?;
        paths += 1;
    }
    Ok(total / f64::from(paths))
}

/// Walks random paths until `visit` declines more. It hears the number of branches at each node of a path, and whether
/// the path ends in a solution.
pub(crate) fn probe(
    model: &FlatModel,
    seed: u64,
    stop: &Stop,
    visit: &mut dyn FnMut(&[u64], bool) -> bool,
) -> Result<(), Stopped> {
    let mut solver = setup::solver(model, Purpose::Enumerate, None, stop)?;
    let mut brancher = Brancher::for_listing(model, &[], &mut solver.store);
    brancher.random.seed(seed);
    let (mut tree, mut path) = (Tree::new(solver, brancher), Vec::new());
    loop {
        stop.check()?;
        path.clear();
        let is_alive = walk(&mut tree, |branches, _| path.extend((branches > 0).then_some(branches)))?;
        tree.solver.store.open_level();
        if !visit(&path, is_alive && tree.advance(u64::MAX, u64::MAX)? == Visit::Solution) {
            return Ok(());
        }
    }
}

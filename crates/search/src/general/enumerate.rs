//! Lists or counts all solutions, by depth-first search in work units.
//!
//! The search begins on the calling thread, which is all that a small problem needs. If it lasts, its deepest part
//! becomes unit 0, and the rest is cut into subtrees of like weight. Only work counters decide where.

use std::hash::BuildHasher;
use std::sync::{Mutex, PoisonError};

use bezzel_model::engine::schedule::{self, Halt, Outlet};
use bezzel_model::engine::{EngineError, Outcome, Plan, Settings, Sink, Stats, Stop, Stopped};
use bezzel_model::flat::{FlatModel, VarId};
use itertools::Itertools;
use num_bigint::BigInt;
use rustc_hash::FxBuildHasher;

use super::branch::Brancher;
use super::builder::Purpose;
use super::probe::estimate_work;
use super::tree::{Node, Tree, Visit};
use super::{METHOD, setup};

/// The work done before any splitting: a millisecond or two.
const OPENING_WORK: u64 = 1 << 19;
/// Up to `ENOUGH_UNITS`, a unit should take this much work; beyond that, `LONG_UNIT`.
const SHORT_UNIT: f64 = 4e4;
const ENOUGH_UNITS: f64 = 8192.0;
const LONG_UNIT: f64 = 1e10;
const MOST_UNITS: f64 = 5e5;
/// The most units of a listing, whose next solution waits for the split.
const MOST_LISTED_UNITS: f64 = 1024.0;
/// The work that splitting may take for each unit that it aims at.
const SPLIT_WORK: f64 = 3e4;

/// Hands every solution to `sink`.
pub(super) fn list(model: &FlatModel, settings: &Settings, sink: &mut dyn Sink) -> Result<Outcome, EngineError> {
    let (mut early, mut stats, width) = (0u64, Stats::default(), model.declared());
    let mut emit = |values: &[i64]| {
        early += 1;
        sink.solution(values)
    };
    let opened = Units::open(model, &[], settings, MOST_LISTED_UNITS, &mut stats, width, &mut emit);
    let mut outcome = match opened {
        Ok(units) if units.is_done() => Outcome { complete: true, method: METHOD, ..Outcome::default() },
        Ok(units) => schedule::list(&units.plan(), width, settings, sink, |stop| {
            let (units, stop) = (&units, stop.clone());
            // What the brancher has seen decides the order, so each unit starts from the same copy.
            move |unit, outlet: &mut Outlet<'_>, stats: &mut Stats| {
                units.search(unit, &mut None, &stop, stats, width, &mut |values| outlet.emit(values))
            }
        })?,
        Err(Stopped) => Outcome { method: METHOD, ..Outcome::default() },
    };
    outcome.count += early;
    outcome.stats.merge(&stats);
    Ok(outcome)
}

/// Counts the solutions.
pub(super) fn count(model: &FlatModel, settings: &Settings) -> Result<Outcome, EngineError> {
    let mut is_used = vec![false; model.variables.len()];
    model.constraints.iter().for_each(|constraint| constraint.for_each_var(|var| is_used[var.index()] = true));
    let free = model.decisions().filter(|var| !is_used[var.index()]).collect_vec();
    let sizes = free.iter().map(|&var| BigInt::from(model.domain(var).size()));
    let factor = sizes.tree_reduce(|a, b| a * b).unwrap_or(1.into());

    let (mut early, mut stats) = (0u64, Stats::default());
    let mut emit = |_: &[i64]| {
        early += 1;
        Ok(())
    };
    let opened = Units::open(model, &free, settings, MOST_UNITS, &mut stats, 0, &mut emit);
    let mut outcome = match opened {
        Ok(units) => schedule::tally(&units.plan(), settings, |stop| {
            let (units, factor, stop, mut tree) = (&units, &factor, stop.clone(), None);
            move |unit, stats: &mut Stats| {
                let mut found = if unit == 0 { early } else { 0 };
                units.search(unit, &mut tree, &stop, stats, 0, &mut |_| {
                    found += 1;
                    Ok(())
                })?;
                Ok(factor * found)
            }
        })?,
        Err(Stopped) => Outcome { method: METHOD, ..Outcome::default() },
    };
    outcome.stats.merge(&stats);
    Ok(outcome)
}

type Emit<'a> = &'a mut dyn FnMut(&[i64]) -> Result<(), Stopped>;

/// Emits the first `width` values of each solution until the work reaches `until`, and says whether all are done.
fn emit_solutions(tree: &mut Tree, until: u64, width: usize, emit: Emit<'_>) -> Result<bool, Stopped> {
    let mut values = Vec::new();
    loop {
        match tree.advance(until, u64::MAX)? {
            Visit::Solution => {
                tree.solver.read_solution(width, &mut values);
                emit(&values)?;
            }
            visit => return Ok(visit == Visit::Exhausted),
        }
    }
}

/// What is left after the opening.
#[derive(Default)]
struct Units {
    /// Unit 0: the opening's search, to be resumed.
    opening: Mutex<Option<Tree>>,
    /// A search at the root, unless the opening finished.
    root: Option<Tree>,
    /// The other units.
    nodes: Vec<Node>,
}

impl Units {
    fn open(
        model: &FlatModel,
        skipped: &[VarId],
        settings: &Settings,
        most_units: f64,
        stats: &mut Stats,
        width: usize,
        emit: Emit<'_>,
    ) -> Result<Self, Stopped> {
        let mut solver = setup::solver(model, Purpose::Enumerate, None, &settings.stop)?;
        if !solver.propagate()? {
            return Ok(Self::default());
        }
        let size = solver.size();
        let until = solver.store.work + OPENING_WORK + 64 * size;
        let brancher = Brancher::for_listing(model, skipped, &mut solver.store);
        let mut tree = Tree::new(solver, brancher);
        tree.enter(&Node { path: Vec::new(), weight: 1.0 });
        let is_done = emit_solutions(&mut tree, until, width, emit);
        tree.report(stats);
        if is_done? {
            return Ok(Self::default());
        }
        let nodes = tree.hand_over(64);
        let mut root = tree.clone();
        let work = estimate_work(&mut root)?;
        let wanted = (work / SHORT_UNIT.max(16.0 * size as f64)).min(ENOUGH_UNITS).max(work / LONG_UNIT);
        let nodes = split(&mut root, nodes, wanted.clamp(64.0, most_units))?;
        root.restart();
        root.report(stats);
        Ok(Self { opening: Mutex::new(Some(tree)), root: Some(root), nodes })
    }

    fn is_done(&self) -> bool {
        self.root.is_none()
    }

    fn plan(&self) -> Plan {
        let paths = self.nodes.iter().map(|node| &node.path).collect_vec();
        Plan::partition(METHOD, 1 + self.nodes.len(), FxBuildHasher.hash_one(paths))
    }

    /// Searches one unit, in `tree` if there is one.
    fn search(
        &self,
        unit: usize,
        tree: &mut Option<Tree>,
        stop: &Stop,
        stats: &mut Stats,
        width: usize,
        emit: Emit<'_>,
    ) -> Result<(), Halt> {
        if unit == 0 {
            *tree = self.opening.lock().unwrap_or_else(PoisonError::into_inner).take();
        } else if let Some(root) = &self.root {
            tree.get_or_insert_with(|| root.clone()).enter(&self.nodes[unit - 1]);
        }
        let Some(tree) = tree else { return Ok(()) };
        tree.solver.stop = stop.clone();
        let end = emit_solutions(tree, u64::MAX, width, emit);
        tree.report(stats);
        Ok(end.map(drop)?)
    }
}

/// Cuts the subtrees ever finer, in order, until there are about `wanted`, or the work allowed for it is done.
fn split(tree: &mut Tree, mut nodes: Vec<Node>, wanted: f64) -> Result<Vec<Node>, Stopped> {
    let until = tree.solver.store.work + (wanted * SPLIT_WORK) as u64;
    tree.lightest = nodes.iter().map(|node| node.weight).sum::<f64>() * 16.0 / wanted;
    while (nodes.len() as f64) < wanted && tree.solver.store.work < until && nodes.iter().any(|node| node.weight > 0.0)
    {
        tree.lightest /= 4.0;
        if tree.lightest == 0.0 {
            break;
        }
        for node in std::mem::take(&mut nodes) {
            let before = nodes.len();
            if node.weight >= tree.lightest && refine(tree, &node, until, &mut nodes)? {
                continue;
            }
            nodes.truncate(before);
            nodes.push(node);
        }
    }
    tree.lightest = 0.0;
    Ok(nodes)
}

/// Pushes the light subtrees and the solutions within `node`, and says whether it reached the end.
fn refine(tree: &mut Tree, node: &Node, until: u64, parts: &mut Vec<Node>) -> Result<bool, Stopped> {
    tree.enter(node);
    loop {
        match tree.advance(until, u64::MAX)? {
            Visit::Cut if tree.node().weight < tree.lightest => parts.push(tree.node()),
            Visit::Cut | Visit::Solution => parts.push(Node { weight: 0.0, ..tree.node() }),
            visit => return Ok(visit == Visit::Exhausted),
        }
    }
}

//! Lists or counts all solutions, by depth-first search in work units.
//!
//! If the search outlasts its `opening`, its deepest part becomes unit 0, and the rest is cut into subtrees of like
//! weight. Only work counters decide where.

mod hunt;
mod opening;
mod probe;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use bezzel_model::engine::division::{Division, Regions};
use bezzel_model::engine::schedule::{self, Halt, Outlet, Sums};
use bezzel_model::engine::{EngineError, Outcome, Settings, Sink, Stats, Stop, Stopped};
use bezzel_model::flat::{Lit, VarId};
use itertools::Itertools;
use num_bigint::{BigInt, BigUint};
use rustc_hash::FxHashSet;

use self::opening::{Hunting, Opened, decided, open};
pub(crate) use self::probe::{Forecast, probe};
use crate::branching::brancher::Brancher;
use crate::core::builder::Purpose;
use crate::facts::Facts;
use crate::propagators::setup;
use crate::search::METHOD;
use crate::search::{Emit, Node, Search, Visit};
use crate::support::work::Pace;
use crate::tuning;

const ENOUGH_UNITS: f64 = tuning::SMALL_TABLE as f64 * 2.0;
/// The most units of a listing, whose next solution waits for the split.
const MOST_LISTED_UNITS: f64 = tuning::LONG_LIST as f64;

/// Hands every solution to `sink`.
pub(crate) fn list(model: &Facts<'_>, settings: &Settings, sink: &mut dyn Sink) -> Result<Outcome, EngineError> {
    let (mut delivered, mut stats, width) = (0u64, Stats::default(), model.declared());
    let mut deliver = |values: &[i64]| {
        delivered += 1;
        sink.solution(values)
    };
    let job = Job {
        model,
        settings,
        skipped: &[],
        most_units: MOST_LISTED_UNITS,
        hunting: Hunting::ForListing,
        pace: &|_| {},
    };
    let mut outcome = match job.open(&mut stats, &mut deliver) {
        Ok(units) if units.is_done() => Outcome { complete: true, method: METHOD, ..Outcome::default() },
        Ok(units) => {
            let mut deliver_new = |values: &[i64]| {
                if units.ahead.is_empty() || !units.ahead.contains(&decided(model, values)) {
                    deliver(values)
                } else {
                    Ok(())
                }
            };
            schedule::list(METHOD, units.len(), width, settings, &mut deliver_new, |stop| {
                let (units, stop) = (&units, stop.clone());
                // What the brancher has seen decides the order, so each unit starts from the same copy.
                move |unit, outlet: &mut Outlet<'_>, stats: &mut Stats| {
                    units.search(unit, &mut None, (&stop, &|_| {}), stats, width, &mut |values| outlet.emit(values))
                }
            })?
        }
        Err(Stopped) => Outcome { method: METHOD, ..Outcome::default() },
    };
    outcome.count = delivered.into();
    outcome.stats.merge(&stats);
    Ok(outcome)
}

/// Counts the solutions or, if the settings say so, divides the count.
pub(crate) fn count(model: &Facts<'_>, settings: &Settings, pace: Pace<'_>) -> Result<Outcome, EngineError> {
    if settings.divide {
        let mut outcome = Outcome { method: METHOD, ..Outcome::default() };
        outcome.division = Subtrees::of(model, settings).ok().map(|subtrees| subtrees.divide(&|_| true));
        return Ok(outcome);
    }
    let (free, factor) = free_decisions(model, []);
    let hunting = if factor == 1u8.into() { Hunting::ForCount } else { Hunting::Never };
    let (mut early, mut stats) = (0, Stats::default());
    let mut tick = |_: &[i64]| {
        early += 1;
        Ok(())
    };
    let job = Job { model, settings, skipped: &free, most_units: tuning::MOST_UNITS, hunting, pace };
    let seen = AtomicU64::new(0);
    let mut outcome = match job.open(&mut stats, &mut tick) {
        Ok(units) => schedule::add_up(units.len(), settings, |stop| {
            let (units, factor, seen, stop, mut tree) = (&units, &factor, &seen, stop.clone(), None);
            move |unit, stats: &mut Stats| {
                let mut found = if unit == 0 { early - units.ahead.len() as u64 } else { 0 };
                let end = units.search(unit, &mut tree, (&stop, pace), stats, 0, &mut |_| {
                    found += 1;
                    Ok(())
                });
                seen.fetch_add(found, Ordering::Relaxed);
                end.map(|()| BigInt::from(factor * found))
            }
        })?
        .outcome(METHOD, &1u8.into())?,
        Err(Stopped) => Outcome { method: METHOD, ..Outcome::default() },
    };
    if !outcome.complete {
        // The solutions of the opening and of unfinished units are a lower bound too.
        outcome.count = factor * seen.into_inner().max(early);
    }
    outcome.stats.merge(&stats);
    Ok(outcome)
}

/// The decision variables that neither a constraint nor one of `lits` reads, and the number of their assignments.
fn free_decisions(model: &Facts<'_>, lits: impl IntoIterator<Item = Lit>) -> (Vec<VarId>, BigUint) {
    let mut is_used = model.constrained();
    lits.into_iter().for_each(|lit| is_used[lit.var.index()] = true);
    let free = model.decisions().filter(|var| !is_used[var.index()]).collect_vec();
    let sizes = free.iter().map(|&var| BigUint::from(model.domain(var).size()));
    let factor = sizes.tree_reduce(|a, b| a * b).unwrap_or(1u8.into());
    (free, factor)
}

/// A count's tree after its opening, cut into subtrees by choices on decision variables alone.
pub(crate) struct Subtrees {
    /// The solutions that the opening found, and the subtrees that it had begun.
    found: BigUint,
    begun: Vec<Vec<Lit>>,
    pub others: Vec<Vec<Lit>>,
}

impl Subtrees {
    pub fn of(model: &Facts<'_>, settings: &Settings) -> Result<Self, Stopped> {
        let (free, factor) = free_decisions(model, []);
        let settings = &Settings { divide: true, ..settings.clone() };
        let job = Job {
            model,
            settings,
            skipped: &free,
            most_units: tuning::MOST_UNITS,
            hunting: Hunting::Never,
            pace: &|_| {},
        };
        let mut found = 0u64;
        let units = job.open(&mut Stats::default(), &mut |_| {
            found += 1;
            Ok(())
        })?;
        let begun = units.opening.into_inner().unwrap_or_else(PoisonError::into_inner).map(Search::into_rest);
        let paths = |nodes: Vec<Node>| nodes.into_iter().map(|node| node.path).collect();
        Ok(Self { found: factor * found, begun: paths(begun.unwrap_or_default()), others: paths(units.nodes) })
    }

    /// The subtrees that are wanted, where those of the opening have the number 0 and the others count from 1.
    pub fn divide(self, is_wanted: &dyn Fn(usize) -> bool) -> Division {
        let (found, begun) = if is_wanted(0) { (self.found, self.begun) } else { Default::default() };
        let others = self.others.into_iter().zip(1..).filter(|entry| is_wanted(entry.1)).map(|entry| entry.0);
        Division::of(found, Regions::of_cubes(METHOD, begun.into_iter().chain(others)))
    }
}

/// Adds up regions that have no marks and no negated facts, with their weights multiplied by `factor`.
pub(crate) fn add_up(
    model: &Facts<'_>,
    regions: &Regions,
    factor: &BigUint,
    settings: &Settings,
) -> Result<Sums, Halt> {
    let (free, assignments) = free_decisions(model, regions.lits());
    let mut solver = setup::solver(model, Purpose::Enumerate, None)?;
    let brancher = Brancher::for_listing(model, &free, &mut solver.store);
    let (is_possible, factor) = (solver.propagate()?, &(factor * assignments));
    let root = Search::new(solver, brancher);
    let new_worker = |stop: &Stop| {
        let mut tree = root.clone();
        tree.solver.stop = stop.clone();
        move |unit: usize, stats: &mut Stats| {
            let mut found = 0u64;
            if is_possible {
                let path = regions.facts_of(unit).flat_map(|fact| &fact.lits).copied().collect();
                tree.assume(path);
                while tree.advance(u64::MAX)? == Visit::Solution {
                    found += 1;
                }
                tree.report(stats);
            }
            Ok((&regions.families[regions.regions[unit].family as usize].weight * factor * found).into())
        }
    };
    Ok(schedule::add_up(regions.regions.len(), settings, new_worker)?)
}

/// A listing or a count.
struct Job<'a> {
    model: &'a Facts<'a>,
    settings: &'a Settings,
    /// Variables that are left open.
    skipped: &'a [VarId],
    most_units: f64,
    hunting: Hunting,
    pace: Pace<'a>,
}

impl Job<'_> {
    /// Emits the first solutions, and splits the rest of the search.
    fn open(&self, stats: &mut Stats, emit: Emit<'_>) -> Result<Units, Stopped> {
        let mut solver = setup::solver(self.model, Purpose::Enumerate, None)?;
        solver.stop = self.settings.stop.clone();
        if !solver.propagate()? {
            return Ok(Units::default());
        }
        let size = solver.size();
        let brancher = match self.settings.divide {
            true => Brancher::on_decisions(self.model, self.skipped, &mut solver.store),
            false => Brancher::for_listing(self.model, self.skipped, &mut solver.store),
        };
        let opened = open(Search::new(solver, brancher), self, stats, emit)?;
        let Some(Opened { mut tree, mut root, work, ahead }) = opened else { return Ok(Units::default()) };
        let nodes = tree.hand_over(64);
        let wanted =
            (work / tuning::SHORT_UNIT.max(16.0 * size as f64)).min(ENOUGH_UNITS).max(work / tuning::LONG_UNIT);
        let nodes = split(&mut root, nodes, wanted.clamp(64.0, self.most_units))?;
        root.restart();
        root.report(stats);
        Ok(Units { opening: Mutex::new(Some(tree)), root: Some(root), nodes, ahead })
    }
}

/// What is left after the opening.
#[derive(Default)]
struct Units {
    /// Unit 0: the opening's search, to be resumed.
    opening: Mutex<Option<Search>>,
    /// A search at the root, unless nothing is left.
    root: Option<Search>,
    /// The other units.
    nodes: Vec<Node>,
    /// The decisions of the solutions that were emitted already, and that the units will find again.
    ahead: FxHashSet<Vec<i64>>,
}

impl Units {
    fn is_done(&self) -> bool {
        self.root.is_none()
    }

    fn len(&self) -> usize {
        1 + self.nodes.len()
    }

    /// Searches one unit, in `tree` if there is one.
    fn search(
        &self,
        unit: usize,
        tree: &mut Option<Search>,
        (stop, pace): (&Stop, Pace<'_>),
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
        let end = tree.emit_solutions(u64::MAX, width, pace, emit);
        tree.report(stats);
        Ok(end.map(drop)?)
    }
}

/// Cuts the subtrees ever finer, in order, until there are about `wanted`, or the work allowed for it is done.
fn split(tree: &mut Search, mut nodes: Vec<Node>, wanted: f64) -> Result<Vec<Node>, Stopped> {
    let until = tree.solver.store.work + (wanted * tuning::SPLIT_STEPS) as u64;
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
fn refine(tree: &mut Search, node: &Node, until: u64, parts: &mut Vec<Node>) -> Result<bool, Stopped> {
    tree.enter(node);
    loop {
        match tree.advance(until)? {
            Visit::Cut if tree.node().weight < tree.lightest => parts.push(tree.node()),
            Visit::Cut | Visit::Solution => parts.push(Node { weight: 0.0, ..tree.node() }),
            visit => return Ok(visit == Visit::Exhausted),
        }
    }
}

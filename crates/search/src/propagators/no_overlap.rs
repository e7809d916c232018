//! `NoOverlap` and `NoOverlap2d`: tasks, or rectangles, keep out of each other's way.
//!
//! A search for one schedule gets a boolean for the order of each two, to branch and learn on; a listing compares them
//! directly, in `apart`. On top of either, tasks get edge finding, and rectangles a `Cumulative` along each axis.

use bezzel_model::flat::{Relation, View};
use itertools::Itertools;

use super::apart::Task;
use super::{apart, cumulative, edge_finding, linear};
use crate::core::builder::Builder;
use crate::core::store::{Domains, Pruned, SMALL, Store, at_least};
use crate::tuning;

/// The most booleans for orders in one solver.
const MOST_ORDERS: usize = tuning::MEDIUM_TABLE;
/// The most tasks that edge finding, which is quadratic, takes on.
const MOST_EDGE_TASKS: usize = tuning::LONG_LIST;

pub(crate) fn post(builder: &mut Builder, starts: &[View], lengths: &[View]) -> Pruned {
    let tasks = Task::list(starts, lengths);
    if (3..=MOST_EDGE_TASKS).contains(&tasks.len()) && are_small(&builder.store, &tasks) {
        edge_finding::post(builder, &tasks);
    }
    post_apart(builder, vec![tasks])
}

pub(crate) fn post_2d(builder: &mut Builder, starts: [&[View]; 2], sizes: [&[View]; 2]) -> Pruned {
    let axes = [0, 1].map(|axis| Task::list(starts[axis], sizes[axis]));
    post_apart(builder, axes.to_vec())?;
    for (along, across) in [(0, 1), (1, 0)] {
        let store = &builder.store;
        if are_small(store, &axes[across]) {
            let low = axes[across].iter().map(|task| store.min(task.start)).min().unwrap_or(0);
            let high =
                axes[across].iter().map(|task| store.max(task.start) + store.max(task.length)).max().unwrap_or(0);
            let capacity = builder.constant((high - low) as i64);
            cumulative::post(builder, starts[along], sizes[along], sizes[across], capacity)?;
        }
    }
    Ok(())
}

/// Whether sums over all the tasks are far inside 64 bits.
fn are_small(store: &Store, tasks: &[Task]) -> bool {
    let limit = SMALL / tasks.len().max(1) as u64;
    tasks.iter().flat_map(|task| [task.start, task.length]).all(|view| {
        store.min(view).abs().max(store.max(view).abs()) < limit.into() && view.scale.unsigned_abs() < limit
    })
}

fn post_apart(builder: &mut Builder, axes: Vec<Vec<Task>>) -> Pruned {
    axes.iter().flatten().try_for_each(|task| builder.require(at_least(task.length, 0)))?;
    let count = axes[0].len();
    let fits = builder.orders() + count * count * axes.len() * axes.len() / 2 <= MOST_ORDERS;
    if !(builder.purpose.adds_orders() && fits && axes.iter().all(|tasks| are_small(&builder.store, tasks))) {
        apart::post(builder, axes);
        return Ok(());
    }
    for (a, b) in (0..count).tuple_combinations() {
        let ways = axes.iter().flat_map(|tasks| [(tasks[a], tasks[b]), (tasks[b], tasks[a])]).collect_vec();
        let store = &builder.store;
        if ways.iter().any(|way| store.max(way.0.start) + store.max(way.0.length) <= store.min(way.1.start)) {
            continue;
        }
        let booleans = ways[..if ways.len() == 2 { 1 } else { ways.len() }].iter();
        let mut orders = booleans.map(|way| builder.add_order(way.0.start, way.0.length, way.1.start)).collect_vec();
        match orders[..] {
            [only] => orders.push(!only),
            _ => builder.add_clause(&orders)?,
        }
        for ((first, second), order) in ways.into_iter().zip(orders) {
            linear::post_views(
                builder,
                &[(1, first.start), (1, first.length), (-1, second.start)],
                Relation::Le,
                0,
                Some(order),
            )?;
        }
    }
    Ok(())
}

//! `NoOverlap` and `NoOverlap2d`: tasks, or rectangles, keep out of each other's way.
//!
//! A search for one schedule gets a boolean for the order of each two, to branch and learn on; a listing compares them
//! directly, in `apart`. On top of either, tasks get edge finding, and rectangles a `Cumulative` along each axis.

use std::cmp::Reverse;

use bezzel_model::flat::{Lit, Relation, View};
use itertools::Itertools;

use super::apart::{self, Task};
use super::{Priority, Propagator, cumulative, linear};
use crate::general::builder::{Builder, Subscriptions};
use crate::general::store::{Domains, Pruned, SMALL, Store, at_least, at_most, event};

/// The most booleans for orders in one solver.
const MOST_ORDERS: usize = 1 << 18;
/// The most tasks that edge finding, which is quadratic, takes on.
const MOST_EDGE_TASKS: usize = 1 << 10;

pub(super) fn post(builder: &mut Builder, starts: &[View], lengths: &[View]) -> Pruned {
    let tasks = Task::list(starts, lengths);
    if (3..=MOST_EDGE_TASKS).contains(&tasks.len()) && are_small(&builder.store, &tasks) {
        let jobs = (0..tasks.len()).map(|task| Job { task, ..Job::default() }).collect_vec();
        builder.add(EdgeFinder { tasks: tasks.clone(), jobs: [jobs.clone(), jobs], finishes: Vec::new() });
    }
    post_apart(builder, vec![tasks])
}

pub(super) fn post_2d(builder: &mut Builder, starts: [&[View]; 2], sizes: [&[View]; 2]) -> Pruned {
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

/// A task's window, on a time line that runs backwards in direction 1.
#[derive(Clone, Copy, Default)]
struct Job {
    task: usize,
    release: i64,
    deadline: i64,
    length: i64,
}

/// If a task cannot run before or among a set of tasks, for want of time, it follows them all (Carlier and Pinson
/// 1989; Nuijten's quadratic sweep). A task of open length counts as its shortest self, from its start.
#[derive(Clone)]
struct EdgeFinder {
    tasks: Vec<Task>,
    /// For each direction, by descending release.
    jobs: [Vec<Job>; 2],
    /// For each job, the latest that some of those up to it, which meet the deadline at hand, are sure to finish;
    /// and the last of those.
    finishes: Vec<(i64, usize)>,
}

impl EdgeFinder {
    fn starts_from(&self, direction: usize, job: Job, time: i64) -> Lit {
        let start = self.tasks[job.task].start;
        if direction == 0 { at_least(start, time.into()) } else { at_most(start, (-time - job.length).into()) }
    }

    /// Why the jobs up to `last` that meet `deadline` run between `release(place)` and `end`.
    fn explain_set(
        &self,
        direction: usize,
        last: usize,
        deadline: i64,
        window: &dyn Fn(usize) -> (i64, i64),
        reason: &mut Vec<Lit>,
    ) {
        for (place, &job) in
            self.jobs[direction][..=last].iter().enumerate().filter(|(_, job)| job.deadline <= deadline)
        {
            let (release, end) = window(place);
            reason.push(self.starts_from(direction, job, release));
            reason.push(!self.starts_from(direction, job, end - job.length + 1));
            reason.push(at_least(self.tasks[job.task].length, job.length.into()));
        }
    }

    fn sweep(&mut self, direction: usize, deadline: i64, store: &mut Store) -> Pruned {
        let jobs = &self.jobs[direction];
        let (mut load, mut finish) = (0, (i64::MIN, 0));
        self.finishes.clear();
        for (place, job) in jobs.iter().enumerate() {
            if job.deadline <= deadline {
                load += job.length;
                finish = finish.max((job.release + load, place));
                if finish.0 > deadline {
                    let window = |_| (job.release, finish.0 - 1);
                    return store
                        .fail_because(|_, reason| self.explain_set(direction, place, deadline, &window, reason));
                }
            }
            self.finishes.push(finish);
        }
        // The sure finish of the sets that reach back beyond the job at hand, with their last job.
        let mut earlier = (i64::MIN, 0);
        for (place, &job) in jobs.iter().enumerate().rev() {
            if job.deadline <= deadline {
                earlier = earlier.max((job.release + load, place));
                load -= job.length;
                continue;
            }
            let (crowded, last) = if load > 0 { earlier.max((job.release + load, place)) } else { earlier };
            let (after, last_before) = self.finishes[last];
            if crowded > deadline - job.length && after > job.release {
                store.infer(self.starts_from(direction, job, after), |_, reason| {
                    let release = |place| jobs[if place <= last_before { last_before } else { last }].release;
                    self.explain_set(
                        direction,
                        last,
                        deadline,
                        &|place| (release(place), crowded + job.length - 1),
                        reason,
                    );
                    reason.push(self.starts_from(direction, job, jobs[last].release));
                    reason.push(at_least(self.tasks[job.task].length, job.length.into()));
                })?;
            }
        }
        Ok(())
    }
}

impl Propagator for EdgeFinder {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        self.tasks.iter().for_each(|task| subscriptions.wake_on_all(&[task.start, task.length], event::BOUNDS));
    }

    fn priority(&self) -> Priority {
        Priority::Optional
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        store.spend(3 * self.tasks.len() * self.tasks.len());
        for direction in 0..2 {
            for job in &mut self.jobs[direction] {
                let Task { start, length } = self.tasks[job.task];
                job.length = store.min(length) as i64;
                let (release, deadline) = (store.min(start) as i64, store.max(start) as i64 + job.length);
                (job.release, job.deadline) = if direction == 0 { (release, deadline) } else { (-deadline, -release) };
            }
            self.jobs[direction].sort_by_key(|job| Reverse(job.release));
            for place in 0..self.tasks.len() {
                self.sweep(direction, self.jobs[direction][place].deadline, store)?;
            }
        }
        Ok(())
    }
}

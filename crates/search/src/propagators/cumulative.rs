//! `Cumulative { starts, lengths, demands, capacity }`: the tasks that run at one time fit the capacity.
//!
//! Time-tabling: a task surely runs from its latest start to its earliest end. These parts add up to a profile, and a
//! task keeps out of the steps that have no room for it. Reasons follow Schutt, Feydy, Stuckey and Wallace (2011).
//! Tasks that each need over half the capacity also form a `NoOverlap`.

use std::cmp::Reverse;

use bezzel_model::flat::{Lit, View};
use itertools::izip;

use super::apart::Task;
use super::{energy, no_overlap};
use crate::core::builder::{Builder, Purpose, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Pruned, Store, at_least, at_most, event};

pub(crate) fn post(
    builder: &mut Builder,
    starts: &[View],
    lengths: &[View],
    demands: &[View],
    capacity: View,
) -> Pruned {
    lengths.iter().chain(demands).chain([&capacity]).try_for_each(|&view| builder.require(at_least(view, 0)))?;
    let store = &builder.store;
    let is_large = |length, demand| store.min(length) > 0 && 2 * store.min(demand) > store.max(capacity);
    let large = izip!(starts, lengths, demands).filter(|&(_, &length, &demand)| is_large(length, demand));
    let (large_starts, large_lengths): (Vec<View>, Vec<View>) = large.map(|task| (*task.0, *task.1)).unzip();
    if large_starts.len() > 1 {
        no_overlap::post(builder, &large_starts, &large_lengths)?;
    }
    let tasks: Vec<_> = Task::list(starts, lengths).into_iter().zip(demands.iter().copied()).collect();
    if builder.purpose != Purpose::Enumerate {
        energy::post(builder, &tasks, capacity);
    }
    builder.add(Cumulative { tasks, capacity, parts: Vec::new(), changes: Vec::new(), profile: Vec::new() });
    Ok(())
}

/// A load from `start` until `end`.
#[derive(Clone, Copy)]
struct Step {
    start: i128,
    end: i128,
    load: i128,
}

impl Step {
    fn covers(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

#[derive(Clone)]
struct Cumulative {
    /// Each task with its demand.
    tasks: Vec<(Task, View)>,
    capacity: View,
    /// The sure part of each task, which may be empty, and its least length.
    parts: Vec<(Step, i128)>,
    changes: Vec<(i128, i128)>,
    profile: Vec<Step>,
}

impl Cumulative {
    fn build_profile(&mut self, store: &Store) {
        self.parts.clear();
        self.changes.clear();
        for &(task, demand) in &self.tasks {
            let part = Step { start: store.max(task.start), end: task.earliest_end(store), load: store.min(demand) };
            self.parts.push((part, store.min(task.length)));
            if part.start < part.end && part.load > 0 {
                self.changes.extend([(part.start, part.load), (part.end, -part.load)]);
            }
        }
        self.changes.sort_unstable_by_key(|change| change.0);
        self.profile.clear();
        let mut load = 0;
        for pair in self.changes.windows(2) {
            load += pair[0].1;
            if load > 0 && pair[0].0 < pair[1].0 {
                self.profile.push(Step { start: pair[0].0, end: pair[1].0, load });
            }
        }
    }

    /// Why tasks other than `skipped` put at least the load of `step` on all of it. The largest are taken first.
    fn explain_load(&self, step: Step, skipped: Option<usize>, reason: &mut Vec<Lit>) {
        let covers = |&place: &usize| Some(place) != skipped && self.parts[place].0.covers(step);
        let mut covering: Vec<usize> = (0..self.tasks.len()).filter(covers).collect();
        covering.sort_by_key(|&place| Reverse(self.parts[place].0.load));
        let mut missing = step.load;
        for place in covering {
            if missing <= 0 {
                break;
            }
            let ((task, demand), (part, length)) = (self.tasks[place], self.parts[place]);
            reason.extend([at_most(task.start, step.start), at_least(task.start, step.end - length)]);
            reason.extend([at_least(task.length, length), at_least(demand, part.load.min(missing))]);
            missing -= part.load;
        }
    }

    fn push_task(&self, place: usize, capacity: i128, store: &mut Store) -> Pruned {
        let ((task, demand), (part, length)) = (self.tasks[place], self.parts[place]);
        let explain = |start, end, load, own: Lit, reason: &mut Vec<Lit>| {
            self.explain_load(Step { start, end, load: capacity + 1 - load }, Some(place), reason);
            reason.extend([own, at_least(task.length, length), at_most(self.capacity, capacity)]);
        };
        let window = Step { start: store.min(task.start), end: store.max(task.start) + length, load: 0 };
        let steps = &self.profile[self.profile.partition_point(|step| step.end <= window.start)..];
        let steps = &steps[..steps.partition_point(|step| step.start < window.end)];
        store.spend(4 + steps.len());
        let blocking = steps.iter().filter(|step| step.load + part.load > capacity && !part.covers(**step));
        for step in blocking.clone() {
            let first = (store.min(task.start) + length).min(step.end) - 1;
            if first >= step.start {
                store.infer(at_least(task.start, step.end), |_, reason| {
                    explain(first, step.end, part.load, at_least(task.start, first + 1 - length), reason);
                    reason.push(at_least(demand, part.load));
                })?;
            }
        }
        for step in blocking.rev() {
            let last = store.max(task.start).max(step.start);
            if last < step.end {
                store.infer(at_most(task.start, step.start - length), |_, reason| {
                    explain(step.start, last + 1, part.load, at_most(task.start, last), reason);
                    reason.push(at_least(demand, part.load));
                })?;
            }
        }
        if let Some(step) = steps.iter().filter(|step| part.covers(**step)).max_by_key(|step| step.load) {
            let room = capacity - step.load + part.load;
            store.infer(at_most(demand, room), |_, reason| {
                explain(step.start, step.start + 1, room + 1, at_most(task.start, step.start), reason);
                reason.push(at_least(task.start, step.start + 1 - length));
            })?;
        }
        Ok(())
    }
}

impl Propagator for Cumulative {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake(self.capacity.var, event::BOUNDS);
        for &(task, demand) in &self.tasks {
            subscriptions.wake_on_all(&[task.start, task.length, demand], event::BOUNDS);
        }
    }

    fn priority(&self) -> Priority {
        Priority::Costly
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        self.build_profile(store);
        store.spend(8 * self.tasks.len());
        let capacity = store.max(self.capacity);
        if let Some(peak) = self.profile.iter().max_by_key(|step| step.load) {
            let (middle, load) = (peak.start + (peak.end - peak.start) / 2, peak.load.min(capacity + 1));
            let point = Step { start: middle, end: middle + 1, load };
            store.infer(at_least(self.capacity, load), |_, reason| self.explain_load(point, None, reason))?;
        }
        for (place, &(task, demand)) in self.tasks.iter().enumerate() {
            let (part, length) = self.parts[place];
            let limit = at_most(self.capacity, capacity);
            if length > 0 {
                let runs = at_least(task.length, 1);
                store.infer(at_least(self.capacity, part.load), |_, reason| {
                    reason.extend([runs, at_least(demand, part.load)])
                })?;
                store.infer(at_most(demand, capacity), |_, reason| reason.extend([runs, limit]))?;
                self.push_task(place, capacity, store)?;
            } else if part.load > capacity {
                store.infer(at_most(task.length, 0), |_, reason| {
                    reason.extend([at_least(demand, capacity + 1), limit])
                })?;
            }
        }
        Ok(())
    }
}

//! Overload checking for `Cumulative`: the tasks that must run within a window fit the capacity times its length
//! (Wolf and Schrader 2006). Time-tabling cannot see this while the tasks have room to move.

use bezzel_model::flat::{Lit, View};

use super::apart::Task;
use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Pruned, Store, at_least, at_most, event};
use crate::tuning;

/// The most starts of windows that one run tries, the earliest first.
const MOST_WINDOWS: usize = tuning::SHORT_LIST / 4;
/// Times, demands and the capacity are below this, so that no energy leaves 128 bits.
const LARGEST: i128 = 1 << 40;

pub(crate) fn post(builder: &mut Builder, tasks: &[(Task, View)], capacity: View) {
    let mut views = tasks.iter().flat_map(|&(task, demand)| [task.start, task.length, demand]).chain([capacity]);
    if views.all(|view| builder.store.min(view) > -LARGEST && builder.store.max(view) < LARGEST) {
        builder.add(Energy { tasks: tasks.to_vec(), capacity, jobs: Vec::new(), releases: Vec::new() });
    }
}

/// The least of a task, and the time within which that much of it runs.
#[derive(Clone, Copy)]
struct Job {
    task: usize,
    release: i128,
    deadline: i128,
    length: i128,
    demand: i128,
}

#[derive(Clone)]
struct Energy {
    tasks: Vec<(Task, View)>,
    capacity: View,
    jobs: Vec<Job>,
    releases: Vec<i128>,
}

impl Energy {
    fn explain_window(&self, from: i128, until: i128, capacity: i128, reason: &mut Vec<Lit>) {
        reason.push(at_most(self.capacity, capacity));
        for job in self.jobs.iter().filter(|job| job.release >= from && job.deadline <= until) {
            let (Task { start, length }, demand) = self.tasks[job.task];
            reason.extend([at_least(start, from), at_most(start, until - job.length)]);
            reason.extend([at_least(length, job.length), at_least(demand, job.demand)]);
        }
    }
}

impl Propagator for Energy {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake_on_all(self.tasks.iter().map(|task| &task.0.start), event::CHANGE);
    }

    fn priority(&self) -> Priority {
        Priority::Optional
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        let job = |(task, &(Task { start, length }, demand)): (usize, &(Task, View))| {
            let (release, length, demand) = (store.min(start), store.min(length), store.min(demand));
            Job { task, release, deadline: store.max(start) + length, length, demand }
        };
        self.jobs.clear();
        self.jobs.extend(self.tasks.iter().enumerate().map(job).filter(|job| job.length > 0 && job.demand > 0));
        self.jobs.sort_unstable_by_key(|job| (job.deadline, job.task));
        self.releases.clear();
        self.releases.extend(self.jobs.iter().map(|job| job.release));
        self.releases.sort_unstable();
        self.releases.dedup();
        self.releases.truncate(MOST_WINDOWS);
        store.spend((16 + self.releases.len()) * self.jobs.len());
        let capacity = store.max(self.capacity);
        for &from in &self.releases {
            let mut energy = 0;
            for job in self.jobs.iter().filter(|job| job.release >= from) {
                energy += job.length * job.demand;
                if energy > capacity * (job.deadline - from) {
                    return store.fail_because(|_, reason| self.explain_window(from, job.deadline, capacity, reason));
                }
            }
        }
        Ok(())
    }
}

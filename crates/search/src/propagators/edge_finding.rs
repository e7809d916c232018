//! Edge finding for `NoOverlap`.
//!
//! If a task cannot run before or among a set of tasks, for want of time, it follows them all (Carlier and Pinson
//! 1989; Nuijten's quadratic sweep). A task of open length counts as its shortest self, from its start.

use std::cmp::Reverse;

use bezzel_model::flat::Lit;
use itertools::Itertools;

use super::apart::Task;
use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Pruned, Store, at_least, at_most, event};

pub(crate) fn post(builder: &mut Builder, tasks: &[Task]) {
    let jobs = (0..tasks.len()).map(|task| Job { task, ..Job::default() }).collect_vec();
    builder.add(EdgeFinder { tasks: tasks.to_vec(), jobs: [jobs.clone(), jobs], finishes: Vec::new() });
}

/// A task's window, on a time line that runs backwards in direction 1.
#[derive(Clone, Copy, Default)]
struct Job {
    task: usize,
    release: i64,
    deadline: i64,
    length: i64,
}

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

//! Boxes that must be apart: on some axis, one of each two ends before or when the other starts.
//!
//! When a box changes, it is compared with every other in O(n). If two have one way left to be apart, they take it.

use bezzel_model::flat::{Lit, View};
use itertools::Itertools;

use crate::core::builder::{Builder, Subscriptions};
use crate::core::inequality::Inequality;
use crate::core::propagator::Propagator;
use crate::core::store::{Conflict, Domains, Pruned, Store, at_least, at_most, event};

/// A box's extent on one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Task {
    pub start: View,
    pub length: View,
}

impl Task {
    pub fn list(starts: &[View], lengths: &[View]) -> Vec<Self> {
        starts.iter().zip(lengths).map(|(&start, &length)| Self { start, length }).collect()
    }

    #[inline]
    pub fn earliest_end(self, domains: &impl Domains) -> i128 {
        domains.min(self.start) + domains.min(self.length)
    }
}

pub(crate) fn post(builder: &mut Builder, axes: Vec<Vec<Task>>) {
    builder.add(Apart { axes });
}

#[derive(Clone)]
struct Apart {
    axes: Vec<Vec<Task>>,
}

impl Apart {
    /// The ways for two boxes to be apart, each as the task that comes first and the one that follows.
    #[inline]
    fn ways(&self, a: usize, b: usize) -> impl Iterator<Item = (Task, Task)> {
        self.axes.iter().flat_map(move |tasks| [(tasks[a], tasks[b]), (tasks[b], tasks[a])])
    }

    /// The only way left, with its number; or the first, if there is none.
    #[inline]
    fn last_way(&self, a: usize, b: usize, store: &Store) -> Option<(usize, (Task, Task))> {
        let left = self.ways(a, b).enumerate().filter(|(_, way)| way.0.earliest_end(store) <= store.max(way.1.start));
        left.at_most_one().ok()?.or_else(|| self.ways(a, b).enumerate().next())
    }

    /// Why no way but `number` is left.
    fn conditions(&self, a: usize, b: usize, number: usize, domains: &impl Domains) -> impl Iterator<Item = Lit> {
        let others = self.ways(a, b).enumerate().filter(move |&(other, _)| other != number);
        others.flat_map(|(_, (first, second))| {
            let too_early = at_most(second.start, first.earliest_end(domains) - 1);
            [domains.min_lit(first.start), domains.min_lit(first.length), too_early]
        })
    }

    fn separate(&self, a: usize, b: usize, store: &mut Store) -> Pruned {
        let Some((number, (first, second))) = self.last_way(a, b, store) else { return Ok(()) };
        let (start, length, next) = (store.min(first.start), store.min(first.length), store.max(second.start));
        let bounds = [at_least(first.start, start), at_least(first.length, length), at_most(second.start, next)];
        let consequences = [
            at_most(first.start, next - length),
            at_most(first.length, next - start),
            at_least(second.start, start + length),
        ];
        for (pruned, lit) in consequences.into_iter().enumerate() {
            store.infer(lit, |past, reason| {
                reason.extend(self.conditions(a, b, number, &past));
                reason.extend((0..3).filter(|&other| other != pruned).map(|other| bounds[other]));
            })?;
        }
        Ok(())
    }
}

impl Propagator for Apart {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        for (tag, task) in self.axes.iter().flat_map(|tasks| tasks.iter().enumerate()) {
            subscriptions.react(task.start.var, event::BOUNDS, tag);
            subscriptions.react(task.length.var, event::BOUNDS, tag);
        }
    }

    fn react(&mut self, changed: usize, store: &mut Store) -> Result<bool, Conflict> {
        let count = self.axes[0].len();
        store.spend(4 * count);
        (0..count).filter(|&other| other != changed).try_for_each(|other| self.separate(changed, other, store))?;
        Ok(false)
    }

    fn inequalities(&self, store: &Store, known: &mut Vec<Inequality>) {
        for (a, b) in (0..self.axes[0].len()).tuple_combinations() {
            // Tasks that are in order whatever they do move no bounds.
            let may_touch = |way: &(usize, (Task, Task))| {
                store.max(way.1.0.start) + store.max(way.1.0.length) > store.min(way.1.1.start)
            };
            if let Some((number, (first, second))) = self.last_way(a, b, store).filter(may_touch) {
                let views = [(1, first.start), (1, first.length), (-1, second.start)];
                known.push(Inequality::of_views(&views, 0, self.conditions(a, b, number, store).collect()));
            }
        }
    }
}

//! Hall intervals: when k items lie within k consecutive values, the bounds of the others leave those values.
//!
//! This is the algorithm of López-Ortiz, Quimper, Tromp and van Beek (2003), run once upwards and once downwards.

use bezzel_model::flat::{Lit, View};

use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Pruned, Store, at_least, at_most, event};

pub(crate) fn post(builder: &mut Builder, items: &[View]) {
    let order: Vec<usize> = (0..items.len()).collect();
    let orders = [[order.clone(), order.clone()], [order.clone(), order]];
    builder.add(Bounds { items: items.to_vec(), orders, ..Bounds::default() });
}

#[derive(Clone, Default)]
struct Bounds {
    items: Vec<View>,
    /// For each direction, the items by start and by end, kept because they stay nearly sorted.
    orders: [[Vec<usize>; 2]; 2],
    /// Each item's least value and the one past its greatest, and the places of those among `points`.
    intervals: Vec<[i64; 2]>,
    ranks: Vec<[usize; 2]>,
    points: Vec<i64>,
    /// The values left below each point, links over the points that have none, and links over Hall intervals.
    room: Vec<i64>,
    full: Vec<usize>,
    hall: Vec<usize>,
}

fn follow(links: &[usize], mut place: usize) -> usize {
    while links[place] > place {
        place = links[place];
    }
    place
}

fn compress(links: &mut [usize], mut place: usize, end: usize, target: usize) {
    while place != end {
        place = std::mem::replace(&mut links[place], target);
    }
}

impl Bounds {
    /// The literal that the item, turned round in direction 1, is at least `bound`.
    fn starts_from(&self, direction: usize, item: usize, bound: i64) -> Lit {
        let view = self.items[item];
        if direction == 0 { at_least(view, bound.into()) } else { at_most(view, (-bound).into()) }
    }

    /// Explains the shortest interval that starts by `latest`, ends before `end`, and has `excess` items too many.
    fn explain_interval(&self, direction: usize, latest: i64, end: i64, excess: i64, reason: &mut Vec<Lit>) -> i64 {
        let inside = self.orders[direction][0].iter().rev().filter(|&&item| self.intervals[item][1] <= end);
        let starts = inside.clone().map(|&item| self.intervals[item][0]).zip(1..);
        let mut fitting = starts.filter(|&(start, count)| start <= latest && count >= end - start + excess);
        let (start, count) = fitting.next().expect("the sweep found such an interval");
        for &item in inside.take(count as usize) {
            reason.extend([self.starts_from(direction, item, start), !self.starts_from(direction, item, end)]);
        }
        start
    }

    fn rank(&mut self, direction: usize, store: &Store) {
        self.intervals.clear();
        self.intervals.extend(self.items.iter().map(|&item| {
            let (min, max) = (store.min(item) as i64, store.max(item) as i64);
            if direction == 0 { [min, max + 1] } else { [-max, 1 - min] }
        }));
        let orders = &mut self.orders[direction];
        (0..2).for_each(|side| orders[side].sort_by_key(|&item| self.intervals[item][side]));
        self.ranks.resize(self.items.len(), [0; 2]);
        self.points.clear();
        self.points.push(self.intervals[orders[0][0]][0] - 2);
        let mut next = [0; 2];
        while let Some(&ending) = orders[1].get(next[1]) {
            let starts =
                orders[0].get(next[0]).is_some_and(|&item| self.intervals[item][0] < self.intervals[ending][1]);
            let side = usize::from(!starts);
            let item = orders[side][next[side]];
            next[side] += 1;
            if self.points.last() != Some(&self.intervals[item][side]) {
                self.points.push(self.intervals[item][side]);
            }
            self.ranks[item][side] = self.points.len() - 1;
        }
        self.points.push(self.points[self.points.len() - 1] + 2);
    }

    fn sweep(&mut self, direction: usize, store: &mut Store) -> Pruned {
        self.rank(direction, store);
        self.full.clear();
        self.full.extend((0..self.points.len()).map(|place| place.saturating_sub(1)));
        self.hall.clone_from(&self.full);
        self.room.clear();
        self.room.extend(self.full.iter().zip(&self.points).map(|(&before, point)| point - self.points[before]));
        for &item in &self.orders[direction][1] {
            let [start, end] = self.ranks[item];
            let mut point = follow(&self.full, start + 1);
            let before = self.full[point];
            self.room[point] -= 1;
            if self.room[point] == 0 {
                self.full[point] = point + 1;
                point = follow(&self.full, point + 1);
                self.full[point] = before;
            }
            compress(&mut self.full, start + 1, point, point);
            let spare = self.room[point] - (self.points[point] - self.points[end]);
            if spare < 0 {
                return store.fail_because(|_, reason| {
                    self.explain_interval(direction, i64::MAX, self.points[end], 1, reason);
                });
            }
            if self.hall[start] > start {
                let past_hall = follow(&self.hall, self.hall[start]);
                store.infer(self.starts_from(direction, item, self.points[past_hall]), |_, reason| {
                    let first = self.explain_interval(direction, self.points[start], self.points[past_hall], 0, reason);
                    reason.push(self.starts_from(direction, item, first));
                })?;
                compress(&mut self.hall, start, past_hall, past_hall);
            }
            if spare == 0 {
                let first = self.hall[end];
                compress(&mut self.hall, first, before - 1, end);
                self.hall[end] = before - 1;
            }
        }
        Ok(())
    }
}

impl Propagator for Bounds {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake_on_all(&self.items, event::BOUNDS);
    }

    fn priority(&self) -> Priority {
        Priority::Optional
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        store.spend(24 * self.items.len());
        (0..2).try_for_each(|direction| self.sweep(direction, store))
    }
}

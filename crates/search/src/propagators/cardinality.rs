//! `Cardinality { items, values, counts }`: each value occurs as often as its count says.
//!
//! A count lies between the items that have its value and those that may. When it needs all of the latter, or no more
//! than the former, the rest are decided. The counts also add up to the items that take one of the values.

use bezzel_model::flat::{Lit, Relation, View};
use itertools::Itertools;

use super::linear;
use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Past, Pruned, SMALL, Store, Why, event};

pub(crate) fn post(builder: &mut Builder, items: &[View], values: &[i64], counts: &[View]) -> Pruned {
    let total = items.len() as i64;
    counts.iter().try_for_each(|&count| builder.require_range(count, 0, total))?;
    let (values, counts): (Vec<i64>, Vec<View>) = values.iter().copied().zip(counts.iter().copied()).sorted().unzip();
    let store = &builder.store;
    let is_named = |item: View, value| values.binary_search(&item.at(value)).is_ok();
    let is_run = values.windows(2).all(|pair| pair[0] + 1 == pair[1]);
    let is_closed = items.iter().all(|&item| {
        (is_run && is_named(item, store.lo(item.var)) && is_named(item, store.hi(item.var)))
            || store.values(item.var).all(|value| is_named(item, value))
    });
    if counts.iter().all(|count| count.scale.unsigned_abs() < SMALL / counts.len() as u64) {
        let relation = if is_closed { Relation::Eq } else { Relation::Le };
        let terms = counts.iter().map(|&count| (1, count)).collect_vec();
        linear::post_views(builder, &terms, relation, total.into(), None)?;
    }
    builder.add(Cardinality { items: items.to_vec(), tallies: vec![[0; 2]; values.len()], values, counts });
    Ok(())
}

#[derive(Clone)]
struct Cardinality {
    items: Vec<View>,
    /// Ascending.
    values: Vec<i64>,
    counts: Vec<View>,
    /// For each value, the items that have it and those that may.
    tallies: Vec<[i64; 2]>,
}

/// Hints are a kind, in two bits, and the place of a value.
const COUNT_RAISED: usize = 0;
const COUNT_LOWERED: usize = 1;
const FULL: usize = 2;
const SHORT: usize = 3;

impl Cardinality {
    fn tally(&mut self, store: &mut Store) {
        self.tallies.fill([0; 2]);
        for &item in &self.items {
            let (min, max, is_fixed) = (store.min(item) as i64, store.max(item) as i64, store.is_fixed(item.var));
            let first = self.values.partition_point(|&value| value < min);
            let within = self.values[first..].iter().take_while(|&&value| value <= max);
            for (tally, &value) in self.tallies[first..].iter_mut().zip(within) {
                store.spend(1);
                tally[0] += i64::from(is_fixed);
                tally[1] += i64::from(store.has(item, value));
            }
        }
    }
}

impl Propagator for Cardinality {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake_on_all(&self.items, event::CHANGE);
        subscriptions.wake_on_all(&self.counts, event::BOUNDS);
    }

    fn priority(&self) -> Priority {
        Priority::Costly
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        self.tally(store);
        store.spend(2 * (self.items.len() + self.values.len()));
        for (place, (&value, &count)) in self.values.iter().zip(&self.counts).enumerate() {
            let [sure, possible] = self.tallies[place].map(i128::from);
            let why = |kind| Why::at(place, kind);
            store.set_min(count, sure, why(COUNT_RAISED))?;
            store.set_max(count, possible, why(COUNT_LOWERED))?;
            let is_full = store.max(count) == sure;
            if sure < possible && (is_full || store.min(count) == possible) {
                store.spend(self.items.len());
                for &item in &self.items {
                    if store.is_fixed(item.var) || !store.has(item, value) {
                        continue;
                    }
                    if is_full {
                        store.exclude(item, value, why(FULL))?;
                    } else {
                        store.set(item.equals(value), why(SHORT))?;
                    }
                }
            }
        }
        Ok(())
    }

    fn explain(&mut self, _: Option<Lit>, hint: usize, past: Past<'_>, reason: &mut Vec<Lit>) {
        let (place, kind) = Why::split(hint);
        let (value, count) = (self.values[place], self.counts[place]);
        let wants_takers = kind == COUNT_RAISED || kind == FULL;
        let decided = self.items.iter().map(|item| if wants_takers { item.equals(value) } else { !item.equals(value) });
        reason.extend(decided.filter(|&lit| past.is_true(lit)));
        match kind {
            FULL => reason.push(past.max_lit(count)),
            SHORT => reason.push(past.min_lit(count)),
            _ => {}
        }
    }
}

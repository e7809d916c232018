//! `CountDistinct { items, count }`: the items hold `count` different values.
//!
//! The count is at least the values taken, plus a greedy set of open items that share no value with those or with
//! each other. It is at most the values taken, plus one for each item that can bring a new one. When either limit is
//! reached, the open items are kept to the old values, or to new ones (Bessière et al. 2006).

use bezzel_model::flat::{Lit, View};

use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Past, Pruned, Store, at_least, at_most, event};

pub(crate) fn post(builder: &mut Builder, items: &[View], count: View) -> Pruned {
    let store = &builder.store;
    let hulls = items.iter().map(|&item| (store.min(item) as i64, store.max(item) as i64));
    let most = bezzel_model::Domain::from_ranges(hulls).size().min(items.len() as u128);
    builder.require_range(count, items.len().min(1) as i64, most as i64)?;
    builder.add(CountDistinct { items: items.to_vec(), count, taken: Vec::new(), open: Vec::new(), apart: Vec::new() });
    Ok(())
}

#[derive(Clone)]
struct CountDistinct {
    items: Vec<View>,
    count: View,
    /// The values of the fixed items, ascending, each with one of its items.
    taken: Vec<(i64, View)>,
    open: Vec<View>,
    /// Open items that can take none of `taken`, and whose bounds don't meet.
    apart: Vec<View>,
}

impl CountDistinct {
    fn is_taken(&self, value: i64) -> bool {
        self.taken.binary_search_by_key(&value, |taken| taken.0).is_ok()
    }

    fn may_be_new(&self, store: &Store, item: View) -> bool {
        store.values(item.var).any(|value| !self.is_taken(item.at(value)))
    }

    fn explain_least(&self, past: Past<'_>, reason: &mut Vec<Lit>) {
        reason.extend(self.taken.iter().map(|taken| past.value_lit(taken.1.var)));
        self.apart.iter().for_each(|item| past.describe(item.var, reason));
    }

    /// The items that are not `open` have only values that are taken.
    fn explain_most(&self, past: Past<'_>, reason: &mut Vec<Lit>) {
        for item in self.items.iter().filter(|item| self.open.binary_search(item).is_err()) {
            past.confine(item.var, |value| self.is_taken(item.at(value)), reason);
        }
    }

    fn keep_to_taken(&self, store: &mut Store) -> Pruned {
        let why = store.because(|past, reason| {
            self.explain_least(past, reason);
            reason.push(past.max_lit(self.count));
        });
        for &item in &self.open {
            store.set_min(item, self.taken[0].0.into(), why)?;
            store.set_max(item, self.taken[self.taken.len() - 1].0.into(), why)?;
            if store.is_dense(item.var) {
                let new: Vec<i64> = store.values(item.var).filter(|&value| !self.is_taken(item.at(value))).collect();
                new.into_iter().try_for_each(|value| store.remove(item.var, value, why))?;
            }
        }
        Ok(())
    }
}

impl Propagator for CountDistinct {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake_on_all(self.items.iter().chain([&self.count]), event::CHANGE);
    }

    fn priority(&self) -> Priority {
        Priority::Costly
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        self.taken.clear();
        self.taken.extend(self.items.iter().filter_map(|&item| Some((store.value(item)?, item))));
        self.taken.sort_unstable();
        self.taken.dedup_by_key(|taken| taken.0);
        let mut open = std::mem::take(&mut self.open);
        open.clear();
        open.extend(self.items.iter().filter(|&&item| self.may_be_new(store, item)));
        open.sort_by_key(|&item| store.max(item));
        store.spend(8 * self.items.len() + open.len() * self.taken.len());
        self.apart.clear();
        for &item in &open {
            if self.apart.last().is_none_or(|&last| store.max(last) < store.min(item))
                && !self.taken.iter().any(|taken| store.has(item, taken.0))
            {
                self.apart.push(item);
            }
        }
        open.sort_unstable();
        self.open = open;

        let (least, most) =
            ((self.taken.len() + self.apart.len()) as i128, (self.taken.len() + self.open.len()) as i128);
        store.infer(at_least(self.count, least), |past, reason| self.explain_least(past, reason))?;
        store.infer(at_most(self.count, most), |past, reason| self.explain_most(past, reason))?;
        if self.open.is_empty() || self.taken.is_empty() {
            Ok(())
        } else if store.max(self.count) == self.taken.len() as i128 {
            self.keep_to_taken(store)
        } else if store.min(self.count) == most {
            let why = store.because(|past, reason| {
                self.explain_most(past, reason);
                reason.push(past.min_lit(self.count));
            });
            self.open
                .iter()
                .try_for_each(|&item| self.taken.iter().try_for_each(|taken| store.exclude(item, taken.0, why)))
        } else {
            Ok(())
        }
    }
}

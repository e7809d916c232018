//! `Count { lits, min, max }`: from `min` to `max` of the literals hold.
//!
//! It is two limits of the form "at most so many hold", one on the literals and one on their negations. Each counts
//! its true literals as they come, in O(1), and makes the rest false once it is full.

use bezzel_model::flat::Lit;
use itertools::Itertools;

use super::bounds::events_that_satisfy;
use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::Propagator;
use crate::core::store::{Conflict, Domains, Past, Pruned, Slot, Store, Why};

pub(crate) fn post(builder: &mut Builder, lits: &[Lit], min: usize, max: usize) -> Pruned {
    let Some(most_false) = lits.len().checked_sub(min).filter(|_| min <= max) else { return builder.reject() };
    post_at_most(builder, lits.to_vec(), max)?;
    post_at_most(builder, lits.iter().map(|&lit| !lit).collect(), most_false)
}

fn post_at_most(builder: &mut Builder, mut lits: Vec<Lit>, limit: usize) -> Pruned {
    let store = &mut builder.store;
    let Some(limit) = limit.checked_sub(lits.iter().filter(|&&lit| store.is_true(lit)).count()) else {
        return builder.reject();
    };
    lits.retain(|&lit| !store.is_true(lit) && !store.is_false(lit));
    if limit >= lits.len() {
        Ok(())
    } else if limit == 0 {
        lits.iter().try_for_each(|&lit| builder.require(!lit))
    } else if limit + 1 == lits.len() {
        builder.add_clause(&lits.iter().map(|&lit| !lit).collect_vec())
    } else {
        let count = store.add_slots([0]);
        let order = (0..lits.len() as u32).collect_vec();
        builder.add(AtMost { lits, limit, count, places: order.clone(), order });
        Ok(())
    }
}

#[derive(Clone)]
struct AtMost {
    lits: Vec<Lit>,
    limit: usize,
    /// The first `count` of `order` are the literals that are known to be true. `places` is the inverse of `order`.
    count: Slot,
    order: Vec<u32>,
    places: Vec<u32>,
}

impl Propagator for AtMost {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        for (tag, &lit) in self.lits.iter().enumerate() {
            subscriptions.react(lit.var, events_that_satisfy(lit), tag);
        }
    }

    fn react(&mut self, tag: usize, store: &mut Store) -> Result<bool, Conflict> {
        let (count, place) = (store.slot(self.count) as usize, self.places[tag] as usize);
        if !store.is_true(self.lits[tag]) || place < count {
            return Ok(false);
        }
        self.order.swap(count, place);
        self.places[self.order[place] as usize] = place as u32;
        self.places[tag] = count as u32;
        store.set_slot(self.count, count as u64 + 1);
        if count + 1 == self.limit {
            store.spend(self.lits.len());
            for &other in &self.order[self.limit..] {
                store.set(!self.lits[other as usize], Why::hint(0))?;
            }
        }
        Ok(false)
    }

    fn explain(&mut self, _: Option<Lit>, _: usize, _: Past<'_>, reason: &mut Vec<Lit>) {
        reason.extend(self.order[..self.limit].iter().map(|&tag| self.lits[tag as usize]));
    }
}

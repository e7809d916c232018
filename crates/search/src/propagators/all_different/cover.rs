//! As many different items as there are values: each value needs an item, so one that has one place left takes it.
//!
//! Up to 64 values are checked together, in one pass over the items. Of more, each watches two of its places.
//! A solver that learns gets a clause for each value instead.

use bezzel_model::flat::{Lit, View};
use itertools::Itertools;

use super::Span;
use crate::core::builder::{Builder, Purpose, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Conflict, Domains, Past, Pruned, Slot, Store, Why, event, set_bits};
use crate::tuning;

/// The most items whose values get clauses.
const MOST_FOR_CLAUSES: usize = tuning::MEDIUM_LIST;

/// Posts it if every value must be used, and says whether that is so.
pub(crate) fn post(builder: &mut Builder, items: &[View], span: Span) -> Result<bool, Conflict> {
    let union = |word| items.iter().fold(0, |union, &item| union | builder.store.window(item, span.value(word, 0)));
    let count = (0..span.words).map(|word| union(word).count_ones() as usize).sum::<usize>();
    let values = (0..span.words).flat_map(|word| set_bits(union(word)).map(move |bit| span.value(word, bit)));
    if count < items.len() {
        builder.reject()?;
    } else if count > items.len() {
        return Ok(false);
    } else if builder.purpose == Purpose::Learn && count <= MOST_FOR_CLAUSES {
        for value in values.collect_vec() {
            builder.add_clause(&takers(items, value).collect_vec())?;
        }
    } else if span.words == 1 {
        let values = union(0);
        builder.add(InOneWord { items: items.to_vec(), start: span.start, values });
    } else {
        let needs = values.enumerate().map(|(place, value)| (value, [place, (place + 1) % count])).collect();
        let open = builder.store.add_slots([count as u64]);
        builder.add(Watched { items: items.to_vec(), start: span.start, needs, open });
    }
    Ok(true)
}

/// For each item, the literal that it is `value`.
fn takers(items: &[View], value: i64) -> impl Iterator<Item = Lit> {
    items.iter().map(move |item| Lit::equals(item.var, (value - item.offset) * item.scale))
}

fn explain(items: &[View], value: i64, lit: Option<Lit>, reason: &mut Vec<Lit>) {
    reason.extend(takers(items, value).filter(|&taker| Some(taker) != lit).map(|taker| !taker));
}

#[derive(Clone)]
struct InOneWord {
    items: Vec<View>,
    start: i64,
    values: u64,
}

impl Propagator for InOneWord {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake_on_all(&self.items, event::CHANGE);
    }

    fn priority(&self) -> Priority {
        Priority::Costly
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        store.spend(self.items.len());
        let (mut once, mut settled) = (0, 0);
        for &item in &self.items {
            let window = store.window(item, self.start);
            settled |= window & (once | u64::from(store.is_fixed(item.var)).wrapping_neg());
            once |= window;
        }
        if let Some(bit) = set_bits(self.values & !once).next() {
            return store.fail(Why::hint(bit));
        }
        let mut lonely = once & !settled;
        for &item in &self.items {
            if lonely == 0 {
                break;
            }
            if let Some(bit) = set_bits(store.window(item, self.start) & lonely).next() {
                lonely &= !(1 << bit);
                store.fix(item.var, (self.start + bit as i64 - item.offset) * item.scale, Why::hint(bit))?;
            }
        }
        Ok(())
    }

    fn explain(&mut self, lit: Option<Lit>, bit: usize, _: Past<'_>, reason: &mut Vec<Lit>) {
        explain(&self.items, self.start + bit as i64, lit, reason);
    }
}

#[derive(Clone)]
struct Watched {
    items: Vec<View>,
    start: i64,
    /// Each value with two items that could take it when last seen. Those from `open` on are taken.
    needs: Vec<(i64, [usize; 2])>,
    open: Slot,
}

impl Propagator for Watched {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake_on_all(&self.items, event::CHANGE);
    }

    fn priority(&self) -> Priority {
        Priority::Costly
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        let mut open = store.slot(self.open) as usize;
        store.spend(2 * open);
        'values: for place in (0..open).rev() {
            let (value, watched) = &mut self.needs[place];
            for side in 0..2 {
                if store.has(self.items[watched[side]], *value) {
                    continue;
                }
                let (lost, kept) = (watched[side], watched[1 - side]);
                let mut others = (lost..self.items.len()).chain(0..lost).filter(|&other| other != kept);
                let found = others.find(|&other| {
                    store.spend(1);
                    store.has(self.items[other], *value)
                });
                if let Some(other) = found {
                    watched[side] = other;
                    continue;
                }
                let (taker, why) = (self.items[kept], Why::hint((*value - self.start) as usize));
                store.fix(taker.var, (*value - taker.offset) * taker.scale, why)?;
                open -= 1;
                self.needs.swap(place, open);
                continue 'values;
            }
        }
        store.set_slot(self.open, open as u64);
        Ok(())
    }

    fn explain(&mut self, lit: Option<Lit>, place: usize, _: Past<'_>, reason: &mut Vec<Lit>) {
        explain(&self.items, self.start + place as i64, lit, reason);
    }
}

//! `Inverse { forward, backward }`: `forward[i] == j` exactly when `backward[j] == i`.
//!
//! A change to an item is carried to the other list at once, for each value that it has lost. The items of a list are also all different.

use bezzel_model::flat::{Lit, View};

use super::all_different;
use crate::core::builder::{Builder, Purpose, Subscriptions};
use crate::core::propagator::Propagator;
use crate::core::store::{Conflict, Domains, Past, Pruned, Slot, Store, Why, event, set_bits};

pub(crate) fn post(builder: &mut Builder, forward: &[View], backward: &[View]) -> Pruned {
    if forward.len() != backward.len() {
        return builder.reject();
    }
    for &item in forward.iter().chain(backward) {
        builder.require_range(item, 0, forward.len() as i64 - 1)?;
    }
    let (length, words) = (forward.len(), forward.len().div_ceil(64));
    let all_values = (0..words).map(|word| u64::MAX >> (64 * (word + 1)).saturating_sub(length));
    let uncarried = builder.store.add_slots((0..2 * length).flat_map(|_| all_values.clone()));
    builder.add(Inverse { lists: [forward.to_vec(), backward.to_vec()], uncarried });
    if builder.purpose == Purpose::Enumerate { Ok(()) } else { all_different::post(builder, forward, None) }
}

#[derive(Clone)]
struct Inverse {
    lists: [Vec<View>; 2],
    /// For each tag, the values whose loss has not been carried over.
    uncarried: Slot,
}

impl Propagator for Inverse {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        for (side, list) in self.lists.iter().enumerate() {
            (0..).zip(list).for_each(|(place, item)| subscriptions.react(item.var, event::CHANGE, place * 2 + side));
        }
    }

    fn react(&mut self, tag: usize, store: &mut Store) -> Result<bool, Conflict> {
        let (place, side) = (tag / 2, tag % 2);
        let (item, others) = (self.lists[side][place], &self.lists[1 - side]);
        let words = others.len().div_ceil(64);
        if let Some(value) = store.value(item) {
            store.set(others[value as usize].equals(place as i64), Why::hint(tag))?;
        }
        for word in 0..words {
            let (slot, start) = (self.uncarried.at(tag * words + word), 64 * word as i64);
            let had = store.slot(slot);
            let lost = match store.is_shifted_bitset(item) {
                true => had & !store.window(item, start),
                false => {
                    set_bits(had).fold(0, |lost, bit| lost | u64::from(!store.has(item, start + bit as i64)) << bit)
                }
            };
            store.spend(4 + 2 * lost.count_ones() as usize);
            if lost != 0 {
                store.set_slot(slot, had ^ lost);
            }
            for value in set_bits(lost).map(|bit| start + bit as i64) {
                let other = others[value as usize];
                if store.has(other, place as i64) {
                    store.infer(!other.equals(place as i64), |_, reason| reason.push(!item.equals(value)))?;
                }
            }
        }
        Ok(false)
    }

    fn explain(&mut self, _: Option<Lit>, tag: usize, past: Past<'_>, reason: &mut Vec<Lit>) {
        reason.push(past.value_lit(self.lists[tag % 2][tag / 2].var));
    }
}

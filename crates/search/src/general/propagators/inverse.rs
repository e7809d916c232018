//! `Inverse { forward, backward }`: `forward[i] == j` exactly when `backward[j] == i`.
//!
//! A change to an item is carried to the other list at once, in O(n). The items of a list are also all different.

use bezzel_model::flat::{Lit, View};

use super::{Propagator, all_different};
use crate::general::builder::{Builder, Purpose, Subscriptions};
use crate::general::store::{Conflict, Domains, Past, Pruned, Store, Why, event};

pub(super) fn post(builder: &mut Builder, forward: &[View], backward: &[View]) -> Pruned {
    if forward.len() != backward.len() {
        return builder.reject();
    }
    for &item in forward.iter().chain(backward) {
        builder.require_range(item, 0, forward.len() as i64 - 1)?;
    }
    builder.add(Inverse { lists: [forward.to_vec(), backward.to_vec()] });
    if builder.purpose == Purpose::Enumerate { Ok(()) } else { all_different::post(builder, forward, None) }
}

#[derive(Clone)]
struct Inverse {
    lists: [Vec<View>; 2],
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
        store.spend(others.len());
        if let Some(value) = store.value(item) {
            store.set(others[value as usize].equals(place as i64), Why::hint(tag))?;
        }
        for (value, &other) in (0..).zip(others) {
            if !store.has(item, value) && store.has(other, place as i64) {
                store.infer(!other.equals(place as i64), |_, reason| reason.push(!item.equals(value)))?;
            }
        }
        Ok(false)
    }

    fn explain(&mut self, _: Option<Lit>, tag: usize, past: Past<'_>, reason: &mut Vec<Lit>) {
        reason.push(past.value_lit(self.lists[tag % 2][tag / 2].var));
    }
}

//! `Maximum { items, result }`: the greatest item is `result`.
//!
//! On bounds: no item is above the result, and the last item that can reach the result must.

use bezzel_model::flat::{Lit, View};

use super::bounds::translate;
use crate::core::builder::{Builder, Subscriptions};
use crate::core::inequality::Inequality;
use crate::core::propagator::Propagator;
use crate::core::store::{Conflict, Domains, Past, Pruned, Store, Why, at_least, event};

pub(crate) fn post(builder: &mut Builder, items: &[View], result: View) -> Pruned {
    builder.add(Maximum { items: items.to_vec(), result, reaching: [0, items.len() - 1] });
    Ok(())
}

#[derive(Clone)]
struct Maximum {
    items: Vec<View>,
    result: View,
    /// An item that could reach the result's greatest value when last seen, and another that could reach its least.
    /// While they still can, a change to an item costs O(1).
    reaching: [usize; 2],
}

/// Hints are a kind, in two bits, and an item.
const RESULT_RAISED: usize = 0;
const RESULT_LOWERED: usize = 1;
const ITEM_LOWERED: usize = 2;

impl Propagator for Maximum {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        self.items.iter().enumerate().for_each(|(tag, item)| subscriptions.react(item.var, event::BOUNDS, tag));
        subscriptions.wake(self.result.var, event::BOUNDS);
    }

    fn react(&mut self, tag: usize, store: &mut Store) -> Result<bool, Conflict> {
        store.set_min(self.result, store.min(self.items[tag]), Why::at(tag, RESULT_RAISED))?;
        let [first, second] = self.reaching;
        Ok(first == second
            || store.max(self.items[first]) < store.max(self.result)
            || store.max(self.items[second]) < store.min(self.result))
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        store.spend(2 * self.items.len());
        let (least, most) = (store.min(self.result), store.max(self.result));
        // Ties go to late items, which the search tends to fix last.
        let mut best = [(i128::MIN, 0); 2];
        for (place, &item) in self.items.iter().enumerate() {
            store.set_max(item, most, Why::at(place, ITEM_LOWERED))?;
            let reach = (store.max(item), place);
            best = [best[0].max(reach), best[1].max(best[0].min(reach))];
        }
        self.reaching = [best[0].1, best[1].1];
        store.set_max(self.result, best[0].0, Why::hint(RESULT_LOWERED))?;
        if best[1].0 < least {
            store.infer(at_least(self.items[best[0].1], least), |_, reason| {
                let others = self.items.iter().enumerate().filter(|&(place, _)| place != best[0].1);
                reason.extend(others.map(|(_, &other)| !at_least(other, least)));
                reason.push(at_least(self.result, least));
            })?;
        }
        Ok(())
    }

    fn explain(&mut self, lit: Option<Lit>, hint: usize, _: Past<'_>, reason: &mut Vec<Lit>) {
        let (place, kind) = Why::split(hint);
        let (Some(lit), item) = (lit, self.items[place]) else { return };
        match kind {
            RESULT_RAISED => reason.push(translate(lit, self.result, item)),
            RESULT_LOWERED => reason.extend(self.items.iter().map(|&item| translate(lit, self.result, item))),
            _ => reason.push(translate(lit, item, self.result)),
        }
    }

    fn inequalities(&self, store: &Store, known: &mut Vec<Inequality>) {
        known.extend(self.items.iter().map(|&item| Inequality::of_views(&[(1, item), (-1, self.result)], 0, vec![])));
        let least = store.min(self.result);
        let (reaching, short): (Vec<View>, Vec<View>) = self.items.iter().partition(|&&item| store.max(item) >= least);
        if let [only] = reaching[..] {
            let conditions = short.iter().map(|&item| !at_least(item, least)).chain([at_least(self.result, least)]);
            known.push(Inequality::of_views(&[(1, self.result), (-1, only)], 0, conditions.collect()));
        }
    }
}

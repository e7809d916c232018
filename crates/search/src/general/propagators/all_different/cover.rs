//! As many different items as there are values: each value needs an item, so one that has one place left takes it.

use bezzel_model::flat::{Lit, View};

use super::Span;
use crate::general::builder::{Builder, Subscriptions};
use crate::general::propagators::{Priority, Propagator};
use crate::general::store::{Domains, Past, Pruned, Store, Why, event, set_bits};

pub(super) fn post(builder: &mut Builder, items: &[View], span: Span) -> Pruned {
    let union = |word| items.iter().fold(0, |union, &item| union | builder.store.window(item, span.value(word, 0)));
    let values: Vec<u64> = (0..span.words).map(union).collect();
    let count = values.iter().map(|word| word.count_ones() as usize).sum::<usize>();
    if count < items.len() {
        return builder.reject();
    }
    if count == items.len() {
        builder.add(Cover { items: items.to_vec(), span, values });
    }
    Ok(())
}

#[derive(Clone)]
struct Cover {
    items: Vec<View>,
    span: Span,
    values: Vec<u64>,
}

impl Propagator for Cover {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake_on_all(&self.items, event::CHANGE);
    }

    fn priority(&self) -> Priority {
        Priority::Costly
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        store.spend(self.items.len() * self.span.words);
        for (word, &needed) in self.values.iter().enumerate() {
            let start = self.span.value(word, 0);
            let (mut once, mut settled) = (0, 0);
            for &item in &self.items {
                let window = store.window(item, start);
                settled |= window & if store.is_fixed(item.var) { u64::MAX } else { once };
                once |= window;
            }
            if let Some(bit) = set_bits(needed & !once).next() {
                return store.fail(Why::hint(word * 64 + bit));
            }
            let mut lonely = once & !settled;
            for &item in &self.items {
                if lonely == 0 {
                    break;
                }
                if let Some(bit) = set_bits(store.window(item, start) & lonely).next() {
                    lonely &= !(1 << bit);
                    store.set(item.equals(start + bit as i64), Why::hint(word * 64 + bit))?;
                }
            }
        }
        Ok(())
    }

    fn explain(&mut self, lit: Option<Lit>, place: usize, _: Past<'_>, reason: &mut Vec<Lit>) {
        let value = self.span.value(0, place);
        let takers = self.items.iter().map(|item| Lit::equals(item.var, (value - item.offset) * item.scale));
        reason.extend(takers.filter(|&taker| Some(taker) != lit).map(|taker| !taker));
    }
}

//! All Hall sets: when k items have only k values among them, no other item can take one (Régin 1994).
//!
//! The open items are matched to values. From an item, follow its values to their items, and so on: if that meets no
//! free value, the items met are a Hall set. The domains are rows of bits, so a step is one OR.

use bezzel_model::flat::{Lit, View};

use super::Span;
use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Past, Pruned, Store, event, set_bits};

const FREE: usize = usize::MAX;

pub(crate) fn post(builder: &mut Builder, items: &[View], span: Span) {
    builder.add(Matching {
        items: items.to_vec(),
        span,
        rows: vec![0; items.len() * span.words],
        mates: vec![FREE; items.len()],
        owners: vec![FREE; span.words * 64],
        open: Vec::new(),
        tight: Vec::new(),
        met: Vec::new(),
        reached: vec![0; span.words],
        parents: vec![0; items.len()],
    });
}

#[derive(Clone)]
struct Matching {
    items: Vec<View>,
    span: Span,
    rows: Vec<u64>,
    /// The matching, from items to values and back. It is kept between runs, as a guess.
    mates: Vec<usize>,
    owners: Vec<usize>,
    open: Vec<usize>,
    /// The open items that lie in some Hall set that is not dealt with.
    tight: Vec<usize>,
    /// The items and values that the last walk met, and the item from which it met each.
    met: Vec<usize>,
    reached: Vec<u64>,
    parents: Vec<usize>,
}

fn has(set: &[u64], value: usize) -> bool {
    set[value / 64] >> (value % 64) & 1 != 0
}

fn meet(a: &[u64], b: &[u64]) -> bool {
    a.iter().zip(b).any(|(a, b)| a & b != 0)
}

impl Matching {
    fn row(&self, item: usize) -> &[u64] {
        &self.rows[item * self.span.words..][..self.span.words]
    }

    /// Walks from `first` until it meets a free value, which it returns with the item that has it.
    fn walk(&mut self, first: usize) -> Option<(usize, usize)> {
        self.reached.fill(0);
        self.met.clear();
        self.met.push(first);
        let mut next = 0;
        while let Some(&item) = self.met.get(next) {
            next += 1;
            for word in 0..self.span.words {
                let fresh = self.row(item)[word] & !self.reached[word];
                self.reached[word] |= fresh;
                for value in set_bits(fresh).map(|bit| word * 64 + bit) {
                    match self.owners[value] {
                        FREE => return Some((item, value)),
                        owner if owner == first => {}
                        owner => {
                            self.parents[owner] = item;
                            self.met.push(owner);
                        }
                    }
                }
            }
        }
        None
    }

    /// Drops from `tight` the items from which a walk reaches one of the values in `reached`, which grow.
    fn drop_reaching(&mut self) {
        loop {
            let before = self.tight.len();
            self.tight.retain(|&item| {
                let reaches = meet(&self.rows[item * self.span.words..][..self.span.words], &self.reached);
                self.reached[self.mates[item] / 64] |= u64::from(reaches) << (self.mates[item] % 64);
                !reaches
            });
            if self.tight.len() == before {
                return;
            }
        }
    }

    /// Why the items that the last walk met have no values but those that it reached.
    fn confine_met(&self, past: Past<'_>, reason: &mut Vec<Lit>) {
        // Values that went before this was posted may lie outside the span.
        let is_reached = |value: i64| {
            let place = value.checked_sub(self.span.start).and_then(|place| usize::try_from(place).ok());
            place.is_some_and(|place| place < 64 * self.span.words && has(&self.reached, place))
        };
        for item in self.met.iter().map(|&item| self.items[item]) {
            past.confine(item.var, |value| is_reached(item.at(value)), reason);
        }
    }

    fn match_all(&mut self, store: &mut Store) -> Pruned {
        self.open.clear();
        for (item, &view) in self.items.iter().enumerate() {
            let (row, is_open) =
                (&mut self.rows[item * self.span.words..][..self.span.words], !store.is_fixed(view.var));
            if is_open {
                row.iter_mut().zip(0..).for_each(|(bits, word)| *bits = store.window(view, self.span.value(word, 0)));
                self.open.push(item);
            }
            if self.mates[item] != FREE && !(is_open && has(row, self.mates[item])) {
                self.owners[std::mem::replace(&mut self.mates[item], FREE)] = FREE;
            }
        }
        store.spend(self.items.len() + 6 * self.open.len() * self.span.words);
        for place in 0..self.open.len() {
            if self.mates[self.open[place]] == FREE {
                let Some((mut item, mut value)) = self.walk(self.open[place]) else {
                    return store.fail_because(|past, reason| self.confine_met(past, reason));
                };
                while value != FREE {
                    self.owners[value] = item;
                    (value, item) = (std::mem::replace(&mut self.mates[item], value), self.parents[item]);
                }
            }
        }
        Ok(())
    }
}

impl Propagator for Matching {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake_on_all(&self.items, event::CHANGE);
    }

    fn priority(&self) -> Priority {
        Priority::Optional
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        self.match_all(store)?;
        self.reached.fill(u64::MAX);
        self.open.iter().for_each(|&item| self.reached[self.mates[item] / 64] ^= 1 << (self.mates[item] % 64));
        self.tight.clone_from(&self.open);
        self.drop_reaching();
        while let Some(&first) = self.tight.last() {
            self.walk(first);
            store.spend(2 * self.open.len() * self.span.words);
            let mut stored = None;
            for &item in &self.open {
                if !has(&self.reached, self.mates[item]) && meet(self.row(item), &self.reached) {
                    let why =
                        *stored.get_or_insert_with(|| store.because(|past, reason| self.confine_met(past, reason)));
                    for (word, &taken) in self.reached.iter().enumerate() {
                        self.rows[item * self.span.words + word] &= !taken;
                        store.remove_window(self.items[item], self.span.value(word, 0), taken, why)?;
                    }
                }
            }
            self.reached.fill(0);
            self.reached[self.mates[first] / 64] = 1 << (self.mates[first] % 64);
            self.drop_reaching();
        }
        Ok(())
    }
}

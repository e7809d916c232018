//! `Lexicographic { left, right, strict }`: `left` comes first, or may be equal.
//!
//! At the first place where the two can still differ, `left` is at most `right`, and less if the rest is sure to
//! come out the wrong way (Frisch et al. 2002).

use bezzel_model::flat::{Lit, View};

use crate::core::builder::{Builder, Subscriptions};
use crate::core::inequality::Inequality;
use crate::core::propagator::Propagator;
use crate::core::store::{Domains, Pruned, Store, at_least, at_most, event};

pub(crate) fn post(builder: &mut Builder, left: &[View], right: &[View], strict: bool) -> Pruned {
    let strict = left.len() > right.len() || (strict && left.len() == right.len());
    let pairs: Vec<_> = left.iter().copied().zip(right.iter().copied()).filter(|(a, b)| a != b).collect();
    if pairs.is_empty() && strict {
        return builder.reject();
    }
    builder.add(Lexicographic { pairs, strict });
    Ok(())
}

#[derive(Clone)]
struct Lexicographic {
    pairs: Vec<(View, View)>,
    strict: bool,
}

/// At `place`, `left + gap <= right`, because of the places before `end`.
struct Decider {
    place: usize,
    gap: i128,
    end: usize,
}

impl Lexicographic {
    fn decider(&self, store: &Store) -> Option<Decider> {
        let lead = |place: usize| store.min(self.pairs[place].0) - store.max(self.pairs[place].1);
        let count = self.pairs.len();
        let place = (0..count).find(|&place| lead(place) != 0).or(count.checked_sub(1))?;
        Some(match (place + 1..count).find(|&later| lead(later) != 0) {
            Some(later) if lead(later) > 0 => Decider { place, gap: 1, end: later + 1 },
            None if self.strict => Decider { place, gap: 1, end: count },
            _ => Decider { place, gap: 0, end: place },
        })
    }

    /// At each of the other places, `left` is sure to be no less than `right`.
    fn conditions(&self, decider: &Decider, domains: &impl Domains) -> impl Iterator<Item = Lit> {
        let others = (0..decider.end).filter(|&place| place != decider.place).map(|place| self.pairs[place]);
        others.flat_map(|(left, right)| [domains.min_lit(left), domains.max_lit(right)])
    }
}

impl Propagator for Lexicographic {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        self.pairs.iter().for_each(|&(left, right)| subscriptions.wake_on_all(&[left, right], event::BOUNDS));
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        let Some(decider) = self.decider(store) else { return Ok(()) };
        store.spend(4 + 2 * decider.end);
        let (left, right) = self.pairs[decider.place];
        let latest = (at_most(left, store.max(right) - decider.gap), store.max_lit(right));
        let earliest = (at_least(right, store.min(left) + decider.gap), store.min_lit(left));
        [latest, earliest].into_iter().try_for_each(|(lit, cause)| {
            store.infer(lit, |past, reason| reason.extend(self.conditions(&decider, &past).chain([cause])))
        })
    }

    fn inequalities(&self, store: &Store, known: &mut Vec<Inequality>) {
        known.extend(self.decider(store).map(|decider| {
            let (left, right) = self.pairs[decider.place];
            Inequality::of_views(&[(1, left), (-1, right)], -decider.gap, self.conditions(&decider, store).collect())
        }));
    }
}

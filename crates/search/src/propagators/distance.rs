//! `Distance { left, right, result }`: `abs(left - right) == result`.
//!
//! When the two lie within 64 values, each distance is a pair of shifts, and every value left has a support.
//! Otherwise it reasons on bounds, with the two signs of the difference taken apart.

use bezzel_model::flat::{Lit, View};

use super::bounds::keep_in_hull;
use crate::core::builder::{Builder, Subscriptions};
use crate::core::inequality::Inequality;
use crate::core::propagator::Propagator;
use crate::core::store::{Domains, Past, Pruned, Store, Why, at_least, at_most, event, set_bits};

pub(crate) fn post(builder: &mut Builder, left: View, right: View, result: View) -> Pruned {
    let store = &builder.store;
    let start = store.min(left).min(store.min(right));
    let span = store.max(left).max(store.max(right)) - start;
    let is_dense = [left, right, result].iter().all(|&view| store.is_shifted_bitset(view));
    builder.require(at_least(result, 0))?;
    builder.require(at_most(result, span))?;
    if is_dense && span < 64 && left.var != right.var && left.var != result.var && right.var != result.var {
        builder.add(ByWords { views: [left, right, result], start: start as i64 });
    } else {
        builder.add(ByBounds { left, right, result });
    }
    Ok(())
}

#[derive(Clone)]
struct ByWords {
    views: [View; 3],
    start: i64,
}

impl Propagator for ByWords {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.ignore_own_changes();
        subscriptions.wake_on_all(&self.views, event::CHANGE);
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        let [left, right, result] = self.views;
        let (lefts, rights, distances) =
            (store.window(left, self.start), store.window(right, self.start), store.window(result, 0));
        let (mut near_left, mut near_right, mut possible) = (0, 0, 0);
        for distance in set_bits(distances) {
            let partners = lefts << distance | lefts >> distance;
            near_left |= partners;
            near_right |= rights << distance | rights >> distance;
            possible |= u64::from(partners & rights != 0) << distance;
        }
        store.spend(4 + distances.count_ones() as usize);
        if distances & !possible != 0 {
            store.remove_window(result, 0, !possible, Why::hint(2))?;
        }
        if lefts & !near_right != 0 {
            store.remove_window(left, self.start, !near_right, Why::hint(0))?;
        }
        if rights & !near_left != 0 {
            store.remove_window(right, self.start, !near_left, Why::hint(1))?;
        }
        Ok(())
    }

    fn explain(&mut self, lit: Option<Lit>, pruned: usize, past: Past<'_>, reason: &mut Vec<Lit>) {
        let Some(value) = lit.map(|lit| self.views[pruned].at(lit.value)) else { return };
        let (one, other) =
            if pruned == 2 { (self.views[0], self.views[1]) } else { (self.views[1 - pruned], self.views[2]) };
        let mut rule_out = |own: i64, theirs: i64| {
            let causes = [!one.equals(own), !other.equals(theirs)].into_iter().filter(|&gone| past.is_true(gone));
            reason.extend(causes.min_by_key(|&gone| past.since(gone)));
        };
        for own in past.initial_values(one.var).map(|own| one.at(own)) {
            if pruned == 2 {
                [own - value, own + value].into_iter().for_each(|theirs| rule_out(own, theirs));
            } else {
                rule_out(own, (own - value).abs());
            }
        }
    }
}

#[derive(Clone)]
struct ByBounds {
    left: View,
    right: View,
    result: View,
}

impl Propagator for ByBounds {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.wake_on_all(&[self.left, self.right, self.result], event::BOUNDS);
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        let Self { left, right, result } = *self;
        store.spend(12);
        let (low, high) = (store.min(left) - store.max(right), store.max(left) - store.min(right));
        keep_in_hull(store, result, &[(low.max(-high).max(0), high.max(-low))], &[left, right])?;
        for (one, other) in [(left, right), (right, left)] {
            let (min, max, near, far) = (store.min(other), store.max(other), store.min(result), store.max(result));
            keep_in_hull(store, one, &[(min - far, max - near), (min + near, max + far)], &[other, result])?;
        }
        Ok(())
    }

    fn inequalities(&self, store: &Store, known: &mut Vec<Inequality>) {
        for (one, other) in [(self.left, self.right), (self.right, self.left)] {
            known.push(Inequality::of_views(&[(1, one), (-1, other), (-1, self.result)], 0, vec![]));
            if store.max(other) - store.min(one) < store.min(self.result) {
                let conditions = vec![store.max_lit(other), store.min_lit(one), store.min_lit(self.result)];
                known.push(Inequality::of_views(&[(-1, one), (1, other), (1, self.result)], 0, conditions));
            }
        }
    }
}

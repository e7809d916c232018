//! Variables that are all different and have a given sum, as in a cage or a kakuro run.
//!
//! Among a dozen values few sets have the sum. A value in none of those that still fit goes, and one that is in all of
//! them and has one place left is fixed there. The sum and the `AllDifferent` are checked by their own propagators.

use bezzel_model::flat::{Lit, VarId};
use itertools::Itertools;

use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Past, Pruned, Store, event, set_bits};

/// The variables must have their values among this many neighbouring ones.
pub(crate) const WIDEST: i64 = crate::tuning::CAGE_VALUES;

/// No variable has a value below `least`.
pub(crate) fn post(builder: &mut Builder, vars: &[VarId], least: i64, total: i128) {
    if !vars.iter().all(|&var| builder.store.is_shifted_bitset(var.into())) {
        return;
    }
    let values = vars.iter().fold(0, |values, &var| values | builder.store.window(var.into(), least));
    let above_least = total - i128::from(least) * vars.len() as i128;
    let mut sets = Vec::new();
    for_each_set(values, vars.len(), above_least, 0, &mut |set| sets.push(set));
    builder.add(DistinctSum { vars: vars.to_vec(), least, sets });
}

/// Adds to `set` each choice of `size` of `values` whose places add up to `total`.
fn for_each_set(values: u64, size: usize, total: i128, set: u64, visit: &mut impl FnMut(u64)) {
    if size == 0 && total == 0 {
        visit(set);
    }
    for place in set_bits(values).filter(|&place| size > 0 && (place * size) as i128 <= total) {
        for_each_set(values & (!1 << place), size - 1, total - place as i128, set | 1 << place, visit);
    }
}

#[derive(Clone)]
struct DistinctSum {
    vars: Vec<VarId>,
    least: i64,
    sets: Vec<u64>,
}

impl DistinctSum {
    fn describe(&self, past: Past<'_>, reason: &mut Vec<Lit>) {
        self.vars.iter().for_each(|&var| past.describe(var, reason));
    }
}

impl Propagator for DistinctSum {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        self.vars.iter().for_each(|&var| subscriptions.wake(var, event::CHANGE));
    }

    fn priority(&self) -> Priority {
        Priority::Costly
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        let mut domains = [0; WIDEST as usize];
        let domains = &mut domains[..self.vars.len()];
        domains.iter_mut().zip(&self.vars).for_each(|(values, &var)| *values = store.window(var.into(), self.least));
        let (any, several) =
            domains.iter().fold((0, 0), |(any, several), values| (any | values, several | any & values));
        let fits = |&&set: &&u64| set & !any == 0 && domains.iter().all(|values| values & set != 0);
        let (allowed, needed) = self.sets.iter().filter(fits).fold((0, !0), |(one, all), set| (one | set, all & set));
        store.spend(self.vars.len() + 2 * self.sets.len());
        if allowed == 0 {
            return store.fail_because(|past, reason| self.describe(past, reason));
        }
        let mut stored = None;
        for (&var, &values) in self.vars.iter().zip_eq(&*domains) {
            let only_here = values & needed & !several;
            let kept = if only_here == 0 { allowed } else { only_here };
            if values & !kept != 0 {
                let why = *stored.get_or_insert_with(|| store.because(|past, reason| self.describe(past, reason)));
                store.remove_window(var.into(), self.least, values & !kept, why)?;
            }
        }
        Ok(())
    }
}

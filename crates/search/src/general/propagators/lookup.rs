//! `Lookup { input, output, pairs }`: `output` is a tabulated function of `input`.
//!
//! One pass over the pairs, in order of output, keeps only the values that are in a live pair. Of a domain that is
//! not dense, only the bounds are kept so.

use std::sync::Arc;

use bezzel_model::flat::{Lit, Test, VarId};
use rustc_hash::FxHashMap;

use super::Propagator;
use crate::general::builder::{Builder, Subscriptions};
use crate::general::store::{Domains, Past, Pruned, Store, Why, event};

type Pairs = Arc<[(i64, i64)]>;

/// The pairs in order of output, by the address of the pairs in order of input.
pub(super) type Cache = FxHashMap<usize, Pairs>;

pub(super) fn post(builder: &mut Builder, input: VarId, output: VarId, pairs: &Pairs) -> Pruned {
    let by_output = builder.shared.lookups.entry(pairs.as_ptr() as usize).or_insert_with(|| {
        let mut sorted = pairs.to_vec();
        sorted.sort_unstable_by_key(|&(input, output)| (output, input));
        sorted.into()
    });
    let by_output = by_output.clone();
    builder.keep_only(input, pairs.iter().map(|pair| pair.0))?;
    builder.keep_only(output, by_output.iter().map(|pair| pair.1))?;
    builder.add(Lookup { input, output, by_input: pairs.clone(), by_output });
    Ok(())
}

#[derive(Clone)]
struct Lookup {
    input: VarId,
    output: VarId,
    by_input: Pairs,
    by_output: Pairs,
}

const INPUT: usize = 0;
const OUTPUT: usize = 1;

impl Lookup {
    fn image(&self, input: i64) -> Option<i64> {
        self.by_input.binary_search_by_key(&input, |pair| pair.0).ok().map(|place| self.by_input[place].1)
    }

    fn prune_inputs(&self, store: &mut Store) -> Pruned {
        let (input, output, why) = (self.input, self.output, Why::hint(INPUT));
        let within = &self.by_input[self.by_input.partition_point(|pair| pair.0 < store.lo(input))..];
        let within = &within[..within.partition_point(|pair| pair.0 <= store.hi(input))];
        store.spend(within.len());
        let is_live =
            |store: &Store, pair: &(i64, i64)| store.contains(input, pair.0) && store.contains(output, pair.1);
        if store.is_dense(input) {
            return within.iter().try_for_each(|pair| {
                if store.contains(output, pair.1) { Ok(()) } else { store.remove(input, pair.0, why) }
            });
        }
        let mut live = within.iter().filter(|pair| is_live(store, pair));
        let Some(first) = live.next() else { return store.fail(why) };
        let last = live.next_back().unwrap_or(first);
        store.set_min(input.into(), first.0.into(), why)?;
        store.set_max(input.into(), last.0.into(), why)
    }
}

impl Propagator for Lookup {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.ignore_own_changes();
        subscriptions.wake(self.input, event::CHANGE);
        subscriptions.wake(self.output, event::CHANGE);
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        let (input, output, why) = (self.input, self.output, Why::hint(OUTPUT));
        self.prune_inputs(store)?;
        if let Some(value) = store.value(input.into()).and_then(|value| self.image(value)) {
            return store.infer(Lit::equals(output, value), |past, reason| reason.push(past.value_lit(input)));
        }
        let within = &self.by_output[self.by_output.partition_point(|pair| pair.1 < store.lo(output))..];
        let within = &within[..within.partition_point(|pair| pair.1 <= store.hi(output))];
        let mut live = within.iter().filter(|pair| store.contains(input, pair.0) && store.contains(output, pair.1));
        let Some(first) = live.next() else { return store.fail(why) };
        let last = live.next_back().unwrap_or(first);
        store.set_min(output.into(), first.1.into(), why)?;
        store.set_max(output.into(), last.1.into(), why)?;
        if store.is_dense(output) {
            store.spend(within.len());
            for same in within.chunk_by(|a, b| a.1 == b.1) {
                if !same.iter().any(|pair| store.contains(input, pair.0)) {
                    store.remove(output, same[0].1, why)?;
                }
            }
        }
        Ok(())
    }

    fn explain(&mut self, lit: Option<Lit>, side: usize, past: Past<'_>, reason: &mut Vec<Lit>) {
        if let Some(Lit { test: Test::Ne, value, .. }) = lit.filter(|_| side == INPUT) {
            return reason.extend(self.image(value).map(|image| !Lit::equals(self.output, image)));
        }
        let is_excluded = |pair: &&(i64, i64)| lit.is_none_or(|lit| !lit.admits([pair.0, pair.1][side]));
        for &(input, output) in self.by_input.iter().filter(is_excluded) {
            let gone = if past.contains(self.input, input) { (self.output, output) } else { (self.input, input) };
            reason.push(!Lit::equals(gone.0, gone.1));
        }
    }
}

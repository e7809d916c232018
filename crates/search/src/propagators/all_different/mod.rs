//! `AllDifferent { items, except }`: no value but `except` occurs twice.
//!
//! Removes a fixed item's value from the others at once, in O(n). When every value must be used, `cover` also fixes
//! a value that has one place left. Hall sets are looked for last: by `matching` among few values, else by `bounds`.

mod bounds;
mod cover;
mod matching;

use bezzel_model::flat::{Lit, View};
use itertools::Itertools;

use crate::core::builder::{Builder, Purpose, Subscriptions};
use crate::core::propagator::Propagator;
use crate::core::store::{Conflict, Domains, Past, Pruned, SMALL, Slot, Store, Why, event, set_bits};
use crate::tuning;

/// The widest span of values that is worked on as a bitset.
const WIDEST: i128 = tuning::MEDIUM_TABLE as i128 / 4;
/// Matching is tried up to this many items times words of values.
const LARGEST_MATCHING: usize = tuning::LONG_LIST / 2;

pub(crate) fn post(builder: &mut Builder, items: &[View], except: Option<i64>) -> Pruned {
    let open = drop_fixed(builder, items, except)?;
    let items = open.as_deref().unwrap_or(items);
    match *items {
        [] | [_] => return Ok(()),
        [left, right] if left != right && except.is_none() => {
            builder.add(Pair([left, right]));
            return Ok(());
        }
        _ => {}
    }
    for &repeated in items.iter().sorted_unstable().tuple_windows().filter(|(a, b)| a == b).map(|pair| pair.0) {
        except.map_or(Ok(()), |except| builder.require(repeated.equals(except)))?;
        if except.is_none() {
            return builder.reject();
        }
    }
    let open = builder.store.add_slots([items.len() as u64]);
    let tagged = items.iter().copied().zip(0..).collect();
    builder.add(Values { items: tagged, places: (0..items.len() as u32).collect(), open, except });
    if except.is_none() { post_hall_sets(builder, items) } else { Ok(()) }
}

/// If some items are fixed, takes their values from the others, and returns those.
fn drop_fixed(builder: &mut Builder, items: &[View], except: Option<i64>) -> Result<Option<Vec<View>>, Conflict> {
    let store = &builder.store;
    if !items.iter().any(|item| store.is_fixed(item.var)) {
        return Ok(None);
    }
    let taken = items.iter().filter_map(|&item| store.value(item)).filter(|&value| Some(value) != except);
    let taken = taken.sorted_unstable().collect_vec();
    let open = items.iter().copied().filter(|item| !store.is_fixed(item.var)).collect_vec();
    if taken.windows(2).any(|pair| pair[0] == pair[1]) {
        builder.reject()?;
    }
    for (&item, &value) in open.iter().cartesian_product(&taken) {
        builder.require_other(item, value)?;
    }
    Ok(Some(open))
}

fn post_hall_sets(builder: &mut Builder, items: &[View]) -> Pruned {
    let store = &builder.store;
    let (least, most) = items
        .iter()
        .fold((i128::MAX, i128::MIN), |(least, most), &item| (least.min(store.min(item)), most.max(store.max(item))));
    if least.abs().max(most.abs()) >= SMALL.into() {
        return Ok(());
    }
    let span = (most - least < WIDEST && items.iter().all(|&item| store.is_shifted_bitset(item)))
        .then(|| Span { start: least as i64, words: (most - least) as usize / 64 + 1 });
    let uses_all = span.map_or(Ok(false), |span| cover::post(builder, items, span))?;
    // With a clause for each value, learning finds the Hall sets that matter faster than matching does.
    if builder.purpose != Purpose::Enumerate && !(builder.purpose == Purpose::Learn && uses_all) {
        match span.filter(|span| span.words * items.len() <= LARGEST_MATCHING) {
            Some(span) => matching::post(builder, items, span),
            None => bounds::post(builder, items),
        }
    }
    Ok(())
}

/// The values that the items can take, as words of 64 from `start` on.
#[derive(Clone, Copy)]
struct Span {
    start: i64,
    words: usize,
}

impl Span {
    #[inline]
    fn value(self, word: usize, bit: usize) -> i64 {
        self.start + (word * 64 + bit) as i64
    }
}

#[derive(Clone)]
struct Values {
    /// Each item with its tag. The first `open` have not given up their value yet.
    items: Vec<(View, u32)>,
    /// For each tag, the item's place.
    places: Vec<u32>,
    open: Slot,
    except: Option<i64>,
}

impl Propagator for Values {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        self.items.iter().for_each(|&(item, tag)| subscriptions.react(item.var, event::FIX, tag as usize));
    }

    fn react(&mut self, tag: usize, store: &mut Store) -> Result<bool, Conflict> {
        let (open, place) = (store.slot(self.open) as usize, self.places[tag] as usize);
        if place >= open {
            return Ok(false);
        }
        let (item, last) = (self.items[place].0, open - 1);
        self.items.swap(place, last);
        self.places[self.items[place].1 as usize] = place as u32;
        self.places[tag] = last as u32;
        store.set_slot(self.open, last as u64);
        let value = item.at(store.lo(item.var));
        if Some(value) != self.except {
            store.spend(last);
            // Which items have the value is hard to predict, so they are first listed without branching.
            for others in self.items[..last].chunks(64) {
                let holders =
                    others.iter().rev().fold(0, |bits, other| bits * 2 + u64::from(store.has(other.0, value)));
                for place in set_bits(holders) {
                    store.exclude(others[place].0, value, Why::hint(tag))?;
                }
            }
        }
        Ok(false)
    }

    fn explain(&mut self, _: Option<Lit>, tag: usize, past: Past<'_>, reason: &mut Vec<Lit>) {
        reason.push(past.value_lit(self.items[self.places[tag] as usize].0.var));
    }
}

#[derive(Clone)]
struct Pair([View; 2]);

impl Propagator for Pair {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        (0..2).for_each(|tag| subscriptions.react(self.0[tag].var, event::FIX, tag));
    }

    fn react(&mut self, tag: usize, store: &mut Store) -> Result<bool, Conflict> {
        let item = self.0[tag];
        store.exclude(self.0[1 - tag], item.at(store.lo(item.var)), Why::hint(tag)).map(|()| false)
    }

    fn explain(&mut self, _: Option<Lit>, tag: usize, past: Past<'_>, reason: &mut Vec<Lit>) {
        reason.push(past.value_lit(self.0[tag].var));
    }
}

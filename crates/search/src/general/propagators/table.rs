//! `Table { vars, rows }`: the variables' values are one of the rows.
//!
//! Compact table (Demeulenaere et al. 2016): the live rows are a bitset, a value that goes clears its rows, and a
//! value stays while one of its rows lives. A value's rows are kept as their non-zero words, so memory is linear.

use std::sync::Arc;

use bezzel_model::Domain;
use bezzel_model::flat::{Lit, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Priority, Propagator};
use crate::general::builder::{Builder, Subscriptions};
use crate::general::store::{Domains, Past, Pruned, Slot, Store, Why, event, set_bits};

/// The columns of a table, by the address of its rows and its width.
pub(super) type Cache = FxHashMap<(usize, usize), Arc<[Column]>>;

/// A column's values, ascending, each with the words of the rows that hold it.
pub(super) type Column = Vec<(i64, Vec<(u32, u64)>)>;

/// Keeps a variable within the bounds of `values` and, if it is dense, among them.
pub(super) fn keep_only(builder: &mut Builder, var: VarId, values: impl Iterator<Item = i64>) -> Pruned {
    let allowed: Domain = values.collect();
    builder.require_range(var.into(), allowed.min(), allowed.max())?;
    if builder.store.is_dense(var) {
        let others = builder.store.values(var).filter(|&value| !allowed.contains(value)).collect_vec();
        others.into_iter().try_for_each(|value| builder.require(!Lit::equals(var, value)))?;
    }
    Ok(())
}

fn column(rows: &[i64], width: usize, place: usize) -> Column {
    let cells = rows.iter().skip(place).step_by(width).copied().zip(0u32..).sorted_unstable().collect_vec();
    let words = |same: &[(i64, u32)]| {
        let word = |run: &[(i64, u32)]| (run[0].1 / 64, run.iter().fold(0, |bits, cell| bits | 1 << (cell.1 % 64)));
        same.chunk_by(|a, b| a.1 / 64 == b.1 / 64).map(word).collect()
    };
    cells.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, words(same))).collect()
}

pub(super) fn post(builder: &mut Builder, vars: &[VarId], rows: &Arc<[i64]>) -> Pruned {
    let (width, height) = (vars.len(), rows.len() / vars.len());
    let cached = builder.shared.tables.entry((rows.as_ptr() as usize, width));
    let columns = cached.or_insert_with(|| (0..width).map(|place| column(rows, width, place)).collect()).clone();
    for (&var, column) in vars.iter().zip(&*columns) {
        keep_only(builder, var, column.iter().map(|value| value.0))?;
    }
    let all_rows = (0..height).step_by(64).map(|first| u64::MAX >> (first + 64).saturating_sub(height));
    let live = builder.store.add_slots(all_rows);
    let counts = builder.store.add_slots(columns.iter().map(|column| column.len() as u64));
    let present = columns.iter().map(|column| (0..column.len() as u32).map(|place| (place, 0)).collect()).collect();
    builder.add(Table { vars: vars.to_vec(), rows: rows.clone(), columns, live, counts, present, settled: Vec::new() });
    Ok(())
}

#[derive(Clone)]
struct Table {
    vars: Vec<VarId>,
    rows: Arc<[i64]>,
    columns: Arc<[Column]>,
    live: Slot,
    /// In each column, the first `count` of `present` are the values whose rows are not cleared, each with the word
    /// in which it last had a live row.
    counts: Slot,
    present: Vec<Vec<(u32, u32)>>,
    settled: Vec<u64>,
}

impl Table {
    fn clear_lost_rows(&mut self, place: usize, store: &mut Store) {
        let (var, present) = (self.vars[place], &mut self.present[place]);
        let mut count = store.slot(self.counts.at(place)) as usize;
        if store.is_dense(var) && store.size(var) == count as u64 {
            return;
        }
        for next in (0..count).rev() {
            let (value, words) = &self.columns[place][present[next].0 as usize];
            if !store.contains(var, *value) {
                count -= 1;
                present.swap(next, count);
                store.spend(words.len());
                for &(word, rows) in words {
                    let slot = self.live.at(word as usize);
                    if store.slot(slot) & rows != 0 {
                        store.set_slot(slot, store.slot(slot) & !rows);
                    }
                }
            }
        }
        store.set_slot(self.counts.at(place), count as u64);
    }

    fn remove_unsupported(&mut self, place: usize, store: &mut Store) -> Pruned {
        let (var, present, why) = (self.vars[place], &mut self.present[place], Why::hint(place));
        let before = store.slot(self.counts.at(place)) as usize;
        let (mut count, mut least, mut most) = (before, i64::MAX, i64::MIN);
        store.spend(2 * before);
        for next in (0..before).rev() {
            let (value, words) = &self.columns[place][present[next].0 as usize];
            let is_live = |&(word, rows): &(u32, u64)| store.slot(self.live.at(word as usize)) & rows != 0;
            let residue = Some(present[next].1 as usize).filter(|&residue| is_live(&words[residue]));
            if let Some(residue) = residue.or_else(|| words.iter().position(is_live)) {
                present[next].1 = residue as u32;
                (least, most) = (least.min(*value), most.max(*value));
            } else {
                count -= 1;
                present.swap(next, count);
                store.remove(var, *value, why)?;
            }
        }
        if count == 0 {
            return store.fail(why);
        }
        if count < before {
            store.set_slot(self.counts.at(place), count as u64);
        }
        store.set_min(var.into(), least.into(), why)?;
        store.set_max(var.into(), most.into(), why)
    }
}

impl Propagator for Table {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.ignore_own_changes();
        self.vars.iter().for_each(|&var| subscriptions.wake(var, event::CHANGE));
    }

    fn priority(&self) -> Priority {
        if self.rows.len() > 256 { Priority::Costly } else { Priority::Cheap }
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        (0..self.vars.len()).for_each(|place| self.clear_lost_rows(place, store));
        (0..self.vars.len()).try_for_each(|place| self.remove_unsupported(place, store))
    }

    /// Each row that `lit` excludes needs a value that was gone, and one such value settles all its rows.
    fn explain(&mut self, lit: Option<Lit>, place: usize, past: Past<'_>, reason: &mut Vec<Lit>) {
        let width = self.vars.len();
        self.settled.clear();
        self.settled.resize((self.rows.len() / width).div_ceil(64), 0);
        let excluded = self.columns[place].iter().filter(|value| lit.is_none_or(|lit| !lit.admits(value.0)));
        for &(word, rows) in excluded.flat_map(|value| &value.1) {
            while let Some(bit) = set_bits(rows & !self.settled[word as usize]).next() {
                let row = &self.rows[(word as usize * 64 + bit) * width..][..width];
                let gone = |column: usize| !Lit::equals(self.vars[column], row[column]);
                let causes = (0..width).filter(|&column| past.is_true(gone(column)));
                let cause = causes.min_by_key(|&column| past.since(gone(column))).expect("the row was not live");
                reason.push(gone(cause));
                let values = &self.columns[cause];
                for &(word, rows) in &values[values.partition_point(|value| value.0 < row[cause])].1 {
                    self.settled[word as usize] |= rows;
                }
            }
        }
    }
}

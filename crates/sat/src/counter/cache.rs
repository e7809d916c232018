//! The counts of the components met so far. Keys are compared in full, so a hit is never wrong.

use std::hash::Hasher;

use hashbrown::HashTable;
use num_bigint::BigUint;

use super::sets::Mask;

/// An entry starts with the lengths of its key and its count, and its room.
const HEADER: usize = 3;

pub(super) struct Cache {
    /// The hash and the start of each entry.
    table: HashTable<(u32, u32)>,
    /// The entries end to end, which spares an allocation for each.
    entries: Vec<u32>,
    key: Vec<u32>,
    pub hits: u64,
}

/// Spreads a short hash over the bits that the table reads.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn has_key(entries: &[u32], start: u32, key: &[u32]) -> bool {
    let entry = &entries[start as usize..];
    entry[HEADER..][..entry[0] as usize] == *key
}

impl Cache {
    pub fn new() -> Self {
        Self { table: HashTable::new(), entries: Vec::new(), key: Vec::new(), hits: 0 }
    }

    /// Spells a component's key, and returns its hash.
    fn spell(&mut self, component: &[Mask]) -> u32 {
        let mut hasher = rustc_hash::FxHasher::default();
        self.key.clear();
        for &Mask { word, bits } in component {
            self.key.extend([word as u32, bits as u32, (bits >> 32) as u32]);
            hasher.write_u64(bits ^ (bits >> 29) ^ word as u64);
        }
        let hash = hasher.finish();
        (hash ^ hash >> 32) as u32
    }

    /// A component's count, if it is known for weights up to `room` at least.
    pub fn get(&mut self, component: &[Mask], room: usize) -> Option<BigUint> {
        let hash = self.spell(component);
        let found =
            self.table.find(spread(hash), |slot| slot.0 == hash && has_key(&self.entries, slot.1, &self.key))?;
        let entry = Some(&self.entries[found.1 as usize..]).filter(|entry| entry[2] as usize >= room)?;
        self.hits += 1;
        Some(BigUint::from_slice(&entry[HEADER + self.key.len()..][..entry[1] as usize]))
    }

    /// Keeps a count. The cache starts afresh when it would take more than `bytes`.
    pub fn insert(&mut self, component: &[Mask], room: usize, count: &BigUint, bytes: usize) {
        // Either part may have to double.
        let needed = 2 * size_of_val(&self.entries[..]) + 3 * self.table.allocation_size();
        if needed > bytes || self.entries.len() > u32::MAX as usize {
            (self.table, self.entries) = (HashTable::new(), Vec::new());
        }
        let (hash, start) = (self.spell(component), self.entries.len() as u32);
        let is_same = |slot: &(u32, u32)| slot.0 == hash && has_key(&self.entries, slot.1, &self.key);
        self.table.entry(spread(hash), is_same, |slot| spread(slot.0)).insert((hash, start));
        self.entries.extend([self.key.len() as u32, count.iter_u32_digits().len() as u32, room as u32]);
        self.entries.extend_from_slice(&self.key);
        self.entries.extend(count.iter_u32_digits());
    }
}

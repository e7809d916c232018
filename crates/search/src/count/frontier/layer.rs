//! The states after one step, each with the number of partial solutions that lead to it.

use std::ops::Range;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use num_bigint::BigUint;

/// A count whose top limb is below this can be added to others a whole layer over without overflow.
const ROOMY: u64 = 1 << 14;

pub(super) struct Layer {
    /// The words of a state.
    words: usize,
    /// The words of a count, least significant first.
    limbs: usize,
    /// Each state, followed by its count.
    entries: Vec<u64>,
    index: HashTable<u32>,
}

fn hash(state: &[u64]) -> u64 {
    state.iter().fold(0, |hash, &word| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}

impl Layer {
    /// The layer before any step.
    pub fn first(words: usize) -> Self {
        let mut entries = vec![0; words];
        entries.push(1);
        Self { words, limbs: 1, entries, index: HashTable::new() }
    }

    /// An empty layer, in this one's memory, that can hold the sums of the counts of `earlier`.
    pub fn after(mut self, earlier: &Self) -> Self {
        let crowded = earlier.states(0..earlier.len()).any(|(_, count)| count[earlier.limbs - 1] >= ROOMY);
        self.limbs = earlier.limbs + usize::from(crowded);
        self.entries.clear();
        self.entries.shrink_to(2 * earlier.entries.len());
        self.index = HashTable::with_capacity(earlier.len() + earlier.len() / 2);
        self
    }

    /// Frees what only adding needs.
    pub fn seal(&mut self) {
        self.index = HashTable::new();
    }

    pub fn words(&self) -> usize {
        self.words
    }

    pub fn len(&self) -> usize {
        self.entries.len() / (self.words + self.limbs)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.entries[..])
    }

    /// With the index, at its emptiest.
    pub fn bytes_per_state(&self) -> usize {
        8 * (self.words + self.limbs) + 16
    }

    pub fn states(&self, range: Range<usize>) -> impl Iterator<Item = (&[u64], &[u64])> {
        let size = self.words + self.limbs;
        self.entries[range.start * size..range.end * size].chunks_exact(size).map(|entry| entry.split_at(self.words))
    }

    /// Adds a count of an earlier layer to a state's.
    #[inline(always)]
    pub fn add(&mut self, state: &[u64], count: &[u64]) {
        let (words, size, entries) = (state.len(), state.len() + self.limbs, &self.entries);
        let stored = |&at: &u32| &entries[at as usize * size..][..words];
        let same = |at: &u32| stored(at).iter().zip(state).fold(0, |differ, (a, b)| differ | a ^ b) == 0;
        let len = self.index.len() as u32;
        match self.index.entry(hash(state), same, |at| hash(stored(at))) {
            Entry::Vacant(vacant) => {
                vacant.insert(len);
                self.entries.extend_from_slice(state);
                (0..self.limbs).for_each(|at| self.entries.push(count.get(at).copied().unwrap_or(0)));
            }
            Entry::Occupied(occupied) => {
                let mut carry = 0;
                for (at, limb) in
                    self.entries[*occupied.get() as usize * size + words..][..self.limbs].iter_mut().enumerate()
                {
                    carry += u128::from(*limb) + u128::from(count.get(at).copied().unwrap_or(0));
                    *limb = carry as u64;
                    carry >>= 64;
                }
            }
        }
    }

    pub fn total(&self) -> BigUint {
        let big = |count: &[u64]| count.iter().rfold(BigUint::ZERO, |high, &limb| (high << 64) + limb);
        self.states(0..self.len()).map(|(_, count)| big(count)).sum()
    }

    /// Roughly the mean count, going by a sample. It stops growing at about 2^64.
    pub fn mean_count(&self) -> f64 {
        let rough = |count: &[u64]| if count[1..].iter().all(|&limb| limb == 0) { count[0] } else { u64::MAX } as f64;
        let step = self.len().div_ceil(64);
        let sample = (0..self.len()).step_by(step).flat_map(|at| self.states(at..at + 1));
        sample.map(|(_, count)| rough(count)).sum::<f64>() / self.len().div_ceil(step) as f64
    }

    /// Resets the count of the only state to 1, if it has outgrown a word, and returns what it was.
    pub fn take_only_count(&mut self) -> Option<BigUint> {
        let count = (self.limbs > 1).then(|| self.total())?;
        self.entries.truncate(self.words);
        self.entries.push(1);
        self.limbs = 1;
        Some(count)
    }
}

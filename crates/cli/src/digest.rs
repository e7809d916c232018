//! Compares sets of solutions without keeping them.

use std::hash::Hash;

use rustc_stable_hash::{FromStableHash, SipHasher128Hash, StableSipHasher128};

const BUCKETS: usize = 4096;

/// The hash of a sequence of values.
pub(crate) fn hash_values(values: impl Iterator<Item = i64>) -> u128 {
    finish(|hasher| values.for_each(|value| value.hash(hasher)))
}

/// The 128-bit hash of what `feed` writes.
pub(crate) fn finish(feed: impl FnOnce(&mut StableSipHasher128)) -> u128 {
    struct Wide(u128);
    impl FromStableHash for Wide {
        type Hash = SipHasher128Hash;
        fn from(SipHasher128Hash([low, high]): Self::Hash) -> Self {
            Self(u128::from(high) << 64 | u128::from(low))
        }
    }
    let mut hasher = StableSipHasher128::new();
    feed(&mut hasher);
    hasher.finish::<Wide>().0
}

/// A multiset of hashes, as the count and the sum of those in each bucket. Where two digests differ, a second pass
/// needs to keep only one bucket's members to find one that a set lacks.
#[derive(Clone, Debug)]
pub(crate) struct Digest(Vec<(u64, u128)>);

impl Default for Digest {
    fn default() -> Self {
        Self(vec![(0, 0); BUCKETS])
    }
}

impl Digest {
    pub fn bucket_of(hash: u128) -> usize {
        (hash >> 64) as usize % BUCKETS
    }

    pub fn add(&mut self, hash: u128) {
        let (count, sum) = &mut self.0[Self::bucket_of(hash)];
        *count += 1;
        *sum = sum.wrapping_add(hash);
    }

    /// The first bucket whose members differ.
    pub fn difference(&self, other: &Self) -> Option<usize> {
        self.0.iter().zip(&other.0).position(|(ours, theirs)| ours != theirs)
    }
}

//! Sparse bit sets, which let one instruction visit up to 64 literals or clauses.

use itertools::Itertools;

/// The members of a set that lie in one word of 64. A set is a list of these, ascending by word, and none is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mask {
    pub word: usize,
    pub bits: u64,
}

impl Mask {
    #[inline]
    pub fn of(member: usize) -> Self {
        Self { word: member / 64, bits: 1 << (member % 64) }
    }

    /// The members that are also in a dense set.
    #[inline]
    pub fn within(self, set: &[u64]) -> Self {
        Self { bits: self.bits & set[self.word], ..self }
    }

    #[inline]
    pub fn members(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let lowest = (self.bits != 0).then(|| self.word * 64 + self.bits.trailing_zeros() as usize)?;
            self.bits &= self.bits - 1;
            Some(lowest)
        })
    }
}

#[inline]
pub(super) fn contains(set: &[u64], member: usize) -> bool {
    Mask::of(member).within(set).bits != 0
}

pub(super) fn insert(set: &mut [u64], member: usize) {
    set[member / 64] |= Mask::of(member).bits;
}

/// The members that a sparse and a dense set share.
#[inline]
pub(super) fn common<'a>(sparse: &'a [Mask], dense: &'a [u64]) -> impl Iterator<Item = usize> + 'a {
    sparse.iter().flat_map(|mask| mask.within(dense).members())
}

/// The union of some masks, as a set.
pub(super) fn union(masks: impl IntoIterator<Item = Mask>) -> impl Iterator<Item = Mask> {
    let merge = |a: Mask, b: Mask| if a.word == b.word { Ok(Mask { bits: a.bits | b.bits, ..a }) } else { Err((a, b)) };
    masks.into_iter().filter(|mask| mask.bits != 0).sorted_unstable_by_key(|mask| mask.word).coalesce(merge)
}

/// A set for each number from 0.
pub(super) struct Table {
    starts: Vec<usize>,
    masks: Vec<Mask>,
}

impl Table {
    pub fn new() -> Self {
        Self { starts: vec![0], masks: Vec::new() }
    }

    /// Adds the union of some masks as the next set.
    pub fn push(&mut self, masks: impl IntoIterator<Item = Mask>) {
        self.masks.extend(union(masks));
        self.starts.push(self.masks.len());
    }
}

impl std::ops::Index<usize> for Table {
    type Output = [Mask];

    #[inline]
    fn index(&self, place: usize) -> &[Mask] {
        &self.masks[self.starts[place]..self.starts[place + 1]]
    }
}

//! Lays out what is left of a cover at some node as a few vectors of bits.
//!
//! Each open item has a *lane*: one byte in each of several *planes*, with a bit for each of its live options. The
//! lanes come 32 to a *block*, and a block has as many planes as its largest item needs. So one vector instruction
//! works on 32 items, whatever their sizes. Choosing an option is an AND with its *row*, which clears the bits of all
//! that it rules out, in every lane where they stand.

use std::cmp::Reverse;

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

use super::shape::Block;
use super::walker::Walker;
use crate::cover::GONE;

pub(super) const LANES: usize = 32;
/// The slots after the last, so that a word's worth, and one for an empty word, can be read from any.
pub(super) const SPARE_SLOTS: usize = 65;
/// The most lanes and options of a layout, which a [`Step`] counts in 16 bits.
const MOST: usize = u16::MAX as usize - LANES;

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Plane(pub [u8; LANES]);

impl Plane {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u8x32<S> {
        u8x32::load_array_ref(simd, &self.0)
    }
}

/// Choosing an option at a node. It packs four numbers, so that one addition makes it from its two halves: the
/// option, the node's place in its frame, the lanes that are covered afterwards, and the marked options chosen by then.
#[derive(Clone, Copy, Default)]
pub(super) struct Step(u64);

impl Step {
    /// The half that says that a node is a solution as it stands.
    pub const NO_OPTION: Self = Self(u16::MAX as u64);

    /// The half that an option gives.
    fn of_option(option: usize, covers: usize, is_marked: bool) -> Self {
        Self(option as u64 | (covers as u64) << 32 | u64::from(is_marked) << 48)
    }

    /// The half that a node gives, if this step led to it and it has this place in its frame.
    #[inline(always)]
    pub fn leaving(self, place: usize) -> Self {
        Self(self.0 >> 32 << 32 | (place as u64) << 16)
    }

    #[inline(always)]
    pub fn then(self, option: Self) -> Self {
        Self(self.0.wrapping_add(option.0))
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        usize::from(self.0 as u16)
    }

    pub fn option(self) -> Option<usize> {
        Some(self.row()).filter(|&row| row != Self::NO_OPTION.row())
    }

    #[inline(always)]
    pub fn parent(self) -> usize {
        usize::from((self.0 >> 16) as u16)
    }

    #[inline(always)]
    pub fn covered(self) -> usize {
        usize::from((self.0 >> 32) as u16)
    }

    pub fn marked(self) -> usize {
        (self.0 >> 48) as usize
    }
}

#[derive(Default)]
pub(super) struct Lanes {
    pub blocks: Vec<Block>,
    pub root: Vec<Plane>,
    /// Counts the unused lanes as covered.
    pub root_step: Step,
    /// With this many lanes covered, any live option covers the rest.
    pub last_step: usize,
    /// A node's worth of planes for each option.
    pub rows: Vec<Plane>,
    /// The option that each bit stands for, lane after lane.
    pub slots: Vec<Step>,
    /// The cover's number for each live option.
    pub options: Vec<u32>,
    /// The reverse of `options`.
    local: Vec<u32>,
    items: Vec<u32>,
    /// For each live option, the bits that stand for it, from `bit_starts` on.
    bits: Vec<u32>,
    bit_starts: Vec<u32>,
    mask: Vec<Plane>,
}

/// What is asked of a layout.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs<'a> {
    /// That a node tells how many of these options, which ascend, were chosen.
    pub marked: &'a [u32],
    /// Unless 0, shuffles the order in which options are tried.
    pub seed: u64,
}

/// The planes that a node would have if it were laid out here, or a huge number if its lanes or options are too many.
pub(super) fn width_at(walker: &Walker<'_>) -> usize {
    let planes = (0..walker.cover.items()).filter_map(|item| walker.size(item)).map(|size| size.div_ceil(8) as usize);
    let (lanes, total, most) =
        planes.fold((0, 0, 0), |(lanes, total, most), own| (lanes + 1, total + own, most.max(own)));
    match lanes {
        _ if lanes > MOST || walker.live() > MOST => u32::MAX as usize,
        ..=64 if most <= 2 || lanes <= LANES => usize::div_ceil(lanes, LANES) * most,
        _ => total / LANES + most,
    }
}

impl Lanes {
    /// Lays out the node where `walker` stands, which must be neither solved nor dead.
    pub fn lay_out(&mut self, walker: &Walker<'_>, needs: Needs<'_>) {
        let cover = walker.cover;
        self.options.clear();
        self.options.extend((0..cover.options()).filter(|&option| walker.is_alive(option)));
        self.local.clear();
        self.local.resize(cover.options() as usize, GONE);
        self.bit_starts.clear();
        let mut bits = 0;
        for (&option, local) in self.options.iter().zip(0..) {
            self.local[option as usize] = local;
            self.bit_starts.push(bits);
            bits += cover.items_of(option).len() as u32;
        }
        self.bit_starts.push(bits);
        self.bits.resize(bits as usize, 0);

        let planes = self.arrange_items(walker);
        self.fill_lanes(walker, needs, planes);
        self.fill_rows(walker);
    }

    /// Orders the open items and cuts them into blocks. Returns the planes of all blocks.
    fn arrange_items(&mut self, walker: &Walker<'_>) -> usize {
        let planes = |item: &u32| walker.size(*item).unwrap_or(0).div_ceil(8) as usize;
        self.items.clear();
        self.items.extend(walker.order.iter().filter(|&&item| walker.size(item).is_some()));
        let most = self.items.iter().map(planes).max().unwrap_or(0);
        // Small layouts keep equal blocks, for which the search loop has unrolled forms.
        let equal = self.items.len() <= LANES || self.items.len() <= 2 * LANES && most <= 2;
        if !equal {
            self.items.sort_by_key(|item| Reverse(planes(item)));
        }
        self.blocks.clear();
        let mut first = 0;
        for (index, block) in self.items.chunks(LANES).enumerate() {
            let planes = if equal { most } else { planes(&block[0]) };
            self.blocks.push(Block { index, first, planes });
            first += planes;
        }
        self.root_step = Step::of_option(0, LANES * self.blocks.len() - self.items.len(), false);
        let fewest = self.bit_starts.windows(2).map(|ends| ends[1] - ends[0]).min().unwrap_or(0);
        self.last_step = LANES * self.blocks.len() - fewest as usize;
        first
    }

    /// Gives each live option a bit in each of its items' lanes.
    fn fill_lanes(&mut self, walker: &Walker<'_>, needs: Needs<'_>, planes: usize) {
        self.root.clear();
        self.root.resize(planes, Plane([0; LANES]));
        self.slots.resize(8 * LANES * planes + SPARE_SLOTS, Step::default());
        let mut random = fastrand::Rng::with_seed(needs.seed);
        let (mut filled, mut members) = (self.bit_starts.clone(), Vec::new());
        for (block, items) in self.blocks.iter().zip(self.items.chunks(LANES)) {
            for (lane, &item) in items.iter().enumerate() {
                let first_slot = 8 * (block.first * LANES + lane * block.planes);
                members.clear();
                members.extend(walker.live_options(item));
                if needs.seed != 0 {
                    // Drawing 32 bits gives the same order on every processor.
                    (1..members.len()).for_each(|at| members.swap(at, random.u32(..=at as u32) as usize));
                }
                for (at, option) in members.iter().enumerate() {
                    let local = self.local[*option as usize] as usize;
                    let covers = self.bit_starts[local + 1] - self.bit_starts[local];
                    let (plane, is_marked) = (block.first + at / 8, needs.marked.binary_search(option).is_ok());
                    self.slots[first_slot + at] = Step::of_option(local, covers as usize, is_marked);
                    self.root[plane].0[lane] |= 1 << (at % 8);
                    self.bits[filled[local] as usize] = (8 * (plane * LANES + lane) + at % 8) as u32;
                    filled[local] += 1;
                }
            }
        }
    }

    fn fill_rows(&mut self, walker: &Walker<'_>) {
        let (cover, width) = (walker.cover, self.root.len());
        self.rows.clear();
        self.rows.resize(self.options.len() * width, Plane([!0; LANES]));
        let live = |options: &'_ [u32], into: &mut Vec<usize>| {
            into.clear();
            into.extend(
                options
                    .iter()
                    .map(|&option| self.local[option as usize])
                    .filter(|&local| local != GONE)
                    .map(|local| local as usize),
            );
        };
        let exclude = |row: &mut [Plane], others: &[usize]| {
            for &other in others {
                let bits = &self.bits[self.bit_starts[other] as usize..self.bit_starts[other + 1] as usize];
                bits.iter().for_each(|&bit| clear(row, bit));
            }
        };
        let mut members = Vec::new();
        for group in self.items.iter().copied().chain(cover.items()..cover.groups()) {
            live(cover.group(group), &mut members);
            self.mask.clear();
            self.mask.resize(if members.is_empty() { 0 } else { width }, Plane([!0; LANES]));
            exclude(&mut self.mask, &members);
            for &member in &members {
                for (row, mask) in self.rows[member * width..][..width].iter_mut().zip(&self.mask) {
                    row.0 = std::array::from_fn(|lane| row.0[lane] & mask.0[lane]);
                }
            }
        }
        for (row, &option) in self.rows.chunks_mut(width).zip(&self.options) {
            live(cover.rivals(option), &mut members);
            exclude(row, &members);
        }
    }
}

#[inline]
fn clear(planes: &mut [Plane], bit: u32) {
    planes[bit as usize / (8 * LANES)].0[bit as usize / 8 % LANES] &= !(1 << (bit % 8));
}

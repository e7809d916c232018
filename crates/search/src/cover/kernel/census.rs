//! How many options the lanes of a node have, a block at a time.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u16x16};

use super::plane::{LANES, Plane};
use super::shape::{Block, Shape};

/// The blocks whose lanes can be numbered in a byte.
const BYTE_BLOCKS: usize = 256 / LANES;

/// The planes of a block, folded together.
pub(super) struct Census<S: Simd> {
    any: u8x32<S>,
    /// The bits that several planes have.
    several: u8x32<S>,
}

impl<S: Simd> Census<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { any: u8x32::splat(simd, 0), several: u8x32::splat(simd, 0) }
    }

    #[inline(always)]
    pub fn add(&mut self, plane: u8x32<S>) {
        self.several |= self.any & plane;
        self.any |= plane;
    }

    /// The lanes without an option, and those with exactly one.
    #[inline(always)]
    pub fn none_and_one(self) -> (u32, u32) {
        let Self { any, several } = self;
        let none = any.simd_eq(0).to_bitmask() as u32;
        (none, (several | any & (any - 1)).simd_eq(0).to_bitmask() as u32 ^ none)
    }
}

/// The first of the lanes with the fewest options, leaving out the empty ones.
#[inline(always)]
pub(super) fn smallest_lane<S: Simd>(simd: S, shape: impl Shape, node: &[Plane]) -> u32 {
    // A key has a lane's size less 1 in its high byte, so that an empty lane is the largest, and its number in the low.
    let none = u16x16::splat(simd, !0);
    let reduce = |least: u16x16<S>, block: usize| {
        let key = u32::from(least.to_array().into_iter().fold(!0, u16::min));
        (key >> 8 << 16) + (key & 0xff) + (block / BYTE_BLOCKS * 256) as u32
    };
    let (mut least, mut earlier, mut last) = (none, u32::MAX, 0);
    shape.for_each(
        #[inline(always)]
        |Block { index, first, planes }| {
            if index > 0 && index % BYTE_BLOCKS == 0 {
                earlier = earlier.min(reduce(std::mem::replace(&mut least, none), last));
            }
            let mut sizes = u8x32::splat(simd, 0);
            for plane in &node[first..first + planes] {
                let ones = plane.load(simd).count_ones();
                sizes = if planes < 32 { sizes + ones } else { sizes.saturating_add(ones) };
            }
            let pairs: u16x16<S> = (sizes - 1).bitcast();
            let even = u16x16::from_fn(simd, |pair| 2 * pair as u16) + (index % BYTE_BLOCKS * LANES) as u16;
            let (low, high) = if cfg!(target_endian = "little") { (even, even + 1) } else { (even + 1, even) };
            least = least.min(pairs << 8 | low).min(pairs & 0xff00 | high);
            last = index;
        },
    );
    earlier.min(reduce(least, last)) & 0xffff
}

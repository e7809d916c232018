//! The vectors that nodes are made of, and memory for them.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;
use fearless_simd::u8x32;

pub(super) const LANES: usize = 32;

/// A byte of each lane of a block.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Plane(pub [u8; LANES]);

impl Plane {
    pub const FULL: Self = Self([!0; LANES]);

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u8x32<S> {
        u8x32::load_array_ref(simd, &self.0)
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([Plane; 2]);

/// Planes that start at a cache line, so that a node of two planes never straddles two lines.
#[derive(Default)]
pub(super) struct Planes(Vec<CacheLine>);

impl Planes {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Adds full planes until there are at least `len`.
    #[inline]
    pub fn grow(&mut self, len: usize) {
        if self.len() < len {
            self.0.resize(len.div_ceil(2), CacheLine([Plane::FULL; 2]));
        }
    }
}

impl Deref for Planes {
    type Target = [Plane];

    #[inline]
    fn deref(&self) -> &[Plane] {
        // SAFETY: a line is exactly two planes.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), 2 * self.0.len()) }
    }
}

impl DerefMut for Planes {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Plane] {
        // SAFETY: a line is exactly two planes.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), 2 * self.0.len()) }
    }
}

//! Intervals of integers that may be open to either side.

use std::ops::{Mul, Neg};

/// As an upper bound this means none at all, and so does its negation as a lower bound. It lies beyond 64 bits, and
/// its square within 128. A bound that is further out is weakened to it, which is always sound.
const INFINITE: i128 = (1 << 63) + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::flatzinc) struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    pub const ALL: Self = Self { low: -INFINITE, high: INFINITE };
    pub const EMPTY: Self = Self { low: INFINITE, high: -INFINITE };

    pub fn new(low: impl Into<i128>, high: impl Into<i128>) -> Self {
        Self { low: low.into().clamp(-INFINITE, INFINITE), high: high.into().clamp(-INFINITE, INFINITE) }
    }

    pub fn single(value: i64) -> Self {
        Self::new(value, value)
    }

    pub fn at_least(low: impl Into<i128>) -> Self {
        Self::new(low, INFINITE)
    }

    pub fn at_most(high: impl Into<i128>) -> Self {
        Self::new(-INFINITE, high)
    }

    /// The integers whose absolute value is at most `magnitude`.
    pub fn within(magnitude: i128) -> Self {
        Self::new(-magnitude, magnitude)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn least(self) -> Option<i128> {
        (self.low > -INFINITE).then_some(self.low)
    }

    pub fn greatest(self) -> Option<i128> {
        (self.high < INFINITE).then_some(self.high)
    }

    /// Both bounds, if they fit in 64 bits.
    pub fn ends(self) -> Option<(i64, i64)> {
        self.low.try_into().ok().zip(self.high.try_into().ok())
    }

    /// The same interval, but that an open side ends `reach` beyond both 0 and the other side.
    pub fn closed(self, reach: i64) -> Self {
        let low = self.least().unwrap_or(self.high.min(0) - i128::from(reach));
        let high = self.greatest().unwrap_or(self.low.max(0) + i128::from(reach));
        let [low, high] = [low, high].map(|end| end.clamp(i64::MIN.into(), i64::MAX.into()));
        Self { low, high }
    }

    pub fn intersect(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0), high: self.high.max(-self.low) }
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let corners = [self.low * other.low, self.low * other.high, self.high * other.low, self.high * other.high];
        corners.into_iter().map(|corner| Self::new(corner, corner)).fold(Self::EMPTY, Self::hull)
    }
}

//! The values of random probes, whose mean estimates a total, and whether that mean can be trusted.
//!
//! In a lopsided tree the bulk lies down paths that probes hardly ever take. The mean is then far too low, and the spread
//! does not show it. But the tail does: the few largest values make up most of the sum, and each is far above the next.

use num_bigint::BigUint;
use num_traits::{CheckedSub, ToPrimitive};

/// Standard errors on each side. Three, not two, since even fair values have a long tail.
const ERRORS: u8 = 3;
/// Values that are so uneven that they weigh less than this many equal ones say little of their mean.
const FEWEST_EFFECTIVE: u64 = 40;
/// A tail of this shape or heavier needs more probes than there is time for (Vehtari and others, "Pareto smoothed
/// importance sampling", 2024). At 1, the mean is infinite.
const HEAVIEST_TAIL: f64 = 0.7;

#[derive(Default)]
pub(crate) struct Sample {
    len: u64,
    sum: BigUint,
    squares: BigUint,
    /// The natural logarithm of each value that is not 0.
    logarithms: Vec<f64>,
}

impl Sample {
    pub fn add(&mut self, value: BigUint) {
        self.len += 1;
        if value != BigUint::ZERO {
            let shift = value.bits().saturating_sub(64);
            let leading = (&value >> shift).to_f64().expect("it has 64 bits");
            self.logarithms.push(leading.ln() + shift as f64 * std::f64::consts::LN_2);
            self.squares += &value * &value;
            self.sum += value;
        }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn mean(&self) -> BigUint {
        (&self.sum + self.len / 2) / self.len.max(1)
    }

    /// Whether the values are many and even enough for their mean and their spread to be near the true ones.
    pub fn is_sound(&self) -> bool {
        &self.sum * &self.sum > &self.squares * FEWEST_EFFECTIVE && self.tail() < HEAVIEST_TAIL
    }

    /// The mean, with a lower and an upper end that hold for a sound sample.
    pub fn interval(&self) -> (BigUint, BigUint, BigUint) {
        let spread = (&self.squares * self.len - &self.sum * &self.sum) / self.len.max(1);
        let (mean, margin) = (self.mean(), spread.sqrt() * ERRORS / self.len.max(1));
        (mean.clone(), mean.checked_sub(&margin).unwrap_or_default(), mean + margin)
    }

    /// A lower end that holds 19 times in 20 for any sample, by Markov's inequality.
    pub fn floor(&self) -> BigUint {
        (self.mean() / 20u8).max(u8::from(!self.logarithms.is_empty()).into())
    }

    /// The shape of the tail, by Hill's estimator on about as many of the largest values as the root of their number.
    fn tail(&self) -> f64 {
        let mut largest = self.logarithms.clone();
        largest.sort_unstable_by(|a, b| b.total_cmp(a));
        let (tail, rest) = largest.split_at(largest.len().isqrt());
        rest.first()
            .map_or(f64::INFINITY, |base| tail.iter().map(|value| value - base).sum::<f64>() / tail.len() as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(mut value: impl FnMut(&mut fastrand::Rng) -> u64) -> Sample {
        let (mut sample, mut random) = (Sample::default(), fastrand::Rng::with_seed(1));
        (0..100_000).for_each(|_| sample.add(value(&mut random).into()));
        sample
    }

    #[test]
    fn even_values_are_sound_and_their_interval_holds_the_mean() {
        let even = sample(|random| random.u64(0..=2_000_000));
        let (_, low, high) = even.interval();
        assert!(even.is_sound() && (low..=high).contains(&1_000_000u32.into()));
    }

    #[test]
    fn probes_of_a_comb_are_not_sound() {
        assert!(!sample(|random| 1 << random.u64(..).trailing_zeros().min(60)).is_sound());
        assert!(!sample(|random| u64::from(random.u32(..10_000) == 0)).is_sound());
    }
}

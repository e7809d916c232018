//! Counts by a sum over signs: Glynn's formula for the permanent and Godfrey's method for Langford pairs, in one.
//!
//! Let each *variable* pick one option, and let the options have to partition `m` items. Give each item a sign `x`,
//! and each variable the *factor* that adds up, over its options, the products of their signs. Multiply all factors
//! and all signs. Summed over every way to give signs, only the picks that cover each item an odd number of times are
//! left, `2^m` times each. If no pick covers more than `m + 1` in all, those are exactly the solutions.
//!
//! The signs are split (`layout`) into outer ones, which number the *blocks*, and two inner sets that no option joins.
//! Within a block each factor is then a sum of two table entries, and `block` multiplies them in vectors.

mod block;
mod items;
mod layout;
mod product;

use std::hash::BuildHasher;

use bezzel_model::engine::schedule::{self, Halt};
use bezzel_model::engine::{Method, Outcome, Plan, Settings, Stats, Stop};
use fearless_simd::Level;
use num_bigint::{BigInt, BigUint};
use rustc_hash::FxBuildHasher;

use self::block::Block;
use self::items::Items;
use self::layout::Layout;
use self::product::{Product, on_items};
use crate::cost::{self, Cost, ENDLESS, MILLISECOND};
use crate::cover::Cover;
use crate::symmetry::Permutation;

/// Blocks are numbered in a word. The sum would take many lifetimes long before that.
const MOST_OUTER_SIGNS: u32 = 60;

/// A sum over signs that is ready to run.
pub(crate) struct Signs {
    /// For each variable, the items of each of its options.
    factors: Vec<Vec<Items>>,
    layout: Layout,
    level: Level,
    pub cost: Cost,
}

impl Signs {
    /// Fails with the reason if the sum would not be the count. If it has a `rival`, it is tuned only where that can
    /// make a difference.
    pub fn new(cover: &Cover, symmetries: &[Permutation], rival: Option<Cost>, level: Level) -> Result<Self, String> {
        let Product { variables, items, factors } = Product::recognise(cover)?;
        let symmetries =
            || symmetries.iter().filter_map(|symmetry| on_items(cover, &variables, &items, symmetry)).collect();
        let worth = rival.map_or(0.0..=ENDLESS, |rival| MILLISECOND..=300.0 * rival);
        let (layout, cost) = Layout::choose(items.len() as u32, &factors, worth, symmetries);
        if layout.free.count_ones() > MOST_OUTER_SIGNS {
            return Err(format!("the sum would have about 2^{} terms", items.len()));
        }
        Ok(Self { factors, layout, level, cost })
    }

    /// The number of terms, zeros and images under symmetries included.
    pub fn terms(&self) -> f64 {
        2f64.powi(self.layout.summed() as i32)
    }

    pub fn count(&self, settings: &Settings) -> Result<Outcome, Halt> {
        let layout = &self.layout;
        let blocks = 1u64 << layout.free.count_ones();
        let units = if layout.cancels { 1 } else { blocks.min(cost::units_for(self.cost).next_power_of_two() as u64) };
        let plan = Plan {
            method: Method::Signs.name(),
            units: units as usize,
            split: FxBuildHasher.hash_one((&self.factors, layout)),
            divisor: BigUint::from(1u8) << layout.summed(),
            monotone: false,
        };
        let new_worker = |stop: &Stop| {
            let (mut block, stop) = (Block::new(&self.factors, layout), stop.clone());
            move |unit: usize, stats: &mut Stats| {
                let (mut sum, share) = (BigInt::ZERO, blocks / units);
                for index in (unit as u64 * share..(unit as u64 + 1) * share).filter(|_| !layout.cancels) {
                    stop.check()?;
                    stats.add("terms", 1 << (layout.low | layout.high).count_ones());
                    if let Some(weight) = layout.weight(index) {
                        sum += block.sum(self.level, index) * weight;
                    }
                }
                Ok(sum)
            }
        };
        Ok(schedule::tally(&plan, settings, new_worker)?)
    }
}

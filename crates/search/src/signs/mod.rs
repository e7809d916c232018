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
mod layout;

use std::cmp::Reverse;
use std::hash::BuildHasher;

use bezzel_model::engine::schedule::{self, Halt};
use bezzel_model::engine::{Method, Outcome, Plan, Settings, Stats, Stop};
use fearless_simd::Level;
use itertools::Itertools;
use num_bigint::{BigInt, BigUint};
use rustc_hash::FxBuildHasher;

use self::block::Block;
use self::layout::{Items, Layout};
use crate::cost::{self, Cost, ENDLESS, MILLISECOND};
use crate::cover::Cover;
use crate::symmetry::Permutation;

/// A factor is kept in a signed byte.
const MOST_OPTIONS: usize = i8::MAX as usize;
/// How many of the first option's items are tried as a variable.
const MOST_SEEDS: usize = 8;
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
        let too_many = || format!("it has more than {} values to use exactly once", Items::BITS);
        let too_wide = || format!("a variable has more than {MOST_OPTIONS} values");
        if cover.items() > 3 * Items::BITS {
            return Err(too_many());
        } else if cover.options() as usize > cover.items() as usize * MOST_OPTIONS {
            return Err(too_wide());
        }
        let seeds = if cover.options() == 0 { &[] } else { cover.items_of(0) };
        let partitions = seeds.iter().take(MOST_SEEDS).filter_map(|&seed| partition(cover, seed));
        let variables = partitions.max_by_key(|variables| (variables.len(), Reverse(variables[0])));
        let variables = variables.or((cover.options() == 0).then(Vec::new));
        let variables = variables.ok_or("its choices do not fall into variables that pick one each")?;
        let items = (0..cover.items()).filter(|item| variables.binary_search(item).is_err()).collect_vec();
        if items.len() > Items::BITS as usize {
            return Err(too_many());
        }
        let within_item =
            |clique| cover.group(clique).iter().tuple_combinations().all(|(&a, &b)| cover.share_item(a, b));
        if !cover.rival_pairs().all(|(a, b)| cover.share_item(a, b))
            || !(cover.items()..cover.groups()).all(within_item)
        {
            return Err("it has conflicts besides the values that must each be used exactly once".into());
        }
        let mask = |&option: &u32| {
            let places = cover.items_of(option).iter().filter_map(|item| items.binary_search(item).ok());
            places.fold(0, |mask: Items, place| mask | 1 << place)
        };
        let factors =
            variables.iter().map(|&variable| cover.group(variable).iter().map(mask).collect_vec()).collect_vec();
        let largest = |options: &Vec<Items>| options.iter().map(|mask| mask.count_ones() as usize).max().unwrap_or(0);
        if factors.iter().map(largest).sum::<usize>() > items.len() + 1 {
            return Err("its variables together can use more values than there are".into());
        }
        if factors.iter().any(|options| options.len() > MOST_OPTIONS) {
            return Err(too_wide());
        }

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

/// Items that hold every option once between them, ascending, if such are found from `seed` without backtracking.
fn partition(cover: &Cover, seed: u32) -> Option<Vec<u32>> {
    let (mut held, mut barred) = (vec![false; cover.options() as usize], vec![false; cover.items() as usize]);
    let (mut taken, mut next) = (Vec::new(), seed);
    loop {
        taken.push(next);
        for &option in cover.group(next) {
            held[option as usize] = true;
            cover.items_of(option).iter().for_each(|&item| barred[item as usize] = true);
        }
        let open = |option: u32| cover.items_of(option).iter().copied().filter(|&item| !barred[item as usize]);
        match (0..cover.options()).filter(|&option| !held[option as usize]).min_by_key(|&option| open(option).count()) {
            Some(option) => next = open(option).next()?,
            None => return Some(taken.into_iter().sorted().collect()),
        }
    }
}

/// How a symmetry permutes the places of `items`, if it keeps them apart from the variables.
fn on_items(cover: &Cover, variables: &[u32], items: &[u32], symmetry: &Permutation) -> Option<Permutation> {
    let among = |set: &[u32]| {
        let options = |item: u32, map: &dyn Fn(u32) -> u32| {
            cover.group(item).iter().map(|&option| map(option)).sorted().collect_vec()
        };
        let own = set.iter().map(|&item| options(item, &|option| option)).collect_vec();
        let place = |&item: &u32| {
            let image = options(item, &|option| symmetry[option as usize]);
            own.iter().position(|other| *other == image).map(|place| place as u32)
        };
        set.iter().map(place).collect::<Option<Permutation>>().filter(|images| images.iter().all_unique())
    };
    among(variables).and(among(items))
}

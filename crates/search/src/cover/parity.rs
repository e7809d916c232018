//! Refutes a model by parity.
//!
//! Each item is covered exactly once. If there is an odd number of items of which every option covers an even number,
//! then no set of options covers them. Gaussian elimination over GF(2) finds such items whenever they exist.

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::FlatModel;

use crate::facts::Facts;

use super::Cover;
use super::structure::{Structure, membership_count};
use crate::tuning;

/// The most items that elimination takes on, since its table grows with their square.
pub(crate) const MOST_ITEMS: u32 = tuning::SMALL_TABLE as u32 * 4;
/// The words that elimination may combine: so many, and so many more for each membership in the cover.
const BUDGET: (usize, usize) = (tuning::LARGE_TABLE, tuning::MEDIUM_LIST);
/// A model with more options than this is looked at only if its items overlap enough for parity to be likely.
const ALWAYS_OPTIONS: u128 = tuning::SMALL_TABLE as u128 * 4;

/// A proof by parity that a model has no solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parity {
    /// Constraints that the proof follows from, given the domains, as ascending places in the model's constraints.
    pub constraints: Vec<usize>,
    /// The argument, in words.
    pub reason: String,
}

/// Looks for a proof by parity that `model` has no solution. It gives up when stopped, or on a very large model.
pub fn parity(model: &FlatModel, stop: &Stop) -> Option<Parity> {
    let options = Facts::new(model, stop).options();
    // Variables and the values of one permutation are equally many, so that alone is never odd.
    let effort = match options <= ALWAYS_OPTIONS {
        true => Structure::LIGHT,
        false if membership_count(model) > options => 0.0,
        false => return None,
    };
    refute(&Structure::recognise(model, effort, stop).ok()?, stop).ok()?
}

/// Looks for a proof by parity that a structure has no solution.
pub(crate) fn refute(structure: &Structure<'_>, stop: &Stop) -> Result<Option<Parity>, Stopped> {
    let vars = structure.vars.len() as u32;
    // An item without options is a refutation too, but propagation explains that better.
    let cover = &structure.cover;
    if cover.items() == vars
        || cover.items() > MOST_ITEMS
        || (0..cover.items()).any(|item| cover.group(item).is_empty())
    {
        return Ok(None);
    }
    Ok(odd_items(cover, stop)?.map(|items| {
        let (all, variables) = (items.len(), items.partition_point(|&item| item < vars));
        let reason = format!(
            "Parity rules out every solution. Take {variables} of the variables, which each get exactly one value, and \
             {} of the values and counts that must each be met exactly once. That makes {all} demands, an odd number. \
             But every choice of a value for a variable meets an even number of them, so no choices add up to {all}.",
            all - variables
        );
        Parity { constraints: structure.support(&items), reason }
    }))
}

/// An odd number of items of which every option covers an even number, ascending.
pub(crate) fn odd_items(cover: &Cover, stop: &Stop) -> Result<Option<Vec<u32>>, Stopped> {
    let mut span = Span::new(cover.items() as usize);
    let mut random = fastrand::Rng::with_seed(0);
    // Options far outnumber items, so the span grows from a sample, and then from options that break a candidate.
    let sample = |options: Vec<u32>| {
        let step = options.len().div_ceil(2 * cover.items() as usize).max(1);
        options.into_iter().step_by(step)
    };
    let mut breaking: Vec<u32> = (0..cover.options()).collect();
    let breakers = |set: &[u64]| -> Vec<u32> {
        let is_odd =
            |option: &u32| cover.items_of(*option).iter().fold(false, |odd, &item| odd ^ has(set, item as usize));
        (0..cover.options()).filter(is_odd).collect()
    };
    loop {
        for option in sample(breaking) {
            stop.check()?;
            if span.work > BUDGET.0 + BUDGET.1.saturating_mul(cover.size()) {
                return Ok(None);
            }
            span.insert(cover.items_of(option));
        }
        let Some(candidate) = span.odd_orthogonal(|| random.u64(..)) else { return Ok(None) };
        breaking = breakers(&candidate);
        span.work += cover.size();
        if breaking.is_empty() {
            // A candidate without random members is usually smaller, and so easier to follow.
            let set = span.odd_orthogonal(|| 0).filter(|plain| breakers(plain).is_empty()).unwrap_or(candidate);
            return Ok(Some((0..cover.items()).filter(|&item| has(&set, item as usize)).collect()));
        }
    }
}

fn has(set: &[u64], member: usize) -> bool {
    set[member / 64] >> (member % 64) & 1 == 1
}

fn toggle(set: &mut [u64], member: usize) {
    set[member / 64] ^= 1 << (member % 64);
}

/// A subspace of the sets of items, in echelon form.
struct Span {
    items: usize,
    words: usize,
    /// For each item, the basis vector whose lowest member it is, or zeros.
    basis: Vec<u64>,
    pivots: Vec<u64>,
    scratch: Vec<u64>,
    work: usize,
}

impl Span {
    fn new(items: usize) -> Self {
        let words = items.div_ceil(64);
        Self { items, words, basis: vec![0; items * words], pivots: vec![0; words], scratch: vec![0; words], work: 0 }
    }

    /// Clears the pivots out of the scratch vector, and returns its lowest member that is left.
    fn reduce(&mut self) -> Option<usize> {
        for word in 0..self.words {
            while let shared @ 1.. = self.scratch[word] & self.pivots[word] {
                let row = &self.basis[(64 * word + shared.trailing_zeros() as usize) * self.words..][word..self.words];
                self.scratch[word..].iter_mut().zip(row).for_each(|(own, other)| *own ^= other);
                self.work += row.len();
            }
        }
        let word = self.scratch.iter().position(|&word| word != 0)?;
        Some(64 * word + self.scratch[word].trailing_zeros() as usize)
    }

    fn insert(&mut self, items: &[u32]) {
        self.scratch.fill(0);
        items.iter().for_each(|&item| toggle(&mut self.scratch, item as usize));
        if let Some(pivot) = self.reduce() {
            self.basis[pivot * self.words..][..self.words].copy_from_slice(&self.scratch);
            toggle(&mut self.pivots, pivot);
        }
    }

    /// A set of odd size that meets each vector of the span evenly. `free` says which other items it starts from.
    fn odd_orthogonal(&mut self, mut free: impl FnMut() -> u64) -> Option<Vec<u64>> {
        let meets_oddly =
            |a: &[u64], b: &[u64]| a.iter().zip(b).fold(0, |sum, (a, b)| sum ^ a & b).count_ones() % 2 == 1;
        self.scratch.fill(0);
        (0..self.items).for_each(|item| toggle(&mut self.scratch, item));
        let mut set: Vec<u64> =
            self.scratch.iter().zip(&self.pivots).map(|(all, pivots)| all & !pivots & free()).collect();
        // The set meets all items as it meets what is left of them after reduction.
        let lever = self.reduce()?;
        if !meets_oddly(&set, &self.scratch) {
            toggle(&mut set, lever);
        }
        for pivot in (0..self.items).rev().filter(|&item| has(&self.pivots, item)) {
            if meets_oddly(&set, &self.basis[pivot * self.words..][..self.words]) {
                toggle(&mut set, pivot);
            }
        }
        self.work += self.basis.len();
        Some(set)
    }
}

//! Clauses, counts and linear constraints as one form: a sum of weights over the chosen options.

use bezzel_model::Domain;
use bezzel_model::flat::{Lit, Relation, VarId};
use itertools::Itertools;

use crate::facts::{Roots, Source};

/// The weights of the chosen options add up to one of `accepted`. Each variable has an option of weight 0.
#[derive(Clone, Debug)]
pub(crate) struct Sum {
    /// The options of each variable that has several weights, with those weights.
    pub terms: Vec<Vec<(u32, i64)>>,
    /// Within `0..=self.greatest()`.
    pub accepted: Domain,
}

/// Adds up functions of single variables.
pub(super) struct SumBuilder<'r> {
    roots: &'r Roots,
    constant: i128,
    /// A root, one of its raw options, and a weight.
    weights: Vec<(VarId, u32, i128)>,
    too_wide: bool,
}

impl<'r> SumBuilder<'r> {
    pub fn new(roots: &'r Roots) -> Self {
        Self { roots, constant: 0, weights: Vec::new(), too_wide: false }
    }

    pub fn add(&mut self, var: VarId, weight: impl Fn(i64) -> i128) {
        match self.roots.sources[var.index()] {
            Source::Fixed(value) => self.constant += weight(value),
            Source::Wide => self.too_wide = true,
            Source::Listed { root, .. } => {
                self.weights.extend(self.roots.options(var).map(|(option, value)| (root, option, weight(value))));
            }
        }
    }

    pub fn add_lit(&mut self, lit: Lit) {
        self.add(lit.var, |value| lit.admits(value).into());
    }

    /// The sum compared with `constant`, provided that `when` holds.
    pub fn compared(mut self, relation: Relation, constant: i128, when: Option<Lit>) -> Option<Sum> {
        let (low, high) = self.bounds();
        // A false condition adds more than the rest can make up for, and every such total is accepted.
        let escape = i128::from(i64::try_from(high - low + 1).ok()?);
        when.inspect(|&lit| self.add(lit.var, |value| if lit.admits(value) { 0 } else { escape }));
        let constant = constant.clamp(low - 1, high + 1);
        let (below, above) = match relation {
            Relation::Le => ((low, constant), (1, 0)),
            Relation::Eq => ((constant, constant), (1, 0)),
            Relation::Ne => ((low, constant - 1), (constant + 1, high)),
        };
        self.within(&[below, above, (high + 1, high + escape)])
    }

    /// Bounds on the sum, which may be loose.
    fn bounds(&self) -> (i128, i128) {
        // A run of ascending options belongs to one added function, or to several whose roots differ.
        let functions = self.weights.chunk_by(|a, b| a.0 == b.0 && a.1 < b.1);
        functions.fold((self.constant, self.constant), |(low, high), function| {
            let (least, most) = function.iter().map(|entry| entry.2).minmax().into_option().unwrap_or_default();
            (low + least, high + most)
        })
    }

    /// The sum lies in one of `ranges`. There is no such form if a variable is wide or the totals pass 62 bits.
    pub fn within(mut self, ranges: &[(i128, i128)]) -> Option<Sum> {
        if self.too_wide {
            return None;
        }
        self.weights.sort_unstable_by_key(|entry| entry.1);
        self.weights.dedup_by(|later, earlier| {
            earlier.2 += if later.1 == earlier.1 { later.2 } else { 0 };
            later.1 == earlier.1
        });
        let (mut terms, mut greatest) = (Vec::new(), 0);
        for term in self.weights.chunk_by(|a, b| a.0 == b.0) {
            let (least, most) = term.iter().map(|entry| entry.2).minmax().into_option()?;
            self.constant += least;
            greatest = Some(greatest + (most - least)).filter(|&total| total < 1 << 62)?;
            if least < most {
                terms.push(term.iter().map(|&(_, option, weight)| (option, (weight - least) as i64)).collect());
            }
        }
        let shifted =
            ranges.iter().map(|&(low, high)| ((low - self.constant).max(0), (high - self.constant).min(greatest)));
        let ranges = shifted.filter(|(low, high)| low <= high).map(|(low, high)| (low as i64, high as i64));
        Some(Sum { terms, accepted: Domain::from_ranges(ranges) })
    }
}

/// The greatest weight of a variable's options.
pub(crate) fn heaviest(term: &[(u32, i64)]) -> i64 {
    term.iter().map(|entry| entry.1).max().unwrap_or(0)
}

/// A sum that allows at most one option of positive weight.
pub(super) struct Exclusive {
    /// The options that may be that one.
    pub options: Vec<u32>,
    /// The options of positive weight that may not.
    pub impossible: Vec<u32>,
    /// Whether there must be one.
    pub exactly: bool,
}

impl Sum {
    pub fn greatest(&self) -> i64 {
        self.terms.iter().map(|term| heaviest(term)).sum()
    }

    /// The options of positive weight, with their weights.
    pub fn weighted(&self) -> impl Iterator<Item = (u32, i64)> + Clone {
        self.terms.iter().flatten().copied().filter(|entry| entry.1 > 0)
    }

    /// Whether every total is accepted.
    pub(super) fn is_trivial(&self) -> bool {
        self.accepted.ranges() == [(0, self.greatest())]
    }

    /// The same constraint, counted down from the greatest total.
    pub(super) fn flipped(&self) -> Self {
        let greatest = self.greatest();
        let flip = |term: &Vec<(u32, i64)>| {
            let most = heaviest(term);
            term.iter().map(|&(option, weight)| (option, most - weight)).collect()
        };
        let ranges = self.accepted.ranges().iter().map(|&(low, high)| (greatest - high, greatest - low));
        Self { terms: self.terms.iter().map(flip).collect(), accepted: Domain::from_ranges(ranges) }
    }

    /// The sum as an item or a clique, if any two weights together are too much.
    pub(super) fn exclusive(&self) -> Option<Exclusive> {
        let lightest = self.weighted().map(|entry| entry.1).min().unwrap_or(0);
        if self.terms.len() > 1 && 2 * lightest <= self.accepted.max() {
            return None;
        }
        let (options, impossible) =
            self.weighted().partition_map(|(option, weight)| match self.accepted.contains(weight) {
                true => itertools::Either::Left(option),
                false => itertools::Either::Right(option),
            });
        Some(Exclusive { options, impossible, exactly: !self.accepted.contains(0) })
    }
}

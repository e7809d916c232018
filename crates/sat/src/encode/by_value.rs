//! What several encodings do value by value.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Encoder, Halt, Term};
use crate::cnf::Literal;

impl Encoder {
    /// Demands that the term be one of `count` places, and returns those that it can be, each with its literal.
    pub(super) fn places(&mut self, term: Term, count: usize) -> Result<Vec<(usize, Literal)>, Halt> {
        self.builder.poll()?;
        self.confine(term, 0, count as i128 - 1);
        let options = if self.is_narrow(term) || self.size(term) <= 2 * count {
            self.options(term)
        } else {
            (0..count as i128).map(|place| (place, self.equals(term, place))).collect()
        };
        let possible =
            |&(place, literal): &(i128, Literal)| (0..count as i128).contains(&place) && literal != Literal::FALSE;
        Ok(options.into_iter().filter(possible).map(|(place, literal)| (place as usize, literal)).collect())
    }

    /// Each value that some item can take, ascending, with the literals for the items' taking it.
    pub(super) fn takers(&mut self, items: &[Term]) -> Result<Vec<(i128, Vec<Literal>)>, Halt> {
        let formless = items.iter().filter(|&&item| !self.has_direct(item) && self.size(item) > 2);
        self.builder.poll_ahead(formless.unique_by(|item| item.integer).map(|&item| self.size(item)).sum())?;
        let mut takers = rustc_hash::FxHashMap::<_, Vec<_>>::default();
        for &item in items {
            self.builder.poll()?;
            self.options(item).into_iter().for_each(|(value, literal)| takers.entry(value).or_default().push(literal));
        }
        Ok(takers.into_iter().sorted_unstable_by_key(|entry| entry.0).collect())
    }

    /// Whether a literal for each of the item's values is cheaper than comparing it with `others` in binary.
    pub(super) fn is_listable(&self, item: Term, others: usize) -> bool {
        self.is_narrow(item) || self.size(item) <= 16 * others
    }

    /// The number of pairs of values that two terms can take together.
    pub(super) fn pairs(&self, a: Term, b: Term) -> usize {
        if a.integer == b.integer { self.size(a) } else { self.size(a).saturating_mul(self.size(b)) }
    }

    /// Each pair of values of `a` and `b` gives `result` its value.
    pub(super) fn tabulate(&mut self, a: Term, b: Term, result: Term, function: fn(i128, i128) -> i128) {
        let seconds = self.options(b);
        for (first, is_first) in self.options(a) {
            let together = seconds.iter().filter(|&&(_, is_second)| a.integer != b.integer || is_second == is_first);
            for &(second, is_second) in together {
                let is_result = self.equals(result, function(first, second));
                self.builder.add([!is_first, !is_second, is_result]);
            }
        }
    }

    /// The term takes one of the given values, and one of that value's literals holds.
    pub(super) fn support(&mut self, term: Term, mut supports: BTreeMap<i128, Vec<Literal>>) -> Result<(), Halt> {
        let options = if self.is_narrow(term) {
            self.options(term)
        } else {
            let options = supports.keys().map(|&value| (value, self.equals(term, value))).collect_vec();
            self.builder.add(options.iter().map(|option| option.1));
            options
        };
        for (value, taken) in options {
            self.builder.poll()?;
            self.builder.add(supports.remove(&value).unwrap_or_default().into_iter().chain([!taken]));
        }
        Ok(())
    }
}

//! `cardinality(items, values, counts)`: a count of literals for each value.
//!
//! When the values are all that the items can take, the counts add up to the number of items. That follows from the
//! rest, but a solver finds it as hard to see as the pigeonhole principle.

use bezzel_model::flat::Relation;
use itertools::Itertools;

use super::count;
use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, items: &[Term], values: &[i64], counts: &[Term]) -> Result<(), Halt> {
    let mut covered = vec![0; items.len()];
    for (&value, &times) in values.iter().zip(counts) {
        encoder.builder.poll()?;
        let takers = items.iter().map(|&item| encoder.equals(item, value.into())).collect_vec();
        covered.iter_mut().zip(&takers).for_each(|(covered, &taker)| *covered += usize::from(taker != Literal::FALSE));
        if let Some(times) = encoder.fixed(times) {
            count::encode(encoder, &takers, times, times)?;
        } else {
            let terms = takers.into_iter().map(|taker| encoder.indicator(taker)).chain([-times]).collect_vec();
            encoder.linear(&terms, Relation::Eq, 0, Literal::TRUE)?;
        }
    }
    let is_closed = items.iter().zip(covered).all(|(&item, covered)| encoder.size(item) == covered);
    encoder.linear(counts, Relation::Eq, items.len() as i128, Literal::constant(is_closed))
}

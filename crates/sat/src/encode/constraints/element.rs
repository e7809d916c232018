//! `items[index] == result`: the item at the chosen place equals the result, and each value of the result needs a
//! place whose item can take it.

use std::collections::BTreeMap;

use bezzel_model::flat::Relation;

use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, index: Term, items: &[Term], result: Term) -> Result<(), Halt> {
    let places = encoder.places(index, items.len())?;
    // Among items that are not fixed, nearly every place supports every value.
    if places.iter().all(|&(place, _)| encoder.size(items[place]) <= 2) {
        let mut supports = BTreeMap::<_, Vec<_>>::new();
        for &(place, chosen) in &places {
            encoder.values(items[place]).into_iter().for_each(|value| supports.entry(value).or_default().push(chosen));
        }
        encoder.support(result, supports)?;
    }
    places.into_iter().try_for_each(|(place, chosen)| encoder.linear(&[items[place], -result], Relation::Eq, 0, chosen))
}

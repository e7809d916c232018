//! `all_different(items)`: no value but `except` occurs twice.
//!
//! At most one item takes each value, and in a permutation at least one does. A wide item is compared with each
//! other item in binary.

use bezzel_model::flat::Relation;

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, items: &[Term], except: Option<i64>) -> Result<(), Halt> {
    let except = except.map(i128::from);
    let (listed, wide): (Vec<_>, Vec<_>) =
        items.iter().partition(|&&item| items.len() > 2 && encoder.is_listable(item, items.len()));

    let takers = encoder.takers(&listed)?;
    let is_total = takers.iter().all(|(value, _)| Some(*value) != except);
    if is_total && takers.len() < listed.len() {
        encoder.builder.add([]);
    }
    for (_, literals) in takers.iter().filter(|(value, _)| Some(*value) != except) {
        encoder.builder.poll()?;
        encoder.builder.at_most_one(literals);
        if is_total && takers.len() == listed.len() {
            encoder.builder.add(literals.iter().copied());
        }
    }

    for (place, &item) in wide.iter().enumerate() {
        let counts = except.map_or(Literal::TRUE, |except| !encoder.equals(item, except));
        for &other in listed.iter().chain(&wide[..place]) {
            encoder.linear(&[item, -other], Relation::Ne, 0, counts)?;
        }
    }
    Ok(())
}

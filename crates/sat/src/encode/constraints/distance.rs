//! `abs(left - right) == result`: value by value when the operands are small, and otherwise as the difference one way
//! or the other.

use bezzel_model::flat::Relation;

use crate::encode::{Encoder, Halt, Term};

const MOST_PAIRS: usize = 1_000;

pub(super) fn encode(encoder: &mut Encoder, left: Term, right: Term, result: Term) -> Result<(), Halt> {
    if encoder.pairs(left, right) <= MOST_PAIRS && [left, right, result].iter().all(|&term| encoder.is_narrow(term)) {
        encoder.tabulate(left, right, result, |a, b| (a - b).abs());
        for (known, other) in [(left, right), (right, left)] {
            let distances = encoder.options(result);
            for (value, is_value) in encoder.options(known) {
                encoder.builder.poll()?;
                for &(distance, is_distance) in &distances {
                    let [below, above] = [-distance, distance].map(|step| encoder.equals(other, value + step));
                    encoder.builder.add([!is_value, !is_distance, below, above]);
                }
            }
        }
        return Ok(());
    }
    encoder.none_negative(&[result]);
    let left_is_greater = encoder.builder.fresh();
    encoder.linear(&[left, -right, -result], Relation::Eq, 0, left_is_greater)?;
    encoder.linear(&[right, -left, -result], Relation::Eq, 0, !left_is_greater)
}

//! `left * right == result`: value by value when the factors are small, and by long multiplication otherwise.

use bezzel_model::flat::Relation;
use itertools::iproduct;

use crate::cnf::Literal;
use crate::encode::adder::{self, WeightedSum};
use crate::encode::{Encoder, Halt, Term};

/// Against a wide result, this many products are compared with it at most.
const MOST_COMPARISONS: usize = 256;

pub(super) fn encode(encoder: &mut Encoder, left: Term, right: Term, result: Term) -> Result<(), Halt> {
    let (small, large) = if encoder.size(left) <= encoder.size(right) { (left, right) } else { (right, left) };
    let (low, high) = encoder.bounds(small);
    // The bound on the factor keeps the sums far inside 128 bits.
    if encoder.size(small) <= 2 && low.abs().max(high.abs()) <= u32::MAX.into() {
        let mut factors = encoder.options(small).into_iter();
        return factors
            .try_for_each(|(factor, when)| encoder.linear(&[large * factor, -result], Relation::Eq, 0, when));
    }
    let limit = if encoder.is_narrow(result) { encoder.budget.clauses / 8 } else { MOST_COMPARISONS };
    if encoder.is_narrow(large) && encoder.pairs(small, large) <= limit {
        encoder.tabulate(small, large, result, |a, b| a * b);
        return Ok(());
    }

    // Without signs, a small result forces the high digits of both factors to 0 by propagation alone.
    let (left_is_negative, left) = magnitude(encoder, left)?;
    let (right_is_negative, right) = magnitude(encoder, right)?;
    for (left_sign, right_sign) in iproduct!([false, true], [false, true]) {
        let other_signs = [!left_is_negative.is(left_sign), !right_is_negative.is(right_sign)];
        if !other_signs.contains(&Literal::TRUE) {
            let agrees = encoder.at_least(if left_sign == right_sign { result } else { -result }, 0);
            encoder.builder.add(other_signs.into_iter().chain([agrees]));
        }
    }
    let mut sum = WeightedSum::default();
    sum.add(&magnitude(encoder, result)?.1, &(-1).into());
    sum.add(&right, &left.constant);
    sum.weighted.extend(left.weighted.iter().map(|(weight, digit)| (weight * &right.constant, *digit)));
    for ((left_weight, left_digit), (right_weight, right_digit)) in iproduct!(&left.weighted, &right.weighted) {
        sum.weighted.push((left_weight * right_weight, encoder.builder.all([*left_digit, *right_digit])));
    }
    adder::encode(&mut encoder.builder, sum, Relation::Eq, Literal::TRUE)
}

/// The literal for a term's being negative, and its absolute value.
fn magnitude(encoder: &mut Encoder, term: Term) -> Result<(Literal, WeightedSum), Halt> {
    let (low, high) = encoder.bounds(term);
    if low >= 0 {
        return Ok((Literal::FALSE, encoder.digits(term)));
    } else if low == high {
        return Ok((Literal::TRUE, encoder.digits(-term)));
    }
    let is_negative = encoder.at_most(term, -1);
    let weighted = (0..=high.max(-low).ilog2()).map(|place| ((1u128 << place).into(), encoder.builder.fresh()));
    let magnitude = WeightedSum { constant: 0.into(), weighted: weighted.collect() };
    for (when, factor) in [(is_negative, 1), (!is_negative, -1)] {
        let mut difference = encoder.digits(term);
        difference.add(&magnitude, &factor.into());
        adder::encode(&mut encoder.builder, difference, Relation::Eq, when)?;
    }
    Ok((is_negative, magnitude))
}

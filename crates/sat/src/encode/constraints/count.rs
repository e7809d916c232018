//! From `min` to `max` of some literals hold.
//!
//! A bound of one and a very short list take clauses on the literals themselves. Any other count is a linear sum.

use bezzel_model::Domain;
use bezzel_model::flat::Relation;
use itertools::Itertools;

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt};

/// Up to this many literals, each set of them that is too large gets a clause.
const MOST_FOR_SUBSETS: usize = 6;

pub(super) fn encode(encoder: &mut Encoder, literals: &[Literal], min: i128, max: i128) -> Result<(), Halt> {
    encoder.builder.poll()?;
    let certain = literals.iter().filter(|&&literal| literal == Literal::TRUE).count() as i128;
    let open = literals.iter().copied().filter(|literal| literal.variable() != 0).collect_vec();
    let length = open.len() as i128;
    let (min, max) = ((min - certain).max(0), (max - certain).min(length));
    if min > max {
        encoder.builder.add([]);
        return Ok(());
    }
    let negated = open.iter().map(|&literal| !literal).collect_vec();
    let upper_done = at_most_plainly(encoder, &open, max as usize);
    let lower_done = at_most_plainly(encoder, &negated, (length - min) as usize);

    let mut sum = |literals: &[Literal]| literals.iter().map(|&literal| encoder.indicator(literal)).collect_vec();
    let (terms, relation, constant) = match (lower_done, upper_done) {
        (true, true) => return Ok(()),
        (true, false) => (sum(&open), Relation::Le, max),
        (false, true) => (sum(&negated), Relation::Le, length - min),
        (false, false) => {
            let mut terms = sum(&open);
            terms.push(-encoder.narrow_integer(Domain::range(min as i64, max as i64)));
            (terms, Relation::Eq, 0)
        }
    };
    encoder.linear(&terms, relation, constant, Literal::TRUE)
}

/// Says that at most `most` literals hold, if that needs no sum. Returns whether it did.
fn at_most_plainly(encoder: &mut Encoder, literals: &[Literal], most: usize) -> bool {
    if most == 1 && literals.len() > 2 {
        encoder.builder.at_most_one(literals);
    } else if most == 0 || most + 1 >= literals.len() || literals.len() <= MOST_FOR_SUBSETS {
        literals.iter().map(|&literal| !literal).combinations(most + 1).for_each(|clause| encoder.builder.add(clause));
    } else {
        return false;
    }
    true
}

//! A rounded copy of a long sum, to go with its adders.
//!
//! Adders say nothing until most digits are known, so a solver wanders even where a bound is broken by far. With each
//! term rounded down to a multiple of one step, the sum is small enough for partial sums, which see that at once.

use bezzel_model::Domain;
use bezzel_model::flat::Relation;
use itertools::Itertools;

use super::{Encoder, Halt, Term};
use crate::cnf::Literal;

/// The clauses that a rounded sum should take.
const CLAUSES: usize = 100_000;
/// Rounding loses up to a step for each term, so the sum must span this many steps for each.
const FEWEST_STEPS_PER_TERM: i128 = 4;

/// Adds clauses that follow from `when -> sum(terms) <= bound`, unless they would be too many or too weak.
pub(super) fn bound_roughly(encoder: &mut Encoder, terms: &[Term], bound: i128, when: Literal) -> Result<(), Halt> {
    let bounds = terms.iter().map(|&term| encoder.bounds(term)).collect_vec();
    let (least, greatest) = bounds.iter().fold((0, 0), |sum, term| (sum.0 + term.0, sum.1 + term.1));
    let room = bound - least;
    let span = room.min(greatest - bound);
    // In a chain, each value of each term meets each value of a partial sum.
    let cost = |step: i128| {
        let sizes = terms
            .iter()
            .zip(&bounds)
            .map(|(&term, (low, high))| ((high - low).min(room) / step + 1).min(encoder.size(term) as i128));
        sizes.sum::<i128>().saturating_mul(span / step)
    };
    let steps = (0..120)
        .map(|digits| 1 << digits)
        .take_while(|step| span / step >= FEWEST_STEPS_PER_TERM * terms.len() as i128);
    let is_affordable = |&step: &i128| cost(step).max(room / step) <= CLAUSES.min(encoder.budget.clauses) as i128;
    let Some(step) = steps.skip(1).find(is_affordable) else { return Ok(()) };

    let mut rounded = Vec::new();
    for (&term, (low, high)) in terms.iter().zip(bounds) {
        // One count past the room is as bad as any greater one.
        let most = (high - low).min(room + step) / step;
        let counts: Domain = match encoder.size(term) as i128 {
            size if size <= most => {
                encoder.values(term).iter().map(|value| ((value - low) / step).min(most) as i64).collect()
            }
            _ => Domain::range(0, most as i64),
        };
        let count = encoder.narrow_integer(counts);
        for (steps, counted) in encoder.thresholds(count) {
            let reached = encoder.at_least(term, low + steps * step);
            encoder.builder.add([!reached, counted]);
            encoder.builder.add([reached, !counted]);
        }
        rounded.push(count);
    }
    encoder.linear(&rounded, Relation::Le, room / step, when)
}

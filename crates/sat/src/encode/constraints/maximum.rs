//! `max(items) == result`: no item exceeds the result, and some item reaches it.

use bezzel_model::flat::Relation;
use itertools::Itertools;

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, items: &[Term], result: Term) -> Result<(), Halt> {
    for &item in items {
        encoder.linear(&[item, -result], Relation::Le, 0, Literal::TRUE)?;
    }
    if items.iter().chain([&result]).all(|&term| encoder.is_narrow(term)) {
        for (value, reached) in encoder.thresholds(result) {
            encoder.builder.poll()?;
            let reaching = items.iter().map(|&item| encoder.at_least(item, value)).collect_vec();
            encoder.builder.add(reaching.into_iter().chain([!reached]));
        }
    } else {
        let reaching: Vec<_> =
            items.iter().map(|&item| encoder.witness(&[result, -item], Relation::Le, 0)).try_collect()?;
        encoder.builder.add(reaching);
    }
    Ok(())
}

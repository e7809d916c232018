//! `count_distinct(items) == count`: a sum over the values that some item takes, or, among wide items, over the
//! items that differ from all earlier ones.

use bezzel_model::flat::Relation;

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, items: &[Term], count: Term) -> Result<(), Halt> {
    let (mut earlier, wide): (Vec<_>, Vec<_>) = items.iter().partition(|&&item| encoder.is_listable(item, items.len()));
    let mut counted = Vec::new();
    for (_, takers) in encoder.takers(&earlier)? {
        encoder.builder.poll()?;
        counted.push(encoder.builder.any(takers));
    }
    for item in wide {
        let mut differences = Vec::new();
        for &other in &earlier {
            let differs = encoder.builder.fresh();
            encoder.linear(&[item, -other], Relation::Ne, 0, differs)?;
            encoder.linear(&[item, -other], Relation::Eq, 0, !differs)?;
            differences.push(differs);
        }
        counted.push(encoder.builder.all(differences));
        earlier.push(item);
    }
    encoder.confine(count, items.len().min(1) as i128, items.len() as i128);
    let terms: Vec<_> = counted.into_iter().map(|literal| encoder.indicator(literal)).chain([-count]).collect();
    encoder.linear(&terms, Relation::Eq, 0, Literal::TRUE)
}

//! `left` comes before `right` in lexicographic order.
//!
//! A literal for each place says that the order is still open there. While it is, `left` is at most `right`, and
//! less unless the order stays open.

use bezzel_model::flat::Relation;

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, left: &[Term], right: &[Term], strict: bool) -> Result<(), Halt> {
    let mut open = Literal::TRUE;
    for (&left, &right) in left.iter().zip(right) {
        let stays_open = encoder.builder.fresh();
        let allowance = encoder.indicator(stays_open);
        encoder.linear(&[left, -right, -allowance], Relation::Le, -1, open)?;
        open = stays_open;
    }
    encoder.builder.add([!open, Literal::constant(!strict)]);
    Ok(())
}

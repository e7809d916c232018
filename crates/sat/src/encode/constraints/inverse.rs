//! `inverse(forward, backward)`: `forward[i] == j` exactly when `backward[j] == i`.

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, forward: &[Term], backward: &[Term]) -> Result<(), Halt> {
    encoder.builder.add([Literal::constant(forward.len() == backward.len())]);
    for (there, back) in [(forward, backward), (backward, forward)] {
        for (from, &item) in (0..).zip(there) {
            for (to, chosen) in encoder.places(item, back.len())? {
                let returns = encoder.equals(back[to], from);
                encoder.builder.add([!chosen, returns]);
            }
        }
    }
    Ok(())
}

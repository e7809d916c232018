//! `circuit(next)`: each place is entered once, and every cycle passes through place 0.

use super::count;
use crate::encode::{Encoder, Halt, Term, acyclic};

pub(super) fn encode(encoder: &mut Encoder, next: &[Term]) -> Result<(), Halt> {
    let mut entries = vec![Vec::new(); next.len()];
    let mut arcs = Vec::new();
    for (from, &item) in next.iter().enumerate() {
        for (to, chosen) in encoder.places(item, next.len())? {
            entries[to].push(chosen);
            if from == to && next.len() > 1 {
                encoder.builder.add([!chosen]);
            } else if from != 0 && to != 0 {
                arcs.push((from, to, chosen));
            }
        }
    }
    entries.iter().try_for_each(|entries| count::encode(encoder, entries, 1, 1))?;
    acyclic::encode(encoder, next.len(), &arcs)
}

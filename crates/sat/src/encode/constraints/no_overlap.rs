//! `no_overlap(starts, lengths)`: a literal for each two tasks says which of them goes first.

use bezzel_model::flat::Relation;
use itertools::Itertools;

use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, starts: &[Term], lengths: &[Term]) -> Result<(), Halt> {
    encoder.none_negative(lengths);
    if is_overloaded(
        starts.iter().zip(lengths).map(|(&start, &length)| (encoder.bounds(start), encoder.bounds(length).0)),
    ) {
        encoder.builder.add([]);
        return Ok(());
    }
    encoder.builder.poll_ahead(starts.len() * starts.len().saturating_sub(1) / 2)?;
    for (a, b) in (0..starts.len()).tuple_combinations() {
        let a_is_first = encoder.builder.fresh();
        for (first, second, when) in [(a, b, a_is_first), (b, a, !a_is_first)] {
            encoder.linear(&[starts[first], lengths[first], -starts[second]], Relation::Le, 0, when)?;
        }
    }
    Ok(())
}

/// Whether some window of time must hold more work than fits in it, which a solver would find only by trying the
/// orders of the tasks. A task is given by the bounds of its start, and its least length.
pub(in crate::encode) fn is_overloaded(tasks: impl Iterator<Item = ((i128, i128), i128)>) -> bool {
    const MOST_WINDOW_STARTS: usize = 64;
    let tasks = tasks.filter(|&(_, length)| length > 0);
    let tasks =
        tasks.map(|((earliest, latest), length)| (latest + length, earliest, length)).sorted_unstable().collect_vec();
    tasks.iter().map(|task| task.1).sorted_unstable().dedup().take(MOST_WINDOW_STARTS).any(|opening| {
        let mut done = opening;
        tasks.iter().filter(|task| task.1 >= opening).any(|&(deadline, _, length)| {
            done += length;
            done > deadline
        })
    })
}

//! `cumulative(starts, lengths, demands, capacity)`: the running tasks fit at each time when one can start.
//!
//! On a short horizon those times are constants, which propagates like a timetable. On a long one they are the
//! tasks' own starts.

use bezzel_model::Domain;
use bezzel_model::flat::Relation;
use itertools::{Itertools, izip};

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, Term};

/// The pairs of a task and a constant time that may get literals.
const MOST_TASK_TIMES: usize = 100_000;

pub(super) fn encode(
    encoder: &mut Encoder,
    starts: &[Term],
    lengths: &[Term],
    demands: &[Term],
    capacity: Term,
) -> Result<(), Halt> {
    [lengths, demands, &[capacity]].into_iter().for_each(|terms| encoder.none_negative(terms));
    for time in constant_times(encoder, starts, lengths).unwrap_or_else(|| starts.to_vec()) {
        encoder.builder.poll()?;
        let mut load = vec![-capacity];
        for (&start, &length, &demand) in izip!(starts, lengths, demands) {
            let is_later = encoder.witness(&[time, -start], Relation::Le, -1)?;
            let is_over = encoder.witness(&[start, length, -time], Relation::Le, 0)?;
            let runs = encoder.builder.all([!is_later, !is_over]);
            load.push(share(encoder, demand, runs)?);
        }
        encoder.linear(&load, Relation::Le, 0, Literal::TRUE)?;
    }
    Ok(())
}

/// Every time at which a task can start, unless those are too many.
fn constant_times(encoder: &Encoder, starts: &[Term], lengths: &[Term]) -> Option<Vec<Term>> {
    starts.iter().chain(lengths).all(|&term| encoder.is_narrow(term)).then_some(())?;
    let mut times = std::collections::BTreeSet::new();
    for &start in starts {
        times.extend(encoder.values(start));
        (times.len() * starts.len() <= MOST_TASK_TIMES).then_some(())?;
    }
    Some(times.into_iter().map(Term::constant).collect_vec())
}

/// A term that is at least the demand if the task runs, and can be 0 otherwise.
fn share(encoder: &mut Encoder, demand: Term, runs: Literal) -> Result<Term, Halt> {
    let greatest = encoder.bounds(demand).1.max(0);
    if runs == Literal::FALSE || encoder.size(demand) == 1 {
        return Ok(encoder.indicator(runs) * greatest);
    }
    let share = if encoder.is_narrow(demand) {
        encoder.integer(encoder.values(demand).into_iter().chain([0]).map(|value| value.max(0) as i64).collect())
    } else {
        encoder.integer(Domain::range(0, greatest as i64))
    };
    encoder.linear(&[demand, -share], Relation::Le, 0, runs)?;
    Ok(share)
}

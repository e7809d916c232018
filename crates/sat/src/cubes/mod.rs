//! Lists and counts solutions by cube and conquer.
//!
//! A solver excludes each solution that it finds with a clause, and slows down as those pile up. So one solver only
//! makes a start. If it cannot finish soon, the formula is split into *cubes*, sets of literals about the decision
//! variables of which each solution satisfies exactly one. Each cube is a work unit and gets a fresh solver, and is
//! split again when that one has found enough. Every limit counts solutions or conflicts, never time.

mod conquer;
#[cfg(feature = "host")]
mod refute;
mod regions;
mod residue;
mod split;

use bezzel_model::engine::division::Division;
use bezzel_model::engine::schedule::{self, Halt, Outlet};
use bezzel_model::engine::{Outcome, Settings, Sink, Stats, Stop, Stopped};

use self::conquer::Conqueror;
#[cfg(feature = "host")]
pub(crate) use self::refute::refute;
pub(crate) use self::regions::rebuild;
use self::split::Splitter;
use crate::cnf::Literal;
use crate::cnf::propagator::Propagator;
use crate::encode::Encoding;
use crate::solver::Backend;

/// A solver holds this many blocking clauses at most.
const MOST_BLOCKED: usize = 64;
/// The conflicts that a solver gets before its cube is split.
const PATIENCE: u64 = 2_000;
/// Splitting may not help with what is hard, so the parts get this many times the conflicts that were not enough.
const PATIENCE_GROWTH: u64 = 8;
/// A listing may be after a few solutions only, which the first solver, with its restarts, finds sooner than cubes do.
const LISTING_PATIENCE: u64 = 20_000;

/// Lets one varisat list for so many conflicts. Returns how many solutions it found, and whether they are all.
pub(crate) fn first_solutions(
    encoding: &Encoding,
    patience: u64,
    stop: &Stop,
    stats: &mut Stats,
) -> Result<(u64, bool), Halt> {
    let Some(root) = Propagator::of(encoding.cnf(), stop)? else { return Ok((0, true)) };
    let (splitter, mut blocked) = (Splitter::new(encoding), Vec::new());
    let mut conqueror = Conqueror::new(encoding, &splitter, &Backend::Varisat, root, stop);
    let is_all = conqueror.attempt(&mut blocked, patience, &mut |_| Ok(()), stats)?;
    Ok((blocked.len() as u64, is_all))
}

/// Cubes of which each solution satisfies exactly one.
pub(crate) fn split(encoding: &Encoding, stop: &Stop) -> Result<Vec<Vec<Literal>>, Stopped> {
    let Some(mut root) = Propagator::of(encoding.cnf(), stop)? else { return Ok(Vec::new()) };
    Splitter::new(encoding).cubes(&mut root, stop)
}

/// Hands each solution to `sink` or, without one, counts them. Keeps `outcome` true to what was found.
pub(crate) fn enumerate(
    encoding: &Encoding,
    backend: &Backend,
    settings: &Settings,
    mut sink: Option<&mut dyn Sink>,
    outcome: &mut Outcome,
) -> Result<(), Halt> {
    let Some(root) = Propagator::of(encoding.cnf(), &settings.stop)? else { return Ok(()) };
    let splitter = Splitter::new(encoding);
    let conqueror = |stop: &Stop| Conqueror::new(encoding, &splitter, backend, root.clone(), stop);

    let patience = if sink.is_some() { LISTING_PATIENCE } else { PATIENCE };
    let mut found_first = Vec::new();
    let mut emit = |solution: &[i64]| {
        outcome.count += 1u8;
        sink.as_mut().map_or(Ok(()), |sink| sink.solution(solution))
    };
    if conqueror(&settings.stop).attempt(&mut found_first, patience, &mut emit, &mut outcome.stats)? {
        return Ok(());
    }

    let cubes = splitter.cubes(&mut root.clone(), &settings.stop)?;
    if settings.divide && sink.is_none() {
        outcome.division = Some(Division::of(0, regions::of_cubes(encoding, backend, root, &cubes)));
        return Err(Stopped.into());
    }
    let units = cubes.len().max(1);
    let cube = |unit: usize| cubes.get(unit).map_or(&[Literal::FALSE][..], Vec::as_slice);
    let threads = settings.threads.min(settings.memory_limit / (2 * encoding.bytes()).max(1)).max(1);
    let settings = &Settings { threads, ..settings.clone() };
    let found_first = &found_first;

    let rest = if let Some(sink) = sink {
        schedule::list(backend.name(), units, encoding.declared(), settings, sink, |stop| {
            let mut conqueror = conqueror(stop);
            move |unit, outlet: &mut Outlet<'_>, stats: &mut Stats| {
                conqueror.conquer(cube(unit), found_first, &mut |solution| outlet.emit(solution), stats)
            }
        })?
    } else {
        schedule::add_up(units, settings, |stop| {
            let mut conqueror = conqueror(stop);
            move |unit, stats: &mut Stats| {
                let mut count = 0u64;
                let mut emit = |_: &[i64]| {
                    count += 1;
                    Ok(())
                };
                conqueror.conquer(cube(unit), found_first, &mut emit, stats)?;
                Ok(count.into())
            }
        })?
        .outcome(backend.name(), &1u8.into())?
    };
    outcome.count += rest.count;
    outcome.stats.merge(&rest.stats);
    if rest.complete { Ok(()) } else { Err(Stopped.into()) }
}

//! Gives a range to each integer that is declared without one, and keeps track of the ranges that are only assumed.
//!
//! An engine's word that it has seen every solution holds only within the assumed ranges. It holds for the problem if
//! the bounds rule out a solution beyond them, or if a relaxation that assumes nothing has no further one.

use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use itertools::Itertools;

use super::bounds::{Bounds, Fact, Interval};
use super::{Atom, File, place_of, statements, translate};
use crate::engine::{Stop, Stopped};
use crate::instance::Assumption;
use crate::{Domain, Error, Instance, Source, counted};

/// How far an open side is assumed to reach: the first of these under which the arithmetic stays within 64 bits.
const REACHES: [i64; 5] = [(1 << 31) - 1, (1 << 20) - 1, (1 << 15) - 1, (1 << 10) - 1, (1 << 5) - 1];
/// A range for one variable often gives others theirs, so ranges are assumed in turn, but in at most so many batches.
const BATCHES: usize = 256;

pub(super) fn instance(mut file: File<'_>, source: &Source, stop: &Stop) -> Result<Instance, Error> {
    let unbounded = file.unbounded().collect_vec();
    if unbounded.is_empty() {
        return translate::instance(&file, source, stop);
    }
    let mut translate_within = |reach| {
        let (domains, mut ranges, is_refuted) = choose_ranges(&file, reach, stop)?;
        unbounded.iter().zip(domains).for_each(|(&var, domain)| file.variables[var as usize].domain = domain);
        if is_refuted || !ranges.is_empty() && all_lie_within(&mut Bounds::new(&file, stop), &[], &ranges)? {
            ranges.clear();
        }
        let ranges = ranges.iter().filter_map(|(atom, range)| Some((atom.var()?, range.low, range.high))).collect_vec();
        let name = ranges.first().map(|range| file.variables[range.0 as usize].name);
        let assumption = name.map(|name| Arc::new(Assumption { ranges, place: place_of(source, name) }));
        Ok(Instance { assumption, ..translate::instance(&file, source, stop)? })
    };
    let mut result = translate_within(REACHES[0]);
    for &reach in &REACHES[1..] {
        if matches!(result, Err(Error::Invalid(_))) {
            result = translate_within(reach);
        }
    }
    result
}

/// A domain for each unbounded variable, the ranges that were assumed for them, and whether the bounds alone show that
/// there is no solution. The domains hold every solution that lies within the ranges.
fn choose_ranges(file: &File<'_>, reach: i64, stop: &Stop) -> Result<(Vec<Domain>, Vec<Fact>, bool), Stopped> {
    let mut bounds = Bounds::new(file, stop);
    let is_refuted = !bounds.demand(&[])?;
    let mut is_defined = vec![false; file.variables.len()];
    for call in &file.calls {
        let result = call.builtin.result().and_then(|place| call.atom(place).var());
        call.defines.or(result).inspect(|&var| is_defined[var as usize] = true);
    }
    let is_open = |bounds: &Bounds<'_>, atom: Atom| bounds.of(atom).ends().is_none();
    let order = file.unbounded().sorted_by_key(|&var| is_defined[var as usize]).map(Atom::Var);
    let order = order.filter(|&atom| is_open(&bounds, atom)).collect_vec();
    let closed = |bounds: &Bounds<'_>, atoms: &[Atom]| {
        let open = atoms.iter().filter(|&&atom| is_open(bounds, atom));
        open.map(|&atom| (atom, bounds.of(atom).closed(reach))).collect_vec()
    };
    let mut ranges = Vec::new();
    for batch in order.chunks(order.len().div_ceil(BATCHES).max(1)) {
        let facts = closed(&bounds, batch);
        if is_refuted || !bounds.demand(&facts)? {
            break;
        }
        ranges.extend(facts);
    }
    ranges.extend(closed(&bounds, &order));
    let domain = |var| domain_of(bounds.of(Atom::Var(var)).closed(reach)).expect("the interval is closed");
    Ok((file.unbounded().map(domain).collect(), ranges, is_refuted))
}

fn domain_of(interval: Interval) -> Option<Domain> {
    interval.ends().map(|(low, high)| Domain::range(low, high))
}

/// Whether the bounds prove that each solution in which `given` holds lies within `ranges`.
fn all_lie_within(bounds: &mut Bounds<'_>, given: &[Fact], ranges: &[Fact]) -> Result<bool, Stopped> {
    let mut is_possible = bounds.demand(given)?;
    for &range in ranges {
        if is_possible && !bounds.proves(range)? {
            return Ok(false);
        }
        is_possible = is_possible && bounds.demand(&[range])?;
    }
    Ok(true)
}

/// The demand that the file's objective, if it has one, lies in `wanted`.
fn objective_within(file: &File<'_>, wanted: impl RangeBounds<i64>) -> Option<Fact> {
    let at_least = |bound: Bound<&i64>, sign: i128| match bound {
        Bound::Included(&end) => Interval::at_least(sign * i128::from(end)),
        Bound::Excluded(&end) => Interval::at_least(sign * i128::from(end) + 1),
        Bound::Unbounded => Interval::ALL,
    };
    let within = at_least(wanted.start_bound(), 1).intersect(-at_least(wanted.end_bound(), -1));
    file.goal.map(|(_, objective, _)| (objective, within))
}

impl Instance {
    /// Says which ranges are assumed for a FlatZinc file's unbounded integers, if any are.
    pub fn assumed_ranges(&self) -> Option<String> {
        let Assumption { ranges, place } = self.assumption.as_deref()?;
        let (_, low, high) = ranges[0];
        let others = (ranges.len() > 1).then(|| format!(" (likewise {})", counted(ranges.len() - 1, "other variable")));
        Some(format!(
            "`{}` is unbounded, and is searched within {low}..{high}{}",
            place.text(),
            others.unwrap_or_default()
        ))
    }

    /// Refuses `work` that would pass assumed ranges off as the whole problem.
    pub fn require_bounds(&self, work: &str) -> Result<(), Error> {
        let Some(Assumption { place, .. }) = self.assumption.as_deref() else { return Ok(()) };
        let error =
            Error::new(format!("{work} needs bounds for `{}`, and none follow from the constraints", place.text()));
        Err(error.at(place.clone()).help("declare it with a range, such as `var 0..1000000`"))
    }

    /// Whether bounds alone prove that the assumed ranges hold each solution whose objective lies in `wanted`.
    pub fn has_nothing_beyond(&self, wanted: impl RangeBounds<i64>, stop: &Stop) -> Result<bool, Error> {
        let Some(Assumption { ranges, place }) = self.assumption.as_deref() else { return Ok(true) };
        let file = statements::read(&place.source, stop)?;
        let ranges = ranges.iter().map(|&(var, low, high)| (Atom::Var(var), Interval { low, high })).collect_vec();
        Ok(all_lie_within(&mut Bounds::new(&file, stop), objective_within(&file, wanted).as_slice(), &ranges)?)
    }

    /// The problem without its objective and without the constraints on variables that have no bounds, if ranges are
    /// assumed. Each solution whose objective lies in `wanted` gives one of the relaxation. If different solutions must
    /// give different ones, which is to `keep_apart`, there is no relaxation unless all outputs have bounds.
    pub fn relaxation(
        &self,
        wanted: impl RangeBounds<i64>,
        keep_apart: bool,
        stop: &Stop,
    ) -> Result<Option<Self>, Error> {
        let Some(Assumption { place, .. }) = self.assumption.as_deref() else { return Ok(None) };
        let mut file = statements::read(&place.source, stop)?;
        let mut bounds = Bounds::new(&file, stop);
        bounds.demand(objective_within(&file, wanted).as_slice())?;
        let domains = (0..file.variables.len() as u32).map(|var| domain_of(bounds.of(Atom::Var(var)))).collect_vec();
        let has_bounds = |var: u32| domains[var as usize].is_some();
        let mut outputs = file.outputs.iter().flat_map(|output| output.items.iter()).filter_map(|item| item.var());
        if keep_apart && !outputs.all(has_bounds) {
            return Ok(None);
        }
        file.goal = None;
        file.calls.retain(|call| call.vars().all(has_bounds));
        for (variable, domain) in file.variables.iter_mut().zip(domains) {
            variable.domain = domain.map_or(Domain::single(0), |domain| domain.intersect(&variable.domain));
        }
        translate::instance(&file, &place.source, stop).map(Some)
    }
}

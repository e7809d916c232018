//! The unit in which methods are compared and work is cut up.
//!
//! A cost is computed from counts of operations and never from the clock, and only by the basic floating-point
//! operations, which round alike everywhere. So a choice made by cost is the same on every machine.

/// Roughly nanoseconds on one core.
pub(crate) type Cost = f64;

pub(crate) const MICROSECOND: Cost = 1e3;
pub(crate) const MILLISECOND: Cost = 1e6;
pub(crate) const SECOND: Cost = 1e9;
/// A unit of the general backtracker's work.
pub(crate) const WORK: Cost = 3.0;
/// Estimates stop growing here, so that their sums and products stay finite.
pub(crate) const ENDLESS: Cost = 1e200;

/// How many work units a count of this cost should have: enough to balance many parts, and none too long to lose.
pub(crate) fn units_for(cost: Cost) -> usize {
    let for_threads = (cost / (250.0 * MICROSECOND)).clamp(1.0, 256.0);
    let for_parts = (cost / MILLISECOND).min(4096.0);
    let short = (cost / (2.0 * SECOND)).min(f64::from(1 << 18));
    for_threads.max(for_parts).max(short) as usize
}

/// A cost as a rough time, for people.
pub(crate) fn in_words(cost: Cost) -> String {
    let units =
        [(365.0 * 86_400.0 * SECOND, "years"), (86_400.0 * SECOND, "days"), (3600.0 * SECOND, "hours"), (SECOND, "s")];
    match units.into_iter().find(|unit| cost >= 2.0 * unit.0).unwrap_or((MILLISECOND, "ms")) {
        (size, _) if cost >= 1e6 * size => "over a million years".into(),
        (size, name) => format!("about {:.0} {name}", (cost / size).max(1.0)),
    }
}

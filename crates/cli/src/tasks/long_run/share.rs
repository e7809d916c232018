//! What one part has to do of a count, and what it has come to.

use bezzel_model::engine::Method;
use bezzel_model::engine::division::{Division, Regions, Work};
use bezzel_model::engine::schedule::Sums;
use num_bigint::BigUint;

use super::hashes::hash_json;
use super::record::Units;
use super::subject::Subject;
use super::{FORMAT, Part};
use crate::{Answer, Error, Solver};

/// The names of methods besides those that can be asked for.
const OTHER_METHODS: [&str; 4] = ["parity", "weights", "varisat", "external"];

/// A part's share of a count.
#[derive(Clone)]
pub(super) struct Share {
    pub part: Part,
    /// The same for all parts of one division, and for no others.
    pub fingerprint: String,
    /// The version of bezzel that divided the count.
    pub version: String,
    pub method: String,
    /// The optimum, if only optimal solutions count.
    pub objective: Option<i64>,
    /// The part's sum so far, and its units that are left.
    pub rest: Division,
}

impl Share {
    /// The share of a count that was just divided or, if `answer` has the count, needed no dividing.
    pub fn new(
        solver: &Solver,
        part: Part,
        division: Option<Division>,
        answer: &Answer,
    ) -> Result<Option<Self>, Error> {
        let finished = answer.count.clone().map(|count| Division::of(count, Regions::default()));
        let Some(mut rest) = division.or(finished) else { return Ok(None) };
        let (known, divisor) = (rest.known.to_string(), rest.divisor.to_string());
        let units = Units::of(&rest.work, solver.instance());
        let count = (Subject::digest(solver)?, Subject::flags(solver), answer.objective);
        let fingerprint = hash_json(&(FORMAT, count, known, divisor, units, part.of()));
        // Every part does the work before the division, and the first one counts it.
        if part.index() != 1 {
            rest.known = 0.into();
        }
        rest.work.retain(|unit| part.place_of(unit).is_some());
        let (version, method) = (env!("CARGO_PKG_VERSION").into(), answer.method.into());
        Ok(Some(Self { part, fingerprint, version, method, objective: answer.objective, rest }))
    }

    pub fn is_finished(&self) -> bool {
        self.rest.work.units() == 0
    }

    /// The whole count, if this share was all of it and is finished.
    pub fn count(&self) -> Result<Option<BigUint>, Error> {
        let sums = Sums { total: self.rest.known.clone(), complete: true, ..Sums::default() };
        let is_whole = self.part == Part::WHOLE && self.is_finished();
        Ok(is_whole.then(|| sums.outcome("", &self.rest.divisor)).transpose()?.map(|outcome| outcome.count))
    }

    /// Tells `answer` what is known of the whole count.
    pub fn conclude(&self, answer: &mut Answer) -> Result<(), Error> {
        let mut names = Method::ALL.map(Method::name).into_iter().chain(OTHER_METHODS);
        answer.method = names.find(|&name| name == self.method).unwrap_or(answer.method);
        let is_bound = matches!(self.rest.work, Work::Regions(_));
        let bound = self.rest.known.to_biguint().filter(|_| is_bound).unwrap_or_default() / &self.rest.divisor;
        match self.count()? {
            Some(count) => answer.conclude(count, true),
            None => answer.conclude(bound, false),
        }
        Ok(())
    }
}

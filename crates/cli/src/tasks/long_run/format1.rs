//! Reads checkpoints of format 1, which version 0.1.0 wrote.
//!
//! They know their problem by a hash of the flat model, and their finished units by number under a hash of the split.
//! The engines find the split that has that hash. All hashes here follow the layout of the types in 0.1.0.

use bezzel_model::Domain;
use bezzel_model::engine::division::{Division, NumberedUnits, Regions};
use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Question, Stopped};
use itertools::iproduct;
use num_bigint::{BigInt, BigUint};
use serde::Deserialize;
use serde_json::Value;

use super::Part;
use super::hashes::stable_hash;
use super::share::Share;
use super::subject::Flags;
use crate::{Answer, Error, Observer, Sat, Solver};

#[derive(Hash, Deserialize)]
pub(super) struct Record {
    subject: Subject,
    pub part: String,
    /// Such as `kernel in 189 units (HASH)`.
    split: Option<String>,
    /// Ranges of places in the part.
    finished: Vec<(i64, i64)>,
    sum: String,
}

#[derive(Hash, Deserialize)]
struct Subject {
    version: String,
    model: String,
    engine: String,
    method: String,
    up_to_symmetry: bool,
    seed: u64,
}

pub(super) fn hex(value: &impl std::hash::Hash) -> String {
    format!("{:032x}", stable_hash(value))
}

impl Record {
    /// There is none if the line is damaged.
    pub fn read(line: &Value) -> Option<Self> {
        Self::deserialize(&line["record"]).ok().filter(|record| line["checksum"] == hex(record))
    }

    pub fn flags(&self) -> Flags {
        let Subject { engine, method, up_to_symmetry, .. } = &self.subject;
        Flags { engine: engine.clone(), method: method.clone(), up_to_symmetry: *up_to_symmetry }
    }

    pub fn is_of(&self, solver: &Solver) -> Result<bool, Error> {
        let (flat, maps) = (solver.flat(), solver.value_maps()?);
        let branch: Vec<_> = flat.hints.branch().collect();
        // The hints were a list of variables, one of 4 picks, one of 5 orders of values, and a flag.
        let mut hints =
            iproduct!(0..4isize, 0..5isize).map(|(pick, value)| (&branch, pick, value, flat.hints.any_order));
        let model = (&flat.variables, &flat.constraints, &flat.origins, &flat.objective);
        Ok(hints.any(|hints| self.subject.model == hex(&(model, hints, &maps))))
    }

    pub fn has_work(&self) -> bool {
        !self.finished.is_empty()
    }

    /// What the sum says without the split.
    pub fn lower_bound(&self) -> BigUint {
        self.sum.parse().ok().filter(|_| self.sums_solutions()).unwrap_or_default()
    }

    /// What is left to do, with the fingerprint that the count's other parts have, unless the split is not found.
    pub fn share(
        &self,
        part: Part,
        solver: &Solver,
        observer: &mut dyn Observer,
        answer: &mut Answer,
    ) -> Result<Option<Share>, Error> {
        let (Some((method, units)), Ok(sum)) = (self.method_and_units(), self.sum.parse::<BigInt>()) else {
            return Ok(None);
        };
        let solver = solver.settle_objective(observer, answer)?.ok_or(Stopped)?;
        let finished = Domain::from_ranges(self.finished.iter().copied());
        let is_left = |unit: usize| part.place_of(unit).is_some_and(|place| !finished.contains(place as i64));
        let is_split = |hash: u64, divisor: &BigUint| {
            self.split == Some(format!("{method} in {units} units ({})", hex(&(hash, divisor.to_string()))))
        };
        let old = NumberedUnits { method, units, is_split: &is_split, is_left: &is_left };
        let declared = solver.value_maps()?;
        let maps: Vec<_> = declared.iter().flatten().cloned().collect();
        let wants_classes = self.subject.up_to_symmetry && !declared.is_empty();
        let question = if wants_classes { Question::CountClasses(&maps) } else { Question::Count(&maps) };
        let (model, settings) = (solver.flat(), &solver.options().settings);
        let rebuilt = match &*self.subject.engine {
            _ if self.sums_solutions() && !(0..units).any(is_left) => Ok(Some(Division::of(0, Regions::default()))),
            "sat" => Sat::rebuild(model, &old, settings),
            _ => bezzel_search::rebuild(model, question, &old, settings),
        };
        let mut rest = match rebuilt {
            Ok(Some(rest)) => rest,
            Ok(None) => return Ok(None),
            Err(Halt::Stopped) => return Err(Stopped.into()),
            Err(Halt::Failed(error)) => return Err(error.into()),
        };
        rest.known += sum;
        let split = self.split.as_deref().unwrap_or_default();
        let fingerprint = hex(&(1u32, &self.subject, answer.objective, split, part.of()));
        let (version, method) = (self.subject.version.clone(), method.into());
        Ok(Some(Share { part, fingerprint, version, method, objective: answer.objective, rest }))
    }

    fn method_and_units(&self) -> Option<(&str, usize)> {
        let (method, rest) = self.split.as_ref()?.split_once(" in ")?;
        Some((method, rest.split_once(' ')?.0.parse().ok()?))
    }

    /// Whether each solution added 1 to the sum.
    fn sums_solutions(&self) -> bool {
        let is_plain = |(method, _)| method == "backtrack" || self.subject.engine == "sat";
        !self.subject.up_to_symmetry && self.method_and_units().is_some_and(is_plain)
    }
}

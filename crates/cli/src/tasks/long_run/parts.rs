//! The parts of a count, and how their sums are added up.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use bezzel_model::Domain;
use itertools::Itertools;
use num_bigint::{BigInt, BigUint};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::hashes::hash_json;
use super::share::Share;
use super::{FORMAT, format1};
use crate::host::json_values;
use crate::{Error, read_source};

/// Part K of N, written `K/N`. It takes every Nth unit of work from the Kth on: neighbouring units cost about the
/// same, so the parts do too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    index: u32,
    of: u32,
}

impl Part {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 1, of: 1 };

    /// Part `index` of `of`, counting from 1.
    pub fn new(index: u32, of: u32) -> Result<Self, Error> {
        if (1..=of).contains(&index) {
            Ok(Self { index, of })
        } else {
            Err(Error::invalid(format!("there is no part {index} of {of}: parts count from 1 to N")))
        }
    }

    /// K.
    pub fn index(self) -> u32 {
        self.index
    }

    /// N.
    pub fn of(self) -> u32 {
        self.of
    }

    /// The place of a unit among this part's, if it is one of them.
    pub(super) fn place_of(self, unit: usize) -> Option<usize> {
        (unit % self.of as usize == self.index as usize - 1).then_some(unit / self.of as usize)
    }
}

impl FromStr for Part {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = text.split_once('/').and_then(|(index, of)| index.parse().ok().zip(of.parse().ok()));
        let (index, of) = numbers.ok_or_else(|| Error::invalid("a part is written K/N, such as 3/64"))?;
        Self::new(index, of)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.of)
    }
}

/// What one part adds to a count. It reads from and writes to JSON.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PartSum {
    format: u32,
    index: u32,
    of: u32,
    finished: bool,
    sum: String,
    divisor: String,
    fingerprint: String,
    /// The version of bezzel that divided the count. Format 1 has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    version: Option<String>,
    checksum: String,
}

impl PartSum {
    pub(super) fn of(share: &Share) -> Self {
        let Part { index, of } = share.part;
        let (sum, divisor, finished) =
            (share.rest.known.to_string(), share.rest.divisor.to_string(), share.is_finished());
        let (fingerprint, version) = (share.fingerprint.clone(), Some(share.version.clone()));
        Self { format: FORMAT, index, of, finished, sum, divisor, fingerprint, version, checksum: String::new() }
            .sealed()
    }

    /// Whether the part has done all of its work.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    fn sealed(mut self) -> Self {
        self.checksum.clear();
        let Self { format, index, of, finished, sum, divisor, fingerprint, .. } = &self;
        let checksum = match format {
            1 => format1::hex(&(format, index, of, finished, sum, divisor, fingerprint, "")),
            _ => hash_json(&self),
        };
        Self { checksum, ..self }
    }

    fn version(&self) -> &str {
        self.version.as_deref().unwrap_or("0.1.0")
    }

    /// The sum and the divisor, unless the part is damaged.
    fn fraction(&self) -> Option<(BigInt, BigInt)> {
        let is_intact = *self == self.clone().sealed() && Part::new(self.index, self.of).is_ok();
        self.sum.parse().ok().zip(self.divisor.parse().ok()).filter(|(_, divisor)| is_intact && *divisor > BigInt::ZERO)
    }
}

/// Writes the exact sum, which may be negative or a fraction.
impl fmt::Display for PartSum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.divisor == "1" { f.write_str(&self.sum) } else { write!(f, "{}/{}", self.sum, self.divisor) }
    }
}

/// The parts in a file that `count --part K/N --json` wrote, each with its whole result. A run that was killed or
/// stopped while loading leaves none.
pub fn read_parts(path: &Path) -> Result<Vec<(PartSum, Value)>, Error> {
    let mut parts = Vec::new();
    for result in json_values(&read_source(path)?)?.into_iter().filter(|line| line["part"].is_object()) {
        if !result["part"]["format"].as_u64().is_some_and(|format| (1..=FORMAT.into()).contains(&format)) {
            let why = format!("it has format {}, and this bezzel reads up to {FORMAT}", result["part"]["format"]);
            return Err(Error::file("merge", path, why));
        }
        let part = PartSum::deserialize(&result["part"]).ok().filter(|part| result["complete"] == part.finished);
        parts.push((part.ok_or_else(|| Error::file("merge", path, "it is damaged or unfinished"))?, result));
    }
    Ok(parts)
}

/// Adds up all parts of one count. Each comes with a name for errors to use, such as its file's.
pub fn merge<'a>(parts: impl IntoIterator<Item = (&'a str, &'a PartSum)>) -> Result<BigUint, Error> {
    let parts = parts.into_iter().collect_vec();
    let &(first_name, first) = parts.first().ok_or_else(|| Error::invalid("there are no parts to merge"))?;
    let (mut names, mut notes) = (BTreeMap::new(), Vec::new());
    let (mut total, mut divisor) = (BigInt::ZERO, BigInt::ZERO);
    for &(name, part) in &parts {
        let (sum, its_divisor) = part.fraction().ok_or_else(|| Error::invalid(format!("`{name}` is damaged")))?;
        if part.fingerprint != first.fingerprint {
            let error = Error::invalid(format!("`{name}` is from another run than `{first_name}`"));
            let [its, ours] = [part, first].map(|part| crate::render::one_line(part.version()).to_string());
            if its == ours {
                return Err(error.note("the problem, its params, the options and N must all be the same"));
            }
            let error = error.note(format!("bezzel {its} divided its count in another way than bezzel {ours} did"));
            return Err(
                error.help("run the missing parts with the version that made the others, or all parts with one")
            );
        }
        if let Some(other) = names.insert(part.index, name) {
            return Err(Error::invalid(format!("part {} is repeated: in `{other}` and in `{name}`", part.index)));
        }
        if !part.finished {
            notes.push(format!("part {} in `{name}` is unfinished", part.index));
        }
        total += sum;
        divisor = its_divisor;
    }

    let finished: Domain = parts.iter().filter(|part| part.1.finished).map(|part| i64::from(part.1.index)).collect();
    let missing = Domain::range(1, first.of.into()).intersect(&finished.complement());
    if !missing.is_empty() {
        // Written as `sbatch --array` takes them.
        let write = |&(low, high): &(i64, i64)| if low == high { low.to_string() } else { format!("{low}-{high}") };
        let list = missing.ranges().iter().map(write).join(",");
        let error = Error::invalid(format!("missing {} of {} parts: {list}", missing.size(), first.of));
        return Err(notes.into_iter().fold(error, Error::note).help("run those parts again, then merge"));
    }
    let count = (&total / &divisor).to_biguint().filter(|_| &total % &divisor == BigInt::ZERO);
    count.ok_or_else(|| Error::invalid(format!("the parts add up to {total}/{divisor}, which is no count")))
}

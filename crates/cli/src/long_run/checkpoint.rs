//! The checkpoint file: one line of JSON that is replaced whole, and a lock beside it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bezzel_model::Domain;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{FORMAT, Part, Subject, hex};
use crate::Error;

/// The finished work of a part.
#[derive(Clone)]
pub(super) struct Done {
    /// Says how the work was split, once it is.
    pub split: Option<String>,
    /// The finished units, by their place in the part.
    pub units: Domain,
    pub sum: BigInt,
}

impl Default for Done {
    fn default() -> Self {
        Self { split: None, units: Domain::from_ranges([]), sum: BigInt::ZERO }
    }
}

#[derive(Hash, Serialize, Deserialize)]
struct Record {
    subject: Subject,
    part: String,
    split: Option<String>,
    finished: Vec<(i64, i64)>,
    sum: String,
}

/// A checkpoint that this process alone may write.
pub(super) struct Checkpoint {
    path: PathBuf,
    subject: Subject,
    part: Part,
    found: Done,
    /// The file itself cannot hold the lock, since each save puts another file in its place.
    _lock: File,
}

impl Checkpoint {
    /// Takes the lock, and reads the file or starts it. A file that is refused is left as it is.
    pub fn open(path: &Path, subject: &Subject, part: Part) -> Result<Self, Error> {
        // Through a link, the lock and the renaming must reach the file itself.
        let path = &if path.is_symlink() { fs::canonicalize(path) } else { Ok(path.to_owned()) }
            .map_err(|cause| refusal(path, cause))?;
        if path.exists() && !path.is_file() {
            return Err(refusal(path, "it is not a file"));
        }
        let lock = File::options().create(true).append(true).open(beside(path, ".lock"));
        let lock = lock.map_err(|cause| refusal(path, cause))?;
        lock.try_lock().map_err(|cause| match cause {
            TryLockError::WouldBlock => refusal(path, "another process is using it"),
            TryLockError::Error(cause) => refusal(path, format!("it cannot be locked: {cause}")),
        })?;

        let mut checkpoint =
            Self { path: path.clone(), subject: subject.clone(), part, found: Done::default(), _lock: lock };
        match fs::read(path) {
            Ok(bytes) => checkpoint.found = checkpoint.decode(&bytes).map_err(|why| refusal(path, why))?,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => checkpoint.save(&Done::default())?,
            Err(cause) => return Err(refusal(path, cause)),
        }
        Ok(checkpoint)
    }

    /// What the file held when it was opened.
    pub fn found(&self) -> Done {
        self.found.clone()
    }

    /// Fails if the units in the file are not those of this run.
    pub fn check_split(&self, split: &str) -> Result<(), Error> {
        match &self.found.split {
            Some(theirs) if theirs != split => {
                Err(refusal(&self.path, format!("its work was split by {theirs}, and this run's by {split}")))
            }
            _ => Ok(()),
        }
    }

    /// Replaces the file in one step, so that a crash or a full disk leaves the last good one.
    pub fn save(&self, done: &Done) -> Result<(), Error> {
        let record = Record {
            subject: self.subject.clone(),
            part: self.part.to_string(),
            split: done.split.clone(),
            finished: done.units.ranges().to_vec(),
            sum: done.sum.to_string(),
        };
        let line = json!({ "type": "checkpoint", "format": FORMAT, "checksum": hex(&record), "record": record });
        let draft = beside(&self.path, ".new");
        let write = || {
            let mut file = File::create(&draft)?;
            file.write_all(format!("{line}\n").as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, &self.path)
        };
        write().map_err(|cause| {
            _ = fs::remove_file(&draft);
            let error = Error::file("save the checkpoint", &self.path, cause);
            if self.path.exists() {
                error.note("the last good one is kept, and the same command resumes from it")
            } else {
                error
            }
        })
    }

    fn decode(&self, bytes: &[u8]) -> Result<Done, String> {
        let damaged = || "it is damaged, or is no checkpoint".to_owned();
        let line: Value = serde_json::from_slice(bytes).map_err(|_| damaged())?;
        match line["format"].as_u64().filter(|_| line["type"] == "checkpoint").ok_or_else(damaged)? {
            format if format == u64::from(FORMAT) => {}
            format => return Err(format!("it has format {format}, and this bezzel reads format {FORMAT}")),
        }
        let record = Record::deserialize(&line["record"]).map_err(|_| damaged())?;
        if line["checksum"] != hex(&record) {
            return Err(damaged());
        }

        let (theirs, ours) = (&record.subject, &self.subject);
        let options = [
            ("version", theirs.version.clone(), ours.version.clone()),
            ("--engine", theirs.engine.clone(), ours.engine.clone()),
            ("--method", theirs.method.clone(), ours.method.clone()),
            ("--up-to-symmetry", theirs.up_to_symmetry.to_string(), ours.up_to_symmetry.to_string()),
            ("--seed", theirs.seed.to_string(), ours.seed.to_string()),
            ("--part", record.part, self.part.to_string()),
        ];
        if let Some((option, theirs, ours)) = options.iter().find(|option| option.1 != option.2) {
            return Err(format!("it was made with {option} {theirs}, and this run has {ours}"));
        }
        if theirs != ours {
            return Err("it belongs to another problem, or to other params".into());
        }
        let sum = record.sum.parse().map_err(|_| damaged())?;
        Ok(Done { split: record.split, units: Domain::from_ranges(record.finished), sum })
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn refusal(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::file("use the checkpoint", path, why)
}

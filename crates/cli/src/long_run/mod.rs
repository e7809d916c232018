//! Counts that outlast a process: shared out in parts, and resumed from checkpoints.

mod books;
mod checkpoint;
mod parts;

use std::path::Path;
use std::sync::{Arc, mpsc};

use bezzel_model::engine::EngineError;
use serde::{Deserialize, Serialize};

use self::books::Books;
use self::checkpoint::Checkpoint;
pub use self::parts::{Part, PartSum, merge, read_parts};
use crate::digest::stable_hash;
use crate::{Answer, Error, Observer, Solver};

/// The version of the formats of parts and checkpoints.
const FORMAT: u32 = 1;

/// What is being counted. Two runs whose sums are added must agree on all of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Subject {
    /// Another version may mean other work by the same unit.
    version: String,
    model: String,
    engine: String,
    method: String,
    up_to_symmetry: bool,
    seed: u64,
}

fn hex(value: &impl std::hash::Hash) -> String {
    format!("{:032x}", stable_hash(value))
}

impl Solver {
    /// Does one part of a count, or [all of it](Part::WHOLE), and saves the finished work to `checkpoint` as it goes.
    /// If that file exists, the count resumes from it.
    ///
    /// The answer is the whole count's, so it is complete only for a part that had all the work. The sum is absent if
    /// the run was stopped before the work was split.
    pub fn tally_part(
        &self,
        part: Part,
        checkpoint: Option<&Path>,
        observer: &mut dyn Observer,
    ) -> Result<(Answer, Option<PartSum>), Error> {
        let subject = self.subject()?;
        let checkpoint = checkpoint.map(|path| Checkpoint::open(path, &subject, part)).transpose()?;
        let settings = &self.options().settings;
        let books = Arc::new(Books::new(part, checkpoint, settings.ledger.clone()));
        let stop = settings.stop.child();
        let solver = self.adjusted(|options| {
            options.settings.ledger = Some(books.clone());
            options.settings.stop = stop.clone();
        });

        let answer = std::thread::scope(|scope| {
            let (running, end) = mpsc::channel::<()>();
            let saver = scope.spawn(|| books.keep_saving(end, &stop));
            let answer = solver.tally(observer);
            drop(running);
            saver.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(answer)
        })?;

        let Some(total) = books.total(&answer) else { return Ok((answer, None)) };
        if part == Part::WHOLE && !total.bears_out(&answer) {
            return Err(EngineError::Internal("the count does not follow from the sums of its units".into()).into());
        }
        let fingerprint = hex(&(FORMAT, subject, answer.objective, &total.split, part.of()));
        let sum = PartSum::new(fingerprint, part, &total);
        Ok((answer, Some(sum)))
    }

    fn subject(&self) -> Result<Subject, Error> {
        let options = self.options();
        Ok(Subject {
            version: env!("CARGO_PKG_VERSION").into(),
            model: hex(&(self.flat(), self.value_maps()?)),
            engine: options.engine.name().into(),
            method: options.settings.method.name().into(),
            up_to_symmetry: options.up_to_symmetry,
            seed: options.settings.seed,
        })
    }
}

//! The iterator over solutions, where there are no threads.

use bezzel_model::engine::Stopped;

use super::Solver;
use crate::{Error, Solution};

/// The solutions that the first search looks for.
const FIRST_BATCH: u64 = 16;

/// The solutions of a problem, found in batches on the calling thread.
///
/// A search cannot be paused, so each batch searches from the start for twice as many, and skips those already given.
/// A search that ends early yields an error last, so a listing without errors is whole.
pub struct Solutions {
    /// Absent once the last batch is found.
    solver: Option<Solver>,
    /// The solutions in all batches so far.
    found: u64,
    batch: std::vec::IntoIter<Result<Solution, Error>>,
}

impl Solutions {
    pub(super) fn start(solver: &Solver) -> Self {
        Self { solver: Some(solver.clone()), found: 0, batch: Vec::new().into_iter() }
    }

    fn search(&mut self, solver: Solver) {
        let (wanted, mut seen, mut batch) = (FIRST_BATCH.max(2 * self.found), 0, Vec::new());
        // A limit would change which member stands for a class, so the observer ends the search.
        let answer = solver.search(None, &mut |values: &[i64]| {
            seen += 1;
            if seen > self.found {
                batch.push(Ok(Solution::new(solver.instance(), values)));
            }
            if seen < wanted { Ok(()) } else { Err(Stopped) }
        });
        match answer {
            Ok(_) if seen == wanted => self.solver = Some(solver),
            Ok(answer) if answer.complete => {}
            Ok(_) => batch.push(Err(Stopped.into())),
            Err(error) => batch.push(Err(error)),
        }
        (self.found, self.batch) = (seen, batch.into_iter());
    }
}

impl Iterator for Solutions {
    type Item = Result<Solution, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.batch.len() == 0
            && let Some(solver) = self.solver.take()
        {
            self.search(solver);
        }
        self.batch.next()
    }
}

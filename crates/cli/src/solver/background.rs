//! The iterator over solutions, where there are threads.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

use bezzel_model::engine::{Stop, Stopped};

use super::Solver;
use crate::{Error, Solution};

/// How many solutions the search may run ahead of the iterator.
const LOOKAHEAD: usize = 256;

/// The solutions of a problem, found in the background. Dropping the iterator ends the search.
///
/// A search that ends early yields an error last, so a listing without errors is whole.
pub struct Solutions {
    found: Receiver<Result<Solution, Error>>,
    stop: Stop,
    search: Option<JoinHandle<()>>,
}

impl Solutions {
    pub(super) fn start(solver: &Solver) -> Self {
        let stop = solver.options().settings.stop.child();
        let solver = solver.adjusted(|options| options.settings.stop = stop.clone());
        let (sender, found) = sync_channel(LOOKAHEAD);
        let search = std::thread::spawn(move || {
            let mut send = |values: &[i64]| sender.send(Ok(Solution::new(solver.instance(), values))).or(Err(Stopped));
            match solver.search(None, &mut send) {
                Ok(answer) if answer.complete => {}
                Ok(_) => _ = sender.send(Err(Stopped.into())),
                Err(error) => _ = sender.send(Err(error)),
            }
        });
        Self { found, stop, search: Some(search) }
    }
}

impl Iterator for Solutions {
    type Item = Result<Solution, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.found.recv().ok();
        if next.is_none()
            && let Some(Err(panic)) = self.search.take().map(JoinHandle::join)
        {
            std::panic::resume_unwind(panic);
        }
        next
    }
}

impl Drop for Solutions {
    fn drop(&mut self) {
        self.stop.raise();
    }
}

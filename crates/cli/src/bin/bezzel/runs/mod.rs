//! The run loop, written once for all commands: ranges, `--each`, limits and reporting.

mod batch;
mod lines;
mod news;
mod outputs;
mod run;

use std::sync::atomic::{AtomicUsize, Ordering};

use bezzel::Error;

pub use self::batch::{Batch, open_problem};
pub use self::news::News;
pub use self::run::{CERTIFICATE_FILE, Case, Format, Job, Run, perform};
use crate::options::{Common, Input};
use crate::report::{Exit, Frame, Layout};
use crate::session::{Session, supervise};

/// Does `job` for each run that the command line asks for, and ends the process.
///
/// `layout` says how to set out a range or the lines of `--each`, or refuses them; a single run does not ask it.
pub fn for_each(
    input: &Input,
    common: &Common,
    layout: impl FnOnce(&Batch) -> Result<Layout, Error> + Send,
    job: &Job<'_>,
) -> ! {
    for_each_then(input, common, layout, job, || Ok(()))
}

/// Like [`for_each`], and does `finish` when the runs have ended and their output has left.
pub fn for_each_then(
    input: &Input,
    common: &Common,
    layout: impl FnOnce(&Batch) -> Result<Layout, Error> + Send,
    job: &Job<'_>,
    finish: impl FnOnce() -> Result<(), Error> + Send,
) -> ! {
    supervise(common, |session| {
        let batch = session.preparing(|| Batch::new(input))?;
        batch.warning().inspect(|warning| session.console.note(&format!("{warning}\n")));
        let layout = if batch.is_single() { Layout::Blocks } else { layout(&batch)? };
        work_through(session, &batch, layout, input, job);
        // The process ends next, and a large problem is slow to free.
        std::mem::forget(batch);
        session.console.flush();
        finish()
    })
}

/// The layout of something that makes sense for one run only.
pub fn single(what: &str) -> Result<Layout, Error> {
    Err(Error::invalid(format!("{what} takes a single run, not a range or --each")))
}

/// Lines are many and alike, so each gets a thread. The values of a range grow in cost, so each gets all threads.
fn work_through(session: &Session, batch: &Batch, layout: Layout, input: &Input, job: &Job<'_>) {
    let runs = batch.len();
    let lanes = if batch.has_lines() { session.threads.min(runs) } else { 1 };
    if batch.has_lines() {
        session.batch.begin_units(runs);
    }
    let next = AtomicUsize::new(0);
    let lane = || {
        let (mut layout, mut has_answer) = (layout, false);
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= runs {
                break;
            }
            session.console.wait_for_room(index);
            let mut frame = Frame { layout, ..Frame::bare(&session.common) };
            let problem = batch.case(index, &mut frame);
            let (is_last, time_limit) = (index + 1 == runs, session.common.time_limit);
            let case = Case { batch: Some(batch), index, is_last, lanes, input, time_limit, frame, problem };
            // A b-file is a range, so this one lane sees all its rows in order.
            match (perform(session, case, job), layout) {
                (Exit::Answered, _) => has_answer = true,
                (_, Layout::Bare) if has_answer => layout = Layout::BareAfterGap,
                _ => {}
            }
            session.batch.finish_unit();
            if session.is_ending() {
                break;
            }
        }
    };
    std::thread::scope(|scope| {
        (1..lanes).for_each(|_| _ = bezzel::spawn_worker(scope, lane));
        lane();
    });
    if next.into_inner() < runs {
        session.leave_unfinished();
    }
}

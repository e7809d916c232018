//! Hands the units' solutions to the sink in unit order.

use std::sync::Mutex;

use super::queue::{Buffer, Queue};
use super::{Alarm, Halt, on_threads};
use crate::engine::{EngineError, Outcome, Settings, Sink, Stats, Stop, Stopped};

/// Lists solutions of `width` values each, in the order of the units and, within a unit, as they were emitted.
///
/// `new_worker` is called on each thread with the flag that its worker must poll.
pub fn list<W>(
    method: &'static str,
    units: usize,
    width: usize,
    settings: &Settings,
    sink: &mut dyn Sink,
    new_worker: impl Fn(&Stop) -> W + Sync,
) -> Result<Outcome, EngineError>
where
    W: FnMut(usize, &mut Outlet<'_>, &mut Stats) -> Result<(), Halt>,
{
    let ledger = settings.ledger.as_deref();
    ledger.inspect(|ledger| ledger.begin(units));
    let stop = settings.stop.child();
    let run_unit = |worker: &mut Option<W>, unit: usize, target: Target<'_>, stats: &mut Stats| -> Result<(), Halt> {
        stop.check()?;
        let mut outlet = Outlet { target, emitted: 0 };
        worker.get_or_insert_with(|| new_worker(&stop))(unit, &mut outlet, stats)?;
        ledger.inspect(|ledger| ledger.finish(unit, &outlet.emitted.into()));
        Ok(())
    };

    let threads = settings.threads.min(units);
    let queue = Queue::new(threads, &stop);
    let produce = |stats: &mut Stats| {
        let alarm = Alarm::set(&stop);
        let mut worker = None;
        while let Some((unit, buffer)) = queue.open_unit(units) {
            run_unit(&mut worker, unit, Target::Buffer(&queue, unit, &buffer), stats)?;
            queue.close_unit(&buffer);
        }
        alarm.disarm();
        Ok(())
    };

    let (mut delivered, mut complete) = (0u64, false);
    let mut counting_sink = |values: &[i64]| {
        delivered += 1;
        sink.solution(values)
    };
    let mut consume = |stats: &mut Stats| {
        // However the reader ends, the workers must not wait for it.
        let _alarm = Alarm::set(&stop);
        if threads > 1 {
            queue.drain(units, width, &mut counting_sink)?;
        } else {
            let mut worker = None;
            (0..units).try_for_each(|unit| run_unit(&mut worker, unit, Target::Sink(&mut counting_sink), stats))?;
        }
        complete = true;
        Ok(())
    };
    let stats = on_threads(if threads > 1 { threads } else { 0 }, &produce, &mut consume)?;
    Ok(Outcome { complete, count: delivered.into(), method, stats, ..Outcome::default() })
}

/// Where a worker puts the solutions of its unit.
pub struct Outlet<'a> {
    target: Target<'a>,
    emitted: u64,
}

enum Target<'a> {
    Sink(&'a mut dyn Sink),
    Buffer(&'a Queue<'a>, usize, &'a Mutex<Buffer>),
}

impl Outlet<'_> {
    /// Passes on a solution. It may wait for the reader, and fails when no more are wanted.
    pub fn emit(&mut self, values: &[i64]) -> Result<(), Stopped> {
        self.emitted += 1;
        match &mut self.target {
            Target::Sink(sink) => sink.solution(values),
            Target::Buffer(queue, unit, buffer) => queue.push(*unit, buffer, values),
        }
    }
}

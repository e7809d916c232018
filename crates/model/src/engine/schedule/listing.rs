//! Hands the units' solutions to the sink in unit order, through bounded buffers.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Alarm, Halt, Plan, on_threads};
use crate::engine::{EngineError, Outcome, Settings, Sink, Stats, Stop, Stopped};

/// The values that may wait in all buffers together, for each thread.
const WAITING_VALUES: usize = 1 << 19;
/// A buffer with this many values is worth waking the reader for.
const BATCH_VALUES: usize = 1 << 14;
/// How long a thread sleeps before it looks again at the buffers and the stop flag.
const NAP: Duration = Duration::from_millis(5);

/// Lists solutions of `width` values each, in the order of the units and, within a unit, as they were emitted.
///
/// `new_worker` is called on each thread with the flag that its worker must poll.
pub fn list<W>(
    plan: &Plan,
    width: usize,
    settings: &Settings,
    sink: &mut dyn Sink,
    new_worker: impl Fn(&Stop) -> W + Sync,
) -> Result<Outcome, EngineError>
where
    W: FnMut(usize, &mut Outlet<'_>, &mut Stats) -> Result<(), Halt>,
{
    let ledger = settings.ledger.as_deref();
    ledger.map(|ledger| ledger.begin(plan)).transpose()?;
    let stop = settings.stop.child();
    let run_unit = |worker: &mut Option<W>, unit: usize, target: Target<'_>, stats: &mut Stats| -> Result<(), Halt> {
        stop.check()?;
        let mut outlet = Outlet { target, emitted: 0 };
        worker.get_or_insert_with(|| new_worker(&stop))(unit, &mut outlet, stats)?;
        Ok(ledger.map_or(Ok(()), |ledger| ledger.finish(unit, &outlet.emitted.into()))?)
    };

    let threads = settings.threads.min(plan.units);
    let queue = Queue::new(threads, &stop);
    let produce = |stats: &mut Stats| {
        let mut alarm = Alarm(Some(&stop));
        let mut worker = None;
        while let Some((unit, buffer)) = queue.open_unit(plan.units) {
            run_unit(&mut worker, unit, Target::Buffer(&queue, unit, &buffer), stats)?;
            queue.close_unit(&buffer);
        }
        alarm.0 = None;
        Ok(())
    };

    let (mut delivered, mut complete) = (0u64, false);
    let mut counting_sink = |values: &[i64]| {
        delivered += 1;
        sink.solution(values)
    };
    let mut consume = |stats: &mut Stats| {
        let _alarm = Alarm(Some(&stop));
        if threads > 1 {
            queue.drain(plan.units, width, &mut counting_sink)?;
        } else {
            let mut worker = None;
            (0..plan.units)
                .try_for_each(|unit| run_unit(&mut worker, unit, Target::Sink(&mut counting_sink), stats))?;
        }
        complete = true;
        Ok(())
    };
    let stats = on_threads(if threads > 1 { threads } else { 0 }, &produce, &mut consume)?;
    Ok(Outcome { complete, count: delivered.into(), method: plan.method, stats, ..Outcome::default() })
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

#[derive(Default)]
struct Buffer {
    values: Vec<i64>,
    solutions: usize,
    /// How many of the values are counted in `Queue::waiting`.
    booked: usize,
    closed: bool,
}

/// The buffers of the units that have begun and are not yet read to their end.
struct Queue<'a> {
    open: Mutex<VecDeque<Arc<Mutex<Buffer>>>>,
    /// The unit of the first open buffer. It changes only while `open` is locked.
    head: AtomicUsize,
    waiting: AtomicUsize,
    capacity: usize,
    filled: Condvar,
    drained: Condvar,
    stop: &'a Stop,
}

/// A panic on one thread raises the stop flag and is resumed by the caller, so the others only need to get out.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Queue<'a> {
    fn new(threads: usize, stop: &'a Stop) -> Self {
        Self {
            open: Mutex::default(),
            head: AtomicUsize::new(0),
            waiting: AtomicUsize::new(0),
            capacity: threads * WAITING_VALUES,
            filled: Condvar::new(),
            drained: Condvar::new(),
            stop,
        }
    }

    fn open_unit(&self, units: usize) -> Option<(usize, Arc<Mutex<Buffer>>)> {
        let mut open = lock(&self.open);
        let unit = self.head.load(Ordering::Relaxed) + open.len();
        (unit < units).then(|| {
            let buffer = Arc::<Mutex<Buffer>>::default();
            open.push_back(buffer.clone());
            (unit, buffer)
        })
    }

    fn close_unit(&self, buffer: &Mutex<Buffer>) {
        let mut buffer = lock(buffer);
        self.book(&mut buffer);
        buffer.closed = true;
        drop(buffer);
        self.wake_reader();
    }

    fn book(&self, buffer: &mut Buffer) {
        self.waiting.fetch_add(buffer.values.len() - buffer.booked, Ordering::Relaxed);
        buffer.booked = buffer.values.len();
    }

    fn wake_reader(&self) {
        let _open = lock(&self.open);
        self.filled.notify_one();
    }

    fn push(&self, unit: usize, shared: &Mutex<Buffer>, values: &[i64]) -> Result<(), Stopped> {
        let mut buffer = lock(shared);
        buffer.values.extend_from_slice(values);
        buffer.solutions += 1;
        if buffer.values.len() - buffer.booked >= BATCH_VALUES {
            self.book(&mut buffer);
            drop(buffer);
            self.wake_reader();
        } else if buffer.solutions == 1 {
            drop(buffer);
        } else {
            return Ok(());
        }
        // The head unit waits only for its own buffer, or later units could starve it for ever.
        let must_wait = || {
            self.waiting.load(Ordering::Relaxed) > self.capacity
                && (unit != self.head.load(Ordering::Relaxed) || lock(shared).booked > 0)
        };
        while must_wait() {
            self.stop.check()?;
            let open = lock(&self.open);
            if must_wait() {
                drop(self.drained.wait_timeout(open, NAP));
            }
        }
        self.stop.check()
    }

    fn drain(&self, units: usize, width: usize, sink: &mut dyn Sink) -> Result<(), Stopped> {
        let mut batch = Buffer::default();
        while self.head.load(Ordering::Relaxed) < units {
            self.stop.check()?;
            let mut open = lock(&self.open);
            let is_ready = |buffer: &Arc<Mutex<Buffer>>| {
                let buffer = lock(buffer);
                buffer.closed || buffer.booked > 0
            };
            if !open.front().is_some_and(is_ready) {
                open = self.filled.wait_timeout(open, NAP).unwrap_or_else(PoisonError::into_inner).0;
            }
            let Some(buffer) = open.front() else { continue };
            std::mem::swap(&mut batch, &mut lock(buffer));
            if batch.closed {
                open.pop_front();
                self.head.fetch_add(1, Ordering::Relaxed);
            }
            self.waiting.fetch_sub(batch.booked, Ordering::Relaxed);
            drop(open);
            self.drained.notify_all();

            (0..batch.solutions).try_for_each(|place| sink.solution(&batch.values[place * width..][..width]))?;
            batch.values.clear();
            batch = Buffer { values: batch.values, ..Buffer::default() };
        }
        Ok(())
    }
}

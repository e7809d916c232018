//! The bounded buffers through which a listing's workers pass solutions to its one reader.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::engine::{Sink, Stop, Stopped};

/// The values that may wait in all buffers together, for each thread.
const WAITING_VALUES: usize = 1 << 19;
/// A buffer with this many values is worth waking the reader for.
const BATCH_VALUES: usize = 1 << 14;
/// How long a thread sleeps before it looks again at the buffers and the stop flag.
const NAP: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(super) struct Buffer {
    values: Vec<i64>,
    solutions: usize,
    /// How many of the values are counted in `Queue::waiting`.
    booked: usize,
    closed: bool,
}

/// The buffers of the units that have begun and are not yet read to their end.
pub(super) struct Queue<'a> {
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
    pub fn new(threads: usize, stop: &'a Stop) -> Self {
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

    pub fn open_unit(&self, units: usize) -> Option<(usize, Arc<Mutex<Buffer>>)> {
        let mut open = lock(&self.open);
        let unit = self.head.load(Ordering::Relaxed) + open.len();
        (unit < units).then(|| {
            let buffer = Arc::<Mutex<Buffer>>::default();
            open.push_back(buffer.clone());
            (unit, buffer)
        })
    }

    pub fn close_unit(&self, buffer: &Mutex<Buffer>) {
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

    /// Adds a solution of `unit`, and waits while the buffers are full.
    pub fn push(&self, unit: usize, shared: &Mutex<Buffer>, values: &[i64]) -> Result<(), Stopped> {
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

    /// Gives `sink` the solutions of all units, as they come.
    pub fn drain(&self, units: usize, width: usize, sink: &mut dyn Sink) -> Result<(), Stopped> {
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

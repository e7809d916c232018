//! Threads with the deep stack that the model needs, so that callers need not know of it.

use std::cell::Cell;
use std::thread::{self, Scope, ScopedJoinHandle};

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
}

/// Starts a thread on which the library works in place. On other threads each call starts one of these and waits.
pub fn spawn_worker<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    builder().spawn_scoped(scope, marked(work)).expect("the system can start a thread")
}

/// Starts a worker that may outlive the caller.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) -> thread::JoinHandle<()> {
    builder().spawn(marked(work)).expect("the system can start a thread")
}

/// Runs `work` on a deep stack.
pub(crate) fn deep<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if IS_DEEP.get() {
        return work();
    }
    thread::scope(|scope| spawn_worker(scope, work).join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn builder() -> thread::Builder {
    thread::Builder::new().stack_size(bezzel_model::STACK_BYTES)
}

fn marked<T>(work: impl FnOnce() -> T + Send) -> impl FnOnce() -> T + Send {
    || {
        IS_DEEP.set(true);
        work()
    }
}

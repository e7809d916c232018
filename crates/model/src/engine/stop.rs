//! The flag that ends work early.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The work ended early because a [`Stop`] was raised, or because no more solutions were wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("stopped before the end")]
pub struct Stopped;

/// A flag that any thread may raise, and that every phase of the work polls. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<Flag>);

#[derive(Debug, Default)]
struct Flag {
    raised: AtomicBool,
    parent: Option<Stop>,
}

impl Stop {
    /// A flag that is raised along with this one, and that can also be raised alone.
    pub fn child(&self) -> Self {
        Self(Arc::new(Flag { raised: AtomicBool::new(false), parent: Some(self.clone()) }))
    }

    /// Asks the work to end.
    pub fn raise(&self) {
        self.0.raised.store(true, Ordering::Relaxed);
    }

    /// Whether the work should end.
    #[inline]
    pub fn is_raised(&self) -> bool {
        std::iter::successors(Some(self), |stop| stop.0.parent.as_ref())
            .any(|stop| stop.0.raised.load(Ordering::Relaxed))
    }

    /// Fails if the work should end.
    #[inline]
    pub fn check(&self) -> Result<(), Stopped> {
        if self.is_raised() { Err(Stopped) } else { Ok(()) }
    }
}

//! What the library asks of an operating system, under the feature `host`.

mod files;

use std::thread::{Scope, ScopedJoinHandle};

pub(crate) use files::json_values;
pub use files::{read_answers, read_params, read_source, write_file};

/// Starts a thread on which all of `work` has the library's deep stack. No call of the library needs this: it is for
/// code of your own that recurses over what a problem shows.
pub fn spawn_worker<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    scope.spawn(|| bezzel_model::deep(work))
}

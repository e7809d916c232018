//! End-to-end tests, which run the real binary. Each module is one topic.

mod errors;
mod generating;
mod help;
#[allow(dead_code, reason = "not every helper serves every platform")]
mod pictures;
mod support;
mod tracing;

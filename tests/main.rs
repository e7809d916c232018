//! End-to-end tests, which run the real binary. Each module is one topic.

mod errors;
mod flatzinc;
mod generating;
mod help;
#[allow(dead_code, reason = "not every helper serves every platform")]
mod pictures;
mod random_models;
mod support;
mod tracing;

//! End-to-end tests, which run the real binary. Each module is one topic.

mod errors;
mod explaining;
mod exporting;
mod flatzinc;
mod generating;
mod help;
#[allow(dead_code, reason = "not every helper serves every platform")]
mod pictures;
mod proofs;
mod random_models;
#[cfg(unix)]
mod sat_solvers;
mod support;
mod tracing;

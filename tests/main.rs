//! End-to-end tests, which run the real binary. Each module is one topic.

mod batches;
mod certificates;
mod checking;
mod comparing;
mod counting;
mod docs;
mod errors;
mod explaining;
mod exporting;
mod flatzinc;
mod formats;
mod generating;
mod help;
mod language;
mod layers;
mod library;
mod limits;
mod long_runs;
mod outputs;
mod pictures;
mod proofs;
mod random_models;
#[cfg(unix)]
mod readers;
mod resuming;
mod sat_solvers;
mod series;
mod showing;
mod solving;
mod spelling;
mod stored;
mod structures;
mod support;
mod symmetry;
mod tracing;

//! A constraint solver for puzzles and combinatorial search that checks its own answers.
//!
//! ```
//! use bezzel::{Problem, Solver};
//!
//! let queens = Problem::bundled("queens")?.with("n", 6)?;
//! let solver = Solver::new(&queens)?;
//! assert_eq!(solver.count()?, 4u32.into());
//! for solution in solver.solutions() {
//!     let columns: Vec<u8> = solution?.value("q")?;
//!     println!("{columns:?}");
//! }
//! # Ok::<(), bezzel::Error>(())
//! ```
//!
//! A [`Problem`] is parsed once. A [`Solver`] loads it for one set of params and answers questions with the engine
//! that its [`Options`] name. Nothing here prints or exits, and every fault in the input is an [`Error`].

mod answer;
mod builder;
mod bundled;
mod compare;
mod digest;
mod error;
mod expect;
mod explain;
mod files;
mod formula;
mod long_run;
mod problem;
pub mod render;
mod solution;
mod solver;
mod stack;
pub mod trace;

pub use answer::{Answer, Status};
pub use bezzel_model as model;
pub use bezzel_model::engine::{Engine, Method, Settings, Stop, Stopped};
pub use bezzel_model::{Data, Diagnostic, Params};
pub use bezzel_sat::{Proof, ProofError, Sat, check_proof};
pub use bezzel_search::{Estimate, Search};
pub use builder::Builder;
pub use bundled::{BUNDLED, bundled};
pub use compare::{Comparison, Disagreement, Scope, Side, Verdict};
pub use error::Error;
pub use expect::check_expect;
pub use explain::{Conflict, Explanation, explain};
pub use files::{read_answers, read_params, read_source, write_file};
pub use formula::{Exported, ExportedCover};
pub use long_run::{Part, PartSum, merge, read_parts};
pub use num_bigint::BigUint;
pub use problem::Problem;
pub use solution::{Solution, Solutions};
pub use solver::{Flaw, Generated, Judgement, Observer, Options, Puzzle, Series, Solver};
pub use stack::spawn_worker;

/// Runs the examples of the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

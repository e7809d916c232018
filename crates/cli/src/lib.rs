//! bezzel, a constraint solver for puzzles and combinatorial search.

pub mod render;

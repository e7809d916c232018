//! Sets of integers, automata, and the plain meaning of each operator. These know nothing of files or faults.

mod automaton;
mod domain;
pub(crate) mod meaning;

pub use automaton::Automaton;
pub use domain::Domain;

//! The problem language of bezzel, the flat model that it lowers to, and the interface that engines implement.

mod automaton;
mod data;
mod diagnostic;
mod domain;
pub mod engine;
pub mod flat;
#[allow(dead_code)]
mod meaning;
mod panel;

pub use automaton::Automaton;
pub use data::{Data, Params};
pub use diagnostic::{Diagnostic, Error, Place, Source};
pub use domain::Domain;
pub use panel::{Panel, Style};

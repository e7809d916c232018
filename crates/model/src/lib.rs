//! The problem language of bezzel, the flat model that it lowers to, and the interface that engines implement.
//!
//! A [`Problem`] is a parsed file. Grounding it with params gives an [`Instance`], whose rules are terms. These are
//! lowered to a [`flat::FlatModel`] for an [`engine::Engine`], and a [`Judge`] checks its solutions against the terms.

mod automaton;
mod data;
mod diagnostic;
mod domain;
pub mod engine;
pub mod flat;
mod flatzinc;
mod formats;
mod ground;
mod instance;
mod limits;
mod lower;
mod meaning;
pub mod output;
mod panel;
mod pattern;
mod problem;
mod prose;
mod syntax;
mod terms;

pub use automaton::Automaton;
pub use data::{Data, Params};
pub use diagnostic::{Diagnostic, Error, Place, Source, counted};
pub use domain::Domain;
pub use formats::Format;
pub use ground::Base;
pub use instance::{Instance, Judge, Presenter, Rule, Symmetries, Update, VarArray};
pub use limits::STACK_BYTES;
pub use lower::Lowering;
pub use panel::{Panel, Style};
pub use problem::{Expect, Problem};
pub use prose::has_word;

/// Maps each item. Collecting results would lose the length, and grow the vector step by step.
fn try_map<T, U>(items: &[T], mut map: impl FnMut(&T) -> Result<U, Error>) -> Result<Vec<U>, Error> {
    let mut mapped = Vec::with_capacity(items.len());
    for item in items {
        mapped.push(map(item)?);
    }
    Ok(mapped)
}

//! The expression language: from the text of a TOML string to a tree whose spans point into the file.

pub(crate) mod ast;
mod habits;
mod lexer;
mod parser;
mod resolve;
mod signature;

pub(crate) use lexer::{Snippet, is_name};
pub(crate) use parser::Parser;
pub(crate) use resolve::{Namespace, Resolver};
pub(crate) use signature::Signature;

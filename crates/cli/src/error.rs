//! The library's one error type.

use bezzel_model::Diagnostic;
use bezzel_model::engine::{EngineError, Stopped};

use crate::render::one_line;

/// Why there is no answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The input is at fault: the problem, a param, or a file.
    #[error("{0}")]
    Invalid(Box<Diagnostic>),
    /// The engine refused the question, or failed.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// The [`Stop`](crate::Stop) flag was raised.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Error {
    /// A fault in the input that has no place.
    pub fn invalid(message: impl Into<String>) -> Self {
        bezzel_model::Error::new(message).into()
    }

    /// A failure to `verb` a file.
    pub fn file(verb: &str, path: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Self::invalid(format!("cannot {verb} `{}`: {cause}", one_line(&path.to_string_lossy())))
    }

    /// Adds a fact to a fault in the input.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        if let Self::Invalid(diagnostic) = &mut self {
            diagnostic.notes.push(note.into());
        }
        self
    }

    /// Shows the way out of a fault in the input.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        if let Self::Invalid(diagnostic) = &mut self {
            diagnostic.help = Some(help.into());
        }
        self
    }
}

impl From<bezzel_model::Error> for Error {
    fn from(error: bezzel_model::Error) -> Self {
        match error {
            bezzel_model::Error::Invalid(diagnostic) => Self::Invalid(diagnostic),
            bezzel_model::Error::Stopped(stopped) => stopped.into(),
        }
    }
}

//! Errors as data: what went wrong, where, and how to put it right. Printing them is the caller's job.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::engine::Stopped;

/// A text that errors can point into: a file, or an expression from the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    name: Arc<str>,
    text: Arc<str>,
}

impl Source {
    /// `name` is what messages call the text, usually its path.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.strip_prefix('\u{feff}').unwrap_or(text).into() }
    }

    /// What messages call the text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text, without a byte-order mark.
    pub fn text(&self) -> &str {
        &self.text
    }
}

/// A stretch of a [`Source`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The whole text.
    pub source: Source,
    /// The bytes meant.
    pub span: Range<usize>,
}

impl Place {
    fn before(&self) -> &str {
        self.source.text().get(..self.span.start).unwrap_or_default()
    }

    /// The line where it starts, from 1.
    pub fn line(&self) -> usize {
        self.before().matches('\n').count() + 1
    }

    /// The character in that line where it starts, from 1.
    pub fn column(&self) -> usize {
        self.before().chars().rev().take_while(|&c| c != '\n').count() + 1
    }

    /// The text of the stretch.
    pub fn text(&self) -> &str {
        self.source.text().get(self.span.clone()).unwrap_or_default()
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.source.name(), self.line(), self.column())
    }
}

/// A fault in the user's input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    /// The cause.
    pub message: String,
    /// Where it is.
    pub place: Option<Place>,
    /// What to write under the place, such as the loop values; perhaps nothing.
    pub label: String,
    /// Facts that bear on it.
    pub notes: Vec<String>,
    /// The way out.
    pub help: Option<String>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)?;
        let details = [&self.label].into_iter().chain(&self.notes).chain(&self.help);
        details.filter(|detail| !detail.is_empty()).try_for_each(|detail| write!(f, "; {detail}"))
    }
}

/// A number with its noun, such as `1 cell` or `2 classes`.
pub fn counted(number: impl fmt::Display, noun: &str) -> String {
    let number = number.to_string();
    let ending = if number == "1" {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{number} {noun}{ending}")
}

/// Why a problem could not be loaded, or a solution shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The input is at fault.
    #[error("{0}")]
    Invalid(Box<Diagnostic>),
    /// The stop flag was raised.
    #[error(transparent)]
    Stopped(#[from] Stopped),
}

impl Error {
    /// A fault that has no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self::Invalid(Box::new(Diagnostic { message: message.into(), ..Diagnostic::default() }))
    }

    fn edit(mut self, change: impl FnOnce(&mut Diagnostic)) -> Self {
        if let Self::Invalid(diagnostic) = &mut self {
            change(diagnostic);
        }
        self
    }

    /// Gives the fault a place, unless it has one.
    pub fn at(self, place: Place) -> Self {
        self.edit(|diagnostic| _ = diagnostic.place.get_or_insert(place))
    }

    /// Adds to what is written under the place.
    pub fn label(self, text: impl fmt::Display) -> Self {
        self.edit(|Diagnostic { label, .. }| *label = format!("{label} {text}").trim().to_owned())
    }

    /// Adds a fact.
    pub fn note(self, note: impl Into<String>) -> Self {
        self.edit(|diagnostic| diagnostic.notes.push(note.into()))
    }

    /// Shows the way out.
    pub fn help(self, help: impl Into<String>) -> Self {
        self.edit(|diagnostic| diagnostic.help = Some(help.into()))
    }

    /// Offers the candidate that `typed` most resembles, if one is near enough to be a slip.
    pub fn suggest<'a>(self, typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let lowercase = typed.to_lowercase();
        let distance = |candidate: &str| strsim::damerau_levenshtein(&lowercase, &candidate.to_lowercase());
        let tolerance = (typed.chars().count() + 1) / 3;
        let plausible = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(typed.len()) <= 8);
        match plausible.map(|candidate| (distance(candidate), candidate)).min_by_key(|pair| pair.0) {
            Some((distance, nearest)) if distance <= tolerance => self.help(format!("did you mean `{nearest}`?")),
            _ => self,
        }
    }

    /// Shows the way out if the fault's line has a character that a word processor puts in for a plain one.
    pub fn blaming_typography(self) -> Self {
        let Self::Invalid(diagnostic) = &self else { return self };
        let line = diagnostic.place.as_ref().and_then(|place| place.source.text().lines().nth(place.line() - 1));
        match line.unwrap_or_default() {
            line if line.contains(['“', '”', '‘', '’']) => {
                self.help("this line has curly quotes: write straight ones")
            }
            line if line.contains('\u{a0}') => self.help("this line has a no-break space: write a plain one"),
            _ => self,
        }
    }

    /// Whether the fault has a place.
    pub(crate) fn is_placed(&self) -> bool {
        !matches!(self, Self::Invalid(diagnostic) if diagnostic.place.is_none())
    }
}

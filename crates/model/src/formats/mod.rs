//! Problems in the formats of other programs.
//!
//! Each format has an *outline*: a problem file that declares its variables and shows a solution in its terms. The
//! reader fills the outline's params and adds the file's rules as terms, so that each keeps its place in the file.
//! `--where` and `[show]` then work as for any problem.

mod dimacs;
mod dlx;

use std::sync::Arc;

use crate::engine::Stop;
use crate::flat::VarId;
use crate::instance::Site;
use crate::terms::TermId;
use crate::{Data, Error, Format, Instance, Place, Problem, Source, ground, limits};

impl Format {
    pub(crate) fn outline(self) -> &'static str {
        match self {
            Self::Dimacs => dimacs::OUTLINE,
            Self::Dlx => dlx::OUTLINE,
        }
    }

    pub(crate) fn ground(self, outline: &Problem, source: &Source, stop: &Stop) -> Result<Instance, Error> {
        limits::TEXT_BYTES.check(source.text().len())?;
        let file = File { outline, source, stop };
        match self {
            Self::Dimacs => dimacs::ground(&file),
            Self::Dlx => dlx::ground(&file),
        }
    }
}

/// A file that is being read. Each `part` below is a slice of its text.
struct File<'a> {
    outline: &'a Problem,
    source: &'a Source,
    stop: &'a Stop,
}

impl<'a> File<'a> {
    /// The lines that are not blank, trimmed.
    fn lines(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.source.text().split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
    }

    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.source.text().as_ptr().addr()
    }

    /// The text from the start of one part to the end of another.
    fn between(&self, first: &str, last: &str) -> &'a str {
        &self.source.text()[self.offset(first)..self.offset(last) + last.len()]
    }

    fn place(&self, part: &str) -> Place {
        Place { source: self.source.clone(), span: self.offset(part)..self.offset(part) + part.len() }
    }

    fn fault(&self, part: &str, message: impl Into<String>) -> Error {
        Error::new(message).at(self.place(part))
    }

    /// A fault of the file as a whole.
    fn lack(&self, message: &str) -> Error {
        self.fault(&self.source.text()[..0], message)
    }

    /// The outline's variables for these params, with the constraints of `--where`.
    fn declare<const N: usize>(&self, params: [(&str, Data); N]) -> Result<Instance, Error> {
        let params = params.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        ground::instance(self.outline, &params, self.stop)
    }

    /// Adds a rule that stands at `part`.
    fn demand(&self, instance: &mut Instance, name: &Arc<str>, part: &str, term: TermId) -> Result<(), Error> {
        self.stop.check()?;
        if term != TermId::TRUE {
            limits::CONSTRAINTS.check(instance.rules.len() + 1).map_err(|error| error.at(self.place(part)))?;
            instance.rules.begin(Site { name: name.clone(), place: self.place(part), loop_names: Arc::default() });
            instance.rules.push(term, []);
        }
        Ok(())
    }
}

/// The terms of an outline's array.
fn variables(instance: &mut Instance, name: &str) -> Vec<TermId> {
    let Instance { arrays, terms, domains, .. } = instance;
    let vars = arrays.iter().filter(|array| *array.name == *name).flat_map(|array| array.vars.clone());
    vars.map(|var| terms.variable(VarId(var), &domains[var as usize])).collect()
}

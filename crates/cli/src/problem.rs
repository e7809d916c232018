//! A parsed problem, with the values chosen for its params.

use std::path::Path;
use std::sync::Arc;

use bezzel_model::engine::Stop;
use bezzel_model::{Data, Expect, Instance, Params, Source};

use crate::stack::deep;
use crate::{Error, bundled, read_source};

/// A problem that is ready for a [`Solver`](crate::Solver). Clones share the parsed text, so changing a param of a
/// clone costs no new parse.
#[derive(Clone)]
pub struct Problem {
    parsed: Arc<bezzel_model::Problem>,
    params: Params,
}

impl Problem {
    /// Parses the text of a problem file.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from_source(Source::new("problem", text))
    }

    /// Reads a problem file, or FlatZinc from a `.fzn` file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_source(read_source(path.as_ref())?)
    }

    /// One of the [bundled problems](crate::BUNDLED).
    pub fn bundled(name: &str) -> Result<Self, Error> {
        Self::from_source(Source::new(&format!("{name}.toml"), bundled(name)?))
    }

    /// Parses a text that has a name for errors to use. A name that ends in `.fzn` is that of FlatZinc.
    pub fn from_source(source: Source) -> Result<Self, Error> {
        let parsed = match Path::new(source.name()).extension() {
            Some(extension) if extension.eq_ignore_ascii_case("fzn") => bezzel_model::Problem::flatzinc(source),
            _ => deep(|| bezzel_model::Problem::parse(source))?,
        };
        Ok(Self { parsed: parsed.into(), params: Params::new() })
    }

    /// Replaces the value of a param.
    pub fn with(mut self, name: &str, value: impl Into<Data>) -> Result<Self, Error> {
        self.parsed.param(name)?;
        self.params.insert(name.to_owned(), value.into());
        Ok(self)
    }

    /// Replaces the values of several params.
    pub fn with_params(self, params: Params) -> Result<Self, Error> {
        params.into_iter().try_fold(self, |problem, (name, value)| problem.with(&name, value))
    }

    /// Adds a constraint, as `--where` does.
    pub fn such_that(mut self, expression: &str) -> Result<Self, Error> {
        deep(|| Arc::make_mut(&mut self.parsed).add_constraint(Source::new("--where", expression)))?;
        Ok(self)
    }

    /// The problem's title, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.parsed.name()
    }

    /// What the problem is about, if it says.
    pub fn about(&self) -> Option<&str> {
        self.parsed.about()
    }

    /// The text that the problem was read from.
    pub fn source(&self) -> &Source {
        self.parsed.source()
    }

    /// The source's name and the params that were set, for files that are written from the problem.
    pub fn title(&self) -> String {
        let params = self.params.iter().map(|(name, value)| format!(", {name} = {value}"));
        std::iter::once(self.source().name().to_owned()).chain(params).collect()
    }

    /// The value that the file gives a param.
    pub fn default_of(&self, name: &str) -> Result<&Data, Error> {
        Ok(self.parsed.param(name)?)
    }

    /// The known answers of the file's `[[expect]]` entries.
    pub fn expects(&self) -> Result<Vec<Expect>, Error> {
        Ok(deep(|| self.parsed.expects())?)
    }

    pub(crate) fn parsed(&self) -> &bezzel_model::Problem {
        &self.parsed
    }

    pub(crate) fn params(&self) -> &Params {
        &self.params
    }

    /// Unrolls the problem for its params.
    pub fn ground(&self, stop: &Stop) -> Result<Arc<Instance>, Error> {
        Ok(deep(|| self.parsed.ground(&self.params, stop))?.into())
    }
}

//! Turns the command line into a problem and the params of each run.

use std::path::Path;
use std::sync::OnceLock;

use bezzel::model::{Place, Source};
use bezzel::{Data, Error, Options, Params, Problem, Series, Solver};
use serde::Deserialize;

use super::frame::{Frame, Label};
use super::lines::Lines;
use crate::options::Input;

/// The runs that a command line asks for: each line of `--each`, with each value of each range.
pub struct Batch {
    problem: Problem,
    /// What `-p` set to one value.
    fixed: Params,
    ranges: Vec<Span>,
    /// The param of `--each`, and its values.
    lines: Option<(String, Lines)>,
    /// What the lines share, once a run has loaded it.
    series: OnceLock<Series>,
}

struct Span {
    name: String,
    first: i64,
    last: i64,
}

/// A file, or else a bundled problem.
pub fn open_problem(path: &Path) -> Result<Problem, Error> {
    let is_name = path.extension().is_none() && path.components().count() == 1;
    if !is_name || path.exists() && !path.is_dir() {
        return Problem::read(path).map_err(|error| match path.file_stem().and_then(|stem| stem.to_str()) {
            Some(stem) if !path.exists() && bezzel::bundled(stem).is_ok() => {
                error.help(format!("for the bundled problem, write `{stem}` alone"))
            }
            _ => error,
        });
    }
    let name = path.to_string_lossy();
    bezzel::bundled(&name).map_err(|error| error.note(format!("nor is there a file `{name}`")))?;
    Problem::bundled(&name)
}

impl Batch {
    pub fn new(input: &Input) -> Result<Self, Error> {
        let mut problem = open_problem(&input.problem)?;
        for path in &input.data {
            let params = bezzel::read_params(path)?;
            problem =
                problem.with_params(params).map_err(|error| error.note(format!("`{}` sets it", path.display())))?;
        }
        let (mut fixed, mut ranges) = (Params::new(), Vec::<Span>::new());
        for (name, text) in &input.params {
            let default = problem.default_of(name)?;
            fixed.shift_remove(name);
            ranges.retain(|span| span.name != *name);
            if let Some(span) = Span::parse(name, text, default)? {
                ranges.push(span);
            } else if let Some(path) = text.strip_prefix('@') {
                let source = bezzel::read_source(Path::new(path))?;
                if source.text().trim().is_empty() {
                    let error = Error::file("use", Path::new(path), "it is empty");
                    return Err(error.help(format!("if no text is what you mean, write -p {name}=")));
                }
                fixed.insert(name.clone(), parse_value("-p", name, source.text(), default)?);
            } else {
                fixed.insert(name.clone(), parse_value("-p", name, text, default)?);
            }
        }
        problem = problem.with_params(fixed.clone())?;
        problem = input.constraints.iter().try_fold(problem, |problem, constraint| problem.such_that(constraint))?;

        let lines = input.each.as_ref().map(|(name, path)| {
            problem.default_of(name)?;
            if input.params.iter().any(|param| param.0 == *name) {
                return Err(Error::invalid(format!("`{name}` is set by both -p and --each")));
            }
            Ok((name.clone(), Lines::read(path, name)?))
        });
        Ok(Self { lines: lines.transpose()?, problem, fixed, ranges, series: OnceLock::new() })
    }

    /// The number of runs, which is at least 1.
    pub fn len(&self) -> usize {
        let lines = self.lines.as_ref().map_or(1, |(_, lines)| lines.len());
        self.ranges.iter().fold(lines, |runs, span| runs.saturating_mul(span.len()))
    }

    /// The number of params that have a range.
    pub fn ranges(&self) -> usize {
        self.ranges.len()
    }

    pub fn has_lines(&self) -> bool {
        self.lines.is_some()
    }

    /// Whether the command line asks for a plain run, with neither a range nor lines.
    pub fn is_single(&self) -> bool {
        self.ranges.is_empty() && self.lines.is_none()
    }

    /// The problem of one run. `frame` is told what sets the run apart.
    pub fn case(&self, index: usize, frame: &mut Frame) -> Result<Problem, Error> {
        let mut varied = Params::new();
        let mut rest = index;
        for span in self.ranges.iter().rev() {
            let value = span.first.wrapping_add((rest % span.len()) as i64);
            rest /= span.len();
            let width = span.first.to_string().len().max(span.last.to_string().len());
            frame.labels.insert(0, Label { name: span.name.clone(), value, width });
            varied.shift_insert(0, span.name.clone(), value.into());
        }
        frame.params = self.fixed.iter().chain(&varied).map(|(name, value)| (name.clone(), value.clone())).collect();
        if let Some((name, lines)) = &self.lines {
            let number = lines.number(rest);
            let width = lines.number(lines.len() - 1).ilog10() as usize + 1;
            frame.labels.insert(0, Label { name: "line".into(), value: number as i64, width });
            frame.line = Some((lines.source().clone(), number));
            if rest == 0 && lines.has_unnamed_columns() {
                frame.advice = Some(format!("to read one column, give it the header `{name}` on the first line"));
            }
            let value = parse_value("--each", name, lines.text(rest)?, self.problem.default_of(name)?)?;
            frame.params.insert(name.clone(), value.clone());
            varied.insert(name.clone(), value);
        }
        self.problem.clone().with_params(varied)
    }

    /// The solver of the run that has this `frame`, if the runs differ only in a line. All must ask with one engine.
    pub fn solver_for_line(&self, frame: &Frame, options: &Options) -> Result<Option<Solver>, Error> {
        let Some((name, _)) = self.lines.as_ref().filter(|_| self.ranges.is_empty()) else { return Ok(None) };
        if self.series.get().is_none() {
            _ = self.series.set(Series::new(&self.problem, name, options.clone())?);
        }
        self.series.wait().solver_with(frame.params[name].clone(), options.settings.clone()).map(Some)
    }
}

impl Span {
    fn parse(name: &str, text: &str, default: &Data) -> Result<Option<Self>, Error> {
        let ends = text.split_once("..").filter(|_| matches!(default, Data::Int(_)));
        match ends.and_then(|(first, last)| first.trim().parse().ok().zip(last.trim().parse().ok())) {
            Some((first, last)) if first <= last => Ok(Some(Self { name: name.to_owned(), first, last })),
            Some((first, last)) => {
                Err(Error::invalid(format!("the range {text} of `{name}` is empty"))
                    .help(format!("write {last}..{first}")))
            }
            None => Ok(None),
        }
    }

    fn len(&self) -> usize {
        usize::try_from(self.last.abs_diff(self.first)).unwrap_or(usize::MAX).saturating_add(1)
    }
}

/// The text itself for a param whose default is a string, and otherwise a TOML value.
fn parse_value(option: &str, name: &str, text: &str, default: &Data) -> Result<Data, Error> {
    let example = match default {
        Data::Text(_) => return Ok(text.into()),
        Data::Int(_) if option != "-p" => "an integer, such as 12",
        Data::Int(_) => "an integer, such as 12, or a range, such as 4..12",
        Data::Bool(_) => "true or false",
        Data::List(_) => "an array, such as [1, 2] or ['red', 'green']",
        Data::Table(_) | Data::Unknown => "a table, such as { a = 1, b = 2 }",
    };
    let source = || Source::new(&format!("{option} {name}"), text.trim());
    toml::de::ValueDeserializer::parse(text.trim()).and_then(Data::deserialize).map_err(|error| {
        let place = Place { source: source(), span: error.span().unwrap_or(0..text.trim().len()) };
        let fault = bezzel::model::Error::new(format!("this is no value for `{name}`")).at(place);
        // TOML takes a bare word for a misspelt boolean or number.
        let is_word = text.trim().chars().all(char::is_alphabetic);
        fault.label(if is_word { "" } else { error.message() }).help(format!("`{name}` takes {example}")).into()
    })
}

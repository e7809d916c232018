//! Solutions as text or as JSON lines.

use bezzel::Error;
use bezzel::model::{Instance, Presenter};
use bezzel::render::{Json, JsonVars, Terminal};

/// How solutions are written.
#[derive(Clone, Copy)]
pub struct Format {
    pub json: bool,
    pub colour: bool,
    /// Whether the objective is in force.
    pub objective: bool,
}

/// Writes the solutions of one instance.
pub struct Printer<'a> {
    presenter: Presenter<'a>,
    judge: Option<bezzel::model::Judge<'a>>,
    terminal: Terminal,
    json: Json,
    /// Absent for text.
    vars: Option<JsonVars<'a>>,
    /// Whether the last solution took several lines, so that a blank one should follow it.
    wants_gap: bool,
}

impl<'a> Printer<'a> {
    pub fn new(instance: &'a Instance, format: Format) -> Self {
        Self {
            presenter: instance.presenter(),
            judge: (format.json && format.objective && instance.sense().is_some()).then(|| instance.judge()),
            terminal: Terminal::new(format.colour),
            vars: format.json.then(|| JsonVars::new(instance)),
            json: Json::default(),
            wants_gap: false,
        }
    }

    /// Appends a solution to `out`.
    pub fn print(&mut self, out: &mut Vec<u8>, values: &[i64]) -> Result<(), Error> {
        self.print_marked(out, values, None)
    }

    /// Appends a solution to `out`, and marks in text where it differs from `other`.
    pub fn print_marked(&mut self, out: &mut Vec<u8>, values: &[i64], other: Option<&[i64]>) -> Result<(), Error> {
        if self.vars.is_some() {
            return self.print_json(out, values);
        }
        let terminal = &mut self.terminal;
        if self.wants_gap {
            out.push(b'\n');
        }
        let start = out.len();
        match other {
            Some(other) => terminal.write_marked(out, &self.presenter.show(values)?, &self.presenter.show(other)?),
            None => terminal.write_next(out, &self.presenter.update(values)?),
        }
        self.wants_gap = out[start..].iter().rev().skip(1).any(|&byte| byte == b'\n');
        Ok(())
    }

    fn print_json(&mut self, out: &mut Vec<u8>, values: &[i64]) -> Result<(), Error> {
        let start = out.len();
        out.extend_from_slice(br#"{"type":"solution","vars":"#);
        let vars_start = out.len();
        self.vars.iter().for_each(|vars| vars.write(out, values));
        let vars = vars_start..out.len();
        out.extend_from_slice(br#","show":"#);
        if self.presenter.is_plain() {
            out.extend_from_within(vars);
        } else {
            let update = self.presenter.update(values).inspect_err(|_| out.truncate(start))?;
            self.json.write_next(out, &update);
        }
        match self.judge.as_mut().and_then(|judge| judge.objective(values)) {
            Some(objective) => out.extend_from_slice(format!(",\"objective\":{objective}}}\n").as_bytes()),
            None => out.extend_from_slice(b",\"objective\":null}\n"),
        }
        Ok(())
    }
}

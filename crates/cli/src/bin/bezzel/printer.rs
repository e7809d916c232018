//! Solutions as text or as JSON lines.

use bezzel::model::{Instance, Panel, Presenter};
use bezzel::render::Terminal;
use bezzel::{Error, Params};
use serde::{Serialize, Serializer};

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
    instance: &'a Instance,
    presenter: Presenter<'a>,
    judge: Option<bezzel::model::Judge<'a>>,
    /// Absent for JSON.
    terminal: Option<Terminal>,
    /// Whether the last solution took several lines, so that a blank one should follow it.
    wants_gap: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "solution")]
struct Line<'a> {
    vars: Params,
    #[serde(serialize_with = "by_name")]
    show: &'a [Panel],
    objective: Option<i64>,
}

fn by_name<S: Serializer>(panels: &[Panel], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(panels.iter().map(|panel| (&panel.name, &panel.value)))
}

impl<'a> Printer<'a> {
    pub fn new(instance: &'a Instance, format: Format) -> Self {
        Self {
            instance,
            presenter: instance.presenter(),
            judge: (format.json && format.objective && instance.sense().is_some()).then(|| instance.judge()),
            terminal: (!format.json).then(|| Terminal::new(format.colour)),
            wants_gap: false,
        }
    }

    /// Appends a solution to `out`.
    pub fn print(&mut self, out: &mut Vec<u8>, values: &[i64]) -> Result<(), Error> {
        self.print_marked(out, values, None)
    }

    /// Appends a solution to `out`, and marks in text where it differs from `other`.
    pub fn print_marked(&mut self, out: &mut Vec<u8>, values: &[i64], other: Option<&[i64]>) -> Result<(), Error> {
        let panels = self.presenter.show(values)?;
        let Some(terminal) = &mut self.terminal else {
            let objective = self.judge.as_mut().and_then(|judge| judge.objective(values));
            let line = Line { vars: self.instance.values(values), show: &panels, objective };
            crate::runs::push_json(out, &line);
            return Ok(());
        };
        let other = other.map(|other| self.presenter.show(other)).transpose()?;
        if self.wants_gap {
            out.push(b'\n');
        }
        let start = out.len();
        terminal.write_marked(out, &panels, other.as_deref().unwrap_or_default());
        self.wants_gap = out[start..].split_last().is_some_and(|(_, rest)| rest.contains(&b'\n'));
        Ok(())
    }
}

//! The two engines' figures and solutions, next to each other.

use std::iter::zip;

use bezzel::{Error, Scope, Side, Solution, Status};
use itertools::{Itertools, chain};
use unicode_width::UnicodeWidthStr;

use crate::printer::Printer;
use crate::report::align;
use crate::runs::Format;
use crate::words;

/// What the tables say of one engine.
pub struct Figures {
    engine: &'static str,
    method: &'static str,
    pub found: String,
    pub time: String,
    pub nodes: String,
    pub conflicts: String,
    pub clauses: String,
}

impl Figures {
    pub fn of(side: &Side, scope: Scope) -> Self {
        let answer = &side.answer;
        let found = match (&answer.count, answer.objective) {
            _ if !answer.complete => "incomplete".into(),
            _ if scope == Scope::Parts => "parts".into(),
            _ if answer.status == Status::Unsatisfiable => "no solution".into(),
            (Some(count), Some(optimum)) => format!("{count} at {optimum}"),
            (Some(count), None) => count.to_string(),
            (None, Some(optimum)) => format!("optimum {optimum}"),
            (None, None) => "solved".into(),
        };
        let [nodes, conflicts, clauses] = [&["nodes"][..], &["conflicts", "failures"], &["clauses"]].map(|names| {
            names.iter().find_map(|name| answer.stats.get(name)).map_or("-".into(), |count| count.to_string())
        });
        let method = if answer.method.is_empty() { "-" } else { answer.method };
        let time = words::time(side.time);
        Self { engine: side.engine, method, found, time, nodes, conflicts, clauses }
    }

    fn row(&self) -> [&str; 7] {
        [self.engine, self.method, &self.found, &self.time, &self.nodes, &self.conflicts, &self.clauses]
    }
}

pub fn table(sides: [&Figures; 2]) -> String {
    let header = ["engine", "method", "answer", "time", "nodes", "conflicts", "clauses"];
    let rows = chain([header], sides.map(Figures::row)).map(|row| row.map(String::from)).collect_vec();
    let widths: [usize; 7] = std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let lines = rows.into_iter().map(|mut row| {
        zip(&mut row[..2], widths).for_each(|(name, width)| *name = format!("{name:width$}"));
        align(row, widths)
    });
    lines.collect()
}

pub fn show(format: Format, solution: &Solution, other: Option<&Solution>) -> Result<String, Error> {
    let mut text = Vec::new();
    let mut printer = Printer::new(solution.instance(), Format { json: false, ..format });
    printer.print_marked(&mut text, solution.raw(), other.map(Solution::raw))?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

pub fn side_by_side(format: Format, [left, right]: &[Side; 2]) -> Result<String, Error> {
    let column = |side: &Side, other: &Side| {
        let shown =
            side.solution.as_ref().map(|solution| show(format, solution, other.solution.as_ref())).transpose()?;
        Ok::<_, Error>(format!("{}\n{}", side.engine, shown.as_deref().unwrap_or("none found")))
    };
    let (left, right) = (column(left, right)?, column(right, left)?);
    let visible = |line: &str| anstream::adapter::strip_str(line).map(UnicodeWidthStr::width).sum::<usize>();
    let width = left.lines().map(visible).max().unwrap_or(0) + 4;
    let lines = left.lines().zip_longest(right.lines()).map(|pair| {
        let (left, right) = pair.or("", "");
        format!("{left}{}{right}", " ".repeat(width - visible(left))).trim_end().to_owned() + "\n"
    });
    Ok(lines.collect())
}

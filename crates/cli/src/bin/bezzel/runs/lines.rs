//! The lines of a file for `--each`.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use bezzel::Error;
use bezzel::model::Source;
use bezzel::model::sheet::{SEPARATORS, cells};

/// The lines that are neither blank nor a `#` comment.
pub struct Lines {
    source: Source,
    /// Whether a spreadsheet may have quoted the lines and padded them with empty cells.
    is_sheet: bool,
    /// The place of the column that a header gives the param's name.
    column: Option<usize>,
    /// Each line's number and bytes.
    lines: Vec<(usize, Range<usize>)>,
}

impl Lines {
    pub fn read(path: &Path, param: &str) -> Result<Self, Error> {
        let source = bezzel::read_source(path)?;
        let is_sheet =
            path.extension().is_some_and(|end| ["csv", "tsv"].iter().any(|kind| end.eq_ignore_ascii_case(kind)));
        let is_padding = |c: char| c.is_whitespace() || is_sheet && SEPARATORS.contains(&c);
        let (mut lines, mut offset) = (Vec::new(), 0);
        for (number, line) in (1..).zip(source.text().split('\n')) {
            if !line.chars().all(is_padding) && !line.trim_start().starts_with('#') {
                lines.push((number, offset..offset + line.len()));
            }
            offset += line.len() + 1;
        }
        let header = lines.first().map(|line| &source.text()[line.1.clone()]).filter(|_| is_sheet);
        let column = header.and_then(|header| cells(header).position(|name| name.eq_ignore_ascii_case(param)));
        if column.is_some() {
            lines.remove(0);
        }
        if lines.is_empty() {
            return Err(Error::file("use", path, "it has no line that is neither blank nor a # comment"));
        }
        Ok(Self { source, is_sheet, column, lines })
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// The number that a line has in the file.
    pub fn number(&self, place: usize) -> usize {
        self.lines[place].0
    }

    /// Whether a header could pick one of the line's several cells, and none does.
    pub fn has_unnamed_columns(&self, place: usize) -> bool {
        self.is_sheet && self.column.is_none() && self.text(place).is_ok_and(|text| text.contains(SEPARATORS))
    }

    /// The value that a line gives.
    pub fn text(&self, place: usize) -> Result<Cow<'_, str>, Error> {
        let line = &self.source.text()[self.lines[place].1.clone()];
        if let Some(column) = self.column {
            let cell = cells(line).nth(column).filter(|cell| !cell.is_empty());
            return cell.ok_or_else(|| Error::invalid(format!("the line has nothing in column {}", column + 1)));
        }
        if self.is_sheet && cells(line).skip(1).all(|cell| cell.is_empty()) {
            return Ok(cells(line).next().unwrap_or_default());
        }
        // Where tabs part the cells, those at the ends stand for empty ones.
        Ok(if line.trim().contains('\t') { line.into() } else { line.trim().into() })
    }
}

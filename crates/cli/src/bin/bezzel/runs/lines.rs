//! The lines of a file for `--each`.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use bezzel::Error;
use bezzel::model::Source;

const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// The lines that are neither blank nor a `#` comment.
pub struct Lines {
    source: Source,
    /// Whether a spreadsheet may have quoted the lines and padded them with empty cells.
    is_sheet: bool,
    /// Each line's number and bytes.
    lines: Vec<(usize, Range<usize>)>,
}

impl Lines {
    pub fn read(path: &Path) -> Result<Self, Error> {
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
        if lines.is_empty() {
            return Err(Error::file("use", path, "it has no line that is neither blank nor a # comment"));
        }
        Ok(Self { source, is_sheet, lines })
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

    /// The value that a line gives.
    pub fn text(&self, place: usize) -> Cow<'_, str> {
        let line = &self.source.text()[self.lines[place].1.clone()];
        if let Some(cell) = self.is_sheet.then(|| only_cell(line)).flatten() {
            return cell;
        }
        // Where tabs part the cells, those at the ends stand for empty ones.
        if line.trim().contains('\t') { line.into() } else { line.trim().into() }
    }
}

/// The first cell of a row, if all the others are empty.
fn only_cell(row: &str) -> Option<Cow<'_, str>> {
    let cell = row.trim_end_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c)).trim_start_matches(' ');
    match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => (!quoted.replace("\"\"", "").contains('"')).then(|| quoted.replace("\"\"", "\"").into()),
        None => (!cell.contains(SEPARATORS)).then_some(cell.into()),
    }
}

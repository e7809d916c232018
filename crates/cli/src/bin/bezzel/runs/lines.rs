//! The lines of a file for `--each`, or the rows of a spreadsheet.

use std::path::Path;

use bezzel::Error;
use bezzel::model::Source;
use csv::StringRecord;

/// A header of several columns may stand under so many other rows.
const MOST_TITLE_ROWS: usize = 4;

/// The lines that are neither blank nor a `#` comment.
pub struct Lines {
    source: Source,
    /// Each one's number in the file, and its value or what its row has instead.
    lines: Vec<(usize, Result<String, &'static str>)>,
    /// Whether a header could pick one of the first row's several cells, and none does.
    has_unnamed_columns: bool,
}

/// A row of a spreadsheet that has something in it.
struct Row<'t> {
    number: usize,
    text: &'t str,
    cells: StringRecord,
}

impl Lines {
    /// In a `.csv` or `.tsv` file, a header that names `param` picks its column.
    pub fn read(path: &Path, param: &str) -> Result<Self, Error> {
        let source = bezzel::read_source(path)?;
        let mut lines = Self { source: source.clone(), lines: Vec::new(), has_unnamed_columns: false };
        match path.extension().and_then(|end| end.to_ascii_lowercase().into_string().ok()).as_deref() {
            Some("tsv") => lines.add_rows(rows(source.text(), b'\t', path)?, param),
            Some("csv") => lines.add_rows(rows(source.text(), separator(source.text()), path)?, param),
            _ => {
                let filled =
                    (1..).zip(source.text().lines()).filter(|line| !line.1.trim().is_empty() && !is_comment(line.1));
                lines.lines.extend(filled.map(|(number, line)| (number, Ok(whole(line)))));
            }
        }
        if lines.lines.is_empty() {
            return Err(Error::file("use", path, "it has no line that is neither blank nor a # comment"));
        }
        Ok(lines)
    }

    fn add_rows(&mut self, rows: Vec<Row<'_>>, param: &str) {
        let names_param = |row: &Row<'_>| {
            row.cells.len() > 1
                && !is_comment(row.text)
                && row.cells.iter().any(|name| name.eq_ignore_ascii_case(param))
        };
        let titles = rows.iter().take(MOST_TITLE_ROWS + 1).position(names_param).unwrap_or(0);
        let mut rows = rows.into_iter().skip(titles).skip_while(|row| is_comment(row.text)).peekable();
        let Some(first) = rows.peek() else { return };
        let (width, column) = (first.cells.len(), first.cells.iter().position(|name| name.eq_ignore_ascii_case(param)));
        let is_single = |row: &Row<'_>| row.cells.iter().skip(1).all(str::is_empty);
        self.has_unnamed_columns = column.is_none() && !is_single(first);
        // Under a header of several columns, `#1` is as likely to start a row as a comment.
        let is_data =
            |row: &Row<'_>| !is_comment(row.text) || (column.is_some() && width > 1 && row.cells.len() == width);
        for row in rows.skip(column.is_some().into()).filter(is_data) {
            let value = match column.filter(|_| width > 1) {
                Some(_) if row.cells.iter().skip(width).any(|cell| !cell.is_empty()) => {
                    Err("more cells than the header")
                }
                Some(column) => match row.cells.get(column) {
                    None | Some("") => Err("nothing in the param's column"),
                    Some(cell) => Ok(cell.to_owned()),
                },
                None if is_single(&row) => Ok(row.cells[0].to_owned()),
                None => Ok(whole(row.text)),
            };
            self.lines.push((row.number, value));
        }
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

    pub fn has_unnamed_columns(&self) -> bool {
        self.has_unnamed_columns
    }

    /// The value that a line gives.
    pub fn text(&self, place: usize) -> Result<&str, Error> {
        self.lines[place].1.as_deref().map_err(|fault| Error::invalid(format!("the row has {fault}")))
    }
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// A line as a value. Where tabs part its cells, those at the ends stand for empty ones.
fn whole(line: &str) -> String {
    if line.trim().contains('\t') { line } else { line.trim() }.to_owned()
}

/// What parts the cells of a `.csv` file, which depends on the country: the first candidate outside quotes and comments.
fn separator(text: &str) -> u8 {
    let unquoted = text.lines().filter(|line| !is_comment(line)).flat_map(|line| line.split('"').step_by(2));
    unquoted.flat_map(str::bytes).find(|byte| b",;\t".contains(byte)).unwrap_or(b',')
}

fn rows<'t>(text: &'t str, separator: u8, path: &Path) -> Result<Vec<Row<'t>>, Error> {
    let mut options = csv::ReaderBuilder::new();
    options.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let (mut reader, mut cells, mut rows) = (options.from_reader(text.as_bytes()), StringRecord::new(), Vec::new());
    loop {
        let start = reader.position().clone();
        if !reader.read_record(&mut cells).map_err(|cause| Error::file("read", path, cause))? {
            return Ok(rows);
        }
        let read = &text[start.byte() as usize..reader.position().byte() as usize];
        let (number, text) =
            (start.line() as usize + read.len() - read.trim_start_matches('\n').len(), read.trim_matches('\n'));
        // The reader takes all that follows a lone quote for one cell.
        if text.contains('\n') && text.matches('"').count() % 2 == 1 {
            return Err(Error::file("read", path, format!("line {number} opens a quote that is never closed")));
        }
        if !cells.iter().all(str::is_empty) {
            rows.push(Row { number, text, cells: cells.clone() });
        }
    }
}

//! `grid`: a matrix of strings, from text as people type it or spreadsheets save it.

use std::ops::Range;

use itertools::Itertools;

use super::text::{characters, numbered_lines};
use super::{Arguments, Interpreter, Value};
use crate::{Error, limits};

const SEPARATORS: [char; 3] = [',', ';', '\t'];
const BLANK: &str = ".";
const RULINGS: [char; 4] = ['|', '+', '-', '='];

type Rows<'t> = Vec<Vec<&'t str>>;

pub(super) fn grid(interpreter: &mut Interpreter<'_>, arguments: &Arguments<'_>) -> Result<Value, Error> {
    let text = arguments.text(0, interpreter)?;
    limits::LIST_ITEMS.check(text.len() / 2)?;
    let rows = match arguments.values.len() {
        1 => by_lines(&text)?,
        _ => with_shape(&text, arguments.constant_int(1, interpreter)?, arguments.constant_int(2, interpreter)?)?,
    };
    let rows =
        rows.into_iter().map(|row| interpreter.list_of(row.into_iter().map(Value::from).collect())).try_collect()?;
    interpreter.list_of(rows)
}

fn by_lines(text: &str) -> Result<Rows<'_>, Error> {
    let lines = numbered_lines(text);
    let only_tabs = !text.contains([',', ';']);
    let cells: fn(&str) -> Vec<&str> = match () {
        () if text.contains(SEPARATORS) && only_tabs => separated,
        // Beside commas, a tab at the end of a line is an indent and no empty cell.
        () if text.contains(SEPARATORS) => |line| separated(line.trim()),
        () if lines.clone().any(|line| line.1.trim().contains(char::is_whitespace)) => {
            |line| line.split_whitespace().collect()
        }
        () => |line| characters(line).collect(),
    };
    let Some((first_number, first)) = lines.clone().find(|line| !line.1.trim().is_empty()) else {
        return Ok(Vec::new());
    };
    let width = cells(first).len();
    let mut rows = Vec::new();
    for (number, line) in lines {
        let row = cells(line);
        let is_row_of_blanks = line.contains('\t') && row.len() == width;
        if line.trim().is_empty() && !is_row_of_blanks {
            continue;
        }
        if row.len() != width {
            let cells = format!("{} cell{}", row.len(), if row.len() == 1 { "" } else { "s" });
            return Err(Error::new(format!(
                "line {number} of the text has {cells}, but line {first_number} has {width}"
            )));
        }
        rows.push(row);
    }
    Ok(rows)
}

/// The cells of a line with separators. A cell in double quotes may hold separators.
fn separated(line: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let ends_cell = |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && SEPARATORS.contains(&c)
    };
    let cells = line.split(ends_cell).map(str::trim);
    let unquoted =
        cells.map(|cell| cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim));
    unquoted.map(|cell| if cell.is_empty() { BLANK } else { cell }).collect()
}

fn with_shape(text: &str, height: i64, width: i64) -> Result<Rows<'_>, Error> {
    if height < 1 || width < 1 {
        return Err(Error::new(format!("a grid cannot have {height} rows of {width}")));
    }
    let complaint = match by_lines(text) {
        Ok(rows) => {
            let complaint = format!("read line by line, it is {} by {}", rows.len(), rows.first().map_or(0, Vec::len));
            match fitted(rows, height as usize, width as usize, text.contains(SEPARATORS)) {
                Some(rows) => return Ok(rows),
                None => complaint,
            }
        }
        Err(error) => error.to_string(),
    };
    let is_cell = |piece: &&str| !piece.trim_matches(RULINGS).is_empty();
    let words = text.split(|c: char| c.is_whitespace() || c == '|').filter(is_cell).collect_vec();
    let singles = characters(text).filter(is_cell).collect_vec();
    let wanted = i128::from(height) * i128::from(width);
    match [&words, &singles].into_iter().find(|cells| cells.len() as i128 == wanted) {
        Some(cells) => Ok(cells.chunks(width as usize).map(<[&str]>::to_vec).collect()),
        None => Err(Error::new(format!(
            "a grid of {height} by {width} has {wanted} cells, but the text has {} as characters and {} as words",
            singles.len(),
            words.len()
        ))
        .note(complaint)),
    }
}

/// The rows in the wanted shape. A spreadsheet may have saved them on one line, or with blank rows or columns to spare.
fn fitted(rows: Rows<'_>, height: usize, width: usize, is_sheet: bool) -> Option<Rows<'_>> {
    let columns = rows.first()?.len();
    match rows.len() {
        _ if (rows.len(), columns) == (height, width) => Some(rows),
        _ if !is_sheet => None,
        1 if height.checked_mul(width) == Some(columns) => Some(rows[0].chunks(width).map(<[&str]>::to_vec).collect()),
        _ => {
            let across = kept(columns, width, |column| rows.iter().all(|row| row[column] == BLANK))?;
            let down = kept(rows.len(), height, |row| rows[row].iter().all(|&cell| cell == BLANK))?;
            Some(rows[down].iter().map(|row| row[across.clone()].to_vec()).collect())
        }
    }
}

/// The `wanted` neighbouring lines that hold all that are not blank, if only one choice of them does.
fn kept(lines: usize, wanted: usize, is_blank: impl Fn(usize) -> bool) -> Option<Range<usize>> {
    let spare = lines.checked_sub(wanted)?;
    let leading = (0..spare).take_while(|&line| is_blank(line)).count();
    let trailing = (wanted..lines).rev().take_while(|&line| is_blank(line)).count();
    (leading + trailing == spare).then_some(leading..leading + wanted)
}

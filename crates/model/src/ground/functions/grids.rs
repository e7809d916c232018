//! `grid`: a matrix of strings, from text as people type it or spreadsheets save it.

use std::borrow::Cow;
use std::ops::Range;

use itertools::Itertools;

use super::text::{Pieces, characters, numbered_lines};
use super::{Arguments, Interpreter, Value};
use crate::{Error, counted, limits};

const SEPARATORS: [char; 3] = [',', ';', '\t'];
const BLANK: &str = ".";

type Row<'t> = Vec<Cow<'t, str>>;

pub(super) fn grid(interpreter: &mut Interpreter<'_>, arguments: &Arguments<'_>) -> Result<Value, Error> {
    let text = arguments.text(0, interpreter)?;
    limits::LIST_ITEMS.check(text.len() / 2)?;
    let rows = match arguments.values.len() {
        1 => by_lines(&text)?,
        _ => with_shape(&text, arguments.constant_int(1, interpreter)?, arguments.constant_int(2, interpreter)?)?,
    };
    let mut pieces = Pieces::default();
    let rows = crate::try_map(&rows, |row| interpreter.list_of(row.iter().map(|cell| pieces.value(cell)).collect()))?;
    interpreter.list_of(rows)
}

fn by_lines(text: &str) -> Result<Vec<Row<'_>>, Error> {
    let lines = numbered_lines(text);
    let filled = lines.clone().map(|line| line.1).filter(|line| !line.trim().is_empty());
    let cells: fn(&str) -> Row<'_> = match () {
        // Beside commas, a tab at the end of a line is an indent and no empty cell.
        () if text.contains([',', ';']) => |line| separated(line.trim()),
        () if has_tab_cells(filled.clone()) => separated,
        () if filled.clone().any(|line| line.trim().contains(char::is_whitespace)) => {
            |line| line.split_whitespace().map(Cow::from).collect()
        }
        () => |line| characters(line).map(Cow::from).collect(),
    };
    let mut rows = lines.map(|(number, line)| (number, line, cells(line))).collect_vec();
    let widths = rows.iter().filter(|row| !row.1.trim().is_empty()).map(|row| (row.0, row.2.len())).collect_vec();
    let Some(&(_, width)) = widths.first() else { return Ok(Vec::new()) };
    if widths.iter().any(|line| line.1 != width) {
        return Err(uneven(&widths));
    }
    rows.retain(|row| row.2.len() == width && (row.1.contains('\t') || !row.1.trim().is_empty()));
    Ok(rows.into_iter().map(|row| row.2).collect())
}

/// Whether tabs stand between cells, and are not just indents or strays at the ends of lines.
fn has_tab_cells<'t>(mut lines: impl Iterator<Item = &'t str> + Clone) -> bool {
    let tabs = |text: &str| text.matches('\t').count();
    let is_rectangle = lines.clone().map(tabs).all_equal_value().is_ok_and(|tabs| tabs > 0);
    let is_indent = || lines.clone().all(|line| line.trim().contains(' ') || line.trim().chars().count() > 3);
    (is_rectangle && !is_indent()) || lines.any(|line| line.trim().contains('\t'))
}

/// Blames the first line whose number of cells is not the usual one.
fn uneven(widths: &[(usize, usize)]) -> Error {
    let counts = widths.iter().map(|line| line.1).counts();
    let usual = widths.iter().rev().max_by_key(|line| counts[&line.1]).expect("two lines differ");
    let odd = widths.iter().find(|line| line.1 != usual.1).expect("two lines differ");
    Error::new(format!(
        "line {} of the text has {}, but line {} has {}",
        odd.0,
        counted(odd.1, "cell"),
        usual.0,
        usual.1
    ))
}

/// The cells of a line with separators of any kind. One in double quotes may hold separators, and doubled quotes.
fn separated(line: &str) -> Row<'_> {
    let mut is_quoted = false;
    let ends_cell = |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && SEPARATORS.contains(&c)
    };
    let unquoted = line.split(ends_cell).map(str::trim).map(|cell| {
        match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(quoted) => Cow::from(quoted.trim().replace("\"\"", "\"")),
            None => cell.into(),
        }
    });
    unquoted.map(|cell| if cell.is_empty() { BLANK.into() } else { cell }).collect()
}

fn with_shape(text: &str, height: i64, width: i64) -> Result<Vec<Row<'_>>, Error> {
    let (Ok(down @ 1..), Ok(across @ 1..)) = (usize::try_from(height), usize::try_from(width)) else {
        return Err(Error::new(format!("a grid cannot have {height} rows of {width}")));
    };
    read_with_shape(text, down, across)
        .or_else(|error| without_title(text).and_then(|rest| read_with_shape(rest, down, across).ok()).ok_or(error))
}

/// The text after its first line, if that alone has a word in it.
fn without_title(text: &str) -> Option<&str> {
    let has_word = |text: &str| text.split(|c: char| !c.is_alphabetic()).any(|word| word.chars().nth(2).is_some());
    text.trim_start().split_once('\n').filter(|(title, rest)| has_word(title) && !has_word(rest)).map(|parts| parts.1)
}

fn read_with_shape(text: &str, height: usize, width: usize) -> Result<Vec<Row<'_>>, Error> {
    let wanted = height as u128 * width as u128;
    // Collections of puzzles have one on each line, with nothing else.
    if text.len() as u128 == wanted && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte)) {
        let row = |start: usize| (start..start + width).map(|at| text[at..=at].into()).collect();
        return Ok((0..text.len()).step_by(width).map(row).collect());
    }
    let complaint = match by_lines(text) {
        Ok(rows) => {
            let complaint = format!("read line by line, it is {} by {}", rows.len(), rows.first().map_or(0, Vec::len));
            match fitted(rows, height, width, text.contains(SEPARATORS)) {
                Some(rows) => return Ok(rows),
                None => complaint,
            }
        }
        Err(error) => error.to_string(),
    };
    let is_cell = |piece: &&str| !piece.trim_matches(is_ruling).is_empty();
    let words = text.split(|c: char| c.is_whitespace() || is_upright(c)).filter(is_cell).map(Cow::from).collect_vec();
    let singles = characters(text).filter(is_cell).map(Cow::from).collect_vec();
    match [&words, &singles].into_iter().find(|cells| cells.len() as u128 == wanted) {
        Some(cells) => Ok(cells.chunks(width).map(<[_]>::to_vec).collect()),
        None => {
            let found = format!("{} as characters and {} as words", singles.len(), words.len());
            let error =
                Error::new(format!("a grid of {height} by {width} has {wanted} cells, but the text has {found}"));
            let error = error.note(complaint);
            Err(if text.contains('…') { error.help("each `…` is one character: write three dots") } else { error })
        }
    }
}

fn is_upright(c: char) -> bool {
    matches!(c, '|' | '│' | '┃' | '║')
}

/// Whether a character belongs to the lines of a drawn grid, or to the quotes around one.
fn is_ruling(c: char) -> bool {
    matches!(c, '|' | '+' | '-' | '=' | '"' | '\u{2500}'..='\u{257f}')
}

/// The rows in the wanted shape. A spreadsheet may have saved them on one line, or with blank rows or columns to spare.
fn fitted(rows: Vec<Row<'_>>, height: usize, width: usize, is_sheet: bool) -> Option<Vec<Row<'_>>> {
    let columns = rows.first()?.len();
    match rows.len() {
        _ if (rows.len(), columns) == (height, width) => Some(rows),
        _ if !is_sheet => None,
        1 if height.checked_mul(width) == Some(columns) => Some(rows[0].chunks(width).map(<[_]>::to_vec).collect()),
        _ => {
            let across = kept(columns, width, |column| rows.iter().all(|row| row[column] == BLANK))?;
            let down = kept(rows.len(), height, |row| rows[row].iter().all(|cell| cell == BLANK))?;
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

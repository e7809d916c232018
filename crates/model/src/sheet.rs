//! A row of text as a spreadsheet saves it.

use std::borrow::Cow;

/// What may stand between two cells.
pub const SEPARATORS: [char; 3] = [',', ';', '\t'];

/// The cells of a row, trimmed. One in double quotes may hold separators, and quotes that are doubled.
pub fn cells(row: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut is_quoted = false;
    let ends_cell = move |c: char| {
        is_quoted ^= c == '"';
        !is_quoted && SEPARATORS.contains(&c)
    };
    row.split(ends_cell).map(str::trim).map(|cell| {
        match cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(quoted) if quoted.contains('"') => quoted.trim().replace("\"\"", "\"").into(),
            Some(quoted) => quoted.trim().into(),
            None => cell.into(),
        }
    })
}

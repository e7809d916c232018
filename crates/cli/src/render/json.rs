//! Panels as JSON. It is what serde writes, with a short cut for the rows of boards, which listings are full of.

use std::ops::Range;

use bezzel_model::flat::VarId;
use bezzel_model::{Data, Instance, Panel, Update, VarArray};
use itertools::Itertools;

use super::stencil::Stencil;
use super::text::{numbers, push_numbers};

/// The bytes of `"Q",`.
const LETTER_WIDTH: usize = 4;

/// Writes panels as an object with the value of each under its name.
#[derive(Debug, Default)]
pub struct Json {
    stencil: Stencil,
}

impl Json {
    /// Appends the object to `out`.
    pub fn write(out: &mut Vec<u8>, panels: &[Panel]) {
        write_object(out, panels, &mut |_| {});
    }

    /// The same, and faster, for each update of one presenter in turn.
    pub fn write_next(&mut self, out: &mut Vec<u8>, update: &Update<'_>) {
        if update.changes.is_none() {
            self.stencil.clear();
            return Self::write(out, update.panels);
        }
        if !self.stencil.patch(update, LETTER_WIDTH, letter) {
            self.stencil.clear();
            let Stencil { text, rows } = &mut self.stencil;
            write_object(text, update.panels, &mut |row| rows.push(row));
        }
        out.extend_from_slice(&self.stencil.text);
    }
}

/// Writes the arrays of an instance that are not `aux`, as an object. The text around their values is made once.
pub struct JsonVars<'a> {
    instance: &'a Instance,
    rows: Vec<Row>,
    text: Vec<u8>,
    /// Where the text before the first variable ends.
    opening: usize,
}

/// Variables of one array with only commas between them.
struct Row {
    vars: Range<u32>,
    holds_integers: bool,
    /// The text that follows them.
    after: Range<usize>,
}

impl<'a> JsonVars<'a> {
    /// A writer for the solutions of `instance`.
    pub fn new(instance: &'a Instance) -> Self {
        let arrays = || instance.arrays().iter().filter(|array| !array.aux);
        let blank = |array: &VarArray| (array.name.to_string(), instance.array_value(array, &|_| None));
        let (mut text, mut gaps) = (Vec::new(), Vec::new());
        write_around_gaps(&mut text, &Data::Table(Box::new(arrays().map(blank).collect())), &mut gaps);
        gaps.push(text.len());
        let vars = arrays().flat_map(|array| array.vars.clone().map(|var| (var, array.holds_integers())));
        let singles = vars.zip(gaps.windows(2)).map(|((var, holds_integers), ends)| Row {
            vars: var..var + 1,
            holds_integers,
            after: ends[0]..ends[1],
        });
        let join = |row: Row, next: Row| match &text[row.after.clone()] {
            b"," => Ok(Row { vars: row.vars.start..next.vars.end, ..next }),
            _ => Err((row, next)),
        };
        Self { instance, rows: singles.coalesce(join).collect(), text, opening: gaps[0] }
    }

    /// Appends the object to `out`.
    pub fn write(&self, out: &mut Vec<u8>, solution: &[i64]) {
        out.extend_from_slice(&self.text[..self.opening]);
        for Row { vars, holds_integers, after } in &self.rows {
            let values = solution[vars.start as usize..vars.end as usize].iter().copied();
            if *holds_integers {
                push_numbers(out, values, b',');
            } else {
                vars.clone()
                    .zip(values)
                    .for_each(|(var, value)| write_item(out, &self.instance.decode(VarId(var), value)));
            }
            out.pop();
            out.extend_from_slice(&self.text[after.clone()]);
        }
    }
}

/// Writes the lists and tables of a value, and notes where its scalars would stand.
fn write_around_gaps(out: &mut Vec<u8>, value: &Data, gaps: &mut Vec<usize>) {
    let mut write_all = |brackets: &[u8; 2], entries: &mut dyn Iterator<Item = (Option<&String>, &Data)>| {
        out.push(brackets[0]);
        for (place, (key, entry)) in entries.enumerate() {
            out.extend((place > 0).then_some(b','));
            if let Some(key) = key {
                write_other(out, key);
                out.push(b':');
            }
            write_around_gaps(out, entry, gaps);
        }
        out.push(brackets[1]);
    };
    match value {
        Data::List(items) => write_all(b"[]", &mut items.iter().map(|item| (None, item))),
        Data::Table(entries) => write_all(b"{}", &mut entries.iter().map(|(key, entry)| (Some(key), entry))),
        _ => gaps.push(out.len()),
    }
}

/// Tells `row_at` where each row of letters in a matrix has its first.
fn write_object(out: &mut Vec<u8>, panels: &[Panel], row_at: &mut dyn FnMut(usize)) {
    out.push(b'{');
    for Panel { name, value, .. } in panels {
        write_other(out, name);
        out.push(b':');
        let Some(rows @ [Data::List(_), ..]) = value.as_list() else {
            write_item(out, value);
            continue;
        };
        out.push(b'[');
        for row in rows {
            if row.as_list().is_some_and(|cells| cells.iter().all(|cell| letter(cell).is_some())) {
                row_at(out.len() + "[\"".len());
            }
            write_item(out, row);
        }
        close(out, b']');
        out.push(b',');
    }
    close(out, b'}');
}

/// Writes a value and a comma.
#[inline]
fn write_item(out: &mut Vec<u8>, value: &Data) {
    match (value, letter(value)) {
        (Data::Bool(truth), _) => out.extend_from_slice(if *truth { b"true," } else { b"false," }),
        (_, Some(letter)) => out.extend_from_slice(&[b'"', letter, b'"', b',']),
        (&Data::Int(number), _) => push_numbers(out, [number].into_iter(), b','),
        _ => write_long_item(out, value),
    }
}

fn write_long_item(out: &mut Vec<u8>, value: &Data) {
    if let Data::List(items) = value {
        out.push(b'[');
        match numbers(items) {
            Some(numbers) => push_numbers(out, numbers, b','),
            None => items.iter().for_each(|item| write_item(out, item)),
        }
        close(out, b']');
    } else {
        write_other(out, value);
    }
    out.push(b',');
}

/// The character of a string that is just one, and needs no escape.
#[inline]
fn letter(value: &Data) -> Option<u8> {
    let Data::Text(text) = value else { return None };
    if let &[letter @ (b'#'..=b'[' | b']'..=b'~')] = text.as_bytes() { Some(letter) } else { None }
}

fn write_other(out: &mut Vec<u8>, value: &impl serde::Serialize) {
    serde_json::to_writer(out, value).expect("every key is a string");
}

fn close(out: &mut Vec<u8>, bracket: u8) {
    out.pop_if(|last| *last == b',');
    out.push(bracket);
}

#[cfg(test)]
mod tests {
    use crate::render::samples::{panel, random_panel};

    #[test]
    fn it_is_what_serde_writes() {
        let mut random = fastrand::Rng::with_seed(4);
        let letters = panel(Default::default(), r#"[["a", "\"", "b"], ["a", "\\"], ["a", " ", 1], ["é"], [","]]"#);
        for panel in (0..2_000).map(|_| random_panel(&mut random)).chain([letters]) {
            let mut out = Vec::new();
            super::Json::write(&mut out, std::slice::from_ref(&panel));
            assert_eq!(String::from_utf8(out).unwrap(), serde_json::json!({ panel.name: panel.value }).to_string());
        }
    }
}

//! Panels as JSON. It is what serde writes, with a short cut for the rows of boards, which listings are full of.

use bezzel_model::{Data, Panel, Update};

use super::stencil::Stencil;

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

/// Tells `row_at` where each row of letters in a matrix has its first.
fn write_object(out: &mut Vec<u8>, panels: &[Panel], row_at: &mut dyn FnMut(usize)) {
    out.push(b'{');
    for Panel { name, value, .. } in panels {
        write_other(out, name);
        out.push(b':');
        let Data::List(rows) = value else {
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
        (_, Some(letter)) => out.extend_from_slice(&[b'"', letter, b'"', b',']),
        (&Data::Int(number @ 0..=99), _) => {
            // One digit or two is a toss-up, so no branch asks.
            let (tens, units, is_short) = (b'0' + number as u8 / 10, b'0' + number as u8 % 10, number < 10);
            out.extend_from_slice(
                &u32::from_le_bytes([tens, units, b',', 0]).wrapping_shr(8 * u32::from(is_short)).to_le_bytes(),
            );
            out.truncate(out.len() - 1 - usize::from(is_short));
        }
        _ => write_long_item(out, value),
    }
}

fn write_long_item(out: &mut Vec<u8>, value: &Data) {
    if let Data::List(items) = value {
        out.push(b'[');
        items.iter().for_each(|item| write_item(out, item));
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

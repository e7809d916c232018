//! Users' text made harmless, and the text of one cell.

use std::borrow::Cow;

use bezzel_model::Data;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

/// Replaces control characters with visible stand-ins, such as `␛`. Line breaks and tabs stay.
pub fn plain(text: &str) -> Cow<'_, str> {
    let unsafe_here = |c| is_harmful(c) && c != '\n' && c != '\t';
    if text.contains(unsafe_here) {
        text.replace("\r\n", "\n").chars().map(|c| if unsafe_here(c) { stand_in(c) } else { c }).collect()
    } else {
        text.into()
    }
}

/// Like [`plain`], but line breaks and tabs get stand-ins too.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if text.contains(is_harmful) {
        text.chars().map(|c| if is_harmful(c) { stand_in(c) } else { c }).collect()
    } else {
        text.into()
    }
}

/// Controls, line separators, marks that reorder the text after them, and what XML cannot hold.
fn is_harmful(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn stand_in(c: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    char::from_u32(CONTROL_PICTURES + c as u32).filter(|_| c < ' ').unwrap_or(char::REPLACEMENT_CHARACTER)
}

/// A value as a cell shows it: harmless, on one line and without quotes.
pub(crate) fn label(value: &Data) -> Cow<'_, str> {
    let nested = |item| match item {
        &Data::List(_) | &Data::Table(_) => format!("[{}]", label(item)).into(),
        Data::Unknown => "?".into(),
        _ => label(item),
    };
    match value {
        Data::Int(number) => number.to_string().into(),
        Data::Bool(truth) => if *truth { "true" } else { "false" }.into(),
        Data::Text(text) => one_line(text),
        Data::List(items) => items.iter().map(nested).join(" ").into(),
        Data::Table(entries) => {
            entries.iter().map(|(key, item)| format!("{}={}", one_line(key), nested(item))).join(" ").into()
        }
        Data::Unknown => "".into(),
    }
}

/// Appends a number and the byte that follows it.
#[inline]
pub(super) fn push_number(out: &mut Vec<u8>, number: i64, then: u8) {
    if let Ok(small @ 0..=99) = u8::try_from(number) {
        // One digit or two is a toss-up, so no branch asks.
        let (bytes, is_short) = (u32::from_le_bytes([b'0' + small / 10, b'0' + small % 10, then, 0]), small < 10);
        out.extend_from_slice(&(bytes >> (8 * u32::from(is_short))).to_le_bytes());
        out.truncate(out.len() - 1 - usize::from(is_short));
    } else {
        out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        out.push(then);
    }
}

/// The terminal columns that [`label`] takes.
#[inline]
pub(super) fn width(value: &Data) -> usize {
    match value {
        Data::Int(number @ 0..=99) => 1 + usize::from(*number > 9),
        Data::Int(number) => {
            number.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1 + usize::from(*number < 0)
        }
        Data::Text(text) if text.is_ascii() => text.len(),
        _ => label(value).width(),
    }
}

/// Whether a cell stands for nothing: a picture leaves it empty.
pub(super) fn is_blank(value: &Data) -> bool {
    match value {
        Data::Text(text) => matches!(&**text, "" | "." | " "),
        Data::Unknown => true,
        _ => false,
    }
}

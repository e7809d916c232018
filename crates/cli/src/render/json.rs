//! Panels as JSON. It is what serde writes, with a short cut for the rows of boards, which listings are full of.

use bezzel_model::{Data, Panel};

/// Appends an object with the value of each panel under its name.
pub fn write_json(out: &mut Vec<u8>, panels: &[Panel]) {
    out.push(b'{');
    for Panel { name, value, .. } in panels {
        write_other(out, name);
        out.push(b':');
        write_item(out, value);
    }
    close(out, b'}');
}

/// Writes a value and a comma.
#[inline]
fn write_item(out: &mut Vec<u8>, value: &Data) {
    match value {
        Data::Int(digit @ 0..=9) => return out.extend_from_slice(&[b'0' + *digit as u8, b',']),
        Data::Int(number) => out.extend_from_slice(itoa::Buffer::new().format(*number).as_bytes()),
        Data::List(items) => write_list(out, items),
        _ => write_other(out, value),
    }
    out.push(b',');
}

fn write_list(out: &mut Vec<u8>, items: &[Data]) {
    out.push(b'[');
    let letters = write_letters(out, items);
    items[letters..].iter().for_each(|item| write_item(out, item));
    close(out, b']');
}

/// Writes the strings of one plain character with which `items` start, and says how many they are.
fn write_letters(out: &mut Vec<u8>, items: &[Data]) -> usize {
    if !matches!(items, [Data::Text(_), ..]) {
        return 0;
    }
    let (start, mut written) = (out.len(), 0);
    out.resize(start + 4 * items.len(), 0);
    for (item, place) in items.iter().zip(out[start..].chunks_exact_mut(4)) {
        let Data::Text(text) = item else { break };
        let &[letter @ (b'#'..=b'[' | b']'..=b'~')] = text.as_bytes() else { break };
        place.copy_from_slice(&[b'"', letter, b'"', b',']);
        written += 1;
    }
    out.truncate(start + 4 * written);
    written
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
            super::write_json(&mut out, std::slice::from_ref(&panel));
            assert_eq!(String::from_utf8(out).unwrap(), serde_json::json!({ panel.name: panel.value }).to_string());
        }
    }
}

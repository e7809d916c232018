//! A colour for each value, light enough to carry black text.

use std::sync::Arc;

use bezzel_model::Data;
use rustc_hash::FxHashMap;

use super::text::label;

/// One colour, for both kinds of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Colour {
    /// As `0xRRGGBB`.
    pub rgb: u32,
    /// Among a terminal's 256.
    pub ansi: u8,
}

const fn colour(rgb: u32, ansi: u8) -> Colour {
    Colour { rgb, ansi }
}

/// Neighbours in this list differ strongly, and a string that names a colour gets it.
const COLOURS: [(&str, Colour); 16] = [
    ("blue", colour(0x7fb2e5, 111)),
    ("orange", colour(0xf7b267, 215)),
    ("green", colour(0x8fce8a, 114)),
    ("red", colour(0xee8479, 210)),
    ("purple", colour(0xb79fdb, 141)),
    ("yellow", colour(0xf6e27a, 228)),
    ("teal", colour(0x62c2b8, 73)),
    ("pink", colour(0xf5b5d3, 218)),
    ("brown", colour(0xc4a081, 137)),
    ("lime", colour(0xcfe58a, 191)),
    ("cyan", colour(0xb4e4f2, 159)),
    ("magenta", colour(0xda86c4, 176)),
    ("grey", colour(0xc2c6cc, 250)),
    ("olive", colour(0xb3b35f, 143)),
    ("indigo", colour(0x8e97dd, 104)),
    ("ivory", colour(0xfbeed5, 230)),
];

/// Gives a value the same colour in each solution.
#[derive(Debug, Default)]
pub(super) struct Palette {
    seen: FxHashMap<Arc<str>, Colour>,
}

impl Palette {
    /// The strings remembered, which bounds the memory of an endless listing.
    const MEMORY: usize = 1 << 16;

    pub fn colour(&mut self, value: &Data) -> Colour {
        match value {
            Data::Int(number) => COLOURS[number.wrapping_sub(1).rem_euclid(COLOURS.len() as i64) as usize].1,
            Data::Text(text) => self.of_text(text),
            _ => self.of_text(&label(value)),
        }
    }

    fn of_text(&mut self, text: &str) -> Colour {
        if let Some(&colour) = self.seen.get(text) {
            return colour;
        }
        if self.seen.len() == Self::MEMORY {
            self.seen.clear();
        }
        let named = COLOURS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let colour = named.unwrap_or(&COLOURS[self.seen.len() % COLOURS.len()]).1;
        self.seen.insert(text.into(), colour);
        colour
    }
}

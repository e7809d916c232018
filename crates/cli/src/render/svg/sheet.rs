//! An SVG file of one or more drawings.

use std::fmt;

use itertools::Itertools;

use super::canvas::{Canvas, Escaped, Short};
use super::{Drawing, HEADING, LINE_HEIGHT};

const MARGIN: f64 = 10.0;
const GAP: f64 = 28.0;

/// Drawings in rows, on a sheet that is about square. It displays as the text of an SVG file.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// The file's title, which is not drawn.
    pub title: String,
    /// The file's description, which is not drawn.
    pub about: String,
    /// Each drawing with its caption. A lone one goes without.
    pub figures: Vec<(String, Drawing)>,
}

impl Sheet {
    /// The typefaces that drawings are measured for, and then those that have chessmen.
    pub const FONTS: &str =
        "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', 'Segoe UI Symbol', 'Apple Symbols', sans-serif";
}

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.figures.len().max(1);
        let caption_height = if count > 1 { LINE_HEIGHT } else { 0.0 };
        let (across, down) = self.figures.iter().fold((GAP, GAP), |(across, down), (caption, drawing)| {
            let width = drawing.width.max(if count > 1 { HEADING.width(caption) } else { 0.0 });
            (across.max(width.ceil() + GAP), down.max(drawing.height.ceil() + caption_height + GAP))
        });
        let columns = ((count as f64 * down / across).sqrt().ceil() as usize).clamp(1, count);
        let rows = count.div_ceil(columns);
        let columns = count.div_ceil(rows);
        let [width, height] = [columns as f64 * across, rows as f64 * down].map(|all| all - GAP + 2.0 * MARGIN);
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{}">"#,
            Self::FONTS
        )?;
        for (tag, text) in [("title", &self.title), ("desc", &self.about)] {
            if !text.is_empty() {
                writeln!(f, "<{tag}>{}</{tag}>", text.lines().map(Escaped).format("\n"))?;
            }
        }
        writeln!(f, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
        for (place, (caption, drawing)) in self.figures.iter().enumerate() {
            let x = Short(MARGIN + (place % columns) as f64 * across);
            let y = Short(MARGIN + (place / columns) as f64 * down + caption_height);
            let mut heading = Canvas::default();
            if count > 1 {
                heading.text((0.0, -LINE_HEIGHT / 2.0 - 3.0), HEADING, caption);
            }
            writeln!(f, "<g transform=\"translate({x} {y})\">\n{}{}</g>", heading.shapes, drawing.shapes)?;
        }
        writeln!(f, "</svg>")
    }
}

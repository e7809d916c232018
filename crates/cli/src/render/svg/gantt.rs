//! A Gantt chart as SVG.

use super::canvas::{Anchor, Canvas, Font, INK, MARK, Point, RULE, SOFT_INK, Strokes};
use crate::render::palette::Palette;
use crate::render::scene::Gantt;
use crate::render::text::label;

/// The longest time axis, and the longest unit of time.
const AXIS: f64 = 770.0;
const UNIT: f64 = 48.0;
const TRACK: f64 = 26.0;
const PADDING: f64 = 4.0;
const BAND: u32 = 0xf2f4f7;
const LANE: Font = Font { size: 14.0, colour: SOFT_INK, anchor: Anchor::End, bold: true };
const TIME: Font = Font { colour: SOFT_INK, ..Font::new(12.0) };

/// Gives the lower right corner.
pub fn draw(canvas: &mut Canvas, gantt: &Gantt<'_>, at: Point, palette: &mut Palette) -> Point {
    let span = (gantt.end - gantt.start) as f64;
    let length = AXIS.min(span * UNIT);
    let time_width = TIME.width(&gantt.start.to_string()).max(TIME.width(&gantt.end.to_string()));
    let names = gantt.lanes.iter().map(|lane| LANE.width(&label(lane.name)) + 10.0);
    let left = at.0 + names.fold(time_width / 2.0, f64::max).ceil();
    let x = |time: i128| left + (time - gantt.start) as f64 / span * length;

    let mut tops = vec![at.1];
    for (place, lane) in gantt.lanes.iter().enumerate() {
        let (top, height) = (tops[place], lane.tracks.len() as f64 * TRACK + 2.0 * PADDING);
        if place % 2 == 0 {
            canvas.block((left, top), (length, height), BAND);
        }
        canvas.text((left - 8.0, top + height / 2.0), LANE, &label(lane.name));
        tops.push(top + height);
    }
    let bottom = tops[gantt.lanes.len()];

    let (mut rules, mut axis) = (Strokes::default(), Strokes::default());
    axis.line((left, bottom), (left + length, bottom));
    for time in gantt.ticks((length / (time_width + 28.0)) as usize) {
        rules.line((x(time), at.1), (x(time), bottom));
        axis.line((x(time), bottom), (x(time), bottom + 4.0));
        let font = if time == gantt.end { Font { colour: INK, bold: true, ..TIME } } else { TIME };
        canvas.text((x(time), bottom + 14.0), font, &time.to_string());
    }
    canvas.stroke(rules, RULE, 0.5);
    canvas.stroke(axis, INK, 1.0);

    for (lane, top) in gantt.lanes.iter().zip(tops) {
        for (track, bars) in lane.tracks.iter().enumerate() {
            let y = top + PADDING + track as f64 * TRACK;
            for bar in bars {
                let (width, text) = ((x(bar.end) - x(bar.start)).max(1.0), label(bar.label));
                let edge = if bar.marked { (MARK, 2.0) } else { (INK, 0.8) };
                let fill = Some(palette.colour(bar.label).rgb);
                canvas.plate((x(bar.start), y + 1.0), (width, TRACK - 2.0), 2.5, fill, edge);
                let size = ((width - 2.0) / Font::new(1.0).width(&text)).min(13.0);
                if size >= 6.0 {
                    canvas.text((x(bar.start) + width / 2.0, y + TRACK / 2.0), Font::new(size), &text);
                }
            }
        }
    }
    (left + length + time_width / 2.0, bottom + 22.0)
}

//! A Gantt chart as text, scaled to fit a terminal.

use itertools::Itertools;

use super::pen::{Ink, Pen};
use crate::render::palette::Palette;
use crate::render::scene::{Bar, Gantt};
use crate::render::text::width;

/// The most columns for the time axis, and for one unit of time.
const AXIS: i128 = 110;
const UNIT: i128 = 6;

pub fn draw(pen: &mut Pen<'_>, gantt: &Gantt<'_>, palette: &mut Palette) {
    let span = gantt.end - gantt.start;
    let columns = if span <= AXIS { span * (AXIS / span).min(UNIT) } else { AXIS };
    let column = |time: i128| (((time - gantt.start) * columns + span / 2) / span) as usize;
    let margin = gantt.lanes.iter().map(|lane| width(lane.name)).max().unwrap_or(0);
    for lane in &gantt.lanes {
        for (place, track) in lane.tracks.iter().enumerate() {
            if place == 0 {
                pen.ink(Ink::Bold);
                pen.value(lane.name);
            }
            pen.spaces(margin - if place == 0 { width(lane.name) } else { 0 });
            pen.ink(Ink::Dim);
            pen.text(" │");
            let mut written = 0;
            for bar in track {
                // A bar too short for the scale still gets a column, at the cost of the next.
                let from = column(bar.start).max(written);
                pen.ink(Ink::Plain);
                pen.spaces(from - written);
                written = column(bar.end).max(from + 1);
                draw_bar(pen, bar, written - from, palette);
            }
            pen.end_line();
        }
    }
    let longest = gantt.start.to_string().len().max(gantt.end.to_string().len());
    let ticks = gantt.ticks(columns as usize / (2 * longest + 4)).map(|time| (column(time), time)).collect_vec();
    draw_axis(pen, margin, &ticks);
}

fn draw_bar(pen: &mut Pen<'_>, bar: &Bar<'_>, room: usize, palette: &mut Palette) {
    pen.ink(if bar.marked { Ink::Marked } else { Ink::Fill(palette.colour(bar.label).ansi) });
    let (open, fill, close) = match (pen.has_colour(), bar.marked) {
        (true, _) => ("▏", " ", " "),
        (false, true) => ("[", "*", "]"),
        (false, false) => ("[", "─", "]"),
    };
    let label = width(bar.label);
    if label <= room && label > 0 {
        let spare = room - label;
        pen.repeat(open, spare.min(1));
        pen.value(bar.label);
        pen.repeat(fill, spare.saturating_sub(2));
        pen.repeat(close, usize::from(spare > 1));
    } else if room == 1 {
        pen.text("|");
    } else {
        pen.text(open);
        pen.repeat(fill, room - 2);
        pen.text(close);
    }
}

fn draw_axis(pen: &mut Pen<'_>, margin: usize, ticks: &[(usize, i128)]) {
    pen.spaces(margin + 1);
    pen.ink(Ink::Dim);
    pen.text("└");
    let mut written = 0;
    for &(column, _) in ticks {
        pen.repeat("─", column.saturating_sub(written));
        pen.text("┬");
        written = column.max(written) + 1;
    }
    pen.end_line();
    pen.spaces(margin + 2);
    written = 0;
    for (column, time) in ticks {
        let text = format!("{time} ");
        pen.spaces(column.saturating_sub(written));
        pen.text(&text);
        written = written.max(*column) + text.len();
    }
    pen.end_line();
}

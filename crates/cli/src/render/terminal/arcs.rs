//! Brackets above a row, one for each set of equal values, with the short ones lowest.

use super::layout::Layout;
use super::pen::{DOWN, Ink, LEFT, Pen, RIGHT, UP};
use crate::render::palette::Palette;
use crate::render::scene::Arcs;

/// No terminal is wide enough for a longer row, and brackets that wrap only hide it.
const LONGEST: usize = 2 * u128::BITS as usize;

#[derive(Debug, Default)]
pub struct Brackets {
    /// For each cell, the column above it, and the levels at which a bracket passes over it.
    columns: Vec<usize>,
    taken: Vec<u128>,
    /// The arms and the colour of each character, level by level from the lowest.
    arms: Vec<u8>,
    colours: Vec<u8>,
}

impl Brackets {
    pub fn draw(&mut self, pen: &mut Pen<'_>, arcs: &Arcs<'_>, layout: &Layout, palette: &mut Palette) {
        let cells = arcs.cells();
        if cells.len() > LONGEST || cells.is_empty() {
            return;
        }
        let mut width = layout.margin;
        self.columns.clear();
        for column in &layout.columns[..cells.len()] {
            width += usize::from(column.gap) + column.span();
            self.columns.push(width - column.after - 1);
        }
        self.taken.clear();
        self.taken.resize(cells.len(), 0);
        self.arms.clear();
        let mut groups: Vec<&[usize]> = Vec::with_capacity(cells.len() / 2);
        groups.extend(arcs.groups());
        groups.sort_by_key(|group| group[group.len() - 1] - group[0]);
        for group in groups {
            self.add(group, width, palette.colour(&cells[group[0]]).ansi);
        }
        for (arms, colours) in self.arms.chunks(width).zip(self.colours.chunks(width)).rev() {
            if pen.has_colour() {
                for (&arms, &colour) in arms.iter().zip(colours) {
                    pen.ink(if arms == 0 { Ink::Plain } else { Ink::Line(colour) });
                    pen.lines(&[arms]);
                }
            } else {
                pen.lines(arms);
            }
            pen.end_line();
        }
    }

    /// Puts a bracket on the lowest level that is free. Where it crosses another, the upright is in front.
    fn add(&mut self, group: &[usize], width: usize, colour: u8) {
        let (first, last) = (group[0], group[group.len() - 1]);
        let under = &mut self.taken[first..=last];
        let level = under.iter().fold(0, |all, levels| all | levels).trailing_ones() as usize;
        under.iter_mut().for_each(|levels| *levels |= 1 << level);
        let size = self.arms.len().max((level + 1) * width);
        self.arms.resize(size, 0);
        self.colours.resize(size, 0);
        let bar = level * width + self.columns[first]..level * width + self.columns[last];
        for (arms, ink) in self.arms[bar.clone()].iter_mut().zip(&mut self.colours[bar]) {
            (*arms, *ink) = if *arms == 0 { (LEFT | RIGHT, colour) } else { (*arms, *ink) };
        }
        for &place in group {
            let top = DOWN | if place > first { LEFT } else { 0 } | if place < last { RIGHT } else { 0 };
            for row in 0..=level {
                let at = row * width + self.columns[place];
                (self.arms[at], self.colours[at]) = (if row == level { top } else { UP | DOWN }, colour);
            }
        }
    }
}

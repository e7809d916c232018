//! Brackets above a row, one for each set of equal values, with the short ones lowest.

use super::layout::Layout;
use super::pen::{Ink, Pen, junction};
use crate::render::palette::Palette;
use crate::render::scene::Arcs;

/// No terminal is wide enough for a longer row, and brackets that wrap only hide it.
const LONGEST: usize = 2 * u128::BITS as usize;

#[derive(Clone, Copy, Debug)]
struct Bracket {
    level: u32,
    first: usize,
    last: usize,
    ink: Ink,
}

#[derive(Debug, Default)]
pub struct Brackets {
    /// For each cell, the levels at which a bracket passes over it.
    taken: Vec<u128>,
    /// For each cell, the bracket that it hangs from.
    owners: Vec<Option<Bracket>>,
}

impl Brackets {
    pub fn draw(&mut self, pen: &mut Pen<'_>, arcs: &Arcs<'_>, layout: &Layout, palette: &mut Palette) {
        if arcs.cells().len() > LONGEST {
            return;
        }
        self.stack(arcs, palette);
        let levels = self.owners.iter().flatten().map(|bracket| bracket.level + 1).max().unwrap_or(0);
        for level in (0..levels).rev() {
            pen.spaces(layout.margin);
            let mut open = None;
            for (place, (owner, column)) in self.owners.iter().zip(&layout.columns).enumerate() {
                run(pen, open, usize::from(column.gap) + column.before + column.inner - 1);
                match owner.filter(|bracket| bracket.level >= level) {
                    Some(bracket) => {
                        let (top, left, right) = (bracket.level == level, place > bracket.first, place < bracket.last);
                        pen.ink(bracket.ink);
                        pen.text(junction(!top, true, top && left, top && right));
                        if top {
                            open = right.then_some(bracket.ink);
                        }
                    }
                    None => run(pen, open, 1),
                }
                run(pen, open, column.after);
            }
            pen.end_line();
        }
    }

    fn stack(&mut self, arcs: &Arcs<'_>, palette: &mut Palette) {
        let cells = arcs.cells();
        self.taken.clear();
        self.taken.resize(cells.len(), 0);
        self.owners.clear();
        self.owners.resize(cells.len(), None);
        let mut groups: Vec<&[usize]> = arcs.groups().collect();
        groups.sort_by_key(|group| group[group.len() - 1] - group[0]);
        for group in groups {
            let (first, last) = (group[0], group[group.len() - 1]);
            let under = &mut self.taken[first..=last];
            let level = under.iter().fold(0, |all, levels| all | levels).trailing_ones();
            under.iter_mut().for_each(|levels| *levels |= 1 << level);
            let ink = Ink::Line(palette.colour(&cells[first]).ansi);
            group.iter().for_each(|&place| self.owners[place] = Some(Bracket { level, first, last, ink }));
        }
    }
}

/// Continues the open bracket, or else leaves space.
fn run(pen: &mut Pen<'_>, open: Option<Ink>, length: usize) {
    match open {
        Some(ink) if length > 0 => {
            pen.ink(ink);
            pen.repeat("─", length);
        }
        _ => pen.spaces(length),
    }
}

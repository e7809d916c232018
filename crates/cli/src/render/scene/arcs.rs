//! A row whose equal values are joined.

use std::borrow::Cow;

use bezzel_model::{Data, Style};

use super::{Board, Layer};
use crate::render::text::{is_blank, label};

pub struct Arcs<'a> {
    pub row: Board<'a>,
    /// The places of the cells that aren't blank, with those of equal values together and ascending.
    places: Vec<usize>,
}

impl<'a> Arcs<'a> {
    pub(super) fn new(layer: Layer<'a>) -> Option<Self> {
        if layer.style != Style::Arcs {
            return None;
        }
        let row = Board::new(layer);
        let cells = row.cells.is_row().then(|| row.cells.row(0))?;
        let mut places: Vec<usize> = (0..cells.len()).filter(|&place| !is_blank(&cells[place])).collect();
        places.sort_by_key(|&place| match &cells[place] {
            Data::Int(number) => (Some(*number), Cow::default()),
            other => (None, label(other)),
        });
        Some(Self { row, places })
    }

    pub fn cells(&self) -> &'a [Data] {
        self.row.cells.row(0)
    }

    /// The ascending places of each value that occurs more than once.
    pub fn groups(&self) -> impl Iterator<Item = &[usize]> {
        let cells = self.cells();
        self.places.chunk_by(|&a, &b| cells[a] == cells[b]).filter(|group| group.len() > 1)
    }
}

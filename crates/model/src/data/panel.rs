//! What `[show]` makes of a solution, before anything draws it.

use crate::Data;

/// How a panel is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Style {
    /// Aligned cells.
    #[default]
    Grid,
    /// A chequered board.
    Chess,
    /// A colour for each value.
    Tiles,
    /// Equal values of a row, joined.
    Arcs,
    /// A line through the cells in order of value.
    Path,
    /// Bars, from a list of `[lane, start, length, label]`.
    Gantt,
}

/// One entry of `[show]`, for one solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panel {
    /// The entry's key.
    pub name: String,
    /// How to draw it.
    pub style: Style,
    /// A scalar, a row, a matrix or layers. It may be ragged, and mix types.
    pub value: Data,
    /// A matrix of the value's shape; borders run between cells that differ in it.
    pub regions: Option<Data>,
    /// A matrix of the value's shape, with small text for the cells' corners.
    pub notes: Option<Data>,
    /// A label, or a list of clues, for each column.
    pub top: Option<Data>,
    /// A label, or a list of clues, for each row.
    pub left: Option<Data>,
}

impl Panel {
    /// A panel without regions, notes or clues.
    pub fn new(name: &str, style: Style, value: Data) -> Self {
        Self { name: name.to_owned(), style, value, regions: None, notes: None, top: None, left: None }
    }
}

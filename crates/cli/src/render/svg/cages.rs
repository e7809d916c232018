//! Dashed outlines just inside each region, as in a killer sudoku.

use super::board::is_dark;
use super::canvas::{Canvas, RULE, SOFT_INK, Strokes};
use super::grid::Grid;
use crate::render::scene::{Board, Matrix};

const INSET: f64 = 3.5;

pub fn draw(canvas: &mut Canvas, board: &Board<'_>, regions: Matrix<'_>, grid: &Grid) {
    let (mut on_light, mut on_dark) = (Strokes::default(), Strokes::default());
    for (r, c, _) in board.cells.cells() {
        let outline = if is_dark(board, r, c) { &mut on_dark } else { &mut on_light };
        let shares =
            |down, across| regions.get(r.wrapping_add_signed(down), c.wrapping_add_signed(across)) == regions.get(r, c);
        let ((x, y), (width, height)) = (grid.centre(r, c), grid.size(c));
        for (down, across) in [(-1, 0), (1, 0), (0, -1), (0, 1)].into_iter().filter(|side| !shares(side.0, side.1)) {
            // At each end the side stops short of a corner, runs on, or reaches round an inner corner.
            let end = |sense: isize| {
                let along = (across * sense, down * sense);
                let reach = match (shares(along.0, along.1), shares(along.0 + down, along.1 + across)) {
                    (false, _) => -INSET,
                    (true, false) => 0.0,
                    (true, true) => INSET,
                };
                let offset =
                    |out: isize, along: isize, half: f64| out as f64 * (half - INSET) + along as f64 * (half + reach);
                (x + offset(across, along.1, width / 2.0), y + offset(down, along.0, height / 2.0))
            };
            outline.line(end(-1), end(1));
        }
    }
    canvas.dash(on_light, SOFT_INK, 0.9, 2.25);
    canvas.dash(on_dark, RULE, 0.9, 2.25);
}

//! What a puzzle draws in the cells of `[show]` that its clues leave open.
//!
//! An open cell is usually left blank, but that must not turn one kind of cell into another, such as a wall whose
//! number is withheld into floor. The kinds are found by drawing sample assignments, which need not be solutions, so
//! the kinds give nothing of the solution away.

use bezzel_model::{Data, Instance, Panel, Presenter, VarArray};
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::render::{Sight, Spot};

/// In this many samples all variables go through their values together, and in as many each takes one at random.
const SAMPLES: usize = 16;
/// The random values are among the least of each domain, since a large one may ask for a huge drawing.
const LEAST_VALUES: u128 = 64;
/// Every this many samples, one is also drawn without the clues' array, and with nothing else.
const SPLIT_EVERY: usize = 8;

/// Of the kinds of open cell in a panel, the first stays blank, and the others are drawn as `?`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    MayBeBlank,
    AlwaysFilled,
    /// It is always filled too, and shows the clues' array where the other cells show other variables.
    Clue,
}

/// What the samples have shown in an open cell.
struct Cell {
    spot: Spot,
    /// The first three different contents, not counting a blank.
    contents: Vec<Data>,
    may_be_blank: bool,
    /// Whether the clues' array is enough to settle it, and whether the other variables are.
    follows_array: bool,
    follows_others: bool,
}

/// The sign for a cell that holds something which is withheld.
pub const WITHHELD: &str = "?";

/// What to draw in the open cells.
pub struct Signs {
    /// The cells that have the same sign in every puzzle.
    pub fixed: FxHashMap<Spot, Data>,
    /// The cells that the clues' array may fill or leave to other variables, as when it says where the walls are. Where
    /// it fills one, that must not look like one that is left.
    pub shared: Vec<Spot>,
}

/// The signs for `empty`, which is the drawing of the `givens` alone.
pub fn find(
    instance: &Instance,
    presenter: &mut Presenter<'_>,
    array: &VarArray,
    givens: &[Option<i64>],
    empty: &[Panel],
) -> Result<Signs, Error> {
    let spots = Spot::all(empty).into_iter().filter(|spot| spot.is_cell());
    let mut cells = spots
        .filter(|spot| !matches!(spot.sight(empty), Sight::Text(_)))
        .map(|spot| Cell { spot, contents: Vec::new(), may_be_blank: false, follows_array: true, follows_others: true })
        .collect_vec();
    let mut random = Rng::with_seed(0);
    for sample in 0..2 * SAMPLES {
        let values = instance.domains().iter().zip(givens).map(|(domain, given)| {
            let place = if sample < SAMPLES { sample } else { random.u128(..domain.size().min(LEAST_VALUES)) as usize };
            given.or(domain.values().take(place + 1).last())
        });
        let values = values.collect_vec();
        let panels = presenter.show_partial(&values)?;
        cells.iter_mut().for_each(|cell| cell.note(&panels));
        if sample % SPLIT_EVERY == 0 {
            let mut part = |of_array: bool| presenter.show_partial(&part_of(&values, array, of_array));
            let (by_array, by_others) = (part(true)?, part(false)?);
            for cell in &mut cells {
                cell.follows_array &= cell.spot.sight(&by_array) != Sight::Open;
                cell.follows_others &= cell.spot.sight(&by_others) != Sight::Open;
            }
        }
    }
    let fixed = cells.chunk_by(|a, b| a.spot.panel == b.spot.panel).flat_map(signs_of_panel).collect();
    cells.retain(|cell| cell.may_be_blank && !cell.follows_array && !cell.follows_others);
    Ok(Signs { fixed, shared: cells.into_iter().map(|cell| cell.spot).collect() })
}

/// The values of `array` alone, or else those of all the other variables.
pub fn part_of(values: &[Option<i64>], array: &VarArray, of_array: bool) -> Vec<Option<i64>> {
    (0..).zip(values).map(|(var, value)| value.filter(|_| array.vars.contains(&var) == of_array)).collect()
}

impl Cell {
    fn note(&mut self, panels: &[Panel]) {
        match (self.spot.sight(panels), self.spot.data(panels)) {
            (Sight::Blank, Some(_)) => self.may_be_blank = true,
            (Sight::Text(_), Some(data)) if self.contents.len() < 3 && !self.contents.contains(data) => {
                self.contents.push(data.clone());
            }
            _ => {}
        }
    }

    /// If the cell is either covered by `shade` or shows one thing, that thing; a blank is unknown.
    fn under(&self, shade: &Data) -> Option<&Data> {
        match (&self.contents[..], self.may_be_blank) {
            ([only], true) if only == shade => Some(&Data::Unknown),
            ([covered, under] | [under, covered], false) if covered == shade => Some(under),
            _ => None,
        }
    }
}

fn signs_of_panel(cells: &[Cell]) -> Vec<(Spot, Data)> {
    // Where one string covers contents that differ from cell to cell, as in a hitori, those belong to the puzzle.
    let is_shade = |shade: &&Data| {
        matches!(shade, Data::Text(_)) && !cells.iter().filter_map(|cell| cell.under(shade)).all_equal()
    };
    let pair = cells.iter().find(|cell| cell.contents.len() == 2 && !cell.may_be_blank);
    let shade = pair.and_then(|cell| cell.contents.iter().find(is_shade));

    let are_apart = cells.iter().all(|cell| cell.follows_array || cell.follows_others);
    let kind = |cell: &Cell| match cell {
        Cell { may_be_blank: true, .. } => Kind::MayBeBlank,
        Cell { follows_array: true, .. } if are_apart => Kind::Clue,
        _ => Kind::AlwaysFilled,
    };
    let blank_kind = cells.iter().map(kind).min();
    let sign = |cell: &Cell| match shade.and_then(|shade| cell.under(shade)) {
        Some(under) => Some(under.clone()),
        None => (Some(kind(cell)) > blank_kind).then(|| WITHHELD.into()),
    };
    cells.iter().filter_map(|cell| Some((cell.spot.clone(), sign(cell)?))).collect()
}

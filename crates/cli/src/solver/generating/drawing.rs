//! Draws a puzzle through `[show]`, and proves that the drawing alone leaves one solution.
//!
//! The reader knows the problem, and takes each cell that is filled as it stands. A blank tells nothing, since an open
//! cell looks the same. So a clue may be lost on the way: its value is drawn as a blank, or like another, or not at
//! all.

use bezzel_model::engine::{Question, Stopped};
use bezzel_model::flat::Choice;
use bezzel_model::{Panel, Presenter, VarArray};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::signs::{self, Signs, WITHHELD, part_of};
use super::{Puzzle, lits, with_clues};
use crate::render::{Sight, Spot, label, spelt_out};
use crate::{Answer, Error, Solver};

/// A clue is not read by trying its variable's values if they are more than this, or would take more steps to draw.
const MOST_VALUES: u128 = 4096;
const MOST_STEPS: u128 = 20_000_000;
/// How many solutions are compared with a drawing whose clues cannot all be read one by one.
const MOST_RIVALS: usize = 20_000;

/// What a drawing tells: the text of each spot that the clues have filled.
type Told = FxHashMap<Spot, String>;

pub struct Drawer<'a> {
    /// Its solutions are the puzzle's without any clue.
    solver: &'a Solver,
    presenter: Presenter<'a>,
    array: &'a VarArray,
    givens: &'a [Option<i64>],
    /// The drawing without clues.
    empty: Vec<Panel>,
    signs: Signs,
    /// The cell of each variable of the array, if a panel shows it as it is.
    own_cells: Vec<Spot>,
    is_visible: FxHashMap<Choice, bool>,
}

impl<'a> Drawer<'a> {
    pub fn new(solver: &'a Solver, array: &'a VarArray, givens: &'a [Option<i64>]) -> Result<Self, Error> {
        let mut presenter = solver.instance().presenter();
        let empty = presenter.show_partial(givens)?;
        let signs = signs::find(solver.instance(), &mut presenter, array, givens, &empty)?;
        let own_panel = presenter.panel_of(array);
        let own_cells = Spot::all(&empty).into_iter().filter(|spot| Some(spot.panel) == own_panel && spot.is_cell());
        let own_cells = own_cells.collect();
        Ok(Self { solver, presenter, array, givens, empty, signs, own_cells, is_visible: FxHashMap::default() })
    }

    /// The puzzle as `[show]` draws it.
    pub fn draw(&mut self, puzzle: &Puzzle) -> Result<Vec<Panel>, Error> {
        let mut panels = self.show(&puzzle.clues)?;
        let solution = puzzle.solution.iter().copied().map(Some).collect_vec();
        let solved = self.presenter.show_partial(&solution)?;
        // The samples may have missed that a cell can be blank, and no sign may contradict the solution.
        for (spot, sign) in self.signs.fixed.iter().filter(|(spot, _)| spot.sight(&solved) != Sight::Blank) {
            spot.fill(&mut panels, sign);
        }
        let layout = self.presenter.show_partial(&part_of(&solution, self.array, true))?;
        for spot in self.signs.shared.iter().filter(|spot| matches!(spot.sight(&layout), Sight::Text(_))) {
            spot.fill(&mut panels, &WITHHELD.into());
        }
        Ok(panels)
    }

    /// The same with one more panel, which states the clues whatever `[show]` makes of them.
    pub fn draw_with_list(&mut self, puzzle: &Puzzle) -> Result<Vec<Panel>, Error> {
        let values = with_clues(self.givens, &puzzle.clues);
        let list = self.solver.instance().array_value(self.array, &|var| values[var.index()]);
        let mut panels = self.draw(puzzle)?;
        panels.push(spelt_out(&format!("given {}", self.array.name), list));
        Ok(panels)
    }

    /// Whether a clue adds anything to the drawing by itself.
    pub fn is_visible(&mut self, clue: Choice) -> Result<bool, Error> {
        if !self.is_visible.contains_key(&clue) {
            let is_visible = !self.told(&[clue])?.is_empty();
            self.is_visible.insert(clue, is_visible);
        }
        Ok(self.is_visible[&clue])
    }

    /// Whether it can be proved that the puzzle's solution, and no other, fits its drawing.
    pub fn is_unique_as_drawn(&mut self, puzzle: &Puzzle) -> Result<bool, Error> {
        let told = self.told(&puzzle.clues)?;
        let solved = self.presenter.show_partial(&puzzle.solution.iter().copied().map(Some).collect_vec())?;
        if contradicts(&solved, &told) {
            return Ok(false);
        }
        let mut read = Vec::new();
        for &clue in &puzzle.clues {
            read.extend(self.can_read(clue, &told)?.then_some(clue));
        }
        Ok(read.len() == puzzle.clues.len() || self.has_one_fit(&read, &told)?)
    }

    fn show(&mut self, clues: &[Choice]) -> Result<Vec<Panel>, Error> {
        Ok(self.presenter.show_partial(&with_clues(self.givens, clues))?)
    }

    fn told(&mut self, clues: &[Choice]) -> Result<Told, Error> {
        let panels = self.show(clues)?;
        let news = |spot: Spot| {
            let Sight::Text(text) = spot.sight(&panels) else { return None };
            let is_sign = self.signs.fixed.get(&spot).is_some_and(|sign| label(sign) == text);
            (!is_sign && spot.sight(&self.empty) != Sight::Text(text.clone())).then(|| (spot, text.into_owned()))
        };
        Ok(Spot::all(&panels).into_iter().filter_map(news).collect())
    }

    /// Whether each other value of the clue's variable would contradict what is told, whatever the rest were.
    fn can_read(&mut self, clue: Choice, told: &Told) -> Result<bool, Error> {
        let own_cell = self.own_cells.get((clue.var.0 - self.array.vars.start) as usize);
        if own_cell.is_some_and(|cell| told.contains_key(cell)) {
            return Ok(true);
        }
        let mut traces = self.told(&[clue])?;
        traces.retain(|spot, text| told.get(spot) == Some(text));
        let domain = self.solver.flat().domain(clue.var);
        if domain.size() > MOST_VALUES || domain.size() * u128::from(self.presenter.work()) > MOST_STEPS {
            return Ok(false);
        }
        for value in domain.values().filter(|&value| value != clue.value) {
            if !contradicts(&self.show(&[Choice { value, ..clue }])?, &traces) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the solutions with these clues are few enough to draw, and just one of them fits what is told.
    fn has_one_fit(&mut self, clues: &[Choice], told: &Told) -> Result<bool, Error> {
        let (mut seen, mut fits) = (0, 0);
        let stop = &self.solver.options().settings.stop;
        let mut examine = |values: &[i64]| {
            let is_excluded = self.presenter.update(values).is_ok_and(|update| contradicts(update.panels, told));
            stop.check()?;
            (seen, fits) = (seen + 1, fits + usize::from(!is_excluded));
            if fits > 1 || seen > MOST_RIVALS { Err(Stopped) } else { Ok(()) }
        };
        let outcome = self.solver.restricted(lits(clues)).ask(Question::List, &mut examine, &mut Answer::default())?;
        stop.check()?;
        Ok(outcome.complete && fits == 1)
    }
}

/// Whether the panels surely differ from what is told.
fn contradicts(panels: &[Panel], told: &Told) -> bool {
    told.iter().any(|(spot, text)| match spot.sight(panels) {
        Sight::Open => false,
        Sight::Blank => true,
        Sight::Text(other) => other != *text,
    })
}

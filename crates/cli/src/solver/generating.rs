//! Makes puzzles: adds random clues until one solution is left, then drops each clue that the others imply.

use bezzel_model::engine::{Question, Stopped};
use bezzel_model::flat::{Choice, FlatModel, Lit, Role, VarId};
use bezzel_model::{Domain, Lowering, VarArray};
use fastrand::Rng;
use itertools::Itertools;

use super::{Solver, ignore};
use crate::trace::allowed_alone;
use crate::{Answer, Error};

/// How often a random value is tried for a clue before one is taken from a known solution.
const GUESSES: usize = 4;
/// How many assignments to the clues' array are tried, when the first leaves other variables open.
const MOST_ASSIGNMENTS: usize = 20_000;

/// Clues that leave exactly one solution.
#[derive(Clone, Debug)]
pub struct Puzzle {
    /// In the order of their variables.
    pub clues: Vec<Choice>,
    /// The values of the declared variables.
    pub solution: Vec<i64>,
    /// Whether no clue can be dropped. It is false only if the work was stopped.
    pub is_minimal: bool,
}

/// What [`Solver::generate`] came to.
#[derive(Clone, Debug)]
pub enum Generated {
    /// A puzzle. It has no clues if the problem has one solution as it is.
    Puzzle(Puzzle),
    /// The problem has no solution.
    Unsatisfiable,
    /// Each solution agrees with another on the whole array.
    Ambiguous,
    /// So do those of this many assignments to the array, and the rest were not tried.
    GaveUp(usize),
}

impl Solver {
    /// Finds clues `array[...] == value` that single out one solution; with an objective, one of the optimal ones.
    /// The seed of the settings chooses the puzzle, and `answer` collects the work done.
    pub fn generate(&self, array: &VarArray, answer: &mut Answer) -> Result<Generated, Error> {
        let best = self.aside().checked_best(&mut ignore, answer)?;
        if !answer.complete {
            return Err(Stopped.into());
        }
        let Some(best) = best else { return Ok(Generated::Unsatisfiable) };
        let mut solver = self.aside().at_optimum(answer.objective);
        if let Some(prepared) = solver.options.engine.prepare(&solver.flat, &solver.options.settings)? {
            solver = solver.with_engine(prepared);
        }
        let mut setter = Setter { solver, answer, random: Rng::with_seed(self.options.settings.seed) };
        let vars = array.vars.clone().map(VarId).collect_vec();
        match setter.add_clues(&vars, best)? {
            Some(puzzle) => setter.drop_clues(puzzle).map(Generated::Puzzle),
            None => setter.try_each_assignment(&vars),
        }
    }

    /// What a puzzle shows of the declared variables: its clues, and the values that the problem itself gives away.
    pub fn revealed(&self, array: &VarArray, puzzle: &Puzzle) -> Result<Vec<Option<i64>>, Error> {
        let flat = self.instance.lower(&Lowering { objective: false, separate: true }, &self.options.settings.stop)?;
        let mut domains = self.instance.domains().to_vec();
        for (var, allowed) in (0..flat.constraints.len()).filter_map(|index| allowed_alone(&flat, index)) {
            domains[var.index()] = domains[var.index()].intersect(&allowed);
        }
        let given = |(var, domain): (u32, &Domain)| domain.fixed().filter(|_| array.vars.contains(&var));
        let mut values = (0..).zip(&domains).map(given).collect_vec();
        puzzle.clues.iter().for_each(|clue| values[clue.var.index()] = Some(clue.value));
        Ok(values)
    }
}

struct Setter<'a> {
    solver: Solver,
    answer: &'a mut Answer,
    random: Rng,
}

fn lits(clues: &[Choice]) -> impl Iterator<Item = Lit> {
    clues.iter().map(|clue| Lit::equals(clue.var, clue.value))
}

impl Setter<'_> {
    /// A solution in which the literals hold, perhaps `near` another.
    fn find(&mut self, lits: impl Iterator<Item = Lit>, near: &[i64]) -> Result<Option<Vec<i64>>, Error> {
        let mut step = Answer::default();
        let found = self.solver.restricted(lits).near(near).best(&mut ignore, &mut step)?;
        self.answer.stats.merge(&step.stats);
        if step.complete { Ok(found) } else { Err(Stopped.into()) }
    }

    /// The solutions that fit the clues, up to two.
    fn find_two(&mut self, clues: &[Choice], near: &[i64]) -> Result<Vec<Vec<i64>>, Error> {
        let mut found = Vec::new();
        let mut keep = |values: &[i64]| {
            found.push(values.to_vec());
            Ok(())
        };
        let step = self.solver.restricted(lits(clues)).near(near).search_two(&mut keep)?;
        self.answer.stats.merge(&step.stats);
        if step.complete { Ok(found) } else { Err(Stopped.into()) }
    }

    /// Gives none if two solutions remain when the whole array is given.
    fn add_clues(&mut self, vars: &[VarId], mut witness: Vec<i64>) -> Result<Option<Puzzle>, Error> {
        let (mut open, mut clues) = (vars.to_vec(), Vec::new());
        self.random.shuffle(&mut open);
        // Finding is cheaper than listing, so uniqueness is asked only after guesses that found nothing new.
        let mut seems_settled = true;
        loop {
            if (seems_settled || open.is_empty())
                && let Ok([solution]) = <[_; 1]>::try_from(self.find_two(&clues, &witness)?)
            {
                return Ok(Some(Puzzle { clues, solution, is_minimal: false }));
            }
            if open.is_empty() {
                return Ok(None);
            }
            let before = witness.clone();
            for var in open.split_off(open.len().saturating_sub(1 + clues.len() / 4)) {
                witness = self.guess(var, &clues, witness)?;
                clues.push(Choice { var, value: witness[var.index()] });
            }
            seems_settled = witness == before;
        }
    }

    /// A solution that fits the clues, like `witness`, and has a value of `var` that is as random as it can be.
    fn guess(&mut self, var: VarId, clues: &[Choice], witness: Vec<i64>) -> Result<Vec<i64>, Error> {
        let mut values = self.solver.flat().domain(var).clone();
        for _ in 0..GUESSES {
            let mut place = self.random.u128(..values.size());
            let value = values.ranges().iter().find_map(|&(low, high)| {
                let (offset, size) = (place, u128::from(high.abs_diff(low)) + 1);
                place = place.saturating_sub(size);
                (offset < size).then(|| low.wrapping_add_unsigned(offset as u64))
            });
            let Some(value) = value.filter(|&value| value != witness[var.index()]) else { break };
            let guess = Lit::equals(var, value);
            if let Some(solution) = self.find(lits(clues).chain([guess]), &witness)? {
                return Ok(solution);
            }
            values = values.intersect(&(!guess).admitted());
        }
        Ok(witness)
    }

    /// One pass is enough: a clue that is needed beside these others is also needed beside fewer.
    fn drop_clues(&mut self, mut puzzle: Puzzle) -> Result<Puzzle, Error> {
        self.random.shuffle(&mut puzzle.clues);
        puzzle.is_minimal = true;
        for place in (0..puzzle.clues.len()).rev() {
            let clue = puzzle.clues.swap_remove(place);
            match self.find(lits(&puzzle.clues).chain([!Lit::equals(clue.var, clue.value)]), &puzzle.solution) {
                Ok(None) => {}
                Ok(Some(_)) => puzzle.clues.push(clue),
                Err(Error::Stopped(_)) => {
                    puzzle.clues.push(clue);
                    puzzle.is_minimal = false;
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        puzzle.clues.sort_unstable();
        Ok(puzzle)
    }

    /// Looks for an assignment to the array that only one solution has.
    fn try_each_assignment(&mut self, vars: &[VarId]) -> Result<Generated, Error> {
        let mut projected = self.solver.flat().clone();
        let others = projected.decisions().filter(|var| vars.binary_search(var).is_err()).collect_vec();
        if has_free_variable(&projected, &others) {
            return Ok(Generated::Ambiguous);
        }
        others.iter().for_each(|var| projected.variables[var.index()].role = Role::Aux);
        let (mut tried, mut found) = (0, Ok(None));
        let solver = self.solver.with_flat(projected);
        let mut examine = |values: &[i64]| {
            let clues = vars.iter().map(|&var| Choice { var, value: values[var.index()] }).collect_vec();
            let only = self.find_two(&clues, values).map(|found| found.into_iter().exactly_one().ok());
            found = only.map(|only| only.map(|solution| Puzzle { clues, solution, is_minimal: false }));
            tried += 1;
            if matches!(found, Ok(None)) && tried < MOST_ASSIGNMENTS { Ok(()) } else { Err(Stopped) }
        };
        let outcome = solver.ask(Question::List, &mut examine, &mut Answer::default())?;
        match found? {
            Some(puzzle) => self.drop_clues(puzzle).map(Generated::Puzzle),
            None if tried == MOST_ASSIGNMENTS => Ok(Generated::GaveUp(tried)),
            None if outcome.complete => Ok(Generated::Ambiguous),
            None => Err(Stopped.into()),
        }
    }
}

/// Whether one of `vars` has several values and no constraint.
fn has_free_variable(flat: &FlatModel, vars: &[VarId]) -> bool {
    let used = flat.constrained();
    vars.iter().any(|&var| !used[var.index()] && flat.domain(var).size() > 1)
}

//! The linear relaxation of the sums, counts and clauses, when the objective is a sum.
//!
//! The simplex method only suggests multipliers. Rounded to integers, they give a sum of the rows that is true whatever
//! they are, and that sum does the pruning (Neumaier and Shcherbina 2004).

use bezzel_model::flat::{Constraint, FlatModel, Lit, Objective, VarId};
use itertools::Itertools;

use super::cost_sign;
use super::row::{LARGEST, Row, rounded};
use super::simplex::Simplex;
use crate::general::builder::Subscriptions;
use crate::general::inequality::Inequality;
use crate::general::propagators::{Priority, Propagator};
use crate::general::store::{Domains, Pruned, Store, event};

/// The most entries in a tableau of any shape.
const MOST_ENTRIES: usize = 1 << 18;
/// A flat one needs few pivots, and may be larger: one pivot for each row may take so many steps, over so many columns.
const MOST_STEPS: usize = 1 << 28;
const MOST_COLUMNS: usize = 1 << 13;

/// The relaxation, if it is small, has the objective in a sum of several terms, and holds most of the model. Of the
/// occurrences of variables in other constraints, `restated` have a linear form too.
pub(super) fn recognise(model: &FlatModel, objective: Objective, restated: usize) -> Option<Relaxation> {
    let goal = objective.value.var;
    if model.constraints.len() > MOST_ENTRIES / 8 {
        return None;
    }
    let rows = Row::all(model);
    let vars = rows.iter().flat_map(|row| &row.terms).map(|term| term.1).sorted_unstable().dedup().collect_vec();
    let is_sum = rows.iter().any(|row| row.terms.len() > 3 && row.terms.iter().any(|term| term.1 == goal));
    let is_linear = |constraint: &&Constraint| {
        matches!(constraint, Constraint::Linear { when: None, .. }) || Row::of(model, constraint).is_some()
    };
    let mut others = 0usize;
    model
        .constraints
        .iter()
        .filter(|constraint| !is_linear(constraint))
        .for_each(|other| other.for_each_var(|_| others += 1));
    let holds_most = rows.iter().map(|row| row.terms.len()).sum::<usize>() >= 2 * others.saturating_sub(restated);
    let entries = rows.len() * vars.len();
    let is_small = entries <= MOST_ENTRIES
        || (rows.len() * entries <= MOST_STEPS && vars.len() <= MOST_COLUMNS && 4 * rows.len() <= vars.len());
    if !is_sum || !holds_most || rows.len() < 2 || !is_small {
        return None;
    }
    let column = |var: VarId| vars.partition_point(|&other| other < var);
    let scales = rows
        .iter()
        .map(|row| 1.0 / row.terms.iter().map(|term| term.0.abs()).max().unwrap_or(1).max(1) as f64)
        .collect_vec();
    let mut program = vec![0.0; (rows.len() + 1) * vars.len()];
    for ((row, scale), entries) in rows.iter().zip(&scales).zip(program.chunks_mut(vars.len())) {
        row.terms.iter().for_each(|&(factor, var)| entries[column(var)] += factor as f64 * scale);
    }
    program[rows.len() * vars.len() + column(goal)] = cost_sign(objective) as f64;
    let opening = definitions(&rows, goal).into_iter().map(|(row, var)| (row, column(var))).collect();
    let mut simplex = Simplex::new(program, vars.len(), opening);
    for ((row, scale), bounds) in rows.iter().zip(&scales).zip(&mut simplex.bounds[vars.len()..]) {
        *bounds = (row.least as f64 * scale, row.most as f64 * scale);
    }
    let by_column = |row: &Row| row.terms.iter().map(|&(factor, var)| (column(var), factor)).collect();
    Some(Relaxation {
        rows: rows.iter().zip(scales).map(|(row, scale)| (by_column(row), row.least, row.most, scale)).collect(),
        multipliers: vec![0.0; rows.len()],
        sum: Inequality { terms: vars.iter().map(|&var| (var, 0)).collect(), ..Inequality::default() },
        goal,
        minimises: cost_sign(objective) > 0,
        best_value: -(cost_sign(objective) as f64) * LARGEST as f64,
        simplex,
    })
}

/// Equations that define `goal` and then its terms. With those in the basis, the costs lie on the variables that are
/// chosen; otherwise nearly all would be 0, and the simplex method would wander.
fn definitions(rows: &[Row], goal: VarId) -> Vec<(usize, VarId)> {
    let mut unused = (0..rows.len()).filter(|&row| rows[row].least == rows[row].most).collect_vec();
    let mut define = |var: VarId| {
        let place = unused.iter().position(|&row| rows[row].terms.iter().any(|term| term.1 == var))?;
        Some((unused.remove(place), var))
    };
    let Some(first) = define(goal) else { return Vec::new() };
    let terms = rows[first.0].terms.iter().map(|term| term.1).filter(|&var| var != goal);
    [first].into_iter().chain(terms.filter_map(define)).collect()
}

/// A row's coefficients by column, its least and greatest sum, and the factor by which the tableau scales it.
type ScaledRow = (Vec<(usize, i64)>, i128, i128, f64);

#[derive(Clone)]
pub(super) struct Relaxation {
    rows: Vec<ScaledRow>,
    multipliers: Vec<f64>,
    /// The weighted sum of the rows, with a term for each column.
    sum: Inequality,
    goal: VarId,
    minimises: bool,
    /// A value of the goal that is better than any in its domain.
    best_value: f64,
    simplex: Simplex,
}

impl Relaxation {
    /// Each variable with its value in the last solution of the relaxation.
    fn solution(&self) -> impl Iterator<Item = (VarId, f64)> {
        self.sum.terms.iter().zip(&self.simplex.values).map(|(term, &value)| (term.0, value))
    }
}

impl Propagator for Relaxation {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.ignore_own_changes();
        self.sum.terms.iter().for_each(|term| subscriptions.wake(term.0, event::BOUNDS));
    }

    fn priority(&self) -> Priority {
        Priority::Optional
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        for (term, bounds) in self.sum.terms.iter_mut().zip(&mut self.simplex.bounds) {
            (term.1, *bounds) = (0, (store.lo(term.0) as f64, store.hi(term.0) as f64));
        }
        // The best value still possible must not bind, or every solution that reaches it would look alike.
        let (low, high) = &mut self.simplex.bounds[self.sum.terms.partition_point(|term| term.0 < self.goal)];
        (*low, *high) = if self.minimises { (self.best_value, *high) } else { (*low, self.best_value) };
        let (rows, columns) = (self.rows.len(), self.sum.terms.len());
        let pivots = self.simplex.solve(if store.depth() == 0 { 100 + 4 * rows } else { 50 }, &mut self.multipliers);
        store.spend((pivots + 2) * (rows + 8) * columns / 6);

        self.multipliers.iter_mut().zip(&self.rows).for_each(|(multiplier, row)| *multiplier *= row.3);
        self.sum.limit = 0;
        for ((terms, least, most, _), multiplier) in self.rows.iter().zip(rounded(&self.multipliers)) {
            if multiplier != 0 {
                self.sum.limit += multiplier * if multiplier > 0 { most } else { least };
                terms.iter().for_each(|&(column, factor)| self.sum.terms[column].1 += multiplier * i128::from(factor));
            }
        }
        self.sum.enforce(store)
    }

    /// Rounds the most fractional variable, or else follows the relaxation's solution.
    fn advise(&mut self, store: &Store) -> Option<Lit> {
        let open = self.solution().filter(|&(var, _)| !store.is_fixed(var) && var != self.goal);
        let fraction = |value: f64| ((value - value.round()).abs() * 1e5) as u32;
        let (var, value) = open.min_by_key(|&(_, value)| std::cmp::Reverse(fraction(value)))?;
        let bound = (value.floor() as i64).clamp(store.lo(var), store.hi(var) - 1);
        Some(if value < bound as f64 + 0.5 { Lit::at_most(var, bound) } else { !Lit::at_most(var, bound) })
    }
}

//! A program in the simplex method, for a caller that keeps the columns' bounds itself.

use bezzel_model::flat::Objective;
use itertools::Itertools;

use super::cost_sign;
use super::simplex::Simplex;
use crate::facts::{Column, Program};
use crate::tuning;

/// Further than any value of a column.
pub(super) const FAR: f64 = (1u64 << 36) as f64;

#[derive(Clone)]
pub(crate) struct Tableau {
    simplex: Simplex,
    /// What each row is multiplied by.
    scales: Vec<f64>,
    /// The objective's column, and whether less of it is better.
    goal: Option<(usize, bool)>,
    /// For each row, its part in the last proof of a bound, or of there being no solution.
    pub multipliers: Vec<f64>,
}

impl Tableau {
    /// The column of an objective, and whether less of it is better.
    pub fn goal(program: &Program, objective: Objective) -> Option<(usize, bool)> {
        Some((program.columns.get_index_of(&Column::Var(objective.value.var))?, cost_sign(objective) > 0))
    }

    /// The program, if it has columns and fits a dense tableau.
    pub fn new(program: &Program, goal: Option<(usize, bool)>) -> Option<Self> {
        let (rows, width) = (&program.rows, program.columns.len());
        (width > 0 && rows.len() * width <= tuning::LARGE_TABLE).then_some(())?;
        let (mut entries, mut scales) = (vec![0.0; (rows.len() + 1) * width], Vec::new());
        for (row, entries) in rows.iter().zip(entries.chunks_mut(width)) {
            let scale = 1.0 / row.terms.iter().map(|term| term.1.abs()).max().unwrap_or(1) as f64;
            row.terms.iter().for_each(|&(column, factor)| entries[column as usize] = factor as f64 * scale);
            scales.push(scale);
        }
        goal.inspect(|&(column, minimises)| entries[rows.len() * width + column] = if minimises { 1.0 } else { -1.0 });
        let mut simplex = Simplex::new(entries, width, goal.map_or(Vec::new(), |goal| definitions(program, goal.0)));
        for (place, (row, scale)) in rows.iter().zip(&scales).enumerate() {
            simplex.bounds[width + place] = (row.least as f64 * scale, row.most as f64 * scale);
        }
        Some(Self { simplex, multipliers: vec![0.0; rows.len()], scales, goal })
    }

    /// Solves the program within the columns' bounds, in at most so many pivots, and returns the steps taken.
    pub fn solve(&mut self, bounds: &[(i64, i64)], most_pivots: usize) -> usize {
        bounds.iter().zip(&mut self.simplex.bounds).for_each(|(&(low, high), own)| *own = (low as f64, high as f64));
        if let Some((column, minimises)) = self.goal {
            // The objective's better end must not bind, or all solutions that reach it would look alike.
            let (low, high) = &mut self.simplex.bounds[column];
            *if minimises { low } else { high } = if minimises { -FAR } else { FAR };
        }
        let steps = self.simplex.solve(most_pivots, &mut self.multipliers);
        self.multipliers.iter_mut().zip(&self.scales).for_each(|(multiplier, scale)| *multiplier *= scale);
        steps
    }

    /// The last solution, which starts with the columns' values.
    pub fn values(&self) -> &[f64] {
        &self.simplex.values
    }
}

/// Equations that define `goal` and then its terms, as rows and columns. With those in the basis, the costs lie on the
/// columns that are chosen; otherwise nearly all would be 0, and the simplex method would wander.
fn definitions(Program { rows, columns, .. }: &Program, goal: usize) -> Vec<(usize, usize)> {
    let mut unused = (0..rows.len()).filter(|&row| rows[row].least == rows[row].most).collect_vec();
    let mut define = |column: usize| {
        let has_it = |&row: &usize| rows[row].terms.binary_search_by_key(&(column as u32), |term| term.0).is_ok();
        let place = unused.iter().position(has_it)?;
        Some((unused.remove(place), column))
    };
    let Some(first) = define(goal) else { return Vec::new() };
    let is_var = |&column: &usize| column != goal && matches!(columns.get_index(column), Some((Column::Var(_), _)));
    [first]
        .into_iter()
        .chain(rows[first.0].terms.iter().map(|term| term.0 as usize).filter(is_var).filter_map(define))
        .collect()
}

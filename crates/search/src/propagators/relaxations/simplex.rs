//! The dual simplex method on a dense tableau, for small programs in which every variable has two bounds.
//!
//! With two bounds, any basis is dual feasible once each other variable sits at its cheaper bound. So the last basis
//! is a valid start after any change, backtracking included.

use crate::tuning;

const TOLERANCE: f64 = 1e-7;
const SMALLEST_PIVOT: f64 = 1e-7;
/// The tableau is rebuilt after this many pivots, before rounding errors add up.
const PIVOTS_PER_BUILD: usize = tuning::LONG_LIST * 2;

/// Variables are numbered: first the columns, and then one for the value of each row.
#[derive(Clone)]
pub(crate) struct Simplex {
    columns: usize,
    /// The rows and then the costs, each as coefficients of the columns.
    program: Vec<f64>,
    /// The basic variables and then the cost, each as coefficients of the `outside` ones.
    tableau: Vec<f64>,
    basic: Vec<usize>,
    outside: Vec<usize>,
    pub bounds: Vec<(f64, f64)>,
    pub values: Vec<f64>,
    /// The values of the `outside` variables, in their order.
    settings: Vec<f64>,
    pivot_row: Vec<f64>,
    /// The pivots, as rows and columns, that give the first basis.
    opening: Vec<(usize, usize)>,
    /// How much it matters that a variable is out of bounds. Those of the opening should stay in the basis.
    urgencies: Vec<f64>,
    pivots: usize,
    /// The rows of the tableau that the last solution went through.
    touched: usize,
}

impl Simplex {
    pub fn new(program: Vec<f64>, columns: usize, opening: Vec<(usize, usize)>) -> Self {
        let count = columns + program.len() / columns - 1;
        let mut urgencies = vec![1.0; count];
        opening.iter().for_each(|&(_, column)| urgencies[column] = 1e-6);
        Self {
            urgencies,
            columns,
            tableau: program.clone(),
            program,
            basic: (columns..count).collect(),
            outside: (0..columns).collect(),
            bounds: vec![(0.0, 0.0); count],
            values: vec![0.0; count],
            settings: vec![0.0; columns],
            pivot_row: Vec::new(),
            opening,
            pivots: 0,
            touched: 0,
        }
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.tableau[row * self.columns..][..self.columns]
    }

    /// Minimises the cost in at most `most_pivots`, and returns the steps taken. It fills `multipliers`, one for each
    /// row, such that the rows' weighted sum is at most its bound, and shows the least cost or that there is no solution.
    pub fn solve(&mut self, most_pivots: usize, multipliers: &mut [f64]) -> usize {
        if self.pivots > PIVOTS_PER_BUILD {
            let (program, opening) = (std::mem::take(&mut self.program), std::mem::take(&mut self.opening));
            *self = Self { bounds: std::mem::take(&mut self.bounds), ..Self::new(program, self.columns, opening) };
        }
        for (row, column) in self.opening.iter().copied().filter(|_| self.pivots == 0).collect::<Vec<_>>() {
            if self.row(row)[column].abs() > SMALLEST_PIVOT {
                self.pivot(row, column, 1.0);
            }
        }
        let (rows, start) = (self.basic.len(), self.pivots);
        self.touched = 2 * rows;
        self.settle();
        let mut proof = (rows, 1.0);
        while let Some((row, sign)) = self.worst_row().filter(|_| self.pivots - start < most_pivots) {
            let Some(column) = self.entering(row, sign) else {
                proof = (row, sign);
                break;
            };
            self.pivot(row, column, sign);
        }
        multipliers.fill(0.0);
        let of_outside = self.outside.iter().zip(self.row(proof.0)).map(|(&var, &coefficient)| (var, -coefficient));
        for (var, multiplier) in of_outside.chain(self.basic.get(proof.0).map(|&var| (var, 1.0))) {
            if let Some(row) = var.checked_sub(self.columns) {
                multipliers[row] = multiplier * proof.1;
            }
        }
        (self.touched + 24 * (self.pivots - start + 1)) * self.columns / 6
    }

    /// Puts each outside variable at its cheaper bound, and works out the basic ones.
    fn settle(&mut self) {
        for (column, &var) in self.outside.iter().enumerate() {
            let (cost, (low, high)) = (self.tableau[self.basic.len() * self.columns + column], self.bounds[var]);
            let is_high = if cost.abs() > TOLERANCE { cost < 0.0 } else { self.values[var] >= high };
            self.values[var] = if is_high { high } else { low };
            self.settings[column] = self.values[var];
        }
        for (row, &var) in self.basic.iter().enumerate() {
            self.values[var] = self.row(row).iter().zip(&self.settings).map(|(a, x)| a * x).sum();
        }
    }

    /// The basic variable furthest out of bounds, with 1 if it is too great and -1 if it is too small.
    fn worst_row(&self) -> Option<(usize, f64)> {
        let (mut worst, mut furthest) = (None, 0.0);
        for (row, &var) in self.basic.iter().enumerate() {
            let (below, above) = (self.bounds[var].0 - self.values[var], self.values[var] - self.bounds[var].1);
            let distance = below.max(above) * self.urgencies[var];
            if below.max(above) > 10.0 * TOLERANCE && distance > furthest {
                (worst, furthest) = (Some((row, if above > below { 1.0 } else { -1.0 })), distance);
            }
        }
        worst
    }

    /// The outside variable that brings the row towards its bounds at the least cost.
    fn entering(&self, row: usize, sign: f64) -> Option<usize> {
        let (mut best, mut best_ratio) = (None, f64::INFINITY);
        for (column, (&coefficient, cost)) in self.row(row).iter().zip(self.row(self.basic.len())).enumerate() {
            let var = self.outside[column];
            let room = if coefficient * sign > 0.0 {
                self.values[var] - self.bounds[var].0
            } else {
                self.bounds[var].1 - self.values[var]
            };
            if room > 0.0
                && coefficient.abs() > SMALLEST_PIVOT
                && cost.abs() + TOLERANCE < best_ratio * coefficient.abs()
            {
                (best, best_ratio) = (Some(column), (cost.abs() + TOLERANCE) / coefficient.abs());
            }
        }
        best
    }

    fn pivot(&mut self, row: usize, column: usize, sign: f64) {
        self.pivots += 1;
        let (leaving, entering, pivot) = (self.basic[row], self.outside[column], self.row(row)[column]);
        let target = if sign > 0.0 { self.bounds[leaving].1 } else { self.bounds[leaving].0 };
        let step = (target - self.values[leaving]) / pivot;
        self.pivot_row.clear();
        self.pivot_row.extend(self.tableau[row * self.columns..][..self.columns].iter().map(|entry| -entry / pivot));
        self.pivot_row[column] = 1.0 / pivot;
        for (other, entries) in self.tableau.chunks_exact_mut(self.columns).enumerate() {
            let factor = std::mem::take(&mut entries[column]);
            if other == row {
                entries.copy_from_slice(&self.pivot_row);
            } else if factor.abs() > 1e-12 {
                self.touched += 1;
                entries.iter_mut().zip(&self.pivot_row).for_each(|(entry, own)| *entry += factor * own);
                self.basic.get(other).inspect(|&&var| self.values[var] += factor * step);
            }
        }
        self.values[entering] += step;
        self.values[leaving] = target;
        (self.basic[row], self.outside[column]) = (entering, leaving);
    }
}

//! The linear relaxation of a model, which aims at its objective or else at its hardest sum.
//!
//! The simplex method only suggests multipliers for the rows. Their exact sum does the pruning.

use bezzel_model::flat::{Constraint, Lit, Objective, Relation, VarId};
use itertools::Itertools;

use super::cost_sign;
use super::simplex::Simplex;
use crate::core::builder::Subscriptions;
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Past, Pruned, Store, at_least, at_most, event};
use crate::facts::{Column, Facts, Program};
use crate::tuning;

/// Further than any value of a column.
const FAR: f64 = (1u64 << 36) as f64;

#[derive(Clone)]
pub(crate) struct Relaxation {
    program: Program,
    /// What the tableau multiplies each row by.
    scales: Vec<f64>,
    multipliers: Vec<f64>,
    coefficients: Vec<i128>,
    /// The column that is aimed at, and whether less of it is better.
    goal: usize,
    minimises: bool,
    simplex: Simplex,
}

impl Relaxation {
    /// The relaxation, if it has a sum of several terms to aim at, holds most of the model, and fits a dense tableau.
    pub fn new(facts: &Facts<'_>, objective: Option<Objective>) -> Option<Self> {
        let aim = match objective {
            Some(objective) => {
                facts.around(objective.value.var).map(|entry| entry.1).find(|own| terms_of(own).len() > 3)?
            }
            None => facts
                .constraints
                .iter()
                .filter(|own| is_weighted(terms_of(own)))
                .max_by_key(|own| terms_of(own).len())?,
        };
        // Costs that are looked up by value need a column for each value.
        let is_looked_up =
            |term: &(i64, VarId)| facts.definitions().of(term.1).is_some_and(|own| own.inputs.len() == 1);
        let by_value = terms_of(aim).iter().any(is_looked_up) && Program::size_by_value(facts) <= tuning::MEDIUM_TABLE;
        let is_small = facts.constraints.len() <= tuning::MEDIUM_TABLE;
        let plain = || is_small.then(|| Self::of(Program::new(facts, false), objective)).flatten();
        by_value.then(|| Self::of(Program::new(facts, true), objective)).flatten().or_else(plain)
    }

    fn of(mut program: Program, objective: Option<Objective>) -> Option<Self> {
        let (goal, minimises) = match objective {
            Some(objective) => {
                (program.columns.get_index_of(&Column::Var(objective.value.var))?, cost_sign(objective) > 0)
            }
            None => aim_at_hardest_row(&mut program)?,
        };
        let Program { columns, rows, left_out } = &program;
        let holds_most = rows.iter().map(|row| row.terms.len()).sum::<usize>() >= 2 * left_out;
        if !holds_most || rows.len() < 2 || rows.len() * columns.len() > tuning::LARGE_TABLE / 2 {
            return None;
        }
        let greatest = |terms: &[(u32, i64)]| terms.iter().map(|term| term.1.abs()).max().unwrap_or(1) as f64;
        let scales = rows.iter().map(|row| 1.0 / greatest(&row.terms)).collect_vec();
        let mut tableau = vec![0.0; (rows.len() + 1) * columns.len()];
        for ((row, scale), entries) in rows.iter().zip(&scales).zip(tableau.chunks_mut(columns.len())) {
            row.terms.iter().for_each(|&(column, factor)| entries[column as usize] = factor as f64 * scale);
        }
        tableau[rows.len() * columns.len() + goal] = if minimises { 1.0 } else { -1.0 };
        let mut simplex = Simplex::new(tableau, columns.len(), definitions(&program, goal));
        for ((row, scale), bounds) in rows.iter().zip(&scales).zip(&mut simplex.bounds[columns.len()..]) {
            *bounds = (row.least as f64 * scale, row.most as f64 * scale);
        }
        Some(Self {
            multipliers: vec![0.0; rows.len()],
            coefficients: Vec::new(),
            program,
            scales,
            goal,
            minimises,
            simplex,
        })
    }

    /// The least and the greatest value that a column has left.
    fn bounds(&self, column: usize, domains: &impl Domains) -> (i64, i64) {
        match self.program.columns.get_index(column).expect("it is a column") {
            (&Column::Var(var), _) => (domains.lo(var), domains.hi(var)),
            (&Column::Is(lit), _) => (domains.is_true(lit).into(), (!domains.is_false(lit)).into()),
            (Column::Own(_), &bounds) => bounds,
        }
    }

    /// The literal for a column being at most `bound` or, if `above`, for its being more.
    fn lit(&self, column: usize, bound: i128, above: bool) -> Option<Lit> {
        match *self.program.columns.get_index(column)?.0 {
            Column::Var(var) if above => Some(at_least(var.into(), bound + 1)),
            Column::Var(var) => Some(at_most(var.into(), bound)),
            Column::Is(lit) => (bound == 0).then_some(if above { lit } else { !lit }),
            Column::Own(_) => None,
        }
    }

    /// Pushes the bounds that make the least value of the combined row, but for one column's.
    fn explain_sum(&self, except: Option<usize>, past: Past<'_>, reason: &mut Vec<Lit>) {
        for (column, &factor) in
            self.coefficients.iter().enumerate().filter(|term| *term.1 != 0 && Some(term.0) != except)
        {
            let (low, high) = self.bounds(column, &past);
            reason.extend(if factor > 0 {
                self.lit(column, i128::from(low) - 1, true)
            } else {
                self.lit(column, high.into(), false)
            });
        }
    }
}

fn terms_of(constraint: &Constraint) -> &[(i64, VarId)] {
    match constraint {
        Constraint::Linear { terms, relation: Relation::Eq | Relation::Le, when: None, .. } => terms,
        _ => &[],
    }
}

/// Whether a sum is long and has unlike weights. Propagation and learning see as much of other sums as a relaxation does.
fn is_weighted<T>(terms: &[(i64, T)]) -> bool {
    terms.iter().map(|term| term.0.unsigned_abs()).unique().nth(3).is_some()
}

/// Gives a column to the weighted row whose bound is the furthest from its middle, for its length, and says whether that
/// must be small. Aiming at it prunes as it would if the row were an objective.
fn aim_at_hardest_row(program: &mut Program) -> Option<(usize, bool)> {
    let shortfalls = program.rows.iter().enumerate().filter_map(|(place, row)| {
        let widths = row.terms.iter().map(|term| program.range(&[*term])).map(|(low, high)| (high - low) as f64);
        let (length, (low, high)) = (widths.map(|width| width * width).sum::<f64>().sqrt(), program.range(&row.terms));
        let (over, under) = ((low + high - 2 * row.most) as f64, (2 * row.least - low - high) as f64);
        let weights = row.terms.iter().map(|&(column, factor)| (factor, column)).collect_vec();
        (is_weighted(&weights) && length > 0.0).then(|| (over.max(under) / length, place, over > under))
    });
    let (_, place, minimises) = shortfalls.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (row, column) = (&mut program.rows[place], program.columns.len());
    let bounds =
        [row.least, row.most].map(|bound| i64::try_from(bound).ok().filter(|bound| (bound.abs() as f64) < FAR));
    program.columns.insert(Column::Own(column), bounds[0].zip(bounds[1])?);
    row.terms.push((column as u32, -1));
    (row.least, row.most) = (0, 0);
    Some((column, minimises))
}

/// Equations that define `goal` and then its terms, as rows and columns. With those in the basis, the costs lie on the
/// columns that are chosen; otherwise nearly all would be 0, and the simplex method would wander.
pub(super) fn definitions(Program { rows, columns, .. }: &Program, goal: usize) -> Vec<(usize, usize)> {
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

impl Propagator for Relaxation {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.ignore_own_changes();
        let watches = self.program.columns.keys().filter_map(|column| match *column {
            Column::Var(var) => Some((var, event::BOUNDS)),
            Column::Is(lit) => Some((lit.var, event::CHANGE)),
            Column::Own(_) => None,
        });
        watches.dedup().for_each(|(var, events)| subscriptions.wake(var, events));
    }

    fn priority(&self) -> Priority {
        Priority::Optional
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        let bounds = (0..self.program.columns.len()).map(|column| self.bounds(column, store)).collect_vec();
        bounds.iter().zip(&mut self.simplex.bounds).for_each(|(&(low, high), own)| *own = (low as f64, high as f64));
        // The best value still possible must not bind, or every solution that reaches it would look alike.
        let (low, high) = &mut self.simplex.bounds[self.goal];
        (*low, *high) = if self.minimises { (-FAR, *high) } else { (*low, FAR) };
        let most_pivots = tuning::PIVOTS_PER_NODE + if store.depth() == 0 { 4 * self.scales.len() } else { 0 };
        let work = self.simplex.solve(most_pivots, &mut self.multipliers);
        store.spend(work);

        self.multipliers.iter_mut().zip(&self.scales).for_each(|(multiplier, scale)| *multiplier *= scale);
        let limit = self.program.combine(&self.multipliers, &mut self.coefficients);
        let terms = self
            .coefficients
            .iter()
            .zip(&bounds)
            .map(|(&factor, &(low, high))| (factor, i128::from(low), i128::from(high)));
        let slack =
            limit - terms.clone().map(|(factor, low, high)| factor * if factor > 0 { low } else { high }).sum::<i128>();
        if slack < 0 {
            return store.fail_because(|past, reason| self.explain_sum(None, past, reason));
        }
        for (column, (factor, low, high)) in
            terms.enumerate().filter(|(_, (factor, low, high))| factor.abs() * (high - low) > slack)
        {
            let bound = if factor > 0 { low + slack / factor } else { high + slack / factor - 1 };
            if let Some(lit) = self.lit(column, bound, factor < 0) {
                store.infer(lit, |past, reason| self.explain_sum(Some(column), past, reason))?;
            }
        }
        Ok(())
    }

    /// Rounds the most fractional column, or else follows the relaxation's solution.
    fn advise(&mut self, store: &Store) -> Option<Lit> {
        let columns = (0..self.program.columns.len()).filter(|&column| column != self.goal);
        let open = columns
            .map(|column| (column, self.bounds(column, store)))
            .filter(|(column, (low, high))| low < high && self.lit(*column, (*low).into(), false).is_some());
        let fraction = |value: f64| ((value - value.round()).abs() * 1e5) as u32;
        let (column, (low, high)) =
            open.min_by_key(|&(column, _)| std::cmp::Reverse(fraction(self.simplex.values[column])))?;
        let value = self.simplex.values[column];
        let bound = (value.floor() as i64).clamp(low, high - 1);
        self.lit(column, bound.into(), value >= bound as f64 + 0.5)
    }
}

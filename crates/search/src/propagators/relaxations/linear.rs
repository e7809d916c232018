//! The linear relaxation of a model, which aims at its objective or else at its hardest sum.
//!
//! The simplex method only suggests multipliers for the rows. Their exact sum does the pruning.

use bezzel_model::flat::{Constraint, Lit, Objective, Relation, VarId};
use itertools::Itertools;

use super::tableau::{FAR, Tableau};
use crate::core::builder::Subscriptions;
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Past, Pruned, Store, at_least, at_most, event};
use crate::facts::{Column, Facts, Program};
use crate::tuning;

#[derive(Clone)]
pub(crate) struct Relaxation {
    program: Program,
    tableau: Tableau,
    coefficients: Vec<i128>,
    /// The column that is aimed at.
    goal: usize,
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
        let goal = match objective {
            Some(objective) => Tableau::goal(&program, objective)?,
            None => aim_at_hardest_row(&mut program)?,
        };
        let Program { columns, rows, left_out } = &program;
        let holds_most = rows.iter().map(|row| row.terms.len()).sum::<usize>() >= 2 * left_out;
        if !holds_most || rows.len() < 2 || rows.len() * columns.len() > tuning::LARGE_TABLE / 2 {
            return None;
        }
        Some(Self { tableau: Tableau::new(&program, Some(goal))?, coefficients: Vec::new(), program, goal: goal.0 })
    }

    /// The entries of its tableau.
    pub fn size(&self) -> usize {
        self.program.rows.len() * self.program.columns.len()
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
        let most_pivots = tuning::PIVOTS_PER_NODE + if store.depth() == 0 { 4 * self.program.rows.len() } else { 0 };
        store.spend(self.tableau.solve(&bounds, most_pivots));
        let limit = self.program.combine(&self.tableau.multipliers, &mut self.coefficients);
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
            open.min_by_key(|&(column, _)| std::cmp::Reverse(fraction(self.tableau.values()[column])))?;
        let value = self.tableau.values()[column];
        let bound = (value.floor() as i64).clamp(low, high - 1);
        self.lit(column, bound.into(), value >= bound as f64 + 0.5)
    }
}

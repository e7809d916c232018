//! Tries constraints on assignments to their few roots, by their plain meaning.

use bezzel_model::flat::{Constraint, FlatModel, VarId};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Roots, value_of};

/// A partial assignment, and the constraints that are being tried on it.
pub(crate) struct Trial<'m> {
    model: &'m FlatModel,
    values: Vec<i64>,
    constraints: Vec<&'m Constraint>,
    /// Their variables that are not fixed, each after its root.
    vars: Vec<(VarId, VarId)>,
    /// The rows of a lone table, whose plain meaning would scan them all.
    rows: FxHashSet<&'m [i64]>,
}

impl<'m> Trial<'m> {
    pub fn new(model: &'m FlatModel) -> Self {
        let values = model.variables.iter().map(|variable| variable.domain.min()).collect();
        Self { model, values, constraints: Vec::new(), vars: Vec::new(), rows: FxHashSet::default() }
    }

    /// Turns to these constraints of the model.
    pub fn load(&mut self, roots: &Roots, constraints: &[usize]) {
        self.constraints.clear();
        self.constraints.extend(constraints.iter().map(|&index| &self.model.constraints[index]));
        self.vars.clear();
        for constraint in &self.constraints {
            constraint.for_each_var(|var| self.vars.extend(roots.root(var).map(|root| (root, var))));
        }
        self.vars.sort_unstable();
        self.vars.dedup();
        if let [Constraint::Table { vars, rows }] = self.constraints[..] {
            self.rows = rows.chunks(vars.len()).collect();
        }
    }

    /// Gives a root one of its raw options.
    pub fn set(&mut self, roots: &Roots, root: VarId, option: u32) {
        for &(_, var) in self.vars.iter().filter(|entry| entry.0 == root) {
            self.values[var.index()] = roots.value(var, option);
        }
    }

    /// What one call of [`holds`](Self::holds) costs, in variables read.
    pub fn cost(&self) -> usize {
        self.vars.len()
    }

    pub fn holds(&self) -> bool {
        if let [Constraint::Table { vars, .. }] = self.constraints[..] {
            let row: SmallVec<[i64; 8]> = vars.iter().map(|var| self.values[var.index()]).collect();
            return self.rows.contains(&row[..]);
        }
        self.constraints.iter().all(|constraint| constraint.holds(&self.values))
    }

    /// Up to `limit` values of the one root that is not set under which the constraints hold. There is no answer
    /// if the values are too many to try.
    pub fn completions(
        &mut self,
        roots: &Roots,
        root: VarId,
        limit: usize,
        budget: &mut usize,
    ) -> Option<SmallVec<[i64; 2]>> {
        *budget = budget.checked_sub(1)?;
        if let Some(value) = self.solve(root) {
            let is_possible = |&value: &i64| match roots.is_wide(root) {
                true => self.model.domain(root).contains(value),
                false => roots.option_of(root, value).is_some(),
            };
            return Some(value.into_iter().filter(is_possible).collect());
        }
        if roots.is_wide(root) {
            return None;
        }
        let mut found = SmallVec::new();
        for (option, value) in roots.options(root) {
            *budget = budget.checked_sub(1)?;
            self.set(roots, root, option);
            found.extend(self.holds().then_some(value));
            if found.len() == limit {
                break;
            }
        }
        Some(found)
    }

    /// The only value that `root` could have, or the lack of one, where a lone constraint gives it by a formula.
    fn solve(&self, root: VarId) -> Option<Option<i64>> {
        if self.vars.iter().any(|&(its_root, var)| its_root == root && var != root) {
            return None;
        }
        match self.constraints[..] {
            [only @ (Constraint::Lookup { .. } | Constraint::Linear { when: None, .. })] => {
                value_of(only, root, &self.values)
            }
            _ => None,
        }
    }
}

//! Lists the options that a leftover constraint allows together.

use bezzel_model::flat::Constraint;
use itertools::Itertools;

use super::Structure;
use crate::facts::Trial;
use crate::tuning;

/// A constraint on more roots has too many combinations, unless it is a table.
const MOST_ROOTS: usize = tuning::MEDIUM_LIST;

pub(crate) struct Tabulator<'s> {
    structure: &'s Structure<'s>,
    trial: Trial<'s>,
}

impl<'s> Tabulator<'s> {
    pub fn new(structure: &'s Structure<'s>) -> Self {
        Self { structure, trial: Trial::new(structure.model) }
    }

    /// The roots of a constraint, as items, and the options that they can take together, end to end. There is no
    /// answer if that takes more than the budget.
    pub fn tabulate(&mut self, index: usize, budget: &mut usize) -> Option<(Vec<u32>, Vec<u32>)> {
        let Structure { model, cover, roots, raw, .. } = self.structure;
        let constraint = &model.constraints[index];
        let scope = roots.scope(constraint, MOST_ROOTS).filter(|scope| !scope.is_empty())?;
        let vars: Vec<u32> = scope
            .iter()
            .map(|root| self.structure.vars.binary_search(root).map(|var| var as u32))
            .try_collect()
            .ok()?;

        // Where each root is a column of a table, only the rows need trying.
        let rows = match constraint {
            Constraint::Table { vars: columns, rows } => {
                let places: Option<Vec<_>> =
                    scope.iter().map(|root| columns.iter().position(|var| var == root)).collect();
                places.map(|places| (places, rows.chunks(columns.len())))
            }
            _ => None,
        };
        self.trial.load(roots, &[index]);
        let combinations = match &rows {
            Some((_, rows)) => rows.len(),
            None => vars.iter().try_fold(1usize, |product, &var| product.checked_mul(cover.group(var).len()))?,
        };
        *budget = budget.checked_sub(combinations.checked_mul(self.trial.cost())?)?;

        let mut tuples = Vec::new();
        let try_tuple = |tuple: Vec<u32>| {
            scope.iter().zip(&tuple).for_each(|(&root, &option)| self.trial.set(roots, root, raw[option as usize]));
            if self.trial.holds() {
                tuples.extend(tuple);
            }
        };
        if let Some((places, rows)) = rows {
            let option = |root, value| Some(raw.binary_search(&roots.option_of(root, value)?).ok()? as u32);
            rows.filter_map(|row| scope.iter().zip(&places).map(|(&root, &at)| option(root, row[at])).collect())
                .for_each(try_tuple);
        } else {
            vars.iter().map(|&var| cover.group(var).iter().copied()).multi_cartesian_product().for_each(try_tuple);
        }
        Some((vars, tuples))
    }
}

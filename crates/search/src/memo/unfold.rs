//! Rewrites long constraints as chains of short ones, whose links are new derived variables.
//!
//! Each new variable is a function of the old ones, so the number of solutions stays the same.

use bezzel_model::flat::{Constraint, FlatModel, Relation, Role, VarId, View};
use bezzel_model::{Automaton, Domain};
use itertools::Itertools;

/// The model with its automata, lexicographic orders, maxima and elements in short pieces, if it has any.
/// Their tables have `budget` cells at most.
pub(crate) fn unfold(model: &FlatModel, budget: usize) -> Option<FlatModel> {
    let is_long = |constraint: &Constraint| match constraint {
        Constraint::Automaton { items, .. } | Constraint::Element { items, .. } | Constraint::Maximum { items, .. } => {
            items.len() > 2
        }
        Constraint::Lexicographic { left, .. } => left.len() > 2,
        _ => false,
    };
    model.constraints.iter().any(is_long).then(|| {
        let mut unfolder =
            Unfolder { model: FlatModel { variables: model.variables.clone(), ..FlatModel::default() }, budget };
        for constraint in &model.constraints {
            let (variables, constraints) = (unfolder.model.variables.len(), unfolder.model.constraints.len());
            if !is_long(constraint) || unfolder.rewrite(constraint).is_none() {
                unfolder.model.variables.truncate(variables);
                unfolder.model.constraints.truncate(constraints);
                unfolder.model.origins.truncate(constraints);
                unfolder.model.add(constraint.clone());
            }
        }
        unfolder.model
    })
}

struct Unfolder {
    model: FlatModel,
    budget: usize,
}

impl Unfolder {
    fn rewrite(&mut self, constraint: &Constraint) -> Option<()> {
        match constraint {
            Constraint::Automaton { items, automaton } => {
                let next =
                    |automaton: &Automaton, state: i64, value| automaton.next(state as u32, automaton.column(value));
                let end = self.chain(0, items.iter().map(|&item| vec![item]), |state, read| {
                    next(automaton, state, read[0]).map(i64::from)
                })?;
                self.keep(end, |state| automaton.is_accepting(state as u32));
            }
            Constraint::Lexicographic { left, right, strict } => {
                // The state is 1 once the left side is less.
                let next = |less: i64, read: &[i64]| {
                    (less == 1 || read[0] <= read[1]).then_some(less | i64::from(read[0] < read[1]))
                };
                let end = self.chain(0, left.iter().zip(right).map(|(&a, &b)| vec![a, b]), next)?;
                self.keep(end, |less| less == 1 || !strict);
            }
            Constraint::Maximum { items, result } => {
                let end =
                    self.chain(i64::MIN, items.iter().map(|&item| vec![item]), |most, read| Some(most.max(read[0])))?;
                self.model.add(Constraint::Maximum { items: vec![end.into()], result: *result });
            }
            Constraint::Element { index, items, result } => {
                self.model.add(Constraint::Clause(vec![!index.at_most(-1)]));
                self.model.add(Constraint::Clause(vec![index.at_most(items.len() as i128 - 1)]));
                for (item, place) in items.iter().zip(0..) {
                    let terms = match item.var == result.var {
                        true => vec![(item.scale.checked_sub(result.scale)?, item.var)],
                        false => vec![(item.scale, item.var), (result.scale.checked_neg()?, result.var)],
                    };
                    self.model.add(Constraint::Linear {
                        terms: terms.into_iter().filter(|term| term.0 != 0).collect(),
                        relation: Relation::Eq,
                        constant: i128::from(result.offset) - i128::from(item.offset),
                        when: Some(index.equals(place)),
                    });
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// Runs a machine over groups of views, with a variable for its state after each, and returns the last.
    fn chain(
        &mut self,
        start: i64,
        reads: impl Iterator<Item = Vec<View>>,
        next: impl Fn(i64, &[i64]) -> Option<i64>,
    ) -> Option<VarId> {
        let mut state = self.model.add_variable(Domain::single(start), Role::Derived);
        for views in reads {
            let mut vars = [state].into_iter().chain(views.iter().map(|view| view.var)).unique().collect_vec();
            let cells = vars.iter().try_fold(vars.len() + 1, |cells, &var| {
                cells.checked_mul(self.model.domain(var).size().try_into().ok()?)
            })?;
            self.budget = self.budget.checked_sub(cells)?;
            let mut rows = Vec::new();
            for row in vars.iter().map(|&var| self.model.domain(var).values()).multi_cartesian_product() {
                let read = views
                    .iter()
                    .filter_map(|view| Some(view.at(row[vars.iter().position(|&var| var == view.var)?])))
                    .collect_vec();
                if let Some(after) = next(row[0], &read) {
                    rows.extend(row.into_iter().chain([after]));
                }
            }
            state = self
                .model
                .add_variable(rows.chunks(vars.len() + 1).map(|row| row[vars.len()]).collect(), Role::Derived);
            vars.push(state);
            self.model.add(Constraint::Table { vars, rows: rows.into() });
        }
        Some(state)
    }

    fn keep(&mut self, var: VarId, allowed: impl Fn(i64) -> bool) {
        let domain = &mut self.model.variables[var.index()].domain;
        *domain = domain.values().filter(|&value| allowed(value)).collect();
    }
}

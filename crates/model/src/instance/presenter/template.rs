//! `[show]` grounded once, with the variables left open, so that a listing need not interpret it for each solution.
//!
//! The panels keep their shape, and only the cells that read a changed term are worked out again. An expression that
//! cannot be grounded so, such as `sorted(x)`, is left to the interpreter.

use super::readings::Readings;
use super::{Part, parts, settle};
use crate::engine::Stop;
use crate::ground::{Interpreter, Value};
use crate::problem::View;
use crate::syntax::ast::Expr;
use crate::terms::TermId;
use crate::{Data, Instance, Panel};

/// Open variables decide no filter, so grounding may take this many times the steps of interpreting, up to a most.
const SLOWDOWN: u64 = 100;
const MOST_STEPS: u64 = 2_000_000;

/// A part of a panel that depends on variables: a scalar, or a list whose length does.
struct Cell {
    part: Part,
    /// Its place in each list around it.
    path: Box<[usize]>,
    value: Value,
}

pub struct Template<'a> {
    /// Holds the terms and the strings.
    interpreter: Interpreter<'a>,
    cells: Vec<Cell>,
    readings: Readings,
    /// The expressions that the template doesn't cover.
    pub leftovers: Vec<(Part, &'a Expr)>,
}

impl<'a> Template<'a> {
    /// `panels` are those of `solution`, and took `steps` to interpret.
    pub fn new(
        instance: &'a Instance,
        views: &'a [View],
        steps: u64,
        solution: &[i64],
        panels: &[Panel],
    ) -> Option<Self> {
        let mut interpreter = Interpreter::revisit(instance, &Stop::default()).filter(|_| steps <= MOST_STEPS)?;
        interpreter.begin_template(((steps + 100) * SLOWDOWN).min(MOST_STEPS));
        let (mut cells, mut reads, mut leftovers) = (Vec::new(), Vec::new(), Vec::new());
        for (part, expr) in parts(views) {
            interpreter.set_locals(&[]);
            let mut found = Vec::new();
            let grounded = interpreter.eval(expr).map(|value| find_cells(part, &value, &mut Vec::new(), &mut found));
            let read = |cell: &Cell| {
                let mut terms = Vec::new();
                find_terms(&cell.value, &mut terms).map(|()| terms)
            };
            match grounded.ok().and_then(|()| found.iter().map(read).collect::<Option<Vec<_>>>()) {
                Some(terms) => {
                    cells.extend(found);
                    reads.extend(terms);
                }
                None => leftovers.push((part, expr)),
            }
        }
        let readings = Readings::new(&interpreter.terms, &instance.domains, &reads);
        let mut template = Self { interpreter, cells, readings, leftovers };
        // A template that differs from the interpreter on this solution is not to be trusted with the others.
        let mut copy = panels.to_vec();
        (template.update(solution, &mut copy) && copy == panels).then_some(template)
    }

    /// Turns the panels of the last solution into those of this one. If it fails, both are spoilt.
    pub fn update(&mut self, solution: &[i64], panels: &mut [Panel]) -> bool {
        if !self.readings.assign(&self.interpreter.terms, solution) {
            return false;
        }
        let readings = &self.readings;
        let rewrite = |&cell: &usize| {
            let Cell { part, path, value } = &self.cells[cell];
            let data = path.iter().try_fold(part.of(panels), |data, &place| match data {
                Data::List(items) => items.get_mut(place),
                _ => None,
            })?;
            *data = settle(&self.interpreter, value, &|term| readings.value(term))?;
            Some(())
        };
        readings.changed_cells().iter().try_for_each(rewrite).is_some()
    }
}

fn find_cells(part: Part, value: &Value, path: &mut Vec<usize>, cells: &mut Vec<Cell>) {
    match value {
        _ if value.is_constant() => {}
        Value::List(list) if list.defined == TermId::TRUE => {
            for (place, item) in list.items.iter().enumerate() {
                path.push(place);
                find_cells(part, item, path, cells);
                path.pop();
            }
        }
        _ => cells.push(Cell { part, path: path[..].into(), value: value.clone() }),
    }
}

/// Gathers the terms that `settle` may read, unless a part of the value could not be grounded.
fn find_terms(value: &Value, terms: &mut Vec<TermId>) -> Option<()> {
    match value {
        _ if value.is_constant() => {}
        Value::Open(open) => terms.extend([open.term, open.defined]),
        Value::List(list) => {
            terms.push(list.defined);
            list.items.iter().try_for_each(|item| find_terms(item, terms))?;
        }
        Value::Filtered(filtered) => {
            terms.extend(filtered.conditions.iter().map(|condition| condition.0).chain([filtered.defined]));
            filtered.items.iter().try_for_each(|item| find_terms(item, terms))?;
        }
        Value::Table(table) => table.values().try_for_each(|entry| find_terms(entry, terms))?,
        _ => return None,
    }
    Some(())
}

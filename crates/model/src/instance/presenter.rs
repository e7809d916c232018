//! Works out `[show]` for a solution.

use crate::engine::Stop;
use crate::flat::VarId;
use crate::ground::{Interpreter, Value};
use crate::problem::View;
use crate::syntax::ast::Expr;
use crate::terms::{Evaluator, TermId};
use crate::{Data, Error, Instance, Panel, Style};

/// Turns solutions of one instance into panels.
pub struct Presenter<'a> {
    instance: &'a Instance,
    views: &'a [View],
    interpreter: Option<Interpreter<'a>>,
}

impl<'a> Presenter<'a> {
    pub(super) fn new(instance: &'a Instance) -> Self {
        let views = instance.source.as_ref().map_or(&[][..], |source| &source.problem.0.views);
        Self {
            instance,
            views,
            interpreter: Interpreter::revisit(instance, &Stop::default()).filter(|_| !views.is_empty()),
        }
    }

    /// The entries of `[show]`, or without it a panel for each array that is not `aux`.
    pub fn show(&mut self, solution: &[i64]) -> Result<Vec<Panel>, Error> {
        let Some(interpreter) = &mut self.interpreter else {
            return Ok(plain_panels(self.instance, &|var| Some(solution[var.index()])));
        };
        interpreter.assign(solution.iter().copied().map(Some));
        panels(self.views, |expr| {
            interpreter.eval(expr).and_then(Value::into_data).or_else(|error| {
                // What is an error among constants, such as `10 // x` for 0, is only undefined among variables.
                interpreter.assign([]);
                let data = interpreter.eval(expr).ok().and_then(|value| settle(interpreter, &value, solution));
                interpreter.assign(solution.iter().copied().map(Some));
                data.ok_or(error)
            })
        })
    }

    /// The same for an assignment to some of the variables. What it leaves open is [`Data::Unknown`].
    pub fn show_partial(&mut self, values: &[Option<i64>]) -> Result<Vec<Panel>, Error> {
        let Some(interpreter) = &mut self.interpreter else {
            return Ok(plain_panels(self.instance, &|var| values[var.index()]));
        };
        interpreter.assign(values.iter().copied());
        panels(self.views, |expr| {
            interpreter.set_locals(&[]);
            Ok(interpreter.eval(expr).and_then(Value::into_data).unwrap_or(Data::Unknown))
        })
    }
}

fn panels<'a>(views: &'a [View], mut data: impl FnMut(&'a Expr) -> Result<Data, Error>) -> Result<Vec<Panel>, Error> {
    let panel = |view: &'a View| {
        let value = data(&view.value)?;
        let [regions, notes, top, left] = view.extras.each_ref().map(|extra| extra.as_ref().map(&mut data).transpose());
        Ok(Panel {
            name: view.name.clone(),
            style: view.style,
            value,
            regions: regions?,
            notes: notes?,
            top: top?,
            left: left?,
        })
    };
    views.iter().map(panel).collect()
}

fn plain_panels(instance: &Instance, value: &dyn Fn(VarId) -> Option<i64>) -> Vec<Panel> {
    let panel = |array: &crate::VarArray| {
        let (name, value) = (array.name.to_string(), instance.array_value(array, value));
        Panel { name, style: Style::Grid, value, regions: None, notes: None, top: None, left: None }
    };
    instance.arrays.iter().filter(|array| !array.aux).map(panel).collect()
}

/// The data that a value with variables comes to in `solution`, unless a part of it could not be grounded.
fn settle(interpreter: &Interpreter<'_>, value: &Value, solution: &[i64]) -> Option<Data> {
    fn walk(interpreter: &Interpreter<'_>, value: &Value, evaluator: &Evaluator) -> Option<Data> {
        let holds = |term: TermId| evaluator.value(term) != 0;
        let list =
            |items: &mut dyn Iterator<Item = &Value>| items.map(|item| walk(interpreter, item, evaluator)).collect();
        match value {
            Value::Failed(_) => None,
            Value::Open(open) if holds(open.defined) => {
                interpreter.decode(evaluator.value(open.term), open.sort).into_data().ok()
            }
            Value::List(items) if holds(items.defined) => list(&mut items.items.iter()),
            Value::Filtered(filtered) if holds(filtered.defined) => list(
                &mut filtered.items.iter().zip(&filtered.conditions).filter(|pair| holds(pair.1.0)).map(|pair| pair.0),
            ),
            Value::Open(_) | Value::List(_) | Value::Filtered(_) => Some(Data::Unknown),
            _ => value.clone().into_data().ok(),
        }
    }
    let mut evaluator = Evaluator::new(&interpreter.terms, interpreter.terms.ids_from(0));
    evaluator.assign(&interpreter.terms, solution);
    walk(interpreter, value, &evaluator)
}

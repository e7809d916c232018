//! `[show]` grounded once for partial assignments, of which a trace has thousands.

use super::template::{Grounded, ground};
use super::{Part, settle};
use crate::ground::Interpreter;
use crate::instance::Value;
use crate::problem::View;
use crate::terms::{Op, Term, TermId};
use crate::{Data, Instance, Panel, meaning};

pub struct Sketch<'a> {
    interpreter: Interpreter<'a>,
    parts: Vec<(Part, Value)>,
    /// Each term's value, if the assignment settles it.
    values: Vec<Option<i64>>,
}

impl<'a> Sketch<'a> {
    /// A sketch, if all of `[show]` can be grounded. It took `steps` to interpret.
    pub fn new(instance: &'a Instance, views: &'a [View], steps: u64) -> Option<Self> {
        let Grounded { interpreter, parts, leftovers } = ground(instance, views, steps)?;
        leftovers.is_empty().then_some(Self { interpreter, parts, values: Vec::new() })
    }

    /// Fills in the panels, and gives the steps that it took.
    pub fn draw(&mut self, assignment: &[Option<i64>], panels: &mut [Panel]) -> u64 {
        let terms = &self.interpreter.terms;
        self.values.clear();
        for id in terms.ids_from(0) {
            let of = |operand: TermId| self.values[operand.index()];
            let value = match &terms[id] {
                Term::Var(var) => assignment[var.index()],
                Term::Apply(Op::And, operands) if operands.iter().any(|&operand| of(operand) == Some(0)) => Some(0),
                Term::Apply(Op::Or, operands) if operands.iter().any(|&operand| of(operand) == Some(1)) => Some(1),
                Term::Apply(Op::Element, operands) => {
                    of(operands[0]).and_then(|place| of(meaning::item_at(&operands[1..], place).unwrap_or(operands[1])))
                }
                term => {
                    let mut is_known = true;
                    term.for_each_operand(|operand| is_known &= of(operand).is_some());
                    is_known.then(|| term.value(|operand| of(operand).unwrap_or(0), |_| 0))
                }
            };
            self.values.push(value);
        }
        for (part, value) in &self.parts {
            let data = settle(&self.interpreter, value, &|term| self.values[term.index()]);
            *part.of(panels) = data.unwrap_or(Data::Unknown);
        }
        self.values.len() as u64
    }
}

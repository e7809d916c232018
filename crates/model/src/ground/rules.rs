//! Grounds a whole problem: its requirements, variables, constraints, objective and hints.

use std::sync::Arc;

use super::{Interpreter, Value};
use crate::engine::Stop;
use crate::flat::{Hints, VarId};
use crate::instance::{Goal, Grounded, Rules, Site};
use crate::problem::Body;
use crate::syntax::ast::{Callee, Clause, Expr, Kind};
use crate::terms::{Term, TermId};
use crate::{Data, Error, Instance, Params, Problem, limits};

const ITEM: &str = "item";

pub(crate) fn instance(problem: &Problem, params: &Params, stop: &Stop) -> Result<Instance, Error> {
    let parsed = &*problem.0;
    let mut interpreter = Interpreter::new(parsed, params, stop);
    for (key, condition) in &parsed.requirements {
        interpreter.require(key, condition)?;
    }
    for (place, declaration) in parsed.declarations.iter().enumerate() {
        if let Body::Variables(_) = declaration.body {
            interpreter.global(place)?;
        }
    }
    let mut rules = Rules::default();
    for (name, expr) in &parsed.constraints {
        interpreter.constraint(name, expr, &mut rules).map_err(|error| interpreter.locate(error, expr.span))?;
    }
    let mut goal = None;
    if let Some((sense, expr)) = &parsed.objective {
        let value = interpreter.eval(expr)?;
        let term = interpreter.integer(&value, expr.span)?;
        goal = Some(Goal {
            place: parsed.place(expr.span),
            term,
            defined: interpreter.definedness([&value]),
            sense: *sense,
        });
    }
    let branch = parsed.branch.as_ref().map_or(Ok(Vec::new()), |expr| interpreter.branch(expr))?;

    let mut constants = interpreter.globals;
    for (constant, declaration) in constants.iter_mut().zip(&parsed.declarations) {
        constant.take_if(|_| declaration.mentions_variables);
    }
    Ok(Instance {
        terms: interpreter.terms,
        strings: interpreter.strings.into_owned(),
        arrays: interpreter.arrays.into_owned(),
        domains: interpreter.domains.into_owned(),
        rules,
        goal,
        hints: Hints { branch, pick: parsed.pick, value: parsed.value_order },
        source: Some(Grounded { problem: problem.clone(), params: params.clone(), constants }),
    })
}

/// The items of a constant list.
pub(crate) fn constant_list(problem: &Problem, params: &Params, expr: &Expr) -> Result<Vec<Data>, Error> {
    let mut interpreter = Interpreter::new(&problem.0, params, &Stop::default());
    let value = interpreter.eval(expr)?;
    let list = interpreter.list(&value, expr.span)?;
    if !list.is_constant() {
        return Err(interpreter.not_constant(expr.span, "the list"));
    }
    list.items.iter().cloned().map(Value::into_data).collect()
}

impl<'p> Interpreter<'p> {
    fn require(&mut self, key: &str, condition: &'p Expr) -> Result<(), Error> {
        let value = self.eval(condition)?;
        let mut conditions = Vec::new();
        self.conditions(&value, condition, TermId::TRUE, &mut conditions)?;
        match self.terms.and(conditions) {
            TermId::TRUE => Ok(()),
            TermId::FALSE => {
                let params = self.problem.declarations.iter().zip(&self.globals);
                let read = params.filter(|(declaration, _)| matches!(declaration.body, Body::Param(_)));
                let read = read
                    .filter_map(|(param, value)| Some(format!("{} = {}", param.name.text, value.as_ref()?.describe())));
                let error = Error::new(format!("the requirement \"{key}\" does not hold"));
                Err(self.locate(
                    match super::excerpt(read) {
                        read if read.is_empty() => error,
                        read => error.label(format_args!("false with {read}")),
                    },
                    condition.span,
                ))
            }
            _ => Err(self.not_constant(condition.span, "a requirement").help("it belongs under [constraints]")),
        }
    }

    /// Adds a rule for each binding of the constraint's outer loops, and for each item if it is a list.
    fn constraint(&mut self, name: &Arc<str>, whole: &'p Expr, rules: &mut Rules) -> Result<(), Error> {
        let inner = match &whole.kind {
            Kind::Call(Callee::Builtin(builtin), arguments) if builtin.name == "all" => &arguments[0],
            _ => whole,
        };
        let (clauses, body): (&[Clause], _) = match &inner.kind {
            Kind::Comprehension(comprehension) => (&comprehension.clauses, &comprehension.item),
            _ => (&[], whole),
        };
        let targets = clauses
            .iter()
            .filter_map(|clause| if let Clause::For { target, .. } = clause { Some(target) } else { None });
        let loop_names = targets.flat_map(|target| target.names()).map(|name| name.text.clone());
        // A rule that is one item of a list has its number as a last binding.
        let loop_names = loop_names.chain([ITEM.into()]).collect();
        rules.begin(Site { name: name.clone(), place: self.problem.place(whole.span), loop_names });

        let mut conditions = Vec::new();
        let turn = self.unroll(clauses, true, &mut |interpreter, turn| {
            let value = interpreter.eval(body)?;
            interpreter.conditions(&value, body, turn.kept, &mut conditions).map_err(|error| match &**name {
                "minimize" | "maximize" => error.help(format!("`{name}` belongs under [objective]")),
                _ => error,
            })?;
            let is_flat_list = value.len().is_some_and(|len| len + 1 == conditions.len() as u128);
            for (number, term) in (1..).zip(conditions.drain(..)).filter(|rule| rule.1 != TermId::TRUE) {
                let item = (is_flat_list && Some(number as u128) <= value.len()).then_some(Value::Int(number));
                limits::CONSTRAINTS.check(rules.len() + 1)?;
                rules.push(term, interpreter.locals.iter().map(|local| local.1.clone()).chain(item));
            }
            Ok(())
        })?;
        let defined = self.terms.and(turn.sources_defined);
        if defined != TermId::TRUE {
            rules.push(defined, []);
        }
        Ok(())
    }

    /// Appends, for each boolean in `value`, that it holds if `kept` does.
    fn conditions(&mut self, value: &Value, expr: &Expr, kept: TermId, found: &mut Vec<TermId>) -> Result<(), Error> {
        let condition = match value {
            Value::List(list) => {
                self.spend(list.items.len() as u64)?;
                list.items.iter().try_for_each(|item| self.conditions(item, expr, kept, found))?;
                list.defined
            }
            Value::Filtered(filtered) => {
                for (item, condition) in filtered.items.iter().zip(&filtered.conditions) {
                    let kept = self.terms.and([kept, condition.0]);
                    self.conditions(item, expr, kept, found)?;
                }
                filtered.defined
            }
            Value::Range(low, high) if low > high => TermId::TRUE,
            _ if value.sort() == Some(super::Sort::Bool) => self.truth(value, expr.span)?,
            _ => {
                let error = Error::new(format!("this gives {}, not a condition", value.kind()));
                return Err(self
                    .locate(error.help("a constraint is a boolean, such as `x != y`, or a list of them"), expr.span));
            }
        };
        found.push(if kept == TermId::TRUE { condition } else { self.terms.implies(kept, condition) });
        Ok(())
    }

    fn branch(&mut self, expr: &'p Expr) -> Result<Vec<VarId>, Error> {
        let (value, mut leaves) = (self.eval(expr)?, Vec::new());
        self.flatten_into(&value, expr.span, &mut leaves).map_err(|error| self.locate(error, expr.span))?;
        let variable = |leaf: &Value| match leaf {
            Value::Open(open) if let Term::Var(var) = self.terms[open.term] => Ok(var),
            _ => Err(self.locate(Error::new("`branch` must list variables, not constants or expressions"), expr.span)),
        };
        leaves.iter().map(variable).collect()
    }
}

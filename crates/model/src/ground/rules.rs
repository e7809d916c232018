//! Grounds a whole problem: its requirements, variables, constraints, objective and hints.

use std::sync::Arc;

use super::functions::Builtin;
use super::loops::Turn;
use super::shortcuts::REACH;
use super::{Interpreter, Value, Yield};
use crate::engine::Stop;
use crate::flat::{Hints, Sense, VarId};
use crate::instance::{Goal, Origins, Rules, Site};
use crate::problem::{Body, Statement};
use crate::syntax::ast::{Callee, Clause, Expr, Kind};
use crate::terms::{Term, TermId};
use crate::{Data, Error, Instance, Params, Problem, limits};

const ITEM: &str = "item";

pub(crate) fn instance(problem: &Problem, params: &Params, stop: &Stop) -> Result<Instance, Error> {
    let mut interpreter = Interpreter::new(&problem.0, params, stop);
    let demands = interpreter.ground(&|_| true)?;
    Ok(interpreter.finish(problem, demands))
}

/// What an instance has besides its terms and variables.
pub(super) struct Demands {
    pub rules: Rules,
    pub goal: Option<Goal>,
    pub hints: Hints,
}

/// The items of a constant list.
pub(crate) fn constant_list(problem: &Problem, params: &Params, expr: &Expr, stop: &Stop) -> Result<Vec<Data>, Error> {
    let mut interpreter = Interpreter::new(&problem.0, params, stop);
    let value = interpreter.eval(expr)?;
    let list = interpreter.list(&value, expr.span)?;
    if !list.is_constant() {
        return Err(interpreter.not_constant(expr.span, "the list"));
    }
    list.items.iter().cloned().map(Value::into_data).collect()
}

/// The loops around a condition that must hold in each of their turns, and that condition.
fn outer_loops(whole: &Expr) -> (&[Clause], &Expr) {
    let inner = match &whole.kind {
        Kind::Call(Callee::Builtin(place), arguments) if Builtin::at(*place).signature.name == "all" => &arguments[0],
        _ => whole,
    };
    match &inner.kind {
        Kind::Comprehension(comprehension) => (&comprehension.clauses, &comprehension.item),
        _ => (&[], whole),
    }
}

impl<'p> Interpreter<'p> {
    /// Grounds all of the problem but the requirements and constraints that are not `wanted`.
    pub(super) fn ground(&mut self, wanted: &dyn Fn(&Statement) -> bool) -> Result<Demands, Error> {
        let parsed = self.problem;
        self.require_all(wanted)?;
        for (place, declaration) in parsed.declarations.iter().enumerate() {
            if let Body::Variables(_) = declaration.body {
                self.global(place)?;
            }
        }
        let mut rules = Rules::default();
        self.add_rules(wanted, &mut rules)?;
        let goal =
            parsed.objective.as_ref().map(|(sense, objective)| self.goal(*sense, &objective.expr)).transpose()?;
        let branch = parsed.branch.as_ref().map_or(Ok(Vec::new()), |branch| self.branch(&branch.expr))?;
        Ok(Demands { rules, goal, hints: Hints::new(branch, parsed.pick, parsed.value_order) })
    }

    pub(super) fn finish(self, problem: &Problem, Demands { rules, goal, hints }: Demands) -> Instance {
        let mut constants = self.globals;
        for (constant, declaration) in constants.iter_mut().zip(&self.problem.declarations) {
            constant.take_if(|_| declaration.mentions_variables);
        }
        Instance {
            terms: self.terms,
            strings: self.strings.into_owned(),
            arrays: self.arrays.into_owned(),
            domains: self.domains.into_owned(),
            rules,
            goal,
            hints,
            assumption: None,
            source: Origins { problem: problem.clone(), params: self.params.clone(), constants, stop: self.stop },
        }
    }

    pub(super) fn require_all(&mut self, wanted: &dyn Fn(&Statement) -> bool) -> Result<(), Error> {
        let mut requirements = self.problem.requirements.iter().filter(|requirement| wanted(requirement));
        requirements.try_for_each(|requirement| {
            self.require(&requirement.key, &requirement.expr).map_err(|error| self.locate(error, requirement.expr.span))
        })
    }

    pub(super) fn add_rules(&mut self, wanted: &dyn Fn(&Statement) -> bool, rules: &mut Rules) -> Result<(), Error> {
        for Statement { key, expr, .. } in self.problem.constraints.iter().filter(|constraint| wanted(constraint)) {
            self.constraint(key, expr, rules).map_err(|error| self.locate(error, expr.span))?;
        }
        Ok(())
    }

    fn goal(&mut self, sense: Sense, expr: &'p Expr) -> Result<Goal, Error> {
        let value = self.eval(expr)?;
        let term = self.integer(&value, expr.span)?;
        Ok(Goal { place: self.problem.place(expr.span), term, defined: self.definedness([&value]), sense })
    }

    fn require(&mut self, key: &str, whole: &'p Expr) -> Result<(), Error> {
        let (clauses, body) = outer_loops(whole);
        let mut conditions = Vec::new();
        let mut check = |interpreter: &mut Self, turn: &Turn| {
            if turn.kept == TermId::TRUE && interpreter.quick_truth(body, REACH) == Some(true) {
                return Ok(());
            }
            let value = interpreter.eval(body).map_err(|error| error.note(format!("the requirement is \"{key}\"")))?;
            interpreter.conditions(&value, body, turn.kept, &mut conditions)?;
            match interpreter.terms.and(conditions.drain(..)) {
                TermId::TRUE => Ok(()),
                TermId::FALSE => Err(interpreter.unmet(key, body)),
                _ => Err(interpreter.not_constant(whole.span, "a requirement").help("it belongs under [constraints]")),
            }
        };
        self.unroll(clauses, Yield::Nothing, &mut check).map(drop)
    }

    fn unmet(&self, key: &str, condition: &Expr) -> Error {
        let params = self.problem.declarations.iter().zip(&self.globals);
        let read = params.filter(|(declaration, _)| matches!(declaration.body, Body::Param(_)));
        let read =
            read.filter_map(|(param, value)| Some(format!("{} = {}", param.name.text, value.as_ref()?.describe())));
        let error = Error::new(format!("the requirement \"{key}\" does not hold"));
        let error = match super::excerpt(read) {
            _ if !self.locals.is_empty() => error.label("false"),
            read if read.is_empty() => error,
            read => error.label(format_args!("false with {read}")),
        };
        self.locate(error, condition.span)
    }

    /// Adds a rule for each binding of the constraint's outer loops, and for each item if it is a list.
    fn constraint(&mut self, name: &Arc<str>, whole: &'p Expr, rules: &mut Rules) -> Result<(), Error> {
        let (clauses, body) = outer_loops(whole);
        let targets = clauses
            .iter()
            .filter_map(|clause| if let Clause::For { target, .. } = clause { Some(target) } else { None });
        let loop_names = targets.flat_map(|target| target.names()).map(|name| name.text.clone());
        // A rule that is one item of a list has its number as a last binding.
        let loop_names = loop_names.chain([ITEM.into()]).collect();
        rules.begin(Site { name: name.clone(), place: self.problem.place(whole.span), loop_names });

        let mut conditions = Vec::new();
        let turn = self.unroll(clauses, Yield::Rule, &mut |interpreter, turn| {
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

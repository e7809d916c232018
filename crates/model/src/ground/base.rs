//! Grounds once what doesn't read a param, so that many values of it each cost only the rest.

use std::borrow::Cow;
use std::sync::Arc;

use super::rules::Demands;
use super::{Interpreter, Value};
use crate::engine::Stop;
use crate::flat::{FlatModel, VarId};
use crate::problem::{Body, Statement};
use crate::stack::deep;
use crate::syntax::ast::Kind;
use crate::terms::{Op, Term, TermId, Terms};
use crate::{Domain, Error, Instance, Params, Problem};

/// A problem that is grounded but for the requirements and constraints that read one param, as a sudoku is without
/// its givens.
pub struct Base {
    problem: Problem,
    instance: Instance,
    terms: Arc<Terms>,
    /// The declarations that were worked out, those with variables too.
    globals: Vec<Option<Value>>,
    /// For each declaration, whether it reads the param.
    varies: Vec<bool>,
}

impl Base {
    /// There is none if the variables, the objective or the hints read `param`. The others have the values in `params`.
    pub fn new(problem: &Problem, params: &Params, param: &str, stop: &Stop) -> Result<Option<Self>, Error> {
        deep(|| {
            problem.param(param)?;
            let parsed = &*problem.0;
            let varies = parsed.dependents(parsed.namespace.values[param]);
            let mut declarations = parsed.declarations.iter().zip(&varies);
            let mut aims = parsed.objective.iter().map(|objective| &objective.1).chain(&parsed.branch);
            if declarations.any(|(declaration, &varies)| varies && matches!(declaration.body, Body::Variables(_)))
                || aims.any(|aim| reads(aim, &varies))
            {
                return Ok(None);
            }
            let mut interpreter = Interpreter::new(parsed, params, stop);
            let demands = interpreter.ground(&|statement| !reads(statement, &varies))?;
            for expr in parsed.views.iter().flat_map(|view| view.extras.iter().flatten().chain([&view.value])) {
                if let Kind::Global(place) = expr.kind
                    && !varies[place]
                {
                    // A fault here is reported when a solution is shown.
                    _ = interpreter.eval_or_defer(expr);
                }
            }
            let terms = Arc::new(std::mem::take(&mut interpreter.terms));
            interpreter.terms = Terms::continuing(&terms, 0);
            let globals = interpreter.globals.clone();
            Ok(Some(Self {
                problem: problem.clone(),
                instance: interpreter.finish(problem, demands),
                terms,
                globals,
                varies,
            }))
        })
    }

    /// The problem without what reads the param.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// The whole problem, for params that differ from the base's only in the one. Its own rules come last.
    pub fn complete(&self, params: &Params, stop: &Stop) -> Result<Instance, Error> {
        deep(|| {
            let Instance { strings, arrays, domains, rules, goal, hints, .. } = &self.instance;
            let room = domains.len() / 2;
            let mut interpreter = Interpreter {
                strings: Cow::Borrowed(strings),
                arrays: Cow::Borrowed(arrays),
                domains: Cow::Borrowed(domains),
                globals: self.globals.clone(),
                ..Interpreter::with_terms(&self.problem.0, params, stop, Terms::continuing(&self.terms, room))
            };
            let (is_left, mut rules) = (|statement: &Statement| reads(statement, &self.varies), rules.with_room(room));
            interpreter.require_all(&is_left)?;
            interpreter.add_rules(&is_left, &mut rules)?;
            Ok(interpreter.finish(&self.problem, Demands { rules, goal: goal.clone(), hints: hints.clone() }))
        })
    }

    /// Given the base's `flat` model, that of a `whole` problem whose own rules only take some values from variables.
    pub fn narrow(&self, flat: &FlatModel, whole: &Instance) -> Option<FlatModel> {
        deep(|| {
            let mut narrowed = flat.clone();
            let mut pending = whole.rules.terms[self.instance.rules.len()..].to_vec();
            while let Some(rule) = pending.pop() {
                if let Term::Apply(Op::And, parts) = &whole.terms[rule] {
                    pending.extend(parts);
                    continue;
                }
                let (var, allowed) = restriction(&whole.terms, rule)?;
                let domain = &mut narrowed.variables[var.index()].domain;
                *domain = domain.intersect(&allowed);
                if domain.is_empty() {
                    return None;
                }
            }
            Some(narrowed)
        })
    }
}

fn reads(statement: &Statement, varies: &[bool]) -> bool {
    statement.uses.iter().any(|&used| varies[used])
}

/// The values that a condition allows, if it plainly tests one variable.
fn restriction(terms: &Terms, condition: TermId) -> Option<(VarId, Domain)> {
    let (op, operands) = match &terms[condition] {
        Term::Var(var) => return Some((*var, Domain::single(1))),
        Term::Apply(op, operands) => (op, operands),
        _ => return None,
    };
    match (op, &terms[*operands.first()?], operands.get(1).map(|&second| &terms[second])) {
        (Op::Not, ..) => restriction(terms, operands[0]).map(|(var, allowed)| (var, allowed.complement())),
        (Op::In(set), &Term::Var(var), _) => Some((var, Domain::clone(set))),
        (Op::Eq, &Term::Var(var), Some(&Term::Const(value))) | (Op::Eq, &Term::Const(value), Some(&Term::Var(var))) => {
            Some((var, Domain::single(value)))
        }
        (Op::Le, &Term::Var(var), Some(&Term::Const(most))) => Some((var, Domain::range(i64::MIN, most))),
        (Op::Le, &Term::Const(least), Some(&Term::Var(var))) => Some((var, Domain::range(least, i64::MAX))),
        _ => None,
    }
}

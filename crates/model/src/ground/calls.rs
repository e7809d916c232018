//! Calls of built-in functions and of the problem's own, which are remembered when they were costly.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::functions::{Arguments, Builtin, Shortcut};
use super::{Interpreter, Value};
use crate::Error;
use crate::problem::{Body, Parsed};
use crate::syntax::ast::{Callee, Expr, Span};

/// A call that took fewer steps is cheaper to repeat than to remember.
const WORTH_REMEMBERING: u64 = 24;

type Values = SmallVec<[Value; 3]>;

/// A call of a function of `[define]`. Lists are told apart by identity, which needs no walk and respects their index.
pub(super) struct Call {
    function: usize,
    arguments: Values,
}

impl Call {
    pub fn is_constant(&self, problem: &Parsed) -> bool {
        !problem.declarations[self.function].mentions_variables
            && self.arguments.iter().all(|value| value.is_constant() && value.sort().is_some())
    }
}

/// Where a value that is no scalar lives.
fn address(value: &Value) -> Option<usize> {
    match value {
        Value::List(list) => Some(Arc::as_ptr(list).addr()),
        Value::Table(table) => Some(Arc::as_ptr(table).addr()),
        Value::Filtered(filtered) => Some(Arc::as_ptr(filtered).addr()),
        Value::Failed(error) => Some(Arc::as_ptr(error).addr()),
        _ => None,
    }
}

impl PartialEq for Call {
    fn eq(&self, other: &Self) -> bool {
        let identical = |(a, b): (&Value, &Value)| match (a, b) {
            (Value::Range(a, b), Value::Range(c, d)) => (a, b) == (c, d),
            _ => address(a) == address(b) && (address(a).is_some() || (a.sort() == b.sort() && a == b)),
        };
        self.function == other.function && self.arguments.iter().zip(&other.arguments).all(identical)
    }
}

impl Eq for Call {}

impl Hash for Call {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.function.hash(state);
        for argument in &self.arguments {
            match (argument, address(argument)) {
                (_, Some(address)) => address.hash(state),
                (Value::Range(low, high), _) => (low, high).hash(state),
                _ => argument.hash(state),
            }
        }
    }
}

impl<'p> Interpreter<'p> {
    #[inline(never)]
    pub(super) fn call(&mut self, callee: &'p Callee, arguments: &'p [Expr], span: Span) -> Result<Value, Error> {
        match callee {
            Callee::Named(name) => Err(Error::new(format!("there is no function `{}`", name.text))),
            Callee::Builtin(place) => {
                let (builtin, mut values) = (Builtin::at(*place), Values::new());
                for argument in arguments {
                    values.push(self.eval(argument)?);
                }
                let result = (builtin.run)(
                    self,
                    &Arguments { name: builtin.signature.name, values: &values, exprs: arguments },
                )?;
                if builtin.shortcut == Some(Shortcut::Len) {
                    return Ok(result);
                }
                let defined = self.definedness(&values);
                self.provided(defined, result, span)
            }
            Callee::Defined(function) => {
                let arguments =
                    arguments.iter().map(|argument| self.eval_or_defer(argument)).collect::<Result<_, _>>()?;
                self.call_defined(Call { function: *function, arguments })
            }
        }
    }

    fn call_defined(&mut self, call: Call) -> Result<Value, Error> {
        if let Some(value) = self.calls.get(&call) {
            return Ok(value.clone());
        }
        let Body::Function(names, body) = &self.problem.declarations[call.function].body else {
            unreachable!("only functions resolve to `Callee::Defined`");
        };
        let (outer_base, steps) = (self.base, self.steps);
        self.base = self.locals.len();
        self.locals.extend(names.iter().map(|name| &*name.text).zip(call.arguments.iter().cloned()));
        let value = self.eval(body)?;
        self.locals.truncate(self.base);
        self.base = outer_base;
        // A list that only this call holds can never be passed again.
        let may_recur = |value: &Value| !matches!(value, Value::List(list) if Arc::strong_count(list) == 1);
        if self.steps - steps >= WORTH_REMEMBERING && call.arguments.iter().all(may_recur) {
            self.calls.insert(call, value.clone());
        }
        Ok(value)
    }
}

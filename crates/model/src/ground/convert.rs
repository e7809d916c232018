//! Takes values for what an operation needs, or says why they aren't that, and keeps track of undefinedness.

use std::sync::Arc;

use super::{Interpreter, List, Open, Sort, Value};
use crate::syntax::ast::Span;
use crate::terms::{Term, TermId};
use crate::{Error, limits};

impl Interpreter<'_> {
    /// The fault for the value at `span` being something other than `wanted`.
    #[cold]
    pub(super) fn mismatch(&self, value: &Value, span: Span, wanted: &str) -> Error {
        let mut error = match value {
            Value::Failed(error) => return Error::clone(error),
            Value::Filtered(filtered) => {
                let error =
                    Error::new("a filter may depend on variables only in sum, count, all, any or a whole constraint");
                return self.locate(
                    error.help(
                        "write `count(condition for ...)` for a length, or keep every item with a stand-in that changes \
                         nothing, as in `product(e if condition else 1 for ...)`",
                    ),
                    filtered.span,
                );
            }
            _ => Error::new(format!("{wanted} is needed, but {} is {}", self.quote(span), value.kind())),
        };
        if value.is_constant() && self.problem.place(span).text() != value.describe() {
            error = error.label(format_args!("this is {}", value.describe()));
        }
        match (wanted, value.sort()) {
            ("a boolean", Some(Sort::Int)) => {
                error = error.help("an integer is no condition: compare it, as in `x != 0`")
            }
            ("a boolean", None) if value.is_list() => error = error.help("write `all(...)` or `any(...)` around it"),
            ("an integer", Some(Sort::Text)) => error = error.help("`int(s)` reads the number in a constant string"),
            _ => {}
        }
        self.locate(error, span)
    }

    /// The fault for the value at `span` depending on variables.
    #[cold]
    pub fn not_constant(&self, span: Span, what: &str) -> Error {
        self.locate(
            Error::new(format!("{what} must be constant, but {} depends on a variable", self.quote(span))),
            span,
        )
    }

    /// The number that stands for `text` in terms.
    pub(super) fn code(&mut self, text: &Arc<str>) -> i64 {
        let known = self.strings.get_index_of(text);
        known.unwrap_or_else(|| self.strings.to_mut().insert_full(text.clone()).0) as i64
    }

    /// The constant that `code` stands for.
    #[inline]
    pub fn decode(&self, code: i64, sort: Sort) -> Value {
        match sort {
            Sort::Int => Value::Int(code),
            Sort::Bool => Value::Bool(code != 0),
            Sort::Text => Value::Text(self.strings[code as usize].clone()),
        }
    }

    /// The number for a constant scalar.
    pub(super) fn encode(&mut self, value: &Value) -> Option<i64> {
        if let Value::Text(text) = value { Some(self.code(text)) } else { value.as_int() }
    }

    /// The value that a term is.
    pub(super) fn value_of(&self, term: TermId, sort: Sort) -> Result<Value, Error> {
        limits::EXPANDED_NESTING.check(self.terms.depth(term))?;
        Ok(match self.terms[term] {
            Term::Const(code) => self.decode(code, sort),
            _ => Value::Open(Open { term, defined: TermId::TRUE, sort }),
        })
    }

    pub(super) fn boolean(&self, term: TermId) -> Result<Value, Error> {
        self.value_of(term, Sort::Bool)
    }

    /// The term of any scalar, defined or not.
    pub(super) fn scalar(&mut self, value: &Value, span: Span) -> Result<TermId, Error> {
        match (value, self.encode(value)) {
            (Value::Open(open), _) => Ok(open.term),
            (_, Some(code)) => Ok(self.terms.constant(code)),
            _ => Err(self.mismatch(value, span, "a single value")),
        }
    }

    /// The term of an integer or a boolean, defined or not.
    pub(super) fn integer(&mut self, value: &Value, span: Span) -> Result<TermId, Error> {
        match value.sort() {
            Some(Sort::Int | Sort::Bool) => self.scalar(value, span),
            _ => Err(self.mismatch(value, span, "an integer")),
        }
    }

    pub(super) fn truth(&self, value: &Value, span: Span) -> Result<TermId, Error> {
        match value {
            Value::Bool(truth) => Ok(TermId::truth(*truth)),
            Value::Open(Open { term, sort: Sort::Bool, .. }) => Ok(*term),
            _ => Err(self.mismatch(value, span, "a boolean")),
        }
    }

    pub(super) fn constant_int(&self, value: &Value, span: Span, what: &str) -> Result<i64, Error> {
        value.as_int().ok_or_else(|| match value {
            Value::Open(_) => self.not_constant(span, what),
            _ => self.mismatch(value, span, "an integer"),
        })
    }

    pub(super) fn constant_text(&self, value: &Value, span: Span) -> Result<Arc<str>, Error> {
        match value {
            Value::Text(text) => Ok(text.clone()),
            Value::Open(_) => Err(self.not_constant(span, "the text")),
            _ => Err(self.mismatch(value, span, "a string")),
        }
    }

    /// A list, a range's items or a table's keys.
    pub(super) fn list(&mut self, value: &Value, span: Span) -> Result<Arc<List>, Error> {
        let items = match value {
            Value::List(list) => return Ok(list.clone()),
            Value::Range(low, high) => {
                limits::LIST_ITEMS.check(value.len().unwrap_or_default()).map_err(|error| self.locate(error, span))?;
                self.heed_stop(value.len().unwrap_or_default() as u64)?;
                (*low..=*high).map(Value::Int).collect()
            }
            Value::Table(table) => table.keys().cloned().map(Value::Text).collect(),
            Value::Text(_) => {
                return Err(self
                    .mismatch(value, span, "a list")
                    .help("`chars(s)`, `words(s)` and `lines(s)` split a string"));
            }
            _ => return Err(self.mismatch(value, span, "a list")),
        };
        self.new_list(items).map(Arc::new)
    }

    pub(super) fn new_list(&mut self, items: Vec<Value>) -> Result<List, Error> {
        self.spend(items.len() as u64)?;
        List::new(items)
    }

    pub(super) fn list_of(&mut self, items: Vec<Value>) -> Result<Value, Error> {
        self.new_list(items).map(Value::from)
    }

    /// Appends the scalars of `value`, at any depth.
    pub(super) fn flatten_into(&mut self, value: &Value, span: Span, leaves: &mut Vec<Value>) -> Result<(), Error> {
        if let Value::Filtered(_) | Value::Failed(_) = value {
            return Err(self.mismatch(value, span, "a list"));
        }
        if !value.is_list() {
            leaves.push(value.clone());
            return Ok(());
        }
        limits::LIST_ITEMS.check(leaves.len() as u128 + value.len().unwrap_or_default())?;
        let list = self.list(value, span)?;
        self.spend(list.items.len() as u64)?;
        leaves.reserve(list.leaves as usize);
        for item in &list.items {
            if item.sort().is_some() { leaves.push(item.clone()) } else { self.flatten_into(item, span, leaves)? }
        }
        Ok(())
    }

    /// The scalars of a list, at any depth.
    pub(super) fn flattened(&mut self, value: &Value, span: Span) -> Result<Vec<Value>, Error> {
        let (list, mut leaves) = (Value::List(self.list(value, span)?), Vec::new());
        self.flatten_into(&list, span, &mut leaves)?;
        Ok(leaves)
    }

    /// When all of `values`, and all that they hold, are defined.
    pub(super) fn definedness<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> TermId {
        let mut conditions = Vec::new();
        for value in values.into_iter().filter(|value| !value.is_total()) {
            match value {
                Value::Open(open) => conditions.push(open.defined),
                Value::List(list) => conditions.extend([list.defined, self.definedness(&list.items)]),
                Value::Table(table) => conditions.push(self.definedness(table.values())),
                Value::Filtered(filtered) => {
                    conditions.push(filtered.defined);
                    for (item, &(kept, _)) in filtered.items.iter().zip(&filtered.conditions) {
                        let defined = self.definedness([item]);
                        conditions.push(self.terms.implies(kept, defined));
                    }
                }
                _ => {}
            }
        }
        self.terms.and(conditions)
    }

    /// `value` where `condition` holds, and elsewhere undefined or, for a boolean, false.
    #[inline]
    pub(super) fn provided(&mut self, condition: TermId, value: Value, span: Span) -> Result<Value, Error> {
        if condition == TermId::TRUE { Ok(value) } else { self.restrict(condition, value, span) }
    }

    fn restrict(&mut self, condition: TermId, value: Value, span: Span) -> Result<Value, Error> {
        limits::EXPANDED_NESTING.check(self.terms.depth(condition))?;
        match (&value, value.sort()) {
            (_, Some(Sort::Bool)) => {
                let truth = self.truth(&value, span)?;
                let both = self.terms.and([condition, truth]);
                self.boolean(both)
            }
            (_, Some(sort)) => {
                let defined = self.definedness([&value]);
                Ok(Value::Open(Open {
                    term: self.scalar(&value, span)?,
                    defined: self.terms.and([condition, defined]),
                    sort,
                }))
            }
            (Value::Table(table), _) => {
                let mut table = indexmap::IndexMap::clone(table);
                for entry in table.values_mut() {
                    *entry = self.restrict(condition, entry.clone(), span)?;
                }
                Ok(Value::Table(Arc::new(table)))
            }
            _ => {
                let mut list = Arc::unwrap_or_clone(self.list(&value, span)?);
                self.spend(list.items.len() as u64)?;
                list.defined = self.terms.and([condition, list.defined]);
                Ok(list.into())
            }
        }
    }
}

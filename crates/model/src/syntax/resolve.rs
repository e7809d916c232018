//! Turns names into slots, once, so that grounding never looks one up.

use std::sync::Arc;

use indexmap::IndexMap;

use super::ast::{Callee, Clause, Expr, Kind, Name, Span};
use super::{Signature, habits};
use crate::{Error, Source, counted};

/// The names that a problem declares, each with its place among the declarations.
#[derive(Clone, Debug, Default)]
pub(crate) struct Namespace {
    pub values: IndexMap<Arc<str>, usize>,
    /// With the number of arguments.
    pub functions: IndexMap<Arc<str>, (usize, usize)>,
    pub builtins: Vec<Signature>,
    /// How many [`Kind::Invariant`]s there are.
    pub invariants: usize,
}

impl Namespace {
    fn builtin(&self, name: &str) -> Option<(usize, &Signature)> {
        self.builtins.iter().enumerate().find(|(_, builtin)| builtin.name == name)
    }
}

/// The lowest slot that an expression reads, if it reads none.
const NO_SLOT: usize = usize::MAX;

pub(crate) struct Resolver<'a> {
    namespace: &'a mut Namespace,
    sources: &'a [Source],
    locals: Vec<Arc<str>>,
    /// The declarations that the expressions so far have used.
    pub uses: Vec<usize>,
}

impl<'a> Resolver<'a> {
    pub fn new(namespace: &'a mut Namespace, sources: &'a [Source]) -> Self {
        Self { namespace, sources, locals: Vec::new(), uses: Vec::new() }
    }

    /// Gives each of `names` the next slot.
    pub fn bind<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) -> Result<(), Error> {
        let outer = self.locals.len();
        for name in names {
            if &*name.text != "_" && self.locals[outer..].contains(&name.text) {
                return Err(self.fault(name.span, format!("`{}` is bound twice", name.text)));
            }
            self.locals.push(name.text.clone());
        }
        Ok(())
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.locals.iter().any(|local| &**local == name)
    }

    pub fn is_declared(&self, name: &str) -> bool {
        self.namespace.values.contains_key(name)
    }

    /// The number of slots in use.
    pub fn scope(&self) -> usize {
        self.locals.len()
    }

    /// Ends the scope of the names that were bound since [`Self::scope`] gave `scope`.
    pub fn leave(&mut self, scope: usize) {
        self.locals.truncate(scope);
    }

    pub fn resolve(&mut self, expr: &mut Expr) -> Result<(), Error> {
        self.visit(expr).map(drop)
    }

    /// Resolves the clauses of a comprehension and leaves their names in scope. Returns the lowest slot read.
    pub fn enter_loops(&mut self, clauses: &mut [Clause]) -> Result<usize, Error> {
        let mut lowest = NO_SLOT;
        for clause in clauses {
            lowest = lowest.min(match clause {
                Clause::If(condition) => self.visit(condition)?,
                Clause::For { target, source } => {
                    let read = self.visit(source)?;
                    self.bind(target.names())?;
                    read
                }
            });
        }
        Ok(lowest)
    }

    fn fault(&self, span: Span, message: impl Into<String>) -> Error {
        Error::new(message).at(span.place(self.sources))
    }

    /// Resolves `expr`, and returns the lowest slot that it reads.
    fn visit(&mut self, expr: &mut Expr) -> Result<usize, Error> {
        let (span, outer) = (expr.span, self.locals.len());
        let mut lowest = NO_SLOT;
        match &mut expr.kind {
            Kind::Name(name) => {
                expr.kind = self.value(name, span)?;
                return Ok(if let Kind::Local(slot) = expr.kind { slot } else { NO_SLOT });
            }
            Kind::Comprehension(comprehension) => {
                lowest = self.enter_loops(&mut comprehension.clauses)?.min(self.visit(&mut comprehension.item)?);
                self.leave(outer);
            }
            Kind::Call(callee, arguments) => {
                if let Callee::Named(name) = callee {
                    *callee = self.function(name, arguments.len(), span)?;
                }
            }
            _ => {}
        }
        for operand in expr.operands_mut() {
            lowest = lowest.min(self.visit(operand)?);
        }
        let is_costly = matches!(expr.kind, Kind::Call(..) | Kind::Comprehension(_) | Kind::List(_));
        if is_costly && outer > 0 && lowest >= outer {
            let inner = Expr { kind: std::mem::replace(&mut expr.kind, Kind::Int(0)), span };
            expr.kind = Kind::Invariant(self.namespace.invariants, Box::new(inner));
            self.namespace.invariants += 1;
        }
        Ok(lowest)
    }

    fn value(&mut self, name: &str, span: Span) -> Result<Kind, Error> {
        if let Some(slot) = self.locals.iter().rposition(|local| &**local == name && name != "_") {
            return Ok(Kind::Local(slot));
        }
        if let Some(&declaration) = self.namespace.values.get(name) {
            self.uses.push(declaration);
            return Ok(Kind::Global(declaration));
        }
        if let Some(message) = habits::name(name) {
            return Err(self.fault(span, message));
        }
        let mut error = self.fault(span, format!("there is no `{name}`"));
        if self.namespace.functions.contains_key(name) || self.namespace.builtin(name).is_some() {
            error = error.note(format!("`{name}(...)` is a function"));
        }
        let known = self.locals.iter().rev().chain(self.namespace.values.keys());
        let fallback = format!("declare it under [params], [define] or [vars], or write `'{name}'` for a string");
        Err(error.help(fallback).suggest(name, known.map(AsRef::as_ref)))
    }

    fn function(&mut self, name: &Name, given: usize, call: Span) -> Result<Callee, Error> {
        let text = &*name.text;
        let (callee, takes) = if let Some(&(declaration, arity)) = self.namespace.functions.get(text) {
            self.uses.push(declaration);
            (Callee::Defined(declaration), (given != arity).then(|| counted(arity, "argument")))
        } else if let Some((place, builtin)) = self.namespace.builtin(text) {
            (Callee::Builtin(place), (!builtin.accepts(given)).then(|| builtin.usage()))
        } else {
            let error = self.fault(name.span, format!("there is no function `{text}`"));
            return Err(match habits::function(text) {
                _ if self.is_local(text) || self.is_declared(text) => {
                    error.help(format!("a subscript is written in square brackets, `{text}[i]`"))
                }
                Some(help) => error.help(help),
                None => {
                    let builtins = self.namespace.builtins.iter().map(|builtin| builtin.name);
                    let builtins = builtins.filter(|builtin| habits::is_slip(text, builtin));
                    error.suggest(text, self.namespace.functions.keys().map(AsRef::as_ref).chain(builtins))
                }
            });
        };
        match takes {
            Some(takes) => {
                Err(self.fault(call, format!("`{text}` takes {takes}, but is given {}", counted(given, "argument"))))
            }
            None => Ok(callee),
        }
    }
}

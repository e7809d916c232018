//! Unrolls loops.

use std::sync::Arc;

use super::shortcuts::REACH;
use super::{Filtered, Interpreter, Value, Yield};
use crate::syntax::ast::{Clause, Comprehension, Expr, Span, Target};
use crate::terms::TermId;
use crate::{Error, limits};

/// What a comprehension has come to know so far.
pub(crate) struct Turn {
    /// When the filters so far keep the item.
    pub kept: TermId,
    /// The last filter that depends on variables.
    filter: Option<Span>,
    /// The turn of the outermost loop.
    outer: usize,
    /// For each list that was iterated and may not exist, that it does or is filtered out.
    pub sources_defined: Vec<TermId>,
}

impl Default for Turn {
    fn default() -> Self {
        Self { kept: TermId::TRUE, filter: None, outer: 0, sources_defined: Vec::new() }
    }
}

type Body<'b, 'p> = &'b mut dyn FnMut(&mut Interpreter<'p>, &Turn) -> Result<(), Error>;

impl<'p> Interpreter<'p> {
    /// Calls `body` for each binding of `clauses`.
    pub fn unroll(&mut self, clauses: &'p [Clause], each: Yield, body: Body<'_, 'p>) -> Result<Turn, Error> {
        self.foresee(clauses, each)?;
        let mut turn = Turn::default();
        self.run_clauses(clauses, true, &mut turn, body)?;
        Ok(turn)
    }

    fn run_clauses(
        &mut self,
        clauses: &'p [Clause],
        outermost: bool,
        turn: &mut Turn,
        body: Body<'_, 'p>,
    ) -> Result<(), Error> {
        match clauses.split_first() {
            None => body(self, turn),
            Some((Clause::If(filter), rest)) => match self.condition(filter)? {
                TermId::FALSE => Ok(()),
                TermId::TRUE => self.run_clauses(rest, false, turn, body),
                condition => {
                    let outer = turn.kept;
                    (turn.kept, turn.filter) = (self.terms.and([outer, condition]), Some(filter.span));
                    self.run_clauses(rest, false, turn, body)?;
                    turn.kept = outer;
                    Ok(())
                }
            },
            Some((Clause::For { target, source }, rest)) => {
                let items = self.iterable(source, turn)?;
                self.depth += 1;
                let done = self.run_loop(target, &items, rest, outermost, turn, body);
                self.depth -= 1;
                done
            }
        }
    }

    fn run_loop(
        &mut self,
        target: &'p Target,
        items: &Value,
        inner: &'p [Clause],
        outermost: bool,
        turn: &mut Turn,
        body: Body<'_, 'p>,
    ) -> Result<(), Error> {
        let (scope, counts) = (self.locals.len(), matches!((items, target), (Value::Range(..), Target::Name(_))));
        for place in 0..items.len().unwrap_or_default() as usize {
            self.spend(1)?;
            match (items, self.locals.get_mut(scope), target) {
                // A plain name keeps its slot from turn to turn.
                (_, Some((_, Value::Int(last))), _) if counts => *last += 1,
                (Value::List(list), Some((_, last)), Target::Name(_)) => match (last, &list.items[place]) {
                    (Value::Text(last), Value::Text(next)) if Arc::ptr_eq(last, next) => {}
                    (last, next) => *last = next.clone(),
                },
                _ => {
                    self.locals.truncate(scope);
                    match items {
                        Value::List(list) => self.bind(target, &list.items[place], turn)?,
                        _ => self.bind(target, &items.item(place), turn)?,
                    }
                }
            }
            if outermost {
                turn.outer = place;
            }
            match inner {
                [] => body(self, turn)?,
                [Clause::If(filter), rest @ ..] if let Some(holds) = self.quick_truth(filter, REACH) => {
                    self.steps += 1;
                    if holds {
                        self.run_clauses(rest, false, turn, body)?;
                    }
                }
                _ => self.run_clauses(inner, false, turn, body)?,
            }
        }
        self.locals.truncate(scope);
        Ok(())
    }

    fn iterable(&mut self, source: &'p Expr, turn: &mut Turn) -> Result<Value, Error> {
        let value = self.eval(source)?;
        if let Value::Range(..) = value {
            limits::STEPS.check(value.len().unwrap_or_default()).map_err(|error| self.locate(error, source.span))?;
            return Ok(value);
        }
        let list = self.list(&value, source.span).map_err(|error| match value {
            Value::Int(_) => error.help("to count up to n, write `for i in 1..n`"),
            _ => error,
        })?;
        self.needs(list.defined, turn);
        Ok(Value::List(list))
    }

    fn needs(&mut self, defined: TermId, turn: &mut Turn) {
        if defined != TermId::TRUE {
            turn.sources_defined.push(self.terms.implies(turn.kept, defined));
        }
    }

    #[inline(always)]
    pub(super) fn bind(&mut self, target: &'p Target, value: &Value, turn: &mut Turn) -> Result<(), Error> {
        match target {
            Target::Ignore => {}
            Target::Name(name) => self.locals.push((&name.text, value.clone())),
            Target::Unpack(parts, span) => self.unpack(parts, *span, value, turn)?,
        }
        Ok(())
    }

    fn unpack(&mut self, parts: &'p [Target], span: Span, value: &Value, turn: &mut Turn) -> Result<(), Error> {
        if value.len() != Some(parts.len() as u128) {
            let found = value.len().map_or(value.kind().to_owned(), |len| format!("a list of {len}"));
            let error = Error::new(format!("{found} cannot be unpacked into {} parts", parts.len()));
            return Err(self.locate(error.label(format_args!("the item is {}", value.describe())), span));
        }
        let Value::List(list) = value else {
            return parts.iter().enumerate().try_for_each(|(place, part)| self.bind(part, &value.item(place), turn));
        };
        self.needs(list.defined, turn);
        parts.iter().zip(&list.items).try_for_each(|(part, item)| self.bind(part, item, turn))
    }

    /// Gives the next slot a value.
    pub fn push_local(&mut self, name: &'p str, value: Value) {
        self.locals.push((name, value));
    }

    /// The locals of all frames.
    pub fn locals(&self) -> &[(&'p str, Value)] {
        &self.locals
    }

    /// Starts afresh with `locals` in the first slots.
    pub fn set_locals(&mut self, locals: &[(&'p str, Value)]) {
        self.locals.clear();
        self.locals.extend_from_slice(locals);
        (self.base, self.depth) = (0, 0);
    }

    #[inline(never)]
    pub(super) fn comprehension(&mut self, comprehension: &'p Comprehension) -> Result<Value, Error> {
        let (mut items, mut conditions, mut leaves) = (Vec::new(), Vec::new(), 0);
        let keeps_turns = self.is_partial();
        let turn = self.unroll(
            &comprehension.clauses,
            Yield::Items(comprehension.item.least_items()),
            &mut |interpreter, turn| {
                let item = interpreter.item(&comprehension.item)?;
                leaves += item.leaves();
                limits::LIST_ITEMS.check(leaves)?;
                if turn.filter.is_some() || keeps_turns {
                    conditions.resize(items.len(), (TermId::TRUE, 0));
                    conditions.push((turn.kept, turn.outer));
                }
                items.push(item);
                Ok(())
            },
        )?;
        let defined = self.terms.and(turn.sources_defined);
        if let Some(span) = turn.filter {
            conditions.resize(items.len(), (TermId::TRUE, 0));
            return Ok(Value::Filtered(Arc::new(Filtered { items, conditions, defined, span })));
        }
        items.shrink_to_fit();
        let mut list = super::List::new(items)?;
        list.defined = defined;
        Ok(list.into())
    }
}

//! Comparisons and membership, of scalars and of lists.

use std::sync::Arc;

use itertools::Itertools;
use smallvec::SmallVec;

use super::{Interpreter, List, Open, Reading, Sort, Value, excerpt};
use crate::syntax::ast::{Comparison, Expr, Span};
use crate::terms::{Global, Op, Term, TermId};
use crate::{Domain, Error, VarArray};

/// A table with this many cells is read once for all constraints, which then share its rows.
const SHARED_TABLE: u64 = 16;

/// A value, and the place that messages blame for it.
pub(super) type Operand<'v> = (&'v Value, Span);

impl<'p> Interpreter<'p> {
    #[inline(never)]
    pub(super) fn comparisons(&mut self, first: &'p Expr, rest: &'p [(Comparison, Expr)]) -> Result<Value, Error> {
        let (mut left, mut span) = (self.eval(first)?, first.span);
        let mut links = SmallVec::<[TermId; 4]>::new();
        for (comparison, operand) in rest {
            let right = self.eval(operand)?;
            match self.compare(*comparison, (&left, span), (&right, operand.span))? {
                TermId::FALSE => return Ok(Value::Bool(false)),
                TermId::TRUE => {}
                link => links.push(link),
            }
            (left, span) = (right, operand.span);
        }
        let all = match links[..] {
            [] => return Ok(Value::Bool(true)),
            [only] => only,
            _ => self.terms.and(links),
        };
        self.boolean(all)
    }

    #[inline]
    fn compare(&mut self, comparison: Comparison, left: Operand<'_>, right: Operand<'_>) -> Result<TermId, Error> {
        use Comparison::{Eq, Ge, Gt, In, Le, Lt, Ne, NotIn};
        let holds = match comparison {
            Eq | Ne => self.equality(left, right)?,
            Lt | Le => self.order(left, right, comparison == Lt)?,
            Gt | Ge => self.order(right, left, comparison == Gt)?,
            In | NotIn => self.membership(left, right)?,
        };
        let holds = if let Ne | NotIn = comparison { self.terms.not(holds) } else { holds };
        // A table stands for its keys, which are always defined.
        if left.0.is_total() && (right.0.is_total() || matches!(right.0, Value::Table(_))) {
            return Ok(holds);
        }
        let defined = self.definedness([left.0, right.0]);
        Ok(self.terms.and([defined, holds]))
    }

    /// That two values are equal, defined or not, where a string that is surely a typo is a fault.
    #[inline]
    pub(super) fn equality(&mut self, left: Operand<'_>, right: Operand<'_>) -> Result<TermId, Error> {
        self.check_spelling(std::slice::from_ref(left.0), right)?;
        self.check_spelling(std::slice::from_ref(right.0), left)?;
        self.same(left, right)
    }

    /// That two values are equal, defined or not.
    pub(super) fn same(&mut self, left: Operand<'_>, right: Operand<'_>) -> Result<TermId, Error> {
        if left.0.is_constant() && right.0.is_constant() {
            check_digits(left.0, right.0)?;
            self.spend(left.0.leaves().min(right.0.leaves()) - 1)?;
            return Ok(TermId::truth(left.0 == right.0));
        }
        if left.0.is_list() && right.0.is_list() {
            let (a, b) = self.lists_of_one_length(left, right)?;
            let pairs = a.items.iter().zip(&b.items);
            let equalities: Vec<_> = pairs.map(|(a, b)| self.equality((a, left.1), (b, right.1))).try_collect()?;
            return Ok(self.terms.and(equalities));
        }
        self.check_comparable(left, right)?;
        let (a, b) = (self.scalar(left.0, left.1)?, self.scalar(right.0, right.1)?);
        Ok(self.terms.equal(a, b))
    }

    pub(super) fn check_comparable(&self, left: Operand<'_>, right: Operand<'_>) -> Result<(), Error> {
        match (left.0, right.0, left.0.sort().zip(right.0.sort())) {
            (_, _, Some((a, b))) if (a == Sort::Text) == (b == Sort::Text) => Ok(()),
            (odd @ (Value::Filtered(_) | Value::Failed(_)), _, _)
            | (_, odd @ (Value::Filtered(_) | Value::Failed(_)), _) => Err(self.mismatch(odd, left.1, "a list")),
            (a, b, _) => {
                let error = Error::new(format!("{} is compared with {}", a.kind(), b.kind()));
                Err(match b {
                    Value::Range(..) if !a.is_list() => {
                        error.help("to test for a range, write `x in 1..n`, with no brackets")
                    }
                    _ => error,
                })
            }
        }
    }

    fn lists_of_one_length(&mut self, left: Operand<'_>, right: Operand<'_>) -> Result<(Arc<List>, Arc<List>), Error> {
        match (left.0.len(), right.0.len()) {
            (Some(a), Some(b)) if a != b => Err(Error::new(format!("lists of {a} and {b} items are compared"))),
            _ => {
                self.spend(left.0.leaves())?;
                Ok((self.list(left.0, left.1)?, self.list(right.0, right.1)?))
            }
        }
    }

    /// The arrays of the variables that a string may be, unless it may also be something else.
    fn arrays_behind(&self, term: TermId) -> Option<SmallVec<[&VarArray; 1]>> {
        let array =
            |&term: &TermId| if let Term::Var(var) = self.terms[term] { Some(self.array_of(var)) } else { None };
        match &self.terms[term] {
            Term::Apply(Op::Element, operands) => operands[1..].iter().map(array).collect(),
            _ => [term].iter().map(array).collect(),
        }
    }

    /// Fails if `text` is a constant string and `items` are variables whose arrays never hold it.
    #[inline]
    pub(super) fn check_spelling(&self, items: &[Value], (text, span): Operand<'_>) -> Result<(), Error> {
        let (Value::Text(text), Reading::Declaring) = (text, &self.reading) else { return Ok(()) };
        let code = self.strings.get_index_of(text);
        let mut suspect = None;
        for item in items {
            let Value::Open(open) = item else { return Ok(()) };
            let Some(arrays) = self.arrays_behind(open.term).filter(|_| open.sort == Sort::Text) else { return Ok(()) };
            if arrays.iter().any(|array| code.is_some_and(|code| array.vocabulary.contains(code as i64))) {
                return Ok(());
            }
            suspect = suspect.or(arrays.first().copied());
        }
        suspect.map_or(Ok(()), |array| {
            let words = || array.vocabulary.values().map(|code| &*self.strings[code as usize]);
            let error = Error::new(format!("the domain of `{}` doesn't hold '{text}'", array.name))
                .note(format!("it holds {}", excerpt(words().map(|word| format!("'{word}'")))));
            Err(self.locate(error.suggest(text, words()), span))
        })
    }

    /// That `left` is less than `right` or, unless `strict`, equal to it; defined or not.
    pub(super) fn order(&mut self, left: Operand<'_>, right: Operand<'_>, strict: bool) -> Result<TermId, Error> {
        if let (Some(a), Some(b)) = (left.0.as_int(), right.0.as_int()) {
            return Ok(TermId::truth(if strict { a < b } else { a <= b }));
        }
        if left.0.is_list() && right.0.is_list() {
            if left.0.is_constant() && right.0.is_constant() {
                let order = self.constant_order(left, right, false)?;
                return Ok(TermId::truth(if strict { order.is_lt() } else { order.is_le() }));
            }
            let mut sides = [Vec::new(), Vec::new()];
            self.pair_leaves(left, right, &mut sides)?;
            return Ok(self.terms.global(Global::Lexicographic { strict }, &[&sides[0], &sides[1]]));
        }
        let (a, b) = self.ordered_pair(left, right)?;
        Ok(if strict { self.terms.less(a, b) } else { self.terms.at_most(a, b) })
    }

    fn ordered_pair(&mut self, left: Operand<'_>, right: Operand<'_>) -> Result<(TermId, TermId), Error> {
        self.check_comparable(left, right)?;
        if left.0.sort() == Some(Sort::Text) {
            return Err(Error::new("strings have no order: they compare with `==`, `!=` and `in` only"));
        }
        Ok((self.integer(left.0, left.1)?, self.integer(right.0, right.1)?))
    }

    fn pair_leaves(
        &mut self,
        left: Operand<'_>,
        right: Operand<'_>,
        sides: &mut [Vec<TermId>; 2],
    ) -> Result<(), Error> {
        if left.0.is_list() && right.0.is_list() {
            let (a, b) = self.lists_of_one_length(left, right)?;
            return a
                .items
                .iter()
                .zip(&b.items)
                .try_for_each(|(a, b)| self.pair_leaves((a, left.1), (b, right.1), sides));
        }
        let (a, b) = self.ordered_pair(left, right)?;
        sides[0].push(a);
        sides[1].push(b);
        Ok(())
    }

    /// The order of two constants. Only `sorted` orders strings.
    pub(super) fn constant_order(
        &mut self,
        left: Operand<'_>,
        right: Operand<'_>,
        strings: bool,
    ) -> Result<std::cmp::Ordering, Error> {
        self.spend(1)?;
        match (left.0, right.0, left.0.len().zip(right.0.len())) {
            (Value::Text(a), Value::Text(b), _) if strings => Ok(a.cmp(b)),
            (a, b, Some((a_len, b_len))) => {
                for place in 0..usize::try_from(a_len.min(b_len)).unwrap_or(usize::MAX) {
                    let order = self.constant_order((&a.item(place), left.1), (&b.item(place), right.1), strings)?;
                    if order.is_ne() {
                        return Ok(order);
                    }
                }
                Ok(a_len.cmp(&b_len))
            }
            (a, b, None) => match a.as_int().zip(b.as_int()) {
                Some((a, b)) => Ok(a.cmp(&b)),
                None => self.ordered_pair(left, right).map(|_| std::cmp::Ordering::Equal),
            },
        }
    }

    fn membership(&mut self, item: Operand<'_>, (collection, span): Operand<'_>) -> Result<TermId, Error> {
        match (item.0, collection) {
            (Value::Open(_), Value::Range(low, high)) => {
                let term = self.integer(item.0, item.1)?;
                return Ok(self.terms.member(term, Domain::range(*low, *high)));
            }
            (value, Value::Range(low, high)) if value.is_constant() => {
                check_digits(value, &Value::Int(*low))?;
                return Ok(TermId::truth(value.as_int().is_some_and(|value| (*low..=*high).contains(&value))));
            }
            (Value::Text(key), Value::Table(table)) => return Ok(TermId::truth(table.contains_key(key))),
            _ => {}
        }
        let list = self.list(collection, span)?;
        if list.is_constant() && item.0.is_constant() {
            if !list.items.iter().any(|member| member.sort() == item.0.sort()) {
                list.items.iter().try_for_each(|member| check_digits(item.0, member))?;
            }
            return Ok(TermId::truth(list.find(item.0).is_some()));
        }
        self.spend(list.leaves)?;
        match item.0 {
            Value::Open(open) if list.is_constant() => {
                let mut codes = Vec::new();
                for member in &list.items {
                    self.check_comparable(item, (member, span))?;
                    if collection.is_list() {
                        self.check_spelling(std::slice::from_ref(item.0), (member, span))?;
                    }
                    codes.extend(self.encode(member));
                }
                Ok(self.terms.member(open.term, codes.into_iter().collect()))
            }
            Value::List(tuple) if list.is_constant() && tuple.leaves > 0 => self.table(item, &list, span),
            _ => {
                self.check_spelling(&list.items, item)?;
                let equalities: Vec<_> =
                    list.items.iter().map(|member| self.same(item, (member, span))).try_collect()?;
                Ok(self.terms.or(equalities))
            }
        }
    }

    fn table(&mut self, tuple: Operand<'_>, rows: &Arc<List>, span: Span) -> Result<TermId, Error> {
        // All rows have the shape of a tuple that they were read for, so the first stands for them.
        let key = Arc::as_ptr(rows).addr();
        let checked = if self.tables.contains_key(&key) { &rows.items[..rows.items.len().min(1)] } else { &rows.items };
        let mut cells = Vec::new();
        checked.iter().try_for_each(|row| self.push_row(tuple, (row, span), &mut cells))?;
        let cells = match rows.leaves {
            ..SHARED_TABLE => cells.into(),
            _ => self.tables.entry(key).or_insert_with(|| (rows.clone(), cells.into())).1.clone(),
        };
        let leaves = self.flattened(tuple.0, tuple.1)?;
        let columns: Vec<TermId> = leaves.iter().map(|leaf| self.scalar(leaf, tuple.1)).try_collect()?;
        Ok(match columns.len() {
            0 => TermId::truth(!rows.items.is_empty()),
            _ => self.terms.global(Global::Table { rows: cells }, &[&columns]),
        })
    }

    /// Appends the cells of a constant `row`, which must have the shape of `tuple`.
    fn push_row(&mut self, tuple: Operand<'_>, row: Operand<'_>, cells: &mut Vec<i64>) -> Result<(), Error> {
        if let (Value::Open(Open { sort: Sort::Int, .. }), Value::Int(cell)) = (tuple.0, row.0) {
            cells.push(*cell);
            return Ok(());
        }
        if tuple.0.is_list() && row.0.is_list() {
            let (a, b) = self.lists_of_one_length(tuple, row)?;
            return a.items.iter().zip(&b.items).try_for_each(|(a, b)| self.push_row((a, tuple.1), (b, row.1), cells));
        }
        self.check_comparable(tuple, row)?;
        cells.extend(self.encode(row.0));
        Ok(())
    }
}

/// Fails for an integer and a string of digits, which are never equal but are surely meant to be.
fn check_digits(a: &Value, b: &Value) -> Result<(), Error> {
    match (a, b) {
        (Value::Text(text), Value::Int(number)) | (Value::Int(number), Value::Text(text))
            if text.parse::<i64>().is_ok() =>
        {
            let error = Error::new(format!("the string '{text}' is compared with the integer {number}"));
            Err(error.help(format!("write `int(s)` for the number in a string, or `'{number}'` for a string")))
        }
        _ => Ok(()),
    }
}

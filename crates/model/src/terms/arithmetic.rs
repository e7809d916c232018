//! Builds integer terms, and refuses those that could leave 64 bits.

use itertools::{Itertools, iproduct};
use num_integer::Integer;
use smallvec::{SmallVec, smallvec};

use super::{Op, Operands, Term, TermId, Terms};
use crate::Error;

/// The least and the greatest value.
pub(crate) type Bounds = (i64, i64);

pub(crate) fn overflow() -> Error {
    Error::new("this could leave 64 bits").note("integers lie between -2 ** 63 and 2 ** 63 - 1, and nothing wraps")
}

/// The bounds of some values, which must fit in 64 bits.
fn hull(values: impl IntoIterator<Item = i128>) -> Result<Bounds, Error> {
    let (low, high) = values.into_iter().minmax().into_option().unwrap_or_default();
    match (low.try_into(), high.try_into()) {
        (Ok(low), Ok(high)) => Ok((low, high)),
        (Err(_), _) => Err(overflow().label(format_args!("it may reach {low}"))),
        (_, Err(_)) => Err(overflow().label(format_args!("it may reach {high}"))),
    }
}

fn ends((low, high): Bounds) -> [i128; 2] {
    [low.into(), high.into()]
}

/// The bounds of [`Op::Quotient`].
pub(crate) fn quotient_bounds(dividend: Bounds, (low, high): Bounds) -> Result<Bounds, Error> {
    let divisors = [low, high, -1, 1].into_iter().filter(|divisor| (low..=high).contains(divisor));
    let divisors = divisors.map(|divisor| i128::from(if divisor == 0 { 1 } else { divisor }));
    hull(iproduct!(ends(dividend), divisors).map(|(dividend, divisor)| Integer::div_floor(&dividend, &divisor)))
}

/// The bounds of [`Op::Remainder`].
pub(crate) fn remainder_bounds(dividend: Bounds, (low, high): Bounds) -> Bounds {
    let greatest = high.max(1) - 1;
    (low.min(-1) + 1, if dividend.0 >= 0 { greatest.min(dividend.1) } else { greatest })
}

/// A linear term in the making. Each partial sum must fit in 64 bits, as it is a subexpression.
#[derive(Default)]
pub(crate) struct Sum {
    parts: SmallVec<[(i64, TermId); 1]>,
    constant: i128,
    bounds: Bounds,
}

impl Sum {
    pub fn add_constant(&mut self, value: i128) -> Result<(), Error> {
        self.constant += value;
        self.bounds = hull(ends(self.bounds).map(|end| end + value))?;
        Ok(())
    }

    pub fn add(&mut self, terms: &Terms, coefficient: i64, term: TermId) -> Result<(), Error> {
        let [a, b] = ends(terms.bounds(term)).map(|end| end * i128::from(coefficient));
        if terms.as_constant(term).is_some() {
            return self.add_constant(a);
        }
        let [low, high] = ends(self.bounds);
        self.bounds = hull([low + a.min(b), high + a.max(b)])?;
        self.parts.push((coefficient, term));
        Ok(())
    }

    /// The sum, if it has only constants so far.
    pub fn as_constant(&self) -> Option<i64> {
        self.parts.is_empty().then_some(self.bounds.0)
    }

    pub fn finish(self, terms: &mut Terms) -> Result<TermId, Error> {
        let constant = i64::try_from(self.constant).map_err(|_| overflow())?;
        Ok(match self.parts[..] {
            [] => terms.constant(constant),
            [(1, only)] if constant == 0 => only,
            _ => terms.intern(Term::Linear(self.parts, constant), self.bounds),
        })
    }
}

impl Terms {
    pub fn linear(&mut self, parts: impl IntoIterator<Item = (i64, TermId)>, constant: i128) -> Result<TermId, Error> {
        let mut sum = Sum::default();
        parts.into_iter().try_for_each(|(coefficient, term)| sum.add(self, coefficient, term))?;
        sum.add_constant(constant)?;
        sum.finish(self)
    }

    pub fn product(&mut self, a: TermId, b: TermId) -> Result<TermId, Error> {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(scale), _) => return self.linear([(scale, b)], 0),
            (_, Some(scale)) => return self.linear([(scale, a)], 0),
            _ => {}
        }
        // Engines reason better about a choice than about a product.
        match (self.is_boolean(a), self.is_boolean(b)) {
            (true, true) => return Ok(self.and([a, b])),
            (true, false) => return Ok(self.element(a, [TermId::FALSE, b])),
            (false, true) => return Ok(self.element(b, [TermId::FALSE, a])),
            (false, false) => {}
        }
        let (low, high) = hull(iproduct!(ends(self.bounds(a)), ends(self.bounds(b))).map(|(a, b)| a * b))?;
        Ok(self.apply(Op::Product, smallvec![a.min(b), a.max(b)], (if a == b { low.max(0) } else { low }, high)))
    }

    pub fn power(&mut self, base: TermId, exponent: u64) -> Result<TermId, Error> {
        match exponent {
            0 => self.linear([(0, base)], 1),
            1 => Ok(base),
            _ => {
                let root = self.power(base, exponent / 2)?;
                let square = self.product(root, root)?;
                if exponent.is_multiple_of(2) { Ok(square) } else { self.product(square, base) }
            }
        }
    }

    pub fn quotient(&mut self, dividend: TermId, divisor: TermId) -> Result<TermId, Error> {
        let bounds = quotient_bounds(self.bounds(dividend), self.bounds(divisor))?;
        Ok(self.apply(Op::Quotient, smallvec![dividend, divisor], bounds))
    }

    pub fn remainder(&mut self, dividend: TermId, divisor: TermId) -> TermId {
        let bounds = remainder_bounds(self.bounds(dividend), self.bounds(divisor));
        self.apply(Op::Remainder, smallvec![dividend, divisor], bounds)
    }

    pub fn abs(&mut self, term: TermId) -> Result<TermId, Error> {
        let [low, high] = ends(self.bounds(term));
        let bounds = hull([low.abs(), high.abs(), 0.clamp(low, high).abs()])?;
        Ok(self.apply(Op::Abs, smallvec![term], bounds))
    }

    /// The greatest of at least one item.
    pub fn max(&mut self, items: &[TermId]) -> TermId {
        self.extreme(Op::Max, items, i64::max)
    }

    /// The least of at least one item.
    pub fn min(&mut self, items: &[TermId]) -> TermId {
        self.extreme(Op::Min, items, i64::min)
    }

    fn extreme(&mut self, op: Op, items: &[TermId], pick: fn(i64, i64) -> i64) -> TermId {
        if let [only] = items {
            return *only;
        }
        let bounds = items.iter().map(|&item| self.bounds(item)).reduce(|a, b| (pick(a.0, b.0), pick(a.1, b.1)));
        self.apply(op, items.into(), bounds.unwrap_or_default())
    }

    /// The item at `place`, among at least one.
    pub fn element(&mut self, place: TermId, items: impl IntoIterator<Item = TermId>) -> TermId {
        let operands: Operands = [place].into_iter().chain(items).collect();
        if let Some(place) = self.as_constant(place) {
            return crate::meaning::item_at(&operands[1..], place).unwrap_or(operands[1]);
        }
        let bounds = operands[1..].iter().map(|&item| self.bounds(item)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        self.apply(Op::Element, operands, bounds.unwrap_or_default())
    }

    /// The place of the first of `conditions` that holds, or else their number.
    pub fn first(&mut self, conditions: &[TermId]) -> TermId {
        self.apply(Op::First, conditions.into(), (0, conditions.len() as i64))
    }

    pub fn count_distinct(&mut self, items: &[TermId]) -> TermId {
        self.apply(Op::CountDistinct, items.into(), (items.len().min(1) as i64, items.len() as i64))
    }
}

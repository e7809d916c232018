//! An integer as boolean variables.
//!
//! An integer with two values is one literal. One with more has up to three forms, each made when a constraint
//! first asks for it: *direct* (a variable for `x == v`), *order* (one for `x > v`) and *binary* (the digits of
//! `x - base`). [`Integer::seal`] ties the forms together, after which each of their variables is a function of `x`.

use bezzel_model::Domain;
use itertools::Itertools;

use super::builder::Builder;
use crate::cnf::Literal;

pub(crate) struct Integer {
    /// Never empty.
    pub domain: Domain,
    /// The number of values, or `usize::MAX` if there are more.
    pub size: usize,
    /// Whether it has few enough values to get a literal for each.
    pub is_narrow: bool,
    /// For two values, the literal that holds for the greater.
    pub flag: Option<Literal>,
    /// The values, once there is a direct or an order form of a domain with holes.
    listed: Vec<i64>,
    /// The first variable of each form.
    direct: Option<usize>,
    order: Option<usize>,
    binary: Option<usize>,
}

impl Integer {
    pub fn new(domain: Domain, is_narrow: bool, flag: Option<Literal>) -> Self {
        let size = domain.size().try_into().unwrap_or(usize::MAX);
        Self { domain, size, is_narrow, flag, listed: Vec::new(), direct: None, order: None, binary: None }
    }

    pub fn has_direct(&self) -> bool {
        self.direct.is_some()
    }

    pub fn has_form(&self) -> bool {
        self.size <= 2 || self.direct.or(self.order).or(self.binary).is_some()
    }

    /// The number of values below `value`, which lies within the bounds.
    fn rank(&self, value: i64) -> usize {
        if self.listed.is_empty() {
            (value.abs_diff(self.domain.min()) as usize).min(self.size - 1)
        } else {
            self.listed.partition_point(|&listed| listed < value)
        }
    }

    fn list_values(&mut self) {
        if self.listed.is_empty() && self.domain.ranges().len() > 1 {
            self.listed = self.domain.values().collect();
        }
    }

    /// The direct form's literal for a value of the domain.
    pub fn direct(&mut self, value: i64, builder: &mut Builder) -> Literal {
        self.list_values();
        let first = *self.direct.get_or_insert_with(|| builder.variables(self.size));
        Literal::positive(first + self.rank(value))
    }

    /// The order form's literal for `x > value`, which the bounds must leave open.
    pub fn order(&mut self, value: i64, builder: &mut Builder) -> Literal {
        self.list_values();
        let first = *self.order.get_or_insert_with(|| builder.variables(self.size - 1));
        Literal::positive(first + self.rank(value + 1) - 1)
    }

    /// What the binary form counts from: a round number, which is cheap to multiply by.
    pub fn base(&self) -> i128 {
        let (min, max) = (self.domain.min(), self.domain.max());
        let low_digits = max.abs_diff(min).checked_ilog2().unwrap_or(0);
        (min >> low_digits << low_digits).into()
    }

    /// The number that the binary form holds for `value`.
    pub fn code(&self, value: i64) -> u128 {
        (i128::from(value) - self.base()) as u128
    }

    fn width(&self) -> usize {
        (u128::BITS - self.code(self.domain.max()).leading_zeros()) as usize
    }

    /// The binary form, lowest digit first.
    pub fn bits(&mut self, builder: &mut Builder) -> Vec<Literal> {
        let width = self.width();
        run(*self.binary.get_or_insert_with(|| builder.variables(width)), width).collect()
    }

    /// Adds the clauses that make the forms stand for one value of the domain.
    pub fn seal(&mut self, builder: &mut Builder) {
        if self.order.is_some() && self.binary.is_some() {
            self.direct(self.domain.min(), builder);
        }
        let direct = self.direct.map(|first| run(first, self.size).collect_vec());
        let order = self.order.map(|first| run(first, self.size - 1));
        if let Some(order) = order.clone() {
            order.tuple_windows().for_each(|(lower, higher)| builder.add([lower, !higher]));
        }
        if let Some(direct) = &direct {
            builder.add(direct.iter().copied());
            if let Some(order) = order {
                let steps = [Literal::TRUE].into_iter().chain(order).chain([Literal::FALSE]).tuple_windows();
                for (&equal, (reached, passed)) in direct.iter().zip(steps) {
                    builder.add([!equal, reached]);
                    builder.add([!equal, !passed]);
                    builder.add([equal, !reached, passed]);
                }
            } else {
                builder.at_most_one(direct);
            }
        }
        if self.binary.is_none() {
            return;
        }
        let bits = self.bits(builder);
        if let Some(direct) = direct {
            for (value, equal) in self.domain.values().zip(direct) {
                self.digits(value, &bits).for_each(|digit| builder.add([!equal, digit]));
            }
            return;
        }
        let mut next = 0;
        for &(low, high) in self.domain.ranges() {
            if let Some(last) = self.code(low).checked_sub(1) {
                builder.forbid(&bits, next, last, Literal::TRUE);
            }
            next = self.code(high) + 1;
        }
        builder.forbid(&bits, next, (1 << bits.len()) - 1, Literal::TRUE);
    }

    /// The literals of `bits` that hold for `value`.
    pub fn digits<'a>(&self, value: i64, bits: &'a [Literal]) -> impl Iterator<Item = Literal> + use<'a> {
        let code = self.code(value);
        bits.iter().enumerate().map(move |(place, bit)| bit.is(code >> place & 1 == 1))
    }

    /// The form that the value is read from, as its kind and its literals.
    pub fn key(&self) -> (Form, impl DoubleEndedIterator<Item = Literal> + Clone + use<>) {
        match (self.flag, self.direct, self.order, self.binary) {
            (Some(flag), ..) => (Form::Order, run(flag.variable(), 1)),
            (_, Some(first), ..) => (Form::Direct, run(first, self.size)),
            (_, _, Some(first), _) => (Form::Order, run(first, self.size - 1)),
            (.., Some(first)) => (Form::Binary, run(first, self.width())),
            _ => (Form::Order, run(0, 0)),
        }
    }

    /// The value in a model of the formula.
    pub fn read(&self, holds: &impl Fn(Literal) -> bool) -> i64 {
        let (form, literals) = self.key();
        let rank = match form {
            Form::Direct => literals.take_while(|&literal| !holds(literal)).count(),
            Form::Order => literals.take_while(|&literal| holds(literal)).count(),
            Form::Binary => {
                return (self.base() + literals.rev().fold(0, |code, bit| 2 * code + i128::from(holds(bit)))) as i64;
            }
        };
        match self.listed.get(rank) {
            Some(&value) => value,
            None if rank + 1 == self.size => self.domain.max(),
            None => self.domain.min() + rank as i64,
        }
    }

    /// Adds to `clause` literals of the key that are all false exactly when the integer is `value`.
    pub fn exclude(&self, value: i64, clause: &mut Vec<Literal>) {
        let (form, literals) = self.key();
        match form {
            _ if !self.domain.contains(value) => clause.push(Literal::TRUE),
            Form::Direct => clause.extend(literals.skip(self.rank(value)).take(1).map(|equal| !equal)),
            Form::Order => {
                let rank = self.rank(value);
                let around = literals.enumerate().take(rank + 1).skip(rank.saturating_sub(1));
                clause.extend(around.map(|(place, above)| above.is(place >= rank)));
            }
            Form::Binary => clause.extend(self.digits(value, &literals.collect_vec()).map(|digit| !digit)),
        }
    }
}

/// How literals stand for an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// One for each value, which holds for that value.
    Direct,
    /// One for each value but the last, which holds for greater ones.
    Order,
    /// The digits above [`Integer::base`], lowest first.
    Binary,
}

fn run(first: usize, count: usize) -> impl DoubleEndedIterator<Item = Literal> + Clone {
    (first..first + count).map(Literal::positive)
}

//! The integers of a formula under construction, and the literals that speak of their terms.

use bezzel_model::Domain;
use bezzel_model::flat::{Lit, Test};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Budget, Builder, Halt, Integer, Term};
use crate::cnf::Literal;

/// What the constraints' encodings work with.
pub(super) struct Encoder {
    pub builder: Builder,
    pub budget: Budget,
    pub integers: Vec<Integer>,
    /// The literals that compare a wide integer with a value, and those of them that have no clauses yet.
    comparisons: FxHashMap<(usize, Test, i64), Literal>,
    undefined: Vec<(usize, Test, i64)>,
}

impl Encoder {
    pub fn new(builder: Builder, budget: Budget) -> Self {
        let mut encoder =
            Self { builder, budget, integers: Vec::new(), comparisons: FxHashMap::default(), undefined: Vec::new() };
        // The integer of `Term::constant`.
        encoder.integer(Domain::single(0));
        encoder
    }

    /// A new integer. The domain is not empty.
    pub fn integer(&mut self, domain: Domain) -> Term {
        let is_narrow = domain.size() <= self.budget.narrow as u128;
        let flag = (domain.size() == 2).then(|| self.builder.fresh());
        self.adopt(Integer::new(domain, is_narrow, flag))
    }

    /// A new integer whose size has been paid for, so that it is narrow however many values it has.
    pub fn narrow_integer(&mut self, domain: Domain) -> Term {
        let term = self.integer(domain);
        self.integers[term.integer].is_narrow = true;
        term
    }

    /// 1 if `literal` holds, and else 0.
    pub fn indicator(&mut self, literal: Literal) -> Term {
        match literal {
            Literal::TRUE | Literal::FALSE => Term::constant(literal == Literal::TRUE),
            _ => self.adopt(Integer::new(Domain::boolean(), true, Some(literal))),
        }
    }

    fn adopt(&mut self, integer: Integer) -> Term {
        self.integers.push(integer);
        Term { integer: self.integers.len() - 1, scale: 1, offset: 0 }
    }

    pub fn size(&self, term: Term) -> usize {
        self.integers[term.integer].size
    }

    pub fn bounds(&self, term: Term) -> (i128, i128) {
        term.bounds(&self.integers[term.integer].domain)
    }

    pub fn fixed(&self, term: Term) -> Option<i128> {
        self.integers[term.integer].domain.fixed().map(|value| term.at(value))
    }

    /// Whether the term has few enough values to get a literal for each.
    pub fn is_narrow(&self, term: Term) -> bool {
        self.integers[term.integer].is_narrow
    }

    /// Whether some constraint has asked about the term's single values.
    pub fn has_direct(&self, term: Term) -> bool {
        self.integers[term.integer].has_direct()
    }

    /// The values, ascending.
    pub fn values(&self, term: Term) -> Vec<i128> {
        let mut values = self.integers[term.integer].domain.values().map(|value| term.at(value)).collect_vec();
        if term.scale < 0 {
            values.reverse();
        }
        values
    }

    /// Each value with the literal for `term == value`, ascending. This gives even a wide term a direct form.
    pub fn options(&mut self, term: Term) -> Vec<(i128, Literal)> {
        let integer = &mut self.integers[term.integer];
        if integer.size > 2 {
            integer.direct(integer.domain.min(), &mut self.builder);
        }
        self.values(term).into_iter().map(|value| (value, self.equals(term, value))).collect()
    }

    /// Each value with the literal for `term >= value`, ascending.
    pub fn thresholds(&mut self, term: Term) -> Vec<(i128, Literal)> {
        self.values(term).into_iter().map(|value| (value, self.at_least(term, value))).collect()
    }

    /// The value of the term's integer for which the term is `value`, if its domain has one.
    fn preimage(&self, term: Term, value: i128) -> Option<i64> {
        let shifted = value - term.offset;
        let whole =
            if term.scale == 1 { Some(shifted) } else { (shifted % term.scale == 0).then(|| shifted / term.scale) };
        whole?.try_into().ok().filter(|&value| self.integers[term.integer].domain.contains(value))
    }

    pub fn equals(&mut self, term: Term, value: i128) -> Literal {
        let Some(value) = self.preimage(term, value) else { return Literal::FALSE };
        let integer = &mut self.integers[term.integer];
        match integer.flag {
            Some(flag) => flag.is(value == integer.domain.max()),
            None if integer.size == 1 => Literal::TRUE,
            None if integer.is_narrow || integer.has_direct() => integer.direct(value, &mut self.builder),
            None => self.comparison(term.integer, Test::Eq, value),
        }
    }

    pub fn at_least(&mut self, term: Term, bound: i128) -> Literal {
        !self.at_most(term, bound - 1)
    }

    pub fn at_most(&mut self, term: Term, bound: i128) -> Literal {
        let room = bound - term.offset;
        match term.scale {
            1 => !self.exceeds(term.integer, room),
            -1 => self.exceeds(term.integer, -room - 1),
            2.. => !self.exceeds(term.integer, num_integer::div_floor(room, term.scale)),
            _ => self.exceeds(term.integer, num_integer::Integer::div_ceil(&room, &term.scale) - 1),
        }
    }

    fn exceeds(&mut self, place: usize, limit: i128) -> Literal {
        let integer = &mut self.integers[place];
        match integer.flag {
            _ if limit < integer.domain.min().into() => Literal::TRUE,
            _ if limit >= integer.domain.max().into() => Literal::FALSE,
            Some(flag) => flag,
            None if integer.is_narrow => integer.order(limit as i64, &mut self.builder),
            None => self.comparison(place, Test::Gt, limit as i64),
        }
    }

    /// The literal for a statement of the flat model.
    pub fn literal(&mut self, lit: Lit) -> Literal {
        let (term, value) = (lit.var.into(), lit.value.into());
        match lit.test {
            Test::Eq => self.equals(term, value),
            Test::Ne => !self.equals(term, value),
            Test::Le => self.at_most(term, value),
            Test::Gt => !self.at_most(term, value),
        }
    }

    /// Demands that the term lie in `low..=high`.
    pub fn confine(&mut self, term: Term, low: i128, high: i128) {
        for inside in [self.at_least(term, low), self.at_most(term, high)] {
            self.builder.add([inside]);
        }
    }

    pub fn none_negative(&mut self, terms: &[Term]) {
        terms.iter().for_each(|&term| self.confine(term, 0, i64::MAX.into()));
    }

    /// Gives a term the form that literals for its bounds need, since none can be added once it is sealed.
    pub fn make_comparable(&mut self, term: Term) {
        self.at_most(term, self.bounds(term).0);
    }

    /// The literal for `x == value` or `x > value` on a wide integer. Constraints share it, so it is defined later,
    /// among the clauses that belong to none of them.
    fn comparison(&mut self, integer: usize, test: Test, value: i64) -> Literal {
        *self.comparisons.entry((integer, test, value)).or_insert_with(|| {
            self.undefined.push((integer, test, value));
            self.builder.fresh()
        })
    }

    pub fn define_comparisons(&mut self) -> Result<(), Halt> {
        for key @ (place, test, value) in std::mem::take(&mut self.undefined) {
            self.builder.poll()?;
            let (literal, integer) = (self.comparisons[&key], &mut self.integers[place]);
            let bits = integer.bits(&mut self.builder);
            if test == Test::Eq {
                integer.digits(value, &bits).for_each(|digit| self.builder.add([!literal, digit]));
                self.builder.add(integer.digits(value, &bits).map(|digit| !digit).chain([literal]));
            } else {
                self.builder.forbid(&bits, 0, integer.code(value), literal);
                self.builder.forbid(&bits, integer.code(value) + 1, (1 << bits.len()) - 1, !literal);
            }
        }
        Ok(())
    }
}

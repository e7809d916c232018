//! `when -> sum(terms) relation constant`, which the other encodings also build on.
//!
//! Narrow terms are added through partial sums in the order form, on which unit propagation keeps bounds
//! consistent. An equation over two or three integers whose single values matter elsewhere uses the direct form instead.
//! Whatever would pass the budget goes to binary adders, helped by a rounded copy of the sum.

use bezzel_model::flat::Relation;
use itertools::Itertools;
use num_integer::Integer;

use crate::cnf::Literal;
use crate::encode::adder::{self, WeightedSum};
use crate::encode::partial_sums::{Plan, by_bounds, by_values};
use crate::encode::rounding::bound_roughly;
use crate::encode::term::Linear;
use crate::encode::{Encoder, Halt, Term};

/// A sum goes by values only if that takes this many pairs of them at most.
const MOST_VALUE_PAIRS: usize = 10_000;
/// A wide term is compared with this many constants at most before it is added in binary.
const MOST_COMPARISONS: usize = 8;

/// A linear constraint in its normal form, or the one literal that says it.
enum Simplified {
    Sum(Linear),
    Literal(Literal),
}

impl Encoder {
    /// If `when` holds, the sum of `terms` stands in `relation` to `constant`.
    pub(in crate::encode) fn linear(
        &mut self,
        terms: &[Term],
        relation: Relation,
        constant: i128,
        when: Literal,
    ) -> Result<(), Halt> {
        if when == Literal::FALSE {
            return Ok(());
        }
        match self.simplify(terms, relation, constant) {
            Simplified::Sum(linear) => linear.encode(self, when),
            Simplified::Literal(holds) => {
                self.builder.add([!when, holds]);
                Ok(())
            }
        }
    }

    /// A literal that can hold only if the linear constraint does.
    pub(super) fn witness(&mut self, terms: &[Term], relation: Relation, constant: i128) -> Result<Literal, Halt> {
        match self.simplify(terms, relation, constant) {
            Simplified::Sum(linear) => {
                let witness = self.builder.fresh();
                linear.encode(self, witness)?;
                Ok(witness)
            }
            Simplified::Literal(holds) => Ok(holds),
        }
    }

    fn simplify(&mut self, terms: &[Term], relation: Relation, mut constant: i128) -> Simplified {
        let mut open = Vec::with_capacity(terms.len());
        for &term in terms {
            let fixed = self.fixed(term);
            constant -= fixed.unwrap_or(term.offset);
            open.extend(fixed.is_none().then_some(Term { offset: 0, ..term }));
        }
        open.sort_by_key(|term| term.integer);
        let merge = |a: Term, b: Term| {
            if a.integer == b.integer { Ok(Term { scale: a.scale + b.scale, ..a }) } else { Err((a, b)) }
        };
        let mut terms = open.into_iter().coalesce(merge).filter(|term| term.scale != 0).collect_vec();
        terms.sort_by_key(|term| -term.scale.abs());

        let divisor = terms.iter().fold(0, |divisor, term| term.scale.gcd(&divisor)).max(1);
        let (constant, remainder) = constant.div_mod_floor(&divisor);
        terms.iter_mut().for_each(|term| term.scale /= divisor);
        let (low, high) =
            terms.iter().map(|&term| self.bounds(term)).fold((0, 0), |sum, term| (sum.0 + term.0, sum.1 + term.1));
        let is_equal = relation == Relation::Eq;
        Simplified::Literal(match (relation, &terms[..]) {
            (Relation::Le, _) if high <= constant || low > constant => Literal::constant(high <= constant),
            (Relation::Le, &[term]) => self.at_most(term, constant),
            (Relation::Eq | Relation::Ne, _) if remainder != 0 || !(low..=high).contains(&constant) => {
                Literal::constant(!is_equal)
            }
            (_, []) => Literal::constant(is_equal),
            (_, &[term]) => self.equals(term, constant).is(is_equal),
            _ => return Simplified::Sum(Linear { terms, relation, constant, low, high }),
        })
    }
}

impl Linear {
    fn encode(self, encoder: &mut Encoder, when: Literal) -> Result<(), Halt> {
        encoder.builder.poll()?;
        let sizes = self.terms.iter().map(|&term| encoder.size(term)).sorted_unstable().collect_vec();
        let all_narrow = self.terms.iter().all(|&term| encoder.is_narrow(term));
        let limit = encoder
            .budget
            .clauses
            .max(sizes.iter().fold(0usize, |sum, &size| sum.saturating_add(size)).saturating_mul(16));
        // With three terms at most, each choice of values for all but the largest can get a clause.
        let cases = sizes.iter().rev().skip(1).fold(1usize, |cases, &size| cases.saturating_mul(size));
        let has_few_cases =
            sizes.len() <= 3 && cases <= if all_narrow { limit.min(MOST_VALUE_PAIRS) } else { MOST_COMPARISONS };

        if self.relation == Relation::Ne && (has_few_cases || all_narrow) {
            return self.differ(encoder, has_few_cases, when);
        } else if self.relation == Relation::Eq && has_few_cases && all_narrow && self.values_matter(encoder) {
            by_values(encoder, &self.terms, self.constant, when);
        } else if has_few_cases {
            self.close(encoder, &self.terms, when);
        } else if let Some(plan) = all_narrow.then(|| Plan::new(encoder, &self, limit)).flatten() {
            match plan.build(encoder, &self, when)? {
                Some(rest) => self.close(encoder, &rest, when),
                None => encoder.builder.add([!when]),
            }
        } else {
            return self.in_binary(encoder, when);
        }
        Ok(())
    }

    /// Whether other constraints speak of the single values of the term with the most, or of either of two.
    fn values_matter(&self, encoder: &Encoder) -> bool {
        let largest = self.terms.iter().map(|&term| encoder.size(term)).max();
        self.terms
            .iter()
            .any(|&term| encoder.has_direct(term) && (self.terms.len() == 2 || Some(encoder.size(term)) == largest))
    }

    /// Relates the last three terms, or fewer, to the constant.
    fn close(&self, encoder: &mut Encoder, terms: &[Term], when: Literal) {
        by_bounds(encoder, terms, self.constant, when);
        if self.relation == Relation::Eq {
            by_bounds(encoder, &negated(terms), -self.constant, when);
        }
    }

    fn differ(mut self, encoder: &mut Encoder, on_values: bool, when: Literal) -> Result<(), Halt> {
        if !on_values {
            let below = encoder.witness(&self.terms, Relation::Le, self.constant - 1)?;
            let above = encoder.witness(&negated(&self.terms), Relation::Le, -self.constant - 1)?;
            encoder.builder.add([!when, below, above]);
            return Ok(());
        }
        self.terms.resize(3, Term::constant(0));
        self.terms.sort_by_key(|&term| encoder.size(term));
        let seconds = encoder.options(self.terms[1]);
        for ((first, is_first), &(second, is_second)) in
            encoder.options(self.terms[0]).into_iter().cartesian_product(&seconds)
        {
            let completes = encoder.equals(self.terms[2], self.constant - first - second);
            encoder.builder.add([!when, !is_first, !is_second, !completes]);
        }
        Ok(())
    }

    fn in_binary(self, encoder: &mut Encoder, when: Literal) -> Result<(), Halt> {
        if self.terms.len() > 3 && self.relation != Relation::Ne {
            bound_roughly(encoder, &self.terms, self.constant, when)?;
            if self.relation == Relation::Eq {
                bound_roughly(encoder, &negated(&self.terms), -self.constant, when)?;
            }
        }
        let mut sum = WeightedSum { constant: (-self.constant).into(), weighted: Vec::new() };
        for term in self.terms {
            encoder.builder.poll()?;
            sum.add(&encoder.digits(term), &1.into());
        }
        adder::encode(&mut encoder.builder, sum, self.relation, when)
    }
}

fn negated(terms: &[Term]) -> Vec<Term> {
    terms.iter().map(|&term| -term).collect()
}

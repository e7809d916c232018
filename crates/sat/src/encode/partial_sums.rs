//! Sums of narrow terms, two at a time: each partial sum is a new integer, until three terms are left.
//!
//! A balanced tree of partial sums is the generalised totaliser, which suits counts. A chain is a decision diagram,
//! which suits unequal weights. Both are planned on the values alone, and the smaller one is built.

use std::collections::VecDeque;

use bezzel_model::Domain;
use bezzel_model::flat::Relation;
use itertools::{Itertools, iproduct};

use super::term::Linear;
use super::{Encoder, Halt, Term};
use crate::cnf::Literal;

#[derive(Clone, Copy)]
enum Shape {
    Tree,
    Chain,
}

impl Shape {
    fn put<T>(self, queue: &mut VecDeque<T>, sum: T) {
        match self {
            Self::Tree => queue.push_back(sum),
            Self::Chain => queue.push_front(sum),
        }
    }
}

pub(super) struct Plan {
    shape: Shape,
    /// The values of each partial sum that the rest of the terms can complete. Only the last may have none.
    sums: Vec<Domain>,
    /// The pairs of values that get a clause.
    cost: usize,
}

impl Plan {
    /// The smallest plan for an equation or inequality, unless each costs more than `limit`.
    pub fn new(encoder: &Encoder, linear: &Linear, limit: usize) -> Option<Self> {
        let tree = Self::shaped(encoder, linear, Shape::Tree, limit);
        if linear.terms.len() <= 3 {
            return tree;
        }
        // A tree is shallower, so a chain must be clearly smaller.
        Self::shaped(encoder, linear, Shape::Chain, tree.as_ref().map_or(limit, |tree| tree.cost / 2)).or(tree)
    }

    fn shaped(encoder: &Encoder, linear: &Linear, shape: Shape, limit: usize) -> Option<Self> {
        let mut queue: VecDeque<_> = linear.terms.iter().map(|&term| encoder.values(term)).collect();
        let (mut low, mut high) = (linear.low, linear.high);
        let mut plan = Self { shape, sums: Vec::new(), cost: 0 };
        while queue.len() > 3 {
            let (a, b) = (queue.pop_front()?, queue.pop_front()?);
            plan.cost += a.len() * b.len();
            (plan.cost <= limit && encoder.builder.poll().is_ok()).then_some(())?;
            low -= a.first()? + b.first()?;
            high -= a.last()? + b.last()?;
            let (floor, ceiling) = (linear.constant - high, linear.constant - low);
            // To an inequality, all sums that are too small to break it are alike.
            let lifted = |sum: i128| if linear.relation == Relation::Le { sum.max(floor) } else { sum };
            let sums = iproduct!(&b, &a).map(|(b, a)| lifted(a + b)).filter(|sum| (floor..=ceiling).contains(sum));
            let sums = sums.sorted().dedup().collect_vec();
            plan.sums.push(sums.iter().map(|&sum| i64::try_from(sum).ok()).collect::<Option<_>>()?);
            let Some((least, greatest)) = sums.first().zip(sums.last()) else { return Some(plan) };
            (low, high) = (low + least, high + greatest);
            shape.put(&mut queue, sums);
        }
        plan.cost += queue.iter().map(Vec::len).sorted().rev().skip(1).product::<usize>();
        (plan.cost <= limit).then_some(plan)
    }

    /// Makes the partial sums. Returns the terms that are left, or `None` if the constraint cannot hold.
    pub fn build(self, encoder: &mut Encoder, linear: &Linear, when: Literal) -> Result<Option<Vec<Term>>, Halt> {
        if self.sums.last().is_some_and(Domain::is_empty) {
            return Ok(None);
        }
        let mut queue: VecDeque<_> = linear.terms.iter().copied().collect();
        for domain in self.sums {
            encoder.builder.poll()?;
            let sum = encoder.narrow_integer(domain);
            let [a, b] = [(); 2].map(|()| queue.pop_front().expect("the plan has a sum for each pair"));
            bound_sum(encoder, [a, b, sum], when);
            if linear.relation == Relation::Eq {
                bound_sum(encoder, [-a, -b, -sum], when);
            }
            self.shape.put(&mut queue, sum);
        }
        Ok(Some(queue.into()))
    }
}

/// `a + b <= sum`, as far as the sum's domain reaches. Beyond that, `when` is false.
fn bound_sum(encoder: &mut Encoder, [a, b, sum]: [Term; 3], when: Literal) {
    let seconds = encoder.thresholds(b);
    for (first, first_reached) in encoder.thresholds(a) {
        for &(second, second_reached) in &seconds {
            let reached = encoder.at_least(sum, first + second);
            if reached == Literal::FALSE {
                encoder.builder.add([!first_reached, !second_reached, !when]);
                break;
            }
            encoder.builder.add([!first_reached, !second_reached, reached]);
        }
    }
}

/// If `when` holds, up to three terms add up to at most `bound`: bounds on the smaller ones bound the largest.
pub(super) fn by_bounds(encoder: &mut Encoder, terms: &[Term], bound: i128, when: Literal) {
    let [largest, b, a] = three_by_size(encoder, terms);
    let seconds = encoder.thresholds(b);
    for (first, first_reached) in encoder.thresholds(a) {
        for &(second, second_reached) in &seconds {
            let fits = encoder.at_most(largest, bound - first - second);
            encoder.builder.add([!when, !first_reached, !second_reached, fits]);
            if fits == Literal::FALSE {
                break;
            }
        }
    }
}

/// If `when` holds, up to three terms add up to `total`: the values of any two give the third's.
pub(super) fn by_values(encoder: &mut Encoder, terms: &[Term], total: i128, when: Literal) {
    let [a, b, c] = three_by_size(encoder, terms);
    let directions = [[b, c, a], [a, c, b], [a, b, c]];
    // A term with more values than both others is their result, such as a difference, and seldom tells about them.
    let is_result = terms.len() == 3 && encoder.size(a) > encoder.size(b);
    for [first, second, third] in directions.into_iter().take(if is_result { 1 } else { terms.len() }) {
        let seconds = encoder.options(second);
        for ((first, is_first), &(second, is_second)) in iproduct!(encoder.options(first), &seconds) {
            let completes = encoder.equals(third, total - first - second);
            encoder.builder.add([!when, !is_first, !is_second, completes]);
        }
    }
}

/// The terms, those with more values first, and zeros for any that are missing.
fn three_by_size(encoder: &Encoder, terms: &[Term]) -> [Term; 3] {
    let mut three = [0, 1, 2].map(|place| terms.get(place).copied().unwrap_or(Term::constant(0)));
    three.sort_by_key(|&term| std::cmp::Reverse(encoder.size(term)));
    three
}

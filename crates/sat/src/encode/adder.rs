//! Sums in binary: each weighted literal goes into the columns of its weight's digits, and adders empty the columns.
//!
//! The size grows with the number of digits only, so this serves every sum that is too large for partial sums.

use std::collections::VecDeque;

use bezzel_model::flat::Relation;
use num_bigint::{BigInt, BigUint, Sign};

use super::builder::Builder;
use super::{Encoder, Halt, Term};
use crate::cnf::Literal;

/// A constant, plus the weights of the literals that hold. A product of two 64-bit numbers can pass 128 bits here.
#[derive(Default)]
pub(super) struct WeightedSum {
    pub constant: BigInt,
    pub weighted: Vec<(BigInt, Literal)>,
}

impl WeightedSum {
    pub fn add(&mut self, other: &Self, factor: &BigInt) {
        self.constant += &other.constant * factor;
        self.weighted.extend(other.weighted.iter().map(|(weight, literal)| (weight * factor, *literal)));
    }
}

impl Encoder {
    /// The term, as weighted digits.
    pub(super) fn digits(&mut self, term: Term) -> WeightedSum {
        let integer = &mut self.integers[term.integer];
        let (low, high) = (term.at(integer.domain.min()), term.at(integer.domain.max()));
        if integer.size <= 2 {
            let weighted = integer.flag.map(|flag| ((high - low).into(), flag));
            return WeightedSum { constant: low.into(), weighted: weighted.into_iter().collect() };
        }
        let scale = BigInt::from(term.scale);
        let bits = integer.bits(&mut self.builder).into_iter().enumerate();
        let weighted = bits.map(|(place, bit)| (&scale << place, bit)).collect();
        WeightedSum { constant: scale * integer.base() + term.offset, weighted }
    }
}

/// If `when` holds, the sum stands in `relation` to 0.
pub(super) fn encode(builder: &mut Builder, sum: WeightedSum, relation: Relation, when: Literal) -> Result<(), Halt> {
    let mut target = -sum.constant;
    let mut greatest = BigUint::ZERO;
    let mut columns: Vec<VecDeque<Literal>> = Vec::new();
    for (weight, literal) in sum.weighted {
        let is_negative = weight.sign() == Sign::Minus;
        if is_negative {
            target -= &weight;
        }
        let weight = weight.magnitude();
        greatest += weight;
        columns.resize_with(greatest.bits() as usize, VecDeque::new);
        for place in (0..weight.bits()).filter(|&place| weight.bit(place)) {
            columns[place as usize].push_back(literal.is(!is_negative));
        }
    }
    let Some(target) = target.to_biguint().filter(|target| *target <= greatest) else {
        let holds = relation.holds(if target.sign() == Sign::Minus { 1 } else { -1 }, 0);
        builder.add([!when, Literal::constant(holds)]);
        return Ok(());
    };

    let bits = add_columns(builder, columns)?;
    let agreeing = (0..).zip(&bits).map(|(place, bit)| bit.is(target.bit(place)));
    match relation {
        Relation::Eq => agreeing.for_each(|agrees| builder.add([!when, agrees])),
        Relation::Ne => builder.add(agreeing.map(|agrees| !agrees).chain([!when])),
        Relation::Le => {
            // The sum is greater if it has a 1 for a 0 of the target, and all of the target's 1s above it.
            let mut clause = vec![!when];
            for (place, &bit) in bits.iter().enumerate().rev() {
                clause.push(!bit);
                if !target.bit(place as u64) {
                    builder.add(clause.iter().copied());
                    clause.pop();
                }
            }
        }
    }
    Ok(())
}

/// The digits of the total, which needs no more columns than there are.
fn add_columns(builder: &mut Builder, columns: Vec<VecDeque<Literal>>) -> Result<Vec<Literal>, Halt> {
    let mut bits = Vec::new();
    let mut carries = Vec::new();
    for mut column in columns {
        column.extend(carries.drain(..));
        while column.len() > 1 {
            builder.poll()?;
            let inputs = [(); 3].map(|()| column.pop_front().unwrap_or(Literal::FALSE));
            let (sum, carry) = full_adder(builder, inputs);
            column.push_back(sum);
            carries.push(carry);
        }
        bits.push(column.pop_front().unwrap_or(Literal::FALSE));
    }
    Ok(bits)
}

fn full_adder(builder: &mut Builder, [a, b, c]: [Literal; 3]) -> (Literal, Literal) {
    let (sum, carry) = (builder.fresh(), builder.fresh());
    // An adder is its own mirror image when all five literals are negated.
    for value in [true, false] {
        let [a, b, c, sum, carry] = [a, b, c, sum, carry].map(|literal| literal.is(value));
        builder.add([!a, !b, !c, sum]);
        for [x, y, z] in [[a, b, c], [b, c, a], [c, a, b]] {
            builder.add([!x, !y, carry]);
            builder.add([!x, carry, sum]);
            builder.add([!x, y, z, sum]);
        }
    }
    (sum, carry)
}

//! Builds boolean terms.

use std::sync::Arc;

use indexmap::IndexMap;
use smallvec::smallvec;

use super::{Global, Op, Operands, TermId, Terms};
use crate::Domain;

impl Terms {
    fn predicate(&mut self, op: Op, operands: Operands) -> TermId {
        self.apply(op, operands, (0, 1))
    }

    pub fn and(&mut self, operands: impl IntoIterator<Item = TermId>) -> TermId {
        self.junction(Op::And, TermId::TRUE, TermId::FALSE, operands)
    }

    pub fn or(&mut self, operands: impl IntoIterator<Item = TermId>) -> TermId {
        self.junction(Op::Or, TermId::FALSE, TermId::TRUE, operands)
    }

    fn junction(&mut self, op: Op, neutral: TermId, decisive: TermId, all: impl IntoIterator<Item = TermId>) -> TermId {
        let mut operands: Operands = all.into_iter().filter(|&operand| operand != neutral).collect();
        operands.dedup();
        match operands[..] {
            [] => neutral,
            [only] => only,
            _ if operands.contains(&decisive) => decisive,
            _ => self.predicate(op, operands),
        }
    }

    pub fn implies(&mut self, condition: TermId, consequence: TermId) -> TermId {
        if consequence == TermId::TRUE {
            return TermId::TRUE;
        }
        let unless = self.not(condition);
        self.or([unless, consequence])
    }

    pub fn equal(&mut self, a: TermId, b: TermId) -> TermId {
        self.predicate(Op::Eq, smallvec![a.min(b), a.max(b)])
    }

    pub fn unequal(&mut self, a: TermId, b: TermId) -> TermId {
        let equal = self.equal(a, b);
        self.not(equal)
    }

    pub fn equals(&mut self, term: TermId, value: i64) -> TermId {
        let value = self.constant(value);
        self.equal(term, value)
    }

    pub fn at_most(&mut self, a: TermId, b: TermId) -> TermId {
        self.predicate(Op::Le, smallvec![a, b])
    }

    pub fn less(&mut self, a: TermId, b: TermId) -> TermId {
        let at_least = self.at_most(b, a);
        self.not(at_least)
    }

    pub fn member(&mut self, term: TermId, set: Domain) -> TermId {
        self.predicate(Op::In(Arc::new(set)), smallvec![term])
    }

    /// That `term` lies from `low` to `high`; plain truth if its bounds say so.
    pub fn within(&mut self, term: TermId, low: i64, high: i64) -> TermId {
        let bounds = self.bounds(term);
        if low <= bounds.0 && bounds.1 <= high { TermId::TRUE } else { self.member(term, Domain::range(low, high)) }
    }

    /// That `term` is not 0; plain truth if its bounds say so.
    pub fn nonzero(&mut self, term: TermId) -> TermId {
        let (low, high) = self.bounds(term);
        if low > 0 || high < 0 { TermId::TRUE } else { self.unequal(term, TermId::FALSE) }
    }

    /// That an odd number of `operands` hold, as a balanced tree.
    pub fn parity(&mut self, operands: &[TermId]) -> TermId {
        match operands {
            [] => TermId::FALSE,
            [only] => *only,
            _ => {
                let (left, right) = operands.split_at(operands.len() / 2);
                let (left, right) = (self.parity(left), self.parity(right));
                self.unequal(left, right)
            }
        }
    }

    pub fn global(&mut self, global: Global, lists: &[&[TermId]]) -> TermId {
        self.predicate(Op::Global(Arc::new(global)), lists.concat().into())
    }

    /// That `values[i]` occurs `counts[i]` times among `items`, where a value may be given twice.
    pub fn cardinality(&mut self, items: &[TermId], values: &[i64], counts: &[TermId]) -> TermId {
        let mut distinct = IndexMap::new();
        let mut conditions = Vec::new();
        for (&value, &count) in values.iter().zip(counts) {
            let first = *distinct.entry(value).or_insert(count);
            if first != count {
                conditions.push(self.equal(first, count));
            }
        }
        let (values, counts): (Vec<i64>, Vec<TermId>) = distinct.into_iter().unzip();
        conditions.push(self.global(Global::Cardinality { values }, &[items, &counts]));
        self.and(conditions)
    }
}

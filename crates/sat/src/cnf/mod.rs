//! Literals, and formulas in conjunctive normal form.

pub(crate) mod dimacs;
pub(crate) mod propagator;

use std::ops::{Not, Range};

/// A boolean variable or its negation. Variable 0 is the constant [`Literal::TRUE`], so the others carry their
/// DIMACS numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Literal(u32);

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn positive(variable: usize) -> Self {
        Self((variable as u32) << 1)
    }

    pub fn constant(value: bool) -> Self {
        Self::TRUE.is(value)
    }

    /// The literal that holds when this one has `value`.
    pub fn is(self, value: bool) -> Self {
        Self(self.0 ^ u32::from(!value))
    }

    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    /// A place in tables that have an entry for each literal.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn dimacs(self) -> i64 {
        if self.is_positive() { self.variable() as i64 } else { -(self.variable() as i64) }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A list of clauses, none of which holds a constant or names a variable twice.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct Cnf {
    /// The variables are numbered from 1 to this.
    pub variables: usize,
    literals: Vec<Literal>,
    ends: Vec<usize>,
}

impl Cnf {
    pub fn push(&mut self, clause: &[Literal]) {
        self.literals.extend_from_slice(clause);
        self.ends.push(self.literals.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn literals(&self) -> &[Literal] {
        &self.literals
    }

    pub fn clauses(&self) -> impl Iterator<Item = &[Literal]> {
        self.slice(0..self.len())
    }

    pub fn slice(&self, places: Range<usize>) -> impl Iterator<Item = &[Literal]> {
        let mut start = places.start.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.ends[places].iter().map(move |&end| &self.literals[std::mem::replace(&mut start, end)..end])
    }
}

/// Literals on distinct variables, of which at most one holds, and the places of the clauses that say so. Whatever other
/// variables those clauses have occur nowhere else.
pub(crate) struct Group {
    pub literals: Vec<Literal>,
    pub clauses: Range<usize>,
}

/// Sorts a clause and drops its false and repeated literals. Returns whether the clause can be false at all.
pub(crate) fn normalise(clause: &mut Vec<Literal>) -> bool {
    clause.retain(|&literal| literal != Literal::FALSE);
    clause.sort_unstable();
    clause.dedup();
    clause.first() != Some(&Literal::TRUE) && clause.windows(2).all(|pair| pair[0] != !pair[1])
}

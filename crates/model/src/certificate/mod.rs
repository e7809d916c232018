//! Certificates that a flat model has no solution, by arguments that clauses cannot make in few steps.
//!
//! A certificate names *premises*: sums that follow from single constraints. It then splits the variables' values into
//! cases, and refutes each by adding up premises. An optimum is certified on the model that demands a better value.
//!
//! Whoever finds a certificate needs no trust. [`Certificate::check`] works out each premise from the model itself, in
//! integers, and refuses a certificate whose numbers leave 128 bits.

mod check;
mod rows;
mod sum;
#[cfg(test)]
mod tests;

pub use self::check::Fault;
pub use self::rows::{Row, Term};
pub use self::sum::{Balance, weigh};
use crate::flat::Lit;

/// An argument that a model has no solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Certificate {
    /// What the steps add up.
    pub premises: Vec<Premise>,
    /// The tree of cases, each node before its subtrees.
    pub steps: Vec<Step>,
}

/// Names a sum that one constraint implies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Premise {
    /// A place in the model's constraints.
    pub constraint: usize,
    /// Which of its sums.
    pub aspect: Aspect,
}

/// One of the sums that a constraint implies.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aspect {
    /// A clause, a count, an unconditional sum or a lookup is one sum.
    Whole,
    /// How many items of `AllDifferent`, `Circuit` or `Cardinality` have this value.
    Value(i64),
    /// This item of a `Maximum` is at most the result.
    Item(usize),
    /// A `Circuit` leaves these places, which ascend and are neither none nor all.
    Exit(Vec<usize>),
}

/// A node in the tree of cases. Numbers are places in [`Certificate::premises`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// The case in which the literal holds comes next, and then that in which it doesn't.
    Split(Lit),
    /// These premises, times their weights, add up to a limit that all values of the case exceed (Farkas's lemma).
    /// A positive weight takes a premise's upper bound, and a negative one its lower bound.
    Weights(Vec<(usize, i64)>),
    /// These premises are equations, and add up to one whose sides differ in parity for all values of the case.
    Parity(Vec<usize>),
}

impl Certificate {
    /// The argument's name in results: `parity`, `weights`, or `branching` if it has several cases.
    pub fn kind(&self) -> &'static str {
        match self.steps[..] {
            [Step::Parity(_)] => "parity",
            [Step::Weights(_)] => "weights",
            _ => "branching",
        }
    }

    /// The number of cases that it refutes.
    pub fn cases(&self) -> usize {
        self.steps.len().div_ceil(2)
    }
}

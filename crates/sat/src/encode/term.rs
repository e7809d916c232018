//! Terms, which are integers scaled and shifted.

use bezzel_model::flat::Relation;
use std::ops::{Add, Mul, Neg};

use bezzel_model::Domain;
use bezzel_model::flat::{VarId, View};

/// `scale * integer + offset`: a view in 128 bits, which may also be of an integer that the encoder made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Term {
    /// A place among the encoder's integers: the constant 0, the model's variables, and then its own.
    pub integer: usize,
    pub scale: i128,
    pub offset: i128,
}

impl Term {
    pub fn constant(value: impl Into<i128>) -> Self {
        Self { integer: 0, scale: 1, offset: value.into() }
    }

    pub fn list(views: &[View]) -> Vec<Self> {
        views.iter().map(Self::from).collect()
    }

    pub fn at(self, value: i64) -> i128 {
        self.scale * i128::from(value) + self.offset
    }

    /// The least and greatest value, given the integer's domain.
    pub fn bounds(self, domain: &Domain) -> (i128, i128) {
        let (a, b) = (self.at(domain.min()), self.at(domain.max()));
        (a.min(b), a.max(b))
    }
}

impl From<&View> for Term {
    fn from(view: &View) -> Self {
        Self::from(view.var) * view.scale.into() + view.offset.into()
    }
}

impl From<VarId> for Term {
    fn from(var: VarId) -> Self {
        Self { integer: var.index() + 1, scale: 1, offset: 0 }
    }
}

impl Add<i128> for Term {
    type Output = Self;

    fn add(self, amount: i128) -> Self {
        Self { offset: self.offset + amount, ..self }
    }
}

impl Mul<i128> for Term {
    type Output = Self;

    fn mul(self, factor: i128) -> Self {
        if factor == 0 {
            Self::constant(0)
        } else {
            Self { scale: self.scale * factor, offset: self.offset * factor, ..self }
        }
    }
}

impl Neg for Term {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1
    }
}

/// A linear constraint on distinct integers that are not fixed, without offsets and with the heaviest term first.
pub(super) struct Linear {
    pub terms: Vec<Term>,
    pub relation: Relation,
    pub constant: i128,
    /// The bounds of the sum.
    pub low: i128,
    pub high: i128,
}

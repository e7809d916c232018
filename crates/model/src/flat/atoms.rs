//! Variables, literals and views: what flat constraints are made of.

use std::ops::Not;

use num_integer::Integer;

use crate::Domain;

/// A variable's place in [`FlatModel::variables`](super::FlatModel::variables).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VarId(pub u32);

impl VarId {
    /// The place, for indexing.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// How a [`Lit`] compares its variable with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Test {
    /// `x == v`
    Eq,
    /// `x != v`
    Ne,
    /// `x <= v`
    Le,
    /// `x > v`
    Gt,
}

impl Test {
    /// The operator in a problem file.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Le => "<=",
            Self::Gt => ">",
        }
    }
}

/// A statement about one variable. A boolean `b` is true when `b == 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Lit {
    /// The variable.
    pub var: VarId,
    /// The comparison.
    pub test: Test,
    /// The constant, which need not be in the variable's domain.
    pub value: i64,
}

impl Lit {
    /// `var == value`
    pub fn equals(var: VarId, value: i64) -> Self {
        Self { var, test: Test::Eq, value }
    }

    /// `var <= value`
    pub fn at_most(var: VarId, value: i64) -> Self {
        Self { var, test: Test::Le, value }
    }

    /// Whether the literal is true when its variable is `value`.
    #[inline]
    pub fn admits(self, value: i64) -> bool {
        match self.test {
            Test::Eq => value == self.value,
            Test::Ne => value != self.value,
            Test::Le => value <= self.value,
            Test::Gt => value > self.value,
        }
    }

    /// Whether the literal is true in an assignment to all variables.
    #[inline]
    pub fn holds(self, values: &[i64]) -> bool {
        self.admits(values[self.var.index()])
    }

    /// The values of its variable that make the literal true.
    pub fn admitted(self) -> Domain {
        match self.test {
            Test::Eq => Domain::single(self.value),
            Test::Le => Domain::range(i64::MIN, self.value),
            Test::Ne | Test::Gt => (!self).admitted().complement(),
        }
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        let test = match self.test {
            Test::Eq => Test::Ne,
            Test::Ne => Test::Eq,
            Test::Le => Test::Gt,
            Test::Gt => Test::Le,
        };
        Self { test, ..self }
    }
}

/// `scale * var + offset`, which fits in 64 bits on the variable's whole domain. A constant is a fixed variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct View {
    /// The variable.
    pub var: VarId,
    /// Never 0.
    pub scale: i64,
    /// Added after scaling.
    pub offset: i64,
}

impl View {
    /// The view's value when its variable is `value`.
    #[inline]
    pub fn at(self, value: i64) -> i64 {
        // The product alone may wrap, but the result fits, so it is exact.
        value.wrapping_mul(self.scale).wrapping_add(self.offset)
    }

    /// The view's value in an assignment to all variables.
    #[inline]
    pub fn value(self, values: &[i64]) -> i64 {
        self.at(values[self.var.index()])
    }

    /// The value of the variable that gives `value`, if an integer does.
    pub fn preimage(self, value: i64) -> Option<i64> {
        let (quotient, remainder) = (i128::from(value) - i128::from(self.offset)).div_rem(&self.scale.into());
        if remainder == 0 { quotient.try_into().ok() } else { None }
    }

    /// The least and greatest value, given the variable's domain.
    pub fn bounds(self, domain: &Domain) -> (i64, i64) {
        let (a, b) = (self.at(domain.min()), self.at(domain.max()));
        (a.min(b), a.max(b))
    }

    /// The literal `self <= bound`.
    pub fn at_most(self, bound: i128) -> Lit {
        let room = bound - i128::from(self.offset);
        let scale = i128::from(self.scale);
        let limit = if scale > 0 { Integer::div_floor(&room, &scale) } else { Integer::div_ceil(&room, &scale) - 1 };
        let lit = match i64::try_from(limit) {
            Ok(limit) => Lit::at_most(self.var, limit),
            Err(_) if limit > 0 => Lit::at_most(self.var, i64::MAX),
            Err(_) => !Lit::at_most(self.var, i64::MAX),
        };
        if scale > 0 { lit } else { !lit }
    }

    /// The literal `self == value`.
    pub fn equals(self, value: i64) -> Lit {
        self.preimage(value).map_or(!Lit::at_most(self.var, i64::MAX), |value| Lit::equals(self.var, value))
    }
}

impl From<VarId> for View {
    fn from(var: VarId) -> Self {
        Self { var, scale: 1, offset: 0 }
    }
}

/// An option of a variable: that it takes this value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Choice {
    /// The variable.
    pub var: VarId,
    /// Its value.
    pub value: i64,
}

//! Turns a count into `(count * factor + extra) / divisor`, whether it is finished or only divided.

use bezzel_model::engine::division::{Division, Work};
use bezzel_model::engine::schedule::Sums;
use bezzel_model::engine::{EngineError, Outcome};
use num_bigint::{BigInt, BigUint};

#[derive(Clone, Hash)]
pub(crate) struct Scale {
    /// The number of solutions of the problem's other parts. Never 0.
    pub factor: BigUint,
    pub extra: BigUint,
    pub divisor: BigUint,
}

impl Default for Scale {
    fn default() -> Self {
        Self { factor: 1u8.into(), extra: BigUint::ZERO, divisor: 1u8.into() }
    }
}

impl Scale {
    pub fn apply(&self, outcome: Outcome) -> Result<Outcome, EngineError> {
        let total = (&outcome.count * &self.factor + &self.extra).into();
        let count = Sums { total, complete: outcome.complete, ..Sums::default() }.outcome("", &self.divisor)?.count;
        Ok(Outcome { count, division: outcome.division.map(|division| self.divide(division)), ..outcome })
    }

    pub fn divide(&self, Division { known, divisor, mut work }: Division) -> Division {
        // A region holds solutions of the whole problem, so the factor is in its count already.
        if let Work::Signs(sum) = &mut work {
            sum.weight *= &self.factor;
        }
        let known = known * BigInt::from(self.factor.clone()) + BigInt::from(&self.extra * &divisor);
        Division { known, divisor: divisor * &self.divisor, work }
    }
}

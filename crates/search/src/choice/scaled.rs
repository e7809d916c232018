//! Turns a count into `(count * factor + extra) / divisor`, in its outcome and in the sums that a ledger keeps.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use bezzel_model::engine::schedule::{Halt, UnitStatus};
use bezzel_model::engine::{EngineError, Ledger, Outcome, Plan, Settings};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Hash)]
pub(super) struct Scale {
    /// Never 0.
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
    pub fn apply(
        &self,
        settings: &Settings,
        count: impl FnOnce(&Settings) -> Result<Outcome, Halt>,
    ) -> Result<Outcome, Halt> {
        let scaled =
            |inner| Arc::new(ScaledLedger { inner, scale: self.clone(), bonus: OnceLock::new() }) as Arc<dyn Ledger>;
        let outcome = count(&Settings { ledger: settings.ledger.clone().map(scaled), ..settings.clone() })?;
        let (count, remainder) = (&outcome.count * &self.factor + &self.extra).div_rem(&self.divisor);
        if outcome.complete && remainder != BigUint::ZERO {
            return Err(EngineError::Internal(format!(
                "the fixed solutions don't add up to a multiple of {}",
                self.divisor
            ))
            .into());
        }
        Ok(Outcome { count, ..outcome })
    }
}

struct ScaledLedger {
    inner: Arc<dyn Ledger>,
    scale: Scale,
    /// The extra, in terms of the plan's sums. The first unit carries it.
    bonus: OnceLock<BigInt>,
}

impl ScaledLedger {
    fn bonus(&self, unit: usize) -> BigInt {
        self.bonus.get().filter(|_| unit == 0).cloned().unwrap_or_default()
    }
}

impl Ledger for ScaledLedger {
    fn keeps_sums(&self) -> bool {
        self.inner.keeps_sums()
    }

    fn begin(&self, plan: &Plan) -> Result<BigInt, EngineError> {
        self.bonus.get_or_init(|| (&self.scale.extra * &plan.divisor).into());
        let split = FxBuildHasher.hash_one((plan.split, &self.scale));
        let mut earlier =
            self.inner.begin(&Plan { split, divisor: &plan.divisor * &self.scale.divisor, ..plan.clone() })?;
        if plan.units > 0 && self.status(0) == UnitStatus::Finished {
            earlier -= self.bonus(0);
        }
        Ok(earlier / BigInt::from(self.scale.factor.clone()))
    }

    fn status(&self, unit: usize) -> UnitStatus {
        self.inner.status(unit)
    }

    fn finish(&self, unit: usize, sum: &BigInt) -> Result<(), EngineError> {
        self.inner.finish(unit, &(sum * BigInt::from(self.scale.factor.clone()) + self.bonus(unit)))
    }
}

//! Goes through a certificate's cases.

use rustc_hash::FxHashMap;

use super::rows::Row;
use super::sum::{Balance, is_odd, weigh};
use super::{Aspect, Certificate, Step};
use crate::Domain;
use crate::flat::{FlatModel, Lit};

/// Why a certificate was not accepted. Places count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The constraint that a premise names has no such sum.
    #[error("premise {0} does not follow from its constraint")]
    Premise(usize),
    /// A step does not refute its case, or has none.
    #[error("step {0} does not hold")]
    Step(usize),
    /// The steps end before the cases do.
    #[error("a case is left open")]
    Open,
    /// The check was cut short.
    #[error("the check was stopped")]
    Stopped,
}

impl Certificate {
    /// The sum that each premise names in `model`.
    pub fn rows(&self, model: &FlatModel) -> Result<Vec<Row>, Fault> {
        let mut known = FxHashMap::<usize, FxHashMap<Aspect, Row>>::default();
        let rows = self.premises.iter().enumerate().map(|(place, premise)| {
            let exists = premise.constraint < model.constraints.len();
            let row =
                exists.then(|| &model.constraints[premise.constraint]).and_then(|constraint| match &premise.aspect {
                    Aspect::Exit(places) => Row::exit(constraint, places),
                    aspect => {
                        let all = || Row::all(model, constraint).into_iter().collect();
                        known.entry(premise.constraint).or_insert_with(all).get(aspect).cloned()
                    }
                });
            row.ok_or(Fault::Premise(place))
        });
        rows.collect()
    }

    /// Succeeds only if `model` has no solution. `is_stopped` is asked before each step.
    pub fn check(&self, model: &FlatModel, is_stopped: impl Fn() -> bool) -> Result<(), Fault> {
        let rows = self.rows(model)?;
        let mut domains = model.domains();
        // For each split above the case: its literal, the domain before it, and whether the opposite is still to come.
        let mut path: Vec<(Lit, Domain, bool)> = Vec::new();
        for (place, step) in self.steps.iter().enumerate() {
            if is_stopped() {
                return Err(Fault::Stopped);
            }
            let holds = match step {
                Step::Split(lit) => {
                    let domain = domains.get_mut(lit.var.index()).ok_or(Fault::Step(place))?;
                    path.push((*lit, std::mem::replace(domain, domain.intersect(&lit.admitted())), true));
                    continue;
                }
                _ if domains.iter().any(Domain::is_empty) => true,
                Step::Weights(weights) => weigh(&rows, weights, &domains).is_some_and(Balance::refutes),
                Step::Parity(equations) => is_odd(&rows, equations, &domains) == Some(true),
            };
            if !holds {
                return Err(Fault::Step(place));
            }
            while let Some((lit, before, _)) = path.pop_if(|split| !split.2) {
                domains[lit.var.index()] = before;
            }
            let Some((lit, before, is_pending)) = path.last_mut() else {
                return if place + 1 == self.steps.len() { Ok(()) } else { Err(Fault::Step(place + 1)) };
            };
            (domains[lit.var.index()], *is_pending) = (before.intersect(&(!*lit).admitted()), false);
        }
        Err(Fault::Open)
    }
}

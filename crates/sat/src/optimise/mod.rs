//! Optimises by asking for better and better solutions.
//!
//! The demanded gain doubles while solutions keep coming and drops back to one after a demand that was too high, so
//! a wide objective takes few steps and the last refutation is the one that is needed anyway. One solver keeps what
//! it has learnt, until a solution makes the domains so much smaller that a new encoding pays.
//!
//! If the objective is a sum, [`cores`] first work from the other side, for as long as they come easily.

mod cores;

use bezzel_model::Domain;
use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Outcome, Settings, Sink};
use bezzel_model::flat::{FlatModel, Lit, Objective, Sense, View};

use crate::cnf::Literal;
use crate::encode::{Encoding, tighten};
use crate::shortage::is_short;
use crate::solver::{Backend, Solver};

/// The model is encoded again when its domains have shrunk to this share.
const WORTHWHILE_SHARE: f64 = 0.7;

pub(crate) fn optimise(
    model: &FlatModel,
    objective: Objective,
    backend: &Backend,
    settings: &Settings,
    sink: &mut dyn Sink,
    outcome: &mut Outcome,
) -> Result<(), Halt> {
    let Some(domains) = tighten(model, crate::encode::domains(model), &settings.stop)? else { return Ok(()) };
    let cost = Cost::new(objective);
    let (least, ceiling) = cost.bounds(&domains);
    let mut descent = Descent { model, cost, settings, domains, least, ceiling, successes: 0, sink, outcome };
    // Other programs do not tell which assumptions failed.
    if matches!(backend, Backend::Varisat) {
        cores::raise_bound(&mut descent)?;
    }
    while descent.least <= descent.ceiling {
        let mut encoding = Encoding::on(model, &descent.domains, settings)?;
        descent.outcome.stats.merge(&encoding.stats());
        let mut solver = backend.start(&settings.stop);
        let end = descent.run(&mut encoding, &mut *solver);
        solver.report(&mut descent.outcome.stats);
        end?;
    }
    outcome.bound = outcome.objective;
    Ok(())
}

/// The objective, negated if it is to be maximised.
#[derive(Clone, Copy)]
struct Cost {
    view: View,
    sign: i128,
}

impl Cost {
    fn new(objective: Objective) -> Self {
        Self { view: objective.value, sign: if objective.sense == Sense::Minimize { 1 } else { -1 } }
    }

    fn bounds(self, domains: &[Domain]) -> (i128, i128) {
        let (low, high) = self.view.bounds(&domains[self.view.var.index()]);
        let (a, b) = (self.sign * i128::from(low), self.sign * i128::from(high));
        (a.min(b), a.max(b))
    }

    fn at_most(self, cost: i128) -> Lit {
        if self.sign > 0 { self.view.at_most(cost) } else { !self.view.at_most(-cost - 1) }
    }
}

struct Descent<'a> {
    model: &'a FlatModel,
    cost: Cost,
    settings: &'a Settings,
    /// They hold every solution that is better than the best one yet.
    domains: Vec<Domain>,
    /// Such a solution costs from `least` to `ceiling`.
    least: i128,
    ceiling: i128,
    /// The solutions found since the last demand that was too high.
    successes: u32,
    sink: &'a mut dyn Sink,
    outcome: &'a mut Outcome,
}

impl Descent<'_> {
    /// Goes on until the optimum is known or the encoding is outgrown.
    fn run(&mut self, encoding: &mut Encoding, solver: &mut dyn Solver) -> Result<(), Halt> {
        let size = |domains: &[Domain]| domains.iter().map(|domain| domain.size() as f64).sum::<f64>();
        let outgrown_at = WORTHWHILE_SHARE * size(&self.domains);
        let mut loaded = 0;
        while self.least <= self.ceiling && size(&self.domains) > outgrown_at {
            let leap = (1 << self.successes.saturating_sub(1).min(64)) - 1;
            let target = self.ceiling - i128::min(leap, (self.ceiling - self.least) / 2);
            if target < self.ceiling && self.domains_within(target)?.is_none() {
                // Bounds alone refuted it, so there is no reason to slow down.
                self.raise_least(target + 1);
                continue;
            }
            let improves = encoding.literal(self.cost.at_most(self.ceiling))?;
            let meets_target = encoding.literal(self.cost.at_most(target))?;
            solver.add_all(encoding.cnf().slice(loaded..encoding.cnf().len()))?;
            loaded = encoding.cnf().len();
            // Both costs lie within the encoded bounds, so neither literal is false from the start.
            if improves != Literal::TRUE {
                solver.add(&[improves])?;
            }
            let assumption = (meets_target != improves).then_some(meets_target);
            let Some(found) = solver.find(assumption.as_slice())? else {
                self.successes = 0;
                self.raise_least(target + 1);
                continue;
            };

            let holds = |literal| found.holds(literal);
            let value = self.cost.view.at(encoding.integer(self.cost.view.var).read(&holds));
            self.successes += 1;
            self.accept(value, &encoding.solution(&holds))?;
        }
        Ok(())
    }

    /// Takes a solution that is better than all before, and the objective's value in it.
    fn accept(&mut self, value: i64, solution: &[i64]) -> Result<(), Halt> {
        self.outcome.objective = Some(value);
        self.outcome.count += 1u8;
        self.sink.solution(solution)?;
        self.ceiling = self.cost.sign * i128::from(value) - 1;
        let Some(domains) = self.domains_within(self.ceiling)? else {
            self.raise_least(self.ceiling + 1);
            return Ok(());
        };
        let (least, ceiling) = self.cost.bounds(&domains);
        (self.domains, self.ceiling) = (domains, ceiling);
        self.raise_least(least);
        Ok(())
    }

    fn domains_within(&self, cost: i128) -> Result<Option<Vec<Domain>>, Halt> {
        let mut domains = self.domains.clone();
        let domain = &mut domains[self.cost.view.var.index()];
        *domain = domain.intersect(&self.cost.at_most(cost).admitted());
        let Some(domains) = tighten(self.model, domains, &self.settings.stop)? else { return Ok(None) };
        Ok((!is_short(self.model, &domains, &self.settings.stop)?).then_some(domains))
    }

    fn raise_least(&mut self, least: i128) {
        self.least = self.least.max(least);
        let best = self.outcome.objective.map(|value| self.cost.sign * i128::from(value));
        let bound = best.map(|best| (self.cost.sign * self.least.min(best)) as i64);
        if let Some(bound) = bound.filter(|_| bound != self.outcome.bound) {
            self.outcome.bound = Some(bound);
            self.sink.bound(bound);
        }
    }
}

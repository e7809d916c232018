//! The general engine one choice at a time, for those who want to watch it.

use bezzel_model::Domain;
use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{FlatModel, Lit, VarId};

use crate::branching::brancher::Brancher;
use crate::core::builder::{Builder, Purpose};
use crate::core::solver::Solver;
use crate::core::store::Source;
use crate::facts::Facts;
use crate::propagators::post_all;

/// Propagates choices that its caller makes and takes back, and says what each removed, and why.
pub struct Stepper {
    solver: Solver,
    brancher: Brancher,
}

/// What propagation did after one choice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    /// In the order in which they happened. The choice itself is not among them.
    pub prunings: Vec<Pruning>,
    /// The dead end that it met, if any. Only [`Stepper::undo`] may follow one.
    pub failure: Option<Failure>,
}

/// A literal that propagation made true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pruning {
    /// The literal, which removed at least one value.
    pub lit: Lit,
    /// The place in [`FlatModel::constraints`] of its cause, unless several constraints together caused it.
    pub constraint: Option<usize>,
}

/// A dead end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The place of the constraint that cannot hold, unless it is several together, an empty domain or the choice.
    pub constraint: Option<usize>,
}

impl Stepper {
    /// A stepper on which [`start`](Self::start) is to be called first.
    pub fn new(model: &FlatModel, stop: &Stop) -> Result<Self, Stopped> {
        let mut builder = Builder::new(model, None, Purpose::Trace, stop);
        post_all(&mut builder, model.constraints.iter().enumerate())?;
        let mut solver = builder.finish();
        solver.keeps_root_log = true;
        let brancher = Brancher::on_decisions(&Facts::new(model, stop), &[], &mut solver.store);
        Ok(Self { solver, brancher })
    }

    /// Propagates before any choice.
    pub fn start(&mut self) -> Result<Step, Stopped> {
        self.propagate(0)
    }

    /// Makes `lit` true, and propagates.
    pub fn choose(&mut self, lit: Lit) -> Result<Step, Stopped> {
        let logged = self.solver.store.log().len();
        self.solver.decide(lit);
        self.propagate(logged)
    }

    /// Takes back the last choice that still stands, with all that followed from it.
    pub fn undo(&mut self) {
        self.solver.backtrack(self.solver.store.depth().saturating_sub(1));
    }

    /// The values that `var` has left. One that began with none has the value 0.
    pub fn domain(&self, var: VarId) -> Domain {
        self.solver.store.domain(var)
    }

    /// The choice that the engine would make here, unless every variable is fixed. Decision variables come first.
    pub fn next_choice(&mut self) -> Option<Lit> {
        self.brancher.choose(&mut self.solver.store).map(|choice| choice.lit)
    }

    fn propagate(&mut self, logged: usize) -> Result<Step, Stopped> {
        let is_alive = self.solver.propagate()?;
        let solver = &self.solver;
        let entries = solver.store.log()[logged..].iter();
        let prunings = entries
            .filter(|entry| ![Source::DECISION, Source::DOMAIN].contains(&entry.cause.source))
            .map(|entry| Pruning { lit: entry.lit, constraint: solver.constraint(entry.cause) })
            .collect();
        let failure = (!is_alive).then(|| {
            self.brancher.blame(solver);
            Failure { constraint: solver.constraint(solver.store.failure().1) }
        });
        Ok(Step { prunings, failure })
    }
}

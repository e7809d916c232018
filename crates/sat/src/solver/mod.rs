//! The SAT solver: varisat, or another program in its place.

#[cfg(feature = "host")]
mod program;
mod varisat;

use std::path::PathBuf;

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Stats, Stop};

#[cfg(feature = "host")]
pub(crate) use self::program::run as run_program;
pub(crate) use self::varisat::{Change, derive};
use crate::cnf::Literal;

/// Which solver does the work.
#[derive(Clone, Debug, Default)]
pub(crate) enum Backend {
    #[default]
    Varisat,
    #[cfg(feature = "host")]
    Program(PathBuf),
}

impl Backend {
    pub fn start(&self, stop: &Stop) -> Box<dyn Solver> {
        match self {
            Self::Varisat => Box::new(varisat::Varisat::new(stop, None)),
            #[cfg(feature = "host")]
            Self::Program(path) => Box::new(program::Program::new(path, stop)),
        }
    }

    /// The method's name in results.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Varisat => "varisat",
            #[cfg(feature = "host")]
            Self::Program(_) => "external",
        }
    }
}

pub(crate) enum Answer {
    Satisfiable(Model),
    Unsatisfiable,
    /// The solver ran out of patience, and cannot be used again.
    GaveUp,
}

/// A value for each variable. Those that no clause mentions are false.
#[derive(Default)]
pub(crate) struct Model(Vec<bool>);

impl Model {
    fn set(&mut self, literal: Literal) {
        if self.0.len() <= literal.variable() {
            self.0.resize(literal.variable() + 1, false);
        }
        self.0[literal.variable()] = literal.is_positive();
    }

    /// The literal is no constant.
    pub fn holds(&self, literal: Literal) -> bool {
        self.0.get(literal.variable()).is_some_and(|&value| value) == literal.is_positive()
    }
}

/// An incremental solver. After an error it can only be dropped.
pub(crate) trait Solver {
    /// Adds a clause without constants.
    fn add(&mut self, clause: &[Literal]) -> Result<(), Halt>;

    /// Lets the solver give up soon after this many more conflicts. When it does is the same on every machine.
    fn limit_conflicts(&mut self, _conflicts: u64) {}

    /// Looks for a model in which the assumptions, which are no constants, hold.
    fn solve(&mut self, assumptions: &[Literal]) -> Result<Answer, Halt>;

    /// After no model was found, a guess at the assumptions to blame. It may be wrong, so solve again to confirm it.
    fn suspects(&self) -> Vec<Literal> {
        Vec::new()
    }

    /// Adds the work done so far to the counters.
    fn report(&self, stats: &mut Stats);
}

impl dyn Solver + '_ {
    pub fn add_all<'a>(&mut self, mut clauses: impl Iterator<Item = &'a [Literal]>) -> Result<(), Halt> {
        clauses.try_for_each(|clause| self.add(clause))
    }

    /// Solves, on a solver whose conflicts are not limited.
    pub fn find(&mut self, assumptions: &[Literal]) -> Result<Option<Model>, Halt> {
        match self.solve(assumptions)? {
            Answer::Satisfiable(model) => Ok(Some(model)),
            Answer::Unsatisfiable => Ok(None),
            Answer::GaveUp => Err(Halt::Stopped),
        }
    }
}

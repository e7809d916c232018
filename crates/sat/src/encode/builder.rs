//! Collects clauses, within the limits on a formula's size.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Settings, Stop};
use itertools::Itertools;

use crate::cnf::{Cnf, Group, Literal, normalise};

const MAX_VARIABLES: usize = 20_000_000;
const MAX_CLAUSES: usize = 100_000_000;

/// What a variable, a clause of two literals, a longer clause and a literal cost in a formula and its solver.
const VARIABLE_BYTES: usize = 200;
const SHORT_CLAUSE_BYTES: usize = 24;
const LONG_CLAUSE_BYTES: usize = 60;
const LITERAL_BYTES: usize = 8;

/// A formula under construction.
///
/// Adding never fails. Past its capacity the builder only counts, so an encoding that is too large is refused by
/// [`Builder::poll`] without having been stored. Every loop that may add much must call that.
pub(crate) struct Builder {
    cnf: Cnf,
    /// The large at-most-one constraints, which the counter takes whole.
    pub groups: Vec<Group>,
    clauses: usize,
    bytes: usize,
    capacity: usize,
    memory_limit: usize,
    stop: Stop,
    scratch: Vec<Literal>,
}

impl Builder {
    /// `capacity` is in the bytes of [`Builder::bytes`].
    pub fn new(capacity: usize, settings: &Settings) -> Self {
        let (memory_limit, stop) = (settings.memory_limit, settings.stop.clone());
        Self {
            cnf: Cnf::default(),
            groups: Vec::new(),
            clauses: 0,
            bytes: 0,
            capacity,
            memory_limit,
            stop,
            scratch: Vec::new(),
        }
    }

    pub fn cnf(&self) -> &Cnf {
        &self.cnf
    }

    /// An estimate of the memory that the formula takes once it is loaded in a solver.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether every clause was stored.
    pub fn is_whole(&self) -> bool {
        self.clauses == self.cnf.len()
    }

    /// Stores whatever is added from now on.
    pub fn lift_capacity(&mut self) {
        self.capacity = usize::MAX;
    }

    /// Makes `count` variables, and returns the number of the first.
    pub fn variables(&mut self, count: usize) -> usize {
        self.cnf.variables += count;
        self.bytes += count * VARIABLE_BYTES;
        self.cnf.variables + 1 - count
    }

    pub fn fresh(&mut self) -> Literal {
        Literal::positive(self.variables(1))
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Literal>) {
        self.scratch.clear();
        self.scratch.extend(clause);
        self.add_scratch();
    }

    fn add_scratch(&mut self) {
        if normalise(&mut self.scratch) {
            let length = self.scratch.len();
            self.clauses += 1;
            self.bytes += length * LITERAL_BYTES + if length > 2 { LONG_CLAUSE_BYTES } else { SHORT_CLAUSE_BYTES };
            if self.bytes <= self.capacity {
                self.cnf.push(&self.scratch);
            }
        }
    }

    /// Fails if the work should stop, or if the formula has passed a limit.
    pub fn poll(&self) -> Result<(), Halt> {
        self.poll_ahead(0)
    }

    /// Like [`Builder::poll`], as if `variables` more had been made.
    pub fn poll_ahead(&self, variables: usize) -> Result<(), Halt> {
        self.stop.check()?;
        let excess = if self.cnf.variables.saturating_add(variables) > MAX_VARIABLES {
            format!("{} million variables, the limit for a CNF", MAX_VARIABLES / 1_000_000)
        } else if self.clauses > MAX_CLAUSES {
            format!("{} million clauses, the limit for a CNF", MAX_CLAUSES / 1_000_000)
        } else if self.bytes + variables * VARIABLE_BYTES > self.memory_limit {
            format!("the memory limit of {:.1} MB", self.memory_limit as f64 / f64::from(1 << 20))
        } else {
            return Ok(());
        };
        Err(EngineError::TooLarge(format!("the SAT encoding needs more than {excess}")).into())
    }

    /// A literal that holds exactly when one of `literals` does.
    pub fn any(&mut self, literals: impl IntoIterator<Item = Literal>) -> Literal {
        let mut literals: Vec<_> = literals.into_iter().collect();
        if !normalise(&mut literals) {
            return Literal::TRUE;
        }
        match literals[..] {
            [] => Literal::FALSE,
            [only] => only,
            _ => {
                let any = self.fresh();
                literals.iter().for_each(|&literal| self.add([!literal, any]));
                self.add(literals.into_iter().chain([!any]));
                any
            }
        }
    }

    /// A literal that holds exactly when all of `literals` do.
    pub fn all(&mut self, literals: impl IntoIterator<Item = Literal>) -> Literal {
        !self.any(literals.into_iter().map(|literal| !literal))
    }

    /// At most one of `literals` holds: pair by pair when they are few, and else as a row and a column of a grid
    /// (Chen's product encoding).
    pub fn at_most_one(&mut self, literals: &[Literal]) {
        const MOST_PAIRWISE: usize = 16;
        if literals.len() <= MOST_PAIRWISE {
            for (place, &first) in literals.iter().enumerate() {
                literals[..place].iter().for_each(|&second| self.add([!first, !second]));
            }
            return;
        }
        let (start, earlier_groups) = (self.cnf.len(), self.groups.len());
        let width = literals.len().isqrt();
        let columns: Vec<_> = (0..width).map(|_| self.fresh()).collect();
        let rows: Vec<_> = literals.chunks(width).map(|_| self.fresh()).collect();
        for (place, &literal) in literals.iter().enumerate() {
            self.add([!literal, rows[place / width]]);
            self.add([!literal, columns[place % width]]);
        }
        self.at_most_one(&rows);
        self.at_most_one(&columns);
        if self.is_whole()
            && literals
                .iter()
                .map(|literal| literal.variable())
                .chain([0])
                .sorted_unstable()
                .tuple_windows()
                .all(|(a, b)| a != b)
        {
            self.groups.truncate(earlier_groups);
            self.groups.push(Group { literals: literals.to_vec(), clauses: start..self.cnf.len() });
        }
    }

    /// If `when` holds, the number whose binary digits are `bits`, lowest first, is outside `low..=high`.
    /// Each aligned block of the range takes one clause.
    pub fn forbid(&mut self, bits: &[Literal], mut low: u128, high: u128, when: Literal) {
        while low <= high {
            let free = low.trailing_zeros().min((high - low + 1).ilog2());
            let digits = bits.iter().enumerate().skip(free as usize);
            self.add(digits.map(|(place, bit)| !bit.is(low >> place & 1 == 1)).chain([!when]));
            low += 1 << free;
        }
    }
}

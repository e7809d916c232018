//! What a cube leaves of a formula, with its variables numbered anew so that a solver's tables stay small.

use crate::cnf::Literal;
use crate::cnf::propagator::Propagator;

pub(super) struct Residue {
    /// The new number of each variable, or 0, and the variables that have one, in that order.
    numbers: Vec<u32>,
    numbered: Vec<usize>,
    clause: Vec<Literal>,
}

impl Residue {
    pub fn new(variables: usize) -> Self {
        Self { numbers: vec![0; variables + 1], numbered: Vec::new(), clause: Vec::new() }
    }

    /// Forgets the numbers, for another cube.
    pub fn clear(&mut self) {
        self.numbered.drain(..).for_each(|variable| self.numbers[variable] = 0);
    }

    /// The open literals of a clause, unless it holds already.
    pub fn of(&mut self, clause: &[Literal], state: &Propagator) -> Option<&[Literal]> {
        if state.satisfies(clause) {
            return None;
        }
        self.clause.clear();
        for &literal in clause.iter().filter(|&&literal| !state.holds(!literal)) {
            let number = &mut self.numbers[literal.variable()];
            if *number == 0 {
                self.numbered.push(literal.variable());
                *number = self.numbered.len() as u32;
            }
            self.clause.push(Literal::positive(*number as usize).is(literal.is_positive()));
        }
        Some(&self.clause)
    }

    /// A literal of the formula in the new numbers, if some clause has kept it.
    pub fn renamed(&self, literal: Literal) -> Option<Literal> {
        let number = self.numbers[literal.variable()] as usize;
        (number != 0).then(|| Literal::positive(number).is(literal.is_positive()))
    }

    /// The reverse of [`Residue::renamed`].
    pub fn original(&self, literal: Literal) -> Literal {
        Literal::positive(self.numbered[literal.variable() - 1]).is(literal.is_positive())
    }
}

//! Turns small awkward terms into tables, by evaluating them for each value of their one or two variables.

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::facts::Support;
use super::{Lowerer, Signed};
use crate::flat::{Constraint, Lit, VarId, View};
use crate::terms::TermId;
use crate::{Domain, Error};

/// How many terms may be evaluated for all tables together, which takes about a second.
pub(super) const BUDGET: u64 = 200_000_000;
/// The most values of one variable, and the most pairs of values of two, that a table is made for.
const MOST_VALUES: u128 = 1 << 14;
const MOST_PAIRS: u128 = 1 << 12;
/// Listing a table's row costs as much as evaluating this many terms, and it takes memory.
const ROW_COST: u64 = 8;

impl Lowerer<'_> {
    /// The terms that are evaluated anew for each of `rows`, operands first, if the budget allows it.
    fn program(&mut self, root: TermId, rows: u128) -> Option<Vec<TermId>> {
        let affordable = (self.tabulation_budget / rows.max(1) as u64).checked_sub(ROW_COST)?.min(1 << 12) as usize;
        let (mut program, mut seen) = (vec![root], FxHashSet::default());
        let (mut next, mut edges) = (0, 0);
        while let Some(&term) = program.get(next).filter(|_| program.len() <= affordable) {
            self.terms[term].for_each_operand(|operand| {
                edges += 1;
                if self.supports[operand.index()] != Support::None && seen.insert(operand) {
                    program.push(operand);
                }
            });
            next += 1;
        }
        self.tabulation_budget = self.tabulation_budget.saturating_sub(edges);
        if program.len() > affordable {
            return None;
        }
        self.tabulation_budget = self.tabulation_budget.saturating_sub((program.len() as u64 + ROW_COST) * rows as u64);
        program.sort_unstable();
        Some(program)
    }

    fn run(&mut self, program: &[TermId], variable: impl Fn(VarId) -> i64) -> i64 {
        let mut value = 0;
        for &term in program {
            value = self.terms[term].value(|operand| self.values[operand.index()], &variable);
            self.values[term.index()] = value;
        }
        value
    }

    /// Each value of `var`, with the value then of `term`, which reads no other variable.
    pub(super) fn column(&mut self, term: TermId, var: VarId) -> Option<Vec<(i64, i64)>> {
        let domain = Some(self.model.domain(var).clone()).filter(|domain| domain.size() <= MOST_VALUES)?;
        let program = self.program(term, domain.size())?;
        Some(domain.values().map(|value| (value, self.run(&program, |_| value))).collect())
    }

    /// The view of a term of one small variable.
    pub(super) fn looked_up(&mut self, term: TermId) -> Result<Option<View>, Error> {
        let Support::One(var) = self.supports[term.index()] else { return Ok(None) };
        self.column(term, var).map(|pairs| self.function_of(var, pairs)).transpose()
    }

    /// A view whose value goes with `input`'s as `pairs` say.
    pub(super) fn function_of(&mut self, input: VarId, pairs: Vec<(i64, i64)>) -> Result<View, Error> {
        if let Ok(value) = pairs.iter().map(|pair| pair.1).all_equal_value() {
            return Ok(self.constant(value));
        }
        if let Some(view) = line_through(input, &pairs) {
            return Ok(view);
        }
        let output = self.derive(pairs.iter().map(|pair| pair.1).collect())?;
        self.add(Constraint::Lookup { input, output, pairs: pairs.into() }, true)?;
        Ok(output.into())
    }

    /// The literal that holds for the values of `var` in `set`, if one does.
    pub(super) fn literal_for(&mut self, var: VarId, set: &Domain) -> Option<Lit> {
        let domain = self.model.domain(var);
        let (inside, outside) = (domain.intersect(set), domain.intersect(&set.complement()));
        match (inside.fixed(), outside.fixed()) {
            _ if inside.is_empty() || outside.is_empty() => Some(self.truth(outside.is_empty())),
            (Some(value), _) => Some(Lit::equals(var, value)),
            (_, Some(value)) => Some(!Lit::equals(var, value)),
            _ if inside.max() < outside.min() => Some(Lit::at_most(var, inside.max())),
            _ if outside.max() < inside.min() => Some(!Lit::at_most(var, outside.max())),
            _ => None,
        }
    }

    /// Posts a condition on two small variables as a table, and says whether it did.
    pub(super) fn post_as_table(&mut self, (term, wanted): Signed) -> Result<bool, Error> {
        let Support::Two(a, b) = self.supports[term.index()] else { return Ok(false) };
        let [first, second] = [a, b].map(|var| self.model.domain(var).clone());
        let pairs = Some(first.size().saturating_mul(second.size())).filter(|&pairs| pairs <= MOST_PAIRS);
        let Some(program) = pairs.and_then(|pairs| self.program(term, pairs)) else { return Ok(false) };
        let mut rows = Vec::new();
        for (x, y) in iproduct!(first.values(), second.values()) {
            if (self.run(&program, |var| if var == a { x } else { y }) != 0) == wanted {
                rows.extend([x, y]);
            }
        }
        if pairs != Some(rows.len() as u128 / 2) {
            self.add(Constraint::Table { vars: vec![a, b], rows: rows.into() }, false)?;
        }
        Ok(true)
    }
}

/// The view that gives all of `pairs`, which are at least two.
fn line_through(var: VarId, pairs: &[(i64, i64)]) -> Option<View> {
    let ((x0, y0), (x1, y1)) = (pairs[0], pairs[1]);
    let scale = y1.checked_sub(y0)?.checked_div(x1.checked_sub(x0)?).filter(|&scale| scale != 0)?;
    let offset = y0.checked_sub(scale.checked_mul(x0)?)?;
    let is_on_line = |&(x, y): &(i64, i64)| i128::from(scale) * i128::from(x) + i128::from(offset) == y.into();
    pairs.iter().all(is_on_line).then_some(View { var, scale, offset })
}

//! What is known of each term before anything is posted: the variables it reads, and the domains that rules leave.

use itertools::Itertools;

use super::{Lowerer, Signed};
use crate::flat::{RuleId, VarId};
use crate::terms::{Op, Term};
use crate::{Domain, Error};

/// How many switches in a chain may set each other. Each takes a pass over all terms, and the engines see to the rest.
pub(super) const RESOLUTIONS: usize = 4;

/// The variables with more than one value that a term reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Support {
    None,
    One(VarId),
    Two(VarId, VarId),
    Many,
}

impl Support {
    fn with(self, var: VarId) -> Self {
        match self {
            Self::None => Self::One(var),
            Self::One(a) if a != var => Self::Two(a.min(var), a.max(var)),
            Self::Two(a, b) if a != var && b != var => Self::Many,
            _ => self,
        }
    }

    fn union(self, other: Self) -> Self {
        match other {
            Self::None => self,
            Self::One(a) => self.with(a),
            Self::Two(a, b) => self.with(a).with(b),
            Self::Many => Self::Many,
        }
    }
}

impl Lowerer<'_> {
    /// Finds the support of each term that has none yet, and the value of those that read nothing.
    pub(super) fn learn_new_terms(&mut self) {
        for id in self.terms.ids_from(self.supports.len()) {
            let term = &self.terms[id];
            let mut support = match term {
                Term::Var(var) if self.model.domain(*var).fixed().is_none() => Support::One(*var),
                _ => Support::None,
            };
            term.for_each_operand(|operand| support = support.union(self.supports[operand.index()]));
            let value =
                |term: &Term| term.value(|operand| self.values[operand.index()], |var| self.model.domain(var).min());
            self.values.push(if support == Support::None { value(term) } else { 0 });
            self.supports.push(support);
        }
    }

    /// Moves the demands on one variable into its domain.
    pub(super) fn narrow_domains(&mut self, demands: &mut Vec<(Option<RuleId>, Signed)>) -> Result<(), Error> {
        let mut excluded: Vec<(VarId, (i64, i64))> = Vec::new();
        demands.retain(|&(_, demand)| {
            let Support::One(var) = self.supports[demand.0.index()] else { return true };
            let Some(failing) = self.satisfying(var, (demand.0, !demand.1)).filter(|_| !self.stop.is_raised()) else {
                return true;
            };
            excluded.extend(failing.ranges().iter().map(|&range| (var, range)));
            false
        });
        self.stop.check()?;
        if excluded.is_empty() {
            return Ok(());
        }
        excluded.sort_unstable();
        for (var, ranges) in &excluded.into_iter().chunk_by(|exclusion| exclusion.0) {
            let domain = &mut self.model.variables[var.index()].domain;
            *domain = domain.intersect(&Domain::from_ranges(ranges.map(|exclusion| exclusion.1)).complement());
        }
        self.supports.clear();
        self.values.clear();
        self.learn_new_terms();
        Ok(())
    }

    /// Drops the disjunctions that other demands meet, and puts the last alternative in the place of one that has no
    /// other left. So a rule under a switch that is on stays as strong as without it. Says whether there are new demands.
    pub(super) fn resolve(&mut self, demands: &mut Vec<(Option<RuleId>, Signed)>) -> Result<bool, Error> {
        let mut has_new = false;
        for (rule, demand @ (term, wanted)) in std::mem::take(demands) {
            self.stop.check()?;
            let alternatives = self.conjuncts((term, !wanted)).map(|_| self.alternatives(demand)).unwrap_or_default();
            if alternatives.iter().any(|&alternative| self.settled(alternative) == Some(true)) {
                continue;
            }
            match alternatives.into_iter().filter(|&alternative| self.settled(alternative).is_none()).exactly_one().ok()
            {
                Some(last) => {
                    self.split(rule, last, demands);
                    has_new = true;
                }
                None => demands.push((rule, demand)),
            }
        }
        Ok(has_new)
    }

    /// Whether a condition holds, if the domains or the demands plainly tell.
    fn settled(&self, (term, wanted): Signed) -> Option<bool> {
        let holds = match (self.supports[term.index()], self.demanded[term.index()]) {
            (Support::None, _) => self.values[term.index()] != 0,
            (_, marks @ (1 | 2)) => marks == 2,
            (Support::One(_), _) => self.known(self.plain_literal(term)?)?,
            _ => return None,
        };
        Some(holds == wanted)
    }

    /// A set that agrees with a condition on `var` alone over that variable's domain, if it is cheap to find.
    pub(super) fn satisfying(&mut self, var: VarId, (term, wanted): Signed) -> Option<Domain> {
        let plain = match &self.terms[term] {
            Term::Apply(Op::In(set), operands) if self.terms[operands[0]] == Term::Var(var) => Some(Domain::clone(set)),
            _ => self.plain_literal(term).filter(|lit| lit.var == var).map(|lit| lit.admitted()),
        };
        let holding = match plain {
            Some(holding) => holding,
            None => self.column(term, var)?.into_iter().filter(|pair| pair.1 != 0).map(|pair| pair.0).collect(),
        };
        Some(if wanted { holding } else { holding.complement() })
    }
}

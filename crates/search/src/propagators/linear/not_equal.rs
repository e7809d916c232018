//! `sum != constant`: once one variable is left open, the value that would make the sum goes.

use bezzel_model::flat::{Lit, VarId};

use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::Propagator;
use crate::core::store::{Conflict, Domains, Past, Store, Why, event};
use crate::propagators::bounds::{events_that_satisfy, exact_quotient};

pub(crate) fn post(builder: &mut Builder, terms: Vec<(i64, VarId)>, constant: i128, when: Option<Lit>) {
    builder.add(NotEqual { terms, constant, when, last_open: 0 });
}

#[derive(Clone)]
struct NotEqual {
    terms: Vec<(i64, VarId)>,
    constant: i128,
    when: Option<Lit>,
    /// Where an open variable was last seen, so that a long sum is not read from its start each time.
    last_open: usize,
}

impl Propagator for NotEqual {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        self.terms.iter().for_each(|term| subscriptions.react(term.1, event::FIX, 0));
        self.when.inspect(|&lit| subscriptions.react(lit.var, events_that_satisfy(lit), 0));
    }

    fn react(&mut self, _: usize, store: &mut Store) -> Result<bool, Conflict> {
        if self.when.is_some_and(|lit| store.is_false(lit)) {
            return Ok(false);
        }
        let (mut rest, mut open) = (self.constant, None);
        for place in (self.last_open..self.terms.len()).chain(0..self.last_open) {
            let (factor, var) = self.terms[place];
            if store.is_fixed(var) {
                rest -= i128::from(factor) * i128::from(store.lo(var));
            } else if let Some(first) = open.replace(place) {
                self.last_open = first;
                return Ok(false);
            }
        }
        match open {
            None if rest == 0 => store.refute(self.when, Why::hint(self.terms.len()))?,
            Some(place) if self.when.is_none_or(|lit| store.is_true(lit)) => {
                let (factor, var) = self.terms[place];
                exact_quotient(rest, factor).map_or(Ok(()), |value| store.remove(var, value, Why::hint(place)))?;
            }
            _ => {}
        }
        Ok(false)
    }

    fn explain(&mut self, _: Option<Lit>, pruned: usize, past: Past<'_>, reason: &mut Vec<Lit>) {
        let others = self.terms.iter().enumerate().filter(|&(place, _)| place != pruned);
        reason.extend(others.map(|(_, term)| past.value_lit(term.1)));
        reason.extend(self.when.filter(|_| pruned < self.terms.len()));
    }
}

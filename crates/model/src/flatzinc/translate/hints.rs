//! From search annotations, which name the file's variables, to hints, which name ours.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Translator;
use crate::Error;
use crate::flat::{Choice, Hints, Phase, Pick, VarId, View};
use crate::terms::{Term, TermId};

impl Translator<'_> {
    pub(super) fn hints(&mut self) -> Result<Hints, Error> {
        let (file, mut hints) = (self.file, Hints::default());
        let mut degrees = Vec::new();
        if file.search.phases.iter().any(|phase| phase.by_degree) {
            degrees.resize(file.variables.len(), 0u32);
            file.calls.iter().flat_map(|call| call.vars().unique()).for_each(|var| degrees[var as usize] += 1);
        }
        for phase in &file.search.phases {
            let mut named = phase.items.iter().filter_map(|atom| atom.var()).collect_vec();
            if phase.by_degree {
                named.sort_by_key(|&var| Reverse(degrees[var as usize]));
            }
            // A rising view changes no choice, unless the values of different variables are compared.
            let compares_values = matches!(phase.pick, Pick::Smallest | Pick::Largest | Pick::MaxRegret);
            let is_alike = |view: &View| if compares_values { *view == view.var.into() } else { view.scale > 0 };
            let vars = named.into_iter().map(|var| self.handle(var, is_alike).map(|view| view.var));
            let vars = vars.process_results(|vars| vars.unique().collect_vec())?;
            if !vars.is_empty() {
                hints.phases.push(Phase { vars, pick: phase.pick, value: phase.value });
            }
        }
        for &(var, value) in &file.search.warm_start {
            let view = self.handle(var, |_| true)?;
            hints.warm_start.extend(view.preimage(value).map(|value| Choice { var: view.var, value }));
        }
        hints.warm_start = hints.warm_start.into_iter().unique_by(|choice| choice.var).collect();
        hints.restarts = file.search.restarts;
        hints.any_order = hints != Hints::default();
        Ok(hints)
    }

    /// What to branch on for `var`. If its definition is no view that `will_do`, it gets its own variable back.
    fn handle(&mut self, var: u32, will_do: impl Fn(&View) -> bool) -> Result<View, Error> {
        let meaning = self.term(super::Atom::Var(var));
        let view = match &self.instance.terms[meaning] {
            Term::Linear(parts, offset) if parts.len() == 1 => {
                self.as_variable(parts[0].1).map(|var| View { var, scale: parts[0].0, offset: *offset })
            }
            _ => self.as_variable(meaning).map(View::from),
        };
        if let Some(view) = view.filter(will_do) {
            return Ok(view);
        }
        let (is_new, own) = (self.declared[var as usize].is_none(), self.own_variable(var)?);
        if is_new {
            let equal = self.instance.terms.equal(own, meaning);
            self.demand(self.file.variables[var as usize].name, equal);
        }
        Ok(self.as_variable(own).expect("a declared variable is its own term").into())
    }

    fn as_variable(&self, term: TermId) -> Option<VarId> {
        if let Term::Var(var) = self.instance.terms[term] { Some(var) } else { None }
    }
}

//! One propagator, or a few, for each kind of flat constraint.

mod all_different;
mod apart;
mod automaton;
mod bounds;
mod cardinality;
mod circuit;
mod connected;
mod count;
mod count_distinct;
mod cumulative;
mod distance;
pub(super) mod distinct_sum;
mod edge_finding;
mod element;
mod energy;
mod inverse;
mod lexicographic;
mod linear;
mod lookup;
mod maximum;
mod no_overlap;
mod precedence;
mod product;
mod table;

use bezzel_model::flat::{Constraint, Lit, Relation, VarId};

use super::builder::{Builder, Subscriptions};
use super::inequality::Inequality;
use super::store::{Conflict, Past, Pruned, Store};

/// When a queued propagator runs: all of one priority come before any of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Priority {
    Cheap,
    Costly,
    /// Other propagators check the constraint, so this one may be skipped, and is while it achieves nothing.
    Optional,
}

/// Removes values that no solution of a constraint has, and fails at the latest when all its variables are fixed to
/// values that break it. State that must follow the search lives in the store's slots.
pub(super) trait Propagator: CloneBoxed + Send + Sync {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>);

    fn priority(&self) -> Priority {
        Priority::Cheap
    }

    /// Answers one change at once, and says whether `propagate` should follow. It may hear of a change twice.
    fn react(&mut self, _tag: usize, _store: &mut Store) -> Result<bool, Conflict> {
        Ok(true)
    }

    /// Prunes, in a bounded time: its own changes bring it back, so it need not loop.
    fn propagate(&mut self, _store: &mut Store) -> Pruned {
        Ok(())
    }

    /// Pushes literals that were true in the `past`, when it set `lit` with this hint, and that imply `lit`. With no
    /// literal, it failed. A bound may be looser than the one that it set, and then may need less of a reason.
    fn explain(&mut self, _lit: Option<Lit>, _hint: usize, _past: Past<'_>, _reason: &mut Vec<Lit>) {
        unreachable!("a propagator that gives hints must explain them");
    }

    /// Pushes the linear inequalities through which it now moves bounds.
    fn inequalities(&self, _store: &Store, _known: &mut Vec<Inequality>) {}

    /// An open literal that is worth branching on. Only the solver's advisor is asked.
    fn advise(&mut self, _store: &Store) -> Option<Lit> {
        None
    }
}

pub(super) trait CloneBoxed {
    fn clone_boxed(&self) -> Box<dyn Propagator>;
}

impl<P: Propagator + Clone + 'static> CloneBoxed for P {
    fn clone_boxed(&self) -> Box<dyn Propagator> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Propagator> {
    fn clone(&self) -> Self {
        (**self).clone_boxed()
    }
}

/// Tables that are worked out once for all constraints over the same data.
#[derive(Default)]
pub(super) struct Shared {
    tables: table::Cache,
    lookups: lookup::Cache,
    automata: automaton::Cache,
}

/// Adds the propagators and clauses for one constraint.
pub(super) fn post(constraint: &Constraint, builder: &mut Builder) -> Pruned {
    let mut has_variables = false;
    constraint.for_each_var(|_| has_variables = true);
    if !has_variables {
        return if constraint.holds(&[]) { Ok(()) } else { builder.reject() };
    }
    match constraint {
        Constraint::Clause(lits) => builder.add_clause(lits),
        Constraint::Count { lits, min, max } => count::post(builder, lits, *min as usize, *max as usize),
        Constraint::Linear { terms, relation, constant, when } => {
            linear::post(builder, terms, *relation, *constant, *when)
        }
        Constraint::AllDifferent { items, except } => all_different::post(builder, items, *except),
        Constraint::Cardinality { items, values, counts } => cardinality::post(builder, items, values, counts),
        Constraint::CountDistinct { items, count } => count_distinct::post(builder, items, *count),
        Constraint::Table { vars, rows } => table::post(builder, vars, rows),
        Constraint::Lookup { input, output, pairs } => lookup::post(builder, *input, *output, pairs),
        Constraint::Element { index, items, result } => element::post(builder, *index, items, *result),
        Constraint::Product { left, right, result } => product::post(builder, *left, *right, *result),
        Constraint::Distance { left, right, result } => distance::post(builder, *left, *right, *result),
        Constraint::Maximum { items, result } => maximum::post(builder, items, *result),
        Constraint::Lexicographic { left, right, strict } => lexicographic::post(builder, left, right, *strict),
        Constraint::Inverse { forward, backward } => inverse::post(builder, forward, backward),
        Constraint::Circuit { next } => circuit::post(builder, next),
        Constraint::Connected { nodes, edges } => connected::post(builder, nodes, edges),
        Constraint::Automaton { items, automaton } => automaton::post(builder, items, automaton),
        Constraint::NoOverlap { starts, lengths } => no_overlap::post(builder, starts, lengths),
        Constraint::NoOverlap2d { xs, ys, widths, heights } => {
            no_overlap::post_2d(builder, [xs, ys], [widths, heights])
        }
        Constraint::Cumulative { starts, lengths, demands, capacity } => {
            cumulative::post(builder, starts, lengths, demands, *capacity)
        }
    }
}

/// Calls `visit` for the variables in whose domains the constraint is likely to make holes.
pub(super) fn for_each_holed_var(constraint: &Constraint, mut visit: impl FnMut(VarId)) {
    match constraint {
        Constraint::Lookup { input, .. } => visit(*input),
        Constraint::Element { index, .. } => visit(index.var),
        Constraint::Linear { relation: Relation::Ne, .. }
        | Constraint::AllDifferent { .. }
        | Constraint::Cardinality { .. }
        | Constraint::CountDistinct { .. }
        | Constraint::Table { .. }
        | Constraint::Inverse { .. }
        | Constraint::Circuit { .. }
        | Constraint::Automaton { .. } => constraint.for_each_var(visit),
        _ => {}
    }
}

//! Works out the variables that are missing from an assignment, and checks constraints on it.
//!
//! This is how variables that presolving dropped get their values, and how constraints that a method has left out are
//! checked on its solutions. Most variables have a definition, and are worked out in a fixed order. Others follow from
//! whichever constraint has one unknown left, such as the numbers along a tour. A search finds the rest.

use crate::facts::item_at;
use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Lit, VarId};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Search, Visit};
use crate::branching::brancher::Brancher;
use crate::core::builder::Purpose;
use crate::core::store::{Domains, preimage};
use crate::facts::{Definition, Facts, value_of};
use crate::propagators::setup;
use crate::support::lists::Lists;

#[derive(Clone, Default)]
pub(crate) struct Completion {
    /// The known variables that it reads, ascending.
    pub inputs: Vec<VarId>,
    fixed: Vec<(VarId, i64)>,
    definitions: Vec<Definition>,
    /// The constraints on the variables so far.
    checks: Vec<u32>,
    open: Open,
}

/// The variables without a definition, and the constraints on them.
#[derive(Clone, Default)]
struct Open {
    vars: Vec<VarId>,
    constraints: Vec<u32>,
    /// For each variable of the model, the constraints that its value may let go on.
    watchers: Lists,
    is_unknown: Vec<bool>,
    pending: Vec<u32>,
    search: Option<Box<Search>>,
}

impl Completion {
    /// For assignments to the variables that are `known`, of which the constraints `checks` and the `wanted` variables
    /// are of interest.
    pub fn new(facts: &Facts<'_>, is_known: &dyn Fn(VarId) -> bool, checks: &[u32], wanted: &[VarId]) -> Self {
        let (mut this, mut checks) = (Self::default(), checks.iter().copied().collect::<FxHashSet<u32>>());
        let scope = |place: u32| facts.constraints[place as usize].scope();
        let mut pending = checks.iter().flat_map(|&place| scope(place)).chain(wanted.iter().copied()).collect_vec();
        let (mut seen, mut is_open) = (FxHashSet::default(), FxHashMap::default());
        while let Some(var) = pending.pop() {
            if !seen.insert(var) {
                continue;
            } else if let Some(value) = facts.domain(var).fixed().filter(|_| !is_known(var)) {
                this.fixed.push((var, value));
            } else if is_known(var) {
                this.inputs.push(var);
            } else if is_undefined(facts, var, is_known, &mut is_open) {
                this.open.vars.push(var);
                pending.extend(
                    facts
                        .occurrences(var)
                        .iter()
                        .filter(|&&place| checks.insert(place))
                        .flat_map(|&place| scope(place)),
                );
            } else if let Some(definition) = facts.definitions().of(var) {
                pending.extend(&definition.inputs);
                this.definitions.push(definition.clone());
            }
        }
        this.inputs.sort_unstable();
        this.open.vars.sort_unstable();
        this.definitions.sort_unstable_by_key(|definition| facts.definitions().rank(definition.var));
        let reads_open = |place: &u32| scope(*place).iter().any(|var| this.open.vars.binary_search(var).is_ok());
        let (on_open, others) = checks.into_iter().sorted_unstable().partition(reads_open);
        (this.open.constraints, this.checks) = (on_open, others);
        if !this.open.vars.is_empty() {
            let watched = |&place: &u32| match facts.constraints[place as usize] {
                Constraint::Element { index, result, .. } => vec![(index.var.0, place), (result.var.0, place)],
                _ => scope(place).into_iter().map(|var| (var.0, place)).collect(),
            };
            this.open.watchers =
                Lists::from_pairs(facts.variables.len(), this.open.constraints.iter().flat_map(watched));
            this.open.is_unknown = vec![false; facts.variables.len()];
        }
        this
    }

    /// Roughly how many constraints one call goes through.
    pub fn steps(&self) -> usize {
        self.definitions.len() + self.checks.len() + 3 * self.open.constraints.len()
    }

    /// Whether some variable may take a search.
    pub fn has_search(&self) -> bool {
        !self.open.vars.is_empty()
    }

    /// Fills in `values`, which has a place for each variable of the model, and says whether the checks hold.
    #[inline]
    pub fn complete(&mut self, model: &FlatModel, values: &mut [i64], stop: &Stop) -> Result<bool, Stopped> {
        self.fixed.iter().for_each(|&(var, value)| values[var.index()] = value);
        let holds = |places: &[u32], values: &[i64]| {
            places.iter().all(|&place| model.constraints[place as usize].holds(values))
        };
        for Definition { var, constraints, .. } in &self.definitions {
            let domain = model.domain(*var);
            if let [only] = constraints[..] {
                let value = value_of(&model.constraints[only as usize], *var, values).flatten();
                let Some(value) = value.filter(|&value| domain.contains(value)) else { return Ok(false) };
                values[var.index()] = value;
            } else {
                values[var.index()] = domain.min();
                values[var.index()] = if holds(constraints, values) { domain.min() } else { domain.max() };
            }
        }
        let is_good = holds(&self.checks, values);
        if !is_good || self.open.vars.is_empty() {
            return Ok(is_good);
        }
        match self.open.deduce(model, values) {
            Some(true) => Ok(holds(&self.open.constraints, values)),
            Some(false) => Ok(false),
            None => self.open.search(model, values, stop),
        }
    }
}

/// Whether a variable has no definition that leads back to the known ones.
fn is_undefined(
    facts: &Facts<'_>,
    var: VarId,
    is_known: &dyn Fn(VarId) -> bool,
    answers: &mut FxHashMap<VarId, bool>,
) -> bool {
    let is_given = |var: VarId| is_known(var) || facts.domain(var).fixed().is_some();
    let mut path = vec![var];
    while let Some(&next) = path.last() {
        let inputs =
            facts.definitions().of(next).map(|own| own.inputs.iter().copied().filter(|&input| !is_given(input)));
        let before = path.len();
        path.extend(inputs.clone().into_iter().flatten().filter(|input| !answers.contains_key(input)));
        if path.len() == before {
            let answer = inputs.is_none_or(|mut inputs| inputs.any(|input| answers[&input]));
            answers.insert(next, answer);
            path.pop();
        }
    }
    answers[&var]
}

impl Open {
    /// Gives values to the variables that have only one, and says whether all got one or some can have none.
    fn deduce(&mut self, model: &FlatModel, values: &mut [i64]) -> Option<bool> {
        self.vars.iter().for_each(|var| self.is_unknown[var.index()] = true);
        let mut left = self.vars.len();
        loop {
            let before = left;
            self.pending.clone_from(&self.constraints);
            while let Some(place) = self.pending.pop().filter(|_| left > 0) {
                let Some((var, value)) = self.consequence(&model.constraints[place as usize], values) else { continue };
                let Some(value) = value.filter(|&value| model.domain(var).contains(value)) else { return Some(false) };
                (values[var.index()], self.is_unknown[var.index()], left) = (value, false, left - 1);
                self.pending.extend(self.watchers[var.0].iter().filter(|&&other| other != place));
            }
            if left == 0 || left == before {
                return (left == 0).then_some(true);
            }
        }
    }

    /// The unknown variable that a constraint now decides, with its value if it can have one.
    #[inline]
    fn consequence(&self, constraint: &Constraint, values: &[i64]) -> Option<(VarId, Option<i64>)> {
        let is_unknown = |var: VarId| self.is_unknown[var.index()];
        if let Constraint::Element { index, items, result } = constraint {
            let item = item_at(items, (!is_unknown(index.var)).then(|| index.value(values))?)?;
            let (from, to) = if is_unknown(item.var) { (*result, item) } else { (item, *result) };
            return (is_unknown(to.var) && !is_unknown(from.var)).then(|| (to.var, preimage(to, from.value(values))));
        }
        let (mut last, mut count) = (None, 0);
        constraint.for_each_var(|var| {
            if is_unknown(var) {
                (last, count) = (Some(var), count + 1);
            }
        });
        let var = last.filter(|_| count == 1)?;
        Some((var, value_of(constraint, var, values)?))
    }

    #[cold]
    fn search(&mut self, model: &FlatModel, values: &mut [i64], stop: &Stop) -> Result<bool, Stopped> {
        let constraints = self.constraints.iter().map(|&place| &model.constraints[place as usize]);
        let search = match &mut self.search {
            Some(search) => search,
            unbuilt => {
                let mut part = FlatModel { variables: model.variables.clone(), ..FlatModel::default() };
                constraints.clone().for_each(|constraint| part.add(constraint.clone()));
                let facts = Facts::new(&part, stop);
                let mut solver = setup::solver(&facts, Purpose::Enumerate, None)?;
                let brancher = Brancher::on(&self.vars, &facts, &mut solver.store);
                let mut search = Search::new(solver, brancher);
                if !search.settle_root()? {
                    return Ok(false);
                }
                unbuilt.insert(Box::new(search))
            }
        };
        let mut known = Vec::new();
        constraints.for_each(|constraint| {
            constraint.for_each_var(|var| known.extend((!self.is_unknown[var.index()]).then_some(var)))
        });
        search.solver.stop = stop.clone();
        search.assume(known.into_iter().unique().map(|var| Lit::equals(var, values[var.index()])).collect());
        let is_solved = search.advance(u64::MAX)? == Visit::Solution;
        self.vars.iter().for_each(|&var| values[var.index()] = search.solver.store.lo(var));
        Ok(is_solved)
    }
}

//! Restates constraints on values in linear form, so that a relaxation sees costs such as `cost[i, x[i]]`.
//!
//! A variable gets a boolean for each value. It and its lookups are then sums of those, an `AllDifferent` allows one
//! true boolean for each value, and a literal is the sum over the values that it admits.

use std::collections::BTreeMap;

use bezzel_model::flat::{Constraint, FlatModel, Lit, Relation, Role, VarId, View};
use bezzel_model::{Automaton, Domain};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The most booleans for a model that is to be searched.
const MOST_OPTIONS: u128 = 1 << 12;
/// The most values of a variable that gets booleans in a model that is only relaxed.
const MOST_VALUES: u128 = 1 << 10;
const LARGEST_VALUE: u64 = 1 << 32;

/// The model with the linear forms of its lookups added, and the number of occurrences of variables that they stand in
/// for.
pub(super) fn linearise(model: &FlatModel) -> Option<(FlatModel, usize)> {
    let inputs = model.constraints.iter().filter_map(|constraint| match constraint {
        Constraint::Lookup { input, .. } => Some(*input),
        _ => None,
    });
    let inputs = inputs.unique().collect_vec();
    let count: u128 = inputs.iter().map(|&var| model.domain(var).size()).sum();
    if inputs.is_empty() || count > MOST_OPTIONS || !inputs.iter().all(|&var| is_small(model, var)) {
        return None;
    }
    let (mut options, mut restated) = (Options::new(model, &inputs), 0);
    for constraint in &model.constraints {
        if matches!(constraint, Constraint::Lookup { .. } | Constraint::AllDifferent { .. })
            && options.restate(constraint).is_some()
        {
            constraint.for_each_var(|_| restated += 1);
        }
    }
    let Options { mut linear, booleans } = options;
    for (input, &(value, var)) in
        inputs.iter().flat_map(|input| booleans[input].iter().map(move |option| (*input, option)))
    {
        for (takes, truth) in [(Lit::equals(input, value), 0), (!Lit::equals(input, value), 1)] {
            linear.add(Constraint::Clause(vec![takes, Lit::equals(var, truth)]));
            restated += 2;
        }
    }
    Some((linear, restated))
}

/// The model with all linear forms added. They are fit for rows only, since a variable may occur twice in a sum.
pub(super) fn relax(model: &FlatModel) -> FlatModel {
    let mut wanted = Vec::new();
    model.constraints.iter().for_each(|constraint| for_each_tested(model, constraint, |var| wanted.push(var)));
    let mut options = Options::new(model, &wanted.into_iter().unique().collect_vec());
    model.constraints.iter().for_each(|constraint| _ = options.restate(constraint));
    options.linear
}

/// Roughly the number of terms in the sums of [`relax`].
pub(super) fn relaxed_size(model: &FlatModel) -> u64 {
    let mut size = 0;
    for constraint in &model.constraints {
        if matches!(
            constraint,
            Constraint::Linear { .. } | Constraint::Clause(_) | Constraint::Count { .. } | Constraint::Maximum { .. }
        ) {
            constraint.for_each_var(|_| size += 1);
        }
        let layers =
            if let Constraint::Automaton { automaton, .. } = constraint { automaton.states() as u64 } else { 1 };
        for_each_tested(model, constraint, |var| size += layers * model.domain(var).size() as u64);
    }
    size
}

/// Visits the variables that need booleans for the linear form of a constraint. A pair says too little to be worth it.
fn for_each_tested(model: &FlatModel, constraint: &Constraint, mut visit: impl FnMut(VarId)) {
    let mut offer = |var: VarId| {
        if model.domain(var).size() <= MOST_VALUES && is_small(model, var) {
            visit(var);
        }
    };
    match constraint {
        Constraint::Lookup { input, .. } => offer(*input),
        Constraint::Element { index, result, .. } if model.domain(result.var).fixed().is_some() => offer(index.var),
        Constraint::Inverse { .. } => constraint.for_each_var(offer),
        Constraint::AllDifferent { items, except: None }
        | Constraint::Cardinality { items, .. }
        | Constraint::Automaton { items, .. }
            if items.len() > 2 =>
        {
            items.iter().for_each(|item| offer(item.var))
        }
        Constraint::Clause(lits) | Constraint::Count { lits, .. } if says_much(model, lits) => {
            lits.iter().filter(|lit| !is_boolean(model, lit.var)).for_each(|lit| offer(lit.var))
        }
        _ => {}
    }
}

/// Whether a clause or a count is more than a conflict between two values, such as the definition of a boolean.
fn says_much(model: &FlatModel, lits: &[Lit]) -> bool {
    lits.len() > 2 || lits.iter().any(|lit| is_boolean(model, lit.var))
}

fn is_small(model: &FlatModel, var: VarId) -> bool {
    [model.domain(var).min(), model.domain(var).max()].iter().all(|end| end.unsigned_abs() < LARGEST_VALUE)
}

/// Whether a variable is 0 or 1.
pub(super) fn is_boolean(model: &FlatModel, var: VarId) -> bool {
    model.domain(var).min() >= 0 && model.domain(var).max() <= 1
}

struct Options {
    linear: FlatModel,
    /// Each value of a variable with its boolean.
    booleans: FxHashMap<VarId, Vec<(i64, VarId)>>,
}

impl Options {
    fn new(model: &FlatModel, vars: &[VarId]) -> Self {
        let (mut linear, mut booleans) = (model.clone(), FxHashMap::default());
        for &var in vars {
            let values = model.domain(var).values();
            let own = values.map(|value| (value, linear.add_variable(Domain::boolean(), Role::Derived))).collect_vec();
            linear.add(Constraint::Count { lits: own.iter().map(is_taken).collect(), min: 1, max: 1 });
            linear.add(sum_is(own.iter().copied(), var.into()));
            booleans.insert(var, own);
        }
        Self { linear, booleans }
    }

    /// Adds the linear form of a constraint, if it has one in the booleans.
    fn restate(&mut self, constraint: &Constraint) -> Option<()> {
        match constraint {
            Constraint::Lookup { input, output, pairs } => {
                let image =
                    |value: i64| pairs.binary_search_by_key(&value, |pair| pair.0).map_or(0, |place| pairs[place].1);
                let terms = self.booleans.get(input)?.iter().map(|&(value, var)| (image(value), var));
                self.linear.add(sum_is(terms, (*output).into()));
            }
            Constraint::AllDifferent { items, except: None } if items.len() > 2 => {
                for same in self.takers(items)?.chunk_by(|a, b| a.0 == b.0) {
                    self.linear.add(Constraint::Count { lits: same.iter().map(is_taken).collect(), min: 0, max: 1 });
                }
            }
            Constraint::Cardinality { items, values, counts } => {
                let takers = self.takers(items)?;
                for (&value, &count) in values.iter().zip(counts) {
                    let from = &takers[takers.partition_point(|taker| taker.0 < value)..];
                    let same = from.iter().take_while(|taker| taker.0 == value);
                    self.linear.add(sum_is(same.map(|taker| (1, taker.1)), count));
                }
            }
            Constraint::Automaton { items, automaton } => self.restate_automaton(items, automaton)?,
            Constraint::Element { index, items, result } => {
                self.restate_pointer(*index, items, result.at(self.linear.domain(result.var).fixed()?));
            }
            Constraint::Inverse { forward, backward } => {
                for (own, others) in [(forward, backward), (backward, forward)] {
                    own.iter().zip(0..).for_each(|(&index, place)| self.restate_pointer(index, others, place));
                }
            }
            Constraint::Maximum { items, result } => {
                for item in items {
                    let terms = vec![(item.scale, item.var), (result.scale.wrapping_neg(), result.var)];
                    let constant = i128::from(result.offset) - i128::from(item.offset);
                    self.linear.add(Constraint::Linear { terms, relation: Relation::Le, constant, when: None });
                }
            }
            Constraint::Clause(lits) => self.restate_count(lits, 1, u32::MAX)?,
            Constraint::Count { lits, min, max } => self.restate_count(lits, *min, *max)?,
            _ => return None,
        }
        Some(())
    }

    fn restate_count(&mut self, lits: &[Lit], min: u32, max: u32) -> Option<()> {
        if !says_much(&self.linear, lits) || lits.iter().all(|lit| is_boolean(&self.linear, lit.var)) {
            return None;
        }
        let mut parts = Vec::new();
        for &lit in lits {
            match is_boolean(&self.linear, lit.var) {
                true => parts.push(lit),
                false => {
                    parts.extend(self.booleans.get(&lit.var)?.iter().filter(|own| lit.admits(own.0)).map(is_taken))
                }
            }
        }
        self.linear.add(Constraint::Count { lits: parts, min, max });
        Some(())
    }

    /// The item that `index` points to has `value`.
    fn restate_pointer(&mut self, index: View, items: &[View], value: i64) {
        for (place, pointing) in self.takers(&[index]).unwrap_or_default() {
            let Some(&item) = usize::try_from(place).ok().and_then(|place| items.get(place)) else { continue };
            let Some(own) = self.booleans.get(&item.var) else { continue };
            let holds = own.iter().find(|option| item.at(option.0) == value).map(is_taken);
            self.linear.add(Constraint::Clause(holds.into_iter().chain([Lit::equals(pointing, 0)]).collect()));
        }
    }

    /// A word is a flow of 1 through the unrolled automaton, with a boolean for each move.
    fn restate_automaton(&mut self, items: &[View], automaton: &Automaton) -> Option<()> {
        let layers = items.iter().map(|&item| self.takers(&[item])).collect::<Option<Vec<_>>>()?;
        let mut arrivals = BTreeMap::from([(0, vec![self.linear.add_variable(Domain::single(1), Role::Derived)])]);
        let total = |moves: Vec<VarId>, factor: i64| moves.into_iter().map(move |var| (factor, var));
        for (takers, left) in layers.iter().zip((0..layers.len()).rev()) {
            let mut by_value = vec![Vec::new(); takers.len()];
            for (state, arriving) in std::mem::take(&mut arrivals) {
                let mut terms = total(arriving, -1).collect_vec();
                for (&(value, _), on_value) in takers.iter().zip(&mut by_value) {
                    let next = automaton.next(state, automaton.column(value));
                    let Some(next) = next.filter(|&next| left > 0 || automaton.is_accepting(next)) else { continue };
                    let var = self.linear.add_variable(Domain::boolean(), Role::Derived);
                    terms.push((1, var));
                    on_value.push(var);
                    arrivals.entry(next).or_default().push(var);
                }
                self.linear.add(Constraint::Linear { terms, relation: Relation::Eq, constant: 0, when: None });
            }
            takers
                .iter()
                .zip(by_value)
                .for_each(|(taker, moves)| self.linear.add(sum_is(total(moves, 1), taker.1.into())));
        }
        Some(())
    }

    /// The values that the items can have, ascending, each with a boolean that gives it to one.
    fn takers(&self, items: &[View]) -> Option<Vec<(i64, VarId)>> {
        let mut takers = Vec::new();
        for item in items {
            takers.extend(self.booleans.get(&item.var)?.iter().map(|&(value, var)| (item.at(value), var)));
        }
        takers.sort_unstable();
        Some(takers)
    }
}

fn is_taken(option: &(i64, VarId)) -> Lit {
    Lit::equals(option.1, 1)
}

fn sum_is(terms: impl Iterator<Item = (i64, VarId)>, total: View) -> Constraint {
    let terms = terms.filter(|term| term.0 != 0).chain([(total.scale.wrapping_neg(), total.var)]).collect();
    Constraint::Linear { terms, relation: Relation::Eq, constant: total.offset.into(), when: None }
}

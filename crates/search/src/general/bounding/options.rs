//! Restates lookups in linear form, so that the linear relaxation sees costs such as `cost[i, x[i]]`.
//!
//! The input of a lookup gets a boolean for each value. Input and output are then sums of those, and an `AllDifferent`
//! over such inputs allows one true boolean for each value.

use bezzel_model::Domain;
use bezzel_model::flat::{Constraint, FlatModel, Lit, Relation, Role, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The most booleans.
const MOST_OPTIONS: u128 = 1 << 12;
const LARGEST_VALUE: u64 = 1 << 32;

/// The model with the linear forms added, and the number of occurrences of variables that they stand in for.
pub(super) fn linearise(model: &FlatModel) -> Option<(FlatModel, usize)> {
    let inputs = model.constraints.iter().filter_map(|constraint| match constraint {
        Constraint::Lookup { input, .. } => Some(*input),
        _ => None,
    });
    let inputs = inputs.unique().collect_vec();
    let is_small = |var: &VarId| model.domain(*var).values().all(|value| value.unsigned_abs() < LARGEST_VALUE);
    let options: u128 = inputs.iter().map(|&var| model.domain(var).size()).sum();
    if inputs.is_empty() || options > MOST_OPTIONS || !inputs.iter().all(is_small) {
        return None;
    }
    let mut linear = model.clone();
    let mut booleans: FxHashMap<VarId, Vec<(i64, VarId)>> = FxHashMap::default();
    for &input in &inputs {
        let own =
            model.domain(input).values().map(|value| (value, linear.add_variable(Domain::boolean(), Role::Derived)));
        let own = own.collect_vec();
        linear.add(Constraint::Count {
            lits: own.iter().map(|option| Lit::equals(option.1, 1)).collect(),
            min: 1,
            max: 1,
        });
        linear.add(sum_is(own.iter().copied(), input));
        booleans.insert(input, own);
    }
    let mut restated = 0;
    for constraint in &model.constraints {
        match constraint {
            Constraint::Lookup { input, output, pairs } => {
                let image =
                    |value: i64| pairs.binary_search_by_key(&value, |pair| pair.0).map_or(0, |place| pairs[place].1);
                linear.add(sum_is(booleans[input].iter().map(|&(value, var)| (image(value), var)), *output));
            }
            Constraint::AllDifferent { items, except: None }
                if items.len() > 2 && items.iter().all(|item| booleans.contains_key(&item.var)) =>
            {
                let takers =
                    items.iter().flat_map(|item| booleans[&item.var].iter().map(|&(value, var)| (item.at(value), var)));
                for same in takers.sorted_unstable().collect_vec().chunk_by(|a, b| a.0 == b.0) {
                    linear.add(Constraint::Count {
                        lits: same.iter().map(|taker| Lit::equals(taker.1, 1)).collect(),
                        min: 0,
                        max: 1,
                    });
                }
            }
            _ => continue,
        }
        constraint.for_each_var(|_| restated += 1);
    }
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

fn sum_is(terms: impl Iterator<Item = (i64, VarId)>, total: VarId) -> Constraint {
    let terms = terms.filter(|term| term.0 != 0).chain([(-1, total)]).collect();
    Constraint::Linear { terms, relation: Relation::Eq, constant: 0, when: None }
}

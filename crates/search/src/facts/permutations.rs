//! Lists that must hold given values, in some order.

use bezzel_model::Domain;
use bezzel_model::flat::{Constraint, FlatModel, View};
use itertools::Itertools;

/// An `AllDifferent` with as many values as items, or a `Cardinality` whose counts are fixed and leave no item over.
pub(crate) struct Permutation {
    pub constraint: usize,
    pub items: Vec<View>,
    /// Ascending, each as often as it occurs.
    pub values: Vec<i64>,
}

/// The values that views can have, leaving out those views that skip values.
pub(crate) fn values_of(model: &FlatModel, views: &[View]) -> Domain {
    Domain::from_ranges(views.iter().filter(|view| view.scale.unsigned_abs() == 1).flat_map(|view| {
        let ends = |&(low, high): &(i64, i64)| (view.at(low).min(view.at(high)), view.at(low).max(view.at(high)));
        model.domain(view.var).ranges().iter().map(ends)
    }))
}

/// Whether the views may have no more values than there are views, by their domains alone.
pub(crate) fn may_use_all_values(model: &FlatModel, views: &[View]) -> bool {
    values_of(model, views).size() <= views.len() as u128
}

pub(crate) fn find(model: &FlatModel) -> Vec<Permutation> {
    let fixed = |view: &View| model.domain(view.var).fixed().map(|value| view.at(value));
    let permutation = |(constraint, own)| {
        let (items, values): (&Vec<View>, Vec<i64>) = match own {
            &Constraint::AllDifferent { ref items, except: None } if items.len() > 2 => {
                let skips = items.iter().any(|item| item.scale.unsigned_abs() != 1);
                (items, values_of(model, items).values().take(items.len() + 1).filter(|_| !skips).collect())
            }
            Constraint::Cardinality { items, values, counts } => {
                let counts: Vec<usize> =
                    counts.iter().map(|count| fixed(count)?.try_into().ok()).collect::<Option<_>>()?;
                let all = values.iter().zip(counts).flat_map(|(&value, count)| std::iter::repeat_n(value, count));
                (items, all.take(items.len() + 1).sorted_unstable().collect())
            }
            _ => return None,
        };
        (values.len() == items.len()).then(|| Permutation { constraint, items: items.clone(), values })
    };
    model.constraints.iter().enumerate().filter_map(permutation).collect()
}

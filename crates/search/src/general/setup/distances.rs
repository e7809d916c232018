//! Two items of one `AllDifferent` are never 0 apart.
//!
//! Without the 0, an `AllDifferent` over such distances often has to use every value, as in a graceful labelling.

use bezzel_model::flat::{Constraint, FlatModel, View};
use rustc_hash::FxHashMap;

use crate::general::builder::Builder;
use crate::general::store::Pruned;

pub(super) fn post(model: &FlatModel, builder: &mut Builder) -> Pruned {
    let distances = model.constraints.iter().filter_map(|constraint| match *constraint {
        Constraint::Distance { left, right, result } if left != right => Some((left, right, result)),
        _ => None,
    });
    // For each end of a distance, the places of the constraints in which it is an item, ascending.
    let mut groups: FxHashMap<View, Vec<usize>> =
        distances.clone().flat_map(|(left, right, _)| [left, right]).map(|end| (end, Vec::new())).collect();
    if groups.is_empty() {
        return Ok(());
    }
    for (place, constraint) in model.constraints.iter().enumerate() {
        if let Constraint::AllDifferent { items, except: None } = constraint {
            items.iter().for_each(|item| groups.get_mut(item).into_iter().for_each(|own| own.push(place)));
        }
    }
    for (left, right, result) in distances {
        if groups[&left].iter().any(|place| groups[&right].binary_search(place).is_ok()) {
            builder.require_other(result, 0)?;
        }
    }
    Ok(())
}

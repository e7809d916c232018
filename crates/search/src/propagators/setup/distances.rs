//! Two items of one `AllDifferent` are never 0 apart.
//!
//! Without the 0, an `AllDifferent` over such distances often has to use every value, as in a graceful labelling.

use bezzel_model::flat::Constraint;

use crate::core::builder::Builder;
use crate::core::store::Pruned;
use crate::facts::Facts;

pub(crate) fn post(facts: &Facts<'_>, builder: &mut Builder) -> Pruned {
    for constraint in &facts.constraints {
        let Constraint::Distance { left, right, result } = *constraint else { continue };
        let mut shared =
            facts.around(left.var).filter(|entry| facts.occurrences(right.var).binary_search(&entry.0).is_ok());
        let has_both = |(_, other): (u32, &Constraint)| matches!(other, Constraint::AllDifferent { items, except: None } if items.contains(&left) && items.contains(&right));
        if left != right && shared.any(has_both) {
            builder.require_other(result, 0)?;
        }
    }
    Ok(())
}

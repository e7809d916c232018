//! Merges `x + a != y + b` over all pairs of a set into one `AllDifferent`, which is faster and sees Hall sets.

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, VarId, View};

use crate::core::builder::Builder;
use crate::core::store::SMALL;
use crate::propagators::post_all;
use crate::support::cliques;
use crate::support::cliques::{Cliques, End};

/// Offsets are this small, so that a view of a small variable fits in 64 bits.
const LARGEST_OFFSET: u64 = 1 << 32;

/// Posts the model's constraints, with its disequalities merged.
pub(crate) fn post_merged(model: &FlatModel, builder: &mut Builder, stop: &Stop) -> Result<(), Stopped> {
    let Cliques { covered, members } = cliques::cover(model.constraints.iter().map(|own| edge(model, own)), stop)?;
    post_all(builder, model.constraints.iter().enumerate().filter(|&(place, _)| !covered[place]))?;
    for (place, clique) in members {
        let items =
            clique.into_iter().map(|End { node, offset }| View { var: VarId(node), scale: 1, offset }).collect();
        post_all(builder, [(place, &Constraint::AllDifferent { items, except: None })].into_iter())?;
    }
    Ok(())
}

fn edge(model: &FlatModel, constraint: &Constraint) -> Option<[End; 2]> {
    let is_plain = |view: &View| {
        let domain = model.domain(view.var);
        view.scale == 1
            && view.offset.unsigned_abs() < LARGEST_OFFSET
            && domain.min().unsigned_abs().max(domain.max().unsigned_abs()) < SMALL
    };
    let Constraint::AllDifferent { items, except: None } = constraint else { return None };
    let pair = <[View; 2]>::try_from(&items[..]).ok().filter(|[a, b]| a.var != b.var && is_plain(a) && is_plain(b))?;
    Some(pair.map(|view| End { node: view.var.0, offset: view.offset }))
}

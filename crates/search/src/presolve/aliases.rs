//! Merges variables that differ only by a constant or in sign, such as copies of an array.

use bezzel_model::Domain;
use bezzel_model::flat::{Constraint, FlatModel, Relation, Role, VarId, View};
use itertools::Itertools;

use super::Draft;
use super::renaming::{compose, substitute};

/// Values and offsets are this small, so that chains of them cannot overflow.
const LARGEST: u64 = 1 << 40;

/// Fails if a number would leave 64 bits, which leaves the draft unfit for use.
pub(super) fn merge(draft: &mut Draft<'_>) -> Option<()> {
    let equations = equations(draft);
    if equations.is_empty() {
        return Some(());
    }
    // A forest in which each variable equals a view of its parent.
    let mut parents = draft.model.vars().map(View::from).collect_vec();
    let mut has_merged = false;
    for (var, view) in equations {
        let (first, second) = (top(&mut parents, var.into())?, top(&mut parents, view)?);
        let rank = |view: &View| {
            (draft.model.variables[view.var.index()].role as u8, !draft.is_kept[view.var.index()], view.var)
        };
        let (stays, goes) = if rank(&first) < rank(&second) { (first, second) } else { (second, first) };
        let offset = stays.offset.checked_sub(goes.offset)?.checked_mul(goes.scale)?;
        let image = View { var: stays.var, scale: stays.scale * goes.scale, offset };
        // Hints speak of an order of values.
        let is_barred = draft.is_kept[goes.var.index()] && image.scale < 0;
        if stays.var == goes.var || is_barred || offset.unsigned_abs() > LARGEST {
            continue;
        }
        let back = |value: i64| (value - image.offset) * image.scale;
        let ranges = draft.model.domain(goes.var).ranges().iter();
        let allowed =
            Domain::from_ranges(ranges.map(|&(low, high)| (back(low).min(back(high)), back(low).max(back(high)))));
        let domain = &mut draft.model.variables[stays.var.index()].domain;
        *domain = domain.intersect(&allowed);
        draft.model.variables[goes.var.index()].role = Role::Derived;
        draft.is_kept[stays.var.index()] |= draft.is_kept[goes.var.index()];
        (parents[goes.var.index()], has_merged) = (image, true);
        draft.stats.add("merged", 1);
    }
    if !has_merged {
        return Some(());
    }
    let tops: Vec<View> = draft.model.vars().map(|var| top(&mut parents, var.into())).collect::<Option<_>>()?;
    for image in draft.images.iter_mut().flatten() {
        *image = compose(*image, tops[image.var.index()])?;
    }
    draft.has_changed = true;
    substitute(&mut draft.model, &|var| tops[var.index()])
}

/// The view as one of the top of its variable's tree. The path there is halved on the way.
fn top(parents: &mut [View], mut view: View) -> Option<View> {
    while parents[view.var.index()].var != view.var {
        let parent = parents[view.var.index()];
        parents[view.var.index()] = compose(parent, parents[parent.var.index()])?;
        view = compose(view, parents[view.var.index()])?;
    }
    Some(view)
}

/// Open variables with small values, each with a view of scale 1 or -1 that it equals.
fn equations(draft: &Draft<'_>) -> Vec<(VarId, View)> {
    let model = &draft.model;
    let is_boolean = |var: VarId| model.domain(var).min().checked_add(1) == Some(model.domain(var).max());
    let (mut found, mut conflicts) = (Vec::new(), Vec::new());
    for constraint in &model.constraints {
        match constraint {
            Constraint::Linear { terms, relation: Relation::Eq, constant, when: None } => {
                if let [(a @ (1 | -1), var), (b @ (1 | -1), other)] = terms[..]
                    && let Ok(offset) = (constant * i128::from(a)).try_into()
                {
                    found.push((var, View { var: other, scale: -a * b, offset }));
                }
            }
            Constraint::Clause(lits) => {
                if let [a, b] = lits[..]
                    && [a, b].iter().all(|lit| is_boolean(lit.var))
                    && let [Some(x), Some(y)] = [a, b].map(|lit| {
                        model.domain(lit.var).values().filter(|&value| !lit.admits(value)).exactly_one().ok()
                    })
                {
                    conflicts.push(std::cmp::min([(a.var, x), (b.var, y)], [(b.var, y), (a.var, x)]));
                }
            }
            _ => {}
        }
    }
    // Two booleans follow each other if two values conflict, and so do the other two.
    conflicts.sort_unstable();
    let other =
        |(var, value): (VarId, i64)| (var, if value == model.domain(var).min() { value + 1 } else { value - 1 });
    for &[first, second] in conflicts.iter().filter(|pair| pair[0].0 != pair[1].0 && pair[0] < other(pair[0])) {
        if conflicts.binary_search(&[other(first), other(second)]).is_ok() {
            let scale = if second < other(second) { -1 } else { 1 };
            found.push((
                first.0,
                View { var: second.0, scale, offset: first.1.wrapping_sub(other(second).1.wrapping_mul(scale)) },
            ));
        }
    }
    found.retain(|&(var, view)| is_small(model, var) && is_small(model, view.var));
    found
}

fn is_small(model: &FlatModel, var: VarId) -> bool {
    let domain = model.domain(var);
    domain.size() > 1 && domain.min().unsigned_abs().max(domain.max().unsigned_abs()) < LARGEST
}

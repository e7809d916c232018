//! Merges `x + a != y + b` over all pairs of a set into one `AllDifferent`, which is faster and sees Hall sets.
//!
//! A clique grows greedily from an edge that no clique covers yet, by the common neighbour of highest degree.

use std::cmp::Reverse;

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, VarId, View};
use itertools::{EitherOrBoth, Itertools};

use crate::general::store::SMALL;

/// The steps that the search for cliques may take for each edge.
const STEPS_PER_EDGE: usize = 64;
const FREE_STEPS: usize = 1 << 22;
/// Offsets are this small, so that a view of a small variable fits in 64 bits.
const LARGEST_OFFSET: u64 = 1 << 32;

pub(super) struct Merged {
    /// For each of the model's constraints, whether a clique implies it.
    pub covered: Vec<bool>,
    /// Each with the place of one constraint that it covers.
    pub cliques: Vec<(usize, Constraint)>,
}

/// In the list of `x`: the constraint at `place` says that `x != var + offset`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    var: VarId,
    offset: i64,
    place: u32,
}

fn edges(model: &FlatModel) -> Vec<Vec<Edge>> {
    let is_plain = |view: View| {
        let domain = model.domain(view.var);
        view.scale == 1
            && view.offset.unsigned_abs() < LARGEST_OFFSET
            && domain.min().unsigned_abs().max(domain.max().unsigned_abs()) < SMALL
    };
    let mut lists = Vec::new();
    for (place, constraint) in (0..).zip(&model.constraints) {
        if let Constraint::AllDifferent { items, except: None } = constraint
            && let [a, b] = items[..]
            && a.var != b.var
            && is_plain(a)
            && is_plain(b)
        {
            lists.resize(model.variables.len(), Vec::new());
            lists[a.var.index()].push(Edge { var: b.var, offset: b.offset - a.offset, place });
            lists[b.var.index()].push(Edge { var: a.var, offset: a.offset - b.offset, place });
        }
    }
    lists
}

pub(super) fn merge(model: &FlatModel, stop: &Stop) -> Result<Merged, Stopped> {
    let mut merged = Merged { covered: vec![false; model.constraints.len()], cliques: Vec::new() };
    let mut lists = edges(model);
    for list in &mut lists {
        stop.check()?;
        list.sort_unstable();
        list.dedup_by(|later, first| {
            let is_repeat = (later.var, later.offset) == (first.var, first.offset);
            merged.covered[later.place as usize] |= is_repeat;
            is_repeat
        });
    }
    let mut steps_left = FREE_STEPS + STEPS_PER_EDGE * lists.iter().map(Vec::len).sum::<usize>() / 2;
    let mut largest = 3;
    for first in (0..lists.len()).sorted_by_key(|&var| Reverse(lists[var].len())) {
        for &edge in &lists[first] {
            if merged.covered[edge.place as usize] || steps_left == 0 {
                continue;
            }
            stop.check()?;
            let members = grow(&lists, first, edge, &merged.covered, &mut steps_left);
            if members.len() < 3 {
                continue;
            }
            let place_between = |(a, b): (&View, &View)| {
                let list = &lists[a.var.index()];
                list[list.partition_point(|edge| (edge.var, edge.offset) < (b.var, b.offset - a.offset))].place as usize
            };
            let places = members.iter().tuple_combinations().map(place_between).collect_vec();
            // A clique that mostly repeats others would slow the search, unless it is the one that gives the bound.
            let fresh = places.iter().filter(|&&place| !merged.covered[place]).count();
            if 2 * fresh >= places.len() || members.len() > largest {
                largest = largest.max(members.len());
                places.into_iter().for_each(|place| merged.covered[place] = true);
                merged.cliques.push((edge.place as usize, Constraint::AllDifferent { items: members, except: None }));
            }
        }
    }
    Ok(merged)
}

/// A maximal clique that holds `first` and its `edge`.
fn grow(lists: &[Vec<Edge>], first: usize, edge: Edge, covered: &[bool], steps_left: &mut usize) -> Vec<View> {
    let mut members = vec![View::from(VarId(first as u32))];
    let (mut candidates, mut next) = (lists[first].clone(), Some(edge));
    while let Some(member) = next {
        members.push(View { var: member.var, scale: 1, offset: member.offset });
        let list = &lists[member.var.index()];
        *steps_left = steps_left.saturating_sub(list.len() + candidates.len());
        let order =
            |own: &Edge, theirs: &&Edge| (own.var, own.offset).cmp(&(theirs.var, theirs.offset + member.offset));
        let common = candidates.into_iter().merge_join_by(list, order).filter_map(EitherOrBoth::both);
        candidates = common.map(|(own, _)| own).collect();
        let merit = |edge: &Edge| (Reverse(lists[edge.var.index()].len()), covered[edge.place as usize]);
        next = candidates.iter().copied().min_by_key(merit);
    }
    members
}

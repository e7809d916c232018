//! Covers the edges of a graph of conflicts with cliques, each of which says more than its edges do.
//!
//! A clique grows greedily from an edge that no clique covers yet, by the common neighbour of highest degree.

use std::cmp::Reverse;

use crate::tuning;
use bezzel_model::engine::{Stop, Stopped};
use itertools::{EitherOrBoth, Itertools};

/// The steps that the search for cliques may take for each edge.
const STEPS_PER_EDGE: usize = tuning::SHORT_LIST;
const FREE_STEPS: usize = tuning::LARGE_TABLE;

/// A node with an offset. Adding one number to the offsets at both ends of an edge gives the same edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct End {
    pub node: u32,
    pub offset: i64,
}

pub(crate) struct Cliques {
    /// For each place, whether a clique or an earlier edge implies the edge there.
    pub covered: Vec<bool>,
    /// Each with the place of one edge that it covers.
    pub members: Vec<(usize, Vec<End>)>,
}

/// In the list of a node, an edge from that node with the offset 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    to: End,
    place: usize,
}

/// Finds cliques among `edges`, of which each place may have one between two different nodes.
pub(crate) fn cover(edges: impl Iterator<Item = Option<[End; 2]>>, stop: &Stop) -> Result<Cliques, Stopped> {
    let (mut covered, mut lists) = (Vec::new(), Vec::<Vec<Edge>>::new());
    for (place, edge) in edges.enumerate() {
        covered.push(false);
        for (from, to) in edge.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]) {
            lists.resize(lists.len().max(from.node as usize + 1), Vec::new());
            lists[from.node as usize].push(Edge { to: End { offset: to.offset - from.offset, ..to }, place });
        }
    }
    for list in &mut lists {
        stop.check()?;
        list.sort_unstable();
        list.dedup_by(|later, first| {
            covered[later.place] |= later.to == first.to;
            later.to == first.to
        });
    }
    let mut steps_left = FREE_STEPS + STEPS_PER_EDGE * lists.iter().map(Vec::len).sum::<usize>() / 2;
    let (mut cliques, mut largest) = (Vec::new(), 3);
    for first in (0..lists.len()).sorted_by_key(|&node| Reverse(lists[node].len())) {
        for &edge in &lists[first] {
            if covered[edge.place] || steps_left == 0 {
                continue;
            }
            stop.check()?;
            let members = grow(&lists, first, edge, &covered, &mut steps_left);
            if members.len() < 3 {
                continue;
            }
            let place_between = |(a, b): (&End, &End)| {
                let (list, to) = (&lists[a.node as usize], End { offset: b.offset - a.offset, ..*b });
                list[list.partition_point(|edge| edge.to < to)].place
            };
            let places = members.iter().tuple_combinations().map(place_between).collect_vec();
            // A clique that mostly repeats others would slow the search, unless it is the one that gives the bound.
            let fresh = places.iter().filter(|&&place| !covered[place]).count();
            if 2 * fresh >= places.len() || members.len() > largest {
                largest = largest.max(members.len());
                places.into_iter().for_each(|place| covered[place] = true);
                cliques.push((edge.place, members));
            }
        }
    }
    Ok(Cliques { covered, members: cliques })
}

/// A maximal clique that holds `first` and its `edge`.
fn grow(lists: &[Vec<Edge>], first: usize, edge: Edge, covered: &[bool], steps_left: &mut usize) -> Vec<End> {
    let mut members = vec![End { node: first as u32, offset: 0 }];
    let (mut candidates, mut next) = (lists[first].clone(), Some(edge));
    while let Some(Edge { to: member, .. }) = next {
        members.push(member);
        let list = &lists[member.node as usize];
        *steps_left = steps_left.saturating_sub(list.len() + candidates.len());
        let order =
            |own: &Edge, theirs: &&Edge| own.to.cmp(&End { offset: theirs.to.offset + member.offset, ..theirs.to });
        let common = candidates.into_iter().merge_join_by(list, order).filter_map(EitherOrBoth::both);
        candidates = common.map(|(own, _)| own).collect();
        let merit = |edge: &Edge| (Reverse(lists[edge.to.node as usize].len()), covered[edge.place]);
        next = candidates.iter().copied().min_by_key(merit);
    }
    members
}

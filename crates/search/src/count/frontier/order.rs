//! Chooses the order in which items are settled, so that few of them are half way at any time.
//!
//! The items are the nodes of a hypergraph whose edges are whatever ties items together. A few orders are tried: the
//! declared one, which is often a sweep over a board, and greedy sweeps that go broad or deep.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::BuildHasher;

use bezzel_model::engine::{Stop, Stopped};
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::cover::Cover;
use crate::cover::structure::Structure;
use crate::facts::{Definition, Facts};
use crate::support::lists::Lists;
use crate::tuning;

/// An edge with more nodes says little about which are near each other.
const LARGEST_EDGE: usize = tuning::SHORT_LIST;
/// How many nodes of the frontier a greedy sweep compares at each step.
const CANDIDATES: usize = tuning::SHORT_LIST;

struct Graph {
    edges: Lists,
    edges_of: Lists,
}

/// An order of the first `nodes` items. `scopes` are further sets of them that are tied together.
/// Each of the `functions` comes as soon as its inputs have, since before that its value would be a guess.
pub(super) fn choose(
    cover: &Cover,
    nodes: u32,
    scopes: &[&[u32]],
    functions: &[(u32, Vec<u32>)],
    stop: &Stop,
) -> Result<Vec<u32>, Stopped> {
    let edge = |options: &[u32]| {
        options
            .iter()
            .flat_map(|&option| cover.items_of(option))
            .copied()
            .filter(|&item| item < nodes)
            .sorted_unstable()
            .dedup()
            .collect_vec()
    };
    let ties = (0..cover.options()).map(|option| edge(&[option]));
    let ties = ties.chain((nodes..cover.groups()).map(|group| edge(cover.group(group))));
    let ties = ties.chain(cover.rival_pairs().map(|(a, b)| edge(&[a, b])));
    let ties = ties.chain(scopes.iter().map(|scope| scope.to_vec())).filter(|edge| edge.len() > 1);
    let all = ties.take_while(|_| !stop.is_raised()).unique().collect_vec();
    let declared = after_inputs((0..nodes).collect(), functions);
    let edges: Lists = all.into_iter().filter(|edge| edge.len() <= LARGEST_EDGE).collect();
    let graph = Graph { edges_of: edges.transposed(nodes as usize), edges };

    let mut best = (graph.states(&declared) / 1.5, declared);
    for deep in [false, true] {
        let order = after_inputs(graph.sweep(deep, stop)?, functions);
        let states = graph.states(&order);
        best = if states < best.0 { (states, order) } else { best };
    }
    Ok(best.1)
}

/// The items of a structure that are functions of others, each after its inputs, with the items of those.
pub(super) fn inputs(facts: &Facts<'_>, structure: &Structure<'_>) -> Vec<(u32, Vec<u32>)> {
    let function = |definition: &Definition| {
        let item = structure.item_of(definition.var).filter(|&item| structure.vars[item as usize] == definition.var)?;
        Some((item, definition.inputs.iter().filter_map(|&input| structure.item_of(input)).collect()))
    };
    facts.definitions().order.iter().filter_map(function).collect()
}

fn after_inputs(mut order: Vec<u32>, functions: &[(u32, Vec<u32>)]) -> Vec<u32> {
    let mut times = vec![(0, 0); order.len()];
    order.iter().zip(0..).for_each(|(&node, at)| times[node as usize] = (at, 0));
    for ((node, inputs), rank) in functions.iter().zip(1..) {
        times[*node as usize] = (inputs.iter().map(|&input| times[input as usize].0).max().unwrap_or(0), rank);
    }
    order.sort_by_key(|&node| times[node as usize]);
    order
}

impl Graph {
    /// A measure of the states that an order makes: 2 to the size of the narrowest view of each cut, added up.
    fn states(&self, order: &[u32]) -> f64 {
        let mut place = vec![0; order.len()];
        order.iter().enumerate().for_each(|(at, &node)| place[node as usize] = at);
        let span =
            |edge: &[u32]| edge.iter().map(|&node| place[node as usize]).minmax().into_option().unwrap_or_default();
        let spans = self.edges.iter().map(span).collect_vec();
        // How many earlier and later nodes are at each cut, as changes from the cut before.
        let mut changes = vec![[0i32; 2]; order.len()];
        let mut add = |view: usize, (from, to): (usize, usize)| {
            changes[from][view] += 1;
            changes[to][view] -= 1;
        };
        for (edges, &own) in self.edges_of.iter().zip(&place) {
            let spans = edges.iter().map(|&edge| spans[edge as usize]);
            let (first, last) = spans.fold((own, own), |all, span| (all.0.min(span.0), all.1.max(span.1)));
            add(0, (own, last));
            add(1, (first, own));
        }
        let mut sizes = [0; 2];
        let states = changes.iter().zip(self.open_edges(order, &spans)).map(|(change, edges)| {
            sizes = std::array::from_fn(|view| sizes[view] + change[view]);
            2f64.powi(sizes.into_iter().fold(edges.min(900) as i32, i32::min))
        });
        states.sum()
    }

    /// The edges across each cut. Those with the same earlier nodes count once, for they are mostly in one state, as the
    /// sums over the prefixes of a list are.
    fn open_edges(&self, order: &[u32], spans: &[(usize, usize)]) -> impl Iterator<Item = usize> {
        // A hash of each edge's earlier nodes, and how many open edges have each hash.
        let (mut earlier, mut open) = (vec![0; spans.len()], FxHashMap::<u64, u32>::default());
        order.iter().enumerate().map(move |(at, &node)| {
            for &edge in &self.edges_of[node] {
                let hash = &mut earlier[edge as usize];
                if let Entry::Occupied(alike) = open.entry(*hash).and_modify(|edges| *edges -= 1)
                    && *alike.get() == 0
                {
                    alike.remove();
                }
                *hash = FxBuildHasher.hash_one((*hash, node)) | 1;
                if at < spans[edge as usize].1 {
                    *open.entry(*hash).or_default() += 1;
                }
            }
            open.len()
        })
    }

    /// Always takes a node of the frontier that adds the fewest to it: the newest such if `deep`, else the oldest.
    fn sweep(&self, deep: bool, stop: &Stop) -> Result<Vec<u32>, Stopped> {
        let nodes = self.edges_of.len();
        let mut seeds = (0..nodes as u32).sorted_by_key(|&node| self.edges_of[node].len());
        let (mut reached, mut opened) = (vec![false; nodes], vec![false; self.edges.len()]);
        let (mut order, mut frontier) = (Vec::with_capacity(nodes), VecDeque::new());
        let (mut seen, mut visit) = (vec![0u64; nodes], 0);
        while order.len() < nodes {
            stop.check()?;
            if frontier.is_empty() {
                frontier.extend(seeds.find(|&seed| !std::mem::replace(&mut reached[seed as usize], true)));
            }
            let growth = |&at: &usize| {
                visit += 1;
                let edges = self.edges_of[frontier[at]].iter().filter(|&&edge| !opened[edge as usize]);
                let new = edges.flat_map(|&edge| &self.edges[edge]).filter(|&&node| !reached[node as usize]);
                new.filter(|&&node| std::mem::replace(&mut seen[node as usize], visit) != visit).count()
            };
            let at = (0..frontier.len().min(CANDIDATES)).min_by_key(growth).expect("some node is left");
            let node = frontier.remove(at).expect("it is in the frontier");
            order.push(node);
            for &edge in
                self.edges_of[node].iter().filter(|&&edge| !std::mem::replace(&mut opened[edge as usize], true))
            {
                for &next in
                    self.edges[edge].iter().filter(|&&next| !std::mem::replace(&mut reached[next as usize], true))
                {
                    if deep { frontier.push_front(next) } else { frontier.push_back(next) }
                }
            }
        }
        Ok(order)
    }
}

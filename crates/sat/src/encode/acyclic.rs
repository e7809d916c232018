//! The arcs whose literals hold form no directed cycle.
//!
//! Nodes are eliminated one by one, each leaving a shortcut for every path through it, so that a cycle shrinks to
//! two opposite arcs and unit propagation finds it (Rankooh and Rintanen, 2022). When that would take too many
//! shortcuts, the nodes that are left get ranks which rise along the arcs.

use std::collections::{BTreeMap, BTreeSet};

use bezzel_model::Domain;
use bezzel_model::flat::Relation;
use itertools::iproduct;

use super::{Encoder, Halt};
use crate::cnf::Literal;

/// The clauses that the shortcuts may take.
const MOST_PATHS: usize = 2_000_000;

/// `arcs` are distinct, and none is a loop.
pub(super) fn encode(encoder: &mut Encoder, nodes: usize, arcs: &[(usize, usize, Literal)]) -> Result<(), Halt> {
    let mut graph = Graph { out: vec![BTreeMap::new(); nodes], into: vec![BTreeSet::new(); nodes] };
    for &(from, to, chosen) in arcs {
        encoder.builder.poll()?;
        let path = graph.path(encoder, from, to);
        encoder.builder.add([!chosen, path]);
    }

    let mut costs: Vec<_> = (0..nodes).map(|node| graph.cost(node)).collect();
    let mut waiting: BTreeSet<_> = costs.iter().copied().zip(0..nodes).collect();
    let mut allowance = MOST_PATHS;
    while let Some(&(cost, node)) = waiting.first().filter(|(cost, _)| *cost <= allowance) {
        encoder.builder.poll()?;
        waiting.pop_first();
        allowance -= cost;
        for neighbour in graph.eliminate(encoder, node) {
            waiting.remove(&(costs[neighbour], neighbour));
            costs[neighbour] = graph.cost(neighbour);
            waiting.insert((costs[neighbour], neighbour));
        }
    }

    let domain = Domain::range(1, waiting.len() as i64);
    let ranks: BTreeMap<_, _> = waiting.iter().map(|&(_, node)| (node, encoder.integer(domain.clone()))).collect();
    for (&from, &rank) in &ranks {
        for (to, &path) in &graph.out[from] {
            encoder.linear(&[rank, -ranks[to]], Relation::Le, -1, path)?;
        }
    }
    Ok(())
}

/// The nodes that are left, with a literal for each arc that holds if the arc or a path between its ends is chosen.
struct Graph {
    out: Vec<BTreeMap<usize, Literal>>,
    into: Vec<BTreeSet<usize>>,
}

impl Graph {
    fn cost(&self, node: usize) -> usize {
        self.out[node].len() * self.into[node].len()
    }

    fn path(&mut self, encoder: &mut Encoder, from: usize, to: usize) -> Literal {
        if from == to {
            return Literal::FALSE;
        }
        *self.out[from].entry(to).or_insert_with(|| {
            self.into[to].insert(from);
            encoder.builder.fresh()
        })
    }

    /// Returns the node's neighbours.
    fn eliminate(&mut self, encoder: &mut Encoder, node: usize) -> Vec<usize> {
        let (sources, targets) = (std::mem::take(&mut self.into[node]), std::mem::take(&mut self.out[node]));
        let entries: Vec<_> = sources.iter().filter_map(|&from| Some((from, self.out[from].remove(&node)?))).collect();
        targets.keys().for_each(|&to| _ = self.into[to].remove(&node));
        for (&(from, entry), (&to, &exit)) in iproduct!(&entries, &targets) {
            let shortcut = self.path(encoder, from, to);
            encoder.builder.add([!entry, !exit, shortcut]);
        }
        sources.into_iter().chain(targets.into_keys()).collect()
    }
}

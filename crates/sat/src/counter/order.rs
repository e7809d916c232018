//! The order in which to branch, from a tree decomposition (as in Korhonen and Järvisalo's sharpSAT-TD).
//!
//! Branching in the reverse of an elimination order meets each component at most once for each assignment to its
//! *bag*, the earlier variables that it touches. Several orders are tried, and the one with the fewest such assignments
//! wins: sweeps suit grids, and elimination by least degree suits what is like a tree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bezzel_model::engine::{Stop, Stopped};
use itertools::{Itertools, chain};

use super::sets::{self, Mask};
use super::state::State;

/// An order with a larger bag promises nothing, and is not followed to its end.
const LARGEST_BAG: usize = 100;
/// A denser graph keeps the order in which its variables were made.
const MOST_EDGES: usize = 2_000_000;

pub(super) struct Order {
    /// For each variable, its turn.
    pub ranks: Vec<u32>,
    /// The binary logarithm of the number of assignments to all bags. It may be infinite.
    pub width: f64,
}

/// For each open variable, those that share a clause with it, ascending. They are numbered from 0.
type Graph = Vec<Vec<usize>>;

impl Order {
    pub fn new(state: &State<'_>, stop: &Stop) -> Result<Self, Stopped> {
        let formula = state.formula;
        let open = formula.whole().into_iter().flat_map(|mask| state.open(mask).members());
        let variables = open.take_while(|&node| node < formula.first_clause).collect_vec();
        let (mut best, mut width) = ((0..variables.len()).collect_vec(), f64::INFINITY);
        if let Some(graph) = graph_of(state, &variables, stop)? {
            let is_shown = |vertex: usize| sets::contains(&formula.shown, variables[vertex]);
            let both_ways = |order: Vec<usize>| [order.clone(), order.into_iter().rev().collect()];
            let sweeps = [best.clone(), sweep(&graph, stop)?].into_iter().flat_map(both_ways);
            for order in sweeps.chain(by_least_degree(graph.clone(), is_shown, stop)?) {
                let its_width = width_of(&graph, &order, stop)?;
                if its_width < width {
                    (best, width) = (order, its_width);
                }
            }
        }
        let mut ranks = vec![0; formula.first_clause];
        (0..).zip(best).for_each(|(rank, vertex)| ranks[variables[vertex]] = rank);
        Ok(Self { ranks, width })
    }

    /// Whether a count in this order is likely to end, since most assignments to a bag are impossible or alike.
    pub fn is_narrow(&self) -> bool {
        self.width <= 32.0
    }
}

fn graph_of(state: &State<'_>, variables: &[usize], stop: &Stop) -> Result<Option<Graph>, Stopped> {
    let formula = state.formula;
    let mut vertices = vec![0; formula.first_clause];
    variables.iter().enumerate().for_each(|(vertex, &variable)| vertices[variable] = vertex);
    let linked = |node: usize| formula.links[node].iter().map(|&mask| state.open(mask));
    let is_clause = |mask: &Mask| mask.word >= formula.first_clause / 64;
    let (mut graph, mut edges) = (Graph::new(), 0);
    for &variable in variables {
        stop.check()?;
        let through_clauses = linked(variable).filter(is_clause).flat_map(Mask::members).flat_map(linked);
        let near = sets::union(linked(variable).filter(|mask| !is_clause(mask)).chain(through_clauses));
        let near = near.flat_map(Mask::members).filter(|&other| other != variable);
        graph.push(near.map(|other| vertices[other]).collect());
        edges += graph[graph.len() - 1].len();
        // Each edge is met twice, and lies in a bag.
        if edges > MOST_EDGES.min(2 * LARGEST_BAG * variables.len()) {
            return Ok(None);
        }
    }
    Ok(Some(graph))
}

fn width_of(graph: &Graph, order: &[usize], stop: &Stop) -> Result<f64, Stopped> {
    let mut turns = vec![0; graph.len()];
    order.iter().enumerate().for_each(|(turn, &vertex)| turns[vertex] = turn);
    let (mut inherited, mut assignments) = (vec![Vec::new(); graph.len()], 1.0);
    for (turn, &vertex) in order.iter().enumerate().rev() {
        stop.check()?;
        let earlier = graph[vertex].iter().map(|&other| turns[other]).filter(|&other| other < turn);
        let mut bag = chain(std::mem::take(&mut inherited[turn]), earlier).sorted_unstable().dedup().collect_vec();
        if bag.len() > LARGEST_BAG {
            return Ok(f64::INFINITY);
        }
        assignments += (1u128 << bag.len()) as f64;
        if let Some(parent) = bag.pop() {
            inherited[parent].extend(bag);
        }
    }
    Ok(assignments.log2())
}

/// Grows a region from a corner, always by the vertex on its border that brings the fewest new ones to the border.
fn sweep(graph: &Graph, stop: &Stop) -> Result<Vec<usize>, Stopped> {
    let mut unseen_neighbours = graph.iter().map(Vec::len).collect_vec();
    let (mut arrivals, mut is_taken) = (vec![None; graph.len()], vec![false; graph.len()]);
    let (mut order, mut border) = (Vec::new(), BinaryHeap::new());
    for corner in (0..graph.len()).sorted_by_key(|&vertex| graph[vertex].len()) {
        border.push(Reverse((0, 0, corner)));
        while let Some(Reverse((_, _, vertex))) = border.pop() {
            if std::mem::replace(&mut is_taken[vertex], true) {
                continue;
            }
            stop.check()?;
            order.push(vertex);
            for &new in chain([&vertex], &graph[vertex]) {
                if arrivals[new].is_some() {
                    continue;
                }
                arrivals[new] = Some(order.len());
                graph[new].iter().for_each(|&other| unseen_neighbours[other] -= 1);
                let changed = chain([&new], &graph[new]).filter(|&&other| !is_taken[other]);
                border.extend(changed.filter_map(|&at| Some(Reverse((unseen_neighbours[at], arrivals[at]?, at)))));
            }
        }
    }
    Ok(order)
}

/// Eliminates the vertex with the fewest neighbours, again and again. Hidden ones go first, since they cannot be
/// branched on before the others.
fn by_least_degree(
    mut graph: Graph,
    is_shown: impl Fn(usize) -> bool,
    stop: &Stop,
) -> Result<Option<Vec<usize>>, Stopped> {
    let entry = |graph: &Graph, vertex: usize| Reverse((is_shown(vertex), graph[vertex].len(), vertex));
    let mut queue: BinaryHeap<_> = (0..graph.len()).map(|vertex| entry(&graph, vertex)).collect();
    let (mut order, mut is_gone) = (Vec::new(), vec![false; graph.len()]);
    while let Some(Reverse((_, degree, vertex))) = queue.pop() {
        if is_gone[vertex] || degree != graph[vertex].len() {
            continue;
        }
        stop.check()?;
        if degree > LARGEST_BAG {
            return Ok(None);
        }
        is_gone[vertex] = true;
        order.push(vertex);
        let bag = std::mem::take(&mut graph[vertex]);
        for &other in &bag {
            let joined = graph[other].iter().merge(&bag).dedup().copied();
            graph[other] = joined.filter(|&near| near != vertex && near != other).collect();
            queue.push(entry(&graph, other));
        }
    }
    order.reverse();
    Ok(Some(order))
}

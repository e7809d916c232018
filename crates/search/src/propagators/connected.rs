//! `Connected { nodes, edges }`: the nodes that hold form one piece.
//!
//! A depth-first walk from one true node over the possible ones, in linear time: the nodes that it misses are false,
//! and a node whose loss would cut two true nodes apart is true (Hopcroft and Tarjan 1973).

use std::ops::Range;
use std::sync::Arc;

use bezzel_model::flat::Lit;

use crate::core::builder::{Builder, Subscriptions};
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Pruned, Store, event};

pub(crate) fn post(builder: &mut Builder, nodes: &[Lit], edges: &[(u32, u32)]) -> Pruned {
    let mut neighbours = vec![Vec::new(); nodes.len()];
    for &(a, b) in edges {
        neighbours[a as usize].push(b as usize);
        neighbours[b as usize].push(a as usize);
    }
    builder.add(Connected { nodes: nodes.to_vec(), neighbours: neighbours.into(), ..Connected::default() });
    Ok(())
}

const UNMET: usize = usize::MAX;

#[derive(Clone, Default)]
struct Connected {
    nodes: Vec<Lit>,
    neighbours: Arc<[Vec<usize>]>,
    /// The nodes in the order of meeting, and each node's place in that order.
    met: Vec<usize>,
    numbers: Vec<usize>,
    stack: Vec<Visit>,
    /// Nodes that alone join a range of `met`, which holds a true node, to the first node.
    cuts: Vec<(usize, Range<usize>, usize)>,
}

#[derive(Clone, Copy)]
struct Visit {
    node: usize,
    next_neighbour: usize,
    /// The least number that the nodes met from here touch, and a true one among them.
    lowest: usize,
    witness: Option<usize>,
}

impl Connected {
    fn meet(&mut self, node: usize, store: &Store) {
        self.numbers[node] = self.met.len();
        let witness = store.is_true(self.nodes[node]).then_some(node);
        self.stack.push(Visit { node, next_neighbour: 0, lowest: self.met.len(), witness });
        self.met.push(node);
    }

    fn walk(&mut self, first: usize, store: &mut Store) {
        self.numbers.clear();
        self.numbers.resize(self.nodes.len(), UNMET);
        self.met.clear();
        self.cuts.clear();
        self.meet(first, store);
        while let Some(visit) = self.stack.last_mut() {
            store.spend(2);
            if let Some(&other) = self.neighbours[visit.node].get(visit.next_neighbour) {
                visit.next_neighbour += 1;
                visit.lowest = visit.lowest.min(self.numbers[other]);
                if self.numbers[other] == UNMET && !store.is_false(self.nodes[other]) {
                    self.meet(other, store);
                }
                continue;
            }
            let child = *visit;
            self.stack.pop();
            let Some(parent) = self.stack.last_mut() else { break };
            (parent.lowest, parent.witness) = (parent.lowest.min(child.lowest), parent.witness.or(child.witness));
            if let Some(witness) = child.witness.filter(|_| child.lowest >= self.numbers[parent.node]) {
                self.cuts.push((parent.node, self.numbers[child.node]..self.met.len(), witness));
            }
        }
    }

    /// Pushes that the nodes around a range of `met`, which the walk did not meet, are false.
    fn explain_border(&self, range: Range<usize>, reason: &mut Vec<Lit>) {
        let around = self.met[range].iter().flat_map(|&node| &self.neighbours[node]);
        reason.extend(around.filter(|&&other| self.numbers[other] == UNMET).map(|&other| !self.nodes[other]));
    }
}

impl Propagator for Connected {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        self.nodes.iter().for_each(|lit| subscriptions.wake(lit.var, event::CHANGE));
    }

    fn priority(&self) -> Priority {
        Priority::Costly
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        store.spend(self.nodes.len());
        let Some(first) = self.nodes.iter().position(|&lit| store.is_true(lit)) else { return Ok(()) };
        self.walk(first, store);
        let mut stored = None;
        for (&lit, _) in self.nodes.iter().zip(&self.numbers).filter(|(_, number)| **number == UNMET) {
            if !store.is_false(lit) {
                let why = *stored.get_or_insert_with(|| {
                    store.because(|_, reason| {
                        reason.push(self.nodes[first]);
                        self.explain_border(0..self.met.len(), reason);
                    })
                });
                store.set(!lit, why)?;
            }
        }
        self.cuts.iter().try_for_each(|(cut, range, witness)| {
            store.infer(self.nodes[*cut], |_, reason| {
                reason.extend([self.nodes[first], self.nodes[*witness]]);
                self.explain_border(range.clone(), reason);
            })
        })
    }
}

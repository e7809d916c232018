//! An automaton unrolled over its items, as a reduced decision diagram.
//!
//! Only moves that lie on the way to acceptance are kept, and the states of a layer from which the same words are accepted
//! are one node. So the diagram depends on the language and the domains alone, not on how a pattern was written.

use bezzel_model::Automaton;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// A move from a node of one layer to one of the next, on a value of that layer's item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Move {
    pub from: u32,
    pub to: u32,
    /// The value's place among those that the item was given.
    pub value: u32,
}

/// The nodes of each layer are numbered from 0. The first layer and the last have one, if any word is accepted.
pub(crate) struct Diagram {
    /// For each item its moves, by ascending `from`.
    pub layers: Vec<Vec<Move>>,
}

impl Diagram {
    /// The words that `automaton` accepts, given the values of each item.
    pub fn unroll(automaton: &Automaton, values: &[Vec<i64>]) -> Self {
        let (mut layers, mut reached) = (Vec::new(), vec![0]);
        for values in values {
            let moves =
                reached.iter().cartesian_product(values.iter().zip(0..)).filter_map(|(&from, (&own, value))| {
                    Some(Move { from, to: automaton.next(from, automaton.column(own))?, value })
                });
            let moves = moves.collect_vec();
            reached = moves.iter().map(|step| step.to).sorted_unstable().dedup().collect();
            layers.push(moves);
        }
        let mut nodes: FxHashMap<u32, u32> =
            reached.into_iter().filter(|&state| automaton.is_accepting(state)).map(|state| (state, 0)).collect();
        for moves in layers.iter_mut().rev() {
            let (mut by_future, mut earlier, mut kept) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
            for leaving in moves.chunk_by(|a, b| a.from == b.from) {
                let future = leaving.iter().filter_map(|step| Some((step.value, *nodes.get(&step.to)?))).collect_vec();
                if !future.is_empty() {
                    let from = by_future.len() as u32;
                    let node = *by_future.entry(future).or_insert_with_key(|future| {
                        kept.extend(future.iter().map(|&(value, to)| Move { from, to, value }));
                        from
                    });
                    earlier.insert(leaving[0].from, node);
                }
            }
            (*moves, nodes) = (kept, earlier);
        }
        Self { layers }
    }
}

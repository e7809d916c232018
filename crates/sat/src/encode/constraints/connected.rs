//! `connected(nodes, edges)`: each chosen node but the first leans on a chosen neighbour, and no cycle of nodes leans
//! on itself.

use itertools::Itertools;

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, acyclic};

pub(super) fn encode(encoder: &mut Encoder, nodes: &[Literal], edges: &[(u32, u32)]) -> Result<(), Halt> {
    let mut neighbours = vec![Vec::new(); nodes.len()];
    for (a, b) in edges.iter().map(|&(a, b)| (a as usize, b as usize)) {
        if a != b && nodes[a] != Literal::FALSE && nodes[b] != Literal::FALSE {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
    }
    // A node that is certainly chosen makes the best root.
    let order = (0..nodes.len()).sorted_by_key(|&node| nodes[node] != Literal::TRUE);
    let mut any_earlier = Literal::FALSE;
    let mut arcs = Vec::new();
    for node in order {
        encoder.builder.poll()?;
        if any_earlier != Literal::FALSE {
            let mut needs_support = vec![!nodes[node], !any_earlier];
            for &neighbour in neighbours[node].iter().sorted().dedup() {
                let leans = encoder.builder.fresh();
                for premise in [nodes[neighbour], nodes[node], any_earlier] {
                    encoder.builder.add([!leans, premise]);
                }
                needs_support.push(leans);
                arcs.push((node, neighbour, leans));
            }
            encoder.builder.add(needs_support);
        }
        any_earlier = encoder.builder.any([any_earlier, nodes[node]]);
    }
    acyclic::encode(encoder, nodes.len(), &arcs)
}

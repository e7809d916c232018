//! An automaton accepts the word that the items spell.
//!
//! The automaton is unrolled into layers, with a literal for each state and move that lies on an accepting path.
//! Each of them needs a way in and a way out, and each symbol needs a move, so unit propagation removes every value
//! that no accepted word has.

use std::collections::BTreeMap;

use bezzel_model::Automaton;
use itertools::Itertools;

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, items: &[Term], automaton: &Automaton) -> Result<(), Halt> {
    let mut columns = Vec::new();
    let mut layers = vec![vec![0]];
    let mut reachable = 0;
    for &item in items {
        let possible = readable_columns(encoder, item, automaton);
        let moves = layers[columns.len()].iter().cartesian_product(&possible);
        let targets = moves.filter_map(|(&state, &(column, _))| automaton.next(state, column));
        layers.push(targets.sorted_unstable().dedup().collect());
        columns.push(possible);
        // Not every reachable state gets a variable, but a variable costs more than fifty of these.
        reachable += layers[columns.len()].len();
        encoder.builder.poll_ahead(reachable / 8)?;
    }

    let accepting = layers[items.len()].iter().filter(|&&state| automaton.is_accepting(state));
    let mut later: BTreeMap<u32, Literal> = accepting.map(|&state| (state, encoder.builder.fresh())).collect();
    for (states, columns) in layers.iter().zip(&columns).rev() {
        let mut entries: BTreeMap<u32, Vec<Literal>> =
            later.iter().map(|(&state, &is_in)| (state, vec![!is_in])).collect();
        let mut readers = columns.iter().map(|&(_, is_read)| vec![!is_read]).collect_vec();
        let mut current = BTreeMap::new();
        for &state in states {
            encoder.builder.poll()?;
            let onward = |(place, &(column, _))| {
                Some((place, automaton.next(state, column).filter(|to| later.contains_key(to))?))
            };
            let moves = columns.iter().enumerate().filter_map(onward).collect_vec();
            let taken = moves.iter().map(|_| encoder.builder.fresh()).collect_vec();
            for (&(place, to), &taken) in moves.iter().zip(&taken) {
                encoder.builder.add([!taken, columns[place].1]);
                encoder.builder.add([!taken, later[&to]]);
                entries.entry(to).or_default().push(taken);
                readers[place].push(taken);
            }
            if !moves.is_empty() {
                current.insert(state, encoder.builder.any(taken));
            }
        }
        entries.into_values().chain(readers).for_each(|clause| encoder.builder.add(clause));
        later = current;
    }
    encoder.builder.add(later.into_values());
    Ok(())
}

/// The columns that an item can read, each with the literal for its doing so.
fn readable_columns(encoder: &mut Encoder, item: Term, automaton: &Automaton) -> Vec<(usize, Literal)> {
    let symbols = automaton.symbols().iter().map(|&symbol| encoder.equals(item, symbol.into()));
    let mut columns = symbols.enumerate().filter(|&(_, is_read)| is_read != Literal::FALSE).collect_vec();
    if columns.len() < encoder.size(item) {
        let is_other = !encoder.builder.any(columns.iter().map(|column| column.1));
        columns.push((automaton.symbols().len(), is_other));
    }
    columns
}

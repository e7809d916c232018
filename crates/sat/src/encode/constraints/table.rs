//! The values of some variables are one of the given rows. A lookup is the case of two columns.
//!
//! Each value needs a support: with two columns a value of the other, and with more a row, which then has a literal
//! of its own. Unit propagation removes every value that no row is left for.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::cnf::Literal;
use crate::encode::{Encoder, Halt, Term};

pub(super) fn encode(encoder: &mut Encoder, columns: &[Term], rows: &[i64]) -> Result<(), Halt> {
    let mut supports = vec![BTreeMap::<i128, Vec<Literal>>::new(); columns.len()];
    for row in rows.chunks(columns.len()) {
        encoder.builder.poll()?;
        let cells = columns.iter().zip(row).map(|(&column, &cell)| encoder.equals(column, cell.into())).collect_vec();
        if cells.contains(&Literal::FALSE) {
            continue;
        }
        let row_supports = match cells[..] {
            [_] => vec![Literal::TRUE],
            [first, second] => vec![second, first],
            _ => {
                let chosen = encoder.builder.fresh();
                cells.iter().for_each(|&cell| encoder.builder.add([!chosen, cell]));
                vec![chosen; cells.len()]
            }
        };
        for (supports, &cell, support) in itertools::izip!(&mut supports, row, row_supports) {
            supports.entry(cell.into()).or_default().push(support);
        }
    }
    columns.iter().zip(supports).try_for_each(|(&column, supports)| encoder.support(column, supports))
}

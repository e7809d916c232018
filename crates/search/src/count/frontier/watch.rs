//! Constraints outside the cover, as machines that read their variables' options in the order of the steps.

use bezzel_model::Domain;
use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Stop};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::cover::Cover;
use crate::cover::structure::{Structure, Sum, Tabulator, heaviest};
use crate::support::lists::GONE;

/// A constraint on some variables, which are items of the cover.
pub(super) struct Watch<'s> {
    /// Ascending.
    pub vars: Vec<u32>,
    kind: Kind<'s>,
}

enum Kind<'s> {
    /// Its terms are in the order of the variables.
    Sum(&'s Sum),
    /// The options that the variables can take together, end to end.
    Tuples(Vec<u32>),
}

/// How one variable's option, given by its place in the item, changes a constraint's state. It starts at 0.
pub(super) enum Rule {
    /// The state is the total so far, or `settled` once nothing can go wrong. The rest can add at most `ahead`.
    Add { weights: Vec<i64>, ahead: i64, accepted: Domain, settled: u64 },
    /// A row for each state, with the next state for each option.
    Follow { table: Vec<u32>, options: usize },
}

impl Rule {
    /// The next state, unless the constraint can no longer hold.
    #[inline]
    pub fn next(&self, state: u64, place: usize) -> Option<u64> {
        match self {
            Self::Add { settled, .. } if state == *settled => Some(state),
            Self::Add { weights, ahead, accepted, settled } => {
                let total = state as i64 + weights[place];
                let &(low, high) = accepted.ranges().iter().find(|range| range.1 >= total)?;
                (low <= total + ahead).then_some(if low <= total && total + ahead <= high {
                    *settled
                } else {
                    total as u64
                })
            }
            Self::Follow { table, options } => {
                Some(table[state as usize * options + place]).filter(|&next| next != GONE).map(u64::from)
            }
        }
    }
}

/// A watch for each constraint that is not in the cover.
pub(super) fn all<'s>(structure: &'s Structure<'_>, mut budget: usize, stop: &Stop) -> Result<Vec<Watch<'s>>, Halt> {
    let var = |term: &Vec<(u32, i64)>| term.first().map(|entry| structure.cover.items_of(entry.0)[0]);
    // A term without options belongs to a variable without any, which ends the count before it starts.
    let sum =
        |sum: &'s Sum| Some(Watch { vars: sum.terms.iter().map(var).collect::<Option<_>>()?, kind: Kind::Sum(sum) });
    let mut watches = structure.sums.iter().filter_map(sum).collect_vec();
    let mut tabulator = Tabulator::new(structure);
    for &index in &structure.others {
        stop.check()?;
        let too_large = || EngineError::Unfit("a constraint that is no sum has too many combinations of values".into());
        let (vars, tuples) = tabulator.tabulate(index, &mut budget).ok_or_else(too_large)?;
        watches.push(Watch { vars, kind: Kind::Tuples(tuples) });
    }
    Ok(watches)
}

impl Watch<'_> {
    /// The greatest state, and a rule for each variable, in the order that `position` gives them.
    pub fn compile(&self, cover: &Cover, position: &[u32]) -> (u64, Vec<(u32, Rule)>) {
        let columns = (0..self.vars.len()).sorted_by_key(|&column| position[self.vars[column] as usize]).collect_vec();
        match &self.kind {
            Kind::Sum(sum) => {
                let (mut ahead, settled) = (sum.greatest(), (sum.accepted.max() + 1).max(1) as u64);
                let rule = |&column: &usize| {
                    ahead -= heaviest(&sum.terms[column]);
                    let weights = sum.terms[column].iter().map(|entry| entry.1).collect();
                    (self.vars[column], Rule::Add { weights, ahead, accepted: sum.accepted.clone(), settled })
                };
                (settled, columns.iter().map(rule).collect())
            }
            Kind::Tuples(tuples) => self.diagram(cover, tuples, &columns),
        }
    }

    /// Builds the reduced decision diagram from its last level up: prefixes with the same continuations are one state.
    fn diagram(&self, cover: &Cover, tuples: &[u32], columns: &[usize]) -> (u64, Vec<(u32, Rule)>) {
        let reordered =
            tuples.chunks(columns.len()).flat_map(|tuple| columns.iter().map(|&column| tuple[column])).collect_vec();
        let mut prefixes = reordered.chunks(columns.len()).sorted_unstable().map(|tuple| (tuple, 0)).collect_vec();
        let (mut rules, mut most) = (Vec::new(), 0);
        for (level, &column) in columns.iter().enumerate().rev() {
            let options = cover.group(self.vars[column]);
            let (mut states, mut table) = (FxHashMap::default(), Vec::new());
            let merge = |family: &[(&'_ [u32], u32)]| {
                let arcs = family.iter().map(|&(prefix, next)| (prefix[level] - options[0], next)).collect_vec();
                let new = states.len() as u32;
                *states.entry(arcs).or_insert_with_key(|arcs| {
                    let row = table.len();
                    table.resize(row + options.len(), GONE);
                    arcs.iter().for_each(|&(place, next)| table[row + place as usize] = next);
                    new
                })
            };
            let families = prefixes.chunk_by(|a, b| a.0[..level] == b.0[..level]);
            prefixes = families.clone().map(|family| family[0].0).zip(families.map(merge)).collect();
            most = most.max(states.len() as u64);
            table.resize(table.len().max(options.len()), GONE);
            rules.push((self.vars[column], Rule::Follow { table, options: options.len() }));
        }
        rules.reverse();
        (most.saturating_sub(1), rules)
    }
}

//! The values of the terms that a template's cells read, kept up to date from one solution to the next.
//!
//! Most such terms depend on one variable and have one value nearly always, as `q[r] == c` has. They are tabulated
//! by their exceptions, so a queen that moves costs two cells and not a row. The others are worked out again when
//! one of their operands has changed.

use itertools::Itertools;
use smallvec::SmallVec;

use crate::Domain;
use crate::flat::VarId;
use crate::terms::{Evaluator, Term, TermId, Terms};

/// The most evaluations of a term that go into the tables.
const MOST_TABULATED: usize = 4_000_000;

#[derive(Clone, Copy)]
struct Exception {
    term: TermId,
    usual: i64,
    value: i64,
}

/// The terms that depend on just one variable.
struct Table {
    var: VarId,
    least: i64,
    /// For each value from the least.
    exceptions: Vec<Vec<Exception>>,
    /// The place among those of the variable's last value.
    current: Option<usize>,
}

pub struct Readings {
    tables: Vec<Table>,
    /// The variables that have no table.
    plain: Vec<(VarId, TermId)>,
    values: Values,
}

struct Values {
    /// By term.
    values: Vec<i64>,
    readers: Vec<Readers>,
    /// A bit for each term that is to be worked out again.
    stale: Vec<u64>,
    /// By cell.
    is_changed: Vec<bool>,
    changed: Vec<usize>,
    /// Whether no assignment has been seen, so that every cell counts as changed.
    is_fresh: bool,
}

#[derive(Clone, Default)]
struct Readers {
    cells: SmallVec<[u32; 2]>,
    terms: SmallVec<[TermId; 2]>,
}

impl Values {
    #[inline]
    fn set(&mut self, term: TermId, value: i64) {
        if std::mem::replace(&mut self.values[term.index()], value) != value {
            let Readers { cells, terms } = &self.readers[term.index()];
            for &cell in cells {
                if !std::mem::replace(&mut self.is_changed[cell as usize], true) {
                    self.changed.push(cell as usize);
                }
            }
            terms.iter().for_each(|reader| self.stale[reader.index() / 64] |= 1 << (reader.index() % 64));
        }
    }
}

impl Readings {
    /// `reads` lists the terms of each cell.
    pub fn new(terms: &Terms, domains: &[Domain], reads: &[Vec<TermId>]) -> Self {
        let mut readers = vec![Readers::default(); terms.len()];
        for (cell, read) in (0..).zip(reads) {
            read.iter().unique().for_each(|term| readers[term.index()].cells.push(cell));
        }
        let sole = sole_variables(terms);
        let widest = (MOST_TABULATED / terms.len().max(domains.len())).min(1024) as u64;
        let is_narrow = |var: &VarId| domains[var.index()].max().abs_diff(domains[var.index()].min()) < widest;
        let (mut plain, mut tabulated, mut stale) = (Vec::new(), Vec::new(), vec![0; terms.len().div_ceil(64)]);
        for term in terms.ids_from(0).rev() {
            let is_read = !readers[term.index()].cells.is_empty() || !readers[term.index()].terms.is_empty();
            match (&terms[term], sole[term.index()].filter(is_narrow)) {
                _ if !is_read => {}
                (Term::Const(_), _) => {}
                (&Term::Var(var), _) => plain.push((var, term)),
                (_, Some(var)) => tabulated.push((var, term)),
                (other, None) => {
                    other.for_each_operand(|operand| readers[operand.index()].terms.push(term));
                    stale[term.index() / 64] |= 1 << (term.index() % 64);
                }
            }
        }
        let mut values = terms.ids_from(0).map(|term| terms.bounds(term).0).collect_vec();
        let tables = tabulate(terms, domains, tabulated, &mut values);
        let (is_changed, changed) = (vec![true; reads.len()], (0..reads.len()).collect());
        Self { tables, plain, values: Values { values, readers, stale, is_changed, changed, is_fresh: true } }
    }

    /// Moves on to another solution, unless it has a value outside the tables.
    pub fn assign(&mut self, terms: &Terms, solution: &[i64]) -> bool {
        let values = &mut self.values;
        if !std::mem::take(&mut values.is_fresh) {
            values.changed.drain(..).for_each(|cell| values.is_changed[cell] = false);
        }
        for table in &mut self.tables {
            let place = solution[table.var.index()].wrapping_sub(table.least) as usize;
            let Some(exceptions) = table.exceptions.get(place) else { return false };
            match table.current.replace(place) {
                Some(last) if last == place => continue,
                Some(last) => table.exceptions[last].iter().for_each(|old| values.set(old.term, old.usual)),
                None => {}
            }
            exceptions.iter().for_each(|new| values.set(new.term, new.value));
        }
        self.plain.iter().for_each(|&(var, term)| values.set(term, solution[var.index()]));
        // Operands come before the terms that read them, so one pass is enough.
        for word in 0..values.stale.len() {
            while let bits @ 1.. = values.stale[word] {
                values.stale[word] &= bits - 1;
                let term = TermId::at(64 * word + bits.trailing_zeros() as usize);
                values.set(term, terms[term].value(|operand| values.values[operand.index()], |_| 0));
            }
        }
        true
    }

    #[inline]
    pub fn value(&self, term: TermId) -> i64 {
        self.values.values[term.index()]
    }

    /// The cells that may have changed with the last solution.
    pub fn changed_cells(&self) -> &[usize] {
        &self.values.changed
    }
}

/// For each term, its variable if it depends on exactly one.
fn sole_variables(terms: &Terms) -> Vec<Option<VarId>> {
    let mut sole: Vec<Option<VarId>> = Vec::with_capacity(terms.len());
    for term in terms.ids_from(0) {
        let mut operands = Vec::new();
        terms[term].for_each_operand(|operand| operands.push(operand));
        let open = operands.iter().filter(|&&operand| terms.as_constant(operand).is_none());
        let shared = open.map(|operand| sole[operand.index()]).all_equal_value().ok().flatten();
        sole.push(if let Term::Var(var) = terms[term] { Some(var) } else { shared });
    }
    sole
}

/// Makes the tables, and gives each of the terms its usual value.
fn tabulate(terms: &Terms, domains: &[Domain], mut tabulated: Vec<(VarId, TermId)>, values: &mut [i64]) -> Vec<Table> {
    tabulated.sort_unstable();
    let span = |var: VarId| domains[var.index()].max().abs_diff(domains[var.index()].min()) as usize + 1;
    // All variables go through their values together, since no term reads two.
    let mut evaluator = Evaluator::new(terms, tabulated.iter().map(|pair| pair.1));
    let mut columns = vec![Vec::new(); tabulated.len()];
    for place in 0..tabulated.iter().map(|pair| span(pair.0)).max().unwrap_or(0) {
        let value = |domain: &Domain| domain.min().saturating_add(place as i64).min(domain.max());
        evaluator.assign(terms, &domains.iter().map(value).collect_vec());
        for (column, &(_, term)) in columns.iter_mut().zip(&tabulated).filter(|(_, pair)| place < span(pair.0)) {
            column.push(evaluator.value(term));
        }
    }
    let mut tables: Vec<Table> = Vec::new();
    for ((var, term), column) in tabulated.into_iter().zip(columns) {
        if tables.last().is_none_or(|table| table.var != var) {
            let exceptions = vec![Vec::new(); span(var)];
            tables.push(Table { var, least: domains[var.index()].min(), exceptions, current: None });
        }
        // A value that fills most of the column is its median.
        let usual = *column.clone().select_nth_unstable(column.len() / 2).1;
        values[term.index()] = usual;
        let lists = tables.last_mut().into_iter().flat_map(|table| &mut table.exceptions);
        for (list, value) in lists.zip(column).filter(|pair| pair.1 != usual) {
            list.push(Exception { term, usual, value });
        }
    }
    tables
}

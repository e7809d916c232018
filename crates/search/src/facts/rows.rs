//! The part of a model that is linear, as the rows of a program.
//!
//! A program may go *by value*. A variable whose values matter one by one then gets a column for each, so that counts,
//! `all_different`, automata and whatever is looked up by that variable are linear too.

use super::item_at;
use bezzel_model::Automaton;
use bezzel_model::engine::Stop;
use bezzel_model::flat::{Constraint, Lit, Relation, VarId, View};
use indexmap::IndexMap;
use itertools::{Itertools, iproduct};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Diagram, Facts, Roots};
use crate::support::cliques::{self, Cliques, End};
use crate::tuning;

/// Coefficients and values are this small, so that floating point tells integers apart.
const LARGEST: i128 = 1 << 36;

/// What a column stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Column {
    Var(VarId),
    /// 1 if the literal holds, and otherwise 0.
    Is(Lit),
    /// An integer of the program's own.
    Own(usize),
}

/// A sum from `least` to `most`.
#[derive(Clone)]
pub(crate) struct Row {
    /// Columns, ascending, with their coefficients.
    pub terms: Vec<(u32, i64)>,
    pub least: i128,
    pub most: i128,
}

/// Rows that every solution satisfies.
#[derive(Clone, Default)]
pub(crate) struct Program {
    /// Each with its least and greatest value.
    pub columns: IndexMap<Column, (i64, i64), FxBuildHasher>,
    pub rows: Vec<Row>,
    /// The occurrences of variables in the constraints that the rows leave out.
    pub left_out: usize,
}

/// A sum of multiples of columns, and a constant.
#[derive(Default)]
struct Sum {
    terms: Vec<(u32, i128)>,
    constant: i128,
}

struct Builder<'a> {
    facts: &'a Facts<'a>,
    roots: Option<&'a Roots>,
    /// The roots that have a column for each value.
    by_value: FxHashSet<VarId>,
    program: Program,
    /// The place of each row by its terms, the first of which is positive.
    places: FxHashMap<Vec<(u32, i64)>, usize>,
}

impl Program {
    pub fn new(facts: &Facts<'_>, by_value: bool) -> Self {
        let roots = by_value.then(|| facts.roots()).flatten();
        let mut builder = Builder {
            facts,
            roots,
            by_value: FxHashSet::default(),
            program: Self::default(),
            places: FxHashMap::default(),
        };
        if let Some(roots) = roots {
            facts.vars().filter(|&var| !roots.followers(var).is_empty()).for_each(|root| builder.expand(root));
            facts
                .constraints
                .iter()
                .for_each(|constraint| for_each_tested(facts, constraint, |var| builder.expand(var)));
        }
        // Bounds are put on the objective, so it has a column of its own.
        if let Some(goal) = facts.objective.map(|objective| objective.value.var) {
            let mut sum = Sum { terms: vec![(builder.column(Column::Var(goal)), -1)], constant: 0 };
            builder.add_view(&mut sum, 1, goal.into());
            builder.add_row(sum, 0, 0);
        }
        for constraint in facts.constraints.iter().take_while(|_| !facts.stop.is_raised()) {
            if builder.restate(constraint).is_none() {
                constraint.for_each_var(|_| builder.program.left_out += 1);
            }
        }
        builder.merge_conflicts();
        builder.program
    }

    /// Roughly the number of terms that a program by value has.
    pub fn size_by_value(facts: &Facts<'_>) -> usize {
        let mut size = 0;
        for constraint in &facts.constraints {
            let layers = if let Constraint::Automaton { automaton, .. } = constraint { automaton.states() } else { 1 };
            constraint.for_each_var(|_| size += 1);
            for_each_tested(facts, constraint, |var| size += layers * facts.domain(var).size() as usize);
        }
        size
    }

    /// The sum of the rows, each times an integer that is nearly in proportion to its multiplier, as a coefficient for each
    /// column and a limit that the sum cannot pass. It is exact whatever the multipliers are, so rounding errors in those
    /// can only weaken it (Neumaier and Shcherbina 2004).
    pub fn combine(&self, multipliers: &[f64], coefficients: &mut Vec<i128>) -> i128 {
        let greatest = multipliers.iter().fold(f64::MIN_POSITIVE, |greatest, own| greatest.max(own.abs()));
        coefficients.clear();
        coefficients.resize(self.columns.len(), 0);
        let mut limit = 0;
        for (row, multiplier) in self.rows.iter().zip(multipliers).filter(|entry| *entry.1 != 0.0) {
            let multiplier = i128::from(((multiplier / greatest).clamp(-1.0, 1.0) * LARGEST as f64) as i64);
            limit += multiplier * if multiplier > 0 { row.most } else { row.least };
            row.terms
                .iter()
                .for_each(|&(column, factor)| coefficients[column as usize] += multiplier * i128::from(factor));
        }
        limit
    }

    /// The least and the greatest value of some terms.
    pub fn range(&self, terms: &[(u32, i64)]) -> (i128, i128) {
        terms.iter().fold((0, 0), |(least, most), &(column, factor)| {
            let (low, high) = self.columns[column as usize];
            let [a, b] = [low, high].map(|end| i128::from(end) * i128::from(factor));
            (least + a.min(b), most + a.max(b))
        })
    }
}

/// Visits the variables whose single values matter to a constraint. A pair says too little to be worth their columns.
fn for_each_tested(facts: &Facts<'_>, constraint: &Constraint, mut visit: impl FnMut(VarId)) {
    let size = |var: VarId| facts.domain(var).size();
    let mut offer = |var: VarId| {
        if size(var) <= tuning::SMALL_TABLE as u128 {
            visit(var);
        }
    };
    match constraint {
        Constraint::Lookup { input, .. } => offer(*input),
        Constraint::Element { index, result, .. } if size(result.var) == 1 => offer(index.var),
        Constraint::Inverse { .. } => constraint.for_each_var(offer),
        Constraint::AllDifferent { items, except: None }
        | Constraint::Cardinality { items, .. }
        | Constraint::Automaton { items, .. }
            if items.len() > 2 =>
        {
            items.iter().for_each(|item| offer(item.var))
        }
        Constraint::Clause(lits) | Constraint::Count { lits, .. }
            if lits.len() > 2 || lits.iter().any(|lit| size(lit.var) == 2) =>
        {
            lits.iter().for_each(|lit| offer(lit.var))
        }
        _ => {}
    }
}

impl Builder<'_> {
    fn column(&mut self, column: Column) -> u32 {
        let bounds = match column {
            Column::Var(var) => (self.facts.domain(var).min(), self.facts.domain(var).max()),
            Column::Is(_) | Column::Own(_) => (0, 1),
        };
        self.program.columns.insert_full(column, bounds).0 as u32
    }

    /// Gives the root of a variable a column for each value, unless it has so few that its own column tells them.
    fn expand(&mut self, var: VarId) {
        let Some((roots, root)) = self.roots.and_then(|roots| Some((roots, roots.root(var)?))) else { return };
        let domain = self.facts.domain(root);
        let fits = domain.max().abs_diff(domain.min()) > 1 && domain.size() <= tuning::SMALL_TABLE as u128;
        if fits && !roots.is_wide(root) && self.by_value.insert(root) {
            let terms =
                roots.options(root).map(|(_, value)| (self.column(Column::Is(Lit::equals(root, value))), 1)).collect();
            self.add_row(Sum { terms, constant: 0 }, 1, 1);
        }
    }

    /// Adds a function of one variable, if the columns can tell its values apart.
    fn add(&mut self, sum: &mut Sum, var: VarId, weight: impl Fn(i64) -> i128) -> Option<()> {
        let domain = self.facts.domain(var);
        let root = self.roots.and_then(|roots| roots.root(var)).filter(|root| self.by_value.contains(root));
        if let Some((roots, root)) = self.roots.zip(root) {
            for (option, value) in roots.options(var).filter(|option| weight(option.1) != 0) {
                sum.terms.push((self.column(Column::Is(Lit::equals(root, roots.value(root, option)))), weight(value)));
            }
            return Some(());
        }
        (domain.max().abs_diff(domain.min()) <= 1).then_some(())?;
        let slope = weight(domain.max()) - weight(domain.min());
        sum.constant += weight(domain.min()) - slope.checked_mul(domain.min().into())?;
        sum.terms.extend((slope != 0).then(|| (self.column(Column::Var(var)), slope)));
        Some(())
    }

    fn add_view(&mut self, sum: &mut Sum, factor: i64, view: View) {
        let times = |number: i64| i128::from(factor) * i128::from(number);
        if self.add(sum, view.var, |value| times(view.at(value))).is_none() {
            sum.terms.push((self.column(Column::Var(view.var)), times(view.scale)));
            sum.constant += times(view.offset);
        }
    }

    fn count(&mut self, lits: impl IntoIterator<Item = Lit>) -> Option<Sum> {
        let mut sum = Sum::default();
        lits.into_iter().try_for_each(|lit| self.add(&mut sum, lit.var, |value| lit.admits(value).into()))?;
        Some(sum)
    }

    /// Adds a row, unless it says nothing or its numbers are too large. Rows of the same terms become one.
    fn add_row(&mut self, mut sum: Sum, least: i128, most: i128) -> Option<()> {
        sum.terms.sort_unstable();
        let merged = sum.terms.into_iter().coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
        let small = |(column, factor): (u32, i128)| {
            let (low, high) = self.program.columns[column as usize];
            let size = factor.abs().checked_mul(low.unsigned_abs().max(high.unsigned_abs()).max(1).into())?;
            (size <= LARGEST).then_some((column, factor as i64))
        };
        let mut terms: Vec<_> = merged.filter(|term| term.1 != 0).map(small).collect::<Option<_>>()?;
        let (mut least, mut most) = (least.saturating_sub(sum.constant), most.saturating_sub(sum.constant));
        if terms.first().is_some_and(|term| term.1 < 0) {
            terms.iter_mut().for_each(|term| term.1 = -term.1);
            (least, most) = (most.saturating_neg(), least.saturating_neg());
        }
        let (low, high) = self.program.range(&terms);
        let (least, most) = (least.max(low), most.min(high));
        if least <= most && (least, most) != (low, high) {
            let rows = &mut self.program.rows;
            match self.places.get(&terms).map(|&place| &mut rows[place]) {
                Some(row) if row.least <= most && least <= row.most => {
                    (row.least, row.most) = (row.least.max(least), row.most.min(most))
                }
                _ => {
                    self.places.insert(terms.clone(), rows.len());
                    rows.push(Row { terms, least, most });
                }
            }
        }
        Some(())
    }

    /// Adds the rows of a constraint, if it has any.
    fn restate(&mut self, constraint: &Constraint) -> Option<()> {
        let mut sum = Sum::default();
        match constraint {
            Constraint::Linear { terms, relation, constant, when: None } if *relation != Relation::Ne => {
                terms.iter().for_each(|&(factor, var)| self.add_view(&mut sum, factor, var.into()));
                self.add_row(sum, if *relation == Relation::Eq { *constant } else { i128::MIN }, *constant)
            }
            Constraint::Clause(lits) => {
                self.count(lits.iter().copied()).and_then(|sum| self.add_row(sum, 1, i128::MAX))
            }
            Constraint::Count { lits, min, max } => {
                self.count(lits.iter().copied()).and_then(|sum| self.add_row(sum, (*min).into(), (*max).into()))
            }
            Constraint::Lookup { input, output, pairs } => {
                let image = |value: i64| pairs.binary_search_by_key(&value, |pair| pair.0).map_or(0, |at| pairs[at].1);
                self.add(&mut sum, *input, |value| image(value).into())?;
                self.add_view(&mut sum, -1, (*output).into());
                self.add_row(sum, 0, 0)
            }
            Constraint::AllDifferent { items, except: None } if items.len() > 2 => {
                let takers = self.takers(items)?;
                takers.chunk_by(|a, b| a.0 == b.0).try_for_each(|same| {
                    self.count(same.iter().map(|taker| taker.1)).and_then(|sum| self.add_row(sum, 0, 1))
                })
            }
            Constraint::Cardinality { items, values, counts } => {
                let takers = self.takers(items)?;
                values.iter().zip(counts).try_for_each(|(&value, &count)| {
                    let from = &takers[takers.partition_point(|taker| taker.0 < value)..];
                    let mut sum = self.count(from.iter().take_while(|taker| taker.0 == value).map(|taker| taker.1))?;
                    self.add_view(&mut sum, -1, count);
                    self.add_row(sum, 0, 0)
                })
            }
            Constraint::Automaton { items, automaton } => self.restate_automaton(items, automaton),
            Constraint::Element { index, items, result } => {
                self.restate_pointer(*index, items, result.at(self.facts.domain(result.var).fixed()?))
            }
            Constraint::Inverse { forward, backward } => {
                [(forward, backward), (backward, forward)].into_iter().try_for_each(|(own, others)| {
                    own.iter().zip(0..).try_for_each(|(&index, place)| self.restate_pointer(index, others, place))
                })
            }
            Constraint::Maximum { items, result } if self.roots.is_some() => items.iter().try_for_each(|&item| {
                let mut sum = Sum::default();
                [(1, item), (-1, *result)].into_iter().for_each(|(factor, view)| self.add_view(&mut sum, factor, view));
                self.add_row(sum, i128::MIN, 0)
            }),
            _ => None,
        }
    }

    /// The values that the items can have, ascending, each with a literal that gives it to one, if all have columns.
    fn takers(&mut self, items: &[View]) -> Option<Vec<(i64, Lit)>> {
        items.iter().try_for_each(|item| self.add(&mut Sum::default(), item.var, |_| 0))?;
        let values = |item: &View| {
            let item = *item;
            self.facts.domain(item.var).values().map(move |value| (item.at(value), Lit::equals(item.var, value)))
        };
        let size: u128 = items.iter().map(|item| self.facts.domain(item.var).size()).sum();
        (size <= tuning::LARGE_TABLE as u128).then(|| items.iter().flat_map(values).sorted_unstable().collect())
    }

    /// The item that `index` points to has `value`.
    fn restate_pointer(&mut self, index: View, items: &[View], value: i64) -> Option<()> {
        for (place, pointing) in self.takers(&[index])? {
            let Some(item) = item_at(items, place) else { continue };
            let mut sum = self.count([item.equals(value)])?;
            self.add(&mut sum, pointing.var, |own| -i128::from(pointing.admits(own)))?;
            self.add_row(sum, 0, i128::MAX);
        }
        Some(())
    }

    /// A word is a flow of 1 through the unrolled automaton, with a column for each move.
    fn restate_automaton(&mut self, items: &[View], automaton: &Automaton) -> Option<()> {
        let takers = items.iter().map(|&item| self.takers(&[item])).collect::<Option<Vec<_>>>()?;
        let values = takers.iter().map(|takers| takers.iter().map(|taker| taker.0).collect()).collect_vec();
        let mut balances = vec![Sum { terms: Vec::new(), constant: -1 }];
        for (moves, takers) in Diagram::unroll(automaton, &values).layers.iter().zip(&takers) {
            let mut by_value = takers.iter().map(|taker| self.count([taker.1])).collect::<Option<Vec<_>>>()?;
            let mut next = Vec::new();
            for step in moves {
                let column = self.column(Column::Own(self.program.columns.len()));
                next.resize_with(next.len().max(step.to as usize + 1), Sum::default);
                balances[step.from as usize].terms.push((column, 1));
                next[step.to as usize].terms.push((column, -1));
                by_value[step.value as usize].terms.push((column, -1));
            }
            std::mem::replace(&mut balances, next)
                .into_iter()
                .chain(by_value)
                .for_each(|sum| _ = self.add_row(sum, 0, 0));
        }
        Some(())
    }

    /// Gives booleans that exclude each other in pairs one row, since by pairs all could be a half.
    fn merge_conflicts(&mut self) {
        let conflict = |row: &Row| {
            let &[(a, p), (b, q)] = &row.terms[..] else { return None };
            let fails = |&(x, y): &(i64, i64)| !(row.least..=row.most).contains(&(p * x + q * y).into());
            let (x, y) = iproduct!(0..2, 0..2).filter(fails).exactly_one().ok()?;
            let are_booleans = [a, b].iter().all(|&column| self.program.columns[column as usize] == (0, 1));
            are_booleans
                .then(|| [(a, x), (b, y)].map(|(column, value)| End { node: 2 * column + value as u32, offset: 0 }))
        };
        let edges = self.program.rows.iter().map(conflict);
        let Ok(Cliques { covered, members }) = cliques::cover(edges, &Stop::default()) else { return };
        let mut is_covered = covered.into_iter();
        self.program.rows.retain(|_| is_covered.next() == Some(false));
        self.places.clear();
        for (_, clique) in members {
            let terms = clique.iter().map(|end| (end.node / 2, 2 * i128::from(end.node % 2) - 1)).collect();
            self.add_row(Sum { terms, constant: clique.iter().filter(|end| end.node % 2 == 0).count() as i128 }, 0, 1);
        }
    }
}

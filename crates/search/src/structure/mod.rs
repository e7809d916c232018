//! Recognises options, items and conflicts in a flat model, from its structure alone.
//!
//! Variables that are functions of one other are seen through (`roots`), each constraint is translated (`translate`),
//! and the options that are still possible are numbered afresh, root by root. What has no form as a [`Cover`] is kept
//! beside it, so the cover is always a relaxation of the model, and is the whole of it when nothing is left over.

mod different;
mod reduced;
mod roots;
mod sums;
mod tabulate;
mod translate;
mod trial;

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Choice, Constraint, FlatModel, Relation, Role, VarId};
use itertools::{Itertools, chain};

pub(crate) use reduced::{Decoder, Meaning, Reduced};
use roots::{Roots, Source};
pub(crate) use sums::{Sum, heaviest};
pub(crate) use tabulate::Tabulator;
use translate::Translation;

use crate::cost::Cost;
use crate::cover::{Cover, GONE};
use crate::lists::Lists;

/// The values that may be listed. Variables beyond them count as too wide.
const MOST_VALUES: usize = 1 << 22;

/// How much work may go into conflicts, in options or pairs of them. Items are looked for even without any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Effort(pub usize);

impl Effort {
    /// For a count, which may go on for long.
    pub const FULL: Self = Self(1 << 24);
    /// For a listing, which may end after a few solutions.
    pub const MEDIUM: Self = Self(1 << 21);
    /// Where the general engine may answer in a moment.
    pub const LIGHT: Self = Self(1 << 17);
    /// For the items of a large model.
    pub const ITEMS: Self = Self(0);

    /// What is worth spending on the chance of saving a search of this cost.
    pub fn worth(cost: Cost) -> Self {
        Self((cost / 300.0) as usize).min(Self::FULL)
    }

    /// No more than would fill so many bytes with conflicts, unless that is less than a light effort.
    pub fn within(self, bytes: usize) -> Self {
        Self(self.0.min((bytes / 48).max(Self::LIGHT.0)))
    }
}

/// A flat model as a cover and what is left over.
pub(crate) struct Structure<'m> {
    pub model: &'m FlatModel,
    /// Its first items are the variables of `vars`, whose options are numbered in a row.
    pub cover: Cover,
    /// The roots.
    pub vars: Vec<VarId>,
    /// The sums that are neither items nor cliques.
    pub sums: Vec<Sum>,
    /// The constraints that are in neither the cover nor the sums.
    pub others: Vec<usize>,
    /// Why the solutions don't match the assignments to the roots one to one, if they don't.
    pub flaw: Option<&'static str>,
    /// Whether more effort might leave less over.
    pub ran_short: bool,
    /// For each item after the variables, the constraint behind it, unless it follows from several.
    origins: Vec<Option<usize>>,
    roots: Roots,
    /// Each option's raw option.
    raw: Vec<u32>,
}

/// The number of options that a model's decisions would have, with one for a boolean.
pub(crate) fn option_count(model: &FlatModel) -> u128 {
    model.decisions().map(|var| model.domain(var).size()).map(|size| if size <= 2 { size / 2 } else { size }).sum()
}

/// Roughly how many memberships in items there are, besides each option's in its own variable.
pub(crate) fn membership_count(model: &FlatModel) -> u128 {
    let memberships = |constraint: &Constraint| match constraint {
        Constraint::AllDifferent { items, except: None }
            if items.len() > 2 && different::may_use_all_values(model, items) =>
        {
            items.iter().map(|view| model.domain(view.var).size()).sum()
        }
        Constraint::Count { lits, min: 1, max: 1 } => lits.len() as u128,
        Constraint::Linear { terms, relation: Relation::Eq, constant: 1, when: None } => terms.len() as u128,
        _ => 0,
    };
    model.constraints.iter().map(memberships).sum()
}

impl<'m> Structure<'m> {
    pub fn recognise(model: &'m FlatModel, effort: Effort, stop: &Stop) -> Result<Self, Stopped> {
        let mut found = Translation::new(model, Roots::find(model, MOST_VALUES, 4 * effort.0, stop)?, effort.0, stop)?;
        found.add_permutations();
        found.add_filled_cliques();
        stop.check()?;
        let Translation {
            roots, items, mut origins, cliques, rivals, mut sums, others, mut absorbed, ran_short, ..
        } = found;

        absorbed.sort_unstable();
        let is_root = |var: &VarId| roots.root(*var) == Some(*var) && absorbed.binary_search(var).is_err();
        let (wide, vars): (Vec<_>, Vec<_>) = model.vars().filter(is_root).partition(|&var| roots.is_wide(var));
        let (mut raw, mut number) = (Vec::with_capacity(roots.alive.len()), vec![GONE; roots.alive.len()]);
        let mut groups = Lists::with_capacity(vars.len() + items.len() + cliques.len(), raw.capacity() + items.total());
        for &var in &vars {
            groups.push(roots.options(var).map(|(option, _)| {
                number[option as usize] = raw.len() as u32;
                raw.push(option);
                number[option as usize]
            }));
        }
        let numbered = |option: &u32| Some(number[*option as usize]).filter(|&new| new != GONE);
        chain(items.iter(), cliques.iter()).for_each(|group| groups.push(group.iter().filter_map(numbered)));
        let rivals = rivals.iter().filter_map(|(a, b)| numbered(a).zip(numbered(b))).collect();
        for term in sums.iter_mut().flat_map(|sum| &mut sum.1.terms) {
            term.retain_mut(|entry| numbered(&entry.0).map(|new| entry.0 = new).is_some());
        }
        let mut cover = Cover::new(raw.len(), vars.len() + items.len(), groups, rivals);
        stop.check()?;

        let (filled, sums): (Vec<_>, Vec<_>) = sums.into_iter().map(|sum| sum.1).partition(|sum| is_item(sum, &cover));
        if !filled.is_empty() {
            origins.extend(filled.iter().map(|_| None));
            cover = cover.with_items(filled.iter().map(|sum| sum.weighted().map(|entry| entry.0)));
        }
        let mut this = Self { model, cover, vars, sums, others, flaw: None, ran_short, origins, roots, raw };
        if !wide.is_empty() {
            this.flaw = Some("its variables have too many values to list");
        } else if !(0..this.vars.len()).all(|var| this.is_determined(var)) {
            this.flaw = Some("an `aux` variable is not a function of one other variable");
        }
        Ok(this)
    }

    /// Why the cover is not the whole model, if it isn't.
    pub fn leftover(&self) -> Option<String> {
        self.flaw.map(String::from).or_else(|| match self.sums.len() + self.others.len() {
            0 => None,
            _ => Some(format!(
                "{} cannot be put as few enough exactly-one demands and conflicts between two choices",
                self.first_leftover()
            )),
        })
    }

    fn first_leftover(&self) -> &'static str {
        match self.others.first().map(|&place| &self.model.constraints[place]) {
            None | Some(Constraint::Linear { .. } | Constraint::Count { .. } | Constraint::Cardinality { .. }) => {
                "a sum or a count"
            }
            Some(Constraint::Clause(_)) => "a condition with `or`",
            Some(Constraint::AllDifferent { .. } | Constraint::Inverse { .. }) => "a demand that values differ",
            Some(Constraint::Table { .. } | Constraint::Lookup { .. } | Constraint::Element { .. }) => {
                "a table or a subscript"
            }
            Some(Constraint::Circuit { .. } | Constraint::Connected { .. }) => "a `circuit` or `connected`",
            Some(Constraint::Automaton { .. }) => "a `matches` or `runs`",
            Some(Constraint::NoOverlap { .. } | Constraint::NoOverlap2d { .. } | Constraint::Cumulative { .. }) => {
                "a constraint on tasks"
            }
            Some(_) => "a function of several variables",
        }
    }

    /// Whether the decisions that follow a root tell its options apart, or nothing else that is declared follows it.
    fn is_determined(&self, var: usize) -> bool {
        let role = |var: VarId| self.model.variables[var.index()].role;
        let root = self.vars[var];
        let decided =
            |&option: &u32| self.choices(option).filter(|choice| role(choice.var) == Role::Decision).collect_vec();
        role(root) == Role::Decision
            || chain([&root], self.roots.followers(root)).all(|&var| role(var) != Role::Aux)
            || self.cover.group(var as u32).iter().map(decided).all_unique()
    }

    /// The values that an option gives to its root and to all that follow it.
    pub fn choices(&self, option: u32) -> impl Iterator<Item = Choice> {
        let (root, raw) = (self.vars[self.cover.items_of(option)[0] as usize], self.raw[option as usize]);
        chain([root], self.roots.followers(root).iter().copied())
            .map(move |var| Choice { var, value: self.roots.value(var, raw) })
    }

    /// The value of a variable that has only one.
    pub fn fixed(&self, var: VarId) -> Option<i64> {
        if let Source::Fixed(value) = self.roots.sources[var.index()] { Some(value) } else { None }
    }

    /// Constraints that together imply that each of `items` is covered exactly once, ascending.
    pub fn support(&self, items: &[u32]) -> Vec<usize> {
        let origins =
            items.iter().filter_map(|&item| (item as usize).checked_sub(self.vars.len())).map(|at| self.origins[at]);
        match origins.collect::<Option<Vec<_>>>() {
            Some(origins) => chain(origins, self.roots.relied_on.iter().copied()).sorted_unstable().dedup().collect(),
            None => (0..self.model.constraints.len()).collect(),
        }
    }

    /// Whether lowering introduced a root, given as its item.
    pub fn is_derived(&self, var: u32) -> bool {
        self.model.variables[self.vars[var as usize].index()].role == Role::Derived
    }
}

/// Whether a sum demands some option of positive weight, and no two of those can be chosen together.
fn is_item(sum: &Sum, cover: &Cover) -> bool {
    !sum.accepted.contains(0)
        && sum.weighted().all(|entry| sum.accepted.contains(entry.1))
        && sum.weighted().tuple_combinations().all(|(a, b)| cover.conflict(a.0, b.0))
}

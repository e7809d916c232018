//! Finds the variables that are functions of one other, so that only the others, the *roots*, have options.

use std::ops::Range;

use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Relation, Role, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Trial;
use crate::tuning;

/// How many pairs of values may be tried to show that one variable is a function of another.
const MOST_TRIES_FOR_A_LINK: usize = tuning::MEDIUM_TABLE / 2;

/// A variable with more values than this has no options.
const WIDEST: u128 = tuning::MEDIUM_TABLE as u128 / 2;

/// Where a variable's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Fixed(i64),
    /// It has too many values to list.
    Wide,
    /// Its value under each option of `root`, which may be itself, is listed from `start` on.
    Listed {
        root: VarId,
        start: u32,
        len: u32,
    },
}

/// Every variable's value in terms of the roots. A root's *raw options* are the places of its values in the list.
pub(crate) struct Roots {
    pub sources: Vec<Source>,
    values: Vec<i64>,
    /// Whether each raw option is still possible.
    pub alive: Vec<bool>,
    /// The constraints that made one variable follow another, or ruled an option out.
    pub relied_on: Vec<usize>,
    followers: FxHashMap<VarId, Vec<VarId>>,
}

impl Roots {
    /// Lists a large table of values at most; the variables that are left over count as wide. Looking for functions
    /// may take one pass over the values, and `effort` trials more.
    pub fn find(model: &FlatModel, effort: usize, stop: &Stop) -> Result<Self, Stopped> {
        let (mut values, room) = (Vec::new(), tuning::LARGE_TABLE);
        let source = |var| {
            let (domain, start) = (model.domain(var), values.len() as u32);
            match domain.size() {
                1 => Source::Fixed(domain.min()),
                size if size > WIDEST || values.len() + size as usize > room => Source::Wide,
                size => {
                    domain.ranges().iter().for_each(|&(low, high)| values.extend(low..=high));
                    Source::Listed { root: var, start, len: size as u32 }
                }
            }
        };
        let sources = model.vars().map(source).collect();
        let alive = vec![true; values.len()];
        let mut roots = Self { sources, values, alive, relied_on: Vec::new(), followers: FxHashMap::default() };
        if model.constraints.iter().any(|constraint| !matches!(constraint, Constraint::AllDifferent { .. })) {
            let (mut trial, mut budget) = (Trial::new(model), effort + 2 * roots.values.len());
            while budget > 0
                && roots.values.len() < 2 * room
                && roots.link_some(model, &mut trial, &mut budget, stop)?
            {}
        }
        Ok(roots)
    }

    /// The root that decides `var`. A wide variable is its own, and a fixed one has none.
    #[inline]
    pub fn root(&self, var: VarId) -> Option<VarId> {
        match self.sources[var.index()] {
            Source::Fixed(_) => None,
            Source::Wide => Some(var),
            Source::Listed { root, .. } => Some(root),
        }
    }

    pub fn is_wide(&self, var: VarId) -> bool {
        self.sources[var.index()] == Source::Wide
    }

    fn places(&self, var: VarId) -> Range<u32> {
        match self.sources[var.index()] {
            Source::Listed { start, len, .. } => start..start + len,
            _ => 0..0,
        }
    }

    /// The raw options of the root of `var`, with the value that each gives `var`, leaving out the impossible.
    #[inline]
    pub fn options(&self, var: VarId) -> impl Iterator<Item = (u32, i64)> + Clone {
        let options = self.root(var).map_or(0..0, |root| self.places(root));
        let values = &self.values[self.places(var).start as usize..];
        options.zip(values.iter().copied()).filter(|&(option, _)| self.alive[option as usize])
    }

    /// The value of a listed variable under a raw option of its root.
    #[inline]
    pub fn value(&self, var: VarId, option: u32) -> i64 {
        let first = self.root(var).map_or(0, |root| self.places(root).start);
        self.values[(self.places(var).start + option - first) as usize]
    }

    /// The variables that are functions of `root`.
    pub fn followers(&self, root: VarId) -> &[VarId] {
        self.followers.get(&root).map_or(&[], Vec::as_slice)
    }

    /// The roots of a constraint, ascending, unless they are more than `limit`.
    pub fn scope(&self, constraint: &Constraint, limit: usize) -> Option<SmallVec<[VarId; 4]>> {
        let mut roots = SmallVec::<[VarId; 4]>::new();
        constraint.for_each_var(|var| {
            if roots.len() <= limit {
                let new = self.root(var).filter(|root| !roots.contains(root));
                roots.extend(new);
            }
        });
        roots.sort_unstable();
        (roots.len() <= limit).then_some(roots)
    }

    /// Rules out an option, because of a constraint.
    pub fn rule_out(&mut self, option: u32, constraint: usize) {
        if std::mem::replace(&mut self.alive[option as usize], false) && self.relied_on.last() != Some(&constraint) {
            self.relied_on.push(constraint);
        }
    }

    /// Makes one pass over the constraints on two roots, and tells whether it found a function.
    fn link_some<'m>(
        &mut self,
        model: &'m FlatModel,
        trial: &mut Trial<'m>,
        budget: &mut usize,
        stop: &Stop,
    ) -> Result<bool, Stopped> {
        let before = self.relied_on.len();
        let is_decision = |var: VarId| model.variables[var.index()].role == Role::Decision;
        let mut channels = Vec::new();
        for (index, constraint) in model.constraints.iter().enumerate() {
            stop.check()?;
            let alone = match constraint {
                // Only of two booleans does one follow from the other.
                Constraint::AllDifferent { items, .. }
                    if items.len() != 2 || items.iter().any(|item| self.places(item.var).len() != 2) =>
                {
                    continue;
                }
                Constraint::Linear { relation, when, .. } => *relation == Relation::Eq && when.is_none(),
                Constraint::Clause(_) | Constraint::Count { .. } => false,
                _ => true,
            };
            let Some(&[a, b]) = self.scope(constraint, 2).as_deref() else { continue };
            // The root that is better kept goes first: a decision, the one with more to lose, the earlier.
            let worth = |var| (is_decision(var), self.places(var).len() > 2, self.followers(var).len());
            let (a, b) = if worth(a) >= worth(b) { (a, b) } else { (b, a) };
            if alone {
                let _ =
                    self.link(model, a, b, &[index], trial, budget) || self.link(model, b, a, &[index], trial, budget);
            } else if self.places(b).len() == 2 {
                channels.push((a, b, index));
            }
        }
        *budget = budget.saturating_sub(model.constraints.len());
        // It takes two constraints to tie a boolean to a statement, one for each direction.
        channels.sort_unstable();
        for channel in channels.chunk_by(|x, y| (x.0, x.1) == (y.0, y.1)).filter(|channel| channel.len() > 1) {
            stop.check()?;
            let (a, b, _) = channel[0];
            if self.root(a) == Some(a) && self.root(b) == Some(b) {
                self.link(model, a, b, &channel.iter().map(|entry| entry.2).collect_vec(), trial, budget);
            }
        }
        Ok(self.relied_on.len() > before)
    }

    /// Makes `follower` a function of `root`, if `constraints` leave it at most one value under each option.
    fn link<'m>(
        &mut self,
        model: &'m FlatModel,
        root: VarId,
        follower: VarId,
        constraints: &[usize],
        trial: &mut Trial<'m>,
        budget: &mut usize,
    ) -> bool {
        if self.is_wide(root) || model.domain(follower).is_empty() {
            return false;
        }
        trial.load(self, constraints);
        let mut images = Vec::new();
        // Two wide variables would otherwise use up the whole budget, on a link that seldom exists.
        let floor = budget.saturating_sub(self.places(root).len() + MOST_TRIES_FOR_A_LINK);
        for (option, _) in self.options(root) {
            trial.set(self, root, option);
            match trial.completions(self, follower, 2, budget).filter(|_| *budget >= floor).as_deref() {
                Some([]) => images.push((option, None)),
                Some(&[value]) => images.push((option, Some(value))),
                _ => return false,
            }
        }

        let mut moved = self.followers.remove(&follower).unwrap_or_default();
        moved.push(follower);
        let Range { start: first, end } = self.places(root);
        for &var in &moved {
            let start = self.values.len();
            self.values.resize(start + (end - first) as usize, model.domain(var).min());
            for &(option, image) in &images {
                let Some(image) = image else { continue };
                let old = self.option_of(follower, image).filter(|_| var != follower);
                self.values[start + (option - first) as usize] = old.map_or(image, |old| self.value(var, old));
            }
            self.sources[var.index()] = Source::Listed { root, start: start as u32, len: end - first };
        }
        for (option, image) in images {
            self.alive[option as usize] = image.is_some();
        }
        self.followers.entry(root).or_default().extend(moved);
        self.relied_on.extend(constraints);
        true
    }

    /// The raw option in which a root takes `value`, if it is listed and possible.
    pub fn option_of(&self, root: VarId, value: i64) -> Option<u32> {
        let Range { start, end } = self.places(root);
        let option = start + self.values[start as usize..end as usize].binary_search(&value).ok()? as u32;
        self.alive[option as usize].then_some(option)
    }
}

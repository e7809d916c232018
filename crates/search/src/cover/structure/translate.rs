//! Turns each flat constraint into items, cliques and rivals over raw options, where it can.

use bezzel_model::Domain;
use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Lit, Relation, Role, VarId, View};
use itertools::Itertools;

use super::sums::{Sum, SumBuilder};
use crate::facts::Trial;
use crate::facts::{Roots, Source};
use crate::support::lists::Lists;

/// What the constraints come to.
pub(super) struct Translation<'m> {
    pub model: &'m FlatModel,
    pub roots: Roots,
    pub items: Lists,
    /// The constraint behind each item; none if it follows from several.
    pub origins: Vec<Option<usize>>,
    pub cliques: Lists,
    /// Which of the cliques come from sums.
    pub counted_cliques: Vec<u32>,
    pub rivals: Vec<(u32, u32)>,
    /// The sums that are no item or clique, each after its constraint.
    pub sums: Vec<(usize, Sum)>,
    /// The constraints that have no form here.
    pub others: Vec<usize>,
    /// Views that two-variable constraints keep apart.
    pub differing: Vec<(View, View)>,
    /// Derived roots that a constraint on two other roots has absorbed.
    pub absorbed: Vec<VarId>,
    /// The work that may still go into conflicts, in options or pairs of them.
    pub budget: usize,
    /// Whether something was left out for lack of budget.
    pub ran_short: bool,
    trial: Trial<'m>,
}

impl<'m> Translation<'m> {
    pub fn new(model: &'m FlatModel, roots: Roots, budget: usize, stop: &Stop) -> Result<Self, Stopped> {
        let mut this = Self {
            model,
            roots,
            items: Lists::default(),
            origins: Vec::new(),
            cliques: Lists::default(),
            counted_cliques: Vec::new(),
            rivals: Vec::new(),
            sums: Vec::new(),
            others: Vec::new(),
            differing: Vec::new(),
            absorbed: Vec::new(),
            budget,
            ran_short: false,
            trial: Trial::new(model),
        };
        // Options are ruled out first, so that what the rest come to doesn't depend on their order.
        let mut pending = Vec::new();
        let mut uses = vec![0u8; model.variables.len()];
        for index in 0..model.constraints.len() {
            stop.check()?;
            if !this.apply_unary(index) {
                pending.push(index);
                model.constraints[index].for_each_var(|var| {
                    this.roots.root(var).inspect(|root| uses[root.index()] = uses[root.index()].saturating_add(1));
                });
            }
        }
        for index in pending {
            stop.check()?;
            if !(this.absorb(index, &uses) || this.by_kind(index) || this.by_pairs(index, None)) {
                this.others.push(index);
            }
        }
        Ok(this)
    }

    /// Rules out what a constraint forbids of single options, and tells whether that is all there is to it.
    fn apply_unary(&mut self, index: usize) -> bool {
        let constraint = &self.model.constraints[index];
        if let Constraint::AllDifferent { items, except } = constraint {
            self.avoid_fixed(items, *except, index);
            return false;
        }
        match self.roots.scope(constraint, 1).as_deref() {
            Some([]) => {
                self.trial.load(&self.roots, &[index]);
                if !self.trial.holds() {
                    self.add_item([], Some(index));
                }
                true
            }
            Some(&[root]) if !self.roots.is_wide(root) => {
                self.trial.load(&self.roots, &[index]);
                for (option, _) in self.roots.options(root).collect_vec() {
                    self.trial.set(&self.roots, root, option);
                    if !self.trial.holds() {
                        self.roots.rule_out(option, index);
                    }
                }
                true
            }
            _ => false,
        }
    }

    pub fn add_item(&mut self, options: impl IntoIterator<Item = u32>, origin: Option<usize>) {
        self.items.push(options);
        self.origins.push(origin);
    }

    pub fn add_clique(&mut self, options: &[u32]) {
        match *options {
            [] | [_] => {}
            [a, b] => self.rivals.push((a, b)),
            _ => self.cliques.push(options.iter().copied()),
        }
    }

    /// Takes `work` from the budget, if there is that much.
    pub fn afford(&mut self, work: usize) -> bool {
        let affords = work <= self.budget;
        self.budget -= if affords { work } else { 0 };
        self.ran_short |= !affords;
        affords
    }

    /// The number of values of a view's variable, or of options if it follows another.
    pub fn size(&self, var: VarId) -> usize {
        if let Source::Listed { len, .. } = self.roots.sources[var.index()] { len as usize } else { 1 }
    }

    fn by_kind(&mut self, index: usize) -> bool {
        let count = |roots, lits: &[Lit], min: u32, max: usize| {
            let mut sum = SumBuilder::new(roots);
            lits.iter().for_each(|&lit| sum.add_lit(lit));
            sum.within(&[(min.into(), max as i128)])
        };
        let constraint = &self.model.constraints[index];
        let mut work = 0;
        constraint.for_each_var(|var| work += self.size(var));
        match constraint {
            Constraint::AllDifferent { items, except } => self.all_different(items, *except, index, work),
            Constraint::Clause(lits) => {
                self.afford(work) && self.add_sum(count(&self.roots, lits, 1, lits.len()), index)
            }
            Constraint::Count { lits, min, max } => {
                (min == max || self.afford(work)) && self.add_sum(count(&self.roots, lits, *min, *max as usize), index)
            }
            Constraint::Linear { terms, relation, constant, when } => {
                if let (&[(a, x), (b, y)], Relation::Ne, 0, None) = (&terms[..], relation, constant, when)
                    && a.checked_neg() == Some(b)
                {
                    self.differing.push((x.into(), y.into()));
                }
                if !(*relation == Relation::Eq && work <= 2 * terms.len() || self.afford(work)) {
                    return false;
                }
                let mut sum = SumBuilder::new(&self.roots);
                terms.iter().for_each(|&(a, var)| sum.add(var, |value| i128::from(a) * i128::from(value)));
                self.add_sum(sum.compared(*relation, *constant, *when), index)
            }
            Constraint::Cardinality { items, values, counts } => {
                self.afford(work.saturating_mul(values.len()))
                    && values.iter().zip(counts).all(|(&value, &count)| {
                        let mut sum = SumBuilder::new(&self.roots);
                        items.iter().for_each(|item| sum.add_lit(item.equals(value)));
                        sum.add(count.var, |value| -i128::from(count.at(value)));
                        self.add_sum(sum.within(&[(0, 0)]), index)
                    })
            }
            Constraint::CountDistinct { items, count } if self.constant(*count) == Some(items.len() as i64) => {
                self.avoid_fixed(items, None, index);
                self.all_different(items, None, index, work)
            }
            Constraint::Element { index: place, items, result } => {
                self.constant(*result).is_some_and(|value| self.selects(*place, items, value, index))
            }
            Constraint::Inverse { forward, backward } => {
                // Two permutations undo each other if `backward[forward[i]] == i` for each `i`.
                forward.len() == backward.len() && {
                    let places = Domain::range(0, forward.len() as i64 - 1);
                    [forward, backward].into_iter().all(|views| {
                        views.iter().for_each(|&view| self.restrict(view, |value| places.contains(value), index));
                        self.avoid_fixed(views, None, index);
                        self.all_different(views, None, index, work)
                    }) && forward.iter().zip(0..).all(|(&to, from)| self.selects(to, backward, from, index))
                }
            }
            Constraint::NoOverlap { starts, lengths } => {
                let lengths: Option<Vec<i64>> = lengths.iter().map(|&length| self.constant(length)).collect();
                lengths.filter(|lengths| lengths.iter().all(|&length| length >= 0)).is_some_and(|lengths| {
                    starts.iter().zip(lengths).tuple_combinations().all(|((&x, long_x), (&y, long_y))| {
                        let ends_by =
                            |start: i64, length: i64, time: i64| i128::from(start) + i128::from(length) <= time.into();
                        self.relate(x, y, |a, b| ends_by(a, long_x, b) || ends_by(b, long_y, a), index)
                    })
                })
            }
            _ => false,
        }
    }

    /// Records a sum in its simplest form.
    fn add_sum(&mut self, sum: Option<Sum>, index: usize) -> bool {
        let Some(sum) = sum else { return false };
        if sum.is_trivial() {
            return true;
        }
        if let Some(exclusive) = sum.exclusive().or_else(|| sum.flipped().exclusive()) {
            exclusive.impossible.iter().for_each(|&option| self.roots.rule_out(option, index));
            if exclusive.exactly {
                self.add_item(exclusive.options, Some(index));
            } else {
                self.counted_cliques.extend((exclusive.options.len() > 2).then_some(self.cliques.len() as u32));
                self.add_clique(&exclusive.options);
            }
        } else if let [first, second] = &sum.terms[..]
            && self.afford(first.len() * second.len())
        {
            let pairs = first.iter().cartesian_product(second);
            self.rivals.extend(pairs.filter(|(a, b)| !sum.accepted.contains(a.1 + b.1)).map(|(a, b)| (a.0, b.0)));
        } else {
            self.sums.push((index, sum));
        }
        true
    }

    pub fn constant(&self, view: View) -> Option<i64> {
        if let Source::Fixed(value) = self.roots.sources[view.var.index()] { Some(view.at(value)) } else { None }
    }

    /// Rules out the options under which a view, which must not be wide, has a value that is not `allowed`.
    pub fn restrict(&mut self, view: View, allowed: impl Fn(i64) -> bool, index: usize) {
        if self.constant(view).is_some_and(|value| !allowed(value)) {
            self.add_item([], Some(index));
        }
        for (option, _) in self.roots.options(view.var).filter(|entry| !allowed(view.at(entry.1))).collect_vec() {
            self.roots.rule_out(option, index);
        }
    }

    /// Demands that the values of two views are `allowed` together.
    fn relate(&mut self, x: View, y: View, allowed: impl Fn(i64, i64) -> bool, index: usize) -> bool {
        if self.roots.is_wide(x.var) || self.roots.is_wide(y.var) || !self.afford(self.size(x.var) * self.size(y.var)) {
            return false;
        }
        match (self.constant(x), self.constant(y)) {
            (Some(a), _) => self.restrict(y, |b| allowed(a, b), index),
            (_, Some(b)) => self.restrict(x, |a| allowed(a, b), index),
            _ => {
                let pairs = self.roots.options(x.var).cartesian_product(self.roots.options(y.var));
                for (a, b) in pairs.filter(|(a, b)| !allowed(x.at(a.1), y.at(b.1))).collect_vec() {
                    if a.0 == b.0 { self.roots.rule_out(a.0, index) } else { self.rivals.push((a.0, b.0)) }
                }
            }
        }
        true
    }

    /// Demands that `place` is a place in `items`, and that the item there is `wanted`.
    fn selects(&mut self, place: View, items: &[View], wanted: i64, index: usize) -> bool {
        self.restrict(place, |at| (0..items.len() as i64).contains(&at), index);
        let at_each = |(&item, here)| self.relate(place, item, |at, value| at != here || value == wanted, index);
        items.iter().zip(0..).all(at_each) && !self.roots.is_wide(place.var)
    }

    /// Takes a constraint on three roots as one on two, if the third is derived and occurs nowhere else.
    fn absorb(&mut self, index: usize, uses: &[u8]) -> bool {
        let constraint = &self.model.constraints[index];
        let is_derived = |var: &VarId| self.model.variables[var.index()].role == Role::Derived;
        let Some(scope) = self.roots.scope(constraint, 3).filter(|scope| scope.len() == 3) else { return false };
        let is_spare = |root: &VarId| {
            uses[root.index()] == 1 && is_derived(root) && self.roots.followers(*root).iter().all(is_derived)
        };
        let Some(spare) = scope.into_iter().find(is_spare) else { return false };
        let absorbed = self.by_pairs(index, Some(spare));
        self.absorbed.extend(absorbed.then_some(spare));
        absorbed
    }

    /// Tries every pair of options of a constraint on two roots, besides a `spare` one that may take any value.
    fn by_pairs(&mut self, index: usize, spare: Option<VarId>) -> bool {
        let scope = self.roots.scope(&self.model.constraints[index], 3).unwrap_or_default();
        let Some((x, y)) = scope.into_iter().filter(|&root| Some(root) != spare).collect_tuple() else { return false };
        if self.roots.is_wide(x) || self.roots.is_wide(y) || !self.afford(self.size(x) * self.size(y)) {
            return false;
        }
        self.trial.load(&self.roots, &[index]);
        let (before, mut differ) = (self.rivals.len(), true);
        for (a, value_a) in self.roots.options(x) {
            self.trial.set(&self.roots, x, a);
            for (b, value_b) in self.roots.options(y) {
                self.trial.set(&self.roots, y, b);
                let holds = match spare.map(|spare| self.trial.completions(&self.roots, spare, 1, &mut self.budget)) {
                    None => self.trial.holds(),
                    Some(Some(values)) => !values.is_empty(),
                    Some(None) => {
                        self.rivals.truncate(before);
                        self.ran_short = true;
                        return false;
                    }
                };
                differ &= !holds || value_a != value_b;
                self.rivals.extend((!holds).then_some((a, b)));
            }
        }
        self.differing.extend(differ.then_some((x.into(), y.into())));
        true
    }
}

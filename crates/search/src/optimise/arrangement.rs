//! A model as variables that take given values in some order, and sums over them, whose errors a swap can change.

use std::sync::Arc;

use bezzel_model::flat::{Constraint, Lit, Relation, Role, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::facts::{Facts, Permutation};
use crate::tuning;

/// Each part of a sum is below this, and it has at most so many, so that no sum leaves 64 bits.
const LARGEST: u64 = 1 << 40;
const MOST_TERMS: usize = 1 << 12;

/// A number for each of the distinct values, by its rank.
type ByRank = Arc<[i64]>;

/// For each variable that is in the permutation or a function of one that is: that one's place, and its own values.
type Followers = FxHashMap<VarId, (usize, ByRank)>;

/// What parts add for each rank, by the address of their variable's values. Most parts are alike, and share these.
type Tables = FxHashMap<(usize, Part), ByRank>;

/// What a variable adds to a sum.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Times(i64),
    /// So much, if its value passes the literal's test.
    If(Lit, i64),
    /// 1, if its value is not in this variable's domain.
    Outside(VarId),
}

impl Part {
    fn at(self, value: i64, facts: &Facts<'_>) -> Option<i64> {
        match self {
            Self::Times(factor) => small(i128::from(factor) * i128::from(value)),
            Self::If(lit, amount) => Some(if lit.admits(value) { amount } else { 0 }),
            Self::Outside(var) => Some((!facts.domain(var).contains(value)).into()),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Sum {
    /// The places of its variables.
    pub members: Vec<usize>,
    pub weight: i64,
    relation: Relation,
    /// The sum less its constant.
    excess: i64,
}

impl Sum {
    #[inline]
    pub fn error(&self, change: i64) -> i64 {
        match self.relation {
            Relation::Eq => (self.excess + change).abs(),
            Relation::Le => (self.excess + change).max(0),
            Relation::Ne => (self.excess + change == 0).into(),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Arrangement {
    pub vars: Vec<VarId>,
    pub sums: Vec<Sum>,
    values: ByRank,
    /// The rank of each variable's value.
    ranks: Vec<usize>,
    /// For each variable, its sums in ascending order, with what it adds to each.
    terms: Vec<Vec<(usize, ByRank)>>,
}

impl Arrangement {
    /// The largest permutation in a model, if sums over it and over functions of its variables are most of the rest.
    pub fn recognise(model: &Facts<'_>) -> Option<Self> {
        let whole = model.permutations().iter().max_by_key(|permutation| permutation.items.len())?;
        let (vars, held) = open_part(model, whole)?;
        let values: ByRank = held.iter().copied().dedup().collect();
        let ranks = held.iter().map(|value| values.partition_point(|other| other < value)).collect();
        let follows = followers(model, &vars, &values);
        let mut this = Self {
            terms: vec![Vec::new(); vars.len()],
            vars: vars.clone(),
            sums: Vec::new(),
            values: values.clone(),
            ranks,
        };
        let (mut tables, mut known, mut unknown) = (Tables::default(), 0, 0);
        let mut add = |parts: Vec<(VarId, Part)>, relation: Relation, constant: i128| {
            this.add_sum(model, &follows, &mut tables, (&parts, relation, constant))
        };
        let test = |sign: i64| move |&lit: &Lit| (lit.var, Part::If(Lit { var: VarId(0), ..lit }, sign));
        for (_, constraint) in model.constraints.iter().enumerate().filter(|entry| entry.0 != whole.constraint) {
            let scope = constraint.scope();
            // What ties a variable to its functions holds by itself.
            if scope
                .iter()
                .map(|var| follows.get(var).map(|follower| follower.0))
                .all_equal_value()
                .is_ok_and(|place| place.is_some())
                && scope.len() > 1
            {
                continue;
            }
            let added = match constraint {
                Constraint::Linear { terms, relation, constant, when: None } => {
                    add(terms.iter().map(|&(factor, var)| (var, Part::Times(factor))).collect(), *relation, *constant)
                }
                Constraint::Clause(lits) => add(lits.iter().map(test(-1)).collect(), Relation::Le, -1),
                Constraint::Count { lits, min, max } => [(1, i128::from(*max)), (-1, -i128::from(*min))]
                    .into_iter()
                    .filter(|&side| side != (-1, 0))
                    .try_for_each(|(sign, most)| add(lits.iter().map(test(sign)).collect(), Relation::Le, most)),
                _ => None,
            };
            *if added.is_some() { &mut known } else { &mut unknown } += scope.len();
        }
        for &var in &vars {
            let barred = model
                .domain(var)
                .complement()
                .intersect(&bezzel_model::Domain::range(values[0], values[values.len() - 1]));
            if !barred.is_empty() && values.iter().any(|&value| barred.contains(value)) {
                add(vec![(var, Part::Outside(var))], Relation::Le, 0)?;
            }
        }
        (known > 4 * unknown).then_some(this)
    }

    fn add_sum(
        &mut self,
        model: &Facts<'_>,
        follows: &Followers,
        tables: &mut Tables,
        (parts, relation, constant): (&[(VarId, Part)], Relation, i128),
    ) -> Option<()> {
        let mut sum = Sum { members: Vec::new(), weight: 1, relation, excess: -small(constant)? };
        let mut terms = Vec::new();
        for &(var, part) in parts {
            let Some((place, image)) = follows.get(&var) else {
                sum.excess += part.at(model.domain(var).fixed()?, model)?;
                continue;
            };
            let key = (image.as_ptr().addr(), part);
            if !tables.contains_key(&key) {
                (tables.len() * image.len() < tuning::LARGE_TABLE).then_some(())?;
                tables.insert(key, image.iter().map(|&value| part.at(value, model)).collect::<Option<_>>()?);
            }
            sum.excess += tables[&key][self.ranks[*place]];
            sum.members.push(*place);
            terms.push(tables[&key].clone());
        }
        (parts.len() <= MOST_TERMS && sum.members.iter().all_unique()).then_some(())?;
        sum.members.iter().zip(terms).for_each(|(&place, weights)| self.terms[place].push((self.sums.len(), weights)));
        self.sums.extend((!sum.members.is_empty()).then_some(sum));
        Some(())
    }

    /// The number of sums that a variable is in.
    pub fn degree(&self, place: usize) -> usize {
        self.terms[place].len()
    }

    #[inline]
    pub fn differ(&self, a: usize, b: usize) -> bool {
        self.ranks[a] != self.ranks[b]
    }

    /// The present assignment.
    pub fn lits(&self) -> impl Iterator<Item = Lit> {
        self.vars.iter().zip(&self.ranks).map(|(&var, &rank)| Lit::equals(var, self.values[rank]))
    }

    pub fn swap(&mut self, a: usize, b: usize) {
        for (sum, change) in changes(&self.terms, &self.ranks, a, b) {
            self.sums[sum].excess += change;
        }
        self.ranks.swap(a, b);
    }

    /// How much a swap adds to the weighted errors.
    #[inline]
    pub fn worsening(&self, a: usize, b: usize) -> i64 {
        changes(&self.terms, &self.ranks, a, b).fold(0, |total: i64, (sum, change)| {
            let sum = &self.sums[sum];
            total.saturating_add(sum.weight.saturating_mul(sum.error(change) - sum.error(0)))
        })
    }
}

/// What a swap adds to each sum that it touches.
#[inline]
fn changes<'a>(
    terms: &'a [Vec<(usize, ByRank)>],
    ranks: &[usize],
    a: usize,
    b: usize,
) -> impl Iterator<Item = (usize, i64)> + use<'a> {
    let of = |place: usize, from: usize, to: usize| {
        terms[place].iter().map(move |(sum, weights)| (*sum, weights[to] - weights[from]))
    };
    let both = of(a, ranks[a], ranks[b]).merge_join_by(of(b, ranks[b], ranks[a]), |x, y| x.0.cmp(&y.0));
    both.map(|changes| changes.reduce(|x, y| (x.0, x.1 + y.1)))
}

fn small(number: i128) -> Option<i64> {
    (number.unsigned_abs() < LARGEST.into()).then_some(number as i64)
}

/// The open variables of a permutation, if they are many, and the values left to them, ascending.
fn open_part(facts: &Facts<'_>, Permutation { items, values, .. }: &Permutation) -> Option<(Vec<VarId>, Vec<i64>)> {
    let (mut vars, mut held) = (Vec::new(), values.clone());
    for item in items {
        match facts.domain(item.var).fixed() {
            Some(value) => _ = held.remove(held.binary_search(&item.at(value)).ok()?),
            None => vars.push((*item == item.var.into()).then_some(item.var)?),
        }
    }
    (vars.len() >= tuning::FEWEST_SWAPPED && vars.iter().all_unique() && held.first() != held.last())
        .then_some((vars, held))
}

fn followers(facts: &Facts<'_>, vars: &[VarId], values: &ByRank) -> Followers {
    let mut follows: Followers = vars.iter().zip(0..).map(|(&var, place)| (var, (place, values.clone()))).collect();
    let Some(roots) = facts.has_role(Role::Derived).then(|| facts.roots()).flatten() else { return follows };
    for (place, &root) in vars.iter().enumerate() {
        for &var in roots.followers(root) {
            // A value that the root cannot have is an error already, so it may have any image.
            let image = |&value: &i64| roots.option_of(root, value).map_or(0, |option| roots.value(var, option));
            follows.entry(var).or_insert_with(|| (place, values.iter().map(image).collect()));
        }
    }
    follows
}

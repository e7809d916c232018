//! A model as variables that take given values in some order, and sums over them, whose errors a swap can change.

use std::sync::Arc;

use bezzel_model::Domain;
use bezzel_model::flat::{Constraint, FlatModel, Lit, Relation, VarId, View};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Fewer variables are searched through sooner.
const FEWEST_VARS: usize = 40;
/// Each part of a sum is below this, and it has at most so many, so that no sum leaves 64 bits.
const LARGEST: u64 = 1 << 40;
const MOST_TERMS: usize = 1 << 12;
/// The most entries in all tables of weights.
const MOST_WEIGHTS: usize = 1 << 22;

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
}

impl Part {
    fn at(self, value: i64) -> Option<i64> {
        match self {
            Self::Times(factor) => small(i128::from(factor) * i128::from(value)),
            Self::If(lit, amount) => Some(if lit.admits(value) { amount } else { 0 }),
        }
    }
}

#[derive(Clone)]
pub(super) struct Sum {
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
pub(super) struct Permutation {
    pub vars: Vec<VarId>,
    pub sums: Vec<Sum>,
    values: ByRank,
    /// The rank of each variable's value.
    ranks: Vec<usize>,
    /// For each variable, its sums in ascending order, with what it adds to each.
    terms: Vec<Vec<(usize, ByRank)>>,
}

impl Permutation {
    /// The permutation that is all of a model but for some clauses and functions of its variables, if there is one.
    pub fn recognise(model: &FlatModel) -> Option<Self> {
        let is_whole = |constraint: &&Constraint| {
            matches!(constraint, Constraint::AllDifferent { .. } | Constraint::Cardinality { .. })
        };
        let (vars, held) = arrangement(model, model.constraints.iter().filter(is_whole).exactly_one().ok()?)?;
        let values: ByRank = held.iter().copied().dedup().collect();
        let ranks = held.iter().map(|value| values.partition_point(|other| other < value)).collect();
        let follows = followers(model, &vars, &values)?;
        let mut permutation = Self { terms: vec![Vec::new(); vars.len()], vars, sums: Vec::new(), values, ranks };
        let mut tables = Tables::default();
        for constraint in &model.constraints {
            let mut add = |parts: Vec<(VarId, Part)>, relation: Relation, constant: i128| {
                permutation.add_sum(model, &follows, &mut tables, (&parts, relation, constant))
            };
            match constraint {
                Constraint::Linear { terms, relation, constant, when: None } => {
                    add(terms.iter().map(|&(factor, var)| (var, Part::Times(factor))).collect(), *relation, *constant)?;
                }
                Constraint::Count { lits, min, max } => {
                    for (sign, most) in
                        [(1, i128::from(*max)), (-1, -i128::from(*min))].into_iter().filter(|&side| side != (-1, 0))
                    {
                        let part = |&lit: &Lit| (lit.var, Part::If(Lit { var: VarId(0), ..lit }, sign));
                        add(lits.iter().map(part).collect(), Relation::Le, most)?;
                    }
                }
                Constraint::Clause(_) | Constraint::Lookup { .. } | Constraint::Table { .. } => {}
                whole if is_whole(&whole) => {}
                _ => return None,
            }
        }
        (!permutation.sums.is_empty()).then_some(permutation)
    }

    fn add_sum(
        &mut self,
        model: &FlatModel,
        follows: &Followers,
        tables: &mut Tables,
        (parts, relation, constant): (&[(VarId, Part)], Relation, i128),
    ) -> Option<()> {
        let mut sum = Sum { members: Vec::new(), weight: 1, relation, excess: -small(constant)? };
        for &(var, part) in parts {
            let Some((place, image)) = follows.get(&var) else {
                sum.excess += part.at(model.domain(var).fixed()?)?;
                continue;
            };
            let key = (image.as_ptr().addr(), part);
            if !tables.contains_key(&key) {
                (tables.len() * image.len() < MOST_WEIGHTS).then_some(())?;
                tables.insert(key, image.iter().map(|&value| part.at(value)).collect::<Option<_>>()?);
            }
            sum.excess += tables[&key][self.ranks[*place]];
            sum.members.push(*place);
            self.terms[*place].push((self.sums.len(), tables[&key].clone()));
        }
        let is_plain = parts.len() <= MOST_TERMS && sum.members.iter().all_unique();
        self.sums.extend((!sum.members.is_empty()).then_some(sum));
        is_plain.then_some(())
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

/// The open variables of a constraint that says how often each value occurs, and the values left to them, ascending.
fn arrangement(model: &FlatModel, constraint: &Constraint) -> Option<(Vec<VarId>, Vec<i64>)> {
    let fixed = |view: &View| model.domain(view.var).fixed().map(|value| view.at(value));
    let (Constraint::AllDifferent { items, except: None } | Constraint::Cardinality { items, .. }) = constraint else {
        return None;
    };
    let open = items.iter().filter(|item| fixed(item).is_none());
    let vars: Vec<VarId> = open.map(|&item| (item == item.var.into()).then_some(item.var)).collect::<Option<_>>()?;
    let first = model.domain(*vars.first().filter(|_| vars.len() >= FEWEST_VARS && vars.iter().all_unique())?);
    let wanted: Vec<(i64, i64)> = match constraint {
        Constraint::Cardinality { values, counts, .. } => {
            values.iter().zip(counts).map(|(&value, count)| Some((value, fixed(count)?))).collect::<Option<_>>()?
        }
        _ => first.values().take(2 * items.len()).map(|value| (value, 1)).collect(),
    };
    let taken = items.iter().filter_map(fixed).counts();
    let left = |(value, count): (i64, i64)| {
        std::iter::repeat_n(value, (count.max(0) as usize).saturating_sub(taken.get(&value).copied().unwrap_or(0)))
    };
    let held = wanted.into_iter().sorted_unstable().flat_map(left).take(vars.len() + 1).collect_vec();
    let all: Domain = held.iter().copied().collect();
    (held.len() == vars.len() && all.size() > 1 && vars.iter().all(|&var| model.domain(var).includes(&all)))
        .then_some((vars, held))
}

/// There are none if a table or a lookup is no function of one of `vars`.
fn followers(model: &FlatModel, vars: &[VarId], values: &ByRank) -> Option<Followers> {
    let places: FxHashMap<VarId, usize> = vars.iter().copied().zip(0..).collect();
    let mut follows: FxHashMap<_, _> = places.iter().map(|(&var, &place)| (var, (place, values.clone()))).collect();
    let mut add = |input: VarId, output: VarId, pairs: &mut dyn Iterator<Item = (i64, i64)>| {
        let images = pairs.into_group_map();
        let image = |value| images.get(value)?.iter().copied().all_equal_value().ok();
        (follows.len() * values.len() < MOST_WEIGHTS).then_some(())?;
        follows
            .insert(output, (*places.get(&input)?, values.iter().map(image).collect::<Option<_>>()?))
            .is_none()
            .then_some(())
    };
    for constraint in &model.constraints {
        match constraint {
            Constraint::Lookup { input, output, pairs } => add(*input, *output, &mut pairs.iter().copied())?,
            Constraint::Table { vars, rows } => {
                let key = vars.iter().position(|var| places.contains_key(var))?;
                for column in (0..vars.len()).filter(|&column| column != key) {
                    add(vars[key], vars[column], &mut rows.chunks(vars.len()).map(|row| (row[key], row[column])))?;
                }
            }
            _ => {}
        }
    }
    Some(follows)
}

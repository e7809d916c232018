//! The sums that follow from each kind of constraint. A certificate is as sound as these are.

use std::collections::BTreeMap;

use itertools::{Itertools, chain};

use super::Aspect;
use crate::flat::{Constraint, FlatModel, Lit, Relation, VarId, View};

/// A constraint whose items have more values than this between them gets no sums by value.
const MOST_VALUES: u128 = 1 << 22;

/// A number that depends on one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    /// The variable's value.
    Value(VarId),
    /// 1 if the literal holds, and otherwise 0.
    Holds(Lit),
}

impl Term {
    /// Its variable.
    pub fn var(self) -> VarId {
        match self {
            Self::Value(var) | Self::Holds(Lit { var, .. }) => var,
        }
    }
}

/// A sum that lies within bounds in every solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    /// Each with its coefficient. A term may occur several times.
    pub terms: Vec<(Term, i128)>,
    /// The lower bound, if there is one.
    pub least: Option<i128>,
    /// The upper bound, if there is one.
    pub most: Option<i128>,
}

impl Row {
    /// The sums of a constraint of `model`, but for the exits of a circuit, which are too many.
    pub fn all(model: &FlatModel, constraint: &Constraint) -> Vec<(Aspect, Self)> {
        let whole = |row| vec![(Aspect::Whole, row)];
        match constraint {
            Constraint::Clause(lits) => whole(Self::count(lits, Some(1), None)),
            Constraint::Count { lits, min, max } => whole(Self::count(lits, Some((*min).into()), Some((*max).into()))),
            Constraint::Linear { terms, relation: relation @ (Relation::Le | Relation::Eq), constant, when: None } => {
                let terms = terms.iter().map(|&(factor, var)| (Term::Value(var), factor.into())).collect();
                whole(Self { terms, least: (*relation == Relation::Eq).then_some(*constant), most: Some(*constant) })
            }
            Constraint::Lookup { input, output, pairs } => {
                let images =
                    pairs.iter().map(|&(value, image)| (Term::Holds(Lit::equals(*input, value)), image.into()));
                whole(Self { terms: images.collect(), least: Some(0), most: Some(0) }.less((*output).into()))
            }
            Constraint::AllDifferent { items, except } => Self::each_once(model, items, *except),
            Constraint::Circuit { next } => Self::each_once(model, next, None),
            Constraint::Cardinality { items, values, counts } => {
                let Some(takers) = takers(model, items) else { return Vec::new() };
                let row = |value| Self::count(takers.get(&value).map_or(&[], Vec::as_slice), Some(0), Some(0));
                values
                    .iter()
                    .zip(counts)
                    .map(|(&value, &count)| (Aspect::Value(value), row(value).less(count)))
                    .collect()
            }
            Constraint::Maximum { items, result } => {
                let row = |item: &View| Self {
                    terms: vec![(Term::Value(item.var), item.scale.into())],
                    least: None,
                    most: Some(-i128::from(item.offset)),
                };
                items.iter().enumerate().map(|(place, item)| (Aspect::Item(place), row(item).less(*result))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The sum that says that a circuit leaves some of its places, if they are fit for [`Aspect::Exit`].
    pub fn exit(constraint: &Constraint, places: &[usize]) -> Option<Self> {
        let Constraint::Circuit { next } = constraint else { return None };
        let is_proper = places.is_sorted_by(|a, b| a < b) && *places.last()? < next.len() && places.len() < next.len();
        let outside = (0..next.len()).filter(|place| places.binary_search(place).is_err());
        let arcs = places.iter().cartesian_product(outside).map(|(&from, to)| next[from].equals(to as i64));
        is_proper.then(|| Self::count(&arcs.collect_vec(), Some(1), None))
    }

    fn count(lits: &[Lit], least: Option<i128>, most: Option<i128>) -> Self {
        Self { terms: lits.iter().map(|&lit| (Term::Holds(lit), 1)).collect(), least, most }
    }

    /// The same bounds on the sum less a view.
    fn less(self, view: View) -> Self {
        let [least, most] = [self.least, self.most].map(|bound| bound.map(|bound| bound + i128::from(view.offset)));
        Self { terms: chain(self.terms, [(Term::Value(view.var), -i128::from(view.scale))]).collect(), least, most }
    }

    /// Each value occurs at most once, and exactly once if there are no more values than items.
    fn each_once(model: &FlatModel, items: &[View], except: Option<i64>) -> Vec<(Aspect, Self)> {
        let takers = takers(model, items).unwrap_or_default();
        let least = (except.is_none() && takers.len() <= items.len()).then_some(1);
        let values = takers.into_iter().filter(|taker| Some(taker.0) != except);
        values.map(|(value, lits)| (Aspect::Value(value), Self::count(&lits, least, Some(1)))).collect()
    }
}

/// For each value that some item can have, the literals that give it to one.
fn takers(model: &FlatModel, items: &[View]) -> Option<BTreeMap<i64, Vec<Lit>>> {
    if items.iter().map(|item| model.domain(item.var).size()).sum::<u128>() > MOST_VALUES {
        return None;
    }
    let mut takers = BTreeMap::<_, Vec<_>>::new();
    for item in items {
        for value in model.domain(item.var).values() {
            takers.entry(item.at(value)).or_default().push(Lit::equals(item.var, value));
        }
    }
    Some(takers)
}

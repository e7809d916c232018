//! The bound of Held and Karp (1971), when the objective adds up a cost for each arc of a circuit.
//!
//! A circuit is a spanning tree of the places but the first, with two edges to the first: a 1-tree. Tolls for leaving
//! and for entering each place change every circuit's cost alike, and are tuned until the cheapest 1-tree looks most
//! like a circuit. An arc that would make it too dear is removed (Benchimol et al. 2012).

use bezzel_model::flat::{Constraint, Lit, Objective, Relation, VarId, View};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{cost_sign, tour_search};
use crate::core::builder::Subscriptions;
use crate::core::inequality::Inequality;
use crate::core::propagator::{Priority, Propagator};
use crate::core::store::{Domains, Pruned, Store, event};
use crate::facts::Facts;
use crate::tuning;

const MOST_PLACES: usize = tuning::LONG_LIST / 2;
const LARGEST_COST: i128 = 1 << 36;
/// Costs are multiplied by this, so that whole tolls are fine enough.
const SCALE: i64 = 256;
/// The cost of a missing arc, and the key of a fixed one.
pub(crate) const MISSING: i64 = 1 << 53;
const FORCED: i64 = -MISSING;

/// The bound, if an equation for the objective holds a function of the successor of most places of a circuit.
pub(crate) fn recognise(model: &Facts<'_>, objective: Objective) -> Option<Tour> {
    let next = model.constraints.iter().find_map(|constraint| match constraint {
        Constraint::Circuit { next } if (3..=MOST_PLACES).contains(&next.len()) => Some(next),
        _ => None,
    })?;
    let roots = model.roots()?;
    // An arc has one cost only if the successor tells its root's value.
    let root_of = |var: VarId| roots.root(var).filter(|_| roots.options(var).map(|option| option.1).all_unique());
    let places: FxHashMap<VarId, usize> =
        next.iter().zip(0..).filter_map(|(item, place)| Some((root_of(item.var)?, place))).collect();
    model.around(objective.value.var).find_map(|(_, constraint)| {
        let Constraint::Linear { terms, relation, constant, when: None } = constraint else { return None };
        let own = terms.iter().find(|term| term.1 == objective.value.var)?.0;
        // Turned so that dear arcs make the objective worse.
        let sign = i128::from(-own.signum() * cost_sign(objective));
        let (mut costs, mut rest) = (vec![0i128; next.len() * next.len()], Vec::new());
        for &(factor, var) in terms {
            let factor = sign * i128::from(factor);
            let Some(&from) = roots.root(var).filter(|_| var != objective.value.var).and_then(|root| places.get(&root))
            else {
                rest.push((var, factor));
                continue;
            };
            for (option, output) in roots.options(var) {
                let input = roots.value(next[from].var, option);
                if let Some(to) = usize::try_from(next[from].at(input)).ok().filter(|&to| to < next.len() && to != from)
                {
                    let cost = &mut costs[from * next.len() + to];
                    *cost = cost.saturating_add(factor * i128::from(output));
                }
            }
        }
        let is_bounded = *relation == Relation::Eq || (*relation == Relation::Le && sign > 0);
        let fits = is_bounded
            && 2 * (terms.len() - rest.len()) >= next.len()
            && costs.iter().all(|cost| cost.abs() < LARGEST_COST);
        fits.then(|| Tour {
            next: next.clone(),
            costs: costs.iter().map(|&cost| cost as i64 * SCALE).collect(),
            rest: Inequality { terms: rest, limit: sign * constant, conditions: Vec::new() },
            tolls: vec![[0; 2]; next.len()],
            ..Tour::default()
        })
    })
}

#[derive(Clone, Default)]
pub(crate) struct Tour {
    next: Vec<View>,
    costs: Vec<i64>,
    /// What the other terms would be kept to if the arcs were free.
    rest: Inequality,
    /// For leaving and for entering each place. They are kept between runs, as a guess.
    tolls: Vec<[i64; 2]>,
    /// The costs of the arcs that are left, and each place's fixed successor.
    arcs: Vec<i64>,
    fixed: Vec<Option<usize>>,
    /// The last 1-tree: each edge with its key, in the order of Prim's algorithm, and then the two to place 0.
    edges: Vec<(usize, usize, i64)>,
    /// Twice the number of its arcs that leave and enter each place, less 2.
    excess: Vec<[i64; 2]>,
    /// The successors in a good circuit, and its cost.
    guess: Option<(Vec<usize>, i64)>,
}

impl Tour {
    #[inline]
    fn tolled(&self, from: usize, to: usize) -> i64 {
        self.arcs[from * self.next.len() + to] + self.tolls[from][0] + self.tolls[to][1]
    }

    #[inline]
    fn key(&self, a: usize, b: usize) -> i64 {
        if self.fixed[a] == Some(b) || self.fixed[b] == Some(a) {
            FORCED
        } else {
            self.tolled(a, b).min(self.tolled(b, a))
        }
    }

    /// Finds the cheapest 1-tree, and returns the bound that it gives.
    fn span(&mut self) -> i64 {
        let count = self.next.len();
        let mut edges = std::mem::take(&mut self.edges);
        edges.clear();
        edges.extend((2..count).map(|place| (1, place, i64::MAX)));
        let mut last = 1;
        for done in 0..edges.len() {
            let mut best = (i64::MAX, done);
            for (place, edge) in edges.iter_mut().enumerate().skip(done) {
                let key = self.key(last, edge.1);
                *edge = if key < edge.2 { (last, edge.1, key) } else { *edge };
                best = if edge.2 < best.0 { (edge.2, place) } else { best };
            }
            edges.swap(done, best.1);
            last = edges[done].1;
        }
        edges.extend((1..count).map(|place| (0, place, self.key(0, place))).k_smallest_by_key(2, |edge| edge.2));

        self.excess.clear();
        self.excess.resize(count, [-2; 2]);
        let mut bound = -self.tolls.iter().flatten().sum::<i64>();
        for &(a, b, _) in &edges {
            let (there, back) = (self.tolled(a, b), self.tolled(b, a));
            bound += there.min(back);
            let halves = 1 + (back - there).signum();
            for (from, to, halves) in [(a, b, halves), (b, a, 2 - halves)] {
                self.excess[from][0] += halves;
                self.excess[to][1] += halves;
            }
        }
        self.edges = edges;
        bound
    }

    /// Tunes the tolls by subgradient steps towards `target`, and returns the best bound, whose 1-tree it leaves.
    fn ascend(&mut self, target: i64, allowance: i64, rounds: usize, store: &mut Store) -> i64 {
        let (mut best, mut best_tolls) = (i64::MIN, self.tolls.clone());
        let (mut pace, mut stalls) = (1.5, 0);
        for _ in 0..rounds {
            store.spend(self.costs.len());
            let bound = self.span();
            if bound > best {
                (best, stalls) = (bound, 0);
                best_tolls.clone_from(&self.tolls);
            } else if stalls * 12 > rounds {
                (pace, stalls) = (pace * 0.6, 0);
            } else {
                stalls += 1;
            }
            let norm: i64 = self.excess.iter().flatten().map(|excess| excess * excess).sum();
            if norm == 0 || bound > allowance || bound > MISSING / 2 {
                return bound;
            }
            let step = pace * 2.0 * (target - bound).max(SCALE) as f64 / norm as f64;
            for (toll, excess) in self.tolls.iter_mut().flatten().zip(self.excess.iter().flatten()) {
                *toll = (*toll + (step * *excess as f64).clamp(-1e15, 1e15) as i64).clamp(-MISSING >> 7, MISSING >> 7);
            }
        }
        self.tolls = best_tolls;
        self.span()
    }

    /// The arcs that would add more than `room` to the 1-tree, in place of the dearest edge that they could replace.
    fn dear_arcs(&self, room: i64) -> Vec<(usize, usize)> {
        let count = self.next.len();
        let (tree, ends) = self.edges.split_at(count - 2);
        let mut dearest = vec![FORCED; count * count];
        for (done, &(parent, place, key)) in tree.iter().enumerate() {
            for other in tree[..done].iter().map(|edge| edge.1).chain([1]) {
                let on_path = dearest[other * count + parent].max(key);
                (dearest[other * count + place], dearest[place * count + other]) = (on_path, on_path);
            }
        }
        let replaced =
            |from: usize, to: usize| if from == 0 || to == 0 { ends[1].2 } else { dearest[from * count + to] };
        let open = (0..count).filter(|&from| self.fixed[from].is_none()).cartesian_product(0..count);
        open.filter(|&(from, to)| {
            self.arcs[from * count + to] < MISSING && self.tolled(from, to) - replaced(from, to) > room
        })
        .collect()
    }

    /// The greatest cost that the other terms allow the arcs, scaled.
    fn allowance(&self, store: &Store) -> i64 {
        self.rest.slack(store).saturating_mul(SCALE.into()).clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }
}

impl Propagator for Tour {
    fn subscribe(&self, subscriptions: &mut Subscriptions<'_>) {
        subscriptions.ignore_own_changes();
        subscriptions.wake_on_all(&self.next, event::CHANGE);
        for &(var, factor) in &self.rest.terms {
            subscriptions.wake(var, if factor > 0 { event::LOWER } else { event::UPPER });
        }
    }

    fn priority(&self) -> Priority {
        Priority::Optional
    }

    fn propagate(&mut self, store: &mut Store) -> Pruned {
        let count = self.next.len();
        self.arcs.clear();
        self.arcs.resize(count * count, MISSING);
        self.fixed.clear();
        for (from, &item) in self.next.iter().enumerate() {
            for arc in store.values(item.var).map(|value| from * count + item.at(value) as usize) {
                self.arcs[arc] = self.costs[arc];
            }
            self.fixed.push(store.value(item).map(|to| to as usize));
        }
        let is_first = self.guess.is_none();
        let guessed = self.guess.get_or_insert_with(|| tour_search::good_tour(&self.arcs, count, store)).1;
        let allowance = self.allowance(store);
        if guessed <= allowance && store.depth() > 0 && self.advise_guess(store).is_some() {
            return Ok(());
        }
        let rounds =
            if is_first || store.depth() == 0 { (150 + 2 * count).min((1 << 24) / self.costs.len()) } else { 24 };
        let bound = self.ascend(allowance.saturating_add(SCALE).min(guessed), allowance, rounds, store);

        let mut rest = self.rest.clone();
        rest.limit += i128::from((-bound).div_euclid(SCALE));
        if store.keeps_reasons() {
            self.next.iter().for_each(|item| store.past(store.log().len()).describe(item.var, &mut rest.conditions));
        }
        rest.enforce(store)?;
        let why = store.because(|past, reason| {
            reason.extend(&rest.conditions);
            reason.extend(rest.terms.iter().map(|&(var, factor)| past.bound_lit(var, factor > 0)));
        });
        let dear = self.dear_arcs(allowance.saturating_sub(bound));
        dear.into_iter().try_for_each(|(from, to)| store.exclude(self.next[from], to as i64, why))
    }

    /// Follows the good circuit while that is wanted, and then the 1-tree.
    fn advise(&mut self, store: &Store) -> Option<Lit> {
        if self.guess.as_ref()?.1 <= self.allowance(store)
            && let Some(lit) = self.advise_guess(store)
        {
            return Some(lit);
        }
        let arcs = self.edges.iter().flat_map(|&(a, b, _)| [(a, b), (b, a)]);
        let open =
            arcs.filter(|&(from, to)| !store.is_fixed(self.next[from].var) && store.has(self.next[from], to as i64));
        let merit = |&(from, to): &(usize, usize)| {
            let crowding = |place: usize| self.excess[place][0] + self.excess[place][1];
            (
                self.tolled(from, to) <= self.tolled(to, from),
                crowding(from).max(crowding(to)),
                self.arcs[from * self.next.len() + to],
            )
        };
        open.max_by_key(merit).map(|(from, to)| self.next[from].equals(to as i64))
    }
}

impl Tour {
    /// An open arc of the good circuit, if all of that is still possible.
    fn advise_guess(&self, store: &Store) -> Option<Lit> {
        let mut arcs = self.next.iter().zip(&self.guess.as_ref()?.0).map(|(item, &to)| item.equals(to as i64));
        if arcs.clone().any(|arc| store.is_false(arc)) { None } else { arcs.find(|&arc| !store.is_true(arc)) }
    }
}

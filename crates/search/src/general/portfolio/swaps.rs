//! Local search for a permutation under sums, such as a magic square. It can find a solution, but hardly refute.
//!
//! A variable of a broken sum exchanges its value with whichever other helps most. A sum that stays broken gains
//! weight (Morris 1993). The solver confirms each assignment that breaks no sum.

use bezzel_model::Domain;
use bezzel_model::engine::{Stats, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Lit, Relation, VarId};
use fastrand::Rng;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::strategy::{Prospect, Strategy};
use crate::general::solver::Solver;
use crate::general::tree::Visit;

/// Fewer variables are searched through sooner.
const FEWEST_VARS: usize = 40;
/// Values, factors and constants are below this, so that no weighted error leaves 64 bits.
const LARGEST: u64 = 1 << 20;
const HEAVIEST: i64 = 1 << 8;
const MOST_TERMS: usize = 1 << 12;

#[derive(Clone)]
struct Sum {
    /// The places of its variables.
    members: Vec<usize>,
    relation: Relation,
    /// The sum less its constant.
    excess: i64,
    weight: i64,
}

impl Sum {
    #[inline]
    fn error(&self, change: i64) -> i64 {
        match self.relation {
            Relation::Eq => (self.excess + change).abs(),
            Relation::Le => (self.excess + change).max(0),
            Relation::Ne => (self.excess + change == 0).into(),
        }
    }

    #[inline]
    fn worsening(&self, change: i64) -> i64 {
        self.weight.saturating_mul(self.error(change) - self.error(0))
    }
}

/// Open variables that take the `values` in some order, and the sums over them.
#[derive(Clone)]
pub(super) struct Permutation {
    vars: Vec<VarId>,
    values: Vec<i64>,
    sums: Vec<Sum>,
    /// For each variable, its sums with its factor in each.
    terms: Vec<Vec<(usize, i64)>>,
}

impl Permutation {
    /// The permutation that is all of a model but for some clauses, if there is one.
    pub fn recognise(model: &FlatModel) -> Option<Self> {
        let is_different = |constraint: &&Constraint| matches!(constraint, Constraint::AllDifferent { .. });
        let Ok(Constraint::AllDifferent { items, except: None }) =
            model.constraints.iter().filter(is_different).exactly_one()
        else {
            return None;
        };
        let fixed = |var: VarId| model.domain(var).fixed();
        let vars = model.vars().filter(|&var| fixed(var).is_none()).collect_vec();
        let open = items.iter().filter(|item| fixed(item.var).is_none()).copied().sorted_unstable();
        if vars.len() < FEWEST_VARS || !open.eq(vars.iter().map(|&var| var.into())) {
            return None;
        }
        let taken: Domain = items.iter().filter_map(|item| Some(item.at(fixed(item.var)?))).collect();
        let free = model.domain(vars[0]).intersect(&taken.complement());
        if free.size() != vars.len() as u128
            || free.min().unsigned_abs().max(free.max().unsigned_abs()) >= LARGEST
            || !vars.iter().all(|&var| model.domain(var).includes(&free))
        {
            return None;
        }
        let places: FxHashMap<VarId, usize> = vars.iter().copied().zip(0..).collect();
        let (values, terms) = (free.values().collect(), vec![Vec::new(); vars.len()]);
        let mut permutation = Self { vars, values, sums: Vec::new(), terms };
        for constraint in &model.constraints {
            match constraint {
                Constraint::Linear { terms, relation, constant, when: None } if terms.len() <= MOST_TERMS => {
                    let (mut members, mut excess) = (Vec::new(), -i128::from(i32::try_from(*constant).ok()?));
                    for &(factor, var) in terms {
                        let place = places.get(&var).copied();
                        let value = place.map_or(model.domain(var).min(), |place| permutation.values[place]);
                        (factor.unsigned_abs().max(value.unsigned_abs()) < LARGEST).then_some(())?;
                        excess += i128::from(factor * value);
                        place.inspect(|&place| permutation.terms[place].push((permutation.sums.len(), factor)));
                        members.extend(place);
                    }
                    members.first()?;
                    permutation.sums.push(Sum { members, relation: *relation, excess: excess as i64, weight: 1 });
                }
                Constraint::AllDifferent { .. } | Constraint::Clause(_) => {}
                _ => return None,
            }
        }
        (!permutation.sums.is_empty()).then_some(permutation)
    }

    fn swap(&mut self, a: usize, b: usize) {
        let gain = self.values[b] - self.values[a];
        self.terms[a].iter().for_each(|&(sum, factor)| self.sums[sum].excess += factor * gain);
        self.terms[b].iter().for_each(|&(sum, factor)| self.sums[sum].excess -= factor * gain);
        self.values.swap(a, b);
    }

    /// How much a swap adds to the weighted errors.
    #[inline]
    fn worsening(&self, a: usize, b: usize) -> i64 {
        let gain = self.values[b] - self.values[a];
        let factor_in =
            |place: usize, sum: usize| self.terms[place].iter().find(|term| term.0 == sum).map(|term| term.1);
        let own = self.terms[a].iter().map(|&(sum, factor)| (sum, factor - factor_in(b, sum).unwrap_or(0)));
        let others =
            self.terms[b].iter().filter(|term| factor_in(a, term.0).is_none()).map(|&(sum, factor)| (sum, -factor));
        own.chain(others).fold(0, |total, (sum, factor)| total.saturating_add(self.sums[sum].worsening(factor * gain)))
    }
}

pub(super) struct Swaps {
    solver: Solver,
    permutation: Permutation,
    random: Rng,
    /// The moves since the last that helped.
    idle: usize,
    moves: u64,
}

impl Swaps {
    pub fn new(solver: Solver, permutation: Permutation, seed: u64) -> Self {
        let mut swaps = Self { solver, permutation, random: Rng::with_seed(seed), idle: 0, moves: 0 };
        swaps.shake(4 * swaps.permutation.vars.len());
        swaps
    }

    fn below(&mut self, end: usize) -> usize {
        self.random.u64(..end as u64) as usize
    }

    fn shake(&mut self, swaps: usize) {
        for _ in 0..swaps {
            let [a, b] = [(); 2].map(|()| self.below(self.permutation.vars.len()));
            self.permutation.swap(a, b);
        }
    }

    /// Makes the best swap for one variable of a broken sum, unless it does harm.
    fn repair(&mut self, broken: &[usize]) {
        let drawn = [(); 2].map(|()| broken[self.below(broken.len())]);
        let sum =
            drawn[usize::from(self.permutation.sums[drawn[1]].error(0) > self.permutation.sums[drawn[0]].error(0))];
        let (members, count) = (self.permutation.sums[sum].members.len(), self.permutation.vars.len());
        let (member, first) = (self.below(members), self.below(count));
        let a = self.permutation.sums[sum].members[member];
        let others = (first..count).chain(0..first).filter(|&b| b != a);
        let (worsening, b) =
            others.map(|b| (self.permutation.worsening(a, b), b)).min_by_key(|swap| swap.0).expect("it has many");
        let terms = self.permutation.terms[a].len();
        self.solver.store.spend(count * (terms + terms * terms / 4));
        if worsening <= 0 {
            self.permutation.swap(a, b);
        }
        self.idle = if worsening < 0 { 0 } else { self.idle + 1 };
        if self.idle > members {
            self.idle = 0;
            self.permutation.sums[sum].weight += 1;
            if self.permutation.sums[sum].weight > HEAVIEST {
                self.permutation.sums.iter_mut().for_each(|sum| sum.weight = 1);
                self.shake(count / 4);
            }
        }
    }

    /// Whether the solver takes the assignment, which it then holds.
    fn confirm(&mut self) -> Result<bool, Stopped> {
        self.solver.store.open_level();
        for (&var, &value) in self.permutation.vars.iter().zip(&self.permutation.values) {
            self.solver.assume(Lit::equals(var, value));
        }
        self.solver.propagate()
    }
}

impl Strategy for Swaps {
    fn solver(&self) -> &Solver {
        &self.solver
    }

    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        let mut broken = Vec::new();
        self.solver.backtrack(0);
        if !self.solver.propagate()? {
            return Ok(Visit::Exhausted);
        }
        while self.solver.store.work < until {
            self.solver.stop.check()?;
            self.solver.store.spend(self.permutation.sums.len());
            self.moves += 1;
            broken.clear();
            broken.extend(self.permutation.sums.iter().positions(|sum| sum.error(0) > 0));
            if !broken.is_empty() {
                self.repair(&broken);
            } else if self.confirm()? {
                return Ok(Visit::Solution);
            } else {
                self.solver.backtrack(0);
                self.shake(4);
            }
        }
        Ok(Visit::Paused)
    }

    fn demand(&mut self, _: Lit, _: &[i64]) {
        unreachable!("it takes no part in optimising");
    }

    fn failures(&self) -> u64 {
        self.moves
    }

    fn prospect(&mut self) -> Prospect {
        Prospect::Fair
    }

    fn report(&mut self, stats: &mut Stats) {
        stats.add("nodes", self.moves);
    }
}

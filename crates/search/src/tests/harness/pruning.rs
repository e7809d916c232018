//! Prunes at random, undoes at random, and checks each fixpoint and each reason against the list of solutions.

use bezzel_model::flat::{FlatModel, Lit, Test, VarId};
use fastrand::Rng;
use itertools::Itertools;

use crate::core::builder::Purpose;
use crate::core::solver::Solver;
use crate::core::store::{Domains, Source};
use crate::propagators::relaxations::Bound;
use crate::propagators::setup;

const STEPS: usize = 60;

pub(crate) fn check(model: &FlatModel, solutions: &[Vec<i64>], random: &mut Rng) {
    let facts = &super::facts(model);
    let bound = Bound::recognise(facts, model.objective);
    // Tracing gives reasons for all that listing does, and learning adds variables and propagators of its own.
    for purpose in [Purpose::Enumerate, Purpose::Trace, Purpose::Learn] {
        let solver = setup::solver(facts, purpose, bound.as_ref()).unwrap();
        Walk { model, solutions, solver, explains: purpose != Purpose::Enumerate, choices: Vec::new() }.run(random);
    }
}

struct Walk<'a> {
    model: &'a FlatModel,
    solutions: &'a [Vec<i64>],
    solver: Solver,
    explains: bool,
    choices: Vec<Lit>,
}

impl Walk<'_> {
    fn run(&mut self, random: &mut Rng) {
        let mut snapshots = Vec::new();
        for _ in 0..STEPS {
            let logged = self.solver.store.log().len();
            if !snapshots.is_empty() {
                let lit = self.random_choice(random);
                self.choices.push(lit);
                self.solver.decide(lit);
            }
            let is_alive = self.solver.propagate().unwrap();
            if self.explains && !self.choices.is_empty() {
                self.check_reasons(logged, is_alive);
            }
            self.check_node(is_alive);
            let is_open = is_alive && self.model.vars().any(|var| !self.solver.store.is_fixed(var));
            if is_open && (snapshots.is_empty() || random.u32(..6) > 0) {
                snapshots.push(self.domains());
                continue;
            }
            if snapshots.is_empty() {
                return;
            }
            let depth = random.usize(..snapshots.len());
            snapshots.truncate(depth + 1);
            self.choices.truncate(depth);
            self.solver.backtrack(depth);
            assert_eq!(self.domains(), snapshots[depth], "undoing went wrong in {}", self.context());
        }
    }

    fn context(&self) -> String {
        format!("{:?}\nafter {:?}", self.model, self.choices)
    }

    fn domains(&self) -> Vec<Vec<i64>> {
        self.model.vars().map(|var| self.solver.store.values(var).collect()).collect()
    }

    fn random_choice(&self, random: &mut Rng) -> Lit {
        let store = &self.solver.store;
        let var = random.choice(self.model.vars().filter(|&var| !store.is_fixed(var)).collect_vec()).unwrap();
        let test = random.choice([Test::Eq, Test::Ne, Test::Le, Test::Gt]).unwrap();
        let values = store.values(var).filter(|&value| matches!(test, Test::Eq | Test::Ne) || value < store.hi(var));
        Lit { var, test, value: random.choice(values.collect_vec()).unwrap() }
    }

    /// No solution was lost, a full assignment is a solution, and nothing that must run has more to do.
    fn check_node(&self, is_alive: bool) {
        let store = &self.solver.store;
        for solution in self.solutions.iter().filter(|solution| self.choices.iter().all(|lit| lit.holds(solution))) {
            let is_kept = is_alive && self.model.vars().all(|var| store.contains(var, solution[var.index()]));
            assert!(is_kept, "{solution:?} was lost in {}", self.context());
        }
        if !is_alive {
            return;
        }
        if store.vars().all(|var| store.is_fixed(var)) {
            let values = self.model.vars().map(|var| store.lo(var)).collect_vec();
            assert!(self.model.holds(&values), "{values:?} was accepted in {}", self.context());
        }
        let mut again = self.solver.clone();
        again.store.touch_all();
        again.rest_optional_propagators();
        let is_fixpoint = again.propagate().unwrap() && again.store.changes == store.changes;
        assert!(is_fixpoint, "propagation ended early in {}", self.context());
    }

    fn check_reasons(&mut self, logged: usize, is_alive: bool) {
        let end = self.solver.store.log().len();
        for place in logged..end {
            let entry = self.solver.store.log()[place];
            let loosest = match entry.lit.test {
                Test::Le => Lit { value: entry.hi - 1, ..entry.lit },
                Test::Gt => Lit { value: entry.lo, ..entry.lit },
                Test::Eq | Test::Ne => entry.lit,
            };
            for lit in [entry.lit, loosest].into_iter().filter(|_| entry.cause.source != Source::DECISION) {
                let mut reason = Vec::new();
                self.solver.explain(Some(lit), entry.cause, place, &mut reason);
                self.check_reason(&reason, Some(lit), place);
            }
        }
        if !is_alive {
            let ((lit, cause), mut reason) = (self.solver.store.failure(), Vec::new());
            self.solver.explain(lit, cause, end, &mut reason);
            self.check_reason(&reason, lit, end);
        }
    }

    /// The reason held before the entry at `place`, and every solution in which it holds has `lit`.
    fn check_reason(&self, reason: &[Lit], lit: Option<Lit>, place: usize) {
        let store = &self.solver.store;
        let held = |&cause: &Lit| store.is_true(cause) && store.entry_of(cause).is_none_or(|entry| entry < place);
        assert!(reason.iter().all(held), "{reason:?} did not hold before {lit:?} in {}", self.context());
        let is_declared = |var: VarId| var.index() < self.model.variables.len();
        if reason.iter().chain(&lit).all(|lit| is_declared(lit.var)) {
            for solution in self.solutions.iter().filter(|solution| reason.iter().all(|cause| cause.holds(solution))) {
                let follows = lit.is_some_and(|lit| lit.holds(solution));
                assert!(follows, "{solution:?} shows that {reason:?} is no reason for {lit:?} in {}", self.context());
            }
        }
    }
}

//! Depth-first search that can pause: each choice is tried, and then its negation.

use bezzel_model::engine::{Stats, Stopped};
use bezzel_model::flat::Lit;

use super::branch::{Brancher, Choice};
use super::solver::Solver;
use super::store::Domains;

/// Why the search returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Visit {
    /// All variables are fixed.
    Solution,
    /// The node is lighter than `Tree::lightest`, and will be left unexplored.
    Cut,
    /// The work reached its limit.
    Paused,
    /// Nothing is left.
    Exhausted,
}

/// A subtree: the literals that lead to it, and its part of all assignments.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub path: Vec<Lit>,
    pub weight: f64,
}

impl Node {
    pub const ROOT: Self = Self { path: Vec::new(), weight: 1.0 };
}

/// Takes a solution, or fails to end the search.
pub(super) type Emit<'a> = &'a mut dyn FnMut(&[i64]) -> Result<(), Stopped>;

#[derive(Clone, Copy)]
struct Step {
    lit: Lit,
    /// The store's depth before the step.
    depth: usize,
    /// The weight of the negation, if that is still to be tried.
    other: Option<f64>,
    completes: bool,
}

#[derive(Clone)]
pub(super) struct Tree {
    pub solver: Solver,
    pub brancher: Brancher,
    /// Holds in every node from now on.
    pub demand: Option<Lit>,
    /// Lighter nodes are cut.
    pub lightest: f64,
    pub failures: u64,
    nodes: u64,
    steps: Vec<Step>,
    weight: f64,
    /// Whether the present node is done with.
    spent: bool,
}

impl Tree {
    pub fn new(solver: Solver, brancher: Brancher) -> Self {
        let steps = Vec::new();
        Self { solver, brancher, demand: None, lightest: 0.0, failures: 0, nodes: 0, steps, weight: 1.0, spent: false }
    }

    /// Goes back to the root, which keeps what was refuted there.
    pub fn restart(&mut self) {
        self.solver.backtrack(0);
        self.steps.clear();
        (self.weight, self.spent) = (1.0, false);
    }

    /// Goes back to the root and propagates the demand there, and says whether a solution is still possible.
    pub fn settle_root(&mut self) -> Result<bool, Stopped> {
        self.restart();
        self.demand.inspect(|&demand| self.solver.assume(demand));
        self.solver.propagate()
    }

    /// From now on, wants only solutions in which `lit` holds, and prefers the values of `best`.
    pub fn demand(&mut self, lit: Lit, best: &[i64]) {
        self.demand = Some(lit);
        self.brancher.imitate(best, &self.solver);
    }

    /// Begins the search of a subtree, which leaves the root as it is.
    pub fn enter(&mut self, node: &Node) {
        self.restart();
        self.solver.store.open_level();
        for &lit in &node.path {
            self.solver.assume(lit);
            self.steps.push(Step { lit, depth: 1, other: None, completes: false });
        }
        self.weight = node.weight;
    }

    /// Searches on, at most until the store's work reaches `until` or the failures `most_failures`.
    pub fn advance(&mut self, until: u64, most_failures: u64) -> Result<Visit, Stopped> {
        loop {
            if self.spent && !self.retreat() {
                return Ok(Visit::Exhausted);
            }
            if self.solver.store.work >= until || self.failures >= most_failures {
                return Ok(Visit::Paused);
            }
            self.nodes += 1;
            self.demand.inspect(|&demand| self.solver.assume(demand));
            if !self.solver.propagate()? {
                self.failures += 1;
                self.brancher.blame(&self.solver);
                self.spent = true;
                continue;
            }
            let advice = self.solver.advice().map(|lit| Choice { lit, share: 0.5, completes: false });
            let Some(choice) = advice.or_else(|| self.brancher.choose(&mut self.solver.store)) else {
                while self.steps.pop_if(|step| step.completes).is_some() {}
                self.spent = true;
                return Ok(Visit::Solution);
            };
            if self.lightest > 0.0 && (self.weight < self.lightest || choice.completes) {
                self.spent = true;
                return Ok(Visit::Cut);
            }
            let (depth, other) = (self.solver.store.depth(), Some(self.weight * (1.0 - choice.share)));
            self.steps.push(Step { lit: choice.lit, depth, other, completes: choice.completes });
            self.weight *= choice.share;
            self.solver.decide(choice.lit);
        }
    }

    /// Emits the first `width` values of each solution for so much `work`, and says whether all are done.
    pub fn emit_solutions(&mut self, work: u64, width: usize, emit: Emit<'_>) -> Result<bool, Stopped> {
        let (until, mut values) = (self.solver.store.work + work, Vec::new());
        loop {
            match self.advance(until, u64::MAX)? {
                Visit::Solution => {
                    self.solver.read_solution(width, &mut values);
                    emit(&values)?;
                }
                visit => return Ok(visit == Visit::Exhausted),
            }
        }
    }

    /// Moves to the deepest negation that is still to be tried, if there is one.
    #[inline]
    fn retreat(&mut self) -> bool {
        while self.steps.pop_if(|step| step.other.is_none()).is_some() {}
        let Some(step) = self.steps.last_mut() else { return false };
        (step.lit, self.weight, self.spent) = (!step.lit, step.other.take().unwrap_or_default(), false);
        self.solver.backtrack(step.depth);
        self.solver.assume(step.lit);
        self.brancher.refuted = Some(step.lit.var);
        true
    }

    /// The node that was just cut, or the solution that was just found.
    pub fn node(&self) -> Node {
        let store = &self.solver.store;
        let shortened =
            |step: &Step| if store.is_fixed(step.lit.var) { store.value_lit(step.lit.var) } else { step.lit };
        let mut path: Vec<Lit> = self.steps.iter().map(shortened).collect();
        path.dedup();
        Node { path, weight: self.weight }
    }

    /// Gives up the `most` shallowest subtrees that are still to be searched, and returns them in the search's order.
    pub fn hand_over(&mut self, most: usize) -> Vec<Node> {
        let mut nodes = Vec::new();
        for place in 0..self.steps.len() {
            if let Some(weight) = self.steps[place].other.filter(|_| nodes.len() < most && !self.steps[place].completes)
            {
                self.steps[place].other = None;
                let path = self.steps[..place].iter().map(|step| step.lit).chain([!self.steps[place].lit]);
                nodes.push(Node { path: path.collect(), weight });
            }
        }
        nodes.reverse();
        nodes
    }

    /// All subtrees that are still to be searched, in the search's order.
    pub fn into_rest(mut self) -> Vec<Node> {
        // A search that is completing a solution has not counted it yet, unless no way to complete it is left.
        let is_open = !self.spent || self.steps.iter().any(|step| step.completes && step.other.is_some());
        let path = self.steps.iter().filter(|step| !step.completes).map(|step| step.lit).collect();
        let here = is_open.then_some(Node { path, weight: self.weight });
        here.into_iter().chain(self.hand_over(usize::MAX)).collect()
    }

    /// The part of all assignments that is still to be searched.
    pub fn weight_left(&self) -> f64 {
        self.steps.iter().filter_map(|step| step.other).sum::<f64>() + if self.spent { 0.0 } else { self.weight }
    }

    /// Moves the counters into `stats`.
    pub fn report(&mut self, stats: &mut Stats) {
        stats.add("nodes", std::mem::take(&mut self.nodes));
        stats.add("failures", std::mem::take(&mut self.failures));
    }
}

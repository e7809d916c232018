//! Finds one solution, or the best, with several strategies that take turns.
//!
//! In each round, each strategy gets a fixed amount of work and sees only what was known when the round began. Their
//! findings are then read in a fixed order. So a round may run on one thread or several, with the same result.

mod permutation;
mod policy;
pub(super) mod strategy;
mod swaps;

use bezzel_model::engine::{Outcome, Settings, Sink, Stopped};
use bezzel_model::flat::{FlatModel, Lit, Objective, Sense, ValueOrder};

use self::permutation::Permutation;
pub(super) use self::policy::{Kind, Traits, can_learn};
use self::strategy::{Dives, Prospect, Strategy, Systematic};
use self::swaps::Swaps;
use super::bounding::{Bound, Weighing};
use super::branch::{Brancher, Value};
use super::builder::Purpose;
use super::learning::Learner;
use super::store::{Domains, Store};
use super::tree::{Node, Tree, Visit};
use super::{METHOD, setup};

/// The work of the first round, which grows up to that of the longest.
const FIRST_ROUND: u64 = 1 << 18;
const LONGEST_ROUND: u64 = 1 << 24;
/// Shorter rounds are not worth a thread.
const PARALLEL_ROUND: u64 = 1 << 20;
/// One part in so many of a round's work is added to refute by weights what is still wanted.
const WEIGHING_PART: u64 = 16;
/// What the first schedule may take.
const DISPATCH_WORK: u64 = 1 << 30;
const DISPATCH_FAILURES: u64 = 64;
/// The failures that completing a warm start may take.
const WARM_START_FAILURES: u64 = 1 << 12;

/// A solution, with the derived variables too.
#[derive(Clone)]
struct Found {
    values: Vec<i64>,
    cost: i128,
}

/// What one strategy achieved in one round.
#[derive(Default)]
struct Turn {
    found: Option<Found>,
    /// No solution that was still wanted costs less.
    floor: Option<i128>,
    exhausted: bool,
}

struct Member {
    kind: Kind,
    /// Built on its first turn.
    strategy: Option<Box<dyn Strategy>>,
    /// The cost that it knows it must beat.
    ceiling: Option<i128>,
    usual_share: u64,
    prospect: Prospect,
    /// Its work in this round.
    ration: u64,
    turn: Turn,
}

struct Task<'a> {
    model: &'a FlatModel,
    objective: Option<Objective>,
    bound: Option<Bound>,
    permutation: Option<Permutation>,
    settings: &'a Settings,
}

impl Task<'_> {
    /// The objective's value as something to minimise, or the reverse.
    fn oriented(&self, value: i128) -> i128 {
        if self.objective.is_some_and(|objective| objective.sense == Sense::Maximize) { -value } else { value }
    }

    /// What a solution must meet to beat `best`, if there is an objective.
    fn improvement(&self, best: &Found) -> Option<Lit> {
        Some(self.objective?.better_than(self.oriented(best.cost) as i64))
    }

    /// The store's solution.
    fn found(&self, store: &Store) -> Found {
        let cost = self.objective.map_or(0, |objective| self.oriented(store.min(objective.value)));
        Found { values: self.model.vars().map(|var| store.lo(var)).collect(), cost }
    }

    /// A solution that has all values of the warm start, if there is one and it is soon found.
    fn warm_start(&self) -> Result<Option<Found>, Stopped> {
        let model = self.model;
        if model.hints.warm_start.is_empty() {
            return Ok(None);
        }
        let mut solver = setup::solver(model, Purpose::Dive, None, &self.settings.stop)?;
        let mut brancher = Brancher::for_finding(model, true, Value::Phase, &mut solver, self.settings.seed);
        self.objective.inspect(|&objective| setup::favour_objective(model, objective, &mut brancher.phases));
        let mut tree = Tree::new(solver, brancher);
        let path = model.hints.warm_start.iter().map(|choice| Lit::equals(choice.var, choice.value)).collect();
        tree.enter(&Node { path, weight: 1.0 });
        let visit = tree.advance(DISPATCH_WORK, WARM_START_FAILURES)?;
        Ok((visit == Visit::Solution).then(|| self.found(&tree.solver.store)))
    }

    /// A schedule that leaves nothing idle. The strategies would start from one that does a task at a time.
    fn dispatch(&self) -> Result<Option<Found>, Stopped> {
        let Some(objective) = self.objective.filter(|_| policy::dispatches(self.model)) else { return Ok(None) };
        let mut solver = setup::solver(self.model, Purpose::Enumerate, None, &self.settings.stop)?;
        let mut brancher = Brancher::for_dispatching(self.model, &mut solver.store);
        setup::favour_objective(self.model, objective, &mut brancher.phases);
        let mut tree = Tree::new(solver, brancher);
        let visit = tree.advance(DISPATCH_WORK, DISPATCH_FAILURES)?;
        Ok((visit == Visit::Solution).then(|| self.found(&tree.solver.store)))
    }

    fn build(&self, kind: Kind) -> Result<Box<dyn Strategy>, Stopped> {
        let (model, seed) = (self.model, self.settings.seed);
        if let (Kind::Swaps, Some(permutation)) = (kind, &self.permutation) {
            let solver = setup::solver(model, Purpose::Enumerate, None, &self.settings.stop)?;
            return Ok(Box::new(Swaps::new(solver, permutation.clone(), seed)));
        }
        let purpose = if kind == Kind::Learning { Purpose::Learn } else { Purpose::Dive };
        let mut solver =
            setup::solver(model, purpose, self.bound.as_ref().filter(|_| kind == Kind::Bounded), &self.settings.stop)?;
        self.objective.inspect(|objective| solver.store.log_changes_of(objective.value.var));
        let value = match kind {
            Kind::Systematic if self.objective.is_none() => Value::Hinted(ValueOrder::Min),
            Kind::Dives => Value::Random,
            _ => Value::Phase,
        };
        let mut brancher = Brancher::for_finding(model, kind == Kind::Systematic, value, &mut solver, seed);
        self.objective.inspect(|&objective| setup::favour_objective(model, objective, &mut brancher.phases));
        if let Some(near) = self.settings.near.as_ref().filter(|near| near.len() <= model.declared()) {
            brancher.imitate(near, &solver);
            if kind == Kind::Dives {
                brancher.follow_phases();
            }
        }
        Ok(match kind {
            Kind::Systematic => Box::new(Systematic::new(Tree::new(solver, brancher), model.hints.restarts)),
            Kind::Bounded => Box::new(Systematic::new(Tree::new(solver, brancher), None)),
            Kind::Dives | Kind::Swaps => Box::new(Dives::new(Tree::new(solver, brancher))),
            Kind::Learning => {
                Box::new(Learner::new(model, solver, brancher, self.objective, self.settings.memory_limit))
            }
        })
    }
}

impl Member {
    fn new(kind: Kind, usual_share: u64) -> Self {
        Self {
            kind,
            strategy: None,
            ceiling: None,
            usual_share,
            prospect: Prospect::Fair,
            ration: 0,
            turn: Turn::default(),
        }
    }

    /// Takes a turn. What it finds is kept even if it is stopped.
    fn play(&mut self, task: &Task<'_>, best: Option<&Found>) -> Result<(), Stopped> {
        let strategy = match &mut self.strategy {
            Some(strategy) => strategy,
            unbuilt => unbuilt.insert(task.build(self.kind)?),
        };
        let until = strategy.solver().store.work + self.ration;
        loop {
            if let Some(best) = self.turn.found.as_ref().or(best)
                && let Some(improvement) = task.improvement(best)
                && self.ceiling.replace(best.cost) != Some(best.cost)
            {
                // All others stay near the best solution, so this one keeps its greedy values.
                let example = if self.kind == Kind::Systematic { &[][..] } else { &best.values };
                strategy.demand(improvement, example);
            }
            let visit = strategy.advance(until)?;
            let store = &strategy.solver().store;
            if visit != Visit::Solution {
                self.turn.exhausted = visit == Visit::Exhausted;
                self.turn.floor = task.objective.map(|Objective { value, .. }| {
                    let (lo, hi) = store.root_bounds(value.var);
                    task.oriented(value.at(lo).into()).min(task.oriented(value.at(hi).into()))
                });
                self.prospect = strategy.prospect();
                return Ok(());
            }
            self.turn.found = Some(task.found(store));
            if task.objective.is_none() {
                return Ok(());
            }
        }
    }

    /// Whether its turn settles the question, so that later ones don't matter.
    fn is_decisive(&self, task: &Task<'_>) -> bool {
        self.turn.exhausted || (task.objective.is_none() && self.turn.found.is_some())
    }
}

/// Lets the members play, in lanes that run at the same time.
fn play_round(members: &mut [Member], task: &Task<'_>, best: Option<&Found>, round: u64) -> Result<(), Stopped> {
    let play_lane = |lane: Vec<&mut Member>| {
        for member in lane {
            member.play(task, best)?;
            if member.is_decisive(task) {
                break;
            }
        }
        Ok(())
    };
    let first = members[0].strategy.as_ref();
    let is_team =
        first.is_some_and(|first| policy::needs_company(first.solver().store.work, first.failures(), best.is_some()));
    let playing = if is_team { members.len() } else { 1 };
    let share = |member: &Member| policy::share(member.usual_share, member.prospect);
    let shares: u64 = members[..playing].iter().map(share).sum();
    members[..playing].iter_mut().for_each(|member| member.ration = round * share(member) / shares);
    let threads = if round < PARALLEL_ROUND { 1 } else { task.settings.threads.min(playing) };
    let mut lanes: Vec<Vec<&mut Member>> = (0..threads).map(|_| Vec::new()).collect();
    for member in members.iter_mut().filter(|member| member.ration > 0) {
        let lightest = lanes.iter_mut().min_by_key(|lane| lane.iter().map(|member| member.ration).sum::<u64>());
        lightest.expect("there is a thread").push(member);
    }
    std::thread::scope(|scope| {
        let own = lanes.swap_remove(0);
        let others: Vec<_> = lanes.into_iter().map(|lane| scope.spawn(|| play_lane(lane))).collect();
        let join = |end: Result<(), Stopped>, other: std::thread::ScopedJoinHandle<'_, _>| {
            end.and(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        };
        others.into_iter().fold(play_lane(own), join)
    })
}

/// Finds a solution or, given an objective, ever better ones. It takes its work from `budget`, and gives
/// up when that is used.
pub(super) fn solve(
    model: &FlatModel,
    objective: Option<Objective>,
    budget: &mut u64,
    settings: &Settings,
    sink: &mut dyn Sink,
) -> Outcome {
    solve_with(policy::team, model, objective, budget, settings, sink)
}

/// Solves with the strategies that `team` picks, once it knows what was recognised.
pub(super) fn solve_with(
    team: impl FnOnce(&FlatModel, Traits) -> Vec<(Kind, u64)>,
    model: &FlatModel,
    objective: Option<Objective>,
    budget: &mut u64,
    settings: &Settings,
    sink: &mut dyn Sink,
) -> Outcome {
    let bound = objective.and_then(|objective| Bound::recognise(model, objective));
    let permutation = objective.is_none().then(|| Permutation::recognise(model)).flatten();
    let team = team(model, Traits { has_relaxation: bound.is_some(), is_permutation: permutation.is_some() });
    let task = Task { model, objective, bound, permutation, settings };
    let mut members: Vec<Member> = team.iter().map(|&(kind, share)| Member::new(kind, share)).collect();
    let mut outcome = Outcome { method: METHOD, ..Outcome::default() };
    let mut best = task.warm_start().ok().flatten().or_else(|| task.dispatch().ok().flatten());
    let mut floor = None::<i128>;
    outcome.complete = objective.is_none() && best.is_some();
    let (mut round, mut weighing) = (FIRST_ROUND, Weighing::new(model));
    let mut goes_on = best.as_ref().is_none_or(|first| sink.solution(&first.values[..model.declared()]).is_ok());
    outcome.count += u8::from(best.is_some());
    while goes_on && !outcome.complete && *budget > 0 {
        *budget = budget.saturating_sub(round);
        goes_on = play_round(&mut members, &task, best.as_ref(), round).is_ok();
        let old_floor = floor;
        for member in &mut members {
            let is_decisive = member.is_decisive(&task);
            let turn = std::mem::take(&mut member.turn);
            if let Some(found) = turn.found.filter(|found| best.as_ref().is_none_or(|best| found.cost < best.cost)) {
                outcome.count += 1u8;
                let is_wanted = sink.solution(&found.values[..model.declared()]).is_ok();
                best = Some(found);
                if !is_wanted && !is_decisive {
                    goes_on = false;
                    break;
                }
            }
            let cost = best.as_ref().map(|best| best.cost);
            floor = if is_decisive { cost } else { floor.max(turn.floor.map(|own| own.min(cost.unwrap_or(own)))) };
            if is_decisive || (cost.is_some() && floor >= cost) {
                outcome.complete = true;
                break;
            }
        }
        if goes_on && !outcome.complete {
            best.iter().filter_map(|best| task.improvement(best)).for_each(|lit| weighing.demand(lit));
            if weighing.refutes(round / WEIGHING_PART) {
                (outcome.complete, floor) = (true, best.as_ref().map(|best| best.cost));
            }
        }
        if let Some(floor) = floor.filter(|_| floor != old_floor && objective.is_some()) {
            sink.bound(task.oriented(floor) as i64);
        }
        round = LONGEST_ROUND.min(round + round / 2);
    }
    let value = |cost| objective.map(|_| task.oriented(cost) as i64);
    (outcome.objective, outcome.bound) = (best.and_then(|best| value(best.cost)), floor.and_then(value));
    for strategy in members.iter_mut().filter_map(|member| member.strategy.as_mut()) {
        strategy.report(&mut outcome.stats);
        outcome.stats.add("work", strategy.solver().store.work);
    }
    outcome
}

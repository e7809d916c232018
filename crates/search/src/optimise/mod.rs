//! Finds one solution, or the best, with several strategies that take turns.
//!
//! In each round, each strategy gets a fixed amount of work and sees only what was known when the round began. Their
//! findings are then read in a fixed order. So a round may run on one thread or several, with the same result.

mod arrangement;
mod policy;
mod strategy;
mod swaps;

use bezzel_model::engine::{Outcome, Settings, Sink, Stopped};
use bezzel_model::flat::{Hints, Lit, Objective, Sense, ValueOrder};

use self::arrangement::Arrangement;
pub(crate) use self::policy::{Kind, Traits, can_learn};
use self::strategy::{Dives, Strategy, Systematic};
use self::swaps::Swaps;
use crate::branching::brancher::{Brancher, Value};
use crate::branching::phases::favour_objective;
use crate::core::builder::Purpose;
use crate::core::store::{Domains, Store};
use crate::facts::Facts;
use crate::propagators::relaxations::{Bound, Weighing};
use crate::propagators::setup;
use crate::search::restarts::RunLengths;
use crate::search::{METHOD, Search, Visit};
use crate::support::work::{Prospect, steps};
use crate::tuning;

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

struct Problem<'a> {
    model: &'a Facts<'a>,
    objective: Option<Objective>,
    bound: Option<Bound>,
    permutation: Option<Arrangement>,
    settings: &'a Settings,
}

impl Problem<'_> {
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

    /// A solution that one short search finds: with all values of the warm start, or else a schedule that leaves nothing
    /// idle. The strategies would start from one that does a task at a time.
    fn first_solution(&self) -> Result<Option<Found>, Stopped> {
        let model = self.model;
        let dispatches = self.objective.is_some() && model.starts().next().is_some() && !model.packs_rectangles();
        for is_warm in [true, false]
            .into_iter()
            .filter(|&is_warm| if is_warm { !model.hints.warm_start.is_empty() } else { dispatches })
        {
            let mut solver = setup::solver(model, if is_warm { Purpose::Dive } else { Purpose::Enumerate }, None)?;
            let mut brancher = match is_warm {
                true => Brancher::for_finding(model, true, Value::Phase, &mut solver, self.settings.seed),
                false => Brancher::for_dispatching(model, &mut solver.store),
            };
            self.objective.inspect(|&objective| favour_objective(model, objective, &mut brancher.phases));
            let mut search = Search::new(solver, brancher);
            let warm = model.hints.warm_start.iter().filter(|_| is_warm);
            search.assume(warm.map(|choice| Lit::equals(choice.var, choice.value)).collect());
            search.most_failures = if is_warm { tuning::SMALL_TABLE as u64 } else { 2 * tuning::DIVE_UNIT };
            if search.advance(steps(tuning::RISKED))? == Visit::Solution {
                return Ok(Some(self.found(&search.solver.store)));
            }
        }
        Ok(None)
    }

    fn build(&self, kind: Kind) -> Result<Box<dyn Strategy>, Stopped> {
        let (model, seed) = (self.model, self.settings.seed);
        let mut search = if kind == Kind::Learning {
            Search::learner(model, self.objective, self.settings)?
        } else {
            let purpose = if kind == Kind::Swaps { Purpose::Enumerate } else { Purpose::Dive };
            let mut solver = setup::solver(model, purpose, self.bound.as_ref().filter(|_| kind == Kind::Bounded))?;
            let value = match kind {
                Kind::Systematic if self.objective.is_none() => Value::Hinted(ValueOrder::Min),
                Kind::Dives => Value::Random,
                _ => Value::Phase,
            };
            let brancher = Brancher::for_finding(model, kind == Kind::Systematic, value, &mut solver, seed);
            Search::new(solver, brancher)
        };
        if let Some(objective) = self.objective {
            search.solver.store.log_changes_of(objective.value.var);
            favour_objective(model, objective, &mut search.brancher.phases);
        }
        if let Some(near) = self.settings.near.as_ref().filter(|near| near.len() <= model.declared()) {
            search.brancher.imitate(near, &search.solver);
            if kind == Kind::Dives {
                search.brancher.follow_phases();
            }
        }
        Ok(match (kind, &self.permutation) {
            (Kind::Systematic, _) => {
                Box::new(Systematic::new(search.restarting(model.hints.restarts.map(RunLengths::new))))
            }
            (Kind::Bounded | Kind::Learning, _) => Box::new(Systematic::new(search)),
            (Kind::Swaps, Some(arrangement)) => Box::new(Swaps::new(search, arrangement.clone(), seed)),
            (Kind::Dives | Kind::Swaps, _) => Box::new(Dives::new(search)),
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
    fn play(&mut self, problem: &Problem<'_>, best: Option<&Found>) -> Result<(), Stopped> {
        let strategy = match &mut self.strategy {
            Some(strategy) => strategy,
            unbuilt => unbuilt.insert(problem.build(self.kind)?),
        };
        let until = strategy.search().solver.store.work + self.ration;
        loop {
            if let Some(best) = self.turn.found.as_ref().or(best)
                && let Some(improvement) = problem.improvement(best)
                && self.ceiling.replace(best.cost) != Some(best.cost)
            {
                // All others stay near the best solution, so this one keeps its greedy values.
                let example = if self.kind == Kind::Systematic { &[][..] } else { &best.values };
                strategy.search().demand(improvement, example);
            }
            let visit = strategy.advance(until)?;
            let store = &strategy.search().solver.store;
            if visit != Visit::Solution {
                self.turn.exhausted = visit == Visit::Exhausted;
                self.turn.floor = problem.objective.map(|Objective { value, .. }| {
                    let (lo, hi) = store.root_bounds(value.var);
                    problem.oriented(value.at(lo).into()).min(problem.oriented(value.at(hi).into()))
                });
                self.prospect = strategy.prospect();
                return Ok(());
            }
            self.turn.found = Some(problem.found(store));
            if problem.objective.is_none() {
                return Ok(());
            }
        }
    }

    /// Whether its turn settles the question, so that later ones don't matter.
    fn is_decisive(&self, problem: &Problem<'_>) -> bool {
        self.turn.exhausted || (problem.objective.is_none() && self.turn.found.is_some())
    }
}

/// Lets the members play, in lanes that run at the same time.
fn play_round(members: &mut [Member], problem: &Problem<'_>, best: Option<&Found>, round: u64) -> Result<(), Stopped> {
    let play_lane = |lane: Vec<&mut Member>| {
        for member in lane {
            member.play(problem, best)?;
            if member.is_decisive(problem) {
                break;
            }
        }
        Ok(())
    };
    // A hinted search does not put off the start that the model would have had without the hints.
    let openers = if problem.model.hints == Hints::default() { 1 } else { 2 };
    let soloist = members.iter_mut().take(openers).position(|member| {
        let search = member.strategy.as_mut().map(|strategy| strategy.search());
        !search.is_some_and(|own| policy::needs_company(own.solver.store.work, own.failures, best.is_some()))
    });
    let members = match soloist {
        Some(place) => &mut members[place..=place],
        None => members,
    };
    let is_early = members.len() > 1 && problem.bound.as_ref().is_some_and(|bound| round < bound.least_round());
    let share = |member: &Member| match member.kind {
        Kind::Bounded if is_early => 0.0,
        _ => member.usual_share as f64 * member.prospect.share(),
    };
    let shares: f64 = members.iter().map(share).sum();
    members.iter_mut().for_each(|member| member.ration = (round as f64 * share(member) / shares) as u64);
    let threads = if round < 4 * tuning::FIRST_ROUND { 1 } else { problem.settings.threads.clamp(1, members.len()) };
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
pub(crate) fn solve(
    model: &Facts<'_>,
    objective: Option<Objective>,
    budget: &mut u64,
    settings: &Settings,
    sink: &mut dyn Sink,
) -> Outcome {
    solve_with(policy::team, model, objective, budget, settings, sink)
}

/// Solves with the strategies that `team` picks, once it knows what was recognised.
pub(crate) fn solve_with(
    team: impl FnOnce(&Facts<'_>, Traits) -> Vec<(Kind, u64)>,
    model: &Facts<'_>,
    objective: Option<Objective>,
    budget: &mut u64,
    settings: &Settings,
    sink: &mut dyn Sink,
) -> Outcome {
    let bound = Bound::recognise(model, objective);
    let permutation = objective.is_none().then(|| Arrangement::recognise(model)).flatten();
    let team = team(
        model,
        Traits { relaxation: bound.as_ref().map(Bound::least_round), is_permutation: permutation.is_some() },
    );
    let problem = Problem { model, objective, bound, permutation, settings };
    let mut members: Vec<Member> = team.iter().map(|&(kind, share)| Member::new(kind, share)).collect();
    let mut outcome = Outcome { method: METHOD, ..Outcome::default() };
    let mut best = problem.first_solution().ok().flatten();
    let mut floor = None::<i128>;
    outcome.complete = objective.is_none() && best.is_some();
    let (mut round, mut weighing) = (tuning::FIRST_ROUND, Weighing::new(model));
    let mut goes_on = best.as_ref().is_none_or(|first| sink.solution(&first.values[..model.declared()]).is_ok());
    outcome.count += u8::from(best.is_some());
    while goes_on && !outcome.complete && *budget > 0 {
        *budget = budget.saturating_sub(round);
        goes_on = play_round(&mut members, &problem, best.as_ref(), round).is_ok();
        let old_floor = floor;
        for member in &mut members {
            let is_decisive = member.is_decisive(&problem);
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
            best.iter().filter_map(|best| problem.improvement(best)).for_each(|lit| weighing.demand(lit));
            if weighing.refutes((round as f64 * Prospect::Fair.share() / 2.0) as u64) {
                (outcome.complete, floor) = (true, best.as_ref().map(|best| best.cost));
            }
        }
        if let Some(floor) = floor.filter(|_| floor != old_floor && objective.is_some()) {
            sink.bound(problem.oriented(floor) as i64);
        }
        round = tuning::LONGEST_ROUND.min(round + round / 2);
    }
    let value = |cost| objective.map(|_| problem.oriented(cost) as i64);
    (outcome.objective, outcome.bound) = (best.and_then(|best| value(best.cost)), floor.and_then(value));
    for strategy in members.iter_mut().filter_map(|member| member.strategy.as_mut()) {
        strategy.search().report(&mut outcome.stats);
        outcome.stats.add("work", strategy.search().solver.store.work);
    }
    outcome
}

//! Search that learns a clause from each conflict, jumps back, and branches on what recent conflicts were about.

mod activity;
mod analysis;

use bezzel_model::engine::{Stats, Stopped};
use bezzel_model::flat::{Lit, Objective, Sense};

use self::activity::Activity;
use self::analysis::Analysis;
use super::branch::Brancher;
use super::clauses::Code;
use super::solver::Solver;
use super::store::{Domains, at_least, at_most};
use super::strategy::{Luby, Strategy};
use super::tree::Visit;

/// The conflicts in the shortest run between restarts.
const RESTART_UNIT: u64 = 64;
/// The conflicts before the first reduction of the clauses; the intervals grow by a tenth of this.
const FIRST_REDUCTION: u64 = 2000;

pub(super) struct Learner {
    solver: Solver,
    /// Decides while no active atom is open, and keeps the phases.
    brancher: Brancher,
    objective: Option<Objective>,
    analysis: Analysis,
    activity: Activity,
    codes: Vec<Code>,
    restarts: Luby,
    next_restart: u64,
    reductions: u64,
    next_reduction: u64,
    /// The clauses are reduced early if they take more words than this.
    most_words: usize,
    /// Whether the phases are those of the best solution, rather than the last values seen.
    guided: bool,
    /// How much better than needed the next solution is asked to be. It doubles while that succeeds.
    ambition: u64,
    decisions: u64,
    conflicts: u64,
}

impl Learner {
    pub fn new(solver: Solver, brancher: Brancher, objective: Option<Objective>, memory: usize) -> Self {
        Self {
            most_words: solver.clauses.words() + (memory / 32).min(1 << 28),
            solver,
            brancher,
            objective,
            analysis: Analysis::default(),
            activity: Activity::new(),
            codes: Vec::new(),
            restarts: Luby::default(),
            next_restart: RESTART_UNIT,
            reductions: 0,
            next_reduction: FIRST_REDUCTION,
            guided: false,
            ambition: 0,
            decisions: 0,
            conflicts: 0,
        }
    }

    fn backjump(&mut self, depth: usize) {
        let Solver { store, clauses, .. } = &mut self.solver;
        if !self.guided {
            for entry in store.log().iter().rev().take_while(|entry| entry.depth as usize > depth) {
                let (var, phase) = (entry.lit.var, &mut self.brancher.phases[entry.lit.var.index()]);
                *phase = if store.is_fixed(var) { store.lo(var) } else { *phase };
            }
        }
        clauses.atoms.true_beyond(depth, store.depth()).for_each(|code| self.activity.insert(code.atom()));
        self.solver.backtrack(depth);
    }

    /// Learns from a conflict, or says that it holds at the root.
    fn learn(&mut self) -> bool {
        self.conflicts += 1;
        if self.solver.store.depth() == 0 {
            return false;
        }
        self.brancher.blame(&self.solver);
        self.analysis.run(&mut self.solver);
        let Some(&(first, _)) = self.analysis.nogood.first() else { return false };
        let Solver { store, clauses, .. } = &mut self.solver;
        for &lit in self.analysis.involved.iter().filter(|lit| store.is_dense(lit.var)) {
            self.activity.bump(clauses.atoms.intern(lit, store).atom());
        }
        self.activity.decay();
        self.codes.clear();
        self.codes.extend(self.analysis.nogood.iter().map(|&(lit, _)| clauses.atoms.intern(!lit, store)));
        self.brancher.refuted = Some(first.var);

        self.backjump(self.analysis.nogood.get(1).map_or(0, |&(_, depth)| depth as usize));
        if self.codes.len() == 1 {
            self.solver.assume(!first);
        } else {
            self.solver.learn(&self.codes, self.analysis.glue);
        }
        true
    }

    fn is_reduction_due(&self) -> bool {
        self.conflicts >= self.next_reduction || self.solver.clauses.words() > self.most_words
    }

    /// The first decision of a run, if it aims past the next better value.
    fn aim(&self) -> Option<Lit> {
        let (Objective { value, sense }, store) = (self.objective?, &self.solver.store);
        let leap = i128::from(self.ambition).min((store.max(value) - store.min(value)) / 2);
        (leap > 0 && store.depth() == 0).then(|| match sense {
            Sense::Minimize => at_most(value, store.max(value) - leap),
            Sense::Maximize => at_least(value, store.min(value) + leap),
        })
    }

    fn most_active(&mut self) -> Option<Lit> {
        let atoms = &self.solver.clauses.atoms;
        while atoms.sign(Code::of_atom(self.activity.peek()?)) != 0 {
            self.activity.pop();
        }
        let lit = atoms.lit(Code::of_atom(self.activity.peek()?));
        Some(if lit.admits(self.brancher.phases[lit.var.index()]) { lit } else { !lit })
    }
}

impl Strategy for Learner {
    fn solver(&self) -> &Solver {
        &self.solver
    }

    fn advance(&mut self, until: u64) -> Result<Visit, Stopped> {
        loop {
            if !self.solver.propagate()? {
                if self.learn() {
                    continue;
                }
                return Ok(Visit::Exhausted);
            }
            if self.solver.store.work >= until {
                return Ok(Visit::Paused);
            }
            if self.conflicts >= self.next_restart {
                self.next_restart = self.conflicts + RESTART_UNIT * self.restarts.next();
                self.ambition /= 4;
                self.backjump(0);
                continue;
            }
            if self.is_reduction_due() {
                if self.solver.store.depth() > 0 {
                    self.backjump(0);
                    continue;
                }
                self.reductions += 1;
                self.next_reduction = self.conflicts + FIRST_REDUCTION + self.reductions * FIRST_REDUCTION / 10;
                self.solver.clauses.reduce(&mut self.solver.store);
                self.most_words = self.most_words.max(self.solver.clauses.words() / 8 * 9);
            }
            let choice = self.aim().or_else(|| self.most_active());
            let Some(lit) = choice.or_else(|| Some(self.brancher.choose(&mut self.solver.store)?.lit)) else {
                self.ambition = self.ambition.saturating_mul(2).max(1);
                return Ok(Visit::Solution);
            };
            self.decisions += 1;
            self.solver.decide(lit);
        }
    }

    fn demand(&mut self, lit: Lit, best: &[i64]) {
        self.guided |= !best.is_empty();
        self.brancher.phases.iter_mut().zip(best).for_each(|(phase, &value)| *phase = value);
        self.backjump(0);
        self.solver.assume(lit);
    }

    fn report(&mut self, stats: &mut Stats) {
        stats.add("nodes", self.decisions);
        stats.add("failures", self.conflicts);
        stats.add("learned", self.conflicts.saturating_sub(1));
    }
}

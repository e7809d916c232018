//! Search that learns a clause from each conflict, jumps back, and branches on what recent conflicts were about.

mod activity;
mod analysis;
mod beliefs;
mod believer;

use bezzel_model::engine::{Stats, Stopped};
use bezzel_model::flat::{FlatModel, Lit, Objective, Sense, Test};

use self::activity::Activity;
use self::analysis::Analysis;
use self::believer::Believer;
use super::branch::Brancher;
use super::clauses::Code;
use super::luby::Luby;
use super::portfolio::strategy::{Prospect, Strategy};
use super::solver::Solver;
use super::store::{Domains, at_least, at_most};
use super::tree::Visit;

/// The conflicts in the shortest run between restarts.
const RESTART_UNIT: u64 = 128;
/// The conflicts before the first reduction of the clauses; the intervals grow by a tenth of this.
const FIRST_REDUCTION: u64 = 1000;

/// Clauses that span more levels than this, on average, rarely apply again.
const USELESS_GLUE: u64 = 28;

pub(super) struct Learner {
    solver: Solver,
    /// Decides while no active atom is open, and keeps the phases.
    brancher: Brancher,
    objective: Option<Objective>,
    analysis: Analysis,
    activity: Activity,
    codes: Vec<Code>,
    /// Leads some runs, until there is a solution to follow.
    believer: Option<Believer>,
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
    /// The sum of the learned clauses' glue.
    glue: u64,
}

impl Learner {
    pub fn new(
        model: &FlatModel,
        solver: Solver,
        brancher: Brancher,
        objective: Option<Objective>,
        memory: usize,
    ) -> Self {
        Self {
            most_words: solver.clauses.words() + (memory / 32).min(1 << 24),
            believer: Believer::new(model, &solver.store),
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
            glue: 0,
        }
    }

    /// From now on, wants only solutions in which one of `lits` holds, and looks near the last one.
    pub fn demand_one_of(&mut self, lits: &[Lit]) {
        self.believer = None;
        self.backjump(0);
        self.solver.add_clause(lits);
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
        self.analysis.forget_from(if depth == 0 { 0 } else { self.solver.store.log().len() });
    }

    /// Learns from a conflict, or says that it holds at the root.
    fn learn(&mut self) -> bool {
        self.conflicts += 1;
        if self.solver.store.depth() == 0 {
            return false;
        }
        self.brancher.blame(&self.solver);
        self.believer.iter_mut().for_each(Believer::on_conflict);
        self.analysis.run(&mut self.solver);
        let Some(&(first, _)) = self.analysis.nogood.first() else { return false };
        let Solver { store, clauses, .. } = &mut self.solver;
        for &lit in self.analysis.involved.iter().filter(|lit| store.is_dense(lit.var)) {
            self.activity.bump(clauses.atoms.intern(lit, store).atom());
        }
        self.activity.decay();
        self.glue += u64::from(self.analysis.glue);
        self.codes.clear();
        self.codes.extend(self.analysis.nogood.iter().map(|&(lit, _)| clauses.atoms.intern(!lit, store)));
        // Of a wide domain's countless bounds, only those in clauses get atoms.
        let wide = self.codes.iter().zip(&self.analysis.nogood).filter(|(_, (lit, _))| !store.is_dense(lit.var));
        wide.for_each(|(code, _)| self.activity.bump(code.atom()));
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

    fn most_likely(&mut self) -> Option<Lit> {
        self.believer.as_mut()?.choose(&mut self.solver.store, &mut self.brancher)
    }

    fn most_active(&mut self) -> Option<Lit> {
        let atoms = &self.solver.clauses.atoms;
        while atoms.sign(Code::of_atom(self.activity.peek()?)) != 0 {
            self.activity.pop();
        }
        let lit = atoms.lit(Code::of_atom(self.activity.peek()?));
        let (store, var) = (&self.solver.store, lit.var);
        let phase = self.brancher.phases[var.index()];
        // Fixing a variable leads to conflicts sooner than removing one value does.
        Some(match lit.test {
            Test::Eq if store.contains(var, phase) => Lit::equals(var, phase),
            Test::Eq => lit,
            _ if lit.admits(phase) => lit,
            _ => !lit,
        })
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
                if let Some(believer) = &mut self.believer {
                    believer.on_restart(&self.solver.store, &mut self.brancher);
                }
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
            let choice = self.aim().or_else(|| self.most_likely()).or_else(|| self.most_active());
            let Some(lit) = choice.or_else(|| Some(self.brancher.choose(&mut self.solver.store)?.lit)) else {
                self.ambition = self.ambition.saturating_mul(2).max(1);
                return Ok(Visit::Solution);
            };
            self.decisions += 1;
            self.solver.decide(lit);
        }
    }

    fn demand(&mut self, lit: Lit, best: &[i64]) {
        (self.guided, self.believer) = (true, None);
        self.brancher.imitate(best, &self.solver);
        self.backjump(0);
        self.solver.assume(lit);
    }

    fn failures(&self) -> u64 {
        self.conflicts
    }

    fn prospect(&mut self) -> Prospect {
        match self.glue.checked_div(self.conflicts).filter(|_| self.believer.is_none()) {
            Some(glue) if glue > 3 * USELESS_GLUE => Prospect::Hopeless,
            Some(glue) if glue > USELESS_GLUE => Prospect::Poor,
            _ => Prospect::Fair,
        }
    }

    fn report(&mut self, stats: &mut Stats) {
        stats.add("nodes", self.decisions);
        stats.add("failures", self.conflicts);
        stats.add("conflicts", self.conflicts);
    }
}

//! What a search needs in order to learn a clause from each conflict, jump back, and branch on what recent conflicts were
//! about.

use bezzel_model::flat::{Lit, Objective, Sense, Test};

use crate::branching::activity::Activity;
use crate::branching::brancher::Brancher;
use crate::branching::guide::Guide;
use crate::core::analysis::Analysis;
use crate::core::clauses::Code;
use crate::core::solver::Solver;
use crate::core::store::{Domains, Store, at_least, at_most};
use crate::facts::Facts;
use crate::support::work::Prospect;
use crate::tuning;

#[derive(Clone)]
pub(super) struct Learning {
    objective: Option<Objective>,
    analysis: Analysis,
    activity: Activity,
    codes: Vec<Code>,
    /// Leads some runs, until there is a solution to follow.
    pub guide: Option<Guide>,
    reductions: u64,
    next_reduction: u64,
    /// The clauses are reduced early if they take more words than this.
    most_words: usize,
    /// Whether the phases are those of the best solution, rather than the last values seen.
    pub keeps_phases: bool,
    /// How much better than needed the next solution is asked to be. It doubles while that succeeds.
    leap: u64,
    conflicts: u64,
    /// The sum of the learned clauses' glue.
    glue: u64,
}

impl Learning {
    pub fn new(facts: &Facts<'_>, solver: &Solver, objective: Option<Objective>, memory: usize) -> Self {
        Self {
            most_words: solver.clauses.words() + (memory / 32).min(tuning::MOST_STEPS),
            guide: Guide::new(facts, &solver.store),
            objective,
            analysis: Analysis::default(),
            activity: Activity::new(),
            codes: Vec::new(),
            reductions: 0,
            next_reduction: tuning::FIRST_REDUCTION,
            keeps_phases: false,
            leap: 0,
            conflicts: 0,
            glue: 0,
        }
    }

    pub fn backjump(&mut self, depth: usize, solver: &mut Solver, brancher: &mut Brancher) {
        let Solver { store, clauses, .. } = solver;
        if !self.keeps_phases {
            for entry in store.log().iter().rev().take_while(|entry| entry.depth as usize > depth) {
                let (var, phase) = (entry.lit.var, &mut brancher.phases[entry.lit.var.index()]);
                *phase = if store.is_fixed(var) { store.lo(var) } else { *phase };
            }
        }
        clauses.atoms.true_beyond(depth, store.depth()).for_each(|code| self.activity.insert(code.atom()));
        solver.backtrack(depth);
        self.analysis.forget_from(if depth == 0 { 0 } else { solver.store.log().len() });
    }

    /// Learns from a conflict, or says that it holds at the root.
    pub fn learn(&mut self, solver: &mut Solver, brancher: &mut Brancher) -> bool {
        self.conflicts += 1;
        if solver.store.depth() == 0 {
            return false;
        }
        self.guide.iter_mut().for_each(Guide::on_conflict);
        self.analysis.run(solver);
        let Some(&(first, _)) = self.analysis.nogood.first() else { return false };
        let Solver { store, clauses, .. } = solver;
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
        brancher.refuted = Some(first.var);

        self.backjump(self.analysis.nogood.get(1).map_or(0, |&(_, depth)| depth as usize), solver, brancher);
        if self.codes.len() == 1 {
            solver.assume(!first);
        } else {
            solver.learn(&self.codes, self.analysis.glue);
        }
        true
    }

    pub fn on_restart(&mut self, store: &Store, brancher: &mut Brancher) {
        self.leap /= 4;
        self.guide.iter_mut().for_each(|guide| guide.on_restart(store, brancher));
    }

    pub fn on_solution(&mut self) {
        self.leap = self.leap.saturating_mul(2).max(1);
    }

    pub fn is_reduction_due(&self, solver: &Solver) -> bool {
        self.conflicts >= self.next_reduction || solver.clauses.words() > self.most_words
    }

    /// Drops the least useful clauses, at the root. The intervals between reductions grow slowly.
    pub fn reduce(&mut self, solver: &mut Solver) {
        self.reductions += 1;
        self.next_reduction = self.conflicts + tuning::FIRST_REDUCTION * (10 + self.reductions) / 10;
        solver.clauses.reduce(&mut solver.store);
        self.most_words = self.most_words.max(solver.clauses.words() / 8 * 9);
    }

    /// The next decision, unless it is left to the brancher.
    pub fn choose(&mut self, solver: &mut Solver, brancher: &mut Brancher) -> Option<Lit> {
        let guided = self.aim(&solver.store).or_else(|| self.guide.as_mut()?.choose(&mut solver.store, brancher));
        guided.or_else(|| self.most_active(solver, brancher))
    }

    /// Clauses that span many levels rarely apply again.
    pub fn prospect(&self) -> Prospect {
        match self.glue.checked_div(self.conflicts).filter(|_| self.guide.is_none()) {
            Some(glue) if glue > 3 * tuning::USELESS_GLUE => Prospect::Hopeless,
            Some(glue) if glue > tuning::USELESS_GLUE => Prospect::Poor,
            _ => Prospect::Fair,
        }
    }

    /// The first decision of a run, if it aims past the next better value.
    fn aim(&self, store: &Store) -> Option<Lit> {
        let Objective { value, sense } = self.objective?;
        let leap = i128::from(self.leap).min((store.max(value) - store.min(value)) / 2);
        (leap > 0 && store.depth() == 0).then(|| match sense {
            Sense::Minimize => at_most(value, store.max(value) - leap),
            Sense::Maximize => at_least(value, store.min(value) + leap),
        })
    }

    fn most_active(&mut self, Solver { store, clauses, .. }: &Solver, brancher: &Brancher) -> Option<Lit> {
        while clauses.atoms.sign(Code::of_atom(self.activity.peek()?)) != 0 {
            self.activity.pop();
        }
        let lit = clauses.atoms.lit(Code::of_atom(self.activity.peek()?));
        let phase = brancher.phases[lit.var.index()];
        // Fixing a variable leads to conflicts sooner than removing one value does.
        Some(match lit.test {
            Test::Eq if store.contains(lit.var, phase) => Lit::equals(lit.var, phase),
            Test::Eq => lit,
            _ if lit.admits(phase) => lit,
            _ => !lit,
        })
    }
}

//! Shrinks a set of rules that conflict until none can be dropped.
//!
//! Each rule's clauses hang on a selector. A rule is dropped on trial: if the rest have a solution it is needed, and
//! if not, the refutation names the rules that it used, and all others go too. Unit propagation gets the first try at
//! each refutation, because going breadth first it finds the shortest arguments, which are those that people want.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Settings, Stop};
use bezzel_model::flat::{FlatModel, RuleId};
use itertools::Itertools;

use crate::cnf::propagator::Propagator;
use crate::cnf::{Cnf, Literal};
use crate::encode::{Encoding, domains};
use crate::solver::{Answer, Backend, Solver};

/// The conflicts that the solver gets for a trial before the caller's argument is tried, which costs more than most do.
const PATIENCE: u64 = 1_000;

/// What the caller of [`minimise_conflict`] adds to it and hears from it. Rules ascend in every list.
pub trait Inquiry {
    /// Whether [`Inquiry::refute`] can ever succeed.
    fn has_argument(&self) -> bool;

    /// Some of `rules` that conflict, if an argument that is out of a SAT solver's reach shows it.
    fn refute(&mut self, rules: &[RuleId]) -> Option<Vec<RuleId>>;

    /// Hears of a smaller set of rules that conflict.
    fn conflict(&mut self, rules: &[RuleId]);
}

/// Given `rules` that conflict, finds some from which none can be dropped, and tells `inquiry` of each set on the
/// way. The model holds these rules only, lowered separately, and no domain is empty.
pub fn minimise_conflict(
    model: &FlatModel,
    rules: Vec<RuleId>,
    settings: &Settings,
    inquiry: &mut dyn Inquiry,
) -> Result<(), Halt> {
    if rules.len() <= 1 {
        return Ok(());
    }
    let formula = Selectable::new(model, &rules, settings)?;
    let mut propagator = Propagator::of(&formula.cnf, &settings.stop)?;
    let mut refute_by_units = |rules: &[RuleId]| formula.refute_by_units(propagator.as_mut()?, rules);
    let mut open = refute_by_units(&rules).inspect(|rules| inquiry.conflict(rules)).unwrap_or(rules);

    let (mut needed, mut loaded) = (Vec::new(), open.clone());
    let mut solver = formula.solver(&loaded, &needed, &settings.stop)?;
    while let Some(dropped) = open.pop() {
        settings.stop.check()?;
        let rest = open.iter().chain(needed.iter().rev()).copied().collect_vec();
        let mut conflict = refute_by_units(&rest);
        if conflict.is_none() && inquiry.has_argument() {
            solver.limit_conflicts(PATIENCE);
            if let Answer::GaveUp = solver.solve(&formula.selectors(&open))? {
                solver = formula.solver(&loaded, &needed, &settings.stop)?;
                conflict = inquiry.refute(&rest);
            }
            solver.limit_conflicts(u64::MAX);
        }
        if conflict.is_none() {
            conflict = formula.refute(&mut *solver, &open)?.map(|used| [&used[..], &rest[open.len()..]].concat());
        }
        let Some(conflict) = conflict else {
            solver.add(&[formula.selector(dropped)])?;
            needed.push(dropped);
            continue;
        };
        inquiry.conflict(&conflict);
        let is_used = |rule: &RuleId| conflict.binary_search(rule).is_ok();
        open.retain(is_used);
        loaded.extract_if(.., |rule| !is_used(rule)).try_for_each(|unused| solver.add(&[!formula.selector(unused)]))?;
    }
    Ok(())
}

/// A formula in which each clause of a rule ends with the negation of the rule's selector.
struct Selectable {
    cnf: Cnf,
    first_selector: usize,
}

impl Selectable {
    fn new(model: &FlatModel, rules: &[RuleId], settings: &Settings) -> Result<Self, Halt> {
        let domains = domains(model);
        let encoding = Encoding::on(model, &domains, settings)?;
        let mut formula = Self { cnf: Cnf::default(), first_selector: encoding.cnf().variables + 1 };
        formula.cnf.variables = rules.last().map_or(formula.first_selector, |&last| formula.selector(last).variable());

        let mut owners = vec![None; encoding.cnf().len()];
        for (origin, clauses) in model.origins.iter().zip(&encoding.clauses_of) {
            owners[clauses.clone()].fill(origin.rule.filter(|_| !origin.defines));
        }
        let mut guarded = Vec::new();
        for (clause, owner) in encoding.cnf().clauses().zip(owners) {
            settings.stop.check()?;
            guarded.clear();
            guarded.extend(clause.iter().copied().chain(owner.map(|rule| !formula.selector(rule))));
            formula.cnf.push(&guarded);
        }
        Ok(formula)
    }

    fn selector(&self, rule: RuleId) -> Literal {
        Literal::positive(self.first_selector + rule.0 as usize)
    }

    fn selectors(&self, rules: &[RuleId]) -> Vec<Literal> {
        rules.iter().map(|&rule| self.selector(rule)).collect()
    }

    /// A solver with the clauses of `rules`, in which those that are `needed` hold for good.
    fn solver(&self, rules: &[RuleId], needed: &[RuleId], stop: &Stop) -> Result<Box<dyn Solver>, Halt> {
        let mut solver = Backend::Varisat.start(stop);
        let owner = |clause: &[Literal]| clause.last().and_then(|&last| self.rule(last));
        solver.add_all(
            self.cnf.clauses().filter(|clause| owner(clause).is_none_or(|rule| rules.binary_search(&rule).is_ok())),
        )?;
        solver.add_all(self.selectors(needed).chunks(1))?;
        Ok(solver)
    }

    /// The rule whose selector a literal is, or negates.
    fn rule(&self, literal: Literal) -> Option<RuleId> {
        literal.variable().checked_sub(self.first_selector).map(|rule| RuleId(rule as u32))
    }

    /// The rules that unit propagation uses to refute `rules`, if it can.
    fn refute_by_units(&self, propagator: &mut Propagator, rules: &[RuleId]) -> Option<Vec<RuleId>> {
        if let Some(&rule) = rules.iter().find(|&&rule| propagator.holds(!self.selector(rule))) {
            return Some(vec![rule]);
        }
        let root = propagator.trail().len();
        let used = propagator.conflict_of(self.selectors(rules)).map(|conflict| {
            let mut is_involved = vec![false; self.cnf.variables + 1];
            propagator.clause(conflict).iter().for_each(|literal| is_involved[literal.variable()] = true);
            for &literal in propagator.trail()[root..].iter().rev() {
                if let Some(reason) = propagator.reason(literal).filter(|_| is_involved[literal.variable()]) {
                    propagator.clause(reason).iter().for_each(|literal| is_involved[literal.variable()] = true);
                }
            }
            rules.iter().copied().filter(|&rule| is_involved[self.selector(rule).variable()]).collect()
        });
        propagator.undo(root);
        used
    }

    /// Some of `rules` that conflict, given those that the solver holds for good, unless all of them together don't.
    fn refute(&self, solver: &mut dyn Solver, rules: &[RuleId]) -> Result<Option<Vec<RuleId>>, Halt> {
        if solver.find(&self.selectors(rules))?.is_some() {
            return Ok(None);
        }
        let suspects = solver.suspects().into_iter().filter_map(|literal| self.rule(literal));
        let suspects = suspects.filter(|rule| rules.binary_search(rule).is_ok()).sorted().dedup().collect_vec();
        let is_confirmed = solver.find(&self.selectors(&suspects))?.is_none();
        Ok(Some(if is_confirmed { suspects } else { rules.to_vec() }))
    }
}

//! Why a problem has no solution.

use std::sync::Arc;

use bezzel_model::engine::EngineError;
use bezzel_model::engine::schedule::Halt;
use bezzel_model::flat::{FlatModel, RuleId, VarId};
use bezzel_model::{Domain, Instance, Lowering, deep};
use bezzel_sat::{Inquiry, minimise_conflict};
use bezzel_search::{Parity, parity};
use itertools::Itertools;

use crate::solver::{ignore, with_rules};
use crate::{Answer, Error, Options, Solution, Solver, Stop, Stopped};

/// What [`explain`] found.
#[derive(Clone, Debug)]
pub enum Explanation {
    /// There is a solution after all.
    Solution(Solution),
    /// These variables have no value to take.
    EmptyDomains(Vec<VarId>),
    /// Some constraints cannot hold together.
    Conflict(Conflict),
}

/// Constraints that cannot hold together, on the declared domains.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conflict {
    /// The constraints, in the order of the file. [`Instance::rule`] describes each.
    pub rules: Vec<RuleId>,
    /// Whether each is known to be needed. That is so unless the work was cut short.
    pub is_minimal: bool,
    /// The limit on size that cut the work short, if one did.
    pub limit: Option<String>,
    /// The argument in words, if the constraints conflict by parity.
    pub parity: Option<String>,
}

/// Finds constraints that conflict and from which none can be dropped, or else a solution. The objective is ignored.
///
/// The engine of `options` decides whether there is a solution. `progress` hears of each conflict on the way. Once
/// there is one, work that is stopped returns it as not minimal.
pub fn explain(
    instance: &Arc<Instance>,
    options: &Options,
    progress: &(dyn Fn(&Conflict) + Sync),
) -> Result<Explanation, Error> {
    let empty = (0..).map(VarId).zip(instance.domains()).filter(|(_, domain)| Domain::is_empty(domain));
    let empty = empty.map(|(var, _)| var).collect_vec();
    if !empty.is_empty() {
        return Ok(Explanation::EmptyDomains(empty));
    }
    deep(|| {
        let options = Options { objective: false, up_to_symmetry: false, ..options.clone() };
        let solver = Solver::from_instance(instance.clone(), options)?.aside();
        let mut answer = Answer::default();
        if let Some(values) = solver.checked_best(&mut ignore, &mut answer)? {
            return Ok(Explanation::Solution(Solution::new(instance, &values)));
        } else if !answer.complete {
            return Err(Stopped.into());
        }

        let mut conflict =
            Conflict { rules: (0..instance.rule_count() as u32).map(RuleId).collect(), ..Conflict::default() };
        progress(&conflict);
        match shrink(&solver, &mut conflict, progress) {
            Ok(()) => conflict.is_minimal = true,
            Err(Error::Stopped(_)) => {}
            Err(Error::Engine(EngineError::TooLarge(limit))) => conflict.limit = Some(limit),
            Err(error) => return Err(error),
        }
        Ok(Explanation::Conflict(conflict))
    })
}

fn shrink(solver: &Solver, conflict: &mut Conflict, progress: &(dyn Fn(&Conflict) + Sync)) -> Result<(), Error> {
    if let Some(ranges) = solver.instance().assumed_ranges() {
        // Fewer constraints might conflict only within the ranges.
        return Err(EngineError::TooLarge(ranges).into());
    }
    let settings = &solver.options().settings;
    let flat = &solver.instance().lower(&Lowering { objective: false, separate: true }, &settings.stop)?;
    let all = conflict.rules.clone();
    let mut shrinking =
        Shrinking { flat, rule_count: all.len(), stop: &settings.stop, conflict, progress, is_odd: true };
    match shrinking.refute(&all) {
        Some(rules) => shrinking.conflict(&rules),
        None => shrinking.is_odd = false,
    }
    let rules = shrinking.conflict.rules.clone();
    Ok(minimise_conflict(&shrinking.part(&rules), rules, settings, &mut shrinking)?)
}

struct Shrinking<'a> {
    flat: &'a FlatModel,
    rule_count: usize,
    stop: &'a Stop,
    conflict: &'a mut Conflict,
    progress: &'a (dyn Fn(&Conflict) + Sync),
    /// Whether parity refutes the whole problem, and so may refute a part.
    is_odd: bool,
}

impl Shrinking<'_> {
    fn part(&self, rules: &[RuleId]) -> FlatModel {
        let mut is_kept = vec![false; self.rule_count];
        rules.iter().for_each(|rule| is_kept[rule.0 as usize] = true);
        with_rules(self.flat, &is_kept)
    }

    /// The rules that a parity argument against `rules` uses, and its words.
    fn by_parity(&self, rules: &[RuleId]) -> Option<(Vec<RuleId>, String)> {
        let part = self.is_odd.then(|| self.part(rules))?;
        let Parity { constraints, reason } = parity(&part, self.stop)?;
        let origins = constraints.into_iter().map(|constraint| part.origins[constraint]);
        Some((
            origins.filter(|origin| !origin.defines).filter_map(|origin| origin.rule).sorted().dedup().collect(),
            reason,
        ))
    }
}

impl Inquiry for Shrinking<'_> {
    fn has_argument(&self) -> bool {
        self.is_odd
    }

    fn refute(&mut self, rules: &[RuleId]) -> Option<Vec<RuleId>> {
        self.by_parity(rules).map(|(rules, _)| rules)
    }

    fn conflict(&mut self, rules: &[RuleId]) {
        let parity = self.by_parity(rules).map(|(_, reason)| reason);
        *self.conflict = Conflict { rules: rules.to_vec(), parity, ..Conflict::default() };
        (self.progress)(self.conflict);
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Stopped => Stopped.into(),
            Halt::Failed(error) => error.into(),
        }
    }
}

//! Lets a fast method search part of a model, and checks the rest of the constraints on its solutions.
//!
//! A cover with a few other constraints then still runs on the kernel, and `aux` variables that are only there to be shown
//! take no part in the search.

use bezzel_model::Domain;
use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Outcome, Sink, Stopped};
use bezzel_model::flat::{FlatModel, Hints, Role, VarId};
use itertools::Itertools;

use super::Run;
use crate::cover::kernel::{Kernel, any_choice};
use crate::cover::structure::{Reduced, Structure};
use crate::facts::{Basis, Facts};
use crate::search::completion::Completion;
use crate::support::work::{Pace, SECOND, Work};
use crate::tuning;

/// A model without some of its constraints.
pub(super) struct Sieve {
    pub core: FlatModel,
    /// The constraints that are checked, ascending.
    rest: Vec<u32>,
}

impl Sieve {
    /// Leaves out all that keeps a model from being a cover, unless that is all of it.
    pub fn for_cover(facts: &Facts<'_>, structure: &Structure<'_>) -> Option<Self> {
        Self::without(facts, structure.left_over().map(|place| place as u32).collect())
    }

    /// Leaves out all that reads an `aux` variable.
    pub fn for_aux(facts: &Facts<'_>) -> Option<Self> {
        facts.has_role(Role::Aux).then_some(())?;
        Self::without(facts, Vec::new())
    }

    /// Leaves out the `rest`, and then all that reads a variable which the core's decisions no longer decide.
    fn without(facts: &Facts<'_>, mut rest: Vec<u32>) -> Option<Self> {
        let mut core = FlatModel { variables: facts.variables.clone(), ..FlatModel::default() };
        loop {
            rest = rest.into_iter().sorted_unstable().dedup().collect();
            core = FlatModel { variables: core.variables, ..FlatModel::default() };
            let kept = (0..).zip(&facts.constraints).filter(|entry| rest.binary_search(&entry.0).is_err());
            kept.for_each(|(_, constraint)| core.add(constraint.clone()));
            let own = Facts::new(&core, &facts.stop);
            let root = |var: VarId| own.roots().and_then(|roots| roots.root(var)).unwrap_or(var);
            let is_loose = |&var: &VarId| {
                own.role(var) != Role::Decision
                    && own.definitions().basis(var) != Basis::Decisions
                    && own.role(root(var)) != Role::Decision
            };
            let loose = own.vars().filter(is_loose).collect_vec();
            if loose.is_empty() {
                break;
            }
            for var in loose {
                rest.extend(facts.occurrences(var));
                core.variables[var.index()].domain = Domain::single(facts.domain(var).min());
            }
        }
        // What a checked constraint defines may come out otherwise than in the core, so all that reads it is checked too.
        let (mut is_redone, mut more) = (vec![false; facts.variables.len()], Vec::new());
        for own in facts.definitions().order.iter().filter(|own| facts.role(own.var) != Role::Decision) {
            if own.constraints.iter().any(|place| rest.binary_search(place).is_ok())
                || own.inputs.iter().any(|input| is_redone[input.index()])
            {
                is_redone[own.var.index()] = true;
                more.extend(facts.occurrences(own.var));
            }
        }
        let rest = rest.into_iter().chain(more).sorted_unstable().dedup().collect_vec();
        (!core.constraints.is_empty() && !rest.is_empty()).then_some(Self { core, rest })
    }

    fn completion(&self, facts: &Facts<'_>, checks: &[u32], wanted: &[VarId]) -> Completion {
        Completion::new(facts, &|var| facts.role(var) == Role::Decision, checks, wanted)
    }

    /// Whether the core, which is this cover, is shown by a brief search to imply the rest.
    fn is_idle(&self, facts: &Facts<'_>, structure: &Structure<'_>) -> Result<bool, Stopped> {
        let mut values = facts.variables.iter().map(|variable| variable.domain.min()).collect_vec();
        let mut budget = tuning::LONG / 8.0;
        for &place in &self.rest {
            let mut completion = self.completion(facts, &[place], &[]);
            let items = completion
                .inputs
                .iter()
                .filter_map(|&var| structure.item_of(var))
                .sorted_unstable()
                .dedup()
                .collect_vec();
            let mut breaks = |options: &[u32]| {
                let choices = options.iter().flat_map(|&option| structure.choices(option));
                choices.for_each(|choice| values[choice.var.index()] = choice.value);
                completion.has_search() || completion.complete(facts, &mut values, &facts.stop) != Ok(true)
            };
            if any_choice(&structure.cover, &items, &mut budget, &mut breaks) != Some(false) {
                return facts.stop.check().map(|()| false);
            }
        }
        Ok(true)
    }
}

impl Run<'_> {
    /// Hands on a model's cover, as a model of its own, if it implies the few constraints that are left over.
    pub(super) fn with_idle_rest<T>(
        &self,
        facts: &Facts<'_>,
        structure: &Structure<'_>,
        then: impl FnOnce(&Facts<'_>, &Structure<'_>) -> Result<T, Halt>,
    ) -> Result<Option<T>, Halt> {
        let is_near = structure.left_over().count() <= tuning::SHORT_LIST && !structure.ran_short;
        let Some(sieve) = is_near.then(|| Sieve::for_cover(facts, structure)).flatten() else { return Ok(None) };
        let core = &self.facts(&sieve.core);
        match self.recognise(core, Structure::FULL)? {
            Ok(whole) if whole.leftover().is_none() && sieve.is_idle(facts, &whole)? => then(core, &whole).map(Some),
            _ => Ok(None),
        }
    }

    /// The sieve with the least forecast, if that is well below the `rival`'s, and the forecast.
    pub(super) fn best_sieve(
        &self,
        facts: &Facts<'_>,
        sieves: impl IntoIterator<Item = Option<Sieve>>,
        rival: Work,
    ) -> Result<Option<(Sieve, Work)>, Stopped> {
        let (mut best, mut least) = (None, rival / 2.0);
        let is_worth = rival * tuning::SET_UP_SHARE > tuning::BRIEF / 4.0 && !self.settings.divide;
        for sieve in sieves.into_iter().flatten().filter(|_| is_worth) {
            let core = &self.facts(&sieve.core);
            let (work, solutions) = match self.recognise(core, self.set_up_work(rival).max(Structure::LIGHT))? {
                Ok(structure) if structure.leftover().is_none() => {
                    let reduced = Reduced::new(&structure);
                    let kernel = Kernel::new(&reduced.cover, &[], least, self.level, self.stop())?;
                    (kernel.work, kernel.solutions())
                }
                _ => self.forecast(core).map(|forecast| (forecast.work, forecast.solutions))?,
            };
            let steps = sieve.completion(facts, &sieve.rest, &[]).steps();
            let work = work + solutions * (2.0 * facts.declared() as f64 + tuning::CHECK * steps as f64);
            if work < least {
                (best, least) = (Some(sieve), work);
            }
        }
        Ok(best.map(|sieve| (sieve, least)))
    }

    /// The sieve for a kernel that was asked for, unless the rest is what really limits the search.
    pub(super) fn asked_sieve(&self, facts: &Facts<'_>, sieve: Option<Sieve>, why: &str) -> Result<Sieve, Halt> {
        let rival = SECOND + tuning::LOPSIDED * self.forecast(facts)?.work;
        self.best_sieve(facts, [sieve], rival)?.map(|best| best.0).ok_or_else(|| self.unfit(why))
    }

    /// Lists the core's solutions, and hands those that meet the rest to the sink. Without one, it counts them.
    pub(super) fn sift(
        &self,
        facts: &Facts<'_>,
        sieve: &Sieve,
        mut sink: Option<&mut dyn Sink>,
        pace: Pace<'_>,
    ) -> Result<Outcome, Halt> {
        debug_assert!(sieve.core.hints == Hints::default());
        let shown = facts.vars().filter(|&var| sink.is_some() && facts.role(var) == Role::Aux).collect_vec();
        let mut completion = sieve.completion(facts, &sieve.rest, &shown);
        let (mut values, mut seen, mut count) = (vec![0; facts.variables.len()], 0u64, 0u64);
        let mut check = |solution: &[i64]| {
            values[..solution.len()].copy_from_slice(solution);
            seen += 1;
            if seen.is_multiple_of(1024) {
                pace(1024.0 * tuning::CHECK * (completion.steps() + solution.len()) as f64);
            }
            if !completion.complete(facts, &mut values, self.stop())? {
                return Ok(());
            }
            count += 1;
            sink.as_mut().map_or(Ok(()), |sink| sink.solution(&values[..solution.len()]))
        };
        let mut outcome = self.list_whole(&self.facts(&sieve.core), &mut check)?;
        outcome.reason += " That is for part of the problem, on whose solutions the rest is checked.";
        outcome.stats.add("checked", sieve.rest.len() as u64);
        Ok(Outcome { count: count.into(), ..outcome })
    }
}

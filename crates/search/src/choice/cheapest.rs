//! Counts a cover by the cheapest method that fits.
//!
//! The kernel, signs and the general backtracker can say what they will cost. Memo cannot, since that depends on how
//! many residual problems turn out equal. So it is tried, and given up once it looks like costing more than the rest.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Method, Outcome, Stopped};

use super::{ASKED_FOR, IS_SMALL, PROPAGATES, Run, weighed};
use crate::cost::{self, Cost, ENDLESS, MICROSECOND, MILLISECOND, SECOND};
use crate::cover::Cover;
use crate::kernel::{Attempt, Kernel};
use crate::memo::{Memo, Progress};
use crate::signs::Signs;
use crate::structure::Reduced;
use crate::symmetry::{Permutation, discover, orbits};

/// What the kernel may spend on a count before the methods are compared.
const SMALL: Cost = 300.0 * MICROSECOND;
/// What memo may always spend.
const MEMO_ALLOWANCE: Cost = 300.0 * MICROSECOND;
const MANY_ITEMS: u32 = 2000;
/// A count that would take longer is not going to be finished, in however many parts.
const HOPELESS: Cost = 1e9 * SECOND;

/// What a few random choices show of a cover.
pub(super) struct Glance {
    /// The sum over signs, if it fits.
    signs: Option<Signs>,
    /// Very roughly what the cheaper of that and the kernel costs.
    pub rough: Cost,
    met_solution: bool,
}

impl Run<'_> {
    /// The share of the usual effort that goes into choosing a method. Each part of a run repeats that work.
    fn thrift(&self) -> f64 {
        if self.settings.divide { 0.05 } else { 1.0 }
    }

    /// Counts a cover. If it is all of a `reduced` model, the general backtracker is among the methods.
    pub(super) fn count_cover(
        &self,
        cover: &Cover,
        declared: &[Permutation],
        reduced: Option<&Reduced<'_>>,
    ) -> Result<Outcome, Halt> {
        let model = reduced.map(|reduced| reduced.structure.model);
        let by_kernel = |kernel: &Kernel<'_>| match reduced.filter(|_| self.settings.divide) {
            Some(reduced) => self.divide_kernel(kernel, reduced),
            None => kernel.count(self.settings),
        };
        let explained = |outcome: Outcome, reason: &str, symmetries: &[Permutation]| {
            let symmetric = match symmetries.len() {
                0 => "",
                all if all == declared.len() => " It uses the declared symmetries that were proved.",
                _ => " It uses symmetries that were found in the structure and proved.",
            };
            Outcome { reason: format!("{}{symmetric}", if self.is_auto() { reason } else { ASKED_FOR }), ..outcome }
        };
        if self.settings.method == Method::Signs {
            let signs = Signs::new(cover, declared, None, self.level).map_err(|why| self.unfit(&why))?;
            return Ok(explained(signs.count(self.settings)?, "", declared));
        } else if self.settings.method == Method::Memo {
            return self.try_memo(Memo::of_cover(cover, self.stop()), 0.0, 0.0)?.ok_or(Halt::Stopped);
        }
        if let Some(mut attempt) = Attempt::new(cover, SMALL, self.level, self.stop())
            && let Some(count) = attempt.count()
        {
            return Ok(explained(attempt.outcome(count.into()), IS_SMALL, &[]));
        } else if !self.is_auto() {
            let kernel = Kernel::new(cover, declared, ENDLESS, self.level, self.stop())?;
            return Ok(explained(by_kernel(&kernel)?, "", declared));
        }

        // Memo's set-up goes over every conflict of every option.
        let memo_set_up = 100.0 * (0..cover.options()).map(|option| cover.reach(option)).sum::<usize>() as f64;
        let is_worth_memo = |rival: Cost| rival * self.thrift() * self.thrift() > 4.0 * memo_set_up;
        let memo_against = |rival: Cost| match is_worth_memo(rival) {
            true => self.try_memo(Memo::of_cover(cover, self.stop()), rival, 0.0),
            false => Ok(None),
        };
        // A probe's cost grows with the square of the items, and a problem with so many is usually a long one.
        if cover.items() > MANY_ITEMS
            && let Some(outcome) = memo_against(25.0 * f64::from(cover.items()) * f64::from(cover.items()))?
        {
            return Ok(outcome);
        }
        let Glance { signs, rough, met_solution } = self.glance(cover, declared)?;
        if let Some(outcome) = model.filter(|_| !met_solution).and_then(|model| weighed(model, self.thrift() * rough)) {
            return Ok(outcome);
        }
        if let Some(outcome) = memo_against(rough)? {
            return Ok(outcome);
        }
        let symmetries = self.with_discovered(cover, declared, rough)?;
        let signs = signs
            .filter(|_| symmetries.len() == declared.len())
            .or_else(|| Signs::new(cover, &symmetries, Some(rough), self.level).ok());
        let rival = signs.as_ref().map_or(ENDLESS, |signs| signs.cost);
        let worth = if self.settings.divide { rival.min(rough * self.thrift()) } else { rival };
        let kernel = Kernel::new(cover, &symmetries, worth, self.level, self.stop())?;
        // A glance often misses the few deep paths that make up most of a tree.
        if (kernel.cost.min(rival) > 10.0 * rough || !is_worth_memo(rough))
            && let Some(outcome) = memo_against(kernel.cost.min(rival))?
        {
            return Ok(outcome);
        }

        let mut reason = format!(
            "It is forecast to be the cheapest method that fits. The forecast for the kernel on one thread is {}",
            cost::in_words(kernel.cost)
        );
        reason += &if signs.is_some() { format!(", and for signs {}.", cost::in_words(rival)) } else { ".".into() };
        match (signs, model) {
            (Some(signs), _) if signs.cost < kernel.cost => {
                Ok(explained(signs.count(self.settings)?, &reason, &symmetries))
            }
            (_, Some(model)) if self.propagation_pays(model, &kernel)? => self.count_by_backtracking(model, PROPAGATES),
            _ => Ok(explained(by_kernel(&kernel)?, &reason, &symmetries)),
        }
    }

    pub(super) fn glance(&self, cover: &Cover, symmetries: &[Permutation]) -> Result<Glance, Stopped> {
        let kernel = Kernel::new(cover, symmetries, 0.0, self.level, self.stop())?;
        let signs = Signs::new(cover, symmetries, Some(kernel.cost), self.level).ok();
        let rough = signs.as_ref().map_or(kernel.cost, |signs| signs.cost.min(kernel.cost));
        Ok(Glance { signs, rough, met_solution: kernel.met_solution() })
    }

    /// The declared symmetries and, under `auto`, those that a small share of a count's `cost` discovers besides.
    pub(super) fn with_discovered(
        &self,
        cover: &Cover,
        declared: &[Permutation],
        cost: Cost,
    ) -> Result<Vec<Permutation>, Stopped> {
        let budget = if self.is_auto() { (self.thrift() * cost / 25.0).min(SECOND) } else { 0.0 };
        let mut symmetries = [declared, &discover(cover, budget, self.stop())?].concat();
        let orbit_count = |symmetries: &[Permutation]| orbits(cover.options(), symmetries).1.len();
        if orbit_count(&symmetries) == orbit_count(declared) {
            symmetries.truncate(declared.len());
        }
        Ok(symmetries)
    }

    /// Counts by memo. Under `auto` there is no outcome if it doesn't fit, or falls behind what the `rival` costs.
    /// It may spend the part `credit` of that on any count that looks no costlier, and up to half of it on others.
    pub(super) fn try_memo(&self, memo: Result<Memo, Halt>, rival: Cost, credit: f64) -> Result<Option<Outcome>, Halt> {
        let memo = match memo {
            Err(Halt::Failed(EngineError::Unfit(_))) if self.is_auto() => return Ok(None),
            Err(Halt::Failed(EngineError::Unfit(why))) => return Err(self.unfit(&why)),
            memo => memo?,
        };
        let mut go_on = |progress: &Progress| {
            if !self.is_auto() || progress.spent <= MEMO_ALLOWANCE {
                return true;
            }
            // Memo is one piece of work, which cannot be saved or shared.
            let is_too_long = self.settings.divide && progress.spent > 5.0 * SECOND && rival < HOPELESS;
            // The more partial solutions its states have stood for, the more of the rival's cost it may risk.
            let trust = (progress.sharing / 200.0).min(1.0);
            let risk = rival * trust * trust;
            // Growth that looks ruinous often ends soon, if states are already shared.
            let hope = if progress.ahead < rival { 1.0 } else { (progress.sharing / 100.0).min(0.5) };
            progress.spent < (self.thrift() * rival / 500.0).min(20.0 * MILLISECOND)
                || progress.spent < hope * credit * self.thrift() * rival && !is_too_long
                || progress.spent + progress.ahead < risk && !is_too_long
        };
        let mut progress = Progress::default();
        // The limit is on the whole process, and the allocator keeps much of what earlier layers have freed.
        let count = match memo.count(self.settings.memory_limit / 4, self.stop(), &mut progress, &mut go_on) {
            Ok(None) => return Ok(None),
            count => count.ok().flatten(),
        };
        let reason = if self.is_auto() { "Many partial solutions leave the same problem behind." } else { ASKED_FOR };
        let (complete, count) = (count.is_some(), count.unwrap_or_default());
        let mut outcome =
            Outcome { complete, count, method: Method::Memo.name(), reason: reason.into(), ..Outcome::default() };
        outcome.stats.add("states", progress.states);
        Ok(Some(outcome))
    }
}

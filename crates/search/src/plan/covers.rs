//! Counts a cover: by the kernel, by signs or by the general backtracker, whichever is forecast to be the cheapest.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Method, Outcome, Settings, Stopped};

use super::race::{Race, Sweeping};
use super::{ASKED_FOR, IS_SMALL, PROPAGATES, Run};
use crate::count::frontier::Subject;
use crate::count::signs::Signs;
use crate::cover::Cover;
use crate::cover::kernel::{Attempt, Kernel};
use crate::cover::structure::Reduced;
use crate::cover::symmetry::{Permutation, discover, orbits};
use crate::enumerate;
use crate::facts::Facts;
use crate::propagators::relaxations::Weighing;
use crate::support::work::{ENDLESS, Pace, SECOND, Work, in_words};
use crate::tuning;

/// What a few random choices show of a cover.
pub(super) struct Sketch {
    /// The sum over signs, if it fits.
    signs: Option<Signs>,
    /// Very roughly what the cheaper of that and the kernel takes.
    pub rough: Work,
    met_solution: bool,
}

impl Run<'_> {
    /// The share of the usual work that goes into choosing a method. Each part of a count repeats that work.
    fn care(&self) -> f64 {
        if self.settings.divide { tuning::PART_SHARE } else { 1.0 }
    }

    /// Counts a cover. If it is the `whole` of a model, the general backtracker is among the methods.
    pub(super) fn count_cover(
        &self,
        cover: &Cover,
        declared: &[Permutation],
        whole: Option<(&Facts<'_>, &Reduced<'_>)>,
    ) -> Result<Outcome, Halt> {
        let by_kernel =
            |kernel: &Kernel<'_>, settings: &Settings, pace: Pace<'_>| match whole.filter(|_| settings.divide) {
                Some((facts, reduced)) => Ok(match kernel.divide(reduced, self.stop())? {
                    // The kernel chooses what no decision tells.
                    None => enumerate::count(facts, settings, pace)?,
                    division => Outcome { division, method: Method::Kernel.name(), ..Outcome::default() },
                }),
                None => kernel.count(settings, pace),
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
            return self.sweep(Subject::Cover(cover));
        } else if let Some(mut attempt) = Attempt::new(cover, tuning::BRIEF / 3.0, self.level, self.stop())
            && let Some(count) = attempt.count()
        {
            return Ok(explained(attempt.outcome(count.into()), IS_SMALL, &[]));
        } else if !self.is_auto() {
            let kernel = Kernel::new(cover, declared, ENDLESS, self.level, self.stop())?;
            return Ok(explained(by_kernel(&kernel, self.settings, &|_| {})?, "", declared));
        }

        // Each forecast is dearer and better than the last, and the tasks get their share of one before the next is made.
        let mut race = Race::new(self.settings);
        race.enter(Sweeping::new(Subject::Cover(cover)));
        if let Some(outcome) = race.offer(Kernel::least_survey(cover))? {
            return Ok(outcome);
        }
        let Sketch { signs, rough, met_solution } = self.sketch(cover, declared)?;
        if let Some((facts, _)) = whole.filter(|_| !met_solution) {
            race.enter(Weighing::new(facts));
        }
        if let Some(outcome) = race.offer(rough * tuning::SKETCH_SHARE)? {
            return Ok(outcome);
        }
        let symmetries = self.with_discovered(cover, declared, rough)?;
        let signs = signs
            .filter(|_| symmetries.len() == declared.len())
            .or_else(|| Signs::new(cover, &symmetries, Some(rough), self.level).ok());
        let rival = signs.as_ref().map_or(ENDLESS, |signs| signs.work);
        let worth = if self.settings.divide { rival.min(rough * self.care()) } else { rival };
        let kernel = Kernel::new(cover, &symmetries, worth, self.level, self.stop())?;
        if let Some(outcome) = race.offer(kernel.work.min(rival))? {
            return Ok(outcome);
        }

        let for_signs =
            signs.as_ref().map(|signs| format!(", and for signs {}", in_words(signs.work))).unwrap_or_default();
        let reason = format!(
            "It is forecast to be the cheapest method that fits. The forecast for the kernel on one thread is {}{for_signs}.",
            in_words(kernel.work)
        );
        race.run(|settings, pace| match (signs, whole) {
            (Some(signs), _) if signs.work < kernel.work => Ok(explained(signs.count(settings)?, &reason, &symmetries)),
            (_, Some((facts, _))) if self.propagation_pays(facts, &kernel)? => {
                Ok(Outcome { reason: PROPAGATES.into(), ..enumerate::count(facts, settings, pace)? })
            }
            _ => Ok(explained(by_kernel(&kernel, settings, pace)?, &reason, &symmetries)),
        })
    }

    pub(super) fn sketch(&self, cover: &Cover, symmetries: &[Permutation]) -> Result<Sketch, Stopped> {
        let kernel = Kernel::new(cover, symmetries, 0.0, self.level, self.stop())?;
        let signs = Signs::new(cover, symmetries, Some(kernel.work), self.level).ok();
        let rough = signs.as_ref().map_or(kernel.work, |signs| signs.work.min(kernel.work));
        Ok(Sketch { signs, rough, met_solution: kernel.met_solution() })
    }

    /// The declared symmetries and, under `auto`, those that a small share of a count's `work` discovers besides.
    pub(super) fn with_discovered(
        &self,
        cover: &Cover,
        declared: &[Permutation],
        work: Work,
    ) -> Result<Vec<Permutation>, Stopped> {
        let budget = if self.is_auto() { (self.care() * work * tuning::SET_UP_SHARE).min(SECOND) } else { 0.0 };
        let mut symmetries = [declared, &discover(cover, budget, self.stop())?].concat();
        let orbit_count = |symmetries: &[Permutation]| orbits(cover.options(), symmetries).1.len();
        if orbit_count(&symmetries) == orbit_count(declared) {
            symmetries.truncate(declared.len());
        }
        Ok(symmetries)
    }

    /// Whether the general backtracker would beat the kernel, which only looks one step ahead.
    pub(super) fn propagation_pays(&self, facts: &Facts<'_>, kernel: &Kernel<'_>) -> Result<bool, Stopped> {
        let is_long = kernel.work > if kernel.met_solution() { SECOND } else { tuning::LONG };
        Ok(is_long && 2.0 * self.forecast(facts)?.work < kernel.work)
    }
}

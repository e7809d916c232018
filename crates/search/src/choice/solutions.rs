//! The questions whose answers are solutions.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Outcome, Question, Settings, Sink, Stopped};
use bezzel_model::flat::{FlatModel, Hints};

use super::{ASKED_FOR, IS_SMALL, PROPAGATES, Run, beyond_kernel, refuted};
use crate::cost::{Cost, MILLISECOND, SECOND};
use crate::kernel::{Attempt, Kernel};
use crate::lists::Lists;
use crate::parity::{parity, refute};
use crate::structure::{Effort, Reduced, option_count};

/// What the kernel may spend on finding a solution before the general engine, which learns, takes over.
const FINDING: Cost = 2.0 * MILLISECOND;
/// With more options than this, the kernel's set-up alone would use that up.
const FINDING_OPTIONS: u128 = 2048;
/// What the kernel may spend on a listing before it is surveyed and shared out.
const LISTING: Cost = MILLISECOND;
/// A listing with more solutions is not small.
const LISTING_SOLUTIONS: usize = 64;
const ENDLESS_LISTING: Cost = 1e5 * SECOND;
const LISTING_OPTIONS: u128 = 1 << 16;

const HINTED: &str = "The problem has search hints, which only the general backtracker follows.";

impl Run<'_> {
    pub(super) fn optimise(&self, model: &FlatModel, sink: &mut dyn Sink) -> Result<Outcome, Halt> {
        self.parity_or_backtrack(model, Question::Optimise, sink, "Only the general backtracker optimises.")
    }

    pub(super) fn find(&self, model: &FlatModel, sink: &mut dyn Sink) -> Result<Outcome, Halt> {
        const LEARNS: &str = "The general backtracker learns and restarts, which finds a hidden solution soonest.";
        if !self.is_auto() {
            return self.first_listed(model, sink);
        } else if model.hints != Hints::default() {
            return self.parity_or_backtrack(model, Question::Find, sink, HINTED);
        } else if option_count(model) > FINDING_OPTIONS {
            return self.parity_or_backtrack(model, Question::Find, sink, LEARNS);
        }
        let structure = self.recognise(model, Effort::LIGHT)?.map_err(|why| self.unfit(&why))?;
        if let Some(parity) = refute(&structure, self.stop())? {
            return Ok(refuted(parity));
        }
        if let Some(why) = structure.leftover() {
            return self.backtrack(model, Question::Find, sink, &beyond_kernel(&why));
        }
        let reduced = Reduced::new(&structure);
        match self.attempt(&reduced, true, sink) {
            Some(outcome) => Ok(outcome),
            None => self.backtrack(model, Question::Find, sink, LEARNS),
        }
    }

    pub(super) fn list(&self, model: &FlatModel, sink: &mut dyn Sink) -> Result<Outcome, Halt> {
        if self.is_auto() && model.hints != Hints::default() {
            return self.parity_or_backtrack(model, Question::List, sink, HINTED);
        } else if self.is_auto() && option_count(model) > LISTING_OPTIONS {
            return self.parity_or_backtrack(
                model,
                Question::List,
                sink,
                "The problem is too large for the kernel to pay.",
            );
        }
        let structure = match self.recognise_if_worth(model, Effort::MEDIUM)? {
            Ok(structure) => structure,
            Err(why) if self.is_auto() => {
                return self.parity_or_backtrack(model, Question::List, sink, &beyond_kernel(&why));
            }
            Err(why) => return Err(self.unfit(&why)),
        };
        if let Some(parity) = refute(&structure, self.stop())? {
            return Ok(refuted(parity));
        }
        match structure.leftover() {
            Some(why) if self.is_auto() => return self.backtrack(model, Question::List, sink, &beyond_kernel(&why)),
            Some(why) => return Err(self.unfit(&why)),
            None => {}
        }
        let reduced = Reduced::new(&structure);
        if let Some(outcome) = self.attempt(&reduced, false, sink) {
            return Ok(outcome);
        }
        let kernel = Kernel::new(&reduced.cover, &[], SECOND / 2.0, self.level, self.stop())?;
        if self.is_auto() && self.propagation_pays(model, &kernel)? {
            return self.backtrack(model, Question::List, sink, PROPAGATES);
        }
        // Only the start of an endless listing is ever seen. Taking the first option every time tends to lead into a
        // vast corner without solutions, and random options don't.
        let shuffled = (kernel.cost > ENDLESS_LISTING).then(|| reduced.cover.shuffled(self.settings.seed));
        let kernel =
            shuffled.as_ref().map_or(Ok(kernel), |cover| Kernel::new(cover, &[], 0.0, self.level, self.stop()))?;
        let reason = if self.is_auto() { "The problem is an exact cover with conflicts." } else { ASKED_FOR };
        Ok(Outcome { reason: reason.into(), ..kernel.list(&reduced.decoder(), self.settings, sink)? })
    }

    /// Whether the general backtracker would beat the kernel, which only looks one step ahead.
    pub(super) fn propagation_pays(&self, model: &FlatModel, kernel: &Kernel<'_>) -> Result<bool, Stopped> {
        let is_long = kernel.cost > if kernel.met_solution() { SECOND } else { 20.0 * MILLISECOND };
        Ok(is_long && 2.0 * self.backtracking_cost(model)? < kernel.cost)
    }

    pub(super) fn parity_or_backtrack(
        &self,
        model: &FlatModel,
        question: Question<'_>,
        sink: &mut dyn Sink,
        reason: &str,
    ) -> Result<Outcome, Halt> {
        match parity(model, self.stop()) {
            Some(parity) => Ok(refuted(parity)),
            None => self.backtrack(model, question, sink, reason),
        }
    }

    /// Finds a solution as the first of a listing.
    fn first_listed(&self, model: &FlatModel, sink: &mut dyn Sink) -> Result<Outcome, Halt> {
        let settings = Settings { ledger: None, ..self.settings.clone() };
        let mut first = |values: &[i64]| sink.solution(values).and(Err(Stopped));
        let outcome = Run { settings: &settings, ..*self }.list(model, &mut first)?;
        Ok(Outcome { complete: outcome.complete || outcome.count == 1u8.into(), ..outcome })
    }

    /// Answers a small problem, for its `first` solution or for all. The sink hears nothing unless it succeeds.
    fn attempt(&self, reduced: &Reduced<'_>, first: bool, sink: &mut dyn Sink) -> Option<Outcome> {
        let shuffled = (first && self.settings.seed != 0).then(|| reduced.cover.shuffled(self.settings.seed));
        let cover = shuffled.as_ref().unwrap_or(&reduced.cover);
        let mut attempt = Attempt::new(cover, if first { FINDING } else { LISTING }, self.level, self.stop())?;
        let mut found = Lists::default();
        let exhausted = attempt.list(first, &mut |options| {
            found.push(options.iter().copied());
            if first || found.len() > LISTING_SOLUTIONS { Err(Stopped) } else { Ok(()) }
        });
        if !(exhausted || first && found.len() == 1) {
            return None;
        }
        let (decoder, mut values, mut given) = (reduced.decoder(), Vec::new(), 0usize);
        let all_wanted = found.iter().all(|options| {
            decoder.decode(options, &mut values);
            given += 1;
            sink.solution(&values).is_ok()
        });
        let reason = if self.is_auto() { IS_SMALL } else { ASKED_FOR }.into();
        Some(Outcome { complete: first || all_wanted, reason, ..attempt.outcome(given.into()) })
    }
}

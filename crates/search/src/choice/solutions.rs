//! The questions whose answers are solutions.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Method, Outcome, Question, Sink, Stopped};
use bezzel_model::flat::{FlatModel, Hints};
use rustc_hash::FxHashSet;

use super::{ASKED_FOR, IS_SMALL, PROPAGATES, Run, beyond_kernel, refuted, weighed};
use crate::cost::{Cost, MILLISECOND, SECOND};
use crate::kernel::{Attempt, Kernel};
use crate::parity::{parity, refute};
use crate::structure::{Effort, Reduced, option_count};

/// What the kernel may spend on finding a solution before the general engine, which learns, takes over.
const FINDING: Cost = 2.0 * MILLISECOND;
/// With more options than this, the kernel's set-up alone would use that up.
const FINDING_OPTIONS: u128 = 2048;
/// What the kernel may spend on a listing before it is surveyed and shared out.
const LISTING: Cost = MILLISECOND;
/// The solutions that it may hand over by then, which the rest of the listing leaves out.
const LISTING_SOLUTIONS: usize = 64;
/// A shorter listing follows the hints even where it need not.
const LONG_LISTING: Cost = 10.0 * MILLISECOND;
const ENDLESS_LISTING: Cost = 1e5 * SECOND;
const LISTING_OPTIONS: u128 = 1 << 16;

const IS_COVER: &str = "The problem is an exact cover with conflicts.";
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
            Attempted::Ended(outcome) => Ok(outcome),
            Attempted::Gave(_) => self.backtrack(model, Question::Find, sink, LEARNS),
        }
    }

    pub(super) fn list(&self, model: &FlatModel, sink: &mut dyn Sink) -> Result<Outcome, Halt> {
        if self.is_auto()
            && model.hints != Hints::default()
            && !(model.hints.any_order && self.backtracking_cost(model)? > LONG_LISTING)
        {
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
        let mut given = match self.attempt(&reduced, false, sink) {
            Attempted::Ended(outcome) => return Ok(outcome),
            Attempted::Gave(given) => given,
        };
        let mut pass_on_new =
            |values: &[i64]| if !given.is_empty() && given.remove(values) { Ok(()) } else { sink.solution(values) };
        let outcome = match self.list_at_length(&reduced, &mut pass_on_new) {
            Err(Halt::Stopped) => {
                Outcome { method: Method::Kernel.name(), reason: IS_COVER.into(), ..Outcome::default() }
            }
            outcome => outcome?,
        };
        debug_assert!(given.is_empty() || !outcome.complete);
        Ok(Outcome { count: &outcome.count + given.len(), ..outcome })
    }

    fn list_at_length(&self, reduced: &Reduced<'_>, sink: &mut dyn Sink) -> Result<Outcome, Halt> {
        let model = reduced.structure.model;
        let kernel = Kernel::new(&reduced.cover, &[], SECOND / 2.0, self.level, self.stop())?;
        if self.is_auto()
            && !kernel.met_solution()
            && let Some(outcome) = weighed(model, kernel.cost)
        {
            return Ok(outcome);
        } else if self.is_auto() && self.propagation_pays(model, &kernel)? {
            return self.backtrack(model, Question::List, sink, PROPAGATES);
        }
        // Only the start of an endless listing is ever seen. Taking the first option every time tends to lead into a
        // vast corner without solutions, and random options don't.
        let shuffled = (kernel.cost > ENDLESS_LISTING).then(|| reduced.cover.shuffled(self.settings.seed));
        let kernel =
            shuffled.as_ref().map_or(Ok(kernel), |cover| Kernel::new(cover, &[], 0.0, self.level, self.stop()))?;
        let reason = if self.is_auto() { IS_COVER } else { ASKED_FOR };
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
        let settings = self.settings.aside();
        let mut first = |values: &[i64]| sink.solution(values).and(Err(Stopped));
        let outcome = Run { settings: &settings, ..*self }.list(model, &mut first)?;
        Ok(Outcome { complete: outcome.complete || outcome.count == 1u8.into(), ..outcome })
    }

    /// Searches briefly, for the `first` solution or for all, and hands over those that it finds.
    fn attempt(&self, reduced: &Reduced<'_>, first: bool, sink: &mut dyn Sink) -> Attempted {
        let shuffled = (first && self.settings.seed != 0).then(|| reduced.cover.shuffled(self.settings.seed));
        let (cover, mut given) = (shuffled.as_ref().unwrap_or(&reduced.cover), FxHashSet::default());
        let Some(mut attempt) = Attempt::new(cover, if first { FINDING } else { LISTING }, self.level, self.stop())
        else {
            return Attempted::Gave(given);
        };
        let (decoder, mut is_enough) = (reduced.decoder(), false);
        let exhausted = attempt.list(first, &mut |options| {
            let mut values = Vec::new();
            decoder.decode(options, &mut values);
            is_enough = sink.solution(&values).is_err() || first;
            given.insert(values);
            if is_enough || given.len() == LISTING_SOLUTIONS { Err(Stopped) } else { Ok(()) }
        });
        if !exhausted && !is_enough {
            return Attempted::Gave(given);
        }
        let reason = if !self.is_auto() {
            ASKED_FOR
        } else if exhausted {
            IS_SMALL
        } else {
            IS_COVER
        }
        .into();
        Attempted::Ended(Outcome { complete: first || exhausted, reason, ..attempt.outcome(given.len().into()) })
    }
}

/// How a brief search went.
enum Attempted {
    /// It answered the question, or the sink wanted no more.
    Ended(Outcome),
    /// It gave up, after handing over these solutions.
    Gave(FxHashSet<Vec<i64>>),
}

//! Counts solutions, or classes of them, by the cheapest method that fits.
//!
//! The kernel, signs and the general backtracker can say what they will cost. Memo cannot, since that depends on how
//! many residual problems turn out equal. So it is tried, and given up once it looks like costing more than the rest.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Method, Outcome, Question, Settings, Stats, Stopped, ValueMap};
use bezzel_model::flat::FlatModel;
use num_bigint::BigUint;

use super::parts::Parts;
use super::scaled::Scale;
use super::{ASKED_FOR, IS_SMALL, PROPAGATES, Run, beyond_kernel, refuted};
use crate::cost::{self, Cost, ENDLESS, MICROSECOND, MILLISECOND, SECOND};
use crate::cover::Cover;
use crate::kernel::{Attempt, Kernel};
use crate::memo::{Memo, Progress, unfold};
use crate::parity::refute;
use crate::signs::Signs;
use crate::structure::{Effort, Reduced, Structure};
use crate::symmetry::{Permutation, conjugacy_classes, discover, fixed_by, orbits, prove};

/// What the kernel may spend on a count before the methods are compared.
const SMALL: Cost = 300.0 * MICROSECOND;
/// What memo may always spend.
const MEMO_ALLOWANCE: Cost = 300.0 * MICROSECOND;
/// A count that would take longer is not going to be finished, in however many parts.
const HOPELESS: Cost = 1e9 * SECOND;

impl Run<'_> {
    pub(super) fn count(&self, model: &FlatModel, maps: &[ValueMap]) -> Result<Outcome, Halt> {
        let Some(parts) = Parts::of(model) else { return self.count_connected(model, maps) };
        let (aside, mut stats) = (self.without_ledger(), Stats::default());
        let mut scale = Scale { factor: parts.free.clone(), ..Scale::default() };
        for part in 1..parts.len() {
            let (model, maps) = parts.get(part, maps);
            let outcome = Run { settings: &aside, ..*self }.count_connected(&model, &maps)?;
            if !outcome.complete || outcome.count == BigUint::ZERO {
                return Ok(Outcome { count: BigUint::ZERO, ..outcome });
            }
            scale.factor *= outcome.count;
            stats.merge(&outcome.stats);
        }
        let (largest, maps) = parts.get(0, maps);
        let mut outcome =
            scale.apply(self.settings, |settings| Run { settings, ..*self }.count_connected(&largest, &maps))?;
        outcome.stats.merge(&stats);
        if self.is_auto() && largest.constraints.is_empty() {
            outcome.method = Method::Memo.name();
            outcome.reason = "No constraint ties the variables together, so their numbers of values multiply.".into();
        } else {
            outcome.reason += " That is for the largest of the problem's independent parts, whose counts multiply.";
        }
        Ok(outcome)
    }

    /// By Burnside's lemma. Only the count for the identity is large, so only that one is shared out.
    pub(super) fn count_classes(&self, model: &FlatModel, maps: &[ValueMap]) -> Result<Outcome, Halt> {
        if maps.is_empty() {
            return self.count(model, maps);
        }
        let cannot =
            |why: &str| Halt::from(EngineError::Unfit(format!("the classes cannot be counted without listing: {why}")));
        let structure = self.recognise(model, Effort::FULL)?.map_err(|why| cannot(&why))?;
        if let Some(parity) = refute(&structure, self.stop())? {
            return Ok(refuted(parity));
        }
        structure.leftover().map_or(Ok(()), |why| Err(cannot(&why)))?;
        let reduced = Reduced::new(&structure);
        let (symmetries, unproved) = prove(&reduced, maps, self.stop())?;
        if let Some(name) = unproved.first() {
            return Err(cannot(&format!("the problem's structure doesn't show that `{name}` is a symmetry")));
        }
        if self.settings.method == Method::Signs {
            Signs::new(&reduced.cover, &[], self.level).map_err(|why| self.unfit(&why))?;
        }

        let classes = conjugacy_classes(reduced.cover.options(), &symmetries, self.stop())?;
        let (aside, mut stats) = (Settings { method: Method::Auto, ..self.without_ledger() }, Stats::default());
        let mut scale =
            Scale { divisor: classes.iter().map(|class| class.1).sum::<usize>().into(), ..Scale::default() };
        for (symmetry, size) in &classes[1..] {
            let fixed =
                Run { settings: &aside, ..*self }.count_cover(&fixed_by(&reduced.cover, symmetry), &[], None)?;
            if !fixed.complete {
                return Err(Halt::Stopped);
            }
            scale.extra += fixed.count * *size;
            stats.merge(&fixed.stats);
        }
        let count =
            |settings: &Settings| Run { settings, ..*self }.count_cover(&reduced.cover, &symmetries, Some(model));
        let mut outcome = scale.apply(self.settings, count)?;
        outcome.stats.merge(&stats);
        outcome.reason += &format!(" Burnside's lemma over a group of {} gives the classes.", scale.divisor);
        Ok(outcome)
    }

    fn without_ledger(&self) -> Settings {
        Settings { ledger: None, ..self.settings.clone() }
    }

    pub(super) fn count_connected(&self, model: &FlatModel, maps: &[ValueMap]) -> Result<Outcome, Halt> {
        let structure = match self.recognise(model, Effort::FULL)? {
            Ok(structure) => structure,
            Err(why) if self.is_auto() => return self.count_by_backtracking(model, &beyond_kernel(&why)),
            Err(why) => return Err(self.unfit(&why)),
        };
        if let Some(parity) = refute(&structure, self.stop())? {
            return Ok(refuted(parity));
        }
        if let Some(why) = structure.leftover() {
            return self.count_general(&structure, &why);
        }
        let reduced = Reduced::new(&structure);
        let (symmetries, unproved) = prove(&reduced, maps, self.stop())?;
        let mut outcome = self.count_cover(&reduced.cover, &symmetries, Some(model))?;
        if !unproved.is_empty() {
            outcome.reason += &format!(" Not proved, and so not used: `{}`.", unproved.join("`, `"));
        }
        Ok(outcome)
    }

    fn count_by_backtracking(&self, model: &FlatModel, reason: &str) -> Result<Outcome, Halt> {
        self.backtrack(model, Question::Count(&[]), &mut |_: &[i64]| Ok(()), reason)
    }

    /// Counts a model of which the cover is only a part, as `why` says.
    fn count_general(&self, structure: &Structure<'_>, why: &str) -> Result<Outcome, Halt> {
        if matches!(self.settings.method, Method::Kernel | Method::Signs) {
            return Err(self.unfit(why));
        }
        let model = structure.model;
        let unfolded = structure.flaw.is_none().then(|| unfold(model)).flatten();
        let unfolded =
            unfolded.as_ref().map(|model| Structure::recognise(model, Effort::FULL, self.stop())).transpose()?;
        let memo = Memo::of_structure(unfolded.as_ref().unwrap_or(structure), self.stop());
        match self.try_memo(memo, &mut || self.backtracking_cost(model))? {
            Some(outcome) => Ok(outcome),
            None => self.count_by_backtracking(model, &format!("{} Memo would not pay.", beyond_kernel(why))),
        }
    }

    /// Counts a cover. If it is all of a `model`, the general backtracker is among the methods.
    fn count_cover(&self, cover: &Cover, declared: &[Permutation], model: Option<&FlatModel>) -> Result<Outcome, Halt> {
        let explained = |outcome: Outcome, reason: &str, symmetries: &[Permutation]| {
            let symmetric = match symmetries.len() {
                0 => "",
                all if all == declared.len() => " It uses the declared symmetries that were proved.",
                _ => " It uses symmetries that were found in the structure and proved.",
            };
            Outcome { reason: format!("{}{symmetric}", if self.is_auto() { reason } else { ASKED_FOR }), ..outcome }
        };
        if self.settings.method == Method::Signs {
            let signs = Signs::new(cover, declared, self.level).map_err(|why| self.unfit(&why))?;
            return Ok(explained(signs.count(self.settings)?, "", declared));
        } else if self.settings.method == Method::Memo {
            return self.try_memo(Memo::of_cover(cover, self.stop()), &mut || Ok(0.0))?.ok_or(Halt::Stopped);
        }
        if let Some(mut attempt) = Attempt::new(cover, SMALL, self.level, self.stop())
            && let Some(count) = attempt.count()
        {
            return Ok(explained(attempt.outcome(count.into()), IS_SMALL, &[]));
        } else if !self.is_auto() {
            let kernel = Kernel::new(cover, declared, ENDLESS, self.level, self.stop())?;
            return Ok(explained(kernel.count(self.settings)?, "", declared));
        }

        // Memo's set-up goes over every conflict of every option.
        let memo_set_up = 100.0 * (0..cover.options()).map(|option| cover.reach(option)).sum::<usize>() as f64;
        let memo_against = |rival: Cost| match rival > 10.0 * memo_set_up {
            true => self.try_memo(Memo::of_cover(cover, self.stop()), &mut || Ok(rival)),
            false => Ok(None),
        };
        let (signs, rough) = self.glance(cover, declared)?;
        if let Some(outcome) = memo_against(rough)? {
            return Ok(outcome);
        }
        let symmetries = self.with_discovered(cover, declared, rough)?;
        let signs = signs
            .filter(|_| symmetries.len() == declared.len())
            .or_else(|| Signs::new(cover, &symmetries, self.level).ok());
        let rival = signs.as_ref().map_or(ENDLESS, |signs| signs.cost);
        let kernel = Kernel::new(cover, &symmetries, rival, self.level, self.stop())?;
        // A glance often misses the few deep paths that make up most of a tree.
        if kernel.cost.min(rival) > 10.0 * rough
            && let Some(outcome) = memo_against(kernel.cost.min(rival))?
        {
            return Ok(outcome);
        }

        let mut reason = format!(
            "It is the cheapest method that fits: on one thread the kernel takes {}",
            cost::in_words(kernel.cost)
        );
        reason += &if signs.is_some() { format!(", and signs {}.", cost::in_words(rival)) } else { ".".into() };
        match (signs, model) {
            (Some(signs), _) if signs.cost < kernel.cost => {
                Ok(explained(signs.count(self.settings)?, &reason, &symmetries))
            }
            (_, Some(model)) if self.propagation_pays(model, &kernel)? => self.count_by_backtracking(model, PROPAGATES),
            _ => Ok(explained(kernel.count(self.settings)?, &reason, &symmetries)),
        }
    }

    /// The sum over signs if it fits, and very roughly what the cheaper of that and the kernel costs.
    pub(super) fn glance(&self, cover: &Cover, symmetries: &[Permutation]) -> Result<(Option<Signs>, Cost), Stopped> {
        let signs = Signs::new(cover, symmetries, self.level).ok();
        let kernel = Kernel::new(cover, symmetries, 0.0, self.level, self.stop())?;
        let cost = signs.as_ref().map_or(kernel.cost, |signs| signs.cost.min(kernel.cost));
        Ok((signs, cost))
    }

    /// The declared symmetries and, under `auto`, those that a small share of a count's `cost` discovers besides.
    pub(super) fn with_discovered(
        &self,
        cover: &Cover,
        declared: &[Permutation],
        cost: Cost,
    ) -> Result<Vec<Permutation>, Stopped> {
        let budget = if self.is_auto() { (cost / 25.0).min(SECOND) } else { 0.0 };
        let mut symmetries = [declared, &discover(cover, budget, self.stop())?].concat();
        let orbit_count = |symmetries: &[Permutation]| orbits(cover.options(), symmetries).1.len();
        if orbit_count(&symmetries) == orbit_count(declared) {
            symmetries.truncate(declared.len());
        }
        Ok(symmetries)
    }

    /// Counts by memo. Under `auto` there is no outcome if it doesn't fit, or falls behind what the `rival` costs.
    fn try_memo(
        &self,
        memo: Result<Memo, Halt>,
        rival: &mut dyn FnMut() -> Result<Cost, Stopped>,
    ) -> Result<Option<Outcome>, Halt> {
        let memo = match memo {
            Err(Halt::Failed(EngineError::Unfit(_))) if self.is_auto() => return Ok(None),
            Err(Halt::Failed(EngineError::Unfit(why))) => return Err(self.unfit(&why)),
            memo => memo?,
        };
        let in_parts = self.settings.ledger.as_ref().is_some_and(|ledger| ledger.keeps_sums());
        let mut known = None;
        let mut go_on = |progress: &Progress| {
            if !self.is_auto() || progress.spent <= MEMO_ALLOWANCE {
                return true;
            }
            let rival = *known.get_or_insert_with(|| rival().unwrap_or(0.0));
            // Memo is one piece of work, which cannot be saved or shared.
            let is_too_long = in_parts && progress.spent > 5.0 * SECOND && rival < HOPELESS;
            // The more partial solutions its states have stood for, the more of the rival's cost it may risk.
            let risk = rival * (progress.sharing / 50.0).min(1.0);
            progress.spent < (rival / 100.0).min(100.0 * MILLISECOND)
                || progress.spent + progress.ahead < risk && !is_too_long
        };
        let mut progress = Progress::default();
        let count = match memo.count(self.settings.memory_limit, self.stop(), &mut progress, &mut go_on) {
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

//! Counts a model's solutions, or classes of them: part by part, and as a cover where it is one.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Method, Outcome, Question, Settings, Stats, ValueMap};
use bezzel_model::flat::FlatModel;
use num_bigint::BigUint;

use super::parts::Parts;
use super::scaled::Scale;
use super::{Run, beyond_kernel, refuted, weighed};
use crate::cost::{Cost, MILLISECOND};
use crate::cover::Cover;
use crate::general::{self, Rival};
use crate::memo::{Memo, unfold};
use crate::parity::refute;
use crate::signs::Signs;
use crate::structure::{Effort, Reduced, Structure};
use crate::symmetry::{Permutation, conjugacy_classes, fixed_by, prove};

impl Run<'_> {
    pub(super) fn count(&self, model: &FlatModel, maps: &[ValueMap]) -> Result<Outcome, Halt> {
        let Some(parts) = Parts::of(model) else { return self.count_connected(model, maps) };
        let side = self.count_lesser_parts(&parts, maps)?;
        if !side.complete || side.count == BigUint::ZERO {
            return Ok(Outcome { count: BigUint::ZERO, ..side });
        }
        let (largest, maps) = parts.get(0, maps);
        let mut outcome =
            Scale { factor: side.count, ..Scale::default() }.apply(self.count_connected(&largest, &maps)?)?;
        outcome.stats.merge(&side.stats);
        if self.is_auto() && largest.constraints.is_empty() {
            outcome.method = Method::Memo.name();
            outcome.reason = "No constraint ties the variables together, so their numbers of values multiply.".into();
        } else {
            outcome.reason += " That is for the largest of the problem's independent parts, whose counts multiply.";
        }
        Ok(outcome)
    }

    /// The product of the counts of all parts but the largest, or the outcome of one that was stopped or has no solution.
    pub(super) fn count_lesser_parts(&self, parts: &Parts<'_>, maps: &[ValueMap]) -> Result<Outcome, Halt> {
        let aside = self.settings.aside();
        let mut product = Outcome { complete: true, count: parts.free.clone(), ..Outcome::default() };
        for part in 1..parts.len() {
            let (model, maps) = parts.get(part, maps);
            let outcome = Run { settings: &aside, ..*self }.count_connected(&model, &maps)?;
            if !outcome.complete || outcome.count == BigUint::ZERO {
                return Ok(outcome);
            }
            product.count *= outcome.count;
            product.stats.merge(&outcome.stats);
        }
        Ok(product)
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
            Signs::new(&reduced.cover, &[], None, self.level).map_err(|why| self.unfit(&why))?;
        }

        let mut stats = Stats::default();
        let scale = self.burnside(&reduced.cover, &symmetries, &mut stats)?;
        let mut outcome = scale.apply(self.count_cover(&reduced.cover, &symmetries, Some(&reduced))?)?;
        outcome.stats.merge(&stats);
        outcome.reason += &format!(" Burnside's lemma over a group of {} gives the classes.", scale.divisor);
        Ok(outcome)
    }

    /// What turns the number of a cover's solutions into that of their classes.
    pub(super) fn burnside(&self, cover: &Cover, symmetries: &[Permutation], stats: &mut Stats) -> Result<Scale, Halt> {
        let classes = conjugacy_classes(cover.options(), symmetries, self.stop())?;
        let aside = Settings { method: Method::Auto, ..self.settings.aside() };
        let mut scale =
            Scale { divisor: classes.iter().map(|class| class.1).sum::<usize>().into(), ..Scale::default() };
        for (symmetry, size) in &classes[1..] {
            let fixed = Run { settings: &aside, ..*self }.count_cover(&fixed_by(cover, symmetry), &[], None)?;
            if !fixed.complete {
                return Err(Halt::Stopped);
            }
            scale.extra += fixed.count * *size;
            stats.merge(&fixed.stats);
        }
        Ok(scale)
    }

    fn count_connected(&self, model: &FlatModel, maps: &[ValueMap]) -> Result<Outcome, Halt> {
        let structure = match self.recognise_if_worth(model, Effort::FULL)? {
            Ok(structure) => structure,
            Err(why) if self.is_auto() => {
                return self.parity_or_backtrack(
                    model,
                    Question::Count(&[]),
                    &mut |_: &[i64]| Ok(()),
                    &beyond_kernel(&why),
                );
            }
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
        let mut outcome = self.count_cover(&reduced.cover, &symmetries, Some(&reduced))?;
        if !unproved.is_empty() {
            outcome.reason += &format!(" Not proved, and so not used: `{}`.", unproved.join("`, `"));
        }
        Ok(outcome)
    }

    pub(super) fn count_by_backtracking(&self, model: &FlatModel, reason: &str) -> Result<Outcome, Halt> {
        self.backtrack(model, Question::Count(&[]), &mut |_: &[i64]| Ok(()), reason)
    }

    /// Counts a model of which the cover is only a part, as `why` says.
    fn count_general(&self, structure: &Structure<'_>, why: &str) -> Result<Outcome, Halt> {
        if matches!(self.settings.method, Method::Kernel | Method::Signs) {
            return Err(self.unfit(why));
        }
        let model = structure.model;
        let may_pay = self.is_auto() && structure.flaw.is_none();
        let (foreseen, met_solution) = if may_pay { self.probe_backtracking(model)? } else { (0.0, false) };
        if !met_solution && let Some(outcome) = weighed(model, foreseen) {
            return Ok(outcome);
        }
        if let Some(outcome) = self.memo_against(structure, foreseen)? {
            return Ok(outcome);
        }
        // Probes can miss most of a lopsided tree, so memo is tried again whenever the count proves far longer.
        let attempt = |spent: Cost| self.memo_against(structure, 4.0 * spent).ok()?.filter(|outcome| outcome.complete);
        let rival = (may_pay && !self.settings.divide).then(|| Rival::new(foreseen.max(MILLISECOND), &attempt));
        let outcome = general::count(model, self.settings, rival.as_ref())?;
        let reason = format!("{} Memo would not pay.", beyond_kernel(why));
        Ok(if outcome.reason.is_empty() { Outcome { reason, ..outcome } } else { outcome })
    }

    /// Counts by memo, with the effort that a `rival` of this cost is worth.
    fn memo_against(&self, structure: &Structure<'_>, rival: Cost) -> Result<Option<Outcome>, Halt> {
        let effort = if self.is_auto() { Effort::worth(rival) } else { Effort::FULL };
        if self.is_auto() && effort.0 <= 4 * structure.cover.size() {
            return Ok(None);
        }
        let unfolded = structure.flaw.is_none().then(|| unfold(structure.model, effort.0 / 2)).flatten();
        let model = unfolded.as_ref().or(structure.ran_short.then_some(structure.model));
        let finer = model.map(|model| Structure::recognise(model, effort, self.stop())).transpose()?;
        self.try_memo(Memo::of_structure(finer.as_ref().unwrap_or(structure), effort.0, self.stop()), rival, 0.1)
    }
}

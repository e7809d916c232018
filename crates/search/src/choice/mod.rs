//! Chooses the method for each question, and says why. Every choice goes by structure and by estimated cost.

mod cheapest;
mod count;
mod divided;
mod estimate;
mod format1;
mod parts;
mod sample;
mod scaled;
mod solutions;

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Method, Outcome, Question, Settings, Sink, Stop, Stopped};
use bezzel_model::flat::{FlatModel, Hints};
use fearless_simd::Level;

pub(crate) use self::divided::add_up;
pub use self::estimate::{Estimate, estimate};
pub use self::format1::rebuild;
use crate::cost::{Cost, ENDLESS, MILLISECOND, WORK};
use crate::parity::Parity;
use crate::structure::{Effort, Structure, option_count};
use crate::{general, tiling};

/// A model with more options than this is left to the general backtracker.
const MOST_OPTIONS: u128 = 1 << 21;

/// A model with no more options than this is recognised in a few milliseconds.
const LIGHT_OPTIONS: u128 = 1 << 15;

/// The most values that the kernel takes for one variable, when it is asked for by name.
const KERNEL_VALUES: u128 = 1 << 14;

/// What every method is given.
#[derive(Clone, Copy)]
struct Run<'a> {
    settings: &'a Settings,
    level: Level,
}

/// Answers a question, with the vector instructions of `level`.
pub(crate) fn answer(
    model: &FlatModel,
    question: Question<'_>,
    settings: &Settings,
    level: Level,
    sink: &mut dyn Sink,
) -> Result<Outcome, EngineError> {
    if matches!(question, Question::Find | Question::List | Question::Count(_))
        && let Some(tiling) = tiling::recognise(model)
    {
        let mut declared = |values: &[i64]| sink.solution(&tiling.decode(values));
        // The declared maps say nothing of the placements.
        let question = if let Question::Count(_) = question { Question::Count(&[]) } else { question };
        let mut outcome = answer(&tiling.cover, question, settings, level, &mut declared)?;
        let Some(division) = outcome.division.take() else { return Ok(outcome) };
        return match tiling.lift(division) {
            None => general::count(model, settings, None),
            division => Ok(Outcome { division, ..outcome }),
        };
    }
    let run = Run { settings, level };
    let outcome = match (question, settings.method) {
        (_, Method::Backtrack) => run.backtrack(model, question, sink, ASKED_FOR),
        (Question::Count(maps), _) => run.count(model, maps),
        (Question::CountClasses(maps), _) => run.count_classes(model, maps),
        (_, Method::Memo | Method::Signs) => Err(run.unfit("it counts solutions without finding them")),
        (Question::Optimise, Method::Kernel) => Err(run.unfit("it does not optimise")),
        (Question::Optimise, _) => run.optimise(model, sink),
        (Question::Find, _) => run.find(model, sink),
        (Question::List, _) => run.list(model, sink),
    };
    match outcome {
        Ok(outcome) => Ok(outcome),
        Err(Halt::Failed(error)) => Err(error),
        Err(Halt::Stopped) => {
            let reason = "The run was stopped before any work was shared out.".into();
            Ok(Outcome { method: settings.method.name(), reason, ..Outcome::default() })
        }
    }
}

const ASKED_FOR: &str = "It was asked for.";
const IS_SMALL: &str = "The problem is an exact cover with conflicts, and small.";
const PROPAGATES: &str = "Its stronger propagation makes a far smaller search than the kernel's.";

impl Run<'_> {
    fn stop(&self) -> &Stop {
        &self.settings.stop
    }

    fn is_auto(&self) -> bool {
        self.settings.method == Method::Auto
    }

    /// The error for a method that was asked for and doesn't fit.
    fn unfit(&self, why: &str) -> Halt {
        EngineError::Unfit(format!("the method `{}` doesn't fit this problem: {why}", self.settings.method)).into()
    }

    fn backtrack(
        &self,
        model: &FlatModel,
        question: Question<'_>,
        sink: &mut dyn Sink,
        reason: &str,
    ) -> Result<Outcome, Halt> {
        Ok(Outcome { reason: reason.into(), ..general::run(model, question, self.settings, sink)? })
    }

    /// The model's structure, or why it has none.
    fn recognise<'m>(&self, model: &'m FlatModel, effort: Effort) -> Result<Result<Structure<'m>, String>, Stopped> {
        if option_count(model) > MOST_OPTIONS {
            return Ok(Err(format!("its variables have over {MOST_OPTIONS} values between them")));
        }
        let effort = if self.settings.divide { effort } else { effort.within(self.settings.memory_limit) };
        Structure::recognise(model, effort, self.stop()).map(Ok)
    }

    /// Like [`recognise`](Self::recognise), but `auto` makes more than a light effort only where the general
    /// backtracker would take far longer.
    fn recognise_if_worth<'m>(
        &self,
        model: &'m FlatModel,
        most: Effort,
    ) -> Result<Result<Structure<'m>, String>, Stopped> {
        let options = option_count(model);
        if self.settings.method == Method::Kernel
            && model.decisions().any(|var| model.domain(var).size() > KERNEL_VALUES)
        {
            return Ok(Err(format!(
                "a variable has over {KERNEL_VALUES} values, and each choice would go through them all"
            )));
        }
        if !self.is_auto() || options > MOST_OPTIONS {
            return self.recognise(model, Effort::FULL);
        }
        let light = match (options <= LIGHT_OPTIONS).then(|| self.recognise(model, Effort::LIGHT)).transpose()? {
            Some(Ok(structure)) if !structure.ran_short => return Ok(Ok(structure)),
            light => light,
        };
        match Effort::worth(self.backtracking_cost(model)?).min(most) {
            effort if effort > Effort::LIGHT && effort.0 as u128 >= options => self.recognise(model, effort),
            _ => Ok(light.unwrap_or_else(|| Err("setting it up would take longer than the search".into()))),
        }
    }

    /// What the general backtracker would take to go through all solutions, by a few probes.
    fn backtracking_cost(&self, model: &FlatModel) -> Result<Cost, Stopped> {
        Ok(self.probe_backtracking(model)?.0)
    }

    /// The same, and whether a probe met a solution.
    fn probe_backtracking(&self, model: &FlatModel) -> Result<(Cost, bool), Stopped> {
        let mut occurrences = 0.0;
        model.constraints.iter().for_each(|constraint| constraint.for_each_var(|_| occurrences += 1.0));
        let node = 100.0 + 30.0 * occurrences / model.variables.len().max(1) as f64;
        let (mut probes, mut nodes, mut spent) = (0.0, 0.0, 0.0);
        let (mut hits, mut largest) = (0.0, 0.0);
        // Probes that follow hints misjudge a tree by far more, since they miss the choices among many booleans.
        let unhinted = model.hints.any_order.then(|| FlatModel { hints: Hints::default(), ..model.clone() });
        general::probe(unhinted.as_ref().unwrap_or(model), 0, self.stop(), &mut |branches, is_solution| {
            let widths = branches.iter().scan(1.0, |width: &mut f64, &count| {
                *width = (*width * count as f64).min(ENDLESS);
                Some(*width)
            });
            let size = widths.sum::<f64>();
            nodes += size;
            largest = size.max(largest);
            hits += f64::from(is_solution);
            probes += 1.0;
            spent += (branches.len() + 1) as f64 * node;
            (probes < 8.0 || spent < 0.005 * node * nodes / probes) && probes < 500.0 && spent < 20.0 * MILLISECOND
        })?;
        // Where solutions abound and one probe makes up much of the sum, the tree is lopsided. Its bulk lies down
        // paths that random choices hardly take, so the mean is far too low.
        let is_lopsided = hits >= probes / 2.0 && largest >= nodes / 4.0;
        Ok((node * nodes / f64::max(probes, 1.0) * if is_lopsided { 1000.0 } else { 1.0 }, hits > 0.0))
    }
}

fn refuted(parity: Parity) -> Outcome {
    let mut outcome = Outcome { complete: true, method: "parity", reason: parity.reason, ..Outcome::default() };
    outcome.stats.add("nodes", 0);
    outcome
}

/// A refutation by counting, if a small part of what a search would `cost` finds one.
fn weighed(model: &FlatModel, cost: Cost) -> Option<Outcome> {
    let work = (cost / 50.0).min(100.0 * MILLISECOND) / WORK;
    let reason = "The constraints can be weighted so that they add up to a sum that no values meet.".into();
    let outcome = Outcome { complete: true, method: "weights", reason, ..Outcome::default() };
    general::Weighing::new(model).refutes(work as u64).then_some(outcome)
}

/// A sentence on why the kernel would not do.
fn beyond_kernel(why: &str) -> String {
    format!("The kernel doesn't fit: {why}.")
}

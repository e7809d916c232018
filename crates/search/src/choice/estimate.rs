//! Predicts a count, and the time that it would take.
//!
//! The count itself runs for a moment, which either ends it or shows its rate of work. Random probes (Knuth 1975) then
//! estimate the solutions and the work. This is the one place that reads the clock.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bezzel_model::engine::schedule::{Halt, UnitStatus};
use bezzel_model::engine::{EngineError, Ledger, Method, Outcome, Plan, Question, Settings, ValueMap};
use bezzel_model::flat::FlatModel;
use num_bigint::{BigInt, BigUint};
use num_traits::{CheckedSub, ToPrimitive};

use super::parts::Parts;
use super::{Run, answer};
use crate::cost::ENDLESS;
use crate::kernel::{Kernel, Share};
use crate::signs::Signs;
use crate::structure::{Effort, Reduced};
use crate::symmetry::prove;
use crate::{general, simd};

/// How long the count runs, and how long the probes do.
const PHASE: Duration = Duration::from_secs(1);
/// With fewer probes that end in a solution, their spread says little.
const FEWEST_HITS: u64 = 30;
/// Nor does it when their values are so uneven that they weigh less than this many equal ones.
const FEWEST_EFFECTIVE: u64 = 20;
/// Standard errors on each side. Three, not two, since the probes' values have a long tail.
const ERRORS: u8 = 3;

/// A prediction of a count.
#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// The estimated number of solutions.
    pub count: BigUint,
    /// The true number is at least this, 19 times out of 20 or more.
    pub low: BigUint,
    /// And at most this.
    pub high: BigUint,
    /// Whether the count ended during the trial, so that all three are the true number.
    pub exact: bool,
    /// The time that the count would take on the given threads, if the method can tell.
    pub seconds: Option<f64>,
    /// The method that the count would use.
    pub method: &'static str,
    /// How many random probes were made.
    pub probes: u64,
}

/// Predicts the answer to [`Question::Count`] in about two seconds. A stop cuts the probing short.
pub fn estimate(model: &FlatModel, maps: &[ValueMap], settings: &Settings) -> Result<Estimate, EngineError> {
    if let Some(tiling) = crate::tiling::recognise(model) {
        return estimate(&tiling.cover, &[], settings);
    }
    let run = Run { settings, level: simd::level()? };
    let Some(parts) = Parts::of(model).filter(|_| settings.method != Method::Backtrack) else {
        return run.estimate(model, maps);
    };
    let (model, maps_here) = parts.get(0, maps);
    let mut whole = run.estimate(&model, &maps_here)?;
    for part in 1..parts.len() {
        let (model, maps) = parts.get(part, maps);
        let part = run.estimate(&model, &maps)?;
        whole.count *= part.count;
        whole.low *= part.low;
        whole.high *= part.high;
        whole.exact &= part.exact;
        whole.seconds = whole.seconds.zip(part.seconds).map(|(a, b)| a + b);
        whole.probes += part.probes;
    }
    [&mut whole.count, &mut whole.low, &mut whole.high].into_iter().for_each(|number| *number *= &parts.free);
    Ok(whole)
}

impl Run<'_> {
    fn estimate(&self, model: &FlatModel, maps: &[ValueMap]) -> Result<Estimate, EngineError> {
        let began = Instant::now();
        let (trial, working) = self.trial(model, maps)?;
        let (count, method) = (trial.count.clone(), trial.method);
        if trial.complete {
            let seconds = Some(began.elapsed().as_secs_f64());
            return Ok(Estimate {
                low: count.clone(),
                high: count.clone(),
                count,
                exact: true,
                seconds,
                method,
                probes: 0,
            });
        }
        let mut tally = Tally { until: Instant::now() + PHASE, ..Tally::default() };
        let terms = match self.probe(model, maps, method, &mut tally) {
            Err(Halt::Failed(error)) => return Err(error),
            terms => terms.ok().flatten(),
        };
        let (mean, low, high) = tally.interval(model);
        let (done, total) = match terms {
            Some(terms) => (trial.stats.get("terms"), Some(terms)),
            None => (trial.stats.get("nodes"), tally.mean(&tally.nodes).to_f64()),
        };
        let rate = done.filter(|&done| done > 0).zip(working).map(|(done, time)| done as f64 / time.as_secs_f64());
        let seconds =
            total.zip(rate).map(|(total, rate)| total / rate).filter(|seconds| tally.probes > 0 && seconds.is_finite());
        // The trial did not finish, so a shorter time is known to be wrong.
        let seconds = seconds.filter(|&seconds| working.is_none_or(|time| seconds >= time.as_secs_f64() / 2.0));
        let [count, low, high] = [mean, low, high].map(|number| number.max(count.clone()));
        Ok(Estimate { count, low, high, exact: false, seconds, method, probes: tally.probes })
    }

    /// Counts for a moment. Also tells how long it worked on its units, if it came that far.
    fn trial(&self, model: &FlatModel, maps: &[ValueMap]) -> Result<(Outcome, Option<Duration>), EngineError> {
        let stopwatch = Arc::new(Stopwatch::default());
        let settings = Settings { stop: self.stop().child(), ledger: Some(stopwatch.clone()), ..self.settings.clone() };
        let (running, ended) = mpsc::channel::<()>();
        let outcome = std::thread::scope(|scope| {
            let (stop, stopwatch) = (&settings.stop, &stopwatch);
            scope.spawn(move || {
                let runs_for = |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
                // A long set-up earns the count a second phase in which to show its rate.
                let is_late = || stopwatch.0.get().is_none_or(|begun| begun.elapsed() < PHASE / 2);
                if runs_for(PHASE) && (!is_late() || runs_for(3 * PHASE)) {
                    stop.raise();
                }
            });
            let _running = running;
            answer(model, Question::Count(maps), &settings, self.level, &mut |_: &[i64]| Ok(()))
        })?;
        Ok((outcome, stopwatch.0.get().map(Instant::elapsed)))
    }

    /// Probes the tree of the kernel if it fits, and else that of the general backtracker. If the method is signs,
    /// returns its number of terms.
    fn probe(
        &self,
        model: &FlatModel,
        maps: &[ValueMap],
        method: &str,
        tally: &mut Tally,
    ) -> Result<Option<f64>, Halt> {
        let structure = self.recognise(model, Effort::FULL)?.ok();
        let Some(structure) =
            structure.filter(|structure| structure.leftover().is_none() && method != Method::Backtrack.name())
        else {
            let share = (BigUint::from(1u8), 1);
            general::probe(model, self.settings.seed, self.stop(), &mut |branches, solved| {
                tally.add(branches, solved.then_some(&share))
            })?;
            return Ok(None);
        };
        let reduced = Reduced::new(&structure);
        let (symmetries, _) = prove(&reduced, maps, self.stop())?;
        let symmetries =
            self.with_discovered(&reduced.cover, &symmetries, self.glance(&reduced.cover, &symmetries)?.rough)?;
        let mut kernel = Kernel::new(&reduced.cover, &symmetries, ENDLESS, self.level, self.stop())?;
        kernel.probe(self.settings.seed, self.stop(), &mut |branches, share| tally.add(branches, share))?;
        let signs =
            (method == Method::Signs.name()).then(|| Signs::new(&reduced.cover, &symmetries, None, self.level).ok());
        Ok(signs.flatten().map(|signs| signs.terms()))
    }
}

/// Notes when a count has made its plan.
#[derive(Default)]
struct Stopwatch(OnceLock<Instant>);

impl Ledger for Stopwatch {
    fn begin(&self, _: &Plan) -> Result<BigInt, EngineError> {
        self.0.get_or_init(Instant::now);
        Ok(BigInt::ZERO)
    }

    fn status(&self, _: usize) -> UnitStatus {
        UnitStatus::Wanted
    }

    fn finish(&self, _: usize, _: &BigInt) -> Result<(), EngineError> {
        Ok(())
    }
}

/// Sums over the probes of what each says about the whole tree.
struct Tally {
    until: Instant,
    probes: u64,
    hits: u64,
    solutions: BigUint,
    squares: BigUint,
    /// What each would have said, had its leaf been a solution.
    leaves: BigUint,
    nodes: BigUint,
}

impl Default for Tally {
    fn default() -> Self {
        let [solutions, squares, leaves, nodes] = Default::default();
        Self { until: Instant::now(), probes: 0, hits: 0, solutions, squares, leaves, nodes }
    }
}

impl Tally {
    /// Takes a probe's branching and, if it ended in a solution, that solution's share. Tells whether to go on.
    fn add(&mut self, branches: &[u64], share: Option<&Share>) -> bool {
        let mut width = BigUint::from(1u8);
        for &count in branches {
            width *= count;
            self.nodes += &width;
        }
        if let Some((numerator, divisor)) = share {
            let value = &width * numerator / *divisor;
            self.hits += 1;
            self.squares += &value * &value;
            self.solutions += value;
        }
        self.leaves += width;
        self.probes += 1;
        Instant::now() < self.until
    }

    fn mean(&self, sum: &BigUint) -> BigUint {
        (sum + self.probes / 2) / self.probes.max(1)
    }

    /// The estimate, with a lower and an upper end.
    fn interval(&self, model: &FlatModel) -> (BigUint, BigUint, BigUint) {
        let mean = self.mean(&self.solutions);
        let spread = (&self.squares * self.probes - &self.solutions * &self.solutions) / self.probes.max(1);
        let margin = self.mean(&(spread.sqrt() * ERRORS));
        let all = || model.decisions().map(|var| BigUint::from(model.domain(var).size())).product();
        if self.hits >= FEWEST_HITS {
            // When a handful of probes make up the sum, larger ones were probably missed, and the spread says nothing.
            // Markov's inequality still gives a lower end.
            let is_lopsided = &self.solutions * &self.solutions < &self.squares * FEWEST_EFFECTIVE;
            return match is_lopsided {
                true => (mean.clone(), mean / 20u8, all()),
                false => (mean.clone(), mean.checked_sub(&margin).unwrap_or_default(), mean + margin),
            };
        }
        let high = if self.probes >= FEWEST_HITS { self.mean(&self.leaves).max(&mean + margin) } else { all() };
        (mean, BigUint::from(self.hits.min(1)), high)
    }
}

#[cfg(test)]
mod tests {
    use bezzel_model::Domain;
    use bezzel_model::flat::Role;

    use super::*;

    #[test]
    fn lopsided_probes_give_no_narrow_interval() {
        let mut model = FlatModel::default();
        (0..40).for_each(|_| _ = model.add_variable(Domain::boolean(), Role::Decision));
        let interval = |depths: &mut dyn Iterator<Item = usize>| {
            let mut tally = Tally::default();
            depths.for_each(|depth| _ = tally.add(&vec![2; depth], Some(&(1u8.into(), 1))));
            tally.interval(&model)
        };
        assert_eq!(interval(&mut [10; 100].into_iter()).2, BigUint::from(1024u32));
        assert_eq!(interval(&mut [10; 100].into_iter().chain([20])).2, BigUint::from(1u64 << 40));
    }
}

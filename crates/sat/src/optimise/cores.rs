//! Raises the bound on a sum by unsatisfiable cores (OLL: Andres et al. 2012; Morgado, Dodaro and Marques-Silva 2014).
//!
//! The sum stays out of the formula, and the solver is asked to make all its literals false. A *core* is a set of them
//! of which one must hold, so the least weight among them is certain. That weight is taken off each, and put on new
//! literals that say that two, three or more hold. When all that still weigh can be false, the bound is met.
//!
//! Heavy literals are assumed first, and the new ones wait until the old ones give no more cores, so each round also
//! yields a solution.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Stats, Stop};
use bezzel_model::flat::{Constraint, FlatModel, Relation, VarId};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Descent;
use crate::cnf::Literal;
use crate::encode::Encoding;
use crate::solver::{Answer, Backend, Model, Solver};
use crate::steps::{Steps, as_flag, without};

/// One call of the solver may take this many conflicts, and half of those that all earlier ones took.
const PATIENCE: u64 = 3_000;
/// From this many conflicts on, each doubling must shrink the gap between the bound and the best solution to this share.
const FIRST_REVIEW: u64 = 4_000;
const GAP_SHARE: f64 = 0.85;
/// A larger core says little, and counting its literals takes many clauses.
const LARGEST_CORE: usize = 200;
/// Each round assumes the literals down to this share of the heaviest one that was left out.
const STRATUM_DIVISOR: i128 = 2;

/// Tells `descent` of bounds and solutions, until the optimum is known or cores get hard to find.
pub(super) fn raise_bound(descent: &mut Descent<'_>) -> Result<(), Halt> {
    let (model, view) = (descent.model, descent.cost.view);
    let Some((place, sign, constant, products)) = definition(model, view.var) else { return Ok(()) };
    let mut rest = without(model, &[place]);
    rest.variables.iter_mut().zip(&descent.domains).for_each(|(variable, domain)| variable.domain = domain.clone());
    // The variable is `sign * (constant - products)`, and the cost rises with `direction` times the variable.
    let scale = descent.cost.sign * i128::from(view.scale);
    let direction = scale.signum();
    let Some(Steps { least, terms }) = Steps::of(&products, -sign * direction, &rest) else { return Ok(()) };
    let value_at = |weight: i128| sign * constant + direction * (least + weight);
    if i64::try_from(value_at(0)).is_err() {
        return Ok(());
    }
    let offset = descent.cost.sign * i128::from(view.offset);
    let cost_at = |weight: i128| scale * value_at(weight).clamp(i64::MIN.into(), i64::MAX.into()) + offset;

    let flags = terms.into_iter().map(|(weight, lit)| (weight, as_flag(lit, &mut rest))).collect_vec();
    let mut encoding = Encoding::on(&rest, &crate::encode::domains(&rest), descent.settings)?;
    let terms: Vec<_> =
        flags.into_iter().map(|(weight, flag)| Ok::<_, Halt>((encoding.literal(flag)?, weight))).try_collect()?;
    let mut cores = Cores::new(encoding, &terms, descent);
    let mut work = || {
        let (mut review, mut last_gap) = (FIRST_REVIEW, f64::INFINITY);
        while descent.least <= descent.ceiling {
            let gap = descent.ceiling - cost_at(cores.certain);
            if cores.conflicts() >= review {
                if gap as f64 > GAP_SHARE * last_gap {
                    break;
                }
                (review, last_gap) = (2 * cores.conflicts(), gap as f64);
            }
            cores.harden(gap / scale.abs());
            match cores.step(&descent.settings.stop)? {
                Step::Bound => descent.raise_least(cost_at(cores.certain).min(descent.ceiling + 1)),
                Step::Model(found, is_last) => {
                    let weight = terms.iter().filter(|term| found.holds(term.0)).map(|term| term.1).sum();
                    let value = i64::try_from(value_at(weight)).ok();
                    // The domains hold only what is better than the best solution yet.
                    if let Some(value) = value.filter(|&value| descent.domains[view.var.index()].contains(value)) {
                        let mut solution = cores.encoding.solution(&|literal| found.holds(literal));
                        if let Some(declared) = solution.get_mut(view.var.index()) {
                            *declared = value;
                        }
                        descent.accept(view.at(value), &solution)?;
                    }
                    if is_last {
                        break;
                    }
                }
                Step::NoModel => descent.raise_least(descent.ceiling + 1),
                Step::GaveUp => break,
            }
        }
        Ok(())
    };
    let end = work();
    descent.outcome.stats.merge(&cores.stats());
    end
}

/// The one constraint that mentions `var`, if it says `sign * var + products == constant` with a sign of 1 or -1.
#[expect(clippy::type_complexity, reason = "the parts are named in the one place that takes them")]
fn definition(model: &FlatModel, var: VarId) -> Option<(usize, i128, i128, Vec<(i64, VarId)>)> {
    let place =
        model.constraints.iter().positions(|constraint| constraint.scope().contains(&var)).exactly_one().ok()?;
    let Constraint::Linear { terms, relation: Relation::Eq, constant, when: None } = &model.constraints[place] else {
        return None;
    };
    let sign = terms.iter().find(|term| term.1 == var && matches!(term.0, 1 | -1))?.0;
    Some((place, sign.into(), *constant, terms.iter().copied().filter(|term| term.1 != var).collect()))
}

enum Step {
    /// The certain weight may have grown.
    Bound,
    /// With whether it meets the bound.
    Model(Model, bool),
    NoModel,
    GaveUp,
}

/// A model's weight is `certain`, plus the `weights` of the literals that hold, plus what the `waiting` cores add.
struct Cores {
    encoding: Encoding,
    solver: Box<dyn Solver>,
    /// The clauses that the solver has, and whether it has yet to name a core.
    loaded: usize,
    is_fresh: bool,
    certain: i128,
    weights: IndexMap<Literal, i128, FxBuildHasher>,
    /// Each adds its weight for every true literal but the first.
    waiting: Vec<(Vec<Literal>, i128)>,
    /// The least weight that is assumed away.
    stratum: i128,
    /// The work of earlier solvers, and the number of cores.
    stats: Stats,
}

impl Cores {
    fn new(encoding: Encoding, terms: &[(Literal, i128)], descent: &Descent<'_>) -> Self {
        let (solver, stats) = (Backend::Varisat.start(&descent.settings.stop), encoding.stats());
        let (weights, waiting) = (terms.iter().copied().collect(), Vec::new());
        Self { encoding, solver, loaded: 0, is_fresh: true, certain: 0, weights, waiting, stratum: i128::MAX, stats }
    }

    fn stats(&self) -> Stats {
        let mut stats = self.stats.clone();
        self.solver.report(&mut stats);
        stats
    }

    fn conflicts(&self) -> u64 {
        self.stats().get("conflicts").unwrap_or(0)
    }

    /// Makes each literal false for good that alone would add more than `gap`.
    fn harden(&mut self, gap: i128) {
        for (&literal, weight) in self.weights.iter_mut().filter(|entry| *entry.1 > gap) {
            self.encoding.require(&[!literal]);
            *weight = 0;
        }
    }

    fn solve(&mut self, false_ones: &[Literal]) -> Result<Answer, Halt> {
        let cnf = self.encoding.cnf();
        self.solver.add_all(cnf.slice(std::mem::replace(&mut self.loaded, cnf.len())..cnf.len()))?;
        self.solver.limit_conflicts(PATIENCE + self.conflicts() / 2);
        self.solver.solve(&false_ones.iter().map(|&literal| !literal).collect_vec())
    }

    fn step(&mut self, stop: &Stop) -> Result<Step, Halt> {
        stop.check()?;
        let assumed = self.weights.iter().filter(|entry| *entry.1 >= self.stratum).map(|entry| *entry.0).collect_vec();
        match self.solve(&assumed)? {
            Answer::GaveUp => return Ok(Step::GaveUp),
            Answer::Satisfiable(found) => return Ok(Step::Model(found, !self.assume_more()?)),
            Answer::Unsatisfiable if assumed.is_empty() => return Ok(Step::NoModel),
            Answer::Unsatisfiable => {}
        }
        let suspects = self.solver.suspects().into_iter().map(|assumption| !assumption);
        let core =
            suspects.filter(|literal| self.weights.get(literal) >= Some(&self.stratum)).sorted().dedup().collect_vec();
        if core.len() > LARGEST_CORE {
            return Ok(Step::GaveUp);
        }
        let was_fresh = std::mem::take(&mut self.is_fresh);
        match self.solve(&core)? {
            Answer::Unsatisfiable if core.is_empty() => Ok(Step::NoModel),
            Answer::Unsatisfiable => {
                self.relax(core);
                Ok(Step::Bound)
            }
            // varisat names a false core now and then, but not as its first.
            Answer::Satisfiable(_) if !was_fresh => {
                self.stats = self.stats();
                self.stats.add("restarts", 1);
                (self.solver, self.loaded, self.is_fresh) = (Backend::Varisat.start(stop), 0, true);
                Ok(Step::Bound)
            }
            _ => Ok(Step::GaveUp),
        }
    }

    fn relax(&mut self, core: Vec<Literal>) {
        let least = core.iter().map(|literal| self.weights[literal]).min().expect("the core is not empty");
        core.iter().for_each(|literal| self.weights[literal] -= least);
        self.certain += least;
        self.stats.add("cores", 1);
        self.encoding.require(&core);
        self.waiting.push((core, least));
    }

    /// Brings in the waiting cores, or else lighter literals. Returns whether there were any.
    fn assume_more(&mut self) -> Result<bool, Halt> {
        self.weights.retain(|_, weight| *weight > 0);
        if self.waiting.is_empty() {
            let heaviest = self.weights.values().filter(|&&weight| weight < self.stratum).max();
            return Ok(heaviest.map(|heaviest| self.stratum = heaviest / STRATUM_DIVISOR + 1).is_some());
        }
        for (core, weight) in std::mem::take(&mut self.waiting) {
            self.weights.extend(self.encoding.counts_past_one(&core)?.into_iter().map(|count| (count, weight)));
        }
        Ok(true)
    }
}

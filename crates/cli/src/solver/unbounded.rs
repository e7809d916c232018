//! Keeps an engine's claims honest where it has searched only an assumed range of an unbounded integer.

use std::ops::Bound::{self, Excluded, Included, Unbounded};

use bezzel_model::Domain;
use bezzel_model::engine::{EngineError, Method, Outcome, Question, Sink};
use bezzel_model::flat::{Constraint, FlatModel, Hints, Pick, Role, Sense, ValueOrder, View};
use itertools::Itertools;
use num_bigint::BigUint;

use super::{Options, Solver, ignore};
use crate::Error;

/// A search that starts at one end of a domain of this size may never come near 0.
const WIDE: u128 = 1 << 15;

/// The model with a hint to search outwards from 0, by the greatest magnitude among its wide variables. Otherwise a
/// search for `x * x + y * y == z * z` tries each `y` for `x = 1`. A model's own hints are left alone.
fn small_values_first(flat: &FlatModel) -> Option<FlatModel> {
    let is_wide = |domain: &Domain| domain.size() >= WIDE && domain.min() > i64::MIN;
    let wide = flat.vars().take(flat.declared()).filter(|&var| is_wide(flat.domain(var)));
    let items = wide.flat_map(|var| [1, -1].map(|scale| View { var, scale, offset: 0 })).collect_vec();
    let greatest = items.iter().map(|item| item.bounds(flat.domain(item.var)).1).max();
    let magnitudes = Domain::range(0, greatest.filter(|_| flat.hints == Hints::default())?);
    let mut guided = flat.clone();
    let magnitude = guided.add_variable(magnitudes, Role::Derived);
    guided.add(Constraint::Maximum { items, result: magnitude.into() });
    guided.hints = Hints::new(vec![magnitude], Pick::InOrder, ValueOrder::Min);
    Some(guided)
}

impl Solver {
    /// Runs the engine. The outcome is complete, and has a bound, only if that holds beyond the assumed ranges too.
    pub(super) fn run_engine(&self, question: Question<'_>, sink: &mut dyn Sink) -> Result<Outcome, EngineError> {
        let Options { engine, settings, .. } = &self.options;
        if self.instance.assumed_ranges().is_none() {
            return engine.run(&self.flat, question, settings, sink);
        }
        let guided =
            matches!(question, Question::Find | Question::Optimise).then(|| small_values_first(&self.flat)).flatten();
        let outcome =
            engine.run(guided.as_ref().unwrap_or(&self.flat), question, settings, &mut |values: &[i64]| {
                sink.solution(values)
            })?;
        // The claim is that just `known` solutions have an objective in `wanted`.
        let (wanted, known) = match (question, outcome.objective.zip(self.instance.sense())) {
            (Question::Find, _) if outcome.count > BigUint::ZERO => return Ok(outcome),
            (_, Some((best, Sense::Minimize))) => ((Unbounded, Excluded(best)), &BigUint::ZERO),
            (_, Some((best, Sense::Maximize))) => ((Excluded(best), Unbounded), &BigUint::ZERO),
            (_, None) => {
                let optimum = self.optimum.map_or(Unbounded, Included);
                ((optimum, optimum), &outcome.count)
            }
        };
        let complete = outcome.complete
            && match self.has_no_more(wanted, known) {
                Err(Error::Engine(error @ EngineError::Internal(_))) => return Err(error),
                // A proof that is stopped, or too large, is no proof. What was found still stands.
                proof => proof.unwrap_or(false),
            };
        Ok(Outcome { complete, bound: outcome.bound.filter(|_| complete), ..outcome })
    }

    fn has_no_more(&self, wanted: (Bound<i64>, Bound<i64>), known: &BigUint) -> Result<bool, Error> {
        let stop = &self.options.settings.stop;
        if self.instance.has_nothing_beyond(wanted, stop)? {
            return Ok(true);
        }
        let Some(relaxed) = self.instance.relaxation(wanted, *known > BigUint::ZERO, stop)? else { return Ok(false) };
        let mut options = Options { up_to_symmetry: false, ..self.aside().options };
        options.settings.method = Method::Auto;
        options.settings.near = None;
        let relaxed = Solver::from_instance(relaxed.into(), options)?;
        // The relaxation may have vastly more solutions, and one more than is known settles the matter.
        let answer = match u32::try_from(known) {
            Ok(known) => relaxed.search(Some(u64::from(known) + 1), &mut ignore)?,
            Err(_) => relaxed.tally(&mut ignore)?,
        };
        Ok(answer.count.as_ref() == Some(known))
    }
}

//! The search engine for many models that are one cover with fewer values, such as puzzles that differ in their givens.
//!
//! The cover is recognised and laid out once. A question that a brief search doesn't answer goes to [`Search`].

use std::sync::Arc;

use bezzel_model::engine::division::Work;
use bezzel_model::engine::schedule::Sums;
use bezzel_model::engine::{Engine, EngineError, Method, Outcome, Question, Settings, Sink, Stopped};
use bezzel_model::flat::{FlatModel, Hints};
use fearless_simd::Level;
use itertools::Itertools;

use crate::Search;
use crate::cost::{Cost, MILLISECOND};
use crate::kernel::{self, Diver};
use crate::structure::{Decoder, Effort, Reduced, Structure, option_count};

/// What a search may cost before the usual methods take over.
const BRIEF: Cost = MILLISECOND;
/// A listing or a count with more solutions is left to them.
const MOST_SOLUTIONS: usize = 64;
/// In a larger cover, the options that the givens rule out slow each node more than a layout without them costs.
const MOST_OPTIONS: u128 = 1 << 12;

const REASON: &str = "The runs share an exact cover with conflicts, which is set up once.";

pub(crate) struct Prepared {
    model: Arc<FlatModel>,
    seed: u64,
    diver: Diver,
    decoder: Decoder,
    /// For each variable, the value that each option of its root gives it. It is empty if the cover doesn't tell.
    choices: Vec<Vec<(i64, u32)>>,
}

impl Prepared {
    pub fn new(model: &Arc<FlatModel>, settings: &Settings, level: Level) -> Result<Option<Self>, Stopped> {
        if model.hints != Hints::default() || option_count(model) > MOST_OPTIONS {
            return Ok(None);
        }
        let structure = Structure::recognise(model, Effort::LIGHT, &settings.stop)?;
        if structure.leftover().is_some() {
            return Ok(None);
        }
        let mut choices = vec![Vec::new(); model.variables.len()];
        for option in 0..structure.cover.options() {
            structure.choices(option).for_each(|choice| choices[choice.var.index()].push((choice.value, option)));
        }
        let shuffled = (settings.seed != 0).then(|| structure.cover.shuffled(settings.seed));
        let diver = Diver::new(shuffled.as_ref().unwrap_or(&structure.cover), level);
        let decoder = Reduced::whole(&structure).decoder();
        Ok(diver.map(|diver| Self { model: model.clone(), seed: settings.seed, diver, decoder, choices }))
    }

    /// The options that `model` demands and those that it rules out, if it is the prepared one with fewer values.
    fn narrowing(&self, model: &FlatModel) -> Option<[Vec<u32>; 2]> {
        let FlatModel { variables, constraints, hints, .. } = &*self.model;
        if model.variables.len() != variables.len() || !(model.constraints == *constraints && model.hints == *hints) {
            return None;
        }
        let (mut given, mut dropped) = (Vec::with_capacity(64), Vec::new());
        for ((now, before), choices) in model.variables.iter().zip(variables).zip(&self.choices) {
            if now != before {
                if now.role != before.role || choices.is_empty() || !before.domain.includes(&now.domain) {
                    return None;
                }
                match choices.iter().filter(|choice| now.domain.contains(choice.0)).exactly_one() {
                    Ok(only) => given.push(only.1),
                    Err(_) => dropped
                        .extend(choices.iter().filter(|choice| !now.domain.contains(choice.0)).map(|choice| choice.1)),
                }
            }
        }
        // Variables that follow one another have the same options.
        given.sort_unstable();
        given.dedup();
        Some([given, dropped])
    }

    /// The `first` solution or all of them, and the nodes that it took, if a brief search is enough.
    fn solutions(&self, model: &FlatModel, first: bool) -> Option<(Vec<Vec<i64>>, u64)> {
        let ([given, dropped], mut found) = (self.narrowing(model)?, Vec::new());
        let (is_exhausted, nodes) = self.diver.list(&given, &dropped, BRIEF, &mut |options| {
            self.decoder.decode(options, found.push_mut(Vec::new()));
            if first || found.len() > MOST_SOLUTIONS { Err(Stopped) } else { Ok(()) }
        });
        (is_exhausted || (first && !found.is_empty())).then_some((found, nodes))
    }
}

impl Engine for Prepared {
    fn add_up(&self, model: &FlatModel, work: &Work, settings: &Settings) -> Result<Sums, EngineError> {
        Search.add_up(model, work, settings)
    }

    fn name(&self) -> &'static str {
        Search.name()
    }

    fn run(
        &self,
        model: &FlatModel,
        question: Question<'_>,
        settings: &Settings,
        sink: &mut dyn Sink,
    ) -> Result<Outcome, EngineError> {
        let is_usual = settings.method == Method::Auto && settings.seed == self.seed && !settings.divide;
        let is_plain = matches!(question, Question::Find | Question::List | Question::Count(_));
        let first = matches!(question, Question::Find);
        let Some((found, nodes)) = (is_usual && is_plain).then(|| self.solutions(model, first)).flatten() else {
            return Search.run(model, question, settings, sink);
        };
        let declined = match question {
            Question::Count(_) => None,
            _ => found.iter().position(|values| sink.solution(values).is_err()),
        };
        let outcome = kernel::outcome(declined.map_or(found.len(), |last| last + 1).into(), nodes);
        Ok(Outcome { complete: first || declined.is_none(), reason: REASON.into(), ..outcome })
    }
}

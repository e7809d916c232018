//! Counts with a cache of residual problems.
//!
//! The items are settled in one fixed `order`. After each step, the partial solutions that leave the same problem
//! behind are one *state* with a count, so each residual problem is solved once. A state tells which of the later
//! options are ruled out, and how far each `watch`ed constraint has got. The `program` says what each step does to
//! those bits. Only two `layer`s of states are held at a time. Independent parts follow each other in the order, and
//! between them there is a single state, whose count is set aside as a factor.

mod layer;
mod order;
mod program;
mod unfold;
mod watch;

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Settings, Stop, Stopped};
use itertools::Itertools;
use num_bigint::BigUint;

use self::layer::Layer;
use self::program::Program;
use crate::cover::Cover;
use crate::cover::structure::Structure;
use crate::facts::Facts;
use crate::support::work::{Prospect, Work};
use crate::tuning;

/// What is to be counted.
pub(crate) enum Subject<'a> {
    Cover(&'a Cover),
    /// A model that has constraints besides the cover in it.
    Model(&'a Facts<'a>, &'a Structure<'a>),
}

impl Subject<'_> {
    /// Setting up goes over every conflict of every option, and for a model over as many tuples as it may.
    pub fn least_set_up(&self) -> Work {
        match self {
            Self::Cover(cover) => 20.0 * (0..cover.options()).map(|option| cover.reach(option)).sum::<usize>() as f64,
            Self::Model(_, structure) => 16.0 * Structure::PAIR * structure.cover.size() as f64,
        }
    }

    /// If setting up fails with this much work, more would not help.
    pub fn most_set_up(&self) -> Work {
        if let Self::Cover(_) = self { 0.0 } else { 4.0 * Structure::FULL }
    }
}

/// A count that can pause.
pub(crate) struct Frontier {
    pub progress: Progress,
    program: Program,
    /// The bytes that the states should stay within, at a price in time.
    memory: usize,
    /// Layers with the step that they are at and the first of their states that is still to take it. There is more than
    /// one when the next layer would not fit: the part that does is counted out before the rest is made.
    pending: Vec<(Layer, usize, usize)>,
    /// What the last of them has led to so far.
    next: Option<Layer>,
    spare: Option<Layer>,
    is_in_one_piece: bool,
    factors: Vec<BigUint>,
    total: BigUint,
    earlier_sizes: [f64; 4],
}

/// How a count is going, for deciding whether to go on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub spent: Work,
    /// What it would take to finish if the layers went on growing as they do for a good part of the way.
    ahead: Work,
    /// The most partial solutions that the states of a layer have stood for, on average.
    sharing: f64,
    /// The states made so far.
    pub states: u64,
}

impl Progress {
    /// Whether the end is in sight before that of a method that takes `rival`. The layers' growth is a poor guide until
    /// the states stand for many partial solutions each.
    pub fn is_winning(&self, rival: Work) -> bool {
        self.spent + self.ahead < rival * ((self.sharing - 1.0) / tuning::SHARING).min(1.0)
    }

    /// The share of the work that the count has earned otherwise, by how many states it has merged.
    pub fn share(&self) -> f64 {
        (4.0 * (self.sharing - 1.0) / tuning::SHARING).clamp(Prospect::Hopeless.share(), 1.5 * Prospect::Fair.share())
    }
}

impl Frontier {
    /// Sets the count up within some `work`, or fails with the reason why it does not fit.
    pub fn new(subject: &Subject<'_>, work: Work, settings: &Settings) -> Result<Self, Halt> {
        let stop = &settings.stop;
        let program = match *subject {
            Subject::Cover(cover) => {
                Program::compile(cover, &order::choose(cover, cover.items(), &[], &[], stop)?, &[], stop)?
            }
            Subject::Model(_, Structure { flaw: Some(flaw), .. }) => {
                return Err(EngineError::Unfit((*flaw).into()).into());
            }
            Subject::Model(facts, structure) => {
                let work = (work / 4.0).min(Structure::FULL);
                let budget = (work / Structure::PAIR) as usize;
                let unfolded = unfold::unfold(facts, budget / 2)?;
                let model = unfolded.as_ref().or(structure.ran_short.then_some(facts.model));
                let finer = model.map(|model| Structure::recognise(model, work, stop)).transpose()?;
                let structure = finer.as_ref().unwrap_or(structure);
                structure.flaw.map_or(Ok(()), |flaw| Err(EngineError::Unfit(flaw.into())))?;
                let watches = watch::all(structure, budget, stop)?;
                let scopes = watches.iter().map(|watch| &watch.vars[..]).collect_vec();
                let inputs = order::inputs(&Facts::new(structure.model, stop), structure);
                let order = order::choose(&structure.cover, structure.vars.len() as u32, &scopes, &inputs, stop)?;
                Program::compile(&structure.cover, &order, &watches, stop)?
            }
        };
        let pending = program.iter().map(|program| (Layer::first(program.words), 0, 0)).collect();
        Ok(Self {
            progress: Progress::default(),
            program: program.unwrap_or(Program { words: 0, steps: Vec::new() }),
            // The limit is on the whole process, and the allocator keeps much of what earlier layers have freed.
            memory: settings.memory_limit / 4,
            pending,
            next: None,
            spare: None,
            is_in_one_piece: true,
            factors: Vec::new(),
            total: BigUint::ZERO,
            earlier_sizes: [1.0; 4],
        })
    }

    /// Counts on for as long as `go_on` says, and gives the count if it comes to the end.
    pub fn advance(&mut self, stop: &Stop, go_on: impl Fn(&Progress) -> bool) -> Result<Option<BigUint>, Stopped> {
        let Self { program, progress, .. } = self;
        while let Some((mut layer, at, mut done)) = self.pending.pop() {
            let Some(step) = program.steps.get(at) else {
                self.total += layer.total();
                continue;
            };
            let work = step.cost(program.words) + if layer.len() > 1 << 17 { 60.0 } else { 0.0 };
            let mut next = self.next.take().unwrap_or_else(|| {
                if self.is_in_one_piece && layer.len() == 1 {
                    self.factors.extend(layer.take_only_count());
                }
                if done == 0 {
                    progress.sharing = progress.sharing.max(layer.mean_count());
                    let (size, left) = (layer.len() as f64, program.steps.len() - at);
                    let growth = (size / std::mem::replace(&mut self.earlier_sizes[at % 4], size)).max(1.0);
                    progress.ahead =
                        (0..(left / 12).min(5)).fold(work * size * left as f64 / 2.0, |ahead, _| ahead * growth);
                }
                self.spare.take().unwrap_or_else(|| Layer::first(program.words)).after(&layer)
            });
            let held: usize = self.pending.iter().map(|entry| entry.0.bytes()).sum::<usize>() + layer.bytes();
            let room =
                (self.memory.saturating_sub(held) / 2 / next.bytes_per_state()).clamp(tuning::SMALL_TABLE / 4, 1 << 31);
            while done < layer.len() && next.len() < room {
                if stop.is_raised() || !go_on(progress) {
                    self.pending.push((layer, at, done));
                    self.next = Some(next);
                    return stop.check().map(|()| None);
                }
                let end = layer.len().min(done + (1 << 16) / step.moves().max(256));
                step.advance(layer.states(done..end), &mut next);
                progress.spent += 100.0 + work * (end - done) as f64;
                done = end;
            }
            progress.states += next.len() as u64;
            next.seal();
            if done < layer.len() {
                self.is_in_one_piece = false;
                self.pending.push((layer, at, done));
            } else {
                self.spare = Some(layer);
            }
            self.pending.extend((next.len() > 0).then_some((next, at + 1, 0)));
        }
        Ok(self.factors.iter().cloned().chain([self.total.clone()]).tree_reduce(|a, b| a * b))
    }
}

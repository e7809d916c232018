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
use bezzel_model::engine::{EngineError, Stop, Stopped};
use itertools::Itertools;
use num_bigint::BigUint;

use self::layer::Layer;
use self::program::Program;
pub(crate) use self::unfold::unfold;
use crate::cost::Cost;
use crate::cover::Cover;
use crate::structure::Structure;

/// However little memory there is, a layer may hold this many states.
const FEWEST_STATES: usize = 1 << 10;

/// A count that is ready to run.
pub(crate) struct Memo {
    /// There is none if some item has no options.
    program: Option<Program>,
}

/// How a count is going, for deciding whether to go on.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub spent: Cost,
    /// What it would cost to finish if the layers went on growing as they do for a good part of the way.
    pub ahead: Cost,
    /// The most partial solutions that the states of a layer have stood for, on average.
    pub sharing: f64,
    /// The states made so far.
    pub states: u64,
}

impl Memo {
    /// Counts the solutions of a cover.
    pub fn of_cover(cover: &Cover, stop: &Stop) -> Result<Self, Halt> {
        let order = order::choose(cover, cover.items(), &[], &|_| false, stop)?;
        Ok(Self { program: Program::compile(cover, &order, &[], stop)? })
    }

    /// Counts the solutions of a structure that has constraints besides its cover. Those that are no sums are listed,
    /// which may read `budget` values.
    pub fn of_structure(structure: &Structure<'_>, budget: usize, stop: &Stop) -> Result<Self, Halt> {
        if let Some(flaw) = structure.flaw {
            return Err(EngineError::Unfit(flaw.into()).into());
        }
        let watches = watch::all(structure, budget, stop)?;
        let scopes = watches.iter().map(|watch| &watch.vars[..]).collect_vec();
        let order = order::choose(
            &structure.cover,
            structure.vars.len() as u32,
            &scopes,
            &|var| structure.is_derived(var),
            stop,
        )?;
        Ok(Self { program: Program::compile(&structure.cover, &order, &watches, stop)? })
    }

    /// The count, unless `go_on` gives it up. The states stay within about `memory` bytes, at a price in time.
    pub fn count(
        &self,
        memory: usize,
        stop: &Stop,
        progress: &mut Progress,
        go_on: &mut dyn FnMut(&Progress) -> bool,
    ) -> Result<Option<BigUint>, Stopped> {
        let Some(program) = &self.program else { return Ok(Some(BigUint::ZERO)) };
        let (mut factors, mut total) = (Vec::new(), BigUint::ZERO);
        // Layers with the step that they are at and the first of their states that is still to take it. There is more
        // than one when the next layer would not fit: the part that does is counted out before the rest is made.
        let mut pending = vec![(Layer::first(program.words), 0, 0)];
        let (mut whole, mut spare) = (true, Layer::first(program.words));
        let mut earlier_sizes = [1.0; 4];
        while let Some((mut layer, at, mut done)) = pending.pop() {
            let Some(step) = program.steps.get(at) else {
                total += layer.total();
                continue;
            };
            if whole && layer.len() == 1 {
                factors.extend(layer.take_only_count());
            }
            let held: usize = pending.iter().map(|entry| entry.0.bytes()).sum::<usize>() + layer.bytes();
            let mut next = spare.after(&layer);
            let room = (memory.saturating_sub(held) / 2 / next.bytes_per_state()).clamp(FEWEST_STATES, 1 << 31);
            let cost = step.cost(program.words) + if layer.len() > 1 << 17 { 60.0 } else { 0.0 };
            if done == 0 {
                progress.sharing = progress.sharing.max(layer.mean_count());
                let (size, left) = (layer.len() as f64, program.steps.len() - at);
                let growth = (size / std::mem::replace(&mut earlier_sizes[at % 4], size)).max(1.0);
                progress.ahead =
                    (0..(left / 12).min(5)).fold(cost * size * left as f64 / 2.0, |ahead, _| ahead * growth);
            }
            while done < layer.len() && next.len() < room {
                stop.check()?;
                if !go_on(progress) {
                    return Ok(None);
                }
                let end = layer.len().min(done + (1 << 16) / step.moves().max(256));
                step.advance(layer.states(done..end), &mut next);
                progress.spent += 100.0 + cost * (end - done) as f64;
                done = end;
            }
            progress.states += next.len() as u64;
            next.seal();
            if done < layer.len() {
                whole = false;
                pending.push((layer, at, done));
                spare = Layer::first(program.words);
            } else {
                spare = layer;
            }
            pending.extend((next.len() > 0).then_some((next, at + 1, 0)));
        }
        factors.push(total);
        Ok(factors.into_iter().tree_reduce(|a, b| a * b))
    }
}

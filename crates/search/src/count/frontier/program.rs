//! Compiles the steps of a count into operations on the bits of a state.
//!
//! An option has a bit, set once it is ruled out, from the first step that may rule it out to the first step whose
//! item holds it. A watched constraint has a field from its first variable to its last. Bits are then used again, so a
//! state is as wide as the frontier and not as the problem.
//!
//! A move that takes the last option of an item without covering it is dropped at once. So an item without live
//! options is always a covered one, and the state need not say which items are covered.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Stop};
use itertools::Itertools;
use smallvec::SmallVec;

use super::layer::Layer;
use super::watch::{Rule, Watch};
use crate::cover::Cover;
use crate::support::work::Work;
use crate::tuning;

/// The widest state, in words.
const MOST_WORDS: usize = tuning::MEDIUM_LIST;
/// The options that compiling may look at.
const BUDGET: usize = tuning::MOST_STEPS * 8;

/// Some bits of one word of a state.
#[derive(Clone, Copy)]
struct Bits {
    word: usize,
    mask: u64,
}

/// Some bits of a state, each word once.
type Mask = SmallVec<[Bits; 1]>;

fn merged(bits: impl Iterator<Item = Bits>) -> Mask {
    let mut mask = Mask::new();
    for bits in bits {
        match mask.iter_mut().find(|other| other.word == bits.word) {
            Some(other) => other.mask |= bits.mask,
            None => mask.push(bits),
        }
    }
    mask
}

#[inline]
fn all_set(state: &[u64], mask: &[Bits]) -> bool {
    mask.iter().all(|bits| state[bits.word] & bits.mask == bits.mask)
}

/// Choosing one option of a step's item.
struct Move {
    /// The option's place in the item.
    place: usize,
    own: Bits,
    rules_out: Mask,
    /// The options of each item that it may leave without any.
    endangers: Vec<Mask>,
}

pub(super) struct Step {
    moves: Vec<Move>,
    /// The fields of the constraints that watch the item.
    updates: Vec<(Bits, Rule)>,
    /// The bits that are not needed after this step.
    retired: Mask,
}

pub(super) struct Program {
    pub words: usize,
    pub steps: Vec<Step>,
}

/// Hands out runs of bits.
#[derive(Default)]
struct Allocator(Vec<u64>);

impl Allocator {
    /// Bits that can hold numbers up to `most`.
    fn take(&mut self, most: u64) -> Bits {
        let ones = u64::MAX >> most.max(1).leading_zeros();
        let fit = |(word, &used): (usize, &u64)| {
            let mask = (used.trailing_ones()..=ones.leading_zeros())
                .map(|shift| ones << shift)
                .find(|mask| mask & used == 0)?;
            Some(Bits { word, mask })
        };
        let bits = self.0.iter().enumerate().find_map(fit).unwrap_or(Bits { word: self.0.len(), mask: ones });
        self.0.resize(self.0.len().max(bits.word + 1), 0);
        self.0[bits.word] |= bits.mask;
        bits
    }
}

#[derive(Clone, Copy)]
enum Life {
    Untouched,
    Tracked(Bits),
    Retired,
}

impl Program {
    /// Settles the items of `order`, which hold every option between them. There is no program if there is plainly no
    /// solution.
    pub fn compile(cover: &Cover, order: &[u32], watches: &[Watch<'_>], stop: &Stop) -> Result<Option<Self>, Halt> {
        if (0..cover.items()).any(|item| cover.group(item).is_empty()) {
            return Ok(None);
        }
        let mut position = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&item, at)| position[item as usize] = at);
        // For each item: a watch, its greatest state, its rule there, and whether that is its last.
        let mut rules: Vec<Vec<(usize, u64, Rule, bool)>> = order.iter().map(|_| Vec::new()).collect();
        for (index, watch) in watches.iter().enumerate() {
            stop.check()?;
            let (most, own) = watch.compile(cover, &position);
            for ((var, rule), left) in own.into_iter().zip((0..watch.vars.len()).rev()) {
                rules[var as usize].push((index, most, rule, left == 0));
            }
        }

        let mut lives = vec![Life::Untouched; cover.options() as usize];
        let (mut allocator, mut fields) = (Allocator::default(), vec![None; watches.len()]);
        let (mut steps, mut work) = (Vec::new(), 0);
        for &item in order {
            let is_open = |lives: &[Life], option: u32| !matches!(lives[option as usize], Life::Retired);
            let options =
                cover.group(item).iter().copied().enumerate().filter(|entry| is_open(&lives, entry.1)).collect_vec();
            for &(_, option) in &options {
                for other in cover.excluded_by(option) {
                    if let life @ Life::Untouched = &mut lives[other as usize] {
                        *life = Life::Tracked(allocator.take(1));
                    }
                }
                stop.check()?;
                if allocator.0.len() > MOST_WORDS {
                    return Err(
                        EngineError::Unfit("too many of its choices depend on each other at once".into()).into()
                    );
                }
            }
            let mut moves = Vec::new();
            for &(place, option) in &options {
                stop.check()?;
                moves.push(Move::new(cover, &lives, place, option, &mut work));
                if work > BUDGET {
                    return Err(EngineError::Unfit("its choices have too many conflicts".into()).into());
                }
            }

            let mut retired = moves.iter().map(|choice| choice.own).collect_vec();
            let update = |(watch, most, rule, is_last): (usize, u64, Rule, bool)| {
                let field = *fields[watch].get_or_insert_with(|| allocator.take(most));
                retired.extend(is_last.then_some(field));
                (field, rule)
            };
            let updates = std::mem::take(&mut rules[item as usize]).into_iter().map(update).collect();
            retired.iter().for_each(|bits| allocator.0[bits.word] &= !bits.mask);
            options.iter().for_each(|&(_, option)| lives[option as usize] = Life::Retired);
            steps.extend((!moves.is_empty()).then(|| Step { moves, updates, retired: merged(retired.into_iter()) }));
        }
        Ok(Some(Self { words: allocator.0.len(), steps }))
    }
}

impl Move {
    fn new(cover: &Cover, lives: &[Life], place: usize, option: u32, work: &mut usize) -> Self {
        let bits = |option: u32| if let Life::Tracked(bits) = lives[option as usize] { Some(bits) } else { None };
        let excluded = cover.excluded_by(option).filter(|&other| bits(other).is_some());
        let touched = excluded.flat_map(|other| cover.items_of(other)).copied().sorted_unstable().dedup().collect_vec();
        *work += 4 * cover.reach(option) + touched.iter().map(|&item| cover.group(item).len()).sum::<usize>();
        let in_danger = |item: &u32| {
            !cover.items_of(option).contains(item)
                && cover.group(*item).iter().all(|&other| !matches!(lives[other as usize], Life::Untouched))
        };
        Self {
            place,
            own: bits(option).expect("an option excludes itself"),
            rules_out: merged(cover.excluded_by(option).filter_map(bits)),
            endangers: touched
                .into_iter()
                .filter(in_danger)
                .map(|item| merged(cover.group(item).iter().copied().filter_map(bits)))
                .collect(),
        }
    }
}

impl Step {
    pub fn moves(&self) -> usize {
        self.moves.len()
    }

    /// What the step costs for one state, if about half of its moves are open.
    pub fn cost(&self, words: usize) -> Work {
        let each = |choice: &Move| 8.0 + (words + 2 * self.updates.len()) as f64 + 1.5 * choice.endangers.len() as f64;
        10.0 + self.moves.iter().map(each).sum::<f64>()
    }

    /// Adds the successors of some states to the next layer.
    pub fn advance<'l>(&self, states: impl Iterator<Item = (&'l [u64], &'l [u64])>, next: &mut Layer) {
        // Most states are short, and copying and comparing them is far quicker when their length is known.
        match next.words() {
            1 => self.advance_with(&mut [0], states, next),
            2 => self.advance_with(&mut [0; 2], states, next),
            words => self.advance_with(&mut vec![0; words], states, next),
        }
    }

    #[inline(always)]
    fn advance_with<'l>(
        &self,
        after: &mut [u64],
        states: impl Iterator<Item = (&'l [u64], &'l [u64])>,
        next: &mut Layer,
    ) {
        let mut kept = vec![u64::MAX; after.len()];
        self.retired.iter().for_each(|bits| kept[bits.word] &= !bits.mask);
        let kept = &kept[..after.len()];
        for (state, count) in states {
            let state = &state[..after.len()];
            let mut covered = true;
            for choice in self.moves.iter().filter(|choice| state[choice.own.word] & choice.own.mask == 0) {
                covered = false;
                after.copy_from_slice(state);
                choice.rules_out.iter().for_each(|bits| after[bits.word] |= bits.mask);
                let update = |(field, rule): &(Bits, Rule)| {
                    let (shift, word) = (field.mask.trailing_zeros(), &mut after[field.word]);
                    let next = rule.next((*word & field.mask) >> shift, choice.place);
                    next.map(|next| *word = *word & !field.mask | next << shift).is_some()
                };
                if self.updates.iter().all(update)
                    && choice.endangers.iter().all(|item| !all_set(after, item) || all_set(state, item))
                {
                    after.iter_mut().zip(kept).for_each(|(word, kept)| *word &= kept);
                    next.add(after, count);
                }
            }
            if covered {
                after.iter_mut().zip(state.iter().zip(kept)).for_each(|(word, (before, kept))| *word = before & kept);
                next.add(after, count);
            }
        }
    }
}

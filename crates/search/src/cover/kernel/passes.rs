//! The passes of a round. Each is a short loop whose iterations are independent, so that the processor overlaps many.
//!
//! Lists are filled by writing always and advancing sometimes, which leaves nothing to mispredict. The loops are bound
//! by their number of instructions, so they index without checks, within the bounds that [`Nodes::new`] asserts.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;

use super::census::{Census, smallest_lane};
use super::lanes::{Lanes, SPARE_SLOTS, Step};
use super::plane::{LANES, Plane};
use super::shape::{Block, Shape};

/// The planes of a lane that fit in a word.
const WINDOW: usize = 8;
/// Most lanes that are branched on have no more options, so this many steps are always written.
pub(super) const AT_ONCE: usize = 3;

/// What is known of a node besides its planes.
#[derive(Clone, Copy, Default)]
pub(super) struct Note {
    /// The step that led to it.
    pub origin: Step,
    /// Some lanes with exactly one option, as the low 32 bits, and their block above that.
    pub singles: u64,
}

/// A node that has no forced step, and its smallest lane.
#[derive(Clone, Copy, Default)]
pub(super) struct Fork {
    node: u32,
    lane: u32,
}

/// Where the solutions go.
#[derive(Default)]
pub(super) struct Solutions {
    /// Whether their last steps are wanted, or only their number.
    pub are_wanted: bool,
    pub endings: Vec<Step>,
    pub count: u64,
}

/// The nodes of one frame.
#[derive(Clone, Copy)]
pub(super) struct Nodes<'a, H> {
    shape: H,
    lanes: &'a Lanes,
    slots: &'a [Step],
    planes: &'a [Plane],
    notes: &'a [Note],
}

/// Some options of a node's lane.
#[derive(Clone, Copy)]
struct Window<'a> {
    from: Step,
    bits: u64,
    /// A slot for each bit, and one for when there is none.
    slots: &'a [Step; SPARE_SLOTS],
}

impl Window<'_> {
    /// The step for the next option, or a meaningless one if there is none.
    #[inline(always)]
    fn take(&mut self) -> Step {
        let option = self.slots[self.bits.trailing_zeros() as usize];
        self.bits &= self.bits.wrapping_sub(1);
        self.from.then(option)
    }
}

impl<'a, H: Shape> Nodes<'a, H> {
    /// # Safety
    /// `shape` must be that of `lanes`, and each note must name one of its blocks.
    #[inline(always)]
    pub unsafe fn new(shape: H, lanes: &'a Lanes, planes: &'a [Plane], notes: &'a [Note]) -> Self {
        assert!(
            planes.len() == notes.len() * shape.width() && lanes.slots.len() == 8 * LANES * shape.width() + SPARE_SLOTS
        );
        Self { shape, lanes, slots: &lanes.slots, planes, notes }
    }

    /// # Safety
    /// The node must be one of these.
    #[inline(always)]
    unsafe fn planes_of(&self, node: usize) -> &'a [Plane] {
        // SAFETY: there is a width of planes for each node.
        unsafe { self.planes.get_unchecked(node * self.shape.width()..(node + 1) * self.shape.width()) }
    }

    /// The options in a lane from its plane `first` on, as far as a word holds them.
    ///
    /// # Safety
    /// The node must be one of these, the block one of the shape's, and `first` less than its planes.
    #[inline(always)]
    unsafe fn window(&self, node: usize, block: Block, lane: usize, first: usize) -> Window<'a> {
        let (lane, mut bits) = (lane % LANES, 0);
        let slot = 8 * (block.first * LANES + lane * block.planes + first);
        // SAFETY: a block's planes are within the width. Each of their bits has a slot, and the spare ones follow.
        unsafe {
            for plane in (block.first + first..block.first + block.planes.min(first + WINDOW)).rev() {
                bits = bits << 8 | u64::from(self.planes_of(node).get_unchecked(plane).0[lane]);
            }
            let slots = self.slots.get_unchecked(slot..slot + SPARE_SLOTS).first_chunk().unwrap_unchecked();
            Window { from: self.notes.get_unchecked(node).origin.leaving(node), bits, slots }
        }
    }

    /// Makes the node of each step, keeps those that are no dead ends, and returns their number. A dead end has more
    /// empty lanes than covered ones.
    ///
    /// # Safety
    /// The steps must be meaningful ones from these nodes.
    #[inline(always)]
    pub unsafe fn take_steps<S: Simd>(
        self,
        simd: S,
        steps: &[Step],
        planes: &mut [Plane],
        notes: &mut [Note],
    ) -> usize {
        let (width, rows, mut kept) = (self.shape.width(), &self.lanes.rows[..], 0);
        assert!(planes.len() >= steps.len() * width && notes.len() >= steps.len());
        for step in steps {
            let place = |index: usize| index * width..(index + 1) * width;
            // SAFETY: the caller vouches for the parent and the row, and no more are kept than there are steps.
            let (parent, row, child, note) = unsafe {
                let (child, note) = (planes.get_unchecked_mut(place(kept)), notes.get_unchecked_mut(kept));
                (self.planes_of(step.parent.into()), rows.get_unchecked(place(step.option.into())), child, note)
            };
            let (mut empty, mut singles) = (0, 0);
            self.shape.for_each(
                #[inline(always)]
                |Block { index, first, planes }| {
                    let mut census = Census::new(simd);
                    for plane in first..first + planes {
                        // SAFETY: a block's planes are within the width.
                        let bits = unsafe {
                            let bits = parent.get_unchecked(plane).load(simd) & row.get_unchecked(plane).load(simd);
                            child.get_unchecked_mut(plane).0 = bits.to_array();
                            bits
                        };
                        census.add(bits);
                    }
                    let (none, one) = census.none_and_one();
                    empty += none.count_ones() as u16;
                    singles = select_unpredictable(
                        planes <= WINDOW && (one != 0 || index == 0),
                        u64::from(one) | (index as u64) << 32,
                        singles,
                    );
                },
            );
            kept += usize::from(empty == step.covered);
            *note = Note { origin: *step, singles };
        }
        kept
    }

    /// Writes the step of each node that has a lane with one option, and a fork for each other, and returns their
    /// numbers. A forced step that would complete a solution is recorded as one instead.
    #[inline(always)]
    pub fn force(self, steps: &mut [Step], forks: &mut [Fork], solutions: &mut Solutions) -> (usize, usize) {
        assert!(steps.len() >= 2 * self.notes.len() && forks.len() >= self.notes.len());
        let (steps, endings) = steps.split_at_mut(self.notes.len());
        let (last_step, mut forced, mut ended, mut forked) = (self.lanes.last_step, 0, 0, 0);
        for (node, note) in self.notes.iter().enumerate() {
            let (block, singles) = (self.shape.block((note.singles >> 32) as usize), note.singles as u32);
            // SAFETY: the node is one of these, its note names a block, and no list is longer than the nodes so far.
            unsafe {
                let step = self.window(node, block, singles.trailing_zeros() as usize, 0).take();
                if note.origin.covered < last_step {
                    *steps.get_unchecked_mut(forced) = step;
                    forced += usize::from(singles != 0);
                } else {
                    *endings.get_unchecked_mut(ended) = step;
                    ended += usize::from(singles != 0);
                }
                forks.get_unchecked_mut(forked).node = node as u32;
            }
            forked += usize::from(singles == 0);
        }
        if solutions.are_wanted {
            solutions.endings.extend(&endings[..ended]);
        } else {
            solutions.count += ended as u64;
        }
        (forced, forked)
    }

    /// Finds the lane on which each fork branches.
    ///
    /// # Safety
    /// The forks must be those that [`force`](Self::force) made of these nodes.
    #[inline(always)]
    pub unsafe fn weigh<S: Simd>(self, simd: S, forks: &mut [Fork]) {
        for fork in forks {
            // SAFETY: the caller vouches for the fork.
            fork.lane = smallest_lane(simd, self.shape, unsafe { self.planes_of(fork.node as usize) });
        }
    }

    /// Writes a step for each option in the lane of each fork, and returns their number. Where any such option would
    /// complete a solution, it records the solutions instead.
    ///
    /// # Safety
    /// The forks must be those that [`force`](Self::force) and [`weigh`](Self::weigh) made of these nodes.
    #[inline(always)]
    pub unsafe fn branch(self, forks: &[Fork], steps: &mut [Step], solutions: &mut Solutions) -> usize {
        assert!(steps.len() >= forks.len() * 8 * self.shape.block(0).planes + AT_ONCE);
        let (last_step, mut written) = (self.lanes.last_step, 0);
        for &Fork { node, lane } in forks {
            let block = self.shape.block(lane as usize / LANES);
            for first in (0..block.planes).step_by(WINDOW) {
                // SAFETY: the caller vouches for the fork.
                let mut window = unsafe { self.window(node as usize, block, lane as usize, first) };
                if window.from.covered >= last_step {
                    solutions
                        .add(window, first == 0 && usize::from(window.from.covered) == LANES * self.lanes.blocks.len());
                    continue;
                }
                let mut at = written;
                written += window.bits.count_ones() as usize;
                loop {
                    // SAFETY: there is room for a full lane of the deepest block at each fork, and for the spare steps.
                    unsafe { steps.get_unchecked_mut(at..at + AT_ONCE) }.fill_with(|| window.take());
                    at += AT_ONCE;
                    if window.bits == 0 {
                        break;
                    }
                }
            }
        }
        written
    }
}

impl Solutions {
    /// Adds a solution for each option, or the node itself if it `is_solved`.
    #[inline(always)]
    fn add(&mut self, mut window: Window<'_>, is_solved: bool) {
        if !self.are_wanted {
            self.count += u64::from(window.bits.count_ones() + u32::from(is_solved));
        } else if is_solved {
            self.endings.push(window.from.then(Step::NO_OPTION));
        } else {
            while window.bits != 0 {
                self.endings.push(window.take());
            }
        }
    }
}

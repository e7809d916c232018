//! Chooses cubes. They speak only of decision variables, so no solution lies in two of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bezzel_model::engine::{Stop, Stopped};
use itertools::Itertools;

use crate::cnf::Literal;
use crate::cnf::propagator::Propagator;
use crate::encode::{Encoding, Form, Integer};

/// A unit has at least this many leaves of a search by propagation alone, by estimate, and one for every so many
/// literals in long clauses, so that its work outweighs loading a solver.
const LEAVES_PER_CUBE: usize = 30;
const LITERALS_PER_LEAF: usize = 60;
const MOST_CUBES: usize = 1 << 14;
/// Each cube loads a solver, so large formulas get few: this many literals in all, or else `FEWEST_CUBES`.
const LOADED_LITERALS: usize = 1 << 27;
const FEWEST_CUBES: usize = 16;
/// A look ahead visits this many nodes at most, and ends when more than this many leaves survive.
const LOOKAHEAD_NODES: usize = 1_000;
const MOST_SURVIVORS: usize = 2;
const PROBES: usize = 16;
/// Each branch denies the earlier ones, so the branches of a longer clause would take too much room.
const MOST_BRANCHES: usize = 256;

pub(super) struct Splitter<'a> {
    encoding: &'a Encoding,
    /// The clauses that list choices, such as a variable's values or the pieces that can cover a square.
    covers: Vec<&'a [Literal]>,
    /// The decision variables, those in more clauses first.
    decisions: Vec<&'a Integer>,
    /// For each variable, the number of clauses that mention it.
    occurrences: Vec<u32>,
}

impl<'a> Splitter<'a> {
    pub fn new(encoding: &'a Encoding) -> Self {
        let cnf = encoding.cnf();
        let mut occurrences = vec![0u32; cnf.variables + 1];
        cnf.literals().iter().for_each(|literal| occurrences[literal.variable()] += 1);
        let mut is_choice = vec![false; 2 * cnf.variables + 2];
        encoding.choices().for_each(|literal| is_choice[literal.index()] = true);
        let covers = cnf.clauses().filter(|clause| clause.iter().all(|literal| is_choice[literal.index()])).collect();
        let weight = |integer: &Integer| integer.key().1.map(|literal| occurrences[literal.variable()]).max();
        let decisions = encoding.decisions().sorted_by_cached_key(|integer| Reverse(weight(integer))).collect();
        Self { encoding, covers, decisions, occurrences }
    }

    pub fn can_split(&self, state: &Propagator) -> bool {
        self.halving(state).is_some()
    }

    /// Ways to go on, of which each solution takes exactly one. There are none when every decision is made.
    pub fn branches(&self, state: &Propagator) -> Vec<Vec<Literal>> {
        let open = |cover: &'a [Literal]| cover.iter().copied().filter(|&literal| state.is_open(literal));
        let unmet = self.covers.iter().copied().filter(|cover| !state.satisfies(cover));
        let weight = |cover| open(cover).map(|literal| u64::from(self.occurrences[literal.variable()])).sum::<u64>();
        if let Some(cover) = unmet.min_by_key(|&cover| (open(cover).count(), Reverse(weight(cover)))) {
            let choices = open(cover).collect_vec();
            let branch =
                |place: usize| choices[..place].iter().map(|&earlier| !earlier).chain([choices[place]]).collect();
            if choices.len() <= MOST_BRANCHES {
                return (0..choices.len()).map(branch).collect();
            }
        }
        self.halving(state).map_or(Vec::new(), |literal| vec![vec![!literal], vec![literal]])
    }

    /// A literal that parts the values of the first open decision variable, as evenly as its form allows.
    fn halving(&self, state: &Propagator) -> Option<Literal> {
        self.decisions.iter().find_map(|integer| {
            let (form, literals) = integer.key();
            let mut open = literals.filter(|&literal| state.is_open(literal));
            if form == Form::Binary { open.next_back() } else { open.nth(open.clone().count() / 2) }
        })
    }

    /// The few full sets of decisions that propagation leaves possible, if a short search finds them all.
    ///
    /// Where choices are tight, as in a tiling, this takes a small part of the conflicts that a solver would need.
    pub fn survivors(&self, state: &mut Propagator, stop: &Stop) -> Result<Option<Vec<Vec<Literal>>>, Stopped> {
        let root = state.trail().len();
        let (mut waiting, mut survivors) = (vec![(root, Vec::new())], Vec::new());
        for _ in 0..LOOKAHEAD_NODES {
            stop.check()?;
            let Some((base, branch)) = (survivors.len() <= MOST_SURVIVORS).then(|| waiting.pop()).flatten() else {
                break;
            };
            state.undo(base);
            if state.assume(branch) {
                let branches = self.branches(state);
                if branches.is_empty() {
                    survivors.push(state.trail()[root..].to_vec());
                }
                waiting.extend(branches.into_iter().map(|branch| (state.trail().len(), branch)));
            }
        }
        state.undo(root);
        Ok(waiting.is_empty().then_some(survivors))
    }

    /// How many cubes suit the size of the search and of the formula.
    pub fn wanted_cubes(&self, state: &mut Propagator, stop: &Stop) -> Result<usize, Stopped> {
        let literals = self.encoding.cnf().literals().len().max(1);
        let affordable = (LOADED_LITERALS / literals).clamp(FEWEST_CUBES, MOST_CUBES);
        let in_long_clauses: usize = self.encoding.cnf().clauses().map(<[_]>::len).filter(|&length| length > 2).sum();
        let per_cube = LEAVES_PER_CUBE.max(in_long_clauses / LITERALS_PER_LEAF) as f64;
        let leaves = self.estimate_leaves(state, affordable as f64 * per_cube, stop)?;
        Ok(((leaves / per_cube) as usize).clamp(FEWEST_CUBES, affordable))
    }

    /// The work units, the largest first.
    pub fn cubes(&self, state: &mut Propagator, stop: &Stop) -> Result<Vec<Vec<Literal>>, Stopped> {
        let wanted = self.wanted_cubes(state, stop)?;
        let root = state.trail().len();
        // A cube that fixes fewer variables leaves more work.
        let mut open = BinaryHeap::from([(Reverse(root), Vec::new())]);
        let mut cubes = Vec::new();
        // Many branches may fail at once, so the rounds need a limit of their own.
        for _ in 0..4 * wanted {
            stop.check()?;
            let Some((_, cube)) = (open.len() + cubes.len() < wanted).then(|| open.pop()).flatten() else { break };
            state.assume(cube.iter().copied());
            let (branches, base) = (self.branches(state), state.trail().len());
            if branches.is_empty() {
                cubes.push(cube.clone());
            }
            for branch in branches {
                if state.assume(branch.iter().copied()) {
                    open.push((Reverse(state.trail().len()), [&cube[..], &branch].concat()));
                }
                state.undo(base);
            }
            state.undo(root);
        }
        Ok(open.into_sorted_vec().into_iter().rev().map(|entry| entry.1).chain(cubes).collect())
    }

    /// Knuth's estimate of the size of the search tree, from random walks that end once it is `enough`.
    fn estimate_leaves(&self, state: &mut Propagator, enough: f64, stop: &Stop) -> Result<f64, Stopped> {
        let (root, mut random, mut mean) = (state.trail().len(), fastrand::Rng::with_seed(0), 0.0);
        for _ in 0..PROBES {
            let mut share = 1.0 / PROBES as f64;
            while mean + share < enough {
                stop.check()?;
                let branches = self.branches(state);
                let Some(last) = branches.len().checked_sub(1) else { break };
                share *= branches.len() as f64;
                if !state.assume(branches[random.u32(0..=last as u32) as usize].iter().copied()) {
                    break;
                }
            }
            mean += share;
            state.undo(root);
        }
        Ok(mean)
    }
}

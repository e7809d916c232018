//! Cubes as regions of the decision variables' values, which outlast the process.

use std::hash::{Hash, Hasher};

use bezzel_model::engine::division::{Division, NumberedUnits, Regions};
use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{Stats, Stop};
use bezzel_model::flat::{Lit, VarId};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::PATIENCE;
use super::conquer::Conqueror;
use super::split::Splitter;
use crate::cnf::Literal;
use crate::cnf::propagator::Propagator;
use crate::encode::{Encoding, Form, Integer};
use crate::solver::Backend;

/// A region for each cube. `state` is the formula's, without assumptions.
pub(super) fn of_cubes(
    encoding: &Encoding,
    backend: &Backend,
    mut state: Propagator,
    cubes: &[Vec<Literal>],
) -> Regions {
    let places =
        |&var: &VarId| (0..).zip(encoding.integer(var).key().1).map(move |(at, key)| (key.variable(), (var, at)));
    let owners: FxHashMap<usize, (VarId, usize)> = encoding.decision_vars().iter().flat_map(places).collect();
    let root = state.trail().len();
    let region = |cube: &Vec<Literal>| {
        state.undo(root);
        state.assume(cube.iter().copied());
        let lits = |literal: &Literal| {
            let (var, place) = owners[&literal.variable()];
            let integer = encoding.integer(var);
            let value = || integer.domain.values().nth(place).expect("a literal stands for a value");
            let lit = match integer.key().0 {
                Form::Direct => Lit::equals(var, value()),
                Form::Order => !Lit::at_most(var, value()),
                Form::Binary => return range_of_digits(var, integer, &state),
            };
            vec![if literal.is_positive() { lit } else { !lit }]
        };
        cube.iter().flat_map(lits).unique().collect_vec()
    };
    Regions::of_cubes(backend.name(), cubes.iter().map(region))
}

/// The bounds that an integer's leading digits set. A cube splits on the highest open digit, so its own are among them.
fn range_of_digits(var: VarId, integer: &Integer, state: &Propagator) -> Vec<Lit> {
    let (mut low, mut high, mut is_leading) = (0i128, 0i128, true);
    for digit in integer.key().1.rev() {
        is_leading &= !state.is_open(digit);
        low = 2 * low + i128::from(is_leading && state.holds(digit));
        high = 2 * high + i128::from(!is_leading || state.holds(digit));
    }
    let at_most = |code: i128| bezzel_model::flat::View::from(var).at_most(integer.base() + code);
    vec![!at_most(low - 1), at_most(high)]
}

/// The units that are left in a checkpoint of format 1, if today's cubes are the ones that it numbers.
pub(crate) fn rebuild(encoding: &Encoding, old: &NumberedUnits<'_>, stop: &Stop) -> Result<Option<Division>, Halt> {
    let Some(root) = Propagator::of(encoding.cnf(), stop)? else { return Ok(None) };
    let (splitter, backend) = (Splitter::new(encoding), Backend::Varisat);
    let (mut blocked, mut found) = (Vec::new(), Vec::new());
    let mut keep = |solution: &[i64]| {
        found.push(solution.to_vec());
        Ok(())
    };
    let mut first = Conqueror::new(encoding, &splitter, &backend, root.clone(), stop);
    first.attempt(&mut blocked, PATIENCE, &mut keep, &mut Stats::default())?;
    let cubes = splitter.cubes(&mut root.clone(), stop)?;
    let mut hasher = rustc_hash::FxHasher::default();
    (encoding.cnf(), &cubes, &blocked).hash(&mut hasher);
    if !(old.is_split)(hasher.finish(), &1u8.into()) {
        return Ok(None);
    }
    let left = (0..).zip(cubes).filter(|entry| (old.is_left)(entry.0)).map(|entry| entry.1).collect_vec();
    let regions = of_cubes(encoding, &backend, root, &left);
    // The solutions that were found before the split counted for unit 0, and not for the cubes that hold them.
    let holds = |unit: usize, solution: &[i64]| {
        regions.facts_of(unit).flat_map(|fact| &fact.lits).all(|lit| lit.holds(solution))
    };
    let within = found.iter().filter(|solution| (0..left.len()).any(|unit| holds(unit, solution))).count();
    let in_first = if (old.is_left)(0) { found.len() } else { 0 };
    Ok(Some(Division::of(in_first as i64 - within as i64, regions)))
}

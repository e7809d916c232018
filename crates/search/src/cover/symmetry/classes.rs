//! What Burnside's lemma needs: the number of classes is the mean number of solutions that a symmetry fixes.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Stop};
use rustc_hash::FxHashSet;

use super::group::{Permutation, compose, elements, inverse, least_order, orbits};
use crate::cover::Cover;
use crate::support::lists::GONE;

/// The most members of a group.
const MOST_MEMBERS: usize = 1_000_000;
/// The most points in all its members together.
const MOST_POINTS: usize = 1 << 26;

/// A member of each conjugacy class with the size of the class, the identity first. Conjugates fix equally many.
pub(crate) fn conjugacy_classes(
    points: u32,
    generators: &[Permutation],
    stop: &Stop,
) -> Result<Vec<(Permutation, usize)>, Halt> {
    let limit = MOST_MEMBERS.min(MOST_POINTS / points.max(1) as usize);
    let may_fit = least_order(points, generators) <= limit;
    let members = may_fit.then(|| elements(points, generators, limit, || !stop.is_raised())).flatten();
    stop.check()?;
    let members =
        members.ok_or_else(|| EngineError::Unfit(format!("the symmetries make a group of over {limit} members")))?;
    let inverses: Vec<_> = generators.iter().map(|generator| inverse(generator)).collect();
    let mut unseen: FxHashSet<&[u32]> = members.iter().map(Vec::as_slice).collect();
    let mut classes = Vec::new();
    for member in &members {
        let (mut size, mut reached) = (0, vec![member.clone()]);
        while let Some(next) = reached.pop() {
            stop.check()?;
            if unseen.remove(&next[..]) {
                size += 1;
                reached.extend(
                    generators.iter().zip(&inverses).map(|(there, back)| compose(&compose(back, &next), there)),
                );
            }
        }
        classes.extend((size > 0).then(|| (member.clone(), size)));
    }
    Ok(classes)
}

/// The cover whose solutions are those that a symmetry fixes. They are made of whole cycles, so each cycle whose
/// options agree with each other becomes one option.
pub(crate) fn fixed_by(cover: &Cover, symmetry: &Permutation) -> Cover {
    let (_, cycles) = orbits(cover.options(), std::slice::from_ref(symmetry));
    let (mut number, mut count) = (vec![GONE; cover.options() as usize], 0);
    // Any conflict within a cycle can be turned until it involves the first option.
    for cycle in cycles.iter().filter(|cycle| cycle[1..].iter().all(|&other| !cover.conflict(cycle[0], other))) {
        cycle.iter().for_each(|&option| number[option as usize] = count);
        count += 1;
    }
    cover.renumbered(count as usize, &number, |_| true)
}

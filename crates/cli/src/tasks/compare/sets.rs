//! Finds a solution on which two listings differ.

use std::collections::BTreeMap;

use super::brute::{EVALUATOR, Truth};
use super::findings::{End, disagree};
use super::side::Party;
use crate::Solution;
use crate::digest::Digest;

/// Fails unless the parties have listed the same solutions, which are the true ones if those are known.
pub(super) fn compare_sets(parties: &[Party<'_>; 2], digests: &[Digest; 2], truth: Option<&Truth>) -> Result<(), End> {
    let (identity, instance) = (parties[0].solver.identity(), parties[0].solver.instance());
    let true_solutions = || truth.iter().flat_map(|truth| &truth.solutions);
    let true_digest = truth.map(|_| {
        let mut digest = Digest::default();
        true_solutions().for_each(|values| digest.add(identity.hash(values)));
        digest
    });
    let mut others = [&digests[1]].into_iter().chain(&true_digest);
    let Some(bucket) = others.find_map(|other| digests[0].difference(other)) else { return Ok(()) };

    // For each solution in the bucket, how often each party lists it.
    let mut tallies: BTreeMap<u128, (Vec<i64>, [u64; 3])> = BTreeMap::new();
    let mut tally = |party: usize, values: &[i64]| {
        let hash = identity.hash(values);
        if Digest::bucket_of(hash) == bucket {
            tallies.entry(hash).or_insert_with(|| (values.to_vec(), [0; 3])).1[party] += 1;
        }
    };
    true_solutions().for_each(|values| tally(2, values));
    let names = [parties[0].side.engine, parties[1].side.engine, EVALUATOR];
    for (place, party) in parties.iter().enumerate() {
        if !party.list_again(&mut |values| tally(place, values))? {
            return disagree("the sets of solutions differ; a limit ended the search for a witness".into(), None);
        }
    }
    for (values, times) in tallies.values() {
        let who = |test: fn(u64) -> bool, among: usize| {
            let names: Vec<_> = (0..among).filter(|&party| test(times[party])).map(|party| names[party]).collect();
            (!names.is_empty()).then(|| names.join(" and "))
        };
        let witness = || Some(Solution::new(instance, values));
        if let Some(repeater) = who(|times| times > 1, 2) {
            return disagree(format!("a solution is repeated by {repeater}"), witness());
        }
        if let Some((loser, finder)) = who(|times| times == 0, 2).zip(who(|times| times > 0, 3)) {
            return disagree(format!("a solution is missed by {loser}, and found by {finder}"), witness());
        }
    }
    disagree("the sets of solutions differ, but a second run listed other ones".into(), None)
}

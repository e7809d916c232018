//! Whole searches: models large enough for learning, relaxations and work units, and domains too wide to walk.

use std::sync::Arc;

use bezzel_model::Domain;
use bezzel_model::engine::{Engine, Question, Settings, Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Lit, Objective, Pick, Relation, Role, Sense, VarId, View};
use fastrand::Rng;
use itertools::Itertools;

use super::answers::{General, STRATEGIES, ask};
use super::cases::Maker;
use super::{KINDS, facts, pruning};
use crate::facts::Facts;
use crate::optimise::Kind;
use crate::propagators::relaxations::Bound;
use crate::{Stepper, enumerate};

const WIDE: i64 = 1_000_000_000_000;

fn variables(model: &mut FlatModel, count: usize, low: i64, high: i64) -> Vec<VarId> {
    (0..count).map(|_| model.add_variable(Domain::range(low, high), Role::Decision)).collect()
}

fn linear(terms: &[(i64, VarId)], relation: Relation, constant: i64) -> Constraint {
    Constraint::Linear { terms: terms.to_vec(), relation, constant: constant.into(), when: None }
}

fn shifted(var: VarId, offset: i64) -> View {
    View { var, scale: 1, offset }
}

/// Makes a sum the objective.
fn aim_at(model: &mut FlatModel, mut terms: Vec<(i64, VarId)>, sense: Sense) {
    let total = model.add_variable(Domain::range(-100_000, 100_000), Role::Derived);
    terms.push((-1, total));
    model.add(linear(&terms, Relation::Eq, 0));
    model.objective = Some(Objective { value: total.into(), sense });
}

fn queens(count: usize) -> FlatModel {
    let mut model = FlatModel::default();
    let rows = variables(&mut model, count, 1, count as i64);
    for (((a, &first), (b, &second)), slope) in
        (0..).zip(&rows).collect_vec().into_iter().tuple_combinations().cartesian_product(-1..=1)
    {
        model.add(Constraint::AllDifferent {
            items: vec![shifted(first, slope * a), shifted(second, slope * b)],
            except: None,
        });
    }
    model
}

fn count(model: &FlatModel) -> u64 {
    ask(&General(None), model, Question::Count(&[]), 2).0.count.try_into().unwrap()
}

/// The optimum, on which all strategies must agree.
fn optimum(model: &FlatModel) -> Option<i64> {
    let optima = STRATEGIES
        .into_iter()
        .map(Some)
        .chain([None])
        .map(|kind| ask(&General(kind), model, Question::Optimise, 1).0.objective);
    optima.dedup().exactly_one().unwrap_or_else(|optima| panic!("{:?} in {model:?}", optima.collect_vec()))
}

#[test]
fn a_listing_in_many_units_is_whole_and_in_one_order() {
    let model = queens(11);
    let listed = ask(&General(None), &model, Question::List, 1).1;
    assert_eq!(listed.iter().unique().filter(|values| model.holds(values)).count(), 2680);
    assert_eq!((listed.len(), count(&model)), (2680, 2680));
    assert_eq!(ask(&General(None), &model, Question::List, 3).1, listed);
}

#[test]
fn aux_values_are_not_counted_when_the_search_is_split() {
    let mut model = queens(11);
    model.variables[4..].iter_mut().for_each(|variable| variable.role = Role::Aux);
    let prefixes = ask(&General(None), &queens(11), Question::List, 1).1.into_iter().map(|values| values[..4].to_vec());
    assert_eq!(count(&model), prefixes.unique().count() as u64);
}

#[test]
fn hunted_solutions_are_listed_and_counted_once() {
    // With the gate shut the last two variables contradict each other, which a search in order finds out again and
    // again. The first hunt ends the search, the second leaves the rest to it, and the third follows a good start.
    for (idle, spare_values, open) in [(60, 2, 1), (19, 200, 1), (60, 200, 0)] {
        let mut model = FlatModel::default();
        let bits = variables(&mut model, idle + 3, 0, 1);
        let (gate, spare) = (bits[0], variables(&mut model, 1, 1, spare_values)[0]);
        for (a, b) in (0..2).cartesian_product(0..2) {
            let lits = vec![Lit::equals(gate, open), Lit::equals(bits[idle + 1], a), Lit::equals(bits[idle + 2], b)];
            model.add(Constraint::Clause(lits));
        }
        bits[1..].iter().for_each(|&bit| model.add(linear(&[(1, bit), (2 * open - 1, gate)], Relation::Le, open)));
        model.add(linear(&[(1, spare), (1, gate)], Relation::Le, 999));
        model.hints.pick = Pick::InOrder;
        let (outcome, listed) = ask(&General(None), &model, Question::List, 2);
        let expected = spare_values as usize;
        assert!(outcome.stats.get("conflicts").is_some(), "there was no hunt");
        assert_eq!(listed.iter().unique().filter(|values| model.holds(values)).count(), expected);
        assert_eq!((listed.len(), count(&model)), (expected, expected as u64));
    }
}

#[test]
fn a_stopped_search_claims_nothing() {
    let settings = Settings::default();
    settings.stop.raise();
    for question in [Question::Find, Question::List, Question::Count(&[]), Question::Optimise] {
        assert!(!General(None).run(&queens(3), question, &settings, &mut |_: &[i64]| Ok(())).unwrap().complete);
    }
    let declined = General(None).run(&queens(6), Question::List, &Settings::default(), &mut |_: &[i64]| Err(Stopped));
    assert!(!declined.unwrap().complete);
}

#[test]
fn a_stopped_count_keeps_what_it_has_seen() {
    let settings = Settings { threads: 1, ..Settings::default() };
    let interrupt = |_| settings.stop.raise();
    let outcome = enumerate::count(&Facts::new(&queens(12), &settings.stop), &settings, &interrupt).unwrap();
    assert!(!outcome.complete && (1..14_200u32).contains(&outcome.count.try_into().unwrap()));
}

#[test]
fn creeping_bounds_are_refuted() {
    let mut model = FlatModel::default();
    let [x, y, z] = variables(&mut model, 3, 0, WIDE)[..] else { unreachable!() };
    let less = |a, b| linear(&[(1, a), (-1, b)], Relation::Le, -1);
    let cycles = [
        vec![less(x, y), less(y, x)],
        vec![linear(&[(1, x), (1, z), (-1, y)], Relation::Eq, -1), less(y, x)],
        vec![linear(&[(1, x), (-2, y)], Relation::Eq, 0), linear(&[(1, x), (-2, z)], Relation::Eq, 1)],
        vec![Constraint::Maximum { items: vec![x.into(), y.into()], result: z.into() }, less(z, y)],
        vec![
            Constraint::Distance { left: x.into(), right: y.into(), result: z.into() },
            linear(&[(1, z), (-1, y), (1, x)], Relation::Le, -1),
        ],
        vec![Constraint::Lexicographic { left: vec![x.into()], right: vec![y.into()], strict: true }, less(y, x)],
    ];
    for constraints in cycles {
        let mut model = model.clone();
        constraints.into_iter().for_each(|constraint| model.add(constraint));
        assert_eq!((count(&model), optimum(&model)), (0, None));
        assert!(ask(&General(Some(Kind::Learning)), &model, Question::Find, 1).1.is_empty());
    }
}

#[test]
fn wide_domains_are_split_and_climbed_quickly() {
    let mut model = FlatModel::default();
    let [x, y, square] = variables(&mut model, 3, -WIDE, WIDE)[..] else { unreachable!() };
    model.add(Constraint::Product { left: x.into(), right: x.into(), result: square.into() });
    model.add(Constraint::Distance { left: x.into(), right: y.into(), result: square.into() });
    model.add(linear(&[(1, y)], Relation::Eq, 999_999 * 999_998));
    assert_eq!(count(&model), 2);

    let mut model = FlatModel::default();
    let [x, y] = variables(&mut model, 2, i64::MIN, i64::MAX)[..] else { unreachable!() };
    model.add(Constraint::AllDifferent { items: vec![x.into(), y.into()], except: None });
    model.add(linear(&[(1, x), (-1, y)], Relation::Le, 0));
    model.objective = Some(Objective { value: x.into(), sense: Sense::Maximize });
    assert_eq!(ask(&General(None), &model, Question::Optimise, 1).0.objective, Some(i64::MAX - 1));
}

#[test]
fn strategies_agree_on_larger_random_models() {
    for seed in 0..super::ROUNDS {
        let mut maker = Maker::large(seed);
        for _ in 0..14 {
            let mut grown = maker.clone();
            let constraint = KINDS[grown.random.usize(..KINDS.len())](&mut grown);
            grown.model.add(constraint);
            maker.random = grown.random.fork();
            if !ask(&General(Some(Kind::Dives)), &grown.model, Question::Find, 1).1.is_empty() {
                maker = grown;
            }
        }
        let Maker { mut model, mut random, .. } = maker;
        let is_small = |var: &VarId| model.domain(*var).values().all(|value| value.unsigned_abs() < 300);
        let terms = model.vars().filter(is_small).map(|var| (random.choice([-3, -1, 1, 2]).unwrap(), var)).collect();
        aim_at(&mut model, terms, Sense::Minimize);
        assert!(optimum(&model).is_some());
    }
}

#[test]
fn knapsacks_reach_the_optimum_of_brute_force() {
    for seed in 0..40 {
        let (mut random, mut model) = (Rng::with_seed(seed), FlatModel::default());
        let taken = variables(&mut model, 7, 0, 2);
        let mut weighted = || {
            taken.iter().map(|&var| (random.i64(1..60) * if random.u32(..6) == 0 { -1 } else { 1 }, var)).collect_vec()
        };
        (0..3).for_each(|_| model.add(linear(&weighted(), Relation::Le, 120)));
        model.add(Constraint::Count { lits: taken.iter().map(|&var| Lit::equals(var, 0)).collect(), min: 1, max: 5 });
        let (worth, mut solutions) = (weighted(), super::brute_force(&model));
        solutions
            .iter_mut()
            .for_each(|values| values.push(worth.iter().map(|term| term.0 * values[term.1.index()]).sum()));
        aim_at(&mut model, worth, Sense::Maximize);
        assert!(Bound::recognise(&facts(&model), model.objective).is_some());
        assert_eq!(optimum(&model), solutions.iter().map(|values| values[7]).max());
        pruning::check(&model, &solutions, &mut random);
    }
}

#[test]
fn conflicts_in_pairs_reach_the_optimum_of_brute_force() {
    for seed in 0..60 {
        let (mut random, mut model) = (Rng::with_seed(seed), FlatModel::default());
        let lits =
            variables(&mut model, 9, 0, 1).into_iter().map(|var| Lit::equals(var, random.i64(0..2))).collect_vec();
        for (&a, &b) in lits.iter().cartesian_product(&lits).filter(|(a, b)| a != b) {
            match random.u32(..40) {
                0 => model.add(Constraint::Clause(vec![a, !b])),
                1..14 => model.add(Constraint::Clause(vec![!a, !b])),
                _ => {}
            }
        }
        let worth = lits.iter().map(|lit| (random.i64(1..9) * (2 * lit.value - 1), lit.var)).collect_vec();
        let total = |values: &Vec<i64>| worth.iter().map(|term| term.0 * values[term.1.index()]).sum::<i64>();
        let best = super::brute_force(&model).iter().map(total).max();
        aim_at(&mut model, worth, Sense::Maximize);
        assert!(Bound::recognise(&facts(&model), model.objective).is_some());
        assert_eq!(optimum(&model), best);
    }
}

#[test]
fn tours_and_assignments_reach_the_optimum_of_brute_force() {
    for seed in 0..60 {
        let (mut random, mut model, places) = (Rng::with_seed(seed), FlatModel::default(), 3 + seed as usize % 5);
        let costs = (0..places * places).map(|_| random.i64(-10..90)).collect_vec();
        let cost = |a: usize, b: usize| {
            if seed % 2 == 0 { costs[a * places + b] } else { costs[a.min(b) * places + a.max(b)] }
        };
        let next = variables(&mut model, places, 1, places as i64);
        let items = next.iter().map(|&var| shifted(var, -1)).collect();
        model.add(if seed < 45 {
            Constraint::Circuit { next: items }
        } else {
            Constraint::AllDifferent { items, except: None }
        });
        model.add(Constraint::Clause(next[..2].iter().map(|&var| Lit::at_most(var, 2)).collect()));
        let mut legs = Vec::new();
        for (from, &input) in next.iter().enumerate() {
            let pairs: Arc<[_]> = (0..places).map(|to| (to as i64 + 1, cost(from, to))).collect();
            legs.push((1, model.add_variable(pairs.iter().map(|pair| pair.1).collect(), Role::Derived)));
            model.add(Constraint::Lookup { input, output: legs[from].1, pairs });
        }
        let sense = if seed % 3 == 0 { Sense::Maximize } else { Sense::Minimize };
        aim_at(&mut model, legs, sense);
        let completed = (0..places).permutations(places).map(|next| {
            let legs = next.iter().enumerate().map(|(from, &to)| cost(from, to)).collect_vec();
            next.iter().map(|&to| to as i64 + 1).chain(legs.iter().copied()).chain([legs.iter().sum()]).collect_vec()
        });
        let solutions = completed.filter(|values| model.holds(values)).collect_vec();
        let totals = solutions.iter().map(|values| values[2 * places]);
        assert!(Bound::recognise(&facts(&model), model.objective).is_some());
        assert_eq!(optimum(&model), if sense == Sense::Minimize { totals.min() } else { totals.max() });
        pruning::check(&model, &solutions, &mut random);
    }
}

/// Mycielski's graph that needs five colours has no triangle, so only a long search shows that four are too few.
#[test]
fn a_long_optimisation_ends_alike_on_any_number_of_threads() {
    let (mut nodes, mut edges) = (2, vec![(0, 1)]);
    for _ in 0..3 {
        let shadows = edges.iter().flat_map(|&(a, b)| [(a, b + nodes), (b, a + nodes)]).collect_vec();
        edges.extend(shadows.into_iter().chain((0..nodes).map(|node| (node + nodes, 2 * nodes))));
        nodes = 2 * nodes + 1;
    }
    let mut model = FlatModel::default();
    let colours = variables(&mut model, nodes + 1, 1, 9).into_iter().map(View::from).collect_vec();
    edges
        .iter()
        .for_each(|&(a, b)| model.add(Constraint::AllDifferent { items: vec![colours[a], colours[b]], except: None }));
    model.add(Constraint::Maximum { items: colours[..nodes].to_vec(), result: colours[nodes] });
    model.objective = Some(Objective { value: colours[nodes], sense: Sense::Minimize });
    let (outcome, found) = ask(&General(None), &model, Question::Optimise, 1);
    assert_eq!((outcome.objective, outcome.bound), (Some(5), Some(5)));
    assert_eq!(ask(&General(None), &model, Question::Optimise, 3).1, found);
}

#[test]
fn the_stepper_names_the_constraint_behind_each_pruning() {
    let model = queens(4);
    let mut stepper = Stepper::new(&model, &Stop::default()).unwrap();
    assert!(stepper.start().unwrap().prunings.is_empty());
    let step = stepper.choose(Lit::equals(VarId(0), 2)).unwrap();
    assert_eq!((step.failure, stepper.next_choice()), (None, None));
    for pruning in step.prunings {
        assert!(model.constraints[pruning.constraint.unwrap()].scope().contains(&pruning.lit.var));
    }
    assert_eq!(model.vars().map(|var| stepper.domain(var).min()).collect_vec(), [2, 4, 1, 3]);
    stepper.undo();
    assert_eq!(stepper.domain(VarId(3)), Domain::range(1, 4));
    assert!(stepper.choose(Lit::equals(VarId(0), 5)).unwrap().failure.is_some());
}

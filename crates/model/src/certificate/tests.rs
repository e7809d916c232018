//! The checker against brute force, and against false certificates.

use fastrand::Rng;
use itertools::Itertools;

use super::sum::is_odd;
use super::*;
use crate::Domain;
use crate::flat::{Constraint, FlatModel, Relation, Role, Test, VarId, View};

const VARS: u32 = 4;

fn any_lit(random: &mut Rng) -> Lit {
    let test = [Test::Eq, Test::Ne, Test::Le, Test::Gt][random.usize(..4)];
    Lit { var: VarId(random.u32(..VARS)), test, value: random.i64(-2..5) }
}

fn any_constraint(random: &mut Rng) -> Constraint {
    let lits = (0..random.usize(..4)).map(|_| any_lit(random)).collect();
    let mut view =
        || View { var: VarId(random.u32(..VARS)), scale: [1, 1, -1, 2][random.usize(..4)], offset: random.i64(-1..2) };
    let (items, result) = (vec![view(), view(), view()], view());
    match random.u8(..8) {
        0 => Constraint::Clause(lits),
        1 => Constraint::Count { lits, min: random.u32(..2), max: random.u32(1..3) },
        2 => {
            let terms = (0..VARS).map(|var| ([-2, -1, 1, 3][random.usize(..4)], VarId(var))).collect();
            let relation = [Relation::Le, Relation::Eq, Relation::Ne][random.usize(..3)];
            let when = random.bool().then(|| any_lit(random));
            Constraint::Linear { terms, relation, constant: random.i128(-3..4), when }
        }
        3 => {
            let pairs = (0..3).map(|input| (input, random.i64(-1..4))).collect();
            Constraint::Lookup { input: VarId(0), output: VarId(1), pairs }
        }
        4 => Constraint::AllDifferent { items, except: random.bool().then_some(0) },
        5 => Constraint::Circuit { next: (0..random.u32(1..=VARS)).map(|var| VarId(var).into()).collect() },
        6 => Constraint::Cardinality { items, values: vec![random.i64(-1..3)], counts: vec![result] },
        _ => Constraint::Maximum { items, result },
    }
}

fn model_of(domains: impl IntoIterator<Item = Domain>, constraints: impl IntoIterator<Item = Constraint>) -> FlatModel {
    let mut model = FlatModel::default();
    domains.into_iter().for_each(|domain| _ = model.add_variable(domain, Role::Decision));
    constraints.into_iter().for_each(|constraint| model.add(constraint));
    model
}

fn value_of(row: &Row, values: &[i64]) -> i128 {
    let number = |term| match term {
        Term::Value(var) => values[var.index()],
        Term::Holds(lit) => lit.holds(values).into(),
    };
    row.terms.iter().map(|&(term, factor)| factor * i128::from(number(term))).sum()
}

#[test]
fn rows_hold_in_every_solution_and_are_weighed_exactly() {
    let mut odd_ones = 0;
    for seed in 0..1500 {
        let random = &mut Rng::with_seed(seed);
        let mut range = || (random.i64(-1..2), random.i64(1..4));
        let domains = (0..VARS).map(|_| Domain::from_ranges([range(), (5, 3 * range().1)])).collect_vec();
        let domains = if seed % 2 == 0 { domains } else { vec![Domain::range(0, 2 + seed as i64 % 4 / 2); 4] };
        let model = model_of(domains.clone(), [any_constraint(random)]);
        let constraint = &model.constraints[0];
        let exits = (0..5).powerset().filter_map(|places| Row::exit(constraint, &places));
        let rows = Row::all(&model, constraint).into_iter().map(|row| row.1).chain(exits).collect_vec();
        let assignments = domains.iter().map(Domain::values).multi_cartesian_product().collect_vec();
        for (values, row) in assignments.iter().filter(|values| model.holds(values)).cartesian_product(&rows) {
            let sum = value_of(row, values);
            assert!(row.least.is_none_or(|least| least <= sum) && row.most.is_none_or(|most| sum <= most), "{model:?}");
        }

        let weight = |row: &Row| if row.most.is_none() || row.least.is_some() && random.bool() { -2 } else { 3 };
        let weights = rows.iter().map(weight).enumerate().collect_vec();
        let total = |values: &Vec<i64>| -> i128 {
            weights.iter().map(|&(row, weight)| i128::from(weight) * value_of(&rows[row], values)).sum()
        };
        assert_eq!(Some(weigh(&rows, &weights, &domains).unwrap().least), assignments.iter().map(total).min());
        for (place, row) in rows.iter().enumerate().filter(|(_, row)| row.least == row.most) {
            let is_always_odd = assignments.iter().all(|values| (value_of(row, values) - row.most.unwrap()) % 2 != 0);
            assert_eq!(is_odd(&rows, &[place], &domains) == Some(true), is_always_odd, "{model:?}");
            odd_ones += u32::from(is_always_odd);
        }
    }
    assert!(odd_ones > 0);
}

/// Checks steps against `2x + 2y` standing in a relation to 3, and `x + y >= least`, for `x` and `y` from 0 to 2.
fn check(relation: Relation, least: i128, steps: &[Step]) -> Result<(), Fault> {
    let sum = |factor, relation, constant| Constraint::Linear {
        terms: vec![(factor, VarId(0)), (factor, VarId(1))],
        relation,
        constant,
        when: None,
    };
    let model = model_of([0, 0].map(|low| Domain::range(low, 2)), [sum(2, relation, 3), sum(-1, Relation::Le, -least)]);
    let premises = (0..2).map(|constraint| Premise { constraint, aspect: Aspect::Whole }).collect();
    Certificate { premises, steps: steps.to_vec() }.check(&model, || false)
}

#[test]
fn a_false_parity_is_refused() {
    assert_eq!(check(Relation::Eq, 0, &[Step::Parity(vec![0])]), Ok(()));
    assert_eq!(check(Relation::Le, 0, &[Step::Parity(vec![0])]), Err(Fault::Step(0)));
    assert_eq!(check(Relation::Ne, 0, &[Step::Parity(vec![0])]), Err(Fault::Premise(0)));
    for equations in [vec![], vec![0, 0], vec![2]] {
        assert_eq!(check(Relation::Eq, 0, &[Step::Parity(equations)]), Err(Fault::Step(0)));
    }
}

#[test]
fn false_weights_are_refused() {
    assert_eq!(check(Relation::Le, 2, &[Step::Weights(vec![(0, 1), (1, 2)])]), Ok(()));
    for weights in [vec![(0, 1), (1, 2)], vec![], vec![(0, -1), (1, -2)], vec![(7, 1)], vec![(1, i64::MIN)]] {
        assert_eq!(check(Relation::Le, 1, &[Step::Weights(weights)]), Err(Fault::Step(0)));
    }
}

#[test]
fn a_branching_must_refute_each_case_and_no_more() {
    let (split, parity) = (Step::Split(Lit::at_most(VarId(0), 1)), Step::Parity(vec![0]));
    let too_great = Step::Weights(vec![(0, 1)]);
    let steps = [split.clone(), parity.clone(), too_great.clone(), parity.clone()];
    assert_eq!(check(Relation::Eq, 0, &steps[..3]), Ok(()));
    assert_eq!(check(Relation::Eq, 0, &steps[..2]), Err(Fault::Open));
    assert_eq!(check(Relation::Eq, 0, &[]), Err(Fault::Open));
    assert_eq!(check(Relation::Eq, 0, &steps), Err(Fault::Step(3)));
    assert_eq!(check(Relation::Eq, 0, &[split, too_great.clone(), parity.clone()]), Err(Fault::Step(1)));
    assert_eq!(check(Relation::Eq, 0, &[Step::Split(Lit::equals(VarId(9), 0))]), Err(Fault::Step(0)));
    // What an inner split has ruled out comes back in the outer one's second case.
    let [outer, inner] = [0, 1].map(|var| Step::Split(Lit::at_most(VarId(var), 1)));
    let leaks = [outer, inner, parity.clone(), parity, Step::Split(Lit::at_most(VarId(1), 1)), Step::Weights(vec![])];
    assert_eq!(check(Relation::Eq, 0, &leaks), Err(Fault::Step(5)));
}

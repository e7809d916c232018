//! The arguments about sums that are made outside the clauses: cores, shortages and elimination.

use bezzel_model::engine::Stop;
use bezzel_model::flat::Lit;
use fastrand::Rng;

use super::*;
use crate::encode::domains;
use crate::shortage::is_short;

fn assignments(model: &FlatModel) -> impl Iterator<Item = Vec<i64>> {
    model.vars().map(|var| model.domain(var).values()).multi_cartesian_product()
}

/// Makes the sum of `gains` the objective, through a variable with the given domain.
fn optimise_sum(model: &mut FlatModel, gains: &[(i64, VarId)], total: Domain, role: Role, sense: Sense) {
    let total = model.add_variable(total, role);
    let terms = gains.iter().copied().chain([(-1, total)]).collect();
    model.add(Constraint::Linear { terms, relation: Relation::Eq, constant: 0, when: None });
    model.objective = Some(Objective { value: total.into(), sense });
}

#[test]
fn cores_reach_the_optimum_of_brute_force() {
    let mut with_cores = 0;
    for seed in 0..200 {
        let (mut random, mut model) = (Rng::with_seed(seed), FlatModel::default());
        let mut items = variables(&mut model, 7, 0, 1, Role::Decision);
        items.extend(variables(&mut model, 2, -1, 2, Role::Decision));
        for _ in 0..random.usize(5..25) {
            let lit = |_| Lit::equals(items[random.usize(..9)], random.i64(0..=1));
            model.add(Constraint::Clause((0..3).map(lit).collect()));
        }
        let reach = [1, 4, 100][random.usize(..3)];
        let gains = items.iter().map(|&item| (random.i64(-reach..reach) | 1, item)).collect_vec();
        // The objective's own domain may rule out what would be best.
        let total =
            if seed % 4 == 0 { (-20..20).filter(|_| random.bool()).collect() } else { Domain::range(-2_000, 2_000) };
        let sum = |values: &Vec<i64>| gains.iter().map(|&(gain, item)| gain * values[item.index()]).sum::<i64>();
        let sums = assignments(&model).filter(|values| model.holds(values)).map(|values| sum(&values));
        let sums = sums.filter(|&sum| total.contains(sum));
        let (sense, optimum) =
            if random.bool() { (Sense::Minimize, sums.min()) } else { (Sense::Maximize, sums.max()) };
        optimise_sum(&mut model, &gains, total, Role::Decision, sense);

        let (outcome, solutions) = ask(&model, Question::Optimise, &Settings::default());
        assert_eq!((outcome.complete, outcome.objective, outcome.bound), (true, optimum, optimum), "seed {seed}");
        assert!(solutions.iter().all(|values| model.holds(values)), "seed {seed}");
        assert_eq!(solutions.last().map(sum), optimum, "seed {seed}");
        with_cores += usize::from(outcome.stats.get("cores").is_some());
    }
    assert!(with_cores > 80, "{with_cores}");
}

#[test]
fn the_bounds_of_independent_parts_add_up() {
    let mut model = FlatModel::default();
    let items = variables(&mut model, 200, 0, 5, Role::Decision);
    for pair in items.chunks(2) {
        let terms = pair.iter().map(|&item| (-1, item)).collect();
        model.add(Constraint::Linear { terms, relation: Relation::Le, constant: -5, when: None });
    }
    let gains = items.iter().map(|&item| (1, item)).collect_vec();
    optimise_sum(&mut model, &gains, Domain::range(0, 1_000), Role::Derived, Sense::Minimize);
    let (outcome, _) = ask(&model, Question::Optimise, &Settings::default());
    assert_eq!((outcome.complete, outcome.objective), (true, Some(500)));
}

#[test]
fn a_shortage_is_claimed_only_where_there_is_no_solution() {
    let mut shortages = 0;
    for seed in 0..1_500 {
        let (mut random, mut model) = (Rng::with_seed(seed), FlatModel::default());
        let tasks = variables(&mut model, 3, 0, 1 + seed as i64 % 2, Role::Decision);
        let flags = variables(&mut model, 6, 0, 1, Role::Decision);
        let on = |place: usize| Lit::equals(flags[place], 1);
        for place in 0..6 {
            let (task, value) = (tasks[place % 3], place as i64 / 3);
            match random.u8(..8) {
                0 => {}
                1 => model.add(Constraint::Lookup {
                    input: task,
                    output: flags[place],
                    pairs: [(0, 1), (1, 1 - value)].into(),
                }),
                _ => model.add(Constraint::Clause(vec![!Lit::equals(task, value), on(place)])),
            }
        }
        for start in [0, 3, random.usize(..4)] {
            model.add(if random.bool() {
                let lits = (start..start + 3).chain(random.bool().then(|| random.usize(..6))).map(on).collect();
                Constraint::Count { lits, min: random.u32(..2), max: random.u32(1..3) }
            } else {
                let terms = flags[start..start + 3].iter().map(|&flag| (random.i64(-1..6) | 1, flag)).collect();
                let relation = if random.u8(..4) == 0 { Relation::Eq } else { Relation::Le };
                Constraint::Linear { terms, relation, constant: random.i128(0..6), when: None }
            });
        }
        if is_short(&model, &domains(&model), &Stop::default()).unwrap() {
            shortages += 1;
            assert!(!assignments(&model).any(|values| model.holds(&values)), "seed {seed}");
        }
    }
    assert!(shortages > 50, "{shortages}");
}

#[test]
fn one_duty_too_many_is_refuted_without_search() {
    for (duties, count) in [(30, 1u8), (31, 0)] {
        let mut model = FlatModel::default();
        let doers = variables(&mut model, duties, 1, 10, Role::Decision);
        for person in 1..=10 {
            let lits = doers.iter().map(|&doer| Lit::equals(doer, person)).collect();
            model.add(Constraint::Count { lits, min: 0, max: 3 });
        }
        let (outcome, _) = ask(&model, Question::Find, &Settings::default());
        assert_eq!((outcome.complete, outcome.count), (true, count.into()));
    }
}

#[test]
fn elimination_keeps_the_solutions_of_a_dense_system() {
    let mut shortened = 0;
    for seed in 0..12 {
        let (mut random, mut model) = (Rng::with_seed(seed), FlatModel::default());
        let mut vars = variables(&mut model, 3, -5, 14, Role::Decision);
        vars.extend(variables(&mut model, 2, 0, 2, Role::Decision));
        let planted = vars.iter().map(|_| random.i64(0..=2)).collect_vec();
        for _ in 0..random.usize(3..=6) {
            let terms = vars.iter().map(|&var| (random.i64(-3..3) | 1, var)).collect_vec();
            let sum: i64 = terms.iter().map(|&(factor, var)| factor * planted[var.index()]).sum();
            let constant = (sum + 2 * i64::from(random.u8(..12) == 0)).into();
            model.add(Constraint::Linear { terms, relation: Relation::Eq, constant, when: None });
        }
        shortened += usize::from(crate::equations::shorten(&model, &Stop::default()).unwrap().is_some());
        let listed = ask(&model, Question::List, &Settings::default()).1.into_iter().sorted().collect_vec();
        assert_eq!(listed, assignments(&model).filter(|values| model.holds(values)).collect_vec(), "seed {seed}");
    }
    assert!(shortened > 6, "{shortened}");
}

//! The engine's answers and limits, on flat models.

mod encodings;
mod sums;

use bezzel_model::Domain;
use bezzel_model::flat::{Constraint, Objective, Relation, Role, Sense, VarId, View};
use itertools::Itertools;

use super::*;

fn variables(model: &mut FlatModel, count: usize, low: i64, high: i64, role: Role) -> Vec<VarId> {
    (0..count).map(|_| model.add_variable(Domain::range(low, high), role)).collect()
}

fn queens(n: usize) -> FlatModel {
    let mut model = FlatModel::default();
    let rows = variables(&mut model, n, 1, n as i64, Role::Decision);
    for slope in [-1, 0, 1] {
        let items = rows.iter().map(|&var| View { var, scale: 1, offset: slope * i64::from(var.0) }).collect();
        model.add(Constraint::AllDifferent { items, except: None });
    }
    model
}

fn ask(model: &FlatModel, question: Question<'_>, settings: &Settings) -> (Outcome, Vec<Vec<i64>>) {
    let mut solutions = Vec::new();
    let mut sink = |values: &[i64]| {
        solutions.push(values.to_vec());
        Ok(())
    };
    (Sat::default().run(model, question, settings, &mut sink).unwrap(), solutions)
}

#[test]
fn cubes_list_each_solution_once_in_one_order_on_any_number_of_threads() {
    let model = queens(9);
    let [one, three] = [1, 3].map(|threads| ask(&model, Question::List, &Settings { threads, ..Settings::default() }));
    assert_eq!(one.1, three.1);
    assert_eq!((one.0.count, one.1.iter().unique().count()), (352u32.into(), 352));
    assert!(one.0.complete && one.0.stats.get("cubes") > Some(2) && one.1.iter().all(|values| model.holds(values)));
}

#[test]
fn cubes_of_every_form_count_aux_values_once() {
    // Of these, x is a flag, has an order form, or is in binary.
    for (xs, high, count) in [(9, 1, 511u32), (2, 30, 960), (1, 9_999, 9_999)] {
        let mut model = FlatModel::default();
        let mut terms = variables(&mut model, xs, 0, high, Role::Decision).into_iter().map(|x| (-1, x)).collect_vec();
        terms.push((1, model.add_variable(Domain::range(1, 3), Role::Aux)));
        model.add(Constraint::Linear { terms, relation: Relation::Le, constant: 0, when: None });
        let (outcome, _) = ask(&model, Question::Count(&[]), &Settings::default());
        assert_eq!((outcome.complete, outcome.count), (true, count.into()));
    }
}

#[test]
fn optima_are_those_of_brute_force() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..80 {
        let mut model = FlatModel::default();
        let items = variables(&mut model, 4, -1, 3, Role::Decision);
        let total = model.add_variable(Domain::range(i64::MIN / 4, i64::MAX / 4), Role::Derived);
        let reach = [5, 1_000, 1 << 40][random.usize(..3)];
        let mut terms = |reach: i64| items.iter().map(|&item| (random.i64(-reach..reach) | 1, item)).collect_vec();
        model.add(Constraint::Linear { terms: terms(5), relation: Relation::Eq, constant: 1, when: None });
        let (gains, sense) = (terms(reach), if random.bool() { Sense::Minimize } else { Sense::Maximize });
        let terms = gains.iter().copied().chain([(-1, total)]).collect();
        model.add(Constraint::Linear { terms, relation: Relation::Eq, constant: 0, when: None });
        let value = View { var: total, scale: [1, -2][random.usize(..2)], offset: 7 };
        model.objective = Some(Objective { value, sense });

        let completed =
            |items: &[i64]| [items, &[gains.iter().map(|&(gain, item)| gain * items[item.index()]).sum()]].concat();
        let assignments = itertools::repeat_n(-1..=3, 4).multi_cartesian_product().map(|items| completed(&items));
        let values = assignments.filter(|values| model.holds(values)).map(|values| value.value(&values));
        let optimum = if sense == Sense::Minimize { values.min() } else { values.max() };
        let (outcome, solutions) = ask(&model, Question::Optimise, &Settings::default());
        assert_eq!((outcome.complete, outcome.objective, outcome.bound), (true, optimum, optimum), "{model:?}");
        assert_eq!(solutions.last().map(|items| value.value(&completed(items))), optimum);
    }
}

#[test]
fn a_refutation_that_would_never_end_can_be_stopped() {
    let mut model = FlatModel::default();
    for (a, b) in variables(&mut model, 20, 1, 19, Role::Decision).into_iter().tuple_combinations() {
        model.add(Constraint::AllDifferent { items: vec![a.into(), b.into()], except: None });
    }
    for question in [Question::Find, Question::Count(&[])] {
        let settings = Settings::default();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(std::time::Duration::from_millis(100));
                settings.stop.raise();
            });
            assert!(!ask(&model, question, &settings).0.complete);
        });
    }
}

#[test]
fn a_formula_past_a_limit_is_refused() {
    let refusal = |n, memory_limit| {
        let settings = Settings { memory_limit, ..Settings::default() };
        match Sat::default().run(&queens(n), Question::Find, &settings, &mut |_: &[i64]| Ok(())) {
            Err(EngineError::TooLarge(limit)) => limit,
            other => panic!("{other:?}"),
        }
    };
    assert!(refusal(5_000, usize::MAX).contains("20 million variables"));
    assert!(refusal(200, 1 << 20).contains("memory limit"));
}

//! The Rust API, as a program would use it.

use std::sync::Arc;

use bezzel::{
    Answer, Data, Error, Generated, Options, Params, Problem, Sat, Scope, Series, Settings, Solution, Solver,
};
use itertools::Itertools;

fn queens(n: i64) -> Problem {
    Problem::bundled("queens").unwrap().with("n", n).unwrap()
}

#[test]
fn both_engines_iterate_over_the_same_solutions() {
    for options in [Options::default(), Options { engine: Arc::new(Sat::default()), ..Options::default() }] {
        let solver = Solver::with_options(&queens(4), options).unwrap();
        let boards = solver.solutions().map(|solution| solution.unwrap().value::<[u8; 4]>("q").unwrap());
        assert_eq!(boards.sorted().collect_vec(), [[2, 4, 1, 3], [3, 1, 4, 2]]);
        assert_eq!(solver.count().unwrap(), 2u8.into());
    }
}

#[test]
fn an_iterator_is_lazy_and_dropping_it_leaves_the_solver_usable() {
    let solver = Solver::new(&queens(22)).unwrap();
    assert_eq!(solver.solutions().take(3).filter(Result::is_ok).count(), 3);
    assert!(solver.solve().unwrap().is_some());
}

#[test]
fn cancelled_work_is_an_error_and_never_an_answer() {
    let options = Options::default();
    let stop = options.settings.stop.clone();
    let solver = Solver::with_options(&queens(22), options).unwrap();
    let mut solutions = solver.solutions();
    assert!(solutions.next().unwrap().is_ok());
    stop.raise();
    assert!(matches!(solutions.last(), Some(Err(Error::Stopped(_)))));
    assert!(matches!(solver.count(), Err(Error::Stopped(_))));
}

#[test]
fn a_built_problem_keeps_text_as_data() {
    let names = ["O'Neil", "\"Bo\"\n[vars]"];
    let problem = Problem::builder()
        .param("names", Data::from_iter(names))
        .var("winner", "names")
        .aux_var("spare", "1..5")
        .constraint("rules", "winner != names[1]")
        .constraint("rules", "spare > 1")
        .build();
    let solver = Solver::new(&problem.unwrap()).unwrap();
    assert_eq!(solver.count().unwrap(), 1u8.into());
    assert_eq!(solver.solve().unwrap().unwrap().value::<String>("winner").unwrap(), names[1]);
}

#[test]
fn faults_are_values() {
    let Err(Error::Invalid(fault)) = Problem::parse("[vars]\nx = '1..3'\n[constraints]\nc = 'x < y'") else { panic!() };
    assert_eq!(fault.place.unwrap().line(), 4);
    assert!(queens(4).with("size", 4).is_err());
    assert!(Solver::new(&queens(0)).is_err());
    assert!(Problem::builder().var("x", "bool").var("x", "1..3").build().is_err());
    let solution = Solver::new(&queens(4)).unwrap().solve().unwrap().unwrap();
    assert!(solution.value::<String>("q").is_err() && solution.get("r").is_none());
}

#[test]
fn deep_nesting_needs_no_deep_stack_of_the_callers() {
    let nested = format!("{}x{}", "abs(1 - ".repeat(300), ")".repeat(300));
    let count = move || {
        let problem = Problem::builder().var("x", "0..1").constraint("c", &format!("{nested} == 0")).build()?;
        Solver::new(&problem)?.solve()?.unwrap().value::<u8>("x")
    };
    assert_eq!(std::thread::Builder::new().stack_size(256 << 10).spawn(count).unwrap().join().unwrap(), Ok(0));
}

#[test]
fn zero_threads_are_refused() {
    let settings = Settings { threads: 0, ..Settings::default() };
    let options = Options { settings: settings.clone(), ..Options::default() };
    let sudoku = Problem::bundled("sudoku").unwrap();
    assert!(matches!(Solver::with_options(&queens(4), options.clone()), Err(Error::Invalid(_))));
    assert!(matches!(Series::new(&sudoku, "puzzle", options), Err(Error::Invalid(_))));
    let series = Series::new(&sudoku, "puzzle", Options::default()).unwrap();
    assert!(matches!(series.solver_with("", settings), Err(Error::Invalid(_))));
}

#[test]
fn extreme_settings_give_the_answer_or_an_error() {
    let near = |values: &[i64]| Settings { near: Some(values.into()), ..Settings::default() };
    for settings in [
        Settings { threads: usize::MAX, ..Settings::default() },
        Settings { memory_limit: 0, ..Settings::default() },
        Settings { memory_limit: usize::MAX, seed: u64::MAX, ..Settings::default() },
        near(&[]),
        near(&[i64::MIN, i64::MAX, 0, -1, 99]),
        near(&[1; 99]),
    ] {
        for engine in [Options::default().engine, Arc::new(Sat::default())] {
            let options = Options { engine, settings: settings.clone(), ..Options::default() };
            let ruler = Problem::bundled("golomb-ruler").unwrap().with("n", 5).unwrap();
            let [queens, ruler] =
                [queens(5), ruler].map(|problem| Solver::with_options(&problem, options.clone()).unwrap());
            assert_eq!(queens.count().unwrap_or(10u8.into()), 10u8.into());
            assert_eq!(ruler.solve().map_or(Some(11), |best| best.unwrap().objective()), Some(11));
            assert!(!matches!(queens.solve(), Ok(None)));
            _ = (queens.estimate(), queens.compare(Arc::new(Sat::default()), Scope::Solutions));
        }
    }
}

#[test]
fn a_solution_made_of_unfit_values_is_read_with_errors() {
    let text = "[vars]\nx = '1..3'\nc = ['a', 'b']\n[objective]\nminimize = 'x * x'\n[show]\ns = '[c, x]'";
    let solver = Solver::new(&Problem::parse(text).unwrap()).unwrap();
    for values in [&[][..], &[1], &[1, 0, 0], &[1, 99], &[i64::MAX, 0]] {
        let solution = Solution::new(solver.instance(), values);
        assert!(solution.panels().is_err() && solution.objective().is_none());
        assert_eq!(solution.value::<i64>("x").is_ok(), values.len() == 2);
        assert_eq!(solution.get("x").is_some(), values.len() == 2);
        assert_eq!(solution.to_string(), format!("{solution:?}"));
    }
}

#[test]
fn an_array_or_a_puzzle_of_another_problem_is_refused() {
    let [small, large] = [5, 8].map(|n| Solver::new(&queens(n)).unwrap());
    let [own, foreign] = [&small, &large].map(|solver| &solver.instance().arrays()[0]);
    assert!(small.generate(foreign, &mut Answer::default()).is_err());
    let Ok(Generated::Puzzle(puzzle)) = large.generate(foreign, &mut Answer::default()) else { panic!() };
    assert!(small.revealed(own, &puzzle).is_err() && small.pose(own, &puzzle, &mut Answer::default()).is_err());
}

#[test]
fn an_answer_to_a_problem_with_an_empty_domain_is_judged_wrong() {
    let problem = Problem::builder().var("x", "1..2").aux_var("y", "1..0").build().unwrap();
    let judgement = Solver::new(&problem).unwrap().judge(&Params::from([("x".into(), 1.into())])).unwrap();
    assert!(!judgement.flaws.is_empty() && judgement.assignment.panels().is_err());
}

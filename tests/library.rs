//! The Rust API, as a program would use it.

use std::sync::Arc;

use bezzel::{Data, Error, Options, Problem, Sat, Solver};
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

//! The library inside another program. `.ci/run` also runs this with `--no-default-features`.

use std::sync::Arc;

use bezzel::{Error, Options, Problem, Sat, Scope, Series, Solver, Verdict};

fn queens(n: i64) -> Problem {
    Problem::bundled("queens").unwrap().with("n", n).unwrap()
}

#[test]
fn the_iterator_gives_what_a_search_does() {
    for (n, up_to_symmetry, count) in [(3, false, 0), (8, false, 92), (9, true, 46)] {
        let solver = Solver::with_options(&queens(n), Options { up_to_symmetry, ..Options::default() }).unwrap();
        let mut searched = Vec::new();
        let mut keep = |values: &[i64]| {
            searched.push(values.to_vec());
            Ok(())
        };
        assert!(solver.search(None, &mut keep).unwrap().complete);
        let iterated: Vec<_> = solver.solutions().map(|solution| solution.unwrap().raw().to_vec()).collect();
        assert_eq!((iterated.len(), iterated), (count, searched));
    }
    // A batch may end just where the solutions do.
    let sixteen = Problem::builder().var("x", "1..16").build().unwrap();
    assert_eq!(Solver::new(&sixteen).unwrap().solutions().map(Result::unwrap).count(), 16);
}

#[test]
fn the_iterator_is_lazy_and_says_when_it_is_stopped() {
    let solver = Solver::new(&queens(20)).unwrap();
    let mut solutions = solver.solutions();
    assert_eq!(solutions.by_ref().take(40).map(Result::unwrap).count(), 40);
    solver.options().settings.stop.raise();
    assert!(matches!(solutions.last(), Some(Err(Error::Stopped(_)))));
}

#[test]
fn both_engines_answer() {
    let solver = Solver::new(&queens(7)).unwrap();
    assert_eq!(solver.count().unwrap(), 40u8.into());
    assert!(matches!(solver.compare(Arc::new(Sat::default()), Scope::Solutions).unwrap().verdict, Verdict::Agree));
    assert_eq!(
        solver.options().settings.threads == 1,
        !cfg!(feature = "host") || Options::default().settings.threads == 1
    );
}

#[test]
fn every_call_bears_deep_nesting_on_a_small_stack() {
    let nested = |inner: &str| format!("{}{inner}{}", "abs(1 - ".repeat(300), ")".repeat(300));
    let text = format!(
        "[params]\nleast = 0\n[vars]\nx = '0..1'\ny = {{ index = '1..2', domain = '0..1' }}\n\
         [constraints]\nc = '{x} >= least'\n[objective]\nminimize = '{x}'\n\
         [symmetry]\nflip = 'y[i] = v => y[i] = 1 - {v}'\n[show]\nshown = '{x}'",
        x = nested("x"),
        v = nested("v"),
    );
    let work = move || -> Result<(), Error> {
        let (problem, caller) = (Problem::parse(&text)?, std::thread::current().id());
        let solver = Solver::with_options(&problem, Options { up_to_symmetry: true, ..Options::default() })?;
        let (mut presenter, mut shown) = (solver.instance().presenter(), 0);
        let mut show = |values: &[i64]| {
            assert_eq!(std::thread::current().id(), caller);
            shown += presenter.update(values).unwrap().panels.len();
            Ok(())
        };
        solver.search(None, &mut show)?;
        solver.search_two(&mut show)?;
        assert_eq!((solver.tally(&mut show)?.count, shown), (Some(2u8.into()), 4));
        assert!(solver.solve()?.unwrap().to_string().contains('0'));
        Solver::new(&problem)?.export_dimacs("deep", &mut Vec::new())?;
        assert_eq!(Series::new(&problem, "least", Options::default())?.solver(1)?.count()?, 4u8.into());
        Ok(())
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap().unwrap();
}

#[test]
fn an_observers_panic_reaches_the_caller_and_leaves_the_library_usable() {
    let solver = Solver::new(&queens(6)).unwrap();
    let search = || solver.search(None, &mut |_: &[i64]| panic!("the observer gives up"));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(search)).is_err());
    assert_eq!(solver.count().unwrap(), 4u8.into());
}

//! A series, which shares work among the values of a param, against loading each value afresh.

use bezzel::{Data, Error, Options, Problem, Series, Settings, Solver};
use fastrand::Rng;
use itertools::Itertools;

use crate::support::seeds;

const SHARED: [&str; 7] = [
    "all_different(x)",
    "all_different(x[i] + i for i in 1..5)",
    "b[i] <-> x[i] <= 2 for i in 1..3",
    "count(b) == 1",
    "x[1] != x[2] + 1",
    "x[3] + x[4] + x[5] != 9",
    "b[1] -> x[5] == 3",
];

const VARYING: [&str; 9] = [
    "x[i] == g[i] for i in 1..2 if g[i] > 0",
    "x[i] != g[i] for i in 1..5",
    "x[3] <= g[3] + 1 and g[4] < x[4] + 2",
    "x[5] in g + [5]",
    "b[2] if g[1] > 2 else not b[3]",
    "x[2] not in g",
    "g[5] > 0",
    "x[1] + x[2] > g[2] if g[1] > 3 else true",
    "x[4] % 2 == g[4] % 2",
];

fn outcome(solver: Result<Solver, Error>) -> Result<(Vec<String>, String, bool), String> {
    let solver = solver.map_err(|error| error.to_string())?;
    let solutions = solver.solutions().map(|solution| solution.unwrap().to_string()).sorted().collect();
    Ok((solutions, solver.count().unwrap().to_string(), solver.solve().unwrap().is_some()))
}

#[test]
fn each_value_has_the_solutions_that_it_has_alone() {
    for seed in seeds(150) {
        let mut random = Rng::with_seed(seed);
        let mut some = |rules: &[&'static str]| rules.iter().copied().filter(|_| random.u8(..5) < 2).collect_vec();
        let rules = [vec!["all_different(x[1..4])"], some(&SHARED), some(&VARYING)].concat();
        let text = format!(
            "[params]\ng = [1]\n[require]\nsmall = 'sum(g) < 20'\n[vars]\nx = {{ index = '1..5', domain = '{}' }}\n\
             b = {{ index = '1..3', domain = 'bool', aux = {} }}\n[constraints]\nrules = {rules:?}\n{}\n\
             [show]\nx = 'x'\nfixed = '[1, 2]'\nvaried = 'reverse(g)'",
            if seed % 11 == 0 { "1..max(g)" } else { "1..5" },
            seed % 3 == 0,
            if seed % 7 == 0 { "[objective]\nminimize = 'x[1] + x[3]'" } else { "" },
        );
        let problem = Problem::parse(&text).unwrap();
        let options =
            Options { settings: Settings { seed: seed % 2, threads: 1, ..Settings::default() }, ..Options::default() };
        let series = Series::new(&problem, "g", options.clone()).unwrap();
        for _ in 0..4 {
            let value: Data = (0..5).map(|_| random.i64(0..=5)).collect();
            let alone = Solver::with_options(&problem.clone().with("g", value.clone()).unwrap(), options.clone());
            assert_eq!(outcome(series.solver(value.clone())), outcome(alone), "seed {seed}, g = {value}\n{text}");
        }
    }
}

#[test]
fn sudokus_with_few_givens_have_the_counts_that_they_have_alone() {
    const FULL: &str = "534678912672195348198342567859761423426853791713924856961537284287419635345286179";
    let sudoku = Problem::bundled("sudoku").unwrap();
    let series = Series::new(&sudoku, "puzzle", Options::default()).unwrap();
    let mut shared = 0;
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        let cell = |digit| [digit, '.', '7'][usize::from(random.u8(..5) > 1) * (1 + usize::from(random.u8(..99) == 0))];
        let puzzle: String = FULL.chars().map(cell).collect();
        let answer = series.solver(&*puzzle).unwrap().tally(&mut |_: &[i64]| Ok(())).unwrap();
        let alone = Solver::new(&sudoku.clone().with("puzzle", &*puzzle).unwrap()).unwrap();
        assert_eq!(answer.count, Some(alone.count().unwrap()), "{puzzle}");
        shared += usize::from(answer.reason.contains("set up once"));
    }
    assert!(shared > 0);
}

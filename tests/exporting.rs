//! `export`: the formula's models, on its projection set, are the solutions, and so are those of the cover.

use std::collections::BTreeSet;

use itertools::Itertools;

use crate::support::{Scratch, bezzel};

fn numbers(line: &str) -> Vec<i32> {
    let mut numbers = line.split_whitespace().map(|word| word.parse().unwrap()).collect_vec();
    assert_eq!(numbers.pop(), Some(0));
    numbers
}

/// Counts by plain splitting, which shares nothing with the engine.
fn count(clauses: &[Vec<i32>], shown: &BTreeSet<i32>) -> u64 {
    let split = |literal: i32| {
        let open = clauses.iter().filter(|clause| !clause.contains(&literal));
        let rest = open.map(|clause| clause.iter().copied().filter(|&other| other != -literal).collect()).collect_vec();
        count(&rest, &(shown - &BTreeSet::from([literal.abs()])))
    };
    match (clauses.iter().min_by_key(|clause| clause.len()).map(Vec::as_slice), shown.first()) {
        (None, _) => 1 << shown.len(),
        (Some([]), _) => 0,
        (Some(&[unit]), _) => split(unit),
        (_, Some(&variable)) => split(variable) + split(-variable),
        (Some(&[literal, ..]), None) => u64::from(split(literal) > 0 || split(-literal) > 0),
    }
}

fn projected_count(dimacs: &str) -> u64 {
    let shown = numbers(dimacs.lines().filter_map(|line| line.strip_prefix("c p show")).exactly_one().ok().unwrap());
    let mut lines = dimacs.lines().filter(|line| !line.starts_with("c "));
    let header = numbers(&format!("{} 0", lines.next().unwrap().strip_prefix("p cnf").unwrap()));
    let clauses = lines.map(numbers).collect_vec();
    assert_eq!(clauses.len(), header[1] as usize);
    assert!(clauses.iter().flatten().chain(&shown).all(|literal| (1..=header[0]).contains(&literal.abs())));
    count(&clauses, &shown.into_iter().collect())
}

#[test]
fn the_projected_count_is_the_count() {
    let cases = [
        ("queens -p n=6", 4),
        ("queens -p n=3", 0),
        ("map-colouring", 18),
        ("golomb-ruler -p n=4", 2),
        ("golomb-ruler -p n=2 --no-objective", 4),
        ("tests/cases/valid/empty-domain.toml", 0),
        ("tests/cases/valid/only-aux-variables.toml", 1),
    ];
    for (problem, count) in cases {
        assert_eq!(projected_count(&bezzel(&format!("export {problem} --to dimacs")).ok().out), count, "{problem}");
    }
}

#[test]
fn aux_values_count_once_and_free_or_wide_variables_in_full() {
    let problem = "[vars]\nx = '1..4'\nfree = 'bool'\nwide = '0..100000'\nspare = { domain = '1..9', aux = true }\n\
                   [constraints]\nabove = 'spare > 2 * x + 1'\nends = 'wide < x or wide == 100000'";
    let scratch = Scratch::with("p.toml", problem);
    assert_eq!(projected_count(&scratch.bezzel("export p.toml --to dimacs").ok().out), 2 * (2 + 3 + 4));
}

#[test]
fn an_export_that_is_cut_short_leaves_the_file_alone() {
    let scratch = Scratch::with("ruler.cnf", "older");
    scratch.bezzel("export golomb-ruler -p n=25 --to dimacs -o ruler.cnf --time-limit 100ms").exits(3);
    assert_eq!(std::fs::read_to_string(scratch.path("ruler.cnf")).unwrap(), "older");
}

#[test]
fn the_formula_says_first_that_its_count_is_projected() {
    assert_eq!(bezzel("export queens -p n=4").ok().out.lines().next(), Some("c t pmc"));
}

#[test]
fn an_exported_formula_is_a_problem_on_which_the_engines_agree() {
    let scratch = Scratch::new();
    scratch.bezzel("export queens --to dimacs -o q.cnf").ok();
    let result = scratch.bezzel("compare q.cnf --json").ok().result();
    assert_eq!(result["verdict"], "agree");
    assert_eq!(["search", "sat"].map(|engine| &result["engines"][engine]["count"]), ["92", "92"]);
}

#[test]
fn an_exported_cover_has_the_count_of_its_problem() {
    let scratch = Scratch::with("fixed.toml", "[vars]\nx = '3..3'");
    scratch.write("empty.toml", "[vars]\nx = '1..0'");
    scratch.write("free.toml", "[vars]\nx = '1..3'\nb = 'bool'\ns = [\"a\\nb\", 'c']");
    scratch
        .write("some.toml", "[vars]\nb = { index = '1..6', domain = 'bool' }\n[constraints]\nc = '2 <= count(b) <= 3'");
    scratch
        .write("best.toml", "[vars]\nx = '1..3'\ny = '1..3'\n[constraints]\nc = 'x != y'\n[objective]\nmaximize = 'x'");
    for (problem, count) in [
        ("queens", 92),
        ("queens -p n=3", 0),
        ("sudoku", 1),
        ("sudoku -p box=2 -p puzzle=", 288),
        ("map-colouring", 18),
        ("fixed.toml", 1),
        ("empty.toml", 0),
        ("free.toml", 12),
        ("some.toml", 15 + 20),
        ("best.toml", 2),
    ] {
        scratch.bezzel(&format!("export {problem} --to dlx -o p.dlx")).ok().prints(" option");
        assert_eq!(scratch.bezzel("count p.dlx --json").ok().counts(), [count], "{problem}");
    }
}

#[test]
fn a_problem_that_is_no_cover_is_refused() {
    let scratch = Scratch::with("p.dlx", "older");
    scratch.bezzel("export send-more-money -o p.dlx").exits(2).warns("no exact cover").warns("--to dimacs");
    assert_eq!(std::fs::read_to_string(scratch.path("p.dlx")).unwrap(), "older");
}

#[test]
fn comments_name_the_variables_and_stay_comments() {
    let scratch =
        Scratch::with("p.toml", "[vars]\nsign = { index = [\"a\\n1 0\"], domain = ['up', \"down\\r\\n0\", 'off'] }");
    scratch.bezzel("export p.toml --to dimacs -o p.cnf").ok().prints("wrote 3 variables");
    let dimacs = std::fs::read_to_string(scratch.path("p.cnf")).unwrap();
    assert!(
        dimacs.lines().any(|line| line.starts_with("c var ") && line.contains("sign[") && line.contains("up")),
        "{dimacs}"
    );
    assert_eq!(projected_count(&dimacs), 3);
}

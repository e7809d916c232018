//! `solve`, `count` and `example` on single runs.

use std::io::{BufRead, BufReader};

use itertools::Itertools;
use serde_json::json;

use crate::support::{Ran, Scratch, bezzel, command};

const ENGINES: [&str; 2] = ["search", "sat"];

#[test]
fn both_engines_count_queens_as_oeis_a000170() {
    for engine in ENGINES {
        let counts = bezzel(&format!("count queens -p n=1..12 --engine {engine} --json")).ok().counts();
        assert_eq!(counts, [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14200]);
    }
}

#[test]
fn both_engines_count_langford_as_twice_oeis_a014552() {
    for engine in ENGINES {
        let counts = bezzel(&format!("count langford -p n=1..11 --engine {engine} --json")).ok().counts();
        assert_eq!(counts, [0, 0, 1, 1, 0, 0, 26, 150, 0, 0, 17792].map(|pairings| 2 * pairings));
    }
}

#[test]
fn langford_3_shows_a_row_and_its_reverse() {
    bezzel("solve langford -p n=3 --all").ok().prints("3 1 2 1 3 2").prints("2 3 1 2 1 3").prints("2 solutions");
}

#[test]
fn json_has_a_line_for_the_solution_and_one_for_the_result() {
    let ran = bezzel("solve queens -p n=4 --where 'q[1] == 2' --json").ok();
    let board = [[".", "Q", ".", "."], [".", ".", ".", "Q"], ["Q", ".", ".", "."], [".", ".", "Q", "."]];
    let solution =
        json!({ "type": "solution", "vars": { "q": [2, 4, 1, 3] }, "show": { "board": board }, "objective": null });
    assert_eq!(ran.lines("solution"), [solution]);
    let result = ran.result();
    let expected =
        json!({ "params": { "n": 4 }, "status": "satisfiable", "complete": true, "count": null, "engine": "search" });
    expected.as_object().unwrap().iter().for_each(|(field, value)| assert_eq!(result.get(field), Some(value)));
    assert!(result["stats"]["load_seconds"].is_f64() && result["stats"]["solve_seconds"].is_f64());
    assert_eq!(ran.err, "");
}

#[test]
fn no_solution_is_an_answer() {
    assert_eq!(bezzel("solve queens -p n=3").ok().out, "no solution\n");
    let result = bezzel("solve queens -p n=3 --json").ok().result();
    assert_eq!((&result["status"], &result["count"]), (&json!("unsatisfiable"), &json!("0")));
}

#[test]
fn a_count_is_exact_at_any_size() {
    let scratch = Scratch::with("free.toml", "[vars]\non = { index = '1..200', domain = 'bool' }");
    let count = (bezzel::BigUint::from(1u8) << 200u32).to_string();
    assert_eq!(scratch.bezzel("count free.toml --time-limit 30s").ok().out.trim(), count);
    assert_eq!(scratch.bezzel("count free.toml --time-limit 30s --json").ok().result()["count"], count);
}

#[test]
fn solutions_come_in_one_order_on_any_number_of_threads() {
    for options in ["--method kernel", "--method backtrack", "--engine sat"] {
        let list = |more: &str| bezzel(&format!("solve queens -p n=9 --json {options} {more}")).ok().solutions();
        let all = list("--all -j 1");
        assert_eq!(all.iter().unique().count(), 352);
        assert_eq!(list("--all -j 3"), all);
        assert_eq!(list("-n 20 -j 2"), all[..20]);
    }
}

#[test]
fn a_listing_has_a_count_only_if_it_reached_its_end() {
    let result = |limit: u32| bezzel(&format!("solve queens -p n=6 -n {limit} --json")).ok().result();
    assert_eq!((&result(3)["complete"], &result(3)["count"]), (&json!(true), &json!(null)));
    assert_eq!(result(5)["count"], "4");
}

#[test]
fn solutions_stream_and_a_closed_pipe_ends_the_run_quietly() {
    // Far too many solutions to gather before printing.
    let mut child = command("solve queens -p n=20 --all --json -j 2").spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().take(100);
    assert_eq!(lines.filter(|line| line.as_ref().unwrap().starts_with(r#"{"type":"solution""#)).count(), 100);
    assert_eq!(Ran::wait(child).ok().err, "");
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    Ran::of(command("count queens").stdout(full)).exits(2).warns("cannot write the output");
}

#[test]
fn with_an_objective_the_solutions_are_the_optimal_ones() {
    for engine in ENGINES {
        let run = |arguments: &str| bezzel(&format!("{arguments} --engine {engine} -p n=4 --json")).ok();
        let best = run("solve golomb-ruler").warns("best 6");
        assert_eq!(best.lines("solution").iter().map(|line| &line["objective"]).collect_vec(), [6]);
        assert_eq!((&best.result()["status"], &best.result()["objective"]), (&json!("optimal"), &json!(6)));

        let rulers =
            run("solve golomb-ruler --all").solutions().iter().map(|vars| vars["mark"].to_string()).collect_vec();
        assert_eq!(rulers.iter().sorted().collect_vec(), ["[0,1,4,6]", "[0,2,5,6]"]);
        assert_eq!(run("count golomb-ruler").counts(), [2]);
        // By hand: 2 rulers of length 6, and 6 of length 7.
        assert_eq!(run("count golomb-ruler --no-objective --where 'mark[4] <= 7'").counts(), [8]);
    }
}

#[test]
fn unique_tells_one_solution_from_none_and_from_several() {
    for options in ["", "--method backtrack", "--engine sat"] {
        let verdict = |arguments: &str, code| {
            let ran = bezzel(&format!("solve {arguments} --unique --json {options}")).exits(code);
            (ran.result()["unique"].as_bool().unwrap(), ran.solutions().iter().unique().count())
        };
        assert_eq!(verdict("sudoku", 0), (true, 1));
        assert_eq!(verdict("queens -p n=3", 1), (false, 0));
        assert_eq!(verdict("queens -p n=4", 1), (false, 2));
        assert_eq!(verdict("queens -p n=4 --up-to-symmetry", 0), (true, 1));
    }
    bezzel("solve golomb-ruler -p n=4 --unique").exits(1).prints("not unique");
    bezzel("solve golomb-ruler -p n=4 --unique --where 'mark[2] == 1'").ok().prints("the only solution");
}

#[test]
fn unique_marks_the_cells_that_differ() {
    // The four blanks form a rectangle, which can be filled in two ways.
    let ran = bezzel("solve sudoku -p box=2 -p puzzle=.2.4.4.221434321 --unique").exits(1);
    assert_eq!(ran.out.matches('*').count(), 8, "{}", ran.out);
}

#[test]
fn an_estimate_is_never_given_as_the_count() {
    let result = bezzel("count queens -p n=22 --estimate -j 1 --json").ok().result();
    let number = |field: &str| result["estimate"][field].as_str().unwrap().parse::<u128>().unwrap();
    assert!(result["count"].is_null() && result["estimate"]["exact"] == false);
    assert!(number("low") <= number("count") && number("count") <= number("high"), "{result}");
    bezzel("count queens -p n=6 --estimate").ok().prints("exactly 4 solutions");
    bezzel("count golomb-ruler --estimate").exits(2).warns("--no-objective");
}

#[test]
fn stats_name_the_method_and_the_reason_on_stderr() {
    assert_eq!(bezzel("count queens --stats").ok().warns("method").warns("reason").out, "92\n");
}

#[test]
fn every_problem_file_is_bundled() {
    let listing = bezzel("example").ok().out;
    for entry in std::fs::read_dir(crate::support::root().join("problems")).unwrap() {
        let path = entry.unwrap().path();
        let Some(name) = path.file_name().unwrap().to_str().unwrap().strip_suffix(".toml") else { continue };
        assert!(listing.lines().any(|line| line.split(' ').next() == Some(name)), "{name}");
        assert_eq!(bezzel(&format!("example {name}")).ok().out, std::fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn a_file_wins_over_a_bundled_name() {
    assert_eq!(Scratch::with("queens", "[vars]\nx = '1..3'").bezzel("count queens").ok().out, "3\n");
}

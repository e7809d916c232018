//! Limits and signals hold while `[show]` is worked out, and the answer is still given.

use bezzel::{Error, Options, Problem, Solver};
use serde_json::{Value, json};

use crate::support::{Scratch, bezzel};

const SLOW: &str = "[vars]\nx = '1..3'\n[show]\na = 'sum(i + j + x for i in 1..7000 for j in 1..7000)'\n";

#[track_caller]
fn assert_unshown(result: &Value, cause: &str) {
    let fields = ["status", "complete", "stopped_by"].map(|field| result[field].clone());
    assert_eq!(fields, [json!("satisfiable"), json!(false), json!(cause)], "{result}");
}

#[test]
fn the_variables_stand_in_for_a_show_that_a_limit_ends() {
    let scratch = Scratch::with("p.toml", SLOW);
    for command in ["solve", "solve --all", "solve -n 2", "solve --unique", "solve --picture p.svg", "explain"] {
        let ran = scratch.bezzel(&format!("{command} p.toml --time-limit 500ms --json")).exits(3);
        assert_unshown(&ran.result(), "time_limit");
        let solution = &ran.lines("solution")[0];
        assert!(solution["vars"]["x"].is_i64() && solution["show"].is_null(), "{command}: {solution}");
    }
    assert!(!scratch.path("p.svg").exists());
    scratch.bezzel("solve p.toml --time-limit 500ms").exits(3).prints("x: 1").warns("[show] was cut short");
    assert_unshown(&scratch.bezzel("solve p.toml --memory-limit 80M --json").exits(3).result(), "memory_limit");
}

#[test]
fn every_command_that_shows_ends_at_the_limit() {
    let scratch = Scratch::with("p.toml", SLOW);
    scratch.bezzel("generate p.toml --clues x --time-limit 500ms").exits(3).prints("clues:\nx: ");
    scratch.bezzel("compare p.toml --side-by-side --time-limit 1s").exits(3).prints("agree").prints("sat: x = ");
    for command in ["trace", "trace --html p.html"] {
        scratch.bezzel(&format!("{command} p.toml --time-limit 500ms")).exits(3).warns("time limit");
    }
}

#[test]
fn the_limit_holds_in_runs_that_others_follow() {
    for show in ["sum(i + j + x for i in 1..7000 for j in 1..7000)", "[x..1000000] * 1000"] {
        let text = format!("[params]\nn = 1\n[vars]\nx = 'n..3'\n[show]\na = '{show}'");
        let scratch = Scratch::with("p.toml", text);
        let ran = scratch.bezzel("solve p.toml -p n=1..2 -j 1 --time-limit 300ms --json").exits(3);
        assert_eq!(ran.solutions(), [json!({ "x": 1 }), json!({ "x": 2 })]);
        ran.lines("result").iter().for_each(|result| assert_unshown(result, "time_limit"));
    }
}

#[test]
fn an_optimum_is_kept_when_its_show_is_cut_short() {
    let scratch = Scratch::with("p.toml", format!("{SLOW}[objective]\nmaximize = 'x'"));
    scratch.bezzel("solve p.toml --time-limit 500ms").exits(3).prints("x: 3").prints("incomplete: the optimum is 3");
}

#[test]
fn a_quick_show_is_still_drawn_after_the_search_was_stopped() {
    bezzel("solve golomb-ruler -p n=16 --time-limit 2s").exits(3).prints("ruler:");
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_a_show() {
    use std::io::{BufRead, BufReader};

    let scratch = Scratch::with("p.toml", format!("{SLOW}[objective]\nmaximize = 'x'"));
    let mut child = scratch.command("solve p.toml --json").spawn().unwrap();
    let mut news = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(news.any(|line| line.unwrap().contains("best 3")));
    crate::support::signal(&child, "INT");
    news.for_each(drop);
    let ran = crate::support::Ran::wait(child).exits(130);
    assert_unshown(&ran.result(), "interrupt");
    assert_eq!(ran.solutions(), [json!({ "x": 3 })]);
}

#[test]
fn the_stop_flag_ends_a_slow_show_but_not_a_quick_one() {
    let options = Options::default();
    let solve = |problem| Solver::with_options(&problem, options.clone()).unwrap().solve().unwrap().unwrap();
    let [slow, quick] = [Problem::parse(SLOW), Problem::bundled("queens")].map(|problem| solve(problem.unwrap()));
    options.settings.stop.raise();
    assert!(matches!(slow.panels(), Err(Error::Stopped(_))));
    assert_eq!(slow.to_string(), format!("{slow:?}"));
    assert_eq!(quick.to_string().matches('Q').count(), 8);
}

#[test]
fn a_stop_is_not_taken_for_a_fault_of_a_symmetry_map() {
    let map = "x = v => x = v + 0 * sum(i + j + v for i in 1..7000 for j in 1..7000)";
    let scratch = Scratch::with("p.toml", format!("[params]\nn = 1\n[vars]\nx = 'n..3'\n[symmetry]\ns = '{map}'"));
    let ran = scratch.bezzel("count p.toml -p n=1..2 -j 1 --up-to-symmetry --method memo --time-limit 300ms --json");
    assert_eq!(ran.exits(3).lines("result").len(), 2);
}

#[test]
fn the_limit_ends_the_loop_of_an_expect() {
    let expect = "for = 'n in [sum(i * j for i in 1..7000 for j in 1..7000)]'\ncount = [3]";
    let scratch = Scratch::with("p.toml", format!("[params]\nn = 1\n[vars]\nx = '1..3'\n[[expect]]\n{expect}"));
    let results = scratch.bezzel("check p.toml -p n=1..2 -j 1 --time-limit 200ms --json").exits(3).lines("result");
    assert_eq!([&results[0]["stopped_by"], &results[1]["stopped_by"]], ["time_limit"; 2]);
}

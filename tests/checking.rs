//! `check`, `check --solution` and `test`.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Scratch, bezzel};

/// `half` is not given in an answer, and must be found.
const EVEN: &str = "
[vars]
x = '0..9'
half = { domain = '0..9', aux = true }
[constraints]
even = 'x == 2 * half'
small = 'x < 7'
";

fn broken(scratch: &Scratch, problem: &str, answer: Value) -> Vec<Value> {
    scratch.write("answer.json", answer.to_string());
    let ran = scratch.bezzel(&format!("check {problem} --solution answer.json --json"));
    let broken = ran.result()["broken"].as_array().unwrap().clone();
    assert_eq!(ran.result()["valid"], broken.is_empty());
    ran.exits(i32::from(!broken.is_empty()));
    broken
}

#[test]
fn check_prints_the_size() {
    bezzel("check queens -p n=12").ok().prints("12 variables, 3 constraints");
    assert_eq!(bezzel("check sudoku --json").ok().result()["variables"], 81);
}

#[test]
fn a_wrong_solution_is_named_by_constraint_and_loop_values() {
    let scratch = Scratch::with(
        "p.toml",
        "[vars]\nx = { index = '1..3', domain = '1..3' }\n[constraints]\nup = 'x[i] < x[i + 1] for i in 1..2'",
    );
    assert!(broken(&scratch, "p.toml", json!({ "x": [1, 2, 3] })).is_empty());
    let flaws = broken(&scratch, "p.toml", json!({ "x": [1, 3, 2] }));
    assert_eq!(flaws.len(), 1);
    assert_eq!(
        ["name", "line", "bindings"].map(|field| flaws[0][field].clone()),
        [json!("up"), json!(4), json!({ "i": 2 })]
    );
    scratch.bezzel("check p.toml --solution answer.json").exits(1).prints("`up` (p.toml:4) is broken for i = 2");
    assert_eq!(broken(&scratch, "p.toml", json!({ "x": [1, 2, 4] }))[0]["variable"], "x[3]");
}

#[test]
fn aux_variables_may_be_left_out() {
    let scratch = Scratch::with("p.toml", EVEN);
    let names = |answer| broken(&scratch, "p.toml", answer).iter().map(|flaw| flaw["name"].as_str().unwrap()).join(" ");
    assert_eq!(names(json!({ "x": 6 })), "");
    assert_eq!(names(json!({ "x": 5 })), "even");
    assert_eq!(names(json!({ "x": 8 })), "small");
    assert_eq!(names(json!({ "x": 9 })), "even small");
    assert_eq!(names(json!({ "x": 6, "half": 2 })), "even");
}

#[test]
fn an_answer_of_the_wrong_shape_is_bad_input() {
    let scratch = Scratch::new();
    for answer in ["{}", r#"{"q": [2, 4, 1]}"#, r#"{"r": [2, 4, 1, 3]}"#, "[2, 4, 1, 3]", r#"{"q": [2, 4"#, ""] {
        scratch.write("answer.json", answer);
        scratch.bezzel("check queens -p n=4 --solution answer.json").exits(2).warns("answer.json");
    }
}

#[test]
fn what_solve_writes_can_be_checked() {
    let scratch = Scratch::with("all.json", bezzel("solve queens -p n=6 --all --json").ok().out);
    scratch.bezzel("check queens -p n=6 --solution all.json").ok().prints("all 4 solutions are valid");
    scratch.bezzel("check queens -p n=6 --where 'q[1] > 2' --solution all.json").exits(1).prints("is wrong");
}

#[test]
fn test_fails_each_kind_of_false_claim_on_both_engines() {
    let problem = "[vars]\nx = '0..3'\ny = 'bool'\n[objective]\nmaximize = 'x'\n[symmetry]\nflip = 'y = v => y = not v'\n[[expect]]\n";
    let claims = [
        ("count = 2", "count = 8"),
        ("up_to_symmetry = 1", "up_to_symmetry = 2"),
        ("optimum = 3", "optimum = 2"),
        ("satisfiable = true", "satisfiable = false"),
        ("solution = { x = 3 }", "solution = { x = 2 }"),
    ];
    let scratch = Scratch::new();
    for (truth, falsehood) in claims {
        scratch.write("p.toml", format!("{problem}{truth}"));
        scratch.bezzel("test p.toml").ok().prints("2 passed, 0 failed");
        scratch.write("p.toml", format!("{problem}{falsehood}"));
        scratch.bezzel("test .").exits(1).prints("0 passed, 2 failed").prints("p.toml:");
    }
}

#[test]
fn test_shows_what_it_skips() {
    let entries = "[[expect]]\ncount = 131072\n[[expect]]\ncount = 1\nslow = true\n[[expect]]\nsatisfiable = true\nengines = ['search']";
    let scratch = Scratch::with("p.toml", format!("[vars]\non = {{ index = '1..17', domain = 'bool' }}\n{entries}"));
    let results = scratch.bezzel("test p.toml --json").ok().lines("result");
    let outcomes = results.iter().map(|result| format!("{} {}", result["engine"], result["outcome"]).replace('"', ""));
    assert_eq!(
        outcomes.collect_vec(),
        ["search passed", "sat passed", "search skipped", "search passed", "sat skipped"]
    );
    scratch.bezzel("test p.toml --slow").exits(1).prints("expected 1, found 131072");
}

#[test]
fn test_checks_large_counts_on_the_sat_engine_but_not_their_classes() {
    let problem =
        "[vars]\non = { index = '1..40', domain = 'bool' }\n[constraints]\nhalf = 'count(on) == 20'\n[[expect]]\n";
    let scratch = Scratch::with("p.toml", format!("{problem}count = 137846528820\nup_to_symmetry = 137846528820"));
    scratch.bezzel("test p.toml --engine sat").ok().prints("1 passed").prints("skipped a count of classes");
    scratch.write("p.toml", format!("{problem}count = 137846528821\nsatisfiable = true"));
    scratch.bezzel("test p.toml --engine sat").exits(1).prints("expected 137846528821, found 137846528820");
}

#[test]
fn test_needs_an_expect_and_goes_on_past_a_broken_file() {
    let scratch = Scratch::with("b.toml", "[vars]\nx = 'bool'\n");
    scratch.bezzel("test .").exits(2).warns("no [[expect]]");
    scratch.write("a.toml", "[vars");
    scratch.write("c.toml", "[vars]\nx = 'bool'\n[[expect]]\ncount = 2");
    scratch.bezzel("test .").exits(2).warns("a.toml:1").prints("2 passed");
}

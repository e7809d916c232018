//! A model keeps its method however it is spelt.

use serde_json::Value;

use crate::support::{Scratch, bezzel};

const QUEENS: &str = "[params]\nn = 12\n[vars]\nq = { index = '1..n', domain = '1..n' }\n";
const RULE: &str = "all_different(q[r] + slope * r for r in 1..n)";

fn count(vars: &str, constraints: &[&str]) -> Value {
    let problem = format!("{QUEENS}{vars}\n[constraints]\nall = {constraints:?}\n");
    Scratch::with("problem.toml", problem).bezzel("count problem.toml --json").ok().result()
}

#[track_caller]
fn assert_whole_cover(result: &Value) {
    assert_eq!((result["count"].as_str(), result["method"].as_str()), (Some("14200"), Some("kernel")), "{result}");
    assert!(result["stats"]["checked"].is_null(), "{result}");
}

#[test]
fn rules_under_a_switch_that_other_rules_turn_on_stay_global() {
    let vars = "on = { domain = 'bool', aux = true }\nmode = { domain = '1..5', aux = true }";
    let result = count(vars, &[&format!("on -> {RULE} for slope in -1..1"), "on or mode > 2", "mode < 3"]);
    assert_whole_cover(&result);
    assert!(result["stats"]["dropped"].is_null(), "the rules were taken apart: {result}");
}

#[test]
fn a_choice_that_a_rule_meets_is_dropped() {
    let rules = [format!("{RULE} for slope in -1..1"), format!("{RULE} or q[1] == 1 for slope in [1]")];
    assert_whole_cover(&count("", &[&rules[1], &rules[0]]));
}

#[test]
fn a_named_total_with_an_idle_bound_is_dropped() {
    let rules = [&*format!("{RULE} for slope in -1..1"), "total == sum(q[1..6])", "total - q[1] >= 5"];
    let result = count("total = { domain = '0..99', aux = true }", &rules);
    assert_whole_cover(&result);
    assert_eq!(result["stats"]["named"], 1);
}

#[test]
fn the_columns_of_a_table_follow_its_key() {
    let rows = "[q[r], half[r], odd[r]] in [[c, c // 2, c % 2] for c in 1..n] for r in 1..n";
    let vars =
        "half = { index = '1..n', domain = '0..n', aux = true }\nodd = { index = '1..n', domain = '0..1', aux = true }";
    let result = count(vars, &[&format!("{RULE} for slope in -1..1"), rows]);
    assert_whole_cover(&result);
    assert_eq!(result["stats"]["named"], 24);
}

#[test]
fn the_kernel_checks_a_side_constraint_on_its_solutions() {
    let run =
        |method| bezzel(&format!("count queens -p n=12 --where 'q[1] + q[5] + q[9] <= 19' --method {method} --json"));
    let [auto, kernel, plain] = ["auto", "kernel", "backtrack"].map(|method| run(method).ok().result());
    for result in [auto, kernel] {
        assert_eq!((&result["count"], &result["stats"]["checked"]), (&plain["count"], &1.into()), "{result}");
    }
}

#[test]
fn a_tiling_with_given_cells_stays_a_cover() {
    let given = "cell[1, 1] == \"I\" and cell[1, 5] == \"I\" and cell[2, 1] == \"L\"";
    let scratch = Scratch::with("tiling.toml", include_str!("stored/tiling-by-cell.toml"));
    let result = scratch.bezzel(&format!("count tiling.toml -p h=5 -p w=12 --where '{given}' --json")).ok().result();
    assert_eq!(result["method"], "kernel", "{result}");
    assert!(result["stats"]["placements"].is_u64(), "{result}");
}

#[test]
fn a_gate_whose_inputs_merge_keeps_the_count() {
    let problem = "[vars]\nx = '1..2'\ny = '1..2'\nb = 'bool'\n[constraints]\n\
        idle = 'connected([x == y, x > 0, b, y > 0], [(4, 4)]) or x > 0'\n\
        some = 'connected([x == y, x > 0, b, y > 0], [(4, 4)]) or x + y > 2 or b'";
    let scratch = Scratch::with("problem.toml", problem);
    assert_eq!(scratch.bezzel("count problem.toml --json").ok().counts(), [7]);
}

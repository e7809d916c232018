//! Search annotations, as the order of the solutions shows them.

use itertools::Itertools;

use super::printed;
use crate::support::Scratch;

#[test]
fn each_phase_keeps_its_own_strategy() {
    let text = "var 1..2: x :: output_var; var 1..2: y :: output_var; var bool: b :: output_var;
        solve :: seq_search([int_search([y], input_order, indomain_min, complete), seq_search([
            bool_search([b], input_order, indomain_max, complete), int_search([y, x], first_fail, indomain_max, complete)
        ])]) satisfy;";
    assert_eq!(printed("", text), "2 1 true");
    assert_eq!(printed("-n 5", text), "2 1 true, 1 1 true, 2 1 false, 1 1 false, 2 2 true");
}

#[test]
fn each_value_choice_is_followed() {
    let order = |choice: &str, flags: &str| {
        let search = format!("int_search([x], input_order, {choice}, complete)");
        printed(flags, &format!("var {{1, 2, 3, 8, 20}}: x :: output_var; solve :: {search} satisfy;"))
    };
    for (choices, expected) in [
        ("indomain indomain_min indomain_split indomain_interval outdomain_max", "1, 2, 3, 8, 20"),
        ("indomain_max indomain_reverse_split outdomain_min", "20, 8, 3, 2, 1"),
        ("indomain_middle", "8, 3, 2, 1, 20"),
        ("indomain_median", "3, 2, 8, 1, 20"),
        ("outdomain_median", "20, 1, 8, 2, 3"),
    ] {
        choices.split(' ').for_each(|choice| assert_eq!(order(choice, "-a"), expected, "{choice}"));
    }
    for choice in ["indomain_random", "outdomain_random", "indomain_split_random"] {
        assert_eq!(order(choice, "-a").split(", ").sorted().join(" "), "1 2 20 3 8");
        assert!(!(1..9).map(|seed| order(choice, &format!("-r {seed}"))).all_equal(), "{choice}");
    }
}

/// Only one variable may have its greatest value, so the first solution shows which was picked first.
#[test]
fn each_variable_choice_is_followed() {
    let domains = ["{3, 4, 5}", "{3, 4}", "2..7", "{1, 2, 3}", "{3, 4, 20}", "{3, 9, 10}", "{3, 4, 6}", "{4, 5}"];
    let greatest = [5, 4, 7, 3, 20, 10, 6, 5];
    let variables = (0..8).map(|at| format!("var {}: x{at} :: output_var; var bool: b{at};", domains[at])).join("\n");
    let tests = (0..8).map(|at| format!("constraint int_eq_reif(x{at}, {}, b{at});", greatest[at])).join("\n");
    let list = |name: &str| (0..8).map(|at| format!("{name}{at}")).join(", ");
    let picks = "input_order first_fail anti_first_fail smallest largest max_regret occurrence most_constrained";
    for (first, pick) in picks.split(' ').enumerate() {
        let text = format!(
            "{variables}{tests} constraint bool_lin_le([1, 1, 1, 1, 1, 1, 1, 1], [{}], 1);
            constraint int_ne(x6, 0); constraint int_ne(x6, 1); constraint int_ne(x7, 0);
            solve :: int_search([{}], {pick}, indomain_max, complete) satisfy;",
            list("b"),
            list("x")
        );
        assert_eq!(printed("", &text).split(' ').nth(first).unwrap(), greatest[first].to_string(), "{pick}");
    }
}

#[test]
fn a_defined_variable_is_searched_as_it_is_written() {
    for (definition, expected) in [("int_lin_eq([1, 1], [x, z], 9)", "5 3"), ("int_plus(x, y, z)", "1 3")] {
        let text = format!(
            "var 1..5: x :: output_var; var 3..4: y :: output_var; var 0..9: z; constraint {definition};
            solve :: seq_search([int_search([z], input_order, indomain_min, complete),
                int_search([x], input_order, indomain_max, complete)]) satisfy;"
        );
        assert_eq!(printed("", &text), expected);
    }
}

#[test]
fn a_warm_start_is_the_first_solution_if_it_is_one() {
    let text = |warm: &str, goal: &str| {
        format!(
            "var 0..9: x :: output_var; var 0..9: y :: output_var; constraint int_lin_eq([1, 1], [x, y], 9);
            solve :: int_search([x], input_order, indomain_min, complete) :: {warm} {goal};"
        )
    };
    assert_eq!(printed("", &text("warm_start([y], [3])", "satisfy")), "6 3");
    assert_eq!(printed("", &text("warm_start_array([warm_start([x], [4]), warm_start([y], [4])])", "satisfy")), "4 5");
    assert_eq!(printed("", &text("warm_start([x], [77])", "satisfy")), "0 9");
    assert_eq!(printed("-i", &text("warm_start([x, y], [8, 1])", "maximize x")).split(", ").last(), Some("9 0"));
    assert_eq!(printed("-a", &text("warm_start([y], [3])", "satisfy")).split(", ").count(), 10);
}

#[test]
fn restarts_happen_and_leave_the_search_complete() {
    let pigeons = (0..6).map(|at| format!("var 1..5: x{at} :: output_var;")).join("");
    let apart =
        (0..6).tuple_combinations().map(|(a, b)| format!("constraint int_lin_ne([1, -1], [x{a}, x{b}], 0);")).join("");
    let sums = "constraint int_lin_eq([2, 2, 2, 2, 4, 3], [x0, x1, x2, x3, x4, x5], 44); constraint int_ne(x5, 2); constraint int_ne(x5, 4);";
    for restart in ["constant(1)", "linear(2)", "geometric(1.5, 2)", "luby(2)", "none"] {
        for (constraints, must_search) in [(&*apart, false), (sums, true)] {
            let search = "int_search([x0, x1, x2, x3, x4, x5], input_order, indomain_min, complete)";
            let text = format!("{pigeons}{constraints} solve :: {search} :: restart_{restart} satisfy;");
            let run = Scratch::with("none.fzn", text).bezzel("flatzinc -s none.fzn").ok().prints("=UNSATISFIABLE=");
            assert!(!must_search || run.out.contains("restarts=") == (restart != "none"), "{}", run.out);
        }
    }
}

//! Integers without bounds: the bounds that follow, and what may be claimed where none do.

use std::sync::Arc;

use bezzel::{Problem, Search};
use bezzel_model::Source;
use itertools::Itertools;

use super::{BUILTINS, load, printed};
use crate::support::Scratch;

#[test]
fn unbounded_integers_get_the_bounds_that_follow() {
    let text = "var int: x :: output_var; var int: y :: output_var; var int: z :: output_var;
        constraint int_times(x, y, z); constraint int_le(-2, x); constraint int_lt(x, y);
        constraint int_lin_le([3, 1], [y, x], 4); solve satisfy;";
    assert_eq!(load(text, Arc::new(Search)).unwrap().count().unwrap(), 7u8.into());
}

/// Each of `x`, `y` and `z` is open to both sides, to one or to none. No solution may fall outside the ranges.
#[test]
fn the_bounds_that_follow_from_a_builtin_keep_all_its_solutions() {
    let mut random = fastrand::Rng::with_seed(1);
    for (&(call, meaning), _) in BUILTINS.iter().cartesian_product(0..24) {
        let limits = [(); 3].map(|()| [random.i64(-4..3), random.i64(2..5)].map(|end| random.bool().then_some(end)));
        let (name, arguments) = call.strip_suffix(')').unwrap().split_once('(').unwrap();
        let (form, b) = random.choice([("", true), ("_reif", true), ("_reif", false), ("_imp", false)]).unwrap();
        let mut text = "var int: x :: output_var; var int: y :: output_var; var int: z :: output_var;
            var bool: p; var bool: q; var bool: r; var bool: b;"
            .to_owned();
        for (name, [low, high]) in "xyz".chars().zip(limits) {
            text.extend(low.map(|low| format!("constraint int_le({low}, {name});")));
            text.extend(high.map(|high| format!("constraint int_le({name}, {high});")));
        }
        let call = if form.is_empty() { call.to_owned() } else { format!("{name}{form}({arguments}, b)") };
        text += &format!("constraint {call}; constraint bool_eq(b, {b}); solve satisfy;");
        let instance = match Problem::from_source(Source::new("test.fzn", &text)).unwrap().ground(&Default::default()) {
            Err(error) if name == "int_pow" && error.to_string().contains("64 bits") => continue,
            instance => instance.unwrap(),
        };
        let ranges = limits.map(|[low, high]| low.unwrap_or(-6)..=high.unwrap_or(6));
        for (at, bits) in ranges.into_iter().multi_cartesian_product().cartesian_product(0..8) {
            if form == "_imp" || meaning([at[0], at[1], at[2]], [1, 2, 4].map(|bit| bits & bit > 0)) == b {
                assert!(
                    at.iter().zip(instance.domains()).all(|(&value, domain)| domain.contains(value)),
                    "{at:?} {text}"
                );
            }
        }
    }
}

/// `X` and `Y` are unbounded outputs, `H` is unbounded and hidden, and `p` and `q` are booleans.
fn with_unbounded(constraints: &str, goal: &str) -> Scratch {
    let declare = |name: &str, rest| if constraints.contains(name) { rest } else { "" };
    let text = format!(
        "{}{}{} var bool: p; var bool: q; {} solve {goal};",
        declare("X", "var int: X :: output_var;"),
        declare("Y", "var int: Y :: output_var;"),
        declare("H", "var int: H;"),
        constraints.split("; ").map(|call| format!("constraint {call};")).join("\n"),
    );
    Scratch::with("open.fzn", text)
}

const COINS: &str = "int_le(0, X); int_le(0, Y); int_lin_le([-3, -7], [X, Y], -25); int_plus(X, Y, H)";
/// Its second solution lies beyond the assumed range.
const NEAR_AND_FAR: &str = "int_eq_reif(X, 3, p); int_eq_reif(X, 5000000000000, q); bool_clause([p, q], [])";
const ONLY_FAR: &str = "int_eq_reif(X, -5000000000000, p); int_eq_reif(X, 5000000000000, q); bool_clause([p, q], [])";

#[test]
fn what_holds_beyond_the_assumed_range_is_claimed() {
    for (constraints, goal, count) in [
        (COINS, "minimize H", 1),
        ("bezzel_table([X, Y], [1, 2, 3, 4])", "satisfy", 2),
        ("bezzel_circuit([X, Y, H], 1)", "satisfy", 2),
        ("bezzel_inverse([X, Y], 1, [H, 2], 4)", "satisfy", 1),
        ("bezzel_regular([X, Y], 2, 2, [1, 0, 2, 1], 2, {1})", "satisfy", 2),
        ("bezzel_cardinality([p, q], [0, 1], [X, Y])", "satisfy", 3),
        ("int_times(X, X, 49)", "satisfy", 2),
        ("int_times(X, Y, 12)", "satisfy", 12),
        ("int_le(5000000000000, X)", "minimize X", 1),
        ("int_le(X, 7); int_le(H, X)", "maximize X", 1),
        ("int_eq_reif(X, 3, p); int_eq_reif(X, 5, q); bool_clause([p, q], [])", "satisfy", 2),
        ("set_in(X, 1..3); int_lt(X, H)", "satisfy", 3),
        ("int_lt(X, 0); int_lt(0, X); int_le(X, Y)", "satisfy", 0),
        ("bool_xor(p, q); bool_eq(p, q); int_le(X, Y)", "satisfy", 0),
    ] {
        let scratch = with_unbounded(constraints, goal);
        assert_eq!(scratch.bezzel("count open.fzn --json").ok().counts(), [count], "{constraints}");
        let end = if count == 0 { "=====UNSATISFIABLE=====\n" } else { "----------\n==========\n" };
        assert!(scratch.bezzel("flatzinc -a open.fzn").ok().out.ends_with(end), "{constraints}");
    }
    assert_eq!(with_unbounded(COINS, "minimize H").bezzel("solve open.fzn --json").ok().result()["objective"], 4);
}

#[test]
fn nothing_is_claimed_that_holds_only_within_the_assumed_range() {
    for (constraints, goal, printed) in [
        (NEAR_AND_FAR, "satisfy", "X = 3;\n----------\n"),
        (NEAR_AND_FAR, "maximize X", "X = 3;\n----------\n"),
        (ONLY_FAR, "satisfy", "=====UNKNOWN=====\n"),
        (ONLY_FAR, "minimize X", "=====UNKNOWN=====\n"),
    ] {
        let scratch = with_unbounded(constraints, goal);
        let run = scratch.bezzel("flatzinc -a -s open.fzn").ok();
        assert!(run.out.starts_with(&format!("{printed}%%%")) && !run.out.contains("objectiveBound"), "{}", run.out);
        for command in ["solve --all", "solve --unique", "count", "compare"] {
            let result = scratch.bezzel(&format!("{command} open.fzn --json")).exits(3).result();
            assert!(result["complete"] == false && result["count"].is_null() && result["bound"].is_null(), "{result}");
        }
        scratch.bezzel("trace open.fzn").exits(2).warns("needs bounds for `X`").warns("open.fzn:1:10");
    }
    let scratch = with_unbounded(ONLY_FAR, "satisfy");
    scratch
        .bezzel("explain open.fzn")
        .exits(3)
        .warns("`X` is unbounded, and is searched within -2147483647..2147483647");
    scratch.bezzel("count open.fzn --estimate").exits(2).warns("needs bounds for `X`");
    scratch.write("far.json", r#"{"X": 5000000000000}"#);
    scratch.bezzel("check open.fzn --solution far.json").exits(2).warns("needs bounds for `X`");
    assert_eq!(
        with_unbounded("int_le(0, X)", "maximize X").bezzel("flatzinc open.fzn").ok().out,
        "X = 2147483647;\n----------\n"
    );
}

#[test]
fn nothing_is_written_that_passes_an_assumed_range_off_as_the_problem() {
    let scratch = with_unbounded(NEAR_AND_FAR, "satisfy");
    for command in ["count --part 1/2", "count --checkpoint saved.json", "export", "solve --engine sat --proof proof"] {
        scratch.bezzel(&format!("{command} open.fzn")).exits(2).warns("needs bounds for");
    }
    assert!(!scratch.path("saved.json").exists());
}

#[test]
fn the_assumed_range_shrinks_until_the_arithmetic_fits() {
    let scratch = with_unbounded("int_le(2, X); int_times(X, X, H); int_times(H, H, Y)", "minimize Y");
    assert_eq!(scratch.bezzel("flatzinc open.fzn").ok().out, "X = 2;\nY = 16;\n----------\n==========\n");
}

#[test]
fn small_values_are_found_in_a_wide_range() {
    let text = "var int: x :: output_var; var int: y :: output_var; var int: z :: output_var;
        var int: xx; var int: yy; var int: zz; constraint int_lt(0, x); constraint int_lt(x, y); constraint int_lt(0, z);
        constraint int_times(x, x, xx); constraint int_times(y, y, yy); constraint int_times(z, z, zz);
        constraint int_plus(xx, yy, zz); solve satisfy;";
    assert_eq!(printed("", text), "3 4 5");
    assert_eq!(printed("", &text.replace("satisfy", "minimize z")), "3 4 5");
}

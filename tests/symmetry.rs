//! `--up-to-symmetry`, with true maps and with false ones.

use itertools::Itertools;

use crate::support::{Scratch, bezzel};

/// Each way of getting at the classes.
const QUESTIONS: [&str; 5] = ["count", "count --engine sat", "solve --all", "solve -n 50", "compare"];

fn assert_faulty(problem: &str, solutions: u64, message: &str) {
    let scratch = Scratch::with("p.toml", problem);
    assert_eq!(scratch.bezzel("count p.toml --json").ok().counts(), [solutions]);
    assert_eq!(scratch.bezzel("solve p.toml --all --json").ok().counts(), [solutions]);
    for question in QUESTIONS {
        let ran = scratch.bezzel(&format!("{question} p.toml --up-to-symmetry --json")).exits(2);
        assert!(ran.warns(message).warns("p.toml:").lines("result").is_empty());
    }
}

#[test]
fn queens_have_the_classes_of_oeis_a002562() {
    for question in ["count", "count --method backtrack", "count --engine sat", "solve --all", "solve -n 100"] {
        let counts = bezzel(&format!("{question} queens -p n=1..9 --up-to-symmetry --json")).ok().counts();
        assert_eq!(counts, [1, 0, 0, 1, 2, 1, 6, 12, 46], "{question}");
    }
}

#[test]
fn a_listing_shows_one_member_of_each_class() {
    for amount in ["--all", "-n 30"] {
        let ran = bezzel(&format!("solve langford -p n=7 --up-to-symmetry --json {amount}")).ok();
        let rows = ran.lines("solution").into_iter().map(|line| serde_json::from_value(line["show"]["row"].clone()));
        let rows: Vec<Vec<u8>> = rows.try_collect().unwrap();
        let classes = rows.iter().map(|row| row.clone().min(row.iter().rev().copied().collect()));
        assert_eq!((rows.len(), classes.unique().count()), (26, 26));
    }
}

#[test]
fn a_map_to_a_non_solution_is_an_error_under_the_flag_alone() {
    let with =
        |rule: &str, map: &str| format!("[vars]\nx = '1..4'\n[constraints]\nrule = '{rule}'\n[symmetry]\nm = '{map}'");
    // To a greater non-solution, to a lesser one, and out of the domain.
    assert_faulty(&with("x < 4", "x = v => x = 5 - v"), 3, "non-solution");
    assert_faulty(&with("x > 1", "x = v => x = 5 - v"), 3, "`rule`");
    assert_faulty(&with("true", "x = v => x = v + 1"), 4, "outside its domain");
}

#[test]
fn a_map_that_is_not_one_to_one_is_an_error() {
    for image in ["1", "4", "max(v - 1, 1)"] {
        assert_faulty(
            &format!("[vars]\nx = '1..4'\n[symmetry]\nm = 'x = v => x = {image}'"),
            4,
            "two solutions to one",
        );
    }
}

#[test]
fn a_map_must_keep_the_optimum() {
    assert_faulty(
        "[vars]\nx = '1..4'\n[objective]\nminimize = 'x'\n[symmetry]\nm = 'x = v => x = 5 - v'",
        1,
        "objective",
    );
}

#[test]
fn a_map_that_cannot_be_applied_never_breaks_a_plain_count() {
    let vars = "[vars]\nx = '1..2'\ny = '1..2'\n[symmetry]\n";
    assert_faulty(&format!("{vars}m = ['x = v => y = v', 'y = v => y = 3 - v']"), 4, "twice");
    assert_faulty(&format!("{vars}m = 'x = v => y = 2 // (v - 1)'"), 4, "zero");
}

#[test]
fn an_image_may_need_other_aux_values() {
    let with = |domain: &str| {
        format!(
            "[vars]\nx = '1..4'\ny = {{ domain = '{domain}', aux = true }}\n[constraints]\nc = 'x == y'\n[symmetry]\nm = 'x = v => x = 5 - v'"
        )
    };
    let scratch = Scratch::with("p.toml", with("1..4"));
    for question in &QUESTIONS[..4] {
        assert_eq!(scratch.bezzel(&format!("{question} p.toml --up-to-symmetry --json")).ok().counts(), [2]);
    }
    assert_faulty(&with("1..3"), 3, "non-solution");
}

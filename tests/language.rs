//! The language: the corner cases under `tests/cases`, the bundled problems, the places of errors, and fuzzing.

use std::fs;
use std::path::PathBuf;

use bezzel_model::engine::Stop;
use bezzel_model::{Error, Lowering, Params, Problem, Source};
use fastrand::Rng;
use itertools::Itertools;

use crate::support::{Scratch, bezzel, root, seeds};

fn files(folder: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(root().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml")).sorted().collect()
}

#[test]
fn the_valid_cases_have_their_answers_on_both_engines() {
    bezzel("test tests/cases/valid").ok();
}

#[test]
fn the_bundled_problems_have_their_answers_on_both_engines() {
    bezzel("test problems").ok();
}

#[test]
fn each_invalid_case_is_refused_at_its_line() {
    for path in files("tests/cases/invalid") {
        let text = fs::read_to_string(&path).unwrap();
        let (line, _) = text.strip_prefix("# error at line ").and_then(|rest| rest.split_once(':')).unwrap();
        let name = path.file_name().unwrap().display();
        let errors = bezzel(&format!("check tests/cases/invalid/{name} --json")).exits(2).lines("error");
        assert_eq!(errors[0]["line"].to_string(), line, "{name}: {}", errors[0]);
    }
}

/// Parses, grounds and lowers a text, and applies `[show]` and `[symmetry]` to the least values.
fn load(name: &str, text: &str, stop: &Stop) -> Result<(), Error> {
    let source = Source::new(name, text);
    let problem = if name.ends_with(".fzn") { Problem::flatzinc(source) } else { Problem::parse(source)? };
    problem.expects()?;
    let instance = problem.ground(&Params::new(), stop)?;
    for separate in [false, true] {
        instance.lower(&Lowering { separate, ..Lowering::default() }, stop)?;
    }
    if instance.domains().iter().all(|domain| !domain.is_empty()) {
        let least = instance.domains().iter().map(|domain| domain.min()).collect_vec();
        instance.judge().broken(&least).into_iter().for_each(|rule| drop(instance.rule(rule)));
        instance.presenter().show_partial(&vec![None; least.len()])?;
        _ = instance.presenter().show(&least);
        let mut symmetries = instance.symmetries(stop)?;
        (0..symmetries.len()).for_each(|map| drop(symmetries.apply(map, &least)));
    }
    Ok(())
}

#[test]
fn an_error_points_at_its_exact_text_in_every_kind_of_string() {
    for rule in [
        r#""x > 0 and wrong < 2""#,
        r#"'x > 0 and wrong < 2'"#,
        r#""x\u0020>\t0 and \"é\" != \"\U0001F600\" and\nwrong < 2""#,
        "\"\"\"\nx > 0 \\\n\n    and wrong < 2\n\"\"\"",
        "'''\r\n  x > 0 # a \\ note\r\n  and wrong < 2'''",
        r#"["x > 0", "wrong < 2"]"#,
    ] {
        let text = format!("\u{feff}[vars]\r\nx = '0..2'\r\n[constraints]\r\nrule = {rule}\r\n");
        let Err(Error::Invalid(fault)) = load("spans.toml", &text, &Stop::default()) else { panic!("{rule} loads") };
        assert_eq!(fault.place.unwrap().text(), "wrong", "{rule}");
    }
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let chain = (0..1002).map(|link| format!("d{link} = \"d{} + 1\"\n", link + 1)).join("") + "d1002 = 0";
    for (defines, rule, limit) in [
        ("", format!("{}x{} > 0", "(".repeat(1001), ")".repeat(1001)), "levels of nesting"),
        ("", format!("{}x > 0", "-".repeat(100_000)), "levels of nesting"),
        (&chain, "x > d0".into(), "defines in a chain"),
        ("", "len([0] * 50000001) > x".into(), "items in a list"),
        ("", "len([[i, j] for i in 1..10000 for j in 1..10000]) > x".into(), "items in a list"),
        ("", "x != i + j for i in 1..11000 for j in i + 1..11000".into(), "too many constraints"),
        ("", "len(combinations(1..100, 10)) > x".into(), "items in a list"),
        ("", "i + j > x for i in 1..100000 for j in 1..100000 if false".into(), "steps of unrolling"),
        ("", "matches([x], '.* 1 .{20}')".into(), "states of a pattern"),
    ] {
        let text = format!("[define]\n{defines}\n[vars]\nx = \"0..2\"\n[constraints]\nrule = \"{rule}\"");
        Scratch::with("large.toml", text).bezzel("check large.toml").exits(2).warns(limit).warns("large.toml:");
    }
}

#[test]
fn input_just_inside_the_nesting_limits_works() {
    let chain = (0..990).map(|link| format!("d{link} = \"max(d{}, y) // 1\"\n", link + 1)).join("") + "d990 = \"x\"";
    let nested = format!("{}x{}", "abs(y - ".repeat(990), ")".repeat(990));
    let flat = vec!["x"; 100_000].join(" + ");
    let rules = format!("rules = [\"d0 >= x\", \"{nested} >= 0\", \"{flat} >= 100000\"]");
    let text = format!("[define]\n{chain}\n[vars]\nx = \"0..2\"\ny = \"0..2\"\n[constraints]\n{rules}");
    assert_eq!(Scratch::with("deep.toml", text).bezzel("count deep.toml --json").ok().counts(), [6]);
}

const FLATZINC: &str =
    "array [1..2] of int: w = [1, -2]; set of int: s = {1, 3}; var 1..3: x :: output_var; var int: y;
    var bool: b; array [1..2] of var int: xs :: output_array([1..2]) = [x, y]; constraint int_lin_eq(w, xs, 1);
    constraint set_in_reif(x, s, b); constraint int_pow(x, y, x); constraint array_var_int_element(x, xs, y);
    constraint int_div(x, y, x); constraint bezzel_regular(xs, 1, 2, [1, 0], 1, s); constraint bezzel_table(xs, w);
    solve :: int_search(xs, first_fail, indomain_min, complete) minimize y;";

/// Words, numbers and single other characters.
fn pieces(text: &str) -> Vec<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let pieces = text.chars().map(String::from);
    pieces
        .coalesce(|a, b| if a.ends_with(is_word) && b.starts_with(is_word) { Ok(a + &b) } else { Err((a, b)) })
        .collect()
}

#[test]
fn mutated_files_load_or_give_a_located_error_but_never_panic() {
    let folders = ["tests/cases/valid", "tests/cases/invalid", "problems"];
    let read = |path: PathBuf| fs::read_to_string(path).unwrap();
    let texts =
        folders.into_iter().flat_map(files).map(read).filter(|text| text.len() < 1500 && !text.contains("too many"));
    let samples = texts.map(|text| pieces(text.split("[[expect]]").next().unwrap())).collect_vec();
    let flatzinc = pieces(FLATZINC);
    let extremes = [
        "0",
        "-1",
        "9223372036854775807",
        "(-9223372036854775807 - 1)",
        "4611686018427387904",
        "[]",
        "''",
        "1..0",
        "é",
    ];
    for seed in seeds(20_000) {
        let mut rng = Rng::with_seed(seed);
        let (name, donor) =
            if seed % 8 == 0 { ("fuzz.fzn", &flatzinc) } else { ("fuzz.toml", rng.choice(&samples).unwrap()) };
        let mut text = if seed % 8 == 0 { flatzinc.clone() } else { rng.choice(&samples).unwrap().clone() };
        for _ in 0..rng.u8(1..=3) {
            let (place, start) = (rng.usize(text.len() / 3..text.len()), rng.usize(..donor.len()));
            let is_word = |piece: &&String| piece.starts_with(char::is_alphanumeric);
            let word = text[place..].iter().position(|piece| is_word(&piece)).map_or(place, |ahead| place + ahead);
            match rng.u8(..6) {
                0 => text[place].clear(),
                1 => text[place] += &donor[start..donor.len().min(start + rng.usize(1..8))].concat(),
                2 | 3 => text[word] = rng.choice(extremes).unwrap().to_owned(),
                _ => text[word] = donor[start..].iter().find(is_word).cloned().unwrap_or_default(),
            }
        }
        let text = text.concat();
        match std::panic::catch_unwind(|| load(name, &text, &Stop::default())) {
            Ok(Err(Error::Invalid(fault))) => assert!(fault.place.is_some(), "seed {seed}: {fault}\n{text}"),
            Ok(_) => {}
            Err(_) => panic!("seed {seed} panics:\n{text}"),
        }
    }
}

//! `explain`: conflicts in the user's words, each true and with no member to spare.

use bezzel::model::flat::RuleId;
use bezzel::{Explanation, Options, Problem, Stop, explain};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Scratch, bezzel, seeds};

/// The name and the loop values of each member of the conflict.
fn members(result: &Value) -> Vec<Value> {
    result["conflict"].as_array().unwrap().iter().map(|rule| json!([rule["name"], rule["bindings"]])).collect()
}

#[test]
fn two_clashing_givens_are_explained_by_themselves_and_their_row() {
    let solvable = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";
    let puzzle = format!("{}7{}", &solvable[..53], &solvable[54..]).replacen("8..79", "8...9", 1);
    let result = bezzel(&format!("explain sudoku -p puzzle={puzzle} --json")).ok().result();
    let expected = [
        json!(["givens", {"r": 6, "c": 1}]),
        json!(["givens", {"r": 6, "c": 9}]),
        json!(["rows", {"row": (1..=9).map(|c| format!("cell[6, {c}]")).collect_vec()}]),
    ];
    assert_eq!(members(&result), expected);
    assert_eq!((&result["minimal"], &result["status"]), (&json!(true), &json!("unsatisfiable")));

    let line = bezzel::bundled("sudoku").unwrap().lines().position(|line| line.starts_with("rows = ")).unwrap() + 1;
    assert_eq!(result["conflict"][2]["line"], line);
    bezzel(&format!("explain sudoku -p puzzle={puzzle}"))
        .ok()
        .prints(&format!("rows (sudoku.toml:{line})"))
        .prints("r = 6, c = 9");
}

#[test]
fn where_asks_why_a_value_is_impossible() {
    let result = bezzel("explain sudoku --where 'cell[3, 4] == 6' --json").ok().result();
    let names = members(&result).into_iter().map(|member| member[0].clone()).collect_vec();
    assert_eq!(names.len(), 3);
    assert_eq!(result["conflict"][2]["file"], "--where");
    assert!(names.contains(&json!("givens")));
}

#[test]
fn a_solution_is_shown_with_exit_code_1_and_the_objective_is_ignored() {
    let ran = bezzel("explain golomb-ruler -p n=13 --json").exits(1);
    assert_eq!((ran.solutions().len(), &ran.result()["conflict"]), (1, &Value::Null));
}

#[test]
fn an_empty_domain_is_named() {
    let scratch =
        Scratch::with("p.toml", "[vars]\nx = { index = 'i in 1..3', domain = 'i..2' }\n[constraints]\na = 'x[1] > 5'");
    scratch.bezzel("explain p.toml").ok().prints("the domain of x[3] is empty");
}

#[test]
fn parity_is_given_as_the_reason_where_it_is_one() {
    let result = bezzel("explain langford -p n=30 --json").ok().result();
    assert_eq!(members(&result), [json!(["places", {}])]);
    assert!(result["parity"].as_str().unwrap().contains("odd"));
    assert_eq!(bezzel("explain queens -p n=3 --json").ok().result()["parity"], Value::Null);
}

#[test]
fn parity_shrinks_a_conflict_that_a_sat_solver_cannot_refute() {
    // Each vertex of a complete graph of odd order is to be matched, and two of the demands are stated twice.
    let problem = "[define]\nedges = 'combinations(1..21, 2)'\n'once(v)' = 'count(u for u, e in zip(use, edges) if v in e) == 1'\n\
                   [vars]\nuse = { index = '1..len(edges)', domain = 'bool' }\n\
                   [constraints]\nmatched = 'once(v) for v in 1..21'\nagain = 'once(v) for v in 1..2'";
    let result = Scratch::with("p.toml", problem).bezzel("explain p.toml --json").ok().result();
    let vertices = members(&result).iter().map(|member| member[1]["v"].as_i64().unwrap()).sorted().collect_vec();
    assert_eq!((vertices, result["parity"].is_string()), ((1..=21).collect(), true));
}

#[test]
fn a_conflict_that_is_cut_short_is_true_and_marked() {
    let problem = "[vars]\nx = { index = '1..6', domain = '1..4' }\n[constraints]\napart = 'a != b for a, b in combinations(x, 2)'";
    let options = Options::default();
    let instance = Problem::parse(problem).unwrap().ground(&Stop::default()).unwrap();
    let Ok(Explanation::Conflict(conflict)) = explain(&instance, &options, &|_| options.settings.stop.raise()) else {
        panic!("no conflict")
    };
    assert_eq!((conflict.rules.len(), conflict.is_minimal), (15, false));
}

fn random_rule(random: &mut fastrand::Rng) -> String {
    let forms = [
        "A + B == C + K",
        "A != B + K",
        "A < B",
        "A == K",
        "A * B >= C + K",
        "all_different(A, B, C)",
        "abs(A - B) > K or C == K",
        "x[A] == B",
        "A // (B - K) == C",
        "count(x, K) <= 1",
        "max(A, B) == C",
        "not circuit(x) -> A > K",
        "[A, B] <= [C, K]",
        "x[i] != A + K for i in 1..2",
        "sum(x) != 2 * A + B + K",
    ];
    let form = forms[random.usize(..forms.len())];
    let fill = |letter| match letter {
        'A'..='C' => format!("x[{}]", random.u8(1..=5)),
        'K' => random.u8(1..=3).to_string(),
        _ => letter.to_string(),
    };
    form.chars().map(fill).collect()
}

#[test]
fn random_conflicts_have_no_solution_and_need_each_member() {
    let mut conflicts = 0;
    for seed in seeds(150) {
        let mut random = fastrand::Rng::with_seed(seed);
        let rules = (0..12).map(|number| format!("r{number} = '{}'", random_rule(&mut random))).join("\n");
        let text = format!("[vars]\nx = {{ index = '1..5', domain = '1..4' }}\n[constraints]\n{rules}");
        let instance = Problem::parse(&text).unwrap().ground(&Stop::default()).unwrap();
        let mut judge = instance.judge();
        let broken =
            itertools::repeat_n(1..=4, 5).multi_cartesian_product().map(|values| judge.broken(&values)).collect_vec();
        let can_hold = |rules: &[RuleId]| broken.iter().any(|broken| !rules.iter().any(|rule| broken.contains(rule)));
        match explain(&instance, &Options::default(), &|conflict| assert!(!can_hold(&conflict.rules), "{text}"))
            .unwrap()
        {
            Explanation::Solution(solution) => assert!(judge.accepts(solution.raw()), "{text}"),
            Explanation::Conflict(conflict) => {
                conflicts += 1;
                assert!(conflict.is_minimal && !can_hold(&conflict.rules), "{text}");
                let mut lacking_one = conflict.rules.iter().copied().combinations(conflict.rules.len() - 1);
                assert!(lacking_one.all(|rules| can_hold(&rules)), "{conflict:?} in {text}");
            }
            Explanation::EmptyDomains(_) => panic!("{text}"),
        }
    }
    assert!(conflicts > 50);
}

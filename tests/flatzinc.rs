//! FlatZinc: each builtin against brute force, the solver interface, and files that are refused.

use std::collections::BTreeSet;
use std::sync::Arc;

use bezzel::{Engine, Options, Problem, Sat, Search, Solver};
use bezzel_model::Source;
use itertools::Itertools;

use crate::support::Scratch;

/// The integers `x`, `y` and `z`, then the booleans `p`, `q` and `r`.
type Meaning = fn([i64; 3], [bool; 3]) -> bool;

fn item<T: Copy>(items: &[T], index: i64) -> Option<T> {
    items.get(usize::try_from(index - 1).ok()?).copied()
}

fn power(base: i64, exponent: i64) -> Option<i64> {
    let magnitude = base.pow(exponent.unsigned_abs() as u32);
    if exponent >= 0 { Some(magnitude) } else { 1i64.checked_div(magnitude) }
}

const BUILTINS: &[(&str, Meaning)] = &[
    ("int_eq(x, y)", |[x, y, _], _| x == y),
    ("int_ne(x, y)", |[x, y, _], _| x != y),
    ("int_le(x, y)", |[x, y, _], _| x <= y),
    ("int_lt(x, 1)", |[x, ..], _| x < 1),
    ("int_lin_eq([2, -1, 3], [x, z, y], 1)", |[x, y, z], _| 2 * x - z + 3 * y == 1),
    ("int_lin_eq([2, 1], [x, z], -1)", |[x, _, z], _| 2 * x + z == -1),
    ("int_lin_ne([1, -2], [x, y], 1)", |[x, y, _], _| x - 2 * y != 1),
    ("int_lin_le([1, -2, 1], [x, y, x], -1)", |[x, y, _], _| 2 * x - 2 * y <= -1),
    ("int_plus(x, y, z)", |[x, y, z], _| x + y == z),
    ("int_times(x, y, z)", |[x, y, z], _| x * y == z),
    ("int_div(x, y, z)", |[x, y, z], _| x.checked_div(y) == Some(z)),
    ("int_div(x, -2, z)", |[x, _, z], _| x / -2 == z),
    ("int_mod(x, y, z)", |[x, y, z], _| x.checked_rem(y) == Some(z)),
    ("int_mod(x, 2, z)", |[x, _, z], _| x % 2 == z),
    ("int_pow(x, y, z)", |[x, y, z], _| power(x, y) == Some(z)),
    ("int_pow_fixed(x, -3, z)", |[x, _, z], _| power(x, -3) == Some(z)),
    ("int_abs(x, z)", |[x, _, z], _| x.abs() == z),
    ("int_max(x, y, z)", |[x, y, z], _| x.max(y) == z),
    ("int_min(x, y, z)", |[x, y, z], _| x.min(y) == z),
    ("array_int_maximum(z, [x, y, -1])", |[x, y, z], _| x.max(y).max(-1) == z),
    ("array_int_minimum(z, [x, y, 2])", |[x, y, z], _| x.min(y).min(2) == z),
    ("array_int_element(x, [3, -1], z)", |[x, _, z], _| item(&[3, -1], x) == Some(z)),
    ("array_var_int_element(x, [y, 2, x], z)", |[x, y, z], _| item(&[y, 2, x], x) == Some(z)),
    ("array_bool_element(x, [true, false], r)", |[x, ..], [.., r]| item(&[true, false], x) == Some(r)),
    ("array_var_bool_element(x, [p, q], r)", |[x, ..], [p, q, r]| item(&[p, q], x) == Some(r)),
    ("set_in(x, {-2, 0, 3})", |[x, ..], _| [-2, 0, 3].contains(&x)),
    ("set_in(x, -1..2)", |[x, ..], _| (-1..=2).contains(&x)),
    ("bool2int(p, z)", |[.., z], [p, ..]| i64::from(p) == z),
    ("bool_eq(p, q)", |_, [p, q, _]| p == q),
    ("bool_le(p, q)", |_, [p, q, _]| p <= q),
    ("bool_lt(p, q)", |_, [p, q, _]| !p & q),
    ("bool_not(p, r)", |_, [p, _, r]| p != r),
    ("bool_xor(p, q)", |_, [p, q, _]| p != q),
    ("bool_xor(p, q, r)", |_, [p, q, r]| (p != q) == r),
    ("bool_and(p, q, r)", |_, [p, q, r]| (p && q) == r),
    ("bool_or(p, q, r)", |_, [p, q, r]| (p || q) == r),
    ("bool_clause([p], [q, r])", |_, [p, q, r]| p || !q || !r),
    ("bool_lin_eq([2, -1], [p, q], z)", |[.., z], [p, q, _]| 2 * i64::from(p) - i64::from(q) == z),
    ("bool_lin_le([2, 1, 1], [p, q, r], 2)", |_, [p, q, r]| 2 * u8::from(p) + u8::from(q) + u8::from(r) <= 2),
    ("array_bool_and([p, q], r)", |_, [p, q, r]| (p && q) == r),
    ("array_bool_or([p, q, false], r)", |_, [p, q, r]| (p || q) == r),
    ("array_bool_or([], r)", |_, [.., r]| !r),
    ("array_bool_xor([p, q, r])", |_, [p, q, r]| p ^ q ^ r),
    ("all_different_offset([0, 1, -1], [x, y, z])", |[x, y, z], _| [x, y + 1, z - 1].iter().all_unique()),
    ("bezzel_regular([x, y], 2, 2, [1, 0, 2, 1], 2, {1})", |[x, y, _], _| matches!((x, y), (1, 2) | (2, 1))),
    ("bezzel_circuit([x, y, z], -1)", |[x, y, z], _| matches!((x, y, z), (0, 1, -1) | (1, -1, 0))),
    ("bezzel_inverse([x, y], 0, [z, 0], 2)", |[x, y, z], _| (x, y, z) == (3, 2, 1)),
];

fn load(text: &str, engine: Arc<dyn Engine>) -> Result<Solver, bezzel::Error> {
    let problem = Problem::from_source(Source::new("test.fzn", text))?;
    Solver::with_options(&problem, Options { engine, ..Options::default() })
}

/// With `z` and `r` hidden, a constraint that defines one of them is replaced by its definition.
fn check(call: &str, hides: bool, holds: impl Fn([i64; 3], [bool; 4]) -> bool) {
    let shown = |name: &str| !hides || !"zr".contains(name);
    let names = ["x", "y", "z", "p", "q", "r", "b"];
    let declare = |(place, name): (usize, &&str)| {
        format!(
            "var {}: {name}{};",
            if place < 3 { "-3..3" } else { "bool" },
            if shown(name) { " :: output_var" } else { "" }
        )
    };
    let text = format!("{}\nconstraint {call};\nsolve satisfy;", names.iter().enumerate().map(declare).join("\n"));
    let assignments = (0..7).map(|place| if place < 3 { -3..=3 } else { 0..=1 }).multi_cartesian_product();
    let expected: BTreeSet<Vec<i64>> = assignments
        .filter(|at| holds([at[0], at[1], at[2]], [3, 4, 5, 6].map(|place| at[place] == 1)))
        .map(|at| at.into_iter().zip(names).filter(|pair| shown(pair.1)).map(|pair| pair.0).collect())
        .collect();
    for engine in [Arc::new(Search) as Arc<dyn Engine>, Arc::new(Sat::default())] {
        let width = names.into_iter().filter(|name| shown(name)).count();
        let solutions =
            load(&text, engine).unwrap().solutions().map(|solution| solution.unwrap().raw()[..width].to_vec());
        assert!(solutions.sorted().eq(expected.iter().cloned()), "{text}");
    }
}

#[test]
fn each_builtin_has_the_solutions_of_brute_force() {
    for &(call, meaning) in BUILTINS {
        let (name, arguments) = call.strip_suffix(')').unwrap().split_once('(').unwrap();
        for hides in [false, true] {
            check(call, hides, |ints, [p, q, r, _]| meaning(ints, [p, q, r]));
        }
        check(&format!("{name}_reif({arguments}, b)"), false, |ints, [p, q, r, b]| meaning(ints, [p, q, r]) == b);
        check(&format!("{name}_imp({arguments}, b)"), true, |ints, [p, q, r, b]| meaning(ints, [p, q, r]) || !b);
    }
}

const PAIRS: &str = "\
% Two rising numbers, and their sum.
predicate unused(array [int] of var int: xs, set of int: s);
array [1..3] of int: weights = [1, 1, -0x1];
var 1..3: a :: mzn_path(\"odd \\\" ;) text\");
var {1, 2, 3}: b;
var int: total :: var_is_introduced :: is_defined_var;
var bool: yes :: output_var = true;
array [1..4] of var int: xs :: output_array([0..1, 1..2]) = [a, b, 7, a];
constraint int_lt(xs[1], xs[2]) :: bounds;
constraint int_lin_eq(weights, [a, b, total], 0) :: defines_var(total);
solve :: seq_search([int_search([b, a], input_order, indomain_max, complete)]) :: restart_luby(100) satisfy;
";

#[test]
fn the_solver_interface_prints_what_minizinc_reads() {
    let scratch = Scratch::with("pairs.fzn", PAIRS);
    let solution = |a, b| format!("yes = true;\nxs = array2d(0..1, 1..2, [{a}, {b}, 7, {a}]);\n----------\n");
    let all = scratch.bezzel("flatzinc -a -p 2 -r 5 pairs.fzn").ok();
    let all = all.prints(&solution(1, 2)).prints(&solution(1, 3)).prints(&solution(2, 3));
    assert!(all.out.ends_with("----------\n==========\n") && all.out.matches("---\n").count() == 3);
    let two = scratch.bezzel("flatzinc -n 2 -f -s pairs.fzn").ok().prints("%%%mzn-stat-end");
    assert!(two.out.matches("---\n").count() == 2 && !two.out.contains("====="));

    scratch.write("best.fzn", PAIRS.replace("satisfy", "maximize total"));
    assert_eq!(scratch.bezzel("flatzinc best.fzn").ok().out, solution(2, 3) + "==========\n");
    assert!(scratch.bezzel("flatzinc -a best.fzn").ok().out.ends_with(&(solution(2, 3) + "==========\n")));
    scratch.write("none.fzn", PAIRS.replace("xs[2]", "xs[4]"));
    assert_eq!(scratch.bezzel("flatzinc none.fzn").ok().out, "=====UNSATISFIABLE=====\n");
}

/// The values in each solution that `flatzinc` prints, as in "1 2, 1 3".
fn printed(flags: &str, text: &str) -> String {
    let run = Scratch::with("test.fzn", text).bezzel(&format!("flatzinc {flags} test.fzn")).ok();
    let values =
        |solution: &str| solution.lines().filter_map(|line| line.split_once(" = ")?.1.strip_suffix(';')).join(" ");
    run.out.split("----------\n").map(values).filter(|values| !values.is_empty()).join(", ")
}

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

#[test]
fn the_other_commands_take_flatzinc_and_the_kernel_fires_on_it() {
    let variables =
        (1..=8).map(|row| format!("var 1..8: q{row} :: output_var;\nvar int: up{row};\nvar -9..9: down{row};\n"));
    let diagonals = (1..=8).flat_map(|row| {
        [("up", -row), ("down", row)]
            .map(|(name, by)| format!("constraint int_lin_eq([1, -1], [q{row}, {name}{row}], {by});\n"))
    });
    let lines = ["q", "up", "down"].map(|name| {
        format!("constraint fzn_all_different_int([{}]);\n", (1..=8).map(|row| format!("{name}{row}")).join(", "))
    });
    let scratch = Scratch::with("queens.fzn", variables.chain(diagonals).chain(lines).join("") + "solve satisfy;");
    assert_eq!(scratch.bezzel("count queens.fzn --method kernel --json").ok().counts(), [92]);
    assert_eq!(scratch.bezzel("compare queens.fzn --json").ok().result()["verdict"], "agree");
    assert_eq!(scratch.bezzel("solve queens.fzn --json").ok().solutions()[0].as_object().unwrap().len(), 8);
}

#[test]
fn flags_and_statistics_are_those_of_the_handbook() {
    let scratch = Scratch::with("best.fzn", PAIRS.replace("satisfy", "maximize total"));
    for engine in ["search", "sat"] {
        let run = scratch.bezzel(&format!("flatzinc -p 0 -v -s --engine {engine} best.fzn")).ok();
        let run = run.warns("the best so far is 5").prints("==========\n").prints("%%%mzn-stat: objective=5\n");
        let names = run.out.lines().filter_map(|line| line.strip_prefix("%%%mzn-stat: ")?.split('=').next());
        assert!(names.chain(["method", "flatTime", "paths", "nSolutions"]).all_unique(), "{}", run.out);
    }
}

/// Nobody writes to the pipe, so the limit strikes while the file is being read.
#[cfg(unix)]
#[test]
fn a_time_limit_during_reading_is_reported_as_unknown() {
    let mut child = Scratch::new().command("flatzinc -t 1 /dev/stdin");
    let mut child = child.current_dir("/").stdin(std::process::Stdio::piped()).spawn().unwrap();
    let _open_pipe = child.stdin.take();
    assert_eq!(crate::support::Ran::wait(child).ok().out, "=====UNKNOWN=====\n");
}

/// A ruler of 16 marks is found at once, and the shortest is not proved for days.
#[cfg(unix)]
#[test]
fn a_signal_leaves_the_best_solution() {
    use std::io::{BufRead, BufReader};
    let pairs = || (0..16).tuple_combinations::<(_, _)>();
    let text = format!(
        "{}{}{}constraint fzn_all_different_int([{}]); solve minimize m15;",
        (0..16).map(|at| format!("var 0..400: m{at} :: output_var;")).join(""),
        pairs().map(|(a, b)| format!("var 1..400: d{a}_{b};")).join(""),
        pairs().map(|(a, b)| format!("constraint int_plus(m{a}, d{a}_{b}, m{b});")).join(""),
        pairs().map(|(a, b)| format!("d{a}_{b}")).join(", "),
    );
    let scratch = Scratch::with("ruler.fzn", text);
    let mut child = scratch.command("flatzinc -v -p 1 ruler.fzn").spawn().unwrap();
    let mut news = BufReader::new(child.stderr.take().unwrap()).lines();
    let first = news.next().unwrap().unwrap();
    crate::support::signal(&child, "TERM");
    let lines = [first].into_iter().chain(news.map(Result::unwrap));
    let best = lines.filter_map(|line| line.strip_prefix("% the best so far is ")?.parse::<i64>().ok()).last().unwrap();
    let out = crate::support::Ran::wait(child).out;
    let (_, length) = out.strip_suffix(";\n----------\n").and_then(|out| out.split_once("m15 = ")).expect(&out);
    assert!(length.parse::<i64>().unwrap() <= best, "{out}");
}

/// The parameters of the predicates that our library replaces, as MiniZinc 2.10's standard library names them.
const STANDARD_PARAMETERS: &[(&str, &str)] = &[
    ("xs ys b", "bool_clause_reif"),
    ("m xs", "array_int_maximum array_int_minimum array_float_maximum array_float_minimum"),
    ("xs", "fzn_all_different_int fzn_circuit"),
    ("xs b", "fzn_all_different_int_reif fzn_circuit_reif"),
    ("vs", "fzn_alldifferent_except_0"),
    ("xs cover count", "fzn_global_cardinality"),
    ("xs cover lower_bound upper_bound", "fzn_global_cardinality_low_up"),
    ("n xs", "fzn_nvalue"),
    ("xs tuples", "fzn_table_int fzn_table_bool"),
    ("xs tuples b", "fzn_table_int_reif"),
    ("xs ys", "fzn_lex_less_int fzn_lex_lesseq_int fzn_lex_less_bool fzn_lex_lesseq_bool"),
    ("f invf", "fzn_inverse"),
    ("xs Q S d q0 F", "fzn_regular"),
    ("xs Q S d q0 F b", "fzn_regular_reif"),
    ("start duration", "fzn_disjunctive_strict fzn_disjunctive"),
    ("x y dx dy", "fzn_diffn"),
    ("start duration resource capacity", "fzn_cumulative"),
];

#[test]
fn the_installed_library_names_its_parameters_as_the_standard_one_does() {
    let scratch = Scratch::new();
    scratch.bezzel("minizinc --install .").ok();
    let files = std::fs::read_dir(scratch.path("bezzel-library")).unwrap();
    let library = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).join("");
    let signatures = library.split("predicate ").filter_map(|text| text.split(')').next()?.split_once('('));
    let found = signatures.filter(|(name, _)| !name.starts_with("bezzel_")).map(|(name, parameters)| {
        (name, parameters.split(": ").skip(1).filter_map(|rest| rest.split(',').next()).join(" "))
    });
    let expected = STANDARD_PARAMETERS
        .iter()
        .flat_map(|&(parameters, names)| names.split(' ').map(|name| (name, parameters.to_owned())));
    assert_eq!(found.sorted().collect_vec(), expected.sorted().collect_vec());
}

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
    scratch.bezzel("explain open.fzn").exits(3);
    scratch.bezzel("count open.fzn --checkpoint saved.json").exits(2).warns("need bounds");
    scratch.write("far.json", r#"{"X": 5000000000000}"#);
    scratch.bezzel("check open.fzn --solution far.json").exits(2).warns("needs bounds for `X`");
    assert_eq!(
        with_unbounded("int_le(0, X)", "maximize X").bezzel("flatzinc open.fzn").ok().out,
        "X = 2147483647;\n----------\n"
    );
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

#[test]
fn what_is_not_supported_is_refused_with_its_place() {
    for (text, cause, place) in [
        ("var 0.0..1.0: x;", "floats are not supported", "1:5"),
        ("var bool: b;\nvar float: x;", "floats are not supported", "2:5"),
        ("var set of 1..3: s;", "set variables", "1:18"),
        ("var 1..2: x;\nconstraint gecode_sort(x);", "`gecode_sort` is not supported", "2:1"),
        ("var 1..2: x;\nconstraint int_le(x, y);", "`y` is not declared", "2:22"),
        ("var 1..2: x;\nconstraint bool_clause([x], []);", "must be an array of booleans", "2:1"),
        ("var 1..2: x;\nconstraint int_lin_le([1, 2], [x], 3); solve satisfy;", "lengths", "2:12"),
        ("var 1..2: x;\nconstraint int_le(x,", "the file ends", "2:21"),
        ("var 1..2: x;\narray [1..2] of set of int: s = [1, 2]; solve satisfy;", "does not have its type", "2:1"),
        ("var 1..2: x;\nbool: b = 5; solve satisfy;", "does not have its type", "2:1"),
        ("var 1..2: x;", "`solve` item", "1:13"),
    ] {
        Scratch::with("bad.fzn", text)
            .bezzel("flatzinc bad.fzn")
            .exits(2)
            .warns(cause)
            .warns(&format!("bad.fzn:{place}"));
    }
}

#[test]
fn every_truncation_is_a_located_error() {
    for end in 0..PAIRS.trim_end().len() {
        let error = load(&PAIRS[..end], Arc::new(Search)).err().expect("the file is cut short");
        assert!(error.to_string().starts_with("test.fzn:"), "{error}");
    }
}

//! Random problems in and near the shapes that the search engine treats specially, against the SAT engine, and against
//! themselves after harmless edits.

use fastrand::Rng;
use itertools::Itertools;
use serde_json::Value;

use crate::random_models::edits::edited;
use crate::support::{Scratch, bezzel, root, seeds};

/// Listing more solutions than this would make the tests slow.
const MOST_LISTED: u64 = 2000;

fn agree(seed: u64, text: &str) {
    let scratch = Scratch::with("p.toml", text);
    for method in ["auto", "backtrack"] {
        let ran = scratch.bezzel(&format!("compare p.toml --method {method} --json"));
        assert_eq!(ran.result()["verdict"], "agree", "{method}\n{text}");
    }
    assert_eq!(scratch.bezzel("compare p.toml --first --json").result()["verdict"], "agree", "{text}");
    edits_change_nothing(&scratch, &edited(text, seed));
}

/// Compares `p.toml` with an edited text. The binary's evaluator checks each listed solution, added variables included.
fn edits_change_nothing(scratch: &Scratch, text: &str) {
    scratch.write("edited.toml", text);
    let plain = scratch.bezzel("count p.toml --json").ok();
    for method in ["auto", "backtrack"] {
        let ran = scratch.bezzel(&format!("count edited.toml --method {method} --json")).ok();
        for key in ["count", "objective"] {
            assert_eq!(ran.result()[key], plain.result()[key], "{key} by {method}\n{text}");
        }
    }
    if plain.counts()[0] <= MOST_LISTED {
        let [expected, mut listed] =
            ["p", "edited"].map(|file| scratch.bezzel(&format!("solve {file}.toml --all --json")).ok().solutions());
        for solution in &mut listed {
            solution.as_object_mut().unwrap().retain(|name, _| expected[0].get(name).is_some());
        }
        let sorted = |solutions: &[Value]| solutions.iter().map(in_order_of_names).sorted().collect_vec();
        assert_eq!(sorted(&listed), sorted(&expected), "{text}");
    }
}

fn in_order_of_names(solution: &Value) -> Vec<String> {
    solution.as_object().unwrap().iter().map(|(name, value)| format!("{name} = {value}")).sorted().collect()
}

#[test]
fn tilings_by_cell() {
    for seed in seeds(60) {
        let mut random = Rng::with_seed(seed);
        let sizes = (0..3).map(|_| random.usize(1..=3)).collect_vec();
        let cells = (sizes.iter().sum::<usize>() + random.usize(..3) / 2).max(4);
        let mut rules = Vec::new();
        for (piece, &size) in (1..).zip(&sizes) {
            let mut place = || {
                let size = size + usize::from(random.u8(..9) == 0);
                random.choose_multiple(1..=cells, size).into_iter().sorted().collect_vec()
            };
            let places = (0..8).map(|_| place()).collect_vec();
            let value = if random.u8(..12) == 0 { 1 } else { piece };
            rules.push(format!("any(all(cell[s] == {value} for s in place) for place in {places:?})"));
            match random.u8(..6) {
                0 | 1 => rules.push(format!("count(cell, {piece}) == {size}")),
                2 => rules.push(format!("count(cell, {piece}) <= {}", size + random.usize(..2))),
                3 if seed % 2 == 0 => {
                    rules.push(format!("cell[{piece}] != 2 or all(cell[s] == {piece} for s in {:?})", places[0]))
                }
                _ => {}
            }
        }
        rules.extend((seed % 5 == 0).then(|| "cell[2] == 2".to_owned()));
        let least = random.u8(..2);
        agree(
            seed,
            &format!(
                "[vars]\ncell = {{ index = '1..{cells}', domain = '{least}..3' }}\n[constraints]\nrules = {rules:?}"
            ),
        );
    }
}

#[test]
fn pentominoes_by_cell_are_counted_as_an_exact_cover() {
    let path = root().join("tests/benchmarks/variants/tiling-by-cell.toml");
    let result = bezzel(&format!("count '{}' --json", path.display())).ok().result();
    assert_eq!((&result["count"], &result["method"]), (&"8".into(), &"kernel".into()));
}

#[test]
fn sums_of_different_digits() {
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed);
        let (least, values) = (random.i64(-3..3), random.i64(5..=6));
        let mut rules = vec!["all_different(x[1..5])".to_owned(), "all_different(x[3..7])".to_owned()];
        for _ in 0..random.u8(1..4) {
            let size = random.usize(2..5);
            let cage = random.choose_multiple(1..=7, size);
            let total = (0..size).map(|_| least + random.i64(0..values)).sum::<i64>();
            rules.push(format!("sum(x[i] for i in {cage:?}) == {total}"));
        }
        let most = least + values - 1;
        agree(
            seed,
            &format!("[vars]\nx = {{ index = '1..7', domain = '{least}..{most}' }}\n[constraints]\nrules = {rules:?}"),
        );
    }
}

#[test]
fn large_tables_against_brute_force() {
    for seed in seeds(6) {
        let mut random = Rng::with_seed(seed);
        let (values, height) = [(14, 1500), (40, 6000)][seed as usize % 2];
        let rows = (0..height).map(|_| [(); 4].map(|()| random.u8(..values))).unique().collect_vec();
        let by_start = rows.iter().into_group_map_by(|row| [row[0], row[1], row[2]]);
        let after = |row: &[u8; 4]| by_start.get(&[row[1], row[2], row[3]]).into_iter().flatten();
        let expected = rows.iter().flat_map(|first| after(first).flat_map(|second| after(second))).count();
        let scratch = Scratch::with(
            "p.toml",
            format!(
                "[params]\nrows = {rows:?}\n[vars]\nx = {{ index = '1..6', domain = '0..40' }}\n[constraints]\nchain = 'x[i..i + 3] in rows for i in 1..3'"
            ),
        );
        assert_eq!(scratch.bezzel("count p.toml --method backtrack --json").ok().counts(), [expected as u64]);
        assert_eq!(scratch.bezzel("solve p.toml --json").ok().solutions().len(), expected.min(1));
    }
}

#[test]
fn a_trace_explains_hall_sets_beside_fixed_variables() {
    let scratch = Scratch::with(
        "p.toml",
        "[vars]\nx = { index = 'i in 1..5', domain = '[[1], 1..3, 1..3, 1..5, 1..6][i]' }\n[constraints]\napart = 'all_different(x)'",
    );
    scratch.bezzel("trace p.toml --propagation full").ok().prints("solution");
}

#[test]
fn a_count_that_the_probes_misjudge_still_goes_to_memo() {
    let scratch = Scratch::with(
        "p.toml",
        "[vars]\nx = { index = '1..50', domain = '0..50' }\n[constraints]\ntotal = 'sum(x) == 50'\nfalling = 'a >= b for a, b in pairwise(x)'",
    );
    let result = scratch.bezzel("count p.toml -j 1 --json").ok().result();
    assert_eq!((&result["count"], &result["method"]), (&"204226".into(), &"memo".into()));
}

#[test]
fn bins_and_schedules_have_the_optimum_of_the_other_engine() {
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed);
        let mut numbers = |count: usize, most: u8| (0..count).map(|_| random.u8(1..=most)).collect_vec();
        let (weights, capacities, tails) = (numbers(6, 9), numbers(4, 12), numbers(6, 9));
        let rules = [
            "sum(w for w, b in zip(weights, x) if b == j) <= 4 + capacities[j] for j in 1..4",
            "sum((w + j % 2) * (b == j) for w, b in zip(weights, x)) <= 9 + j for j in 1..3",
            "sum(w * (b == j) for w, b in zip(weights, x)) <= 13 for j in 1..4",
        ];
        let (rule, goal) = (rules[seed as usize % 3], ["count_distinct(x)", "max(x)"][seed as usize % 2]);
        let params =
            format!("[params]\nweights = {weights:?}\ncapacities = {capacities:?}\ntails = {tails:?}\n[vars]\n");
        agree(
            seed,
            &format!(
                "{params}x = {{ index = '1..6', domain = '1..4' }}\n[constraints]\nfit = '{rule}'\n[objective]\nminimize = '{goal}'"
            ),
        );
        agree(
            seed,
            &format!(
                "{params}x = {{ index = '1..6', domain = '0..40' }}\n[constraints]\nalone = 'no_overlap(x[..4], weights[..4])'\n\
             shared = 'cumulative(x[3..], weights[3..], capacities, 12)'\n[objective]\n\
             minimize = 'max(start + w + tail for start, w, tail in zip(x, weights, tails))'"
            ),
        );
    }
}

#[test]
fn a_packing_that_fills_the_bins_is_proved_optimal() {
    let path = root().join("tests/benchmarks/variants/bin-packing.toml");
    let weights = (0..50).map(|item| 20 + item * 37 % 51).collect_vec();
    let result =
        bezzel(&format!("solve '{}' -p bins=25 -p 'weights={weights:?}' --json", path.display())).ok().result();
    assert_eq!(result["objective"], (weights.iter().sum::<u64>()).div_ceil(150));
}

#[test]
fn large_magic_squares_are_found_by_swapping() {
    for arguments in ["-p n=13", "-p n=7 --where 'cell[4, 4] == 1' --where 'cell[1, 1] < cell[7, 7]' --seed 5"] {
        let solutions = bezzel(&format!("solve magic-square {arguments} --unique --json")).exits(1).solutions();
        assert_eq!(solutions.len(), 2);
    }
    bezzel("solve magic-square -p n=5 --where 'sum(cell[1, ..4]) <= 20'").ok().prints("no solution");
}

/// The search first meets a pigeonhole without a solution, so that the hunt and the search both find some of the rest.
#[test]
fn solutions_behind_a_barren_start_are_each_found_once() {
    for (seed, (free, apart)) in [(1, 0), (3, 0), (11, 0), (5, 1)].into_iter().enumerate() {
        let scratch = Scratch::with(
            "p.toml",
            format!(
                "[vars]\ngate = {{ index = '1..{free}', domain = '0..1' }}\nhome = {{ index = '1..10', domain = '1..10' }}\n\
                 spare = {{ domain = '1..3', aux = true }}\n[constraints]\n\
                 alone = 'count(home, h) <= 1 for h in 1..10'\n\
                 barren = 'gate[1] == 0 or {apart} == 1 and gate[{free}] == 0 -> all(h < 10 for h in home)'\n\
                 fruitful = 'gate[1] == 1 and ({apart} == 0 or gate[{free}] == 1) -> home == 1..10'\n\
                 either = 'spare != g + 1 for g in gate'"
            ),
        );
        let expected = 1u64 << (free - 1 - apart);
        let run =
            |command: &str| scratch.bezzel(&format!("{command} p.toml --method backtrack --seed {seed} --json")).ok();
        let solutions = run("solve --all").solutions();
        assert_eq!((solutions.len() as u64, solutions.iter().map(ToString::to_string).all_unique()), (expected, true));
        assert_eq!(run("count").counts(), [expected]);
        assert!(run("count").result()["stats"]["work"].is_u64(), "there was no hunt");
    }
}

#[test]
fn distances_that_differ() {
    for seed in seeds(30) {
        let mut random = Rng::with_seed(seed);
        let count = random.usize(3..=6);
        let edges = random.choose_multiple((1..=5).tuple_combinations().map(|(a, b)| [a, b]), count);
        let (apart, most, aux) = (random.usize(4..=5), count.max(4) + random.usize(..4) / 3, random.u8(..4) == 0);
        agree(
            seed,
            &format!(
                "[vars]\nx = {{ index = '1..5', domain = '0..{most}' }}\ny = {{ domain = '0..1', aux = {aux} }}\n[constraints]\n\
             labels = 'all_different(x[1..{apart}])'\n\
             edges = 'all_different(abs(x[a] - x[b] + (y if a == {} else 0)) for a, b in {edges:?})'",
                random.u8(..6)
            ),
        );
    }
}

#[test]
fn booleans_that_follow_each_other() {
    for seed in seeds(40) {
        let mut random = Rng::with_seed(seed);
        let mut rules = Vec::new();
        for _ in 0..7 {
            let cells = random.choose_multiple(1..=12, 4);
            let (a, b) = (cells[0], cells[1]);
            rules.push(match random.u8(..6) {
                0 | 1 => format!("on[{a}] == on[{b}]"),
                2 => format!("on[{a}] != on[{b}]"),
                3 => format!("not (on[{a}] and on[{b}])"),
                _ => format!("count(on[i] for i in {cells:?}) {}", random.choice(["== 1", "<= 1", "== 2"]).unwrap()),
            });
        }
        agree(seed, &format!("[vars]\non = {{ index = '1..12', domain = 'bool' }}\n[constraints]\nrules = {rules:?}"));
    }
}

#[test]
fn sums_of_powers() {
    for seed in seeds(15) {
        let mut random = Rng::with_seed(seed);
        let (least, power) = (random.i64(-40..2), random.u8(2..=3));
        let slack = random.i64(0..3);
        agree(
            seed,
            &format!(
                "[vars]\nx = {{ index = '1..3', domain = '{least}..{}' }}\n[constraints]\nrules = [\
             'x[1] ** {power} + x[2] ** 2 - x[3] ** {power} in 0..{slack}', 'all_different(v ** {power} + i for i, v in enumerate(x)) or {}']",
                least + 66,
                random.bool()
            ),
        );
    }
}

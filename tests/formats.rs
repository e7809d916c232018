//! Problems in the formats of other programs: DIMACS, and Knuth's exact covers.

use std::collections::BTreeSet;
use std::sync::Arc;

use bezzel::model::Source;
use bezzel::{Error, Problem, Sat, Solver, Stop};
use fastrand::Rng;
use itertools::Itertools;
use serde_json::json;

use crate::support::{Scratch, seeds};

/// Only the options 2, 4 and 5 together are a solution.
const COVER: &str = "| a comment\nA B 2:3|C | X Y\nA B X:r Y:r\nA C X:g Y:g\nC X:r\nB X:g\n\nC Y:g\n";
const FORMULA: &str = "c t pmc\np cnf 4 3\nc p show 1 0\n1 -3 0\n2 3\n  -1 0 4 0\nc p show 3 0\n";

fn problem(name: &str, text: &str) -> Problem {
    Problem::from_source(Source::new(name, text)).unwrap()
}

/// Asserts that both engines list and count just these values of an array.
fn assert_solutions(solver: &Solver, array: &str, expected: &BTreeSet<Vec<bool>>, text: &str) {
    for solver in [solver.clone(), solver.with_engine(Arc::new(Sat::default()))] {
        let found = solver.solutions().map(|solution| solution.unwrap().value::<Vec<bool>>(array).unwrap());
        assert_eq!(found.sorted().collect_vec(), expected.iter().cloned().collect_vec(), "{text}");
        assert_eq!(solver.count().unwrap(), expected.len().into(), "{text}");
    }
}

fn assignments(size: usize) -> impl Iterator<Item = Vec<bool>> {
    (0..1u32 << size).map(move |bits| (0..size).map(|place| bits >> place & 1 == 1).collect())
}

#[test]
fn random_formulas_have_the_models_of_brute_force() {
    for seed in seeds(200) {
        let random = &mut Rng::with_seed(seed);
        let size = random.usize(1..8);
        let literal = |random: &mut Rng| (random.usize(..size), random.bool());
        let clause = |random: &mut Rng| {
            let length = if random.u8(..40) == 0 { 0 } else { random.usize(1..5) };
            (0..length).map(|_| literal(random)).collect_vec()
        };
        let clauses = (0..random.usize(..12)).map(|_| clause(random)).collect_vec();
        let is_projected = random.bool();
        let shown = (0..size).filter(|_| !is_projected || random.bool()).collect_vec();

        let mut text = format!("p cnf {size} {}\n", clauses.len());
        for clause in &clauses {
            text.extend(clause.iter().map(|&(var, sign)| format!("{}{} ", if sign { "" } else { "-" }, var + 1)));
            text += ["0\n", "0 ", "\n0\r\n"][random.usize(..3)];
        }
        if is_projected {
            text += &format!("\nc p show {} 0", shown.iter().rev().map(|var| var + 1).join(" "));
        }
        let holds = |x: &Vec<bool>| clauses.iter().all(|clause| clause.iter().any(|&(var, sign)| x[var] == sign));
        let models = assignments(size).filter(holds).map(|x| shown.iter().map(|&var| x[var]).collect()).collect();
        assert_solutions(&Solver::new(&problem("f.cnf", &text)).unwrap(), "x", &models, &text);
    }
}

#[test]
fn random_covers_have_the_solutions_of_brute_force_and_keep_their_count_when_exported() {
    for seed in seeds(300) {
        let random = &mut Rng::with_seed(seed);
        let bound = |random: &mut Rng| match random.usize(..8) {
            least @ 0..3 => (least, random.usize(least.max(1)..4)),
            _ => (1, 1),
        };
        let bounds = (0..random.usize(1..4)).map(|_| bound(random)).collect_vec();
        let (primary, items) = (bounds.len(), bounds.len() + random.usize(..3));
        // For each item, whether the option has it, and in which colour; 0 is none.
        let option = |random: &mut Rng| {
            let sure = random.usize(..items);
            let entry =
                |item| (item == sure || random.u8(..3) == 0).then(|| if item < primary { 0 } else { random.u8(..3) });
            (0..items).map(entry).collect_vec()
        };
        let options = (0..random.usize(..10)).map(|_| option(random)).collect_vec();

        let mut text =
            bounds.iter().enumerate().map(|(item, (least, most))| format!("{least}:{most}|i{item} ")).join("");
        text += &format!("| {}\n", (primary..items).map(|item| format!("i{item}")).join(" "));
        for option in &options {
            let word = |item: usize| option[item].map(|colour| format!("i{item}{}", ["", ":a", ":b"][colour as usize]));
            text += &format!("{}\n", (0..items).filter_map(word).join(" "));
        }
        let is_solution = |chosen: &Vec<bool>| {
            let chosen = options.iter().zip(chosen).filter(|pair| *pair.1).map(|pair| pair.0).collect_vec();
            let uses = |item: usize| chosen.iter().filter_map(|option| option[item]).collect_vec();
            chosen.iter().all(|option| option[..primary].iter().any(Option::is_some))
                && (0..primary).all(|item| (bounds[item].0..=bounds[item].1).contains(&uses(item).len()))
                && (primary..items).map(uses).all(|uses| uses.len() < 2 || (uses[0] > 0 && uses.iter().all_equal()))
        };
        let solutions = assignments(options.len()).filter(is_solution).collect();
        let solver = Solver::new(&problem("c.dlx", &text)).unwrap();
        assert_solutions(&solver, "option", &solutions, &text);

        let mut exported = Vec::new();
        solver.export_dlx("", &mut exported).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let again = Solver::new(&problem("e.dlx", std::str::from_utf8(&exported).unwrap())).unwrap();
        assert_eq!(again.count().unwrap(), solutions.len().into(), "{text}");
    }
}

#[test]
fn an_item_may_have_too_many_colours_to_state_by_pairs() {
    // `A` and `B` agree on one of 400 colours, or one of them takes the item and the other leaves it.
    let options = (0..400).map(|colour| format!("A X:{colour}\nB X:{colour}\n")).join("");
    let solver = Solver::new(&problem("c.dlx", &format!("A B | X\n{options}A X\nB\n"))).unwrap();
    assert_eq!(solver.count().unwrap(), (400 + 401u32).into());
}

#[test]
fn a_solution_is_shown_in_the_terms_of_its_format() {
    let scratch = Scratch::with("c.dlx", COVER);
    let ran = scratch.bezzel("solve c.dlx --unique").ok();
    let lines = ran.out.lines().take(3).map(|line| line.split_whitespace().join(" ")).collect_vec();
    assert_eq!(lines, ["A C X:g Y:g", "B X:g", "C Y:g"]);
    let ran = scratch.bezzel("solve c.dlx --json").ok();
    assert_eq!(ran.solutions(), [json!({ "option": [false, true, false, true, true] })]);
    scratch.write("f.cnf", FORMULA);
    scratch.bezzel("solve f.cnf --where 'x[1] and not x[3]'").ok().prints("1 -3\n");
}

#[test]
fn every_command_takes_both_formats() {
    let scratch = Scratch::with("c.dlx", COVER);
    scratch.write("f.CNF", FORMULA);
    for (file, count) in [("c.dlx", 1), ("f.CNF", 3)] {
        assert_eq!(scratch.bezzel(&format!("count {file} --json")).ok().counts(), [count]);
        scratch.write("answers.json", scratch.bezzel(&format!("solve {file} --all --json")).ok().out);
        scratch.bezzel(&format!("check {file} --solution answers.json")).ok().prints("valid");
        scratch.bezzel(&format!("compare {file} --proof proof")).ok().prints("agree");
        scratch.bezzel(&format!("solve {file} --picture p.svg")).ok();
        scratch.bezzel(&format!("trace {file} --html t.html")).ok();
        scratch.bezzel(&format!("export {file} -o e.cnf")).ok();
        assert_eq!(scratch.bezzel("count e.cnf --json").ok().counts(), [count]);
        scratch.bezzel(&format!("count {file} -p shown=[1]")).exits(2).warns("no param");
    }
    scratch.bezzel("explain f.CNF --where 'x[3] and not x[1]'").ok().prints("clause (f.CNF:4)\n  1 -3 0");
    scratch.bezzel("explain c.dlx --where 'option[1] and option[3]'").ok().prints(" (c.dlx:2)").prints("\nitem ");
}

#[test]
fn a_plain_cover_reaches_the_kernel() {
    let queen = |(r, c): (i32, i32)| format!("r{r} c{c} a{} b{}\n", r + c, r - c + 7);
    let names = |letter: char, count: i32| (0..count).map(|number| format!("{letter}{number} ")).join("");
    let items = format!("{}{}| {}{}\n", names('r', 8), names('c', 8), names('a', 15), names('b', 15));
    let scratch = Scratch::with("q.dlx", items + &(0..8).cartesian_product(0..8).map(queen).join(""));
    let result = scratch.bezzel("count q.dlx --json").ok().result();
    assert_eq!((&result["count"], &result["method"]), (&json!("92"), &json!("kernel")));
}

#[test]
fn the_dialects_of_dimacs_are_read() {
    for (text, count) in [
        ("c SATLIB\np cnf 3  2 \n 1 -3 0\n2 3 -1 0\n%\n0\n\n", 5u32),
        ("p cnf 3 2\n1 -3 0\n2 3 -1 0\n%\n0\nc p show 1 0\n", 2),
        ("p cnf 4 3\n1 3 -4 0\n4 0 2\n-3", 4),
        ("p cnf 0 0", 1),
        ("p cnf 2 1\n0\n", 0),
        ("c p show 0\np cnf 2 1\n1 2 0", 1),
        ("c t pmc\np cnf 3 1 1\nc p show 1\n1 2 0", 2),
        ("c ind 1 0\np cnf 3 1\n1 2 0", 2),
        ("c indeed a comment\np cnf 3 1\n1 2 0", 6),
    ] {
        assert_eq!(Solver::new(&problem("f.cnf", text)).unwrap().count().unwrap(), count.into(), "{text}");
    }
}

#[test]
fn a_fault_has_a_cause_and_a_place() {
    for (name, text, expected) in [
        ("f.cnf", "", "1:1: there is no line `p cnf"),
        ("f.cnf", "c\n1 2 0", "2:1: expected `p cnf"),
        ("f.cnf", "p cnf 2 1\n1 -3 0", "2:3: there is no variable 3"),
        ("f.cnf", "p cnf 2 1\n1 2.0 0", "2:3: expected a literal"),
        ("f.cnf", "p cnf 2 2\n1 2 0", "1:1: this line promises 2 clauses, but the file has 1"),
        ("f.cnf", "p cnf 2 1\n1 0\n%\n2 0", "4:1: this stands after the `%`"),
        ("f.cnf", "p cnf 2 0\np cnf 2 0", "2:1: this is a second"),
        ("f.cnf", "p cnf 99999999999 0", "1:7: too many variables"),
        ("f.cnf", "c p show 3 0\np cnf 2 0", "1:10: there is no variable 3"),
        ("f.cnf", "c p show -1 0\np cnf 2 0", "1:10: a projection lists variables"),
        ("f.cnf", "p cnf 2 0\nc p weight 1 0.4 0", "2:1: bezzel counts every model as 1"),
        ("f.cnf", "c t wmc\np cnf 2 0", "1:1: bezzel counts every model as 1"),
        ("f.cnf", "p cnf 2 0\nw 1 0.4", "2:1: bezzel counts every model as 1"),
        ("f.cnf", "p cnf 2 1\nx1 2 0", "2:1: this is an XOR clause"),
        ("c.dlx", "| only a comment", "1:1: there is no line that names the items"),
        ("c.dlx", "A B A", "1:5: the item `A` is named twice"),
        ("c.dlx", "A | B | C", "1:7: the line of items has a second `|`"),
        ("c.dlx", "A | 2|B", "1:5: a secondary item cannot"),
        ("c.dlx", "3:2|A", "1:1: the lower bound"),
        ("c.dlx", "A 2:B", "1:3: an item needs a name"),
        ("c.dlx", "A B| C", "1:3: expected a multiplicity"),
        ("c.dlx", "A\nA B", "2:3: there is no item `B`"),
        ("c.dlx", "A\nA A", "2:3: `A` stands twice"),
        ("c.dlx", "A\nA:r", "2:1: `A` is primary"),
        ("c.dlx", "A | X\nA X:", "2:3: `X` needs a colour"),
        ("c.dlx", "A\nA |5", "2:3: an option cannot have a cost"),
    ] {
        let error = problem(name, text).ground(&Stop::default()).unwrap_err().to_string();
        assert!(error.starts_with(&format!("{name}:{expected}")), "{text}: {error}");
    }
}

/// Spoils a file at random. It must then load and have one count on both engines, or have a fault with a place in it.
fn fuzz(name: &str, original: &str) {
    let pieces =
        ["0", "1", "-", " ", "\n", "\r", "|", ":", "%", "c", "p", "A", "X", "é", "\u{a0}", "99999999999999999999"];
    let mut loaded = BTreeSet::new();
    for seed in seeds(1500) {
        let (random, mut text) = (&mut Rng::with_seed(seed), original.chars().collect_vec());
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..=text.len());
            let end = text.len().min(start + random.usize(..3));
            text.splice(start..end, pieces[random.usize(..pieces.len())].chars().take(random.usize(..30)));
        }
        let text = String::from_iter(text);
        let solver = Solver::new(&problem(name, &text));
        loaded.insert(solver.is_ok());
        match solver {
            Ok(solver) if solver.instance().domains().len() > 12 => {}
            Ok(solver) => assert_eq!(solver.count(), solver.with_engine(Arc::new(Sat::default())).count(), "{text}"),
            Err(Error::Invalid(fault)) => {
                let place = fault.place.unwrap_or_else(|| panic!("no place: {text}"));
                assert!(place.source.text() == text && text.get(place.span).is_some(), "{text}");
            }
            Err(error) => panic!("{error}: {text}"),
        }
    }
    assert_eq!(loaded.len(), 2, "some files load and some do not");
}

#[test]
fn mutated_formulas() {
    fuzz("f.cnf", FORMULA);
}

#[test]
fn mutated_covers() {
    fuzz("c.dlx", COVER);
}

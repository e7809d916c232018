//! Reads generated puzzles back as they are drawn, and counts the solutions that fit.

use std::iter::zip;

use itertools::Itertools;

use crate::pictures::texts;
use crate::support::{Scratch, bezzel};

/// The words of each line under a caption, up to the next blank line.
fn figure(out: &str, caption: &str) -> Vec<Vec<String>> {
    let lines = out.lines().skip_while(|line| *line != caption).skip(1).take_while(|line| !line.is_empty());
    lines.map(|line| line.split_whitespace().map(str::to_owned).collect()).collect()
}

/// The cells of a figure that has one panel, without its name and the lines around them.
fn cells(lines: &[Vec<String>]) -> Vec<String> {
    let is_cell = |word: &&String| !word.ends_with(':') && !word.contains(|c| ('─'..='╿').contains(&c));
    lines.iter().flatten().filter(is_cell).cloned().collect()
}

/// Asserts for some seeds that just one drawing of a solution has all that the puzzle's drawing has.
#[track_caller]
fn assert_unique_as_drawn(scratch: &Scratch, problem: &str, array: &str) {
    let listing = scratch.bezzel(&format!("solve {problem} --all --json")).ok().lines("solution");
    let drawings = listing.iter().map(|line| {
        let panel = line["show"].as_object().unwrap().values().exactly_one().ok().unwrap().to_string();
        panel.replace(['[', ']', '"'], "").split(',').map(str::to_owned).collect_vec()
    });
    let drawings = drawings.collect_vec();
    for seed in 0..4 {
        let command = format!("generate {problem} --clues {array} --seed {seed}");
        let out = scratch.bezzel(&command).ok().out;
        let puzzle = cells(&figure(&out, "puzzle:"));
        assert_eq!(puzzle.len(), drawings[0].len(), "{command}\n{out}");
        let fits = |drawing: &&Vec<String>| zip(&puzzle, *drawing).all(|(a, b)| a == b || a == "." || a == "?");
        assert_eq!(
            drawings.iter().filter(fits).collect_vec(),
            [&cells(&figure(&out, "solution:"))],
            "{command}\n{out}"
        );
        let hidden = scratch.bezzel(&format!("{command} --hide-solution")).ok().out;
        assert_eq!(figure(&hidden, "puzzle:"), figure(&out, "puzzle:"));
    }
}

#[test]
fn bundled_puzzles_are_unique_as_they_are_drawn() {
    for (problem, array) in [
        ("queens -p n=6", "q"),
        ("kings -p n=3", "king"),
        ("costas-array -p n=5", "dot"),
        ("langford -p n=7", "first"),
        ("sudoku -p box=2 -p puzzle=", "cell"),
        ("latin-squares -p n=3", "cell"),
    ] {
        assert_unique_as_drawn(&Scratch::new(), problem, array);
    }
}

#[test]
fn a_clue_that_would_be_drawn_as_a_blank_is_not_relied_on() {
    let square = "[constraints]\nc = 'all_different(x[i]) and all_different(x[.., i]) for i in 1..3'";
    for (domain, show) in [
        ("'0..2'", r#"g = "[['.' if v == 0 else v for v in row] for row in x]""#),
        ("'0..2'", r#"g = "[[['.', 'a', 'b'][v + 1] for v in row] for row in x]""#),
        ("['.', 'a', 'b']", ""),
    ] {
        let text = format!("[vars]\nx = {{ index = '1..3, 1..3', domain = {domain} }}\n{square}\n[show]\n{show}");
        let scratch = Scratch::with("p.toml", text);
        assert_unique_as_drawn(&scratch, "p.toml", "x");
        let clues = scratch.bezzel("generate p.toml --clues x --json --picture p.svg --hide-solution").ok().result();
        assert_eq!(texts(&scratch, "p.svg").len(), 9 - clues["clues"].to_string().matches("null").count());
    }
}

#[test]
fn clues_that_the_drawing_cannot_tell_are_listed_beside_it() {
    for show in ["[v % 2 for v in x]", "[x[1] + x[2] > 9]", "['.' for v in x]", "[min(v, 1) for v in x]"] {
        let text = format!("[vars]\nx = {{ index = '1..2', domain = '1..4' }}\n[show]\ng = \"{show}\"");
        let scratch = Scratch::with("p.toml", text);
        let command = "generate p.toml --clues x --hide-solution --picture p.svg";
        let clues = scratch.bezzel(&format!("{command} --json")).ok().result()["clues"].take();
        let listed = ["given x".to_owned(), clues[0].to_string(), clues[1].to_string()];
        assert!(texts(&scratch, "p.svg").ends_with(&listed), "{show}");
        scratch.bezzel(command).ok().prints(&format!("given x: {} {}\n", clues[0], clues[1]));
    }
    let scratch = Scratch::with("p.toml", "[vars]\nx = ['.', ' ']");
    let out = scratch.bezzel("generate p.toml --clues x").ok().out;
    assert!(out.contains("given x: '.'") || out.contains("given x: ' '"), "{out}");
}

#[test]
fn a_wall_whose_number_is_withheld_stays_a_wall() {
    for floor in ["'○' if bulb[i] else '.'", "'○' if bulb[i] else '-'", "bulb[i]", "0 + bulb[i]"] {
        let text = format!(
            r#"[define]
            "floor(i)" = "{floor}"
            [vars]
            bulb = {{ index = "1..2", domain = "bool" }}
            num = {{ index = "1..2", domain = "0..1" }}
            [constraints]
            c = ["num[i] == bulb[i] for i in 1..2", "count(bulb) == 1"]
            [show]
            g = "[[num[1], floor(1)], [floor(2), num[2]]]""#
        );
        let scratch = Scratch::with("p.toml", text);
        let out = scratch.bezzel("generate p.toml --clues num --hide-solution --picture p.svg").ok().out;
        let [first, a, b, second] = &cells(&figure(&out, "puzzle:"))[..] else { panic!("{out}") };
        assert!(a == "." && b == "." && (first == "?") != (second == "?") && first != "." && second != ".", "{out}");
        assert_eq!(texts(&scratch, "p.svg"), [first.clone(), second.clone()]);
        assert_unique_as_drawn(&scratch, "p.toml", "num");
    }
}

#[test]
fn a_wall_that_the_array_itself_places_stays_a_wall_too() {
    let text = r#"[vars]
        bulb = { index = "1..4", domain = "bool" }
        num = { index = "1..4", domain = "-1..1" }
        [constraints]
        walls = "(num[i] >= 0) == (i % 2 == 1) for i in 1..4"
        bulbs = ["num[i] == bulb[i + 1] and not bulb[i] for i in [1, 3]", "count(bulb) == 1"]
        [show]
        g = "[[num[i] if num[i] >= 0 else 'o' if bulb[i] else '.' for i in 1..4]]""#;
    let scratch = Scratch::with("p.toml", text);
    let puzzle = cells(&figure(&scratch.bezzel("generate p.toml --clues num").ok().out, "puzzle:"));
    assert_eq!(puzzle.iter().map(|cell| cell == ".").collect_vec(), [false, true, false, true]);
    assert_unique_as_drawn(&scratch, "p.toml", "num");
}

#[test]
fn the_numbers_under_a_shading_stay_in_the_puzzle() {
    let out = bezzel("generate hitori --clues shaded --hide-solution").ok().out;
    assert_eq!(figure(&out, "puzzle:")[0], ["3", "6", "5", "2", "4", "4"]);
    let scratch = Scratch::with("grid.txt", "1 2 3\n2 3 1\n3 1 2\n");
    // A cell that shows its number may yet be shaded, so only the shaded ones tell.
    let problem = "hitori -p puzzle=@grid.txt";
    let puzzle = cells(&figure(&scratch.bezzel(&format!("generate {problem} --clues shaded")).ok().out, "puzzle:"));
    assert!(zip(&puzzle, "123231312".chars()).all(|(cell, number)| cell == "#" || *cell == number.to_string()));
    let shaded = puzzle.iter().positions(|cell| cell == "#");
    let mut rules = shaded.map(|place| format!("--where 'shaded[{}, {}]'", place / 3 + 1, place % 3 + 1));
    assert_eq!(scratch.bezzel(&format!("count {problem} {} --json", rules.join(" "))).ok().counts(), [1]);
}

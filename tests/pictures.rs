//! `--picture`, and what people see in the terminal.

use crate::support::{Scratch, bezzel, root};

pub const HOSTILE: &str = r#"
name = "</script><b>&\"\u001b[2J"
about = "<!--<script>\u0007"
[vars]
"x" = { index = ["</title><i>", "\u001b]0;x\u0007"], domain = ["</script><b>&\"", "\u009b31m"] }
[constraints]
"<img src=x>\u001b[1m" = "all_different(x)"
"#;

/// The texts that an SVG file draws. It must be well formed.
pub fn texts(scratch: &Scratch, name: &str) -> Vec<String> {
    let svg = std::fs::read_to_string(scratch.path(name)).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    document.descendants().filter(|node| node.has_tag_name("text")).map(|node| node.text().unwrap().into()).collect()
}

fn occurrences(texts: &[String], text: &str) -> usize {
    texts.iter().filter(|other| *other == text).count()
}

#[test]
fn every_bundled_problem_can_be_drawn() {
    let scratch = Scratch::new();
    for entry in std::fs::read_dir(root().join("problems")).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned();
        scratch.bezzel(&format!("solve {name} --picture {name}.svg")).ok();
        texts(&scratch, &format!("{name}.svg"));
    }
}

#[test]
fn several_solutions_make_a_numbered_sheet() {
    let scratch = Scratch::new();
    scratch.bezzel("solve queens -p n=6 --all --json --picture sheet.svg").ok();
    let texts = texts(&scratch, "sheet.svg");
    assert_eq!(occurrences(&texts, "♛"), 4 * 6);
    assert_eq!(["1", "4", "5"].map(|caption| occurrences(&texts, caption)), [1, 1, 0]);
}

#[test]
fn a_full_sheet_says_so_and_the_listing_goes_on() {
    let scratch = Scratch::with("p.toml", "[vars]\nx = '1..1200'");
    scratch.bezzel("solve p.toml --all --picture p.svg").ok().prints("1200 solutions").warns("first 1000");
    assert_eq!(texts(&scratch, "p.svg").iter().filter(|text| text.starts_with("x: ")).count(), 1000);
}

#[test]
fn without_a_solution_there_is_no_picture() {
    let scratch = Scratch::new();
    scratch.bezzel("solve queens -p n=3 --picture none.svg").ok().warns("no picture");
    assert!(!scratch.path("none.svg").exists());
}

#[test]
fn a_picture_that_cannot_be_written_is_refused_before_the_work() {
    let scratch = Scratch::new();
    scratch.bezzel("solve queens --picture board.png").exits(2).warns(".svg");
    scratch.bezzel("solve queens --picture nowhere/board.svg").exits(2).warns("no folder");
    scratch.bezzel("solve queens -p n=4..6 --picture board.svg").exits(2).warns("single run");
}

#[test]
fn langford_shows_its_row_under_the_arcs() {
    let out = bezzel("solve langford -p n=3 --all").ok().out;
    assert!(out.lines().any(|line| line == "3 1 2 1 3 2") && out.contains('┐'), "{out}");
}

#[test]
fn users_text_stays_text() {
    let scratch = Scratch::with("p.toml", HOSTILE);
    let out = scratch.bezzel("solve p.toml --all --picture p.svg").ok().out;
    assert!(!out.contains(|c: char| c.is_control() && c != '\n'), "{out:?}");
    assert_eq!(occurrences(&texts(&scratch, "p.svg"), "</script><b>&\""), 2);
}

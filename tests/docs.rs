//! Runs the examples in the README and in `docs/`.
//!
//! A fenced block whose first line is a comment with a file name is saved under that name. In a `console` block, each
//! `$ bezzel` line is run, and the lines under it must be its stdout and then its stderr, up to spacing and times.
//! `...` stands for any text.

use std::fs;

use itertools::Itertools;

use crate::support::{Scratch, root};

/// The words of a text, without those that give a time.
fn normalised(text: &str) -> String {
    let is_number = |word: &str| word.parse::<f64>().is_ok();
    let is_unit = |word: &str| ["µs", "us", "ms", "s"].contains(&word.trim_end_matches([',', ')', ';', '.']));
    let words = text.split_whitespace().map(str::to_owned);
    words
        .coalesce(
            |a, b| if is_number(a.trim_start_matches('(')) && is_unit(&b) { Ok("TIME".into()) } else { Err((a, b)) },
        )
        .join(" ")
}

fn fits(expected: &str, output: &str) -> bool {
    let (expected, output) = (normalised(expected), normalised(output));
    let parts = expected.split("...").map(str::trim).collect_vec();
    let [first, middle @ .., last] = &parts[..] else { return expected == output };
    let rest = middle.iter().try_fold(output.strip_prefix(first), |rest, part| Some(Some(rest?.split_once(part)?.1)));
    rest.flatten().is_some_and(|rest| rest.ends_with(last))
}

#[test]
fn the_examples_in_the_docs_print_what_the_docs_say() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let (mut commands, mut failures) = (0, Vec::new());
    for page in pages.chain([root().join("README.md")]) {
        let (scratch, text) = (Scratch::new(), fs::read_to_string(&page).unwrap().replace("\r\n", "\n"));
        for (language, body) in text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            let name = body.lines().next().and_then(|line| line.strip_prefix("# ").or(line.strip_prefix("% ")));
            if let Some(name) = name.filter(|name| name.contains('.') && !name.contains(' ')) {
                scratch.write(name, body);
            }
            for example in format!("\n{body}").split("\n$ bezzel ").skip(1).filter(|_| language == "console") {
                let (arguments, expected) = example.split_once('\n').unwrap_or((example, ""));
                let ran = scratch.bezzel(arguments);
                let output = ran.out + &ran.err;
                commands += 1;
                if !fits(expected, &output) || (ran.code == Some(2)) != expected.contains("error") {
                    failures.push(format!("{}: $ bezzel {arguments}\n{output}", page.display()));
                }
            }
        }
    }
    assert!(failures.is_empty() && commands > 10, "{}", failures.join("\n"));
}

#[test]
fn links_between_the_pages_lead_somewhere() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.filter(|path| path.is_file()).chain([root().join("README.md")]) {
        let Ok(text) = fs::read_to_string(&page) else { continue };
        let prose = text.split('`').step_by(2).join("");
        for link in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(link.starts_with("http") || page.with_file_name(link).exists(), "{}: {link}", page.display());
        }
    }
}

//! Whatever is drawn on a dark cell can be seen.

use crate::support::{Ran, Scratch};

fn brightness(colour: &str) -> f64 {
    let channel = |at: usize| f64::from(u8::from_str_radix(&colour[at..at + 2], 16).unwrap()) / 255.0;
    [(1, 0.2126), (3, 0.7152), (5, 0.0722)].iter().map(|&(at, weight)| weight * channel(at).powf(2.2)).sum::<f64>()
        + 0.05
}

fn problem(style: &str, extra: &str) -> Scratch {
    let show = r#"value = "[['#', '.', '3\\4'], ['#', x, '#']]"
        notes = "[[3, 4, 5], ['a note that runs on', 7, 8]]""#;
    Scratch::with("p.toml", format!("[vars]\nx = '1..1'\n[show.g]\nstyle = '{style}'\n{show}\n{extra}"))
}

#[test]
fn every_text_of_a_picture_stands_out_from_what_is_under_it() {
    for style in ["grid", "chess", "tiles", "path"] {
        for extra in ["", "regions = '[[[1, 1, 2], [3, 3, 2]], [[1, 2, 3], [4, 5, 6]]]'"] {
            let scratch = problem(style, extra);
            scratch.bezzel("solve p.toml --picture p.svg").ok();
            let svg = std::fs::read_to_string(scratch.path("p.svg")).unwrap();
            let document = roxmltree::Document::parse(&svg).unwrap();
            for text in document.descendants().filter(|node| node.has_tag_name("text")) {
                let number = |node: roxmltree::Node, name| node.attribute(name).map_or(0.0, |n| n.parse().unwrap());
                let (x, y): (f64, f64) = (number(text, "x"), number(text, "y") - 2.0);
                let covers = |rect: &roxmltree::Node| {
                    let spans = |at: f64, from, size| (0.0..number(*rect, size)).contains(&(at - number(*rect, from)));
                    rect.attribute("fill") != Some("none") && spans(x, "x", "width") && spans(y, "y", "height")
                };
                let ground = text.prev_siblings().filter(|node| node.has_tag_name("rect")).find(covers);
                let [ink, ground] =
                    [Some(text), ground].map(|node| node.map_or("#ffffff", |node| node.attribute("fill").unwrap()));
                let ratio = brightness(ink) / brightness(ground);
                assert!(ratio.max(1.0 / ratio) > 4.5, "{style} {extra}: {:?} is {ink} on {ground}", text.text());
            }
        }
    }
}

#[test]
fn in_a_terminal_the_notes_stand_on_a_line_of_their_own() {
    let mut command = problem("grid", "").command("solve p.toml");
    let out = Ran::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).ok().prints("█").out;
    let line = out.lines().find(|line| line.contains("a note that runs on")).unwrap();
    assert!(!line.contains('█') && !line.contains(";48;"), "{line:?}");
}

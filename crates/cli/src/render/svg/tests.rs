use bezzel_model::{Data, Panel, Style};

use super::{Artist, Sheet};
use crate::render::samples::{panel, random_panel};

const HOSTILE: &str = "</script><b>&\"";

fn sheet(panels: &[Panel], other: &[Panel], copies: usize) -> String {
    let drawing = Artist::default().draw(panels, other).unwrap();
    Sheet { title: HOSTILE.into(), about: HOSTILE.into(), figures: vec![(HOSTILE.into(), drawing); copies] }.to_string()
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    document.descendants().filter(|node| node.has_tag_name("text")).map(|node| node.text().unwrap().into()).collect()
}

#[test]
fn letters_become_chessmen_only_if_all_of_them_can() {
    assert_eq!(texts(&sheet(&[panel(Style::Chess, r#"[["Q", "."], [".", "N"]]"#)], &[], 1)), ["♛", "♞"]);
    assert_eq!(texts(&sheet(&[panel(Style::Chess, r#"[["B", "W"]]"#)], &[], 1)), ["B", "W"]);
}

#[test]
fn users_text_stays_text() {
    let value = Data::from(HOSTILE);
    let svg = sheet(&[Panel { name: HOSTILE.into(), value, ..panel(Style::Grid, "0") }], &[], 2);
    let line = format!("{HOSTILE}: {HOSTILE}");
    assert_eq!(texts(&svg), [HOSTILE, &line, HOSTILE, &line]);
}

#[test]
fn any_value_in_any_style_gives_well_formed_svg() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..2_000 {
        let (panels, other) = ([random_panel(&mut random), random_panel(&mut random)], [random_panel(&mut random)]);
        let svg = sheet(&panels, &other[..random.usize(..2)], random.usize(..3));
        let document = roxmltree::Document::parse(&svg).unwrap();
        for node in document.descendants().filter(roxmltree::Node::is_element) {
            assert!(["svg", "title", "desc", "g", "rect", "path", "text"].contains(&node.tag_name().name()));
            assert!(node.attributes().all(|a| !a.value().contains("NaN") && !a.value().contains("inf")), "{svg}");
        }
    }
}

#[test]
fn a_board_past_the_limit_is_refused() {
    let value = Data::List(vec![Data::List(vec![Data::Int(0); 1001]); 1000]);
    let refusal = Artist::default().draw(&[Panel { value, ..panel(Style::Grid, "0") }], &[]).unwrap_err();
    assert!(refusal.to_string().contains("1000 by 1001"));
}

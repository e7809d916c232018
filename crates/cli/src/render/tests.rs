//! The writers that patch the last solution's text, against writing afresh.

use bezzel_model::engine::Stop;
use bezzel_model::{Params, Problem, Source};

use super::{Json, Terminal};

#[test]
fn a_patched_text_is_the_text_written_afresh() {
    let board = "[['Q' if x[r] == c else '.' for c in 1..3] for r in 1..3]";
    let mut random = fastrand::Rng::with_seed(5);
    for show in [
        format!("a = {{ value = \"{board}\", style = 'chess' }}"),
        format!("a = {{ value = \"{board}\", style = 'arcs' }}"),
        format!("a = {{ value = \"{board}\", top = 'x' }}"),
        format!("a = \"{board}\"\nb = 'x'"),
        format!("a = \"[{board}, {board}]\""),
        format!("a = \"{board} + ['x', []]\""),
        "a = '[x, reverse(x)]'".into(),
        "a = { value = '[x, x]', style = 'path' }".into(),
        "a = '[[3 * v for v in x], [12 // (v - 1) for v in x]]'".into(),
        r#"a = "[[['a', '\"', 'é', 'bb'][v] for v in x], ['c']]""#.into(),
    ] {
        let text = format!("[vars]\nx = {{ index = '1..3', domain = '1..4' }}\n[show]\n{show}");
        let problem = Problem::parse(Source::new("test", &text)).unwrap();
        let instance = problem.ground(&Params::new(), &Stop::default()).unwrap();
        let (mut presenter, mut solution) = (instance.presenter(), [1; 3]);
        let (mut plain, mut coloured, mut json) = (Terminal::new(false), Terminal::new(true), Json::default());
        for _ in 0..200 {
            solution[random.usize(..3)] = random.i64(1..=4);
            let update = presenter.update(&solution).unwrap();
            let (mut patched, mut afresh) = (Vec::new(), Vec::new());
            for terminal in [&mut plain, &mut coloured] {
                terminal.write_next(&mut patched, &update);
                terminal.write(&mut afresh, update.panels);
            }
            json.write_next(&mut patched, &update);
            Json::write(&mut afresh, update.panels);
            assert_eq!(String::from_utf8(patched), String::from_utf8(afresh), "{show}");
        }
    }
}

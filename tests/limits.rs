//! Limits and signals end a run in any phase, and it then claims nothing that it has not shown.

use serde_json::{Value, json};

use crate::support::{Ran, Scratch, bezzel};

const HUGE_GROUNDING: &str =
    "[vars]\nx = '1..9'\n[constraints]\nc = 'x != i + j for i in 1..30000 for j in 1..30000 if i * j % 99991 == 99990'";
const PIGEONS: &str = "[vars]\nhome = { index = '1..24', domain = '1..23' }\n[constraints]\nc = 'home[a] != home[b] for a in 2..24 for b in 1..a - 1'";

#[track_caller]
fn cut_short(ran: Ran, code: i32, cause: &str) -> Value {
    let result = ran.exits(code).result();
    assert_eq!(
        (&result["complete"], &result["count"], &result["stopped_by"]),
        (&json!(false), &json!(null), &json!(cause))
    );
    assert!(result["status"] == "unknown" || result["status"] == "satisfiable", "{result}");
    result
}

#[test]
fn the_time_limit_ends_grounding_for_every_command() {
    let scratch = Scratch::with("p.toml", HUGE_GROUNDING);
    for command in ["solve", "count", "check"] {
        cut_short(scratch.bezzel(&format!("{command} p.toml --time-limit 50ms --json")), 3, "time_limit");
    }
    scratch.bezzel("compare p.toml --time-limit 50ms").exits(3).prints("inconclusive");
    scratch.write("p.toml", format!("{HUGE_GROUNDING}\n[[expect]]\nsatisfiable = true"));
    scratch.bezzel("test p.toml --time-limit 50ms").exits(3).prints("2 unfinished");
}

#[cfg(unix)]
#[test]
fn the_time_limit_ends_reading() {
    let mut command = crate::support::command("solve /dev/stdin --time-limit 50ms --json");
    let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let _open_pipe = child.stdin.take();
    cut_short(Ran::wait(child), 3, "time_limit");
}

#[test]
fn the_time_limit_ends_a_slow_fixpoint_unless_it_is_refuted() {
    let scratch =
        Scratch::with("p.toml", "[vars]\nx = '0..10**12'\ny = '0..10**12'\n[constraints]\nc = 'x < y and y < x'");
    let ran = scratch.bezzel("solve p.toml --time-limit 200ms --json");
    if ran.code == Some(0) {
        assert_eq!(ran.result()["status"], "unsatisfiable");
    } else {
        cut_short(ran, 3, "time_limit");
    }
}

#[test]
fn the_time_limit_ends_the_sat_solver() {
    let ran = Scratch::with("p.toml", PIGEONS).bezzel("solve p.toml --engine sat --time-limit 200ms --json");
    assert_eq!(cut_short(ran, 3, "time_limit")["status"], "unknown");
}

#[test]
fn a_count_cut_short_gives_a_lower_bound_at_most() {
    let result = cut_short(bezzel("count queens -p n=20 --time-limit 200ms --json"), 3, "time_limit");
    assert!(result["at_least"].as_str().is_none_or(|bound| bound.parse::<u64>().unwrap() < 39_029_188_884));
    assert!(bezzel("count queens -p n=20 --time-limit 50ms").exits(3).out.starts_with("incomplete"));
}

#[test]
fn the_time_limit_is_for_each_run() {
    let scratch = Scratch::with("sizes.txt", "24\n6\n");
    let results =
        scratch.bezzel("count queens --each n=@sizes.txt -j 1 --time-limit 1s --json").exits(3).lines("result");
    assert_eq!((&results[0]["count"], &results[1]["count"]), (&json!(null), &json!("4")));
}

#[test]
fn the_memory_limit_ends_a_run() {
    let scratch = Scratch::with(
        "p.toml",
        "[vars]\nx = { index = '1..3000', domain = '1..9' }\n[constraints]\nc = 'x[i] + x[j] != 5 for i in 1..3000 for j in 1..i'",
    );
    cut_short(scratch.bezzel("solve p.toml --memory-limit 30M --json"), 3, "memory_limit");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_that_the_system_refuses_ends_a_run_like_the_limit() {
    let scratch = Scratch::with("p.toml", "[params]\nn = 1\n[vars]\nx = '0..len([0] * n)'");
    scratch.write("sizes.txt", "3\n49000000\n");
    let script = format!(
        "ulimit -v 1000000; exec '{}' count p.toml --each n=@sizes.txt -j 1 --json",
        env!("CARGO_BIN_EXE_bezzel")
    );
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &script]).current_dir(scratch.path(""));
    let results = Ran::of(command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped()))
        .exits(3)
        .lines("result");
    assert_eq!((&results[0]["count"], &results[1]["stopped_by"]), (&json!("4"), &json!("memory_limit")));
}

#[test]
fn loops_past_a_limit_are_refused_before_they_run() {
    for rule in ["a != b for a in q for b in q", "len([(i, j) for i in 1..6000 for j in 1..6000]) > q[1]"] {
        let text = format!("[vars]\nq = {{ index = '1..11000', domain = '1..11000' }}\n[constraints]\nrule = '{rule}'");
        Scratch::with("p.toml", text)
            .bezzel("check p.toml --memory-limit 200M")
            .exits(2)
            .warns("the limit is 50,000,000");
    }
}

#[test]
fn stderr_stays_quiet_without_a_terminal_unless_progress_is_asked_for() {
    let run = |more: &str| {
        crate::support::command(&format!("count queens -p n=24 -j 1 --time-limit 1500ms {more}")).spawn().unwrap()
    };
    let [quiet, asked] = [run(""), run("--progress")].map(|child| Ran::wait(child).exits(3).err);
    assert_eq!(quiet, "stopped by the time limit\n");
    assert!(asked.lines().count() <= 2 && !asked.contains('\x1b'), "{asked}");
}

#[cfg(unix)]
mod signals {
    use std::io::{BufRead, BufReader, Read};

    use super::*;
    use crate::support::{command, signal};

    #[test]
    fn an_interrupted_minimisation_keeps_its_best_solution() {
        for name in ["INT", "TERM"] {
            let mut child = command("solve golomb-ruler -p n=16 --json").spawn().unwrap();
            let mut news = BufReader::new(child.stderr.take().unwrap()).lines();
            assert!(news.any(|line| line.unwrap().contains("best")));
            signal(&child, name);
            news.for_each(drop);
            let ran = Ran::wait(child);
            let solutions = ran.lines("solution");
            let result = cut_short(ran, 130, "interrupt");
            assert_eq!(result["status"], "satisfiable");
            assert_eq!(solutions.len(), 1);
            assert_eq!(solutions[0]["vars"]["mark"][15], result["objective"]);
        }
    }

    #[test]
    fn an_interrupt_ends_a_range_after_its_finished_rows() {
        let scratch = Scratch::with("sizes.txt", "4\n24\n24\n5\n");
        let mut child = scratch.command("count queens --each n=@sizes.txt -j 1 --json").spawn().unwrap();
        let mut out = BufReader::new(child.stdout.take().unwrap());
        let mut text = String::new();
        out.read_line(&mut text).unwrap();
        assert!(text.contains(r#""count":"2""#));
        signal(&child, "INT");
        out.read_to_string(&mut text).unwrap();
        Ran::wait(child).exits(130);
        assert_eq!(text.matches(r#""complete":true"#).count(), 1);
    }

    #[test]
    fn a_signal_ends_a_run_whose_output_nobody_reads() {
        let mut child = command("solve queens -p n=20 --all").spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        signal(&child, "TERM");
        assert_eq!(child.wait().unwrap().code(), Some(130));
    }
}

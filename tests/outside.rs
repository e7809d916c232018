//! Tests against other people's programs, which must be on the path: `cadical`, a SAT solver, and `rate`, a checker
//! of DRAT proofs. They run only when named: `cargo test --test outside`.

#[allow(dead_code, reason = "most helpers serve the main tests")]
mod support;

use std::process::Command;

use bezzel::{Stop, check_proof};

use crate::support::{Scratch, bezzel, without_last_clause};

/// Whether `rate` accepts the proof, and whether we do.
fn verdicts(scratch: &Scratch) -> (bool, bool) {
    let [formula, proof] = ["p/problem.cnf", "p/proof.drat"].map(|name| scratch.path(name));
    let output = Command::new("rate").args([&formula, &proof]).output().expect("`cargo install rate` provides it");
    let verdict =
        String::from_utf8_lossy(&output.stdout).lines().find_map(|line| line.strip_prefix("s ").map(str::to_owned));
    (verdict.expect("rate gives a verdict") == "VERIFIED", check_proof(&formula, &proof, &Stop::default()).is_ok())
}

#[test]
fn rate_accepts_the_proofs_and_rejects_them_without_the_last_clause() {
    let scratch = Scratch::new();
    for solver in ["", "--sat-solver cadical"] {
        let prove = |arguments: &str| scratch.bezzel(&format!("{arguments} --engine sat --proof p {solver}")).ok();
        for refuted in ["langford -p n=9", "langford -p n=1", "queens -p n=3"] {
            prove(&format!("solve {refuted}")).warns("there is no solution");
            assert_eq!(verdicts(&scratch), (true, true), "{refuted} {solver}");
        }
        for (arguments, claim) in
            [("count queens", "exactly 92 solutions"), ("solve golomb-ruler -p n=6", "optimum is 17")]
        {
            prove(arguments).warns(claim);
            assert_eq!(verdicts(&scratch), (true, true), "{arguments} {solver}");
            scratch.write("p/problem.cnf", without_last_clause(&scratch.path("p/problem.cnf")));
            assert_eq!(verdicts(&scratch), (false, false), "{arguments} {solver}");
        }
    }
}

#[test]
fn cadical_solves_lists_optimises_and_compares() {
    let run = |arguments: &str| bezzel(&format!("{arguments} --sat-solver cadical --json")).ok();
    assert_eq!(run("solve sudoku --engine sat").solutions(), bezzel("solve sudoku --json").solutions());
    assert_eq!(run("count queens -p n=1..8 --engine sat").counts(), [1, 0, 0, 2, 10, 4, 40, 92]);
    assert_eq!(run("solve langford --all --engine sat").solutions().len(), 52);
    assert_eq!(run("solve job-shop --engine sat").result()["objective"], 55);
    for problem in ["langford -p n=8", "golomb-ruler -p n=6 --all", "knights-tour -p h=5"] {
        assert_eq!(run(&format!("compare {problem}")).result()["verdict"], "agree");
    }
}

#[test]
fn cadical_reads_the_exported_formula() {
    let scratch = Scratch::new();
    for (n, code) in [(3, 20), (8, 10)] {
        scratch.bezzel(&format!("export queens -p n={n} --to dimacs -o queens.cnf")).ok();
        let output = Command::new("cadical").arg("--strict").arg(scratch.path("queens.cnf")).output().unwrap();
        assert_eq!(output.status.code(), Some(code));
    }
}

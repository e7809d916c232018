//! `--sat-solver` with programs that misbehave. `outside.rs` runs it with a real one.

use std::process::Command;

use crate::support::{Ran, Scratch};

/// Makes a shell script the program `name` in the folder.
pub fn install_script(scratch: &Scratch, name: &str, script: &str) {
    scratch.write("script", format!("#!/bin/sh\n{script}\n"));
    // A file that this process wrote may still be open in another test's child, and then cannot be run.
    assert!(Command::new("install").args([scratch.path("script"), scratch.path(name)]).status().unwrap().success());
}

/// Runs the binary with a shell script as its SAT solver.
fn with_solver(scratch: &Scratch, script: &str, arguments: &str) -> Ran {
    install_script(scratch, "solver", script);
    scratch.bezzel(&format!("{arguments} --sat-solver ./solver"))
}

#[test]
fn a_program_that_fails_gives_an_error_and_never_an_answer() {
    let scratch = Scratch::new();
    let faults = [
        ("kill -KILL $$", "signal"),
        ("echo s UNSATISFIABLE; echo out of memory >&2; exit 1", "out of memory"),
        ("echo hello", "neither `s SATISFIABLE` nor"),
        ("true", "neither `s SATISFIABLE` nor"),
        ("echo s UNKNOWN", "no clear answer"),
        ("echo s SATISFIABLE; echo s UNSATISFIABLE", "no clear answer"),
        ("echo s UNSATISFIABLE; exit 10", "contradicts"),
        ("echo s SATISFIABLE; exit 10", "does not satisfy"),
        ("echo s SATISFIABLE; echo v 1 2 3 0; exit 10", "does not satisfy"),
        ("echo s SATISFIABLE; echo v 1 two 0; exit 10", "no literal"),
        ("echo s SATISFIABLE; echo v 99999999999 0; exit 10", "no literal"),
    ];
    for (script, message) in faults {
        for command in [
            "solve queens --engine sat",
            "count queens --engine sat",
            "solve golomb-ruler --engine sat",
            "compare queens -p n=4",
        ] {
            let ran = with_solver(&scratch, script, command).exits(2).warns("./solver").warns(message);
            assert_eq!(ran.out, "", "{script}");
        }
    }
    scratch.bezzel("solve queens --engine sat --sat-solver ./absent").exits(2).warns("`./absent` could not be started");
    scratch.bezzel("solve queens --sat-solver ./absent").exits(2).warns("--engine sat");
}

#[test]
fn a_false_refutation_is_caught_by_compare_and_by_the_proof() {
    let (scratch, liar) = (Scratch::new(), "echo s UNSATISFIABLE; exit 20");
    with_solver(&scratch, liar, "compare queens -p n=4").exits(1).prints("missed by sat");
    with_solver(&scratch, liar, "solve queens --engine sat --proof p").exits(2).warns("proof does not hold");
    assert!(!scratch.path("p/proof.drat").exists());
}

#[test]
fn a_time_limit_ends_the_program_and_its_children() {
    let scratch = Scratch::new();
    // The child keeps a pipe open, so reading to its end returns only once the child has gone.
    assert!(Command::new("mkfifo").arg(scratch.path("pipe")).status().unwrap().success());
    let pipe = scratch.path("pipe");
    let reader = std::thread::spawn(|| std::fs::read_to_string(pipe).unwrap());
    with_solver(&scratch, "(sleep 20; echo survived) > pipe", "solve queens --engine sat --time-limit 500ms").exits(3);
    // If the limit came before the script started, this is what lets the reader open the pipe.
    drop(std::fs::File::options().read(true).write(true).open(scratch.path("pipe")));
    assert_eq!(reader.join().unwrap(), "");
}

//! A signal leaves nothing of a run behind.

use std::fs;

use super::{names, read, shell, wait_until};
use crate::sat_solvers::install_script;
use crate::support::{Ran, Scratch, signal};

#[test]
fn each_signal_ends_the_sat_solver_and_removes_its_file() {
    for name in ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "ALRM", "XCPU"] {
        let scratch = Scratch::new();
        fs::create_dir(scratch.path("tmp")).unwrap();
        install_script(&scratch, "solver", "echo $$ > pid; exec sleep 60");
        // The tests themselves may run under `nohup`, or as a background job, which ignores SIGQUIT.
        let reset = if cfg!(target_os = "linux") { "env --default-signal" } else { "" };
        let solve = format!("exec {reset} $BEZZEL solve queens --engine sat --sat-solver ./solver");
        let child = shell(&scratch, &solve).env("TMPDIR", scratch.path("tmp")).spawn().unwrap();
        wait_until(|| read(&scratch, "pid").ends_with('\n'));
        assert_eq!(names(&scratch, "tmp").len(), 1);
        signal(&child, name);
        Ran::wait(child).exits(130);
        assert_eq!(names(&scratch, "tmp"), [""; 0], "{name}");
        assert_ne!(Ran::of(&mut shell(&scratch, "kill -0 $(cat pid)")).code, Some(0), "{name}");
    }
}

#[test]
fn under_nohup_a_hangup_does_not_end_the_run() {
    let scratch = Scratch::new();
    // The pause gives a wrongly handled signal the time to stop the run.
    install_script(&scratch, "solver", "kill -HUP $PPID; sleep 0.3; echo s UNSATISFIABLE");
    let solve = "nohup $BEZZEL solve queens -p n=3 --engine sat --sat-solver ./solver";
    Ran::of(&mut shell(&scratch, solve)).ok().prints("no solution");
}

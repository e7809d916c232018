//! Output files, exit codes, signals and clusters.

#[cfg(unix)]
mod files;
#[cfg(unix)]
mod signals;
#[cfg(target_os = "linux")]
mod slurm;
mod verdicts;

#[cfg(unix)]
use crate::support::Scratch;

/// A shell that works in the folder, and has the binary in `$BEZZEL`.
#[cfg(unix)]
fn shell(scratch: &Scratch, script: &str) -> std::process::Command {
    use std::process::{Command, Stdio};
    let mut command = Command::new("sh");
    command.args(["-c", script]).current_dir(scratch.path("")).env("BEZZEL", env!("CARGO_BIN_EXE_bezzel"));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[cfg(unix)]
fn read(scratch: &Scratch, name: &str) -> String {
    std::fs::read_to_string(scratch.path(name)).unwrap_or_default()
}

/// The names in a folder, in order.
#[cfg(unix)]
fn names(scratch: &Scratch, folder: &str) -> Vec<String> {
    use itertools::Itertools;
    let entries = std::fs::read_dir(scratch.path(folder)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).sorted().collect()
}

#[cfg(unix)]
#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    for _ in 0..6000 {
        if condition() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("the condition never came true");
}

//! `scripts/slurm-count.sh`, with stand-ins for Slurm's commands. `tests/scripts/slurm.sh` runs it on a real Slurm.

use std::process::Command;

use super::{read, shell, wait_until};
use crate::sat_solvers::install_script;
use crate::support::{Ran, Scratch, root, signal};

/// A folder with an `sbatch` and an `scontrol` that only note how they were called.
fn cluster(job: &str) -> Scratch {
    let scratch = Scratch::new();
    install_script(&scratch, "sbatch", &format!("echo \"$*\" >> sbatch.log; echo '{job}'"));
    install_script(&scratch, "scontrol", "echo \"$*\" >> scontrol.log");
    scratch
}

fn script(scratch: &Scratch, arguments: &str) -> Command {
    let mut command = shell(scratch, &format!("PATH=$PWD:$PATH exec \"$SCRIPT\" {arguments}"));
    command.env("SCRIPT", root().join("scripts/slurm-count.sh")).env("SLURM_ARRAY_JOB_ID", "7");
    command
}

/// What the merge job is submitted with, after the script's own options.
fn merge_options(scratch: &Scratch) -> String {
    let log = read(scratch, "sbatch.log");
    let (_, options) = log.lines().last().unwrap().split_once("merge.log ").unwrap();
    options.split_once(root().to_str().unwrap()).unwrap().0.trim().to_owned()
}

#[test]
fn the_merge_job_gets_the_account_and_the_place_but_not_the_size() {
    let scratch = cluster("7");
    let spellings = [
        "-A lab -p long -M east -q low",
        "-Alab -plong -Meast",
        "--account=lab --partition=long --clusters=east --reservation=r --mail-type=END",
        "--account lab --partition long --clusters east --reservation r",
        "--part=long --res r",
    ];
    for shared in spellings {
        let arguments = format!("out 4 -c 8 --exclusive {shared} --mem=9G --time 60 --array=2 -- queens -p n=9");
        Ran::of(&mut script(&scratch, &arguments)).ok();
        assert_eq!(merge_options(&scratch), shared);
    }
}

#[test]
fn the_merge_job_goes_to_the_cluster_that_took_the_count() {
    let scratch = cluster("7;west");
    Ran::of(&mut script(&scratch, "out 4 -M east,west -- queens")).ok().prints("job 7 counts");
    assert!(merge_options(&scratch).ends_with("--clusters=west"));
    assert!(read(&scratch, "sbatch.log").contains("--dependency=afterany:7 "));
}

#[test]
fn the_user_may_give_the_options_that_a_task_would_set() {
    let scratch = cluster("7");
    for (part, options) in ["", "-j 2", "-j2", "--threads 2", "--threads=2 --json"].into_iter().enumerate() {
        let mut task = script(&scratch, &format!("--task $BEZZEL . 5 queens {options}"));
        Ran::of(task.env("SLURM_ARRAY_TASK_ID", (part + 1).to_string())).ok();
    }
    Ran::of(&mut script(&scratch, "--merge $BEZZEL .")).ok();
    assert!(read(&scratch, "count.json").contains(r#""count":"92""#));

    Ran::of(&mut script(&scratch, "out 4 -- queens --checkpoint=c")).exits(2).warns("sets its own");
    assert_eq!(read(&scratch, "sbatch.log"), "");
}

/// Runs the task of `problem`, and warns it of the time limit once its checkpoint is as `is_ready` wants it.
fn out_of_time(scratch: &Scratch, problem: &str, is_ready: impl Fn(&str) -> bool) -> Ran {
    let mut task = script(scratch, &format!("--task $BEZZEL . 1 {problem}"));
    let child = task.env("SLURM_ARRAY_TASK_ID", "1").spawn().unwrap();
    wait_until(|| is_ready(&read(scratch, "part-1.checkpoint")));
    signal(&child, "USR1");
    Ran::wait(child).exits(130)
}

#[test]
fn a_task_that_saves_nothing_is_not_requeued() {
    let scratch = cluster("7");
    // The search for the optimum comes before the first unit.
    out_of_time(&scratch, "golomb-ruler -p n=20", |saved| !saved.is_empty()).warns("not requeued");
    assert_eq!(read(&scratch, "scontrol.log"), "");
}

#[test]
fn a_task_that_saves_some_work_is_requeued() {
    let scratch = cluster("7");
    let has_a_sum = |saved: &str| (1..=9).any(|digit| saved.contains(&format!(r#""sum":"{digit}"#)));
    out_of_time(&scratch, "queens -p n=16 --method backtrack", has_a_sum);
    assert_eq!(read(&scratch, "scontrol.log"), "requeue 7_1\n");
}

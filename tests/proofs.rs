//! `--proof`, and our own check of the files.

use bezzel::{ProofError, Stop, check_proof};

use crate::support::{Scratch, without_last_clause};

fn check(scratch: &Scratch) -> Result<u64, ProofError> {
    check_proof(&scratch.path("p/problem.cnf"), &scratch.path("p/proof.drat"), &Stop::default())
}

#[test]
fn each_kind_of_answer_is_proved_and_needs_its_last_clause() {
    let scratch = Scratch::new();
    scratch.bezzel("solve langford -p n=6 --engine sat --proof p").ok().warns("proved that there is no solution");
    assert!(check(&scratch).is_ok());
    let runs = [
        ("count queens --engine sat", "exactly 92 solutions"),
        ("solve golomb-ruler -p n=6 --engine sat", "the optimum is 17"),
        ("solve golomb-ruler -p n=5 --all --engine sat", "the optimum is 11, with exactly 4 solutions"),
        ("solve queens -p n=4 --where 'q[1] == 2' --unique --engine sat", "exactly 1 solution"),
        ("compare langford -p n=7", "exactly 52 solutions"),
    ];
    for (arguments, claim) in runs {
        scratch.bezzel(&format!("{arguments} --proof p")).ok().warns(claim);
        assert!(check(&scratch).is_ok(), "{arguments}");
        scratch.write("p/problem.cnf", without_last_clause(&scratch.path("p/problem.cnf")));
        assert!(matches!(check(&scratch), Err(ProofError::Rejected(_))), "{arguments}");
    }
}

#[test]
fn a_truncated_or_corrupted_proof_is_rejected() {
    let scratch = Scratch::new();
    scratch.bezzel("count langford -p n=6 --engine sat --proof p").ok();
    let proof = std::fs::read(scratch.path("p/proof.drat")).unwrap();
    let mut random = fastrand::Rng::with_seed(0);
    for _ in 0..30 {
        let place = random.usize(..proof.len() / 2);
        let (before, after) = proof.split_at(place);
        let noise: Vec<u8> = (0..40).map(|_| random.u8(..)).collect();
        for damaged in [before.to_vec(), [before, &noise, after].concat(), [before, b" 0\n0\n"].concat()] {
            scratch.write("p/proof.drat", damaged);
            assert!(matches!(check(&scratch), Err(ProofError::Rejected(_))), "at byte {place}");
        }
    }
}

#[test]
fn each_run_of_a_range_has_its_own_folder() {
    let scratch = Scratch::new();
    let results = scratch.bezzel("count queens -p n=1..4 --engine sat --proof p --json").ok().lines("result");
    for (n, result) in (1..).zip(results) {
        let [cnf, drat] = ["cnf", "drat"].map(|file| scratch.path(result["proof"][file].as_str().unwrap()));
        assert!(cnf.ends_with(format!("n={n}/problem.cnf")) && check_proof(&cnf, &drat, &Stop::default()).is_ok());
    }
}

#[test]
fn a_run_without_a_proof_leaves_none_of_something_else() {
    let scratch = Scratch::new();
    let unproved = [
        ("count queens -p n=20 --engine sat --time-limit 100ms", 3),
        ("count queens -p n=2000 --engine sat --time-limit 30ms", 3),
        ("compare queens -p n=20 --time-limit 100ms", 3),
        ("solve queens -n 5 --engine sat", 2),
    ];
    for (arguments, code) in unproved {
        scratch.bezzel("count queens -p n=4 --engine sat --proof p").ok();
        scratch.bezzel(&format!("{arguments} --proof p")).exits(code);
        let names = std::fs::read_dir(scratch.path("p")).unwrap().map(|entry| entry.unwrap().file_name());
        assert_eq!(names.collect::<Vec<_>>(), ["problem.cnf"], "{arguments}");
    }
}

#[test]
fn a_mistake_in_the_command_costs_no_earlier_proof() {
    let scratch = Scratch::new();
    scratch.bezzel("count queens -p n=4 --engine sat --proof p").ok();
    for mistake in ["-p n=0", "--where nothing", "--sat-solver ./absent"] {
        scratch.bezzel(&format!("count queens --engine sat --proof p {mistake}")).exits(2);
        assert!(check(&scratch).is_ok(), "{mistake}");
    }
}

#[test]
fn what_cannot_be_proved_is_refused() {
    let scratch = Scratch::with("file", "");
    scratch.bezzel("count queens --engine sat --up-to-symmetry --proof p").exits(2).warns("--up-to-symmetry");
    scratch.bezzel("count queens --proof p").exits(2).warns("--engine sat");
    scratch.bezzel("solve queens -n 5 --engine sat --proof p").exits(2).warns("unfinished");
    scratch.bezzel("solve golomb-ruler -p n=5 -n 2 --engine sat --proof p").exits(2).warns("unfinished");
    scratch.bezzel("count queens -p n=20 --engine sat --time-limit 200ms --proof p").exits(3);
    assert!(!scratch.path("p").exists());
    scratch.bezzel("count queens -p n=4 --engine sat --proof file").exits(2).warns("cannot create the folder `file`");
}

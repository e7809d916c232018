//! No output costs a file that was there before.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{names, read, shell};
use crate::sat_solvers::install_script;
use crate::support::{Ran, Scratch};

const PROBLEM: &str = "[params]\nn = 3\n[vars]\nx = '1..n'\n";
/// Each command that writes a file, with the option that names it and a text that the file holds.
const WRITERS: [(&str, &str, &str); 4] = [
    ("export", "-o", "p cnf"),
    ("trace", "--html", "</html>"),
    ("solve", "--picture", "</svg>"),
    ("generate --clues q", "--picture", "</svg>"),
];

fn run(scratch: &Scratch, script: &str) -> Ran {
    Ran::of(&mut shell(scratch, script))
}

#[test]
fn no_output_replaces_an_input_by_any_name() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("folder")).unwrap();
    let inputs = [("problem", PROBLEM), ("data.toml", "n = 2"), ("value", "4")];
    for (name, text) in inputs {
        scratch.write(name, text);
        symlink(name, scratch.path(&format!("{name}-soft.svg"))).unwrap();
        fs::hard_link(scratch.path(name), scratch.path(&format!("{name}-hard.svg"))).unwrap();
    }
    let writers = WRITERS.into_iter().map(|writer| (writer.0, writer.1)).chain([("count", "--checkpoint")]);
    for (command, option) in writers {
        let links = inputs.iter().flat_map(|(name, _)| [format!("{name}-soft.svg"), format!("{name}-hard.svg")]);
        for output in links.chain(["problem".into(), "folder/../value".into()]) {
            let arguments = format!("{command} problem --data data.toml -p n=@value {option} {output}");
            assert_eq!(scratch.bezzel(&arguments).exits(2).warns("which this run reads").out, "");
        }
    }
    run(&scratch, "$BEZZEL export /dev/stdin -o problem < problem").exits(2).warns("it is the problem");
    run(&scratch, "$BEZZEL export problem -o /dev/stdout >> problem").exits(2).warns("it is the problem");
    inputs.into_iter().for_each(|(name, text)| assert_eq!(read(&scratch, name), text));
}

#[test]
fn a_proof_replaces_no_input() {
    let scratch = Scratch::with("proof.drat", PROBLEM);
    for folder in [".", "new/.."] {
        scratch.bezzel(&format!("compare proof.drat --proof {folder}")).exits(2).warns("it is the problem");
    }
    assert_eq!((names(&scratch, ""), read(&scratch, "proof.drat")), (vec!["proof.drat".into()], PROBLEM.into()));

    fs::create_dir_all(scratch.path("p/line=1")).unwrap();
    scratch.write("p/line=1/problem.cnf", "4\n");
    scratch.bezzel("compare queens --each n=@p/line=1/problem.cnf --proof p").exits(2).warns("the file of --each");
    assert_eq!(read(&scratch, "p/line=1/problem.cnf"), "4\n");
}

#[test]
fn no_output_replaces_the_sat_solver() {
    let scratch = Scratch::new();
    install_script(&scratch, "solver", "echo s UNSATISFIABLE");
    scratch.bezzel("solve queens --engine sat --sat-solver ./solver --picture solver").exits(2).warns("a program");
}

#[test]
fn two_outputs_never_share_a_file() {
    let scratch = Scratch::new();
    let solve = "solve queens -p n=4 --all --engine sat --proof p";
    scratch.bezzel(&format!("{solve} --picture p")).exits(2).warns("--picture writes there too");
    fs::create_dir(scratch.path("p")).unwrap();
    symlink("p/proof.drat", scratch.path("a.svg")).unwrap();
    scratch.bezzel(&format!("{solve} --picture a.svg")).exits(2).warns("--picture writes there too");
    symlink("problem.cnf", scratch.path("p/proof.drat")).unwrap();
    scratch.bezzel(solve).exits(2).warns("--proof writes there too");
    run(&scratch, "$BEZZEL solve queens --picture b.svg > b.svg").exits(2).warns("redirected");
    run(&scratch, "$BEZZEL count queens --checkpoint c --json > c").exits(2);
    assert!(read(&scratch, "c").contains("redirected"));
}

#[test]
fn a_place_that_cannot_be_written_is_refused_before_the_work() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("folder")).unwrap();
    symlink("circle", scratch.path("circle")).unwrap();
    for (command, option, _) in WRITERS {
        for output in ["folder", "absent/file", "absent/", "circle"] {
            // With n = 0 the work would fail with another message.
            scratch.bezzel(&format!("{command} queens -p n=0 {option} {output}")).exits(2).warns(output);
        }
    }
    assert_eq!(names(&scratch, ""), ["circle", "folder"]);
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    let scratch = Scratch::with("keep", "old");
    for (command, option, _) in WRITERS {
        run(&scratch, &format!("ulimit -f 1; $BEZZEL {command} queens {option} keep")).exits(2).warns("keep");
        assert_eq!((names(&scratch, ""), read(&scratch, "keep")), (vec!["keep".into()], "old".into()));
    }
    scratch.bezzel("count queens -p n=4 --engine sat --proof p").ok();
    let proof = || names(&scratch, "p").iter().map(|name| read(&scratch, &format!("p/{name}"))).collect::<Vec<_>>();
    let before = proof();
    run(&scratch, "ulimit -f 1; $BEZZEL count queens --engine sat --proof p").exits(2).warns("p/problem.cnf");
    assert_eq!(proof(), before);
}

#[test]
fn an_output_keeps_its_link_and_permissions_and_its_neighbours() {
    for (command, option, content) in WRITERS.into_iter().chain([("count", "--checkpoint", "checkpoint")]) {
        let scratch = Scratch::with("real.new", "mine");
        let mode = || fs::metadata(scratch.path("real")).unwrap().permissions().mode() & 0o777;
        symlink("real", scratch.path("link")).unwrap();
        let write = || run(&scratch, &format!("umask 027; $BEZZEL {command} queens {option} link")).ok();
        write();
        assert_eq!(mode(), 0o640, "{command}");
        fs::set_permissions(scratch.path("real"), fs::Permissions::from_mode(0o604)).unwrap();
        write();
        assert_eq!(mode(), 0o604, "{command}");
        assert!(scratch.path("link").is_symlink() && read(&scratch, "real").contains(content), "{command}");
        assert_eq!(read(&scratch, "real.new"), "mine");
    }
}

#[test]
fn streams_are_written_and_not_replaced() {
    let scratch = Scratch::new();
    run(&scratch, "mkfifo pipe").ok();
    for (command, option, content) in WRITERS {
        let write = format!("$BEZZEL {command} queens -p n=4 {option}");
        run(&scratch, &format!("{write} /dev/stdout")).ok().prints(content);
        run(&scratch, &format!("{write} pipe > /dev/null & cat pipe; wait $! && test -p pipe")).ok().prints(content);
        let log =
            run(&scratch, &format!("(echo first; {write} /dev/stdout; echo last) > log; cat log")).prints(content);
        assert!(log.out.starts_with("first\n") && log.out.ends_with("last\n"), "{command}");
        run(&scratch, &format!("{write} /dev/fd/3 3> third > /dev/null && cat third")).ok().prints(content);
    }
}

#[test]
fn the_names_of_files_reach_the_terminal_without_control_characters() {
    let (scratch, name) = (Scratch::new(), "a\x1b]0;b\x07\rc");
    scratch.write(&format!("{name}.toml"), format!("{PROBLEM}[[expect]]\ncount = 3"));
    scratch.write(&format!("{name}.txt"), "x\n");
    let commands = [
        "export queens -o 'NAME.cnf'",
        "export 'NAME.toml'",
        "export queens -o 'NAME/absent'",
        "trace queens --html 'NAME/absent'",
        "solve queens --picture 'NAME.png'",
        "solve queens 'NAME'",
        "solve 'NAME.absent'",
        "solve queens --each 'n=@NAME.txt'",
        "solve queens --data 'NAME.txt'",
        "solve queens --engine sat --sat-solver 'NAME'",
        "check 'NAME.toml'",
        "check queens --solution 'NAME.txt'",
        "test 'NAME.toml'",
        "merge 'NAME.txt'",
        "count queens --checkpoint 'NAME.txt'",
        "count queens -p n=4 --engine sat --proof 'NAME.proof'",
        "minizinc --install 'NAME.solvers'",
    ];
    for arguments in commands {
        let mut command = scratch.command(&arguments.replace("NAME", name));
        let ran = Ran::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"));
        let text = ran.out + &ran.err;
        assert!(!text.contains("\x1b]") && !text.contains(['\x07', '\r']), "{arguments}: {text:?}");
        assert!(!text.is_empty(), "{arguments}");
    }
}

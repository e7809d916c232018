//! Checkpoints and parts that releases wrote, in `tests/stored`. Every later version must open them.

use serde_json::Value;

use crate::support::{Ran, Scratch, root};

/// Each checkpoint of format 1, with the arguments that it was made with, and the count.
const SHORT: [(&str, &str, u64); 11] = [
    ("kernel-finished", "queens.toml -p n=15", 2_279_184),
    ("backtrack-finished", "costas-array.toml -p n=10", 2160),
    ("memo-finished", "kings.toml -p n=8", 1_355_115_601),
    ("kernel-two-parts", "queens-and-more.toml -p n=16", 6 * 14_772_512),
    ("kernel-large-group", "latin-squares.toml -p n=7", 16_942_080),
    ("kernel-tiling", "tiling-by-cell.toml -p h=5 -p w=12", 4040),
    ("kernel-switched", "queens-switched.toml -p n=15 --method kernel", 2_279_184),
    ("signs-two-parts", "langford-and-more.toml -p n=15", 3 * 79_619_280),
    ("signs-classes", "langford.toml -p n=15 --up-to-symmetry", 39_809_640),
    ("backtrack-short", "costas-array.toml -p n=11", 4368),
    ("sat-short", "queens.toml -p n=11 --engine sat", 2680),
];

/// Those that take seconds even in a release build.
const LONG: [(&str, &str, u64); 4] = [
    ("kernel-unfinished", "queens.toml -p n=18", 666_090_624),
    ("signs-unfinished", "langford.toml -p n=19", 513_629_782_560),
    ("backtrack-unfinished", "costas-array.toml -p n=13", 12828),
    ("sat-unfinished", "queens.toml -p n=13 --engine sat", 73712),
];

fn copies() -> Scratch {
    let scratch = Scratch::new();
    for file in std::fs::read_dir(root().join("tests/stored")).unwrap().map(Result::unwrap) {
        scratch.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    scratch
}

fn record(scratch: &Scratch, name: &str) -> Value {
    serde_json::from_slice::<Value>(&std::fs::read(scratch.path(name)).unwrap()).unwrap_or_default()["record"].take()
}

/// Asserts that the count went on from the old file's work.
#[track_caller]
fn assert_kept(scratch: &Scratch, name: &str) {
    let version = &record(scratch, &format!("{name}.json"))["progress"]["version"];
    assert!(name == "memo-finished" || version == "0.1.0", "{name}: {version}");
    assert!(!scratch.path(&format!("{name}.json.format1")).exists(), "{name}");
}

fn resume_to_the_end(rows: &[(&str, &str, u64)]) {
    let scratch = copies();
    for &(name, arguments, count) in rows {
        let ran = scratch.bezzel(&format!("count {arguments} --checkpoint {name}.json --json"));
        assert_eq!(ran.ok().counts(), [count], "{name}");
        assert_kept(&scratch, name);
    }
}

#[test]
fn short_checkpoints_of_format_1_give_their_counts() {
    resume_to_the_end(&SHORT);
}

/// A release build runs them to the end, and any other until they are saved in today's format.
#[test]
fn long_checkpoints_of_format_1_keep_their_units() {
    if !cfg!(debug_assertions) {
        return resume_to_the_end(&LONG);
    }
    let scratch = copies();
    for (name, arguments, _) in LONG {
        let mut child = scratch.command(&format!("count {arguments} --checkpoint {name}.json")).spawn().unwrap();
        while record(&scratch, &format!("{name}.json"))["at_least"].is_null() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        child.kill().unwrap();
        Ran::wait(child);
        assert_kept(&scratch, name);
    }
}

#[test]
fn parts_of_format_1_merge_also_with_one_that_this_version_finishes() {
    let scratch = copies();
    assert_eq!(scratch.bezzel("merge part-1.json part-2.json part-3.json").ok().out, "79619280\n");
    let count = "count queens.toml -p n=17 --up-to-symmetry --part 2/3 --json";
    scratch.write("resumed.json", scratch.bezzel(&format!("{count} --checkpoint classes-checkpoint-2.json")).ok().out);
    let merge = |name: &str| scratch.bezzel(&format!("merge classes-part-1.json {name} classes-part-3.json"));
    assert_eq!(merge("resumed.json").ok().out, "11977939\n");

    scratch.write("afresh.json", scratch.bezzel(count).ok().out);
    merge("afresh.json").exits(2).warns("in another way than bezzel 0.1.0");
}

#[test]
fn a_split_that_cannot_be_rebuilt_leaves_a_lower_bound_and_the_old_file() {
    let scratch = copies();
    let old = std::fs::read(scratch.path("unknown-split.json")).unwrap();
    let ran = scratch.bezzel("count costas-array.toml -p n=10 --checkpoint unknown-split.json");
    assert_eq!(ran.ok().warns("starts again").warns("at least 1000").out, "2160\n");
    assert_eq!(std::fs::read(scratch.path("unknown-split.json.format1")).unwrap(), old);
}

#[test]
fn a_checkpoint_of_format_1_serves_only_its_own_problem() {
    copies().bezzel("count queens.toml -p n=14 --checkpoint kernel-finished.json").exits(2).warns("another problem");
}

#[test]
fn checkpoints_and_parts_of_format_2_give_their_counts() {
    let scratch = copies();
    for (name, arguments, count) in [
        ("regions", "queens -p n=17 --up-to-symmetry", 11_977_939),
        ("cubes", "queens -p n=11 --engine sat", 2680),
        ("signs", "langford -p n=15", 79_619_280),
    ] {
        let progress = record(&scratch, &format!("format-2-{name}.json"))["progress"].take();
        assert!(progress["count"].is_null() && progress["sum"] != "0", "{name} must be begun and unfinished");
        let ran = scratch.bezzel(&format!("count {arguments} --checkpoint format-2-{name}.json --json")).ok();
        assert_eq!(ran.counts(), [count], "{name}");
    }
    assert_eq!(scratch.bezzel("merge format-2-parts.json").ok().out, "14200\n");
}

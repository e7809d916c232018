//! Params from the command line and from files, ranges, and `--each`.

use itertools::Itertools;
use serde_json::json;

use crate::support::{Scratch, bezzel};

const SMALL_SUDOKU: &str = "1...\n..2.\n.3..\n...4\n";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_range_prints_a_table() {
    let ran = bezzel("count queens -p n=4..6").ok();
    let rows = ran.out.lines().map(|line| line.split_whitespace().take(2).join(" ")).collect_vec();
    assert_eq!(rows, ["n count", "4 2", "5 10", "6 4"]);
    bezzel("solve queens -p n=3..4").ok().prints("no solution").prints("q = [");
}

#[test]
fn a_b_file_has_a_bare_line_for_each_value() {
    assert_eq!(bezzel("count queens -p n=1..5 --b-file").ok().out, "1 1\n2 0\n3 0\n4 2\n5 10\n");
    assert_eq!(bezzel("count queens -p n=0..1 --b-file").exits(2).out, "# 0 error\n1 1\n");
}

#[test]
fn two_ranges_run_every_pair() {
    let scratch = Scratch::with("p.toml", "[params]\na = 1\nb = 1\n[vars]\nx = '1..10 * a + b'");
    assert_eq!(scratch.bezzel("count p.toml -p a=1..2 -p b=-1..1 --json").ok().counts(), [9, 10, 11, 19, 20, 21]);
}

#[test]
fn the_command_line_wins_over_data_files_and_they_over_defaults() {
    let scratch = Scratch::with("five.toml", "n = 5");
    scratch.write("six.json", r#"{ "n": 6 }"#);
    assert_eq!(scratch.bezzel("count queens --data five.toml").ok().out, "10\n");
    assert_eq!(scratch.bezzel("count queens --data five.toml --data six.json").ok().out, "4\n");
    assert_eq!(scratch.bezzel("count queens -p n=7 --data six.json").ok().out, "40\n");
}

#[test]
fn a_value_is_read_by_the_type_of_its_default() {
    let scratch = Scratch::with("p.toml", "[params]\ns = ''\nxs = [1]\n[vars]\nx = 'xs'");
    let result = scratch.bezzel("count p.toml -p s=1..3 -p 'xs=[4, 5]' --json").ok().result();
    assert_eq!((&result["params"], &result["count"]), (&json!({ "s": "1..3", "xs": [4, 5] }), &json!("2")));
}

#[test]
fn files_give_one_result_however_they_were_saved() {
    let forms: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}\n{text}\n\n").into(),
        |text| utf16(&text.replace('\n', "\r\n")),
    ];
    let scratch = Scratch::new();
    for form in forms {
        scratch.write("p.toml", form(bezzel::bundled("sudoku").unwrap()));
        scratch.write("box.toml", form("# small\nbox = 2\n"));
        scratch.write("box.json", form("{\n\"box\": 2\n}\n"));
        scratch.write("grid.txt", form(SMALL_SUDOKU));
        scratch.write("list.txt", form("1.....2..3.....4\n1234............\n"));
        assert_eq!(scratch.bezzel("count p.toml --data box.toml -p puzzle=@grid.txt").ok().out, "1\n");
        assert_eq!(
            scratch.bezzel("count p.toml --data box.json --each puzzle=@list.txt --json").ok().counts(),
            [1, 12]
        );
    }
}

#[test]
fn each_keeps_the_order_of_the_file_on_any_number_of_threads() {
    let sizes = (0..60).map(|line| [9, 1, 4, 8, 2, 5][line % 6]).collect_vec();
    let scratch = Scratch::with("sizes.txt", sizes.iter().join("\n"));
    let run = |threads: u32| {
        let ran = scratch.bezzel(&format!("solve queens --all --each n=@sizes.txt -j {threads}")).ok();
        assert_eq!(ran.out.matches("352 solutions").count(), 10);
        ran.out
    };
    assert!(run(1) == run(4));
    let results = scratch.bezzel("count queens --each n=@sizes.txt -j 4 --json").ok().lines("result");
    assert_eq!(results.iter().map(|result| result["params"]["n"].as_i64().unwrap()).collect_vec(), sizes);
}

#[test]
fn a_bad_line_is_reported_with_its_number_and_the_rest_still_run() {
    let scratch = Scratch::with("sizes.txt", "# sizes\n4\n\nfive\n0\n  6  \n");
    let ran = scratch.bezzel("count queens --each n=@sizes.txt --json").exits(2).warns("line 4 of `sizes.txt`");
    assert_eq!(ran.counts(), [2, 4]);
    assert_eq!(ran.lines("error").iter().map(|error| &error["line"]).collect_vec(), [4, 5]);
    assert_eq!(ran.lines("result").iter().map(|result| &result["line"]).collect_vec(), [2, 6]);
}

#[test]
fn a_column_from_a_spreadsheet_gives_its_cells() {
    let scratch = Scratch::with("p.toml", "[params]\ns = ''\n[vars]\nx = 'bool'");
    let values = |file: &str, content: &str| {
        scratch.write(file, content);
        let results = scratch.bezzel(&format!("count p.toml --each s=@{file} --json")).ok().lines("result");
        results.iter().map(|result| result["params"]["s"].as_str().unwrap().to_owned()).collect_vec()
    };
    assert_eq!(values("a.csv", "\"12\"\n,,\n34,,\n\"5,\"\"6\",\n7,,8,\n"), ["12", "34", "5,\"6", "7,,8,"]);
    assert_eq!(values("a.tsv", "\t1\t2\t\n3\t\n"), ["\t1\t2\t", "3"]);
    assert_eq!(values("a.txt", " \"12\" \n34,,\n"), ["\"12\"", "34,,"]);
}

#[test]
fn an_empty_file_is_an_error_and_not_an_empty_puzzle() {
    let scratch = Scratch::with("none.toml", "\n");
    scratch.bezzel("solve sudoku -p puzzle=@none.toml").exits(2).warns("it is empty");
    scratch.bezzel("solve sudoku --data none.toml").exits(2).warns("it is empty");
    scratch.bezzel("solve sudoku --each puzzle=@none.toml").exits(2).warns("no line");
}

#[test]
fn over_several_runs_the_gravest_exit_code_wins() {
    bezzel("solve queens -p n=1..2 --unique").exits(1);
    bezzel("solve queens -p n=0..2 --unique").exits(2);
}

/// The line and the count of each run.
fn runs(problem: &str, file: &str, text: &str, options: &str) -> Vec<(u64, u64)> {
    let ran = Scratch::with(file, text).bezzel(&format!("count {problem} --each puzzle=@{file} {options} --json")).ok();
    ran.lines("result").iter().map(|result| result["line"].as_u64().unwrap()).zip(ran.counts()).collect()
}

#[test]
fn a_puzzle_that_starts_with_a_hash_is_run_and_a_comment_is_not() {
    assert_eq!(runs("hidato", "a.txt", "# Two rows\n#\n1 . . . 5\n# 1 . . 4\n", ""), [(3, 1), (4, 1)]);
    assert_eq!(runs("hidato", "a.csv", "# Two, rows\n#;1;.\n#;.;.\n", ""), [(2, 1), (3, 2)]);
    assert_eq!(runs("hidato", "a.csv", "puzzle\n# 1 .\n# a comment\n# . .\n", ""), [(2, 1), (4, 2)]);
    assert_eq!(runs("hidato", "a.csv", "#,puzzle\n1,# 1 .\n# a comment, too\n#2,# . .\n", ""), [(2, 1), (4, 2)]);
    assert_eq!(runs("hidato", "a.tsv", "# 1 .\teasy\n# a comment\n# . .\thard\n", "--column 1"), [(1, 1), (3, 2)]);
    let blocks = "# The first\n# 1\n# .\n\n# .\n. .\n# The third\n. .\n# #\n";
    assert_eq!(runs("hidato", "a.txt", blocks, "--blocks"), [(2, 1), (5, 6), (8, 2)]);
    assert_eq!(runs("sudoku -p box=2", "a.txt", "#1.....2..3.....4\n1234............", ""), [(2, 12)]);
}

#[test]
fn a_faulty_puzzle_that_starts_with_a_hash_is_not_dropped_in_silence() {
    let scratch = Scratch::with("a.txt", "# A list\n1 . 3\n# 1 x 3\n# 1 .\n");
    scratch.bezzel("count hidato --each puzzle=@a.txt").ok().warns("skipped line 3 of `a.txt`");
    scratch.bezzel("count hidato --each puzzle=@a.txt --where 'number[3] > 0'").exits(2).warns("for line 4");
}

#[test]
fn a_column_is_picked_by_name_or_number_whatever_parts_the_cells() {
    let (one, twelve) = ("1.....2..3.....4", "1234............");
    for separator in [",", ";", "\t", "  ", ":"] {
        let text = format!("id|grid|level\n7|{one}|easy\n\n8|{twelve}|hard\n").replace('|', separator);
        for column in ["--column Grid", "--column 2"] {
            assert_eq!(runs("sudoku -p box=2", "a.txt", &text, column), [(2, 1), (4, 12)], "{text}");
        }
    }
    assert_eq!(runs("sudoku -p box=2", "a.csv", &format!("My list\ngrid,id\n{one},7"), "--column 1"), [(3, 1)]);

    let scratch = Scratch::with("a.csv", format!("{},7\n{one},8\n", &one[1..]));
    let count =
        |column| scratch.bezzel(&format!("count sudoku -p box=2 --each puzzle=@a.csv --column {column}")).exits(2);
    count("1").warns("for line 1");
    count("3").warns("no row has more than 2");
    count("0").warns("count from 1");
    count("grid").warns("no header has that name");
    bezzel("count sudoku --column 1").exits(2).warns("--each");
}

#[test]
fn blocks_stand_apart_by_blank_lines_or_titles() {
    let (one, twelve) = ("1...\n..2.\n.3..\n...4\n", "1234\n....\n....\n....\n");
    let sudokus = |text: String| runs("sudoku -p box=2", "a.txt", &text, "--blocks");
    assert_eq!(sudokus(format!("{one}\n\n{twelve}")), [(1, 1), (7, 12)]);
    assert_eq!(sudokus(format!("Easy\n{one}Hard, by Ann\n{twelve}")), [(2, 1), (7, 12)]);
    assert_eq!(sudokus(format!("Grid 1\n{one}\nGrid 2\n{twelve}")), [(1, 1), (7, 12)]);
    assert_eq!(sudokus("1. ..\n.. 2.\n\n.3 ..\n.. .4\n\n12 34\n.. ..\n\n.. ..\n.. ..\n".into()), [(1, 1), (7, 12)]);
    let hidatos = "grid 1\n1 . .\n.  .  06\ngrid 2\n01 . .\n# # #\ngrid 3\n. 01\n";
    assert_eq!(runs("hidato", "a.txt", hidatos, "--blocks").into_iter().map(|run| run.0).collect_vec(), [2, 5, 8]);
    assert_eq!(runs("hidato", "a.txt", "My puzzles\n\n1 .\n. .\n\n. .\n. .\n", "--blocks"), [(3, 6), (6, 24)]);
}

#[test]
fn a_value_of_the_wrong_kind_is_blamed_on_its_file_and_param() {
    let ran = bezzel("count queens --data tests/layouts/quoted-number.json").exits(2);
    ran.warns("quoted-number.json").warns("`n` has '6', which is a string");
    assert_eq!(bezzel("count queens --data tests/layouts/quoted-number.json -p n=6").ok().out, "4\n");
    let scratch = Scratch::with("a.toml", "rows = [[1], ['1']]\ncolumns = [[1], [1]]");
    scratch.bezzel("count nonogram --data a.toml").exits(2).warns("a.toml").warns("`rows` has '1'");
    // A problem may take several kinds.
    scratch.write("p.toml", "[params]\nvalues = [1]\n[vars]\nx = 'values'");
    scratch.write("b.json", r#"{"values": ["a", "b"]}"#);
    assert_eq!(scratch.bezzel("count p.toml --data b.json").ok().out, "2\n");
}

#[test]
fn dates_are_refused_wherever_they_come_from() {
    let scratch = Scratch::with("a.toml", "\nn = [{ at = 1979-05-27 }]");
    scratch.write("a.txt", "07:32:00");
    scratch.bezzel("count queens --data a.toml").exits(2).warns("a.toml:2:").warns("dates and times are no values");
    for option in ["-p n=1979-05-27", "-p n=@a.txt", "--each n=@a.txt"] {
        scratch.bezzel(&format!("count queens {option}")).exits(2).warns("dates and times are no values");
    }
}

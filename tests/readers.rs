//! The bundled problems' readers, on files as people write them: each gives the clean result or names its fault.

use serde_json::json;

use crate::support::{Ran, Scratch, bezzel};

fn count(problem: &str, param: &str, text: &str) -> Ran {
    Scratch::with("in.txt", text).bezzel(&format!("count {problem} -p {param}=@in.txt"))
}

#[test]
fn a_grid_may_have_a_title_drawn_boxes_quotes_or_stray_tabs() {
    for text in [
        "Grid 01\n1000\n0020\n0300\n0004\n",
        "# by Ann\n1 . . .\n. . 2 .\n. 3 . .\n. . . 4\n",
        "┌──┬──┐\n│1.│..│\n│..│2.│\n├──┼──┤\n│.3│..│\n│..│.4│\n└──┴──┘\n",
        "\"1.....2..3.....4\"\n",
        "1 . . .\t\n. . 2 .\n. 3 . .\n. . . 4\n",
        "\t1 . . .\n\t. . 2 .\n\t. 3 . .\n\t. . . 4\n",
        "#A Ann\n#B 2020-02-02\n[Puzzle]\n1...\n..2.\n.3..\n...4\n# the end\n",
        ".--.--.\n!1.!..!\n!..!2.!\n:--+--:\n!.3!..!\n!..!.4!\n'--'--'\n",
        "1-|--\n--|2-\n--+--\n-3|--\n--|-4\n",
        "1-----2--3-----4",
        "1.-..\n..-2.\n.3-..\n..-.4\n",
        "1***\n**2*\n*3**\n***4\n",
        "1.0;0.0;0.0;0.0\n;;\"2.0\";\n;3.00;;\n;;;4.0\n",
        "1\t\t\t\n\t\t2\t\n\t3\t\t\n\t\t\t4\n",
    ] {
        assert_eq!(count("sudoku -p box=2", "puzzle", text).ok().out, "1\n", "{text}");
    }
}

#[test]
fn a_row_of_blanks_is_no_rule_and_a_comment_is_no_row() {
    assert_eq!(count("sudoku -p box=2", "puzzle", "12-34\n..-..\n..-..\n..-..").ok().out, "12\n");
    assert_eq!(count("sudoku -p box=2", "puzzle", "12|34\n--|--\n--+--\n--|--\n--|--").ok().out, "12\n");
    assert_eq!(count("hidato", "puzzle", "# by Ann\n# .\n. .").ok().out, "6\n");
}

#[test]
fn a_faulty_grid_names_the_cause() {
    let sudoku = |text| count("sudoku -p box=2", "puzzle", text).exits(2);
    sudoku("1..\n..2.\n.3..\n...4\n").warns("line 1 of the text has 3 cells");
    sudoku("1...\n..x.\n.3..\n...4\n").warns("each cell is a blank");
    sudoku("1...\n..7.\n.3..\n...4\n").warns("s = '7'");
    sudoku("１...\n..2.\n.3..\n...4\n").warns("plain digits");
    sudoku("1...\n..2.?\n.3..\n...4\n").warns("'?' on line 2, column 5");
    sudoku("# by Ann\n1...\n..2.\n.3\u{200b}..\n...4\n").warns("'\\u{200b}' on line 4, column 3");
    sudoku("1.....2..3.....4x").warns("'x' on line 1, column 17");
    count("slitherlink", "puzzle", "..3\n.,2.\n...\n").exits(2).warns("',' on line 2, column 2");
    sudoku("1…\n..2.\n.3..\n…4\n").warns("three dots");
    count("hitori", "puzzle", "12 34\n21 43\n34 12\n43 21\n").exits(2).warns("square");
    count("kakuro", "puzzle", "#,3\\,4\\,\n\\3,.,.,#\n\\4,.,.,#\n").exits(2).warns("lies in a run");
}

#[test]
fn no_line_of_an_instance_is_dropped_in_silence() {
    count("graph-colouring", "col", "p edge 3 2\n1 2\n2 3\n").exits(2).warns("line = '1 2'");
    count("graph-colouring", "col", "p edge 3 3\ne 1 2\n").exits(2).warns("number of edges");
    count("job-shop", "instance", "2 2\n1 3 2 4\n2 3 1 4\n").exits(2).warns("machines count from 0");
    count("job-shop", "instance", "2 2\n0 3\n1 4\n1 5\n0 1\n").exits(2).warns("each machine once");
    count("nonogram-file", "non", "width 1\nheight 2\nrows\n1\n\ncolumns\n2\n").exits(2).warns("equally many");
    count("nonogram-file", "non", "width 1\nheight 1\nrows\n1\n1\ncolumns\n1\n").exits(2).warns("a clue for each row");
}

#[test]
fn a_header_picks_the_column_for_each() {
    let scratch = Scratch::with("named.csv", "id,Puzzle,level\n1,1.....2..3.....4,easy\n2,\"1234............\",\n");
    assert_eq!(scratch.bezzel("count sudoku -p box=2 --each puzzle=@named.csv --json").ok().counts(), [1, 12]);
    scratch.write("bare.csv", "1.....2..3.....4,1243342143122134\n");
    scratch.bezzel("count sudoku -p box=2 --each puzzle=@bare.csv").exits(2).warns("the header `puzzle`");
}

#[test]
fn a_sheet_has_one_separator_and_its_cells_may_hold_anything() {
    let scratch = Scratch::with("p.toml", "[params]\ns = ''\n[vars]\nx = 'bool'");
    for (file, text, expected) in [
        ("a.tsv", "id\ts\n1,4\ta,b;c\n", vec![(2, "a,b;c")]),
        ("a.csv", "id,s\nv1;4,8\n", vec![(2, "8")]),
        ("a.csv", "# a, b\nid;s\n1,5;8,5\n", vec![(3, "8,5")]),
        ("a.csv", "id,s\r\n\r\n1,\"ab\r\ncd\"\r\n2,e", vec![(3, "ab\ncd"), (5, "e")]),
        ("a.csv", "id,s\n#1,6\n# a comment\n3,8\n", vec![(2, "6"), (4, "8")]),
        ("a.csv", "sep=;\nMy list;\n\nid;S\n1;a,b\n", vec![(5, "a,b")]),
        ("a.csv", "s\na;b\n", vec![(2, "a;b")]),
    ] {
        scratch.write(file, text);
        let results = scratch.bezzel(&format!("count p.toml --each s=@{file} --json")).ok().lines("result");
        let read =
            results.iter().map(|result| (result["line"].as_u64().unwrap(), result["params"]["s"].as_str().unwrap()));
        assert_eq!(read.collect::<Vec<_>>(), expected, "{text}");
    }
    scratch.write("a.csv", "s\n\"ab\ncd\n");
    scratch.bezzel("count p.toml --each s=@a.csv").exits(2).warns("line 2 opens a quote");
    scratch.write("a.csv", "id,s\n1,a,b\n");
    scratch.bezzel("count p.toml --each s=@a.csv").exits(2).warns("more cells than the header");
}

#[test]
fn typography_and_strings_of_digits_are_named() {
    let scratch = Scratch::with("curly.toml", "[vars]\nx = “1..3”\n");
    scratch.bezzel("count curly.toml").exits(2).warns("curly quotes");
    scratch.write("spaced.json", "{\"n\":\u{a0}4}");
    scratch.bezzel("count queens --data spaced.json").exits(2).warns("no-break space");
    for slip in ["s != 0", "s in 1..9", "s in [0, 1]"] {
        let ran = scratch.bezzel(&format!("count queens --where \"q[1] > 1 for s in chars('10') if {slip}\""));
        ran.exits(2).warns("is compared with the integer");
    }
}

#[test]
fn every_layout_of_one_sudoku_gives_its_solution() {
    let puzzle = "060000087000501000001008060200009000000400700000050800080004002940006070000700010";
    let expected = bezzel(&format!("solve sudoku -p puzzle={puzzle} --unique --json")).ok().solutions().remove(0);
    for (file, options, runs) in [
        ("comments.sdk", "-p", 1),
        ("star-corners.ss", "-p", 1),
        ("dash-blanks.txt", "-p", 1),
        ("whole-floats.csv", "-p", 1),
        ("other-header.csv", "--column quizzes --each", 1),
        ("other-header.csv", "--column 1 --each", 1),
        ("id-puzzle-rating.txt", "--column 2 --each", 1),
        ("titled-blocks.txt", "--blocks --each", 2),
    ] {
        let ran = bezzel(&format!("solve sudoku --json {options} puzzle=@tests/layouts/{file}")).ok();
        assert_eq!(ran.solutions(), vec![expected.clone(); runs], "{file}");
    }
}

#[test]
fn a_file_that_needs_a_flag_gets_one_message() {
    for (file, flag) in
        [("other-header.csv", "--column 1"), ("id-puzzle-rating.txt", "--column 2"), ("titled-blocks.txt", "--blocks")]
    {
        let ran = bezzel(&format!("solve sudoku --each puzzle=@tests/layouts/{file}")).exits(2).warns(flag);
        assert_eq!((ran.err.matches("error").count(), &*ran.out), (1, ""), "{}", ran.err);
    }
}

#[test]
fn letters_are_the_numbers_from_ten() {
    let ran = bezzel("solve sudoku -p box=4 --each puzzle=@tests/layouts/letters-16.txt --json").ok();
    assert_eq!(ran.solutions()[0]["cell"][0], json!((1..=16).collect::<Vec<_>>()));
    // With the symbols 0 to F, the 0 must not pass for a blank.
    count("sudoku -p box=4", "puzzle", &format!("{:.<256}", "0123456789ABCDEF")).exits(2).warns("0 is no symbol");
}

#[test]
fn a_job_shop_may_have_two_matrices() {
    // The second machine has 9 units of work, and can start at once.
    assert_eq!(
        bezzel("solve job-shop -p instance=@tests/layouts/two-matrices.txt --json").ok().result()["objective"],
        9
    );
    let solutions =
        |text| Scratch::with("in.txt", text).bezzel("solve job-shop -p instance=@in.txt --all --json").ok().solutions();
    assert_eq!(
        solutions("Nb of jobs, Nb of Machines, Time seed\n2 3 8406\nTimes\n3 4 2\n5 1 1\nMachines\n1 3 2\n2 1 3\n"),
        solutions("2 3\n0 3 2 4 1 2\n1 5 0 1 2 1\n")
    );
}

#[test]
fn a_blank_line_of_a_nonogram_is_an_empty_clue_where_one_is_missing() {
    let ran = bezzel("solve nonogram-file -p non=@tests/layouts/blank-row.non --unique --json").ok();
    assert_eq!(ran.solutions()[0]["shaded"], json!([[true, false, true], [false, false, false], [true, true, true]]));
    for text in ["width 2\nheight 2\nrows\n\n1\ncolumns\n1\n\n", "width 2\nheight 2\nrows\n\n0\n\n1\n\ncolumns\n1\n0"] {
        assert_eq!(count("nonogram-file", "non", text).ok().out, "1\n");
    }
}

#[test]
fn a_file_that_is_no_problem_is_told_what_takes_it() {
    let scratch = Scratch::new();
    for (file, text, what, command) in [
        ("a.mzn", "var 1..3: x;", "MiniZinc", "minizinc --solver bezzel a.mzn"),
        ("a.col", "p edge 1 0", "a graph", "solve graph-colouring -p col=@a.col"),
        ("a.NON", "width 3", "a nonogram", "solve nonogram-file -p non=@a.NON"),
        ("a.sdk", "#A Ann\n53..7....", "a sudoku", "solve sudoku -p puzzle=@a.sdk"),
        ("a.xml", "<instance/>", "XCSP3", "no command reads XML"),
        ("a.cnf.gz", "\u{1f}\0", "compressed", "unpack"),
        ("a.txt", "[vars]\nx = 1..3", "not TOML", "in quotes"),
    ] {
        scratch.write(file, text);
        scratch.bezzel(&format!("solve {file}")).exits(2).warns(what).warns(command);
    }
}

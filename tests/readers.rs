//! The bundled problems' readers, on files as people write them: each gives the clean result or names its fault.

use crate::support::{Ran, Scratch};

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
        "1\t\t\t\n\t\t2\t\n\t3\t\t\n\t\t\t4\n",
    ] {
        assert_eq!(count("sudoku -p box=2", "puzzle", text).ok().out, "1\n", "{text}");
    }
}

#[test]
fn a_faulty_grid_names_the_cause() {
    let sudoku = |text| count("sudoku -p box=2", "puzzle", text).exits(2);
    sudoku("1..\n..2.\n.3..\n...4\n").warns("line 1 of the text has 3 cells");
    sudoku("1...\n..x.\n.3..\n...4\n").warns("each cell is a blank");
    sudoku("1...\n..7.\n.3..\n...4\n").warns("s = '7'");
    sudoku("１...\n..2.\n.3..\n...4\n").warns("plain digits");
    sudoku("1…\n..2.\n.3..\n…4\n").warns("three dots");
    count("hitori", "puzzle", "12 34\n21 43\n34 12\n43 21\n").exits(2).warns("square");
    count("kakuro", "puzzle", "#,3\\,4\\,\n\\3,.,.,#\n\\4,.,.,#\n").exits(2).warns("lies in a run");
}

#[test]
fn no_line_of_an_instance_is_dropped_in_silence() {
    count("graph-colouring", "col", "p edge 3 2\n1 2\n2 3\n").exits(2).warns("line = '1 2'");
    count("graph-colouring", "col", "p edge 3 3\ne 1 2\n").exits(2).warns("number of edges");
    count("job-shop", "instance", "2 2\n1 3 2 4\n2 3 1 4\n").exits(2).warns("machines count from 0");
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

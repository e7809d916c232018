//! What a puzzle app does: load a problem once, set a param, read the solution, and ask whether it is the only one.

use bezzel::{Error, Problem, Solver};

const PUZZLE: &str = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79";

fn main() -> Result<(), Error> {
    let sudoku = Problem::bundled("sudoku")?;
    let solver = Solver::new(&sudoku.with("puzzle", PUZZLE)?)?;

    match &solver.solutions().take(2).collect::<Result<Vec<_>, _>>()?[..] {
        [] => println!("no solution"),
        [only] => {
            let cells: [[u8; 9]; 9] = only.value("cell")?;
            println!("{only}\nthe only solution; a hint: row 1, column 3 is {}", cells[0][2]);
        }
        _ => println!("several solutions"),
    }
    Ok(())
}

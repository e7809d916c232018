//! `bezzel generate`: a puzzle with exactly one solution and no spare clue.

use std::path::PathBuf;

use bezzel::model::{Instance, Panel, Style, VarArray};
use bezzel::render::{Terminal, one_line};
use bezzel::{Answer, Error, Generated, Puzzle, Solver};
use itertools::Itertools;

use crate::options::{Common, EngineName, Input, Solving};
use crate::picture::{Picture, svg_path};
use crate::printer::Printer;
use crate::runs::{self, Batch, Layout, Report, Run};
use crate::session::Exit;
use crate::words;

const EXAMPLES: &str = "\
Examples:
  bezzel generate sudoku -p puzzle= --clues cell --seed 7
  bezzel generate sudoku -p puzzle= --clues cell --hide-solution --picture puzzle.svg
  bezzel generate queens -p n=10 --clues q";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Generate {
    /// The array of variables whose values may be given away
    #[arg(long, value_name = "NAME")]
    clues: String,
    /// Draw the puzzle and its solution into an SVG file
    #[arg(long, value_name = "FILE.svg", value_parser = svg_path)]
    picture: Option<PathBuf>,
    /// Show and draw only the puzzle
    #[arg(long)]
    hide_solution: bool,
    /// The backtracker, or the SAT encoding
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    common: Common,
}

impl Generate {
    pub fn run(&self) -> ! {
        let layout = |_: &Batch| if self.picture.is_some() { runs::single("--picture") } else { Ok(Layout::Blocks) };
        runs::for_each(&self.input, &self.common, layout, &|run| self.generate(run))
    }

    fn generate(&self, run: &mut Run<'_>) -> Result<Report, Error> {
        run.will_write("--picture", self.picture.as_deref())?;
        let solver = run.solver(&Solving::default(), self.engine)?;
        let array = find_array(solver.instance(), &self.clues)?;
        let mut answer = Answer::default();
        let generated = solver.generate(array, &mut answer)?;
        run.wrap_up();

        let name = one_line(&array.name);
        let (complete, exit, text) = match &generated {
            Generated::Puzzle(Puzzle { clues, is_minimal, .. }) => {
                match (words::counted(clues.len(), "clue"), is_minimal) {
                    _ if clues.is_empty() => (true, Exit::Answered, "already unique: the problem needs no clue".into()),
                    (clues, true) => {
                        (true, Exit::Answered, format!("{clues}: the solution is unique, and no clue can be dropped"))
                    }
                    (clues, false) => (
                        false,
                        Exit::Limit,
                        format!("incomplete: {clues} make the solution unique, but some may be spare"),
                    ),
                }
            }
            Generated::Unsatisfiable => (true, Exit::CheckFailed, "no solution, so no clues can make a puzzle".into()),
            Generated::Ambiguous => (
                true,
                Exit::CheckFailed,
                format!("`{name}` cannot single out a solution: each agrees with another on all of it"),
            ),
            Generated::GaveUp(tried) => (
                false,
                Exit::Limit,
                format!("incomplete: `{name}` cannot single out a solution in the first {tried} ways to fill it"),
            ),
        };
        let mut report = Report { exit, text: text + "\n", ..run.report(&Answer { complete, ..answer }) };
        report.set("unique", complete.then_some(false));
        report.set("clues", None::<bool>);
        let mut picture = self.picture.as_deref().map(|path| Picture::new(path, run.problem, solver.instance()));
        if let Generated::Puzzle(puzzle) = &generated {
            report.set("unique", true);
            self.show(run, &solver, array, puzzle, &mut report, picture.as_mut())?;
        }
        picture.map_or(Ok(()), |picture| picture.save(run, &mut report))?;
        Ok(report)
    }

    fn show(
        &self,
        run: &mut Run<'_>,
        solver: &Solver,
        array: &VarArray,
        puzzle: &Puzzle,
        report: &mut Report,
        mut picture: Option<&mut Picture<'_>>,
    ) -> Result<(), Error> {
        let instance = solver.instance();
        let clue = |var| Some(puzzle.clues[puzzle.clues.binary_search_by_key(&var, |clue| clue.var).ok()?].value);
        let clues = instance.array_value(array, &clue);
        report.set("clues", serde_json::json!(clues));

        let mut presenter = instance.presenter();
        let mut figures = vec![("puzzle", presenter.show_partial(&solver.revealed(array, puzzle)?)?)];
        if !self.hide_solution {
            figures.push(("solution", presenter.show(&puzzle.solution)?));
        }
        for (caption, panels) in &figures {
            picture.iter_mut().for_each(|picture| picture.add(caption, panels, &[]));
        }

        let mut out = Vec::new();
        if !self.common.json {
            let mut terminal = Terminal::new(run.format().colour);
            let listing =
                (!puzzle.clues.is_empty()).then(|| ("clues", vec![Panel::new(&array.name, Style::Grid, clues)]));
            for (caption, panels) in figures.into_iter().chain(listing) {
                out.extend(format!("{caption}:\n").bytes());
                terminal.write(&mut out, &panels);
                out.push(b'\n');
            }
        } else if !self.hide_solution {
            Printer::new(instance, run.format()).print(&mut out, &puzzle.solution)?;
        }
        run.write(&out);
        Ok(())
    }
}

fn find_array<'a>(instance: &'a Instance, name: &str) -> Result<&'a VarArray, Error> {
    let names = || instance.arrays().iter().filter(|array| !array.aux).map(|array| &*array.name);
    let fault = match instance.arrays().iter().find(|array| *array.name == *name) {
        Some(array) if !array.aux => return Ok(array),
        Some(_) => format!("`{name}` is aux, so its values are no part of a solution"),
        None => format!("--clues names `{name}`, which is no variable"),
    };
    let known = format!("clues can be given for {}", names().map(|name| format!("`{name}`")).join(", "));
    Err(bezzel::model::Error::new(fault).note(known).suggest(name, names()).into())
}

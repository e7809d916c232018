//! `bezzel export`: a problem as a CNF or an exact cover, for other solvers and for model counters.

use std::io::{self, Write};
use std::path::PathBuf;

use bezzel::Error;
use bezzel::model::engine::EngineError;
use bezzel::model::output::OutputFile;
use bezzel::render::one_line;

use crate::options::{Common, EngineName, Input, Solving};
use crate::runs::{self, Report, Run};
use crate::words::counted;

const EXAMPLES: &str = "\
Examples:
  bezzel export queens -p n=30 --to dimacs | cadical
  bezzel export golomb-ruler -p n=12 --no-objective --where \"mark[n] <= 85\" --to dimacs -o ruler.cnf";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// CNF, with the variables' names and the projection set in comments
    Dimacs,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Export {
    /// The format
    #[arg(long, value_enum, value_name = "FORMAT", default_value = "dimacs")]
    to: Target,
    /// Write to this file, and not to stdout
    #[arg(short, long, value_name = "FILE", required_if_eq("json", "true"))]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    common: Common,
}

impl Export {
    pub fn run(&self) -> ! {
        runs::for_each(&self.input, &self.common, |_| runs::single("export"), &|run| self.export(run))
    }

    fn export(&self, run: &mut Run<'_>) -> Result<Report, Error> {
        run.will_write("-o", self.output.as_deref())?;
        let Target::Dimacs = self.to;
        run.if_stopped(|report| report.notes += &std::mem::take(&mut report.text));
        let solver = run.solver(&Solving::default(), EngineName::Search)?;
        if solver.flat().objective.is_some() {
            run.announce("finding the optimum first, since only optimal solutions count; --no-objective skips this");
        }
        let title = run.problem.title();
        let mut file = self.output.as_deref().map(|path| (path, OutputFile::new(path)));
        let exported = match &mut file {
            None => solver.export_dimacs(&title, &mut Stdout(run))?,
            Some((path, file)) => solver.export_dimacs(&title, file).map_err(|error| match error {
                Error::Engine(EngineError::External(cause)) => Error::file("write", path, cause),
                error => error,
            })?,
        };
        run.wrap_up();

        let mut report = Report::default();
        report.set("complete", true);
        report.set("variables", exported.variables);
        report.set("clauses", exported.clauses);
        report.set("objective", exported.optimum);
        if let Some((path, file)) = file {
            file.commit().map_err(|cause| Error::file("write", path, cause))?;
            let (variables, clauses) = (counted(exported.variables, "variable"), counted(exported.clauses, "clause"));
            report.text = format!("wrote {variables} and {clauses} to {}\n", one_line(&path.to_string_lossy()));
        }
        Ok(report)
    }
}

struct Stdout<'a, 'run>(&'a mut Run<'run>);

impl Write for Stdout<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

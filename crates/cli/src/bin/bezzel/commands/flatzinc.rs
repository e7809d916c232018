//! `bezzel flatzinc`: the interface that MiniZinc expects of a solver.

use std::fmt::Write;
use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use bezzel::model::Instance;
use bezzel::model::flat::{FlatModel, Hints};
use bezzel::{Answer, Error, Observer, Status, Stopped};

use crate::options::{Common, EngineName, Input, Solving};
use crate::runs::{self, Report, Run, Times};
use crate::session::Exit;

const EXAMPLES: &str = "\
Examples:
  minizinc --solver bezzel --compile model.mzn
  bezzel flatzinc model.fzn -a

`bezzel solve`, `count` and `compare` also take .fzn files.";

const UNKNOWN: &str = "=====UNKNOWN=====\n";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct FlatZinc {
    /// A .fzn file
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// Print all solutions; with an objective, each improvement
    #[arg(short, long)]
    all_solutions: bool,
    /// With an objective, print each improvement
    #[arg(short, long)]
    intermediate: bool,
    /// Print up to this many solutions of a problem without an objective
    #[arg(short, long, value_name = "K")]
    num_solutions: Option<u64>,
    /// Ignore the search annotations
    #[arg(short, long)]
    free_search: bool,
    /// How many threads may work [default: all cores]
    #[arg(short, long, value_name = "N")]
    parallel: Option<NonZeroUsize>,
    /// Seed the random choices
    #[arg(short, long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    random_seed: i128,
    /// Print statistics, as comments
    #[arg(short, long)]
    statistics: bool,
    /// End after this many milliseconds
    #[arg(short, long, value_name = "MS")]
    time_limit: Option<u64>,
    /// The backtracker, or the SAT encoding
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
}

impl FlatZinc {
    pub fn run(&self) -> ! {
        let input = Input { problem: self.file.clone(), ..Input::default() };
        let time_limit = self.time_limit.and_then(NonZeroU64::new).map(|limit| Duration::from_millis(limit.get()));
        let common = Common { threads: self.parallel, time_limit, seed: self.random_seed as u64, ..Common::default() };
        runs::for_each(&input, &common, |_| runs::single("flatzinc"), &|run| self.solve(run))
    }

    fn solve(&self, run: &mut Run<'_>) -> Result<Report, Error> {
        // MiniZinc takes any other exit code for an error, and reads from the output alone how far the search came.
        let progress = run.progress().clone();
        run.if_stopped(move |report| {
            let has_printed = progress.solutions.load(std::sync::atomic::Ordering::Relaxed) > 0;
            (report.exit, report.text) = (Exit::Answered, if has_printed { "" } else { UNKNOWN }.to_owned());
        });
        let mut solver = run.solver(&Solving::default(), self.engine)?;
        let optimises = solver.flat().objective.is_some();
        let limit = match self.num_solutions {
            _ if optimises => Some(1),
            Some(0) => None,
            limit => limit.or((!self.all_solutions).then_some(1)),
        };
        let hints = &solver.flat().hints;
        if *hints != Hints::default() {
            let hints =
                if self.free_search { Hints::default() } else { Hints { any_order: limit.is_none(), ..hints.clone() } };
            solver = solver.with_flat(FlatModel { hints, ..solver.flat().clone() });
        }
        let shows_improvements = optimises && (self.all_solutions || self.intermediate || self.num_solutions.is_some());
        let mut printer = Printer { run, instance: solver.instance().clone(), shows_improvements, text: Vec::new() };
        let answer = solver.search(limit, &mut printer)?;

        let mut text = match answer.status {
            Status::Unknown => UNKNOWN,
            Status::Unsatisfiable => "=====UNSATISFIABLE=====\n",
            _ if answer.status == Status::Optimal || answer.count.is_some() => "==========\n",
            _ => "",
        }
        .to_owned();
        if self.statistics {
            text += &statistics(&answer, solver.flat(), run.times());
        }
        Ok(Report { text, ..Report::default() })
    }
}

struct Printer<'a, 'run> {
    run: &'a mut Run<'run>,
    instance: Arc<Instance>,
    shows_improvements: bool,
    text: Vec<u8>,
}

impl Printer<'_, '_> {
    fn print(&mut self, values: &[i64]) {
        self.text.clear();
        self.instance.write_flatzinc(values, &mut self.text);
        self.text.extend_from_slice(b"----------\n");
        self.run.write(&self.text);
        self.run.progress().solutions.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
    }
}

impl Observer for Printer<'_, '_> {
    fn solution(&mut self, values: &[i64]) -> Result<(), Stopped> {
        if !self.shows_improvements {
            self.print(values);
        }
        Ok(())
    }

    fn improvement(&mut self, values: &[i64], _: i64) {
        if self.shows_improvements {
            self.print(values);
        }
    }
}

fn statistics(answer: &Answer, flat: &FlatModel, times: Times) -> String {
    let mut text = String::new();
    let mut line = |name: &str, value: &dyn std::fmt::Display| _ = writeln!(text, "%%%mzn-stat: {name}={value}");
    line("initTime", &times.load.as_secs_f64());
    line("solveTime", &times.solve.as_secs_f64());
    line("variables", &flat.variables.len());
    line("propagators", &flat.constraints.len());
    line("method", &format_args!("{:?}", answer.method));
    for (name, value) in [("objective", answer.objective), ("objectiveBound", answer.bound)] {
        value.inspect(|value| line(name, value));
    }
    answer.stats.iter().for_each(|(name, count)| line(&name.replace(' ', "_"), &count));
    text + "%%%mzn-stat-end\n"
}

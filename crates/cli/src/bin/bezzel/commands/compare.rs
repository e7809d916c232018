//! `bezzel compare`: the two engines on one problem.

use std::iter::zip;

use bezzel::render::plain;
use bezzel::{Comparison, Error, Flaw, Scope, Side, Solution, Status, Verdict};
use itertools::{Itertools, chain};
use serde_json::{Map, Value, json};
use unicode_width::UnicodeWidthStr;

use super::check::flaw_json;
use crate::options::{Common, EngineName, Input, Solving};
use crate::printer::{Printer, mark_unshown};
use crate::proof::with_proof;
use crate::report::{Column, Exit, Layout, Report, Times, align};
use crate::runs::{self, Format, Run};
use crate::words;

const EXAMPLES: &str = "\
Examples:
  bezzel compare queens -p n=10
  bezzel compare langford -p n=3..9 --method backtrack
  bezzel compare golomb-ruler --all
  bezzel compare queens -p n=20 --first --side-by-side";

const COLUMNS: &[Column] = &[
    ("verdict", 12),
    ("load", 7),
    ("search", 12),
    ("solve", 7),
    ("nodes", 10),
    ("conflicts", 9),
    ("sat", 12),
    ("solve", 7),
    ("conflicts", 9),
    ("clauses", 9),
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Compare {
    /// Compare only whether there is a solution
    #[arg(long, conflicts_with_all = ["all", "up_to_symmetry"])]
    first: bool,
    /// With an objective, compare the sets of optimal solutions, and not only the optimum
    #[arg(short, long)]
    all: bool,
    /// Show each engine's first solution, or its best, next to the other's
    #[arg(long)]
    side_by_side: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    solving: Solving,
    #[command(flatten)]
    common: Common,
}

impl Compare {
    pub fn run(&self) -> ! {
        runs::for_each(&self.input, &self.common, |_| Ok(Layout::Table(COLUMNS)), &|run| self.compare(run))
    }

    fn compare(&self, run: &mut Run<'_>) -> Result<Report, Error> {
        run.treat_as_check();
        run.if_stopped(|report| {
            *report = Report { exit: Exit::Limit, text: "inconclusive\n".into(), ..Report::default() };
            report.row = vec!["inconclusive".into()];
            report.set("verdict", "inconclusive");
            report.set("complete", false);
            report.set("engines", json!({ "search": { "status": "unknown" }, "sat": { "status": "unknown" } }));
        });
        let solver = run.solver(&self.solving, EngineName::Search)?;
        let scope = match () {
            () if self.first => Scope::Existence,
            () if self.all || self.solving.up_to_symmetry || solver.flat().objective.is_none() => Scope::Solutions,
            () => Scope::Optimum,
        };
        let comparison = solver.compare(self.solving.engine(EngineName::Sat), scope)?;
        run.wrap_up();
        let report = self.report(run, &comparison, scope)?;
        match comparison.verdict {
            Verdict::Agree => with_proof(report, run, &self.solving, &solver, &comparison.sides[1].answer),
            _ => Ok(report),
        }
    }

    fn report(&self, run: &Run<'_>, comparison: &Comparison, scope: Scope) -> Result<Report, Error> {
        let (verdict, exit) = match comparison.verdict {
            Verdict::Agree => ("agree", Exit::Answered),
            Verdict::Disagree(_) => ("disagree", Exit::CheckFailed),
            Verdict::Inconclusive(_) => ("inconclusive", Exit::Limit),
        };
        let mut report = Report { exit, ..Report::default() };
        let load = run.times().load;
        let mut engines = Map::new();
        for side in &comparison.sides {
            let part =
                Report::of(&side.answer, Some(side.engine), Some(Times { load, solve: side.time }), self.common.stats);
            let mut fields = serde_json::json!(part.fields);
            if self.side_by_side {
                fields["solution"] = json!(side.solution.as_ref().map(Solution::vars));
            }
            engines.insert(side.engine.into(), fields);
            report.notes += &part.notes;
        }
        report.set("verdict", verdict);
        report.set("complete", exit != Exit::Limit);
        report.set("engines", engines);
        report.set("assignments_tried", comparison.assignments_tried);

        let [search, sat] = comparison.sides.each_ref().map(Figures::of);
        report.text = table([&search, &sat]) + &format!("loaded in {}\n", words::time(load));
        report.row = vec![verdict.into(), words::time(load)];
        report.row.extend([search.found, search.time, search.nodes, search.conflicts]);
        report.row.extend([sat.found, sat.time, sat.conflicts, sat.clauses]);
        match &comparison.verdict {
            Verdict::Agree => report.text += &self.describe_agreement(comparison, scope),
            Verdict::Inconclusive(limit) => {
                report.text += "inconclusive: a limit ended the comparison\n";
                report.notes.extend(limit.iter().map(|limit| format!("{limit}\n")));
            }
            Verdict::Disagree(disagreement) => {
                let (witness, flaws) = (disagreement.witness.as_ref(), &disagreement.flaws);
                report.set("message", &*disagreement.message);
                report.set("witness", json!(witness.map(Solution::vars)));
                report.set("broken", flaws.iter().map(flaw_json).collect::<Value>());
                report.details = format!("disagree: {}\n", disagreement.message);
                // `[show]` may well fail on an assignment that is no solution.
                let can_show = !flaws.iter().any(|flaw| matches!(flaw, Flaw::Domain { .. }));
                report.details.extend(witness.map(|witness| {
                    let shown = can_show.then(|| show(run.format(), witness, None).ok()).flatten();
                    format!("{}{}\n", shown.unwrap_or_default(), words::assignments(&witness.vars(), usize::MAX))
                }));
                report.details.extend(flaws.iter().map(|flaw| format!("{}\n", plain(&flaw.to_string()))));
            }
        }
        if self.side_by_side && !self.common.json {
            match side_by_side(run.format(), &comparison.sides) {
                // A stop while showing must not cost the verdict.
                Err(Error::Stopped(_)) => {
                    for Side { engine, solution, .. } in &comparison.sides {
                        let vars = solution.as_ref().map(Solution::vars).unwrap_or_default();
                        report.details += &format!("{engine}: {}\n", words::assignments(&vars, usize::MAX));
                    }
                    mark_unshown(&mut report);
                    report.exit = report.exit.max(exit);
                }
                shown => report.details += &shown?,
            }
        }
        Ok(report)
    }

    fn describe_agreement(&self, comparison: &Comparison, scope: Scope) -> String {
        let answer = &comparison.sides[0].answer;
        let optimum = answer.objective.map(|optimum| format!(" at the optimum, {optimum}")).unwrap_or_default();
        let mut text = match (&answer.count, answer.objective) {
            _ if answer.status == Status::Unsatisfiable => "agree: there is no solution\n".into(),
            (Some(count), _) if self.solving.up_to_symmetry => {
                format!("agree: the same solutions{optimum}, in {}\n", words::counted(count, "class"))
            }
            (Some(count), _) => format!("agree: the same {}{optimum}\n", words::counted(count, "solution")),
            (None, Some(optimum)) if scope == Scope::Optimum => format!("agree: the optimum is {optimum}\n"),
            (None, _) => "agree: there is a solution\n".into(),
        };
        if let Some(assignments) = comparison.assignments_tried {
            text += &format!("  trying {} confirms it\n", words::counted(assignments, "assignment"));
        }
        if let Some(counted) = &comparison.fast_count {
            text += &format!("  `count`, by {}, gives the same number\n", counted.method);
        }
        text
    }
}

/// What the tables say of one engine.
struct Figures {
    engine: &'static str,
    method: &'static str,
    found: String,
    time: String,
    nodes: String,
    conflicts: String,
    clauses: String,
}

impl Figures {
    fn of(side: &Side) -> Self {
        let answer = &side.answer;
        let found = match (&answer.count, answer.objective) {
            _ if !answer.complete => "incomplete".into(),
            _ if answer.status == Status::Unsatisfiable => "no solution".into(),
            (Some(count), Some(optimum)) => format!("{count} at {optimum}"),
            (Some(count), None) => count.to_string(),
            (None, Some(optimum)) => format!("optimum {optimum}"),
            (None, None) => "solved".into(),
        };
        let [nodes, conflicts, clauses] = [&["nodes"][..], &["conflicts", "failures"], &["clauses"]].map(|names| {
            names.iter().find_map(|name| answer.stats.get(name)).map_or("-".into(), |count| count.to_string())
        });
        let time = words::time(side.time);
        Self { engine: side.engine, method: answer.method, found, time, nodes, conflicts, clauses }
    }

    fn row(&self) -> [&str; 7] {
        [self.engine, self.method, &self.found, &self.time, &self.nodes, &self.conflicts, &self.clauses]
    }
}

fn table(sides: [&Figures; 2]) -> String {
    let header = ["engine", "method", "answer", "time", "nodes", "conflicts", "clauses"];
    let rows = chain([header], sides.map(Figures::row)).map(|row| row.map(String::from)).collect_vec();
    let widths: [usize; 7] = std::array::from_fn(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let lines = rows.into_iter().map(|mut row| {
        zip(&mut row[..2], widths).for_each(|(name, width)| *name = format!("{name:width$}"));
        align(row, widths)
    });
    lines.collect()
}

fn show(format: Format, solution: &Solution, other: Option<&Solution>) -> Result<String, Error> {
    let mut text = Vec::new();
    let mut printer = Printer::new(solution.instance(), Format { json: false, ..format });
    printer.print_marked(&mut text, solution.raw(), other.map(Solution::raw))?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn side_by_side(format: Format, [left, right]: &[Side; 2]) -> Result<String, Error> {
    let column = |side: &Side, other: &Side| {
        let shown =
            side.solution.as_ref().map(|solution| show(format, solution, other.solution.as_ref())).transpose()?;
        Ok::<_, Error>(format!("{}\n{}", side.engine, shown.as_deref().unwrap_or("none found")))
    };
    let (left, right) = (column(left, right)?, column(right, left)?);
    let visible = |line: &str| anstream::adapter::strip_str(line).map(UnicodeWidthStr::width).sum::<usize>();
    let width = left.lines().map(visible).max().unwrap_or(0) + 4;
    let lines = left.lines().zip_longest(right.lines()).map(|pair| {
        let (left, right) = pair.or("", "");
        format!("{left}{}{right}", " ".repeat(width - visible(left))).trim_end().to_owned() + "\n"
    });
    Ok(lines.collect())
}

//! `bezzel explain`: why there is no solution.

use std::sync::{Arc, Mutex};

use bezzel::model::Instance;
use bezzel::model::flat::VarId;
use bezzel::render::one_line;
use bezzel::{Answer, Conflict, Data, Error, Explanation, Params, Solution, Status};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::options::{Common, EngineName, Input, Solving};
use crate::printer::{Printer, show_within_limits};
use crate::report::{Exit, Layout, Report};
use crate::runs::{self, Format, Run};
use crate::words::{self, counted};

const EXAMPLES: &str = "\
Examples:
  bezzel explain sudoku -p puzzle=@mine.txt
  bezzel explain sudoku --where \"cell[1, 3] == 7\"    Why can't that cell be 7?
  bezzel explain langford -p n=30";

/// The text names this many members of a conflict that is not minimal, or this many empty domains. JSON has all.
const MOST_LINES: usize = 200;
/// The characters shown of a loop value, and of a constraint's text.
const LONGEST_VALUE: usize = 40;
const LONGEST_TEXT: usize = 160;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Explain {
    /// The engine that decides whether there is a solution; the SAT encoding then shrinks the conflict
    #[arg(long, value_enum, default_value_t)]
    engine: EngineName,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    common: Common,
}

impl Explain {
    pub fn run(&self) -> ! {
        runs::for_each(&self.input, &self.common, |_| Ok(Layout::Blocks), &|run| self.explain(run))
    }

    fn explain(&self, run: &mut Run<'_>) -> Result<Report, Error> {
        run.treat_as_check();
        let options = run.options(&Solving::default(), self.engine)?;
        let instance = run.instance()?;
        run.progress().facts().engine = Some(self.engine.name());

        let latest = Arc::new(Mutex::new(None::<Conflict>));
        let (known, names, json) = (latest.clone(), instance.clone(), self.common.json);
        run.if_stopped(move |report| {
            report.set("conflict", Value::Null);
            if let Some(conflict) = known.lock().ok().and_then(|mut known| known.take()) {
                report.set("status", Status::Unsatisfiable.name());
                describe_conflict(report, &names, &conflict, json);
            }
        });
        let keep = |conflict: &Conflict| _ = latest.lock().map(|mut latest| *latest = Some(conflict.clone()));
        let explanation = bezzel::explain(&instance, &options, &keep)?;
        // Showing a solution can take long, and so stays under the limits.
        if !matches!(explanation, Explanation::Solution(_)) {
            run.wrap_up();
        }

        let refuted =
            |complete| Answer { status: Status::Unsatisfiable, complete, count: Some(0u8.into()), ..Answer::default() };
        match explanation {
            Explanation::Solution(solution) => report_solution(run, &solution),
            Explanation::EmptyDomains(vars) => {
                let mut report = run.report(&refuted(true));
                describe_empty_domains(&mut report, &instance, &vars);
                Ok(report)
            }
            Explanation::Conflict(conflict) => {
                let mut report = run.report(&refuted(conflict.is_minimal));
                describe_conflict(&mut report, &instance, &conflict, json);
                Ok(report)
            }
        }
    }
}

fn report_solution(run: &Run<'_>, solution: &Solution) -> Result<Report, Error> {
    let mut report = run.report(&Answer { status: Status::Satisfiable, complete: true, ..Answer::default() });
    report.set("conflict", Value::Null);
    report.text = "there is no conflict: this is a solution\n".into();
    report.exit = Exit::CheckFailed;
    let (format, kept) = (Format { objective: false, ..run.format() }, solution.clone());
    let show = |out: &mut Vec<u8>| Printer::new(solution.instance(), format).print(out, solution.raw());
    show_within_limits(run, report, show, move |report| {
        Printer::new(kept.instance(), format).print_variables(&mut report.solutions, kept.raw());
    })
}

fn describe_empty_domains(report: &mut Report, instance: &Instance, vars: &[VarId]) {
    let names = vars.iter().map(|&var| instance.var_name(var)).collect_vec();
    let line = |name: &String| format!("no solution: the domain of {} is empty\n", one_line(name));
    report.text = names.iter().take(MOST_LINES).map(line).join("") + &overflow(names.len());
    report.set("conflict", json!([]));
    report.set("minimal", true);
    report.set("empty_domains", names);
}

fn describe_conflict(report: &mut Report, instance: &Instance, conflict: &Conflict, json: bool) {
    let size = conflict.rules.len();
    let shown = if conflict.is_minimal || json { size } else { MOST_LINES };
    let rules = conflict.rules.iter().take(shown).map(|&rule| instance.rule(rule)).collect_vec();
    report.text = match (size, conflict.is_minimal) {
        (1, true) => "no solution: this constraint cannot hold\n".into(),
        (_, true) => format!("no solution: these {size} constraints conflict, and none can be dropped\n"),
        (_, false) => format!(
            "no solution: a conflict of {}, not minimal, so some may be needless\n",
            counted(size, "constraint")
        ),
    };

    let mut entries = Vec::new();
    for ((name, place), members) in &rules.iter().chunk_by(|rule| (&rule.name, &rule.place)) {
        let (file, line) = (place.source.name(), place.line());
        let source = words::shortened(place.text(), LONGEST_TEXT);
        report.text += &format!("\n{} ({}:{line})\n  {}\n", one_line(name), one_line(file), one_line(&source));
        for rule in members {
            if !rule.bindings.is_empty() {
                let values = rule.bindings.iter().map(|(name, value)| format!("{name} = {}", brief(value))).join(", ");
                report.text += &format!("    {}\n", one_line(&values));
            }
            let bindings: Params = rule.bindings.iter().cloned().collect();
            entries.push(json!({ "name": name, "line": line, "bindings": bindings, "file": file }));
        }
    }
    if shown < size {
        report.text += &overflow(size);
    }
    report.text.extend(conflict.parity.iter().chain(&conflict.weights).map(|words| format!("\n{}\n", one_line(words))));
    report.notes.extend(conflict.limit.iter().map(|limit| format!("{limit}\n")));
    report.set("conflict", entries);
    report.set("minimal", conflict.is_minimal);
    report.set("parity", conflict.parity.clone());
    report.set("weights", conflict.weights.clone());
}

/// A loop value. A long list, such as a row of a grid, is known by its ends.
fn brief(value: &Data) -> String {
    let text = value.to_string();
    match value.as_list() {
        Some([first, _, .., last]) if text.len() > LONGEST_VALUE => format!("[{}, …, {}]", brief(first), brief(last)),
        _ => words::shortened(&text, LONGEST_VALUE),
    }
}

fn overflow(count: usize) -> String {
    if count > MOST_LINES { format!("and {} more, which --json lists\n", count - MOST_LINES) } else { String::new() }
}

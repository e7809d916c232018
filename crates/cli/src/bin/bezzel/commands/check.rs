//! `bezzel check`: a problem's size, or the verdict on a solution made elsewhere.

use std::path::{Path, PathBuf};

use bezzel::model::flat::Sense;
use bezzel::render::{one_line, plain};
use bezzel::{Error, Flaw, Solver};
use serde_json::{Value, json};

use crate::options::{Common, EngineName, Input, Solving};
use crate::report::{Column, Exit, Layout, Report};
use crate::runs::{self, Batch, Run};
use crate::words::{self, counted};

const EXAMPLES: &str = "\
Examples:
  bezzel check my-puzzle.toml
  bezzel check queens -p n=4 --solution answer.json    With answer.json holding {\"q\": [2, 4, 1, 3]}";

const COLUMNS: &[Column] =
    &[("variables", 10), ("constraints", 11), ("flat variables", 14), ("flat constraints", 16), ("time", 8)];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// Judge the variables' values in this JSON file, or each solution that `solve --json` wrote to it
    #[arg(long, value_name = "FILE")]
    solution: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    common: Common,
}

impl Check {
    pub fn run(&self) -> ! {
        let layout = |_: &Batch| Ok(if self.solution.is_some() { Layout::Blocks } else { Layout::Table(COLUMNS) });
        runs::for_each(&self.input, &self.common, layout, &|run| {
            run.treat_as_check();
            let solver = run.solver(&Solving::default(), EngineName::Search)?;
            match &self.solution {
                Some(path) => judge(run, &solver, path),
                None => measure(run, &solver),
            }
        })
    }
}

fn measure(run: &Run<'_>, solver: &Solver) -> Result<Report, Error> {
    let (instance, flat) = (solver.instance(), solver.flat());
    run.problem.expects_until(run.stop())?;
    let maps = instance.symmetries(run.stop())?.len();
    let (variables, aux) = (flat.declared(), flat.declared() - flat.decisions().count());
    let sense =
        flat.objective.map(|objective| if objective.sense == Sense::Minimize { "minimize" } else { "maximize" });
    let load = run.times().load;

    let mut report = Report::default();
    report.set("complete", true);
    report.set("variables", variables);
    report.set("aux_variables", aux);
    report.set("constraints", instance.rule_count());
    report.set("flat", json!({ "variables": flat.variables.len(), "constraints": flat.constraints.len() }));
    report.set("sense", sense);
    report.set("symmetries", maps);
    report.set("stats", json!({ "load_seconds": load.as_secs_f64() }));

    let sizes = [variables, instance.rule_count(), flat.variables.len(), flat.constraints.len()];
    report.row = sizes.iter().map(usize::to_string).chain([words::time(load)]).collect();
    let mut facts = vec![counted(variables, "variable")];
    facts.extend((aux > 0).then(|| format!("{aux} of them aux")));
    facts.push(counted(sizes[1], "constraint"));
    facts.extend(sense.map(|sense| format!("an objective to {sense}")));
    facts.extend((maps > 0).then(|| counted(maps, "symmetry map")));
    report.text = format!(
        "{}: {}\nthe engines see {} and {}; loaded in {}\n",
        one_line(run.problem.name().unwrap_or(run.problem.source().name())),
        facts.join(", "),
        counted(sizes[2], "variable"),
        counted(sizes[3], "constraint"),
        words::time(load),
    );
    Ok(report)
}

fn judge(run: &Run<'_>, solver: &Solver, path: &Path) -> Result<Report, Error> {
    let answers = bezzel::read_answers(path)?;
    let (mut report, mut broken, mut objective) = (Report::default(), Vec::new(), None);
    for (number, vars) in (1..).zip(&answers) {
        run.stop().check()?;
        let name = if answers.len() == 1 { "the solution".into() } else { format!("solution {number}") };
        let judgement =
            solver.judge(vars).map_err(|error| error.note(format!("this is {name} in `{}`", words::path(path))))?;
        if judgement.flaws.is_empty() {
            objective = judgement.assignment.objective().filter(|_| run.objective && answers.len() == 1);
            continue;
        }
        report.exit = Exit::CheckFailed;
        report.text += &format!("{name} is wrong:\n");
        for flaw in &judgement.flaws {
            report.text += &format!("  {}\n", plain(&flaw.to_string()));
            let mut entry = flaw_json(flaw);
            entry["solution"] = number.into();
            broken.push(entry);
        }
    }
    if broken.is_empty() {
        report.text = match (answers.len(), objective) {
            (1, Some(value)) => format!("the solution is valid, with objective {value}; optimality is not checked\n"),
            (1, None) => "the solution is valid\n".into(),
            (count, _) => format!("all {count} solutions are valid\n"),
        };
    }
    report.set("complete", true);
    report.set("valid", broken.is_empty());
    report.set("objective", objective);
    report.set("broken", broken);
    Ok(report)
}

/// A flaw as an entry of `broken`.
pub fn flaw_json(flaw: &Flaw) -> Value {
    let message = flaw.to_string();
    match flaw {
        Flaw::Constraint { name, place, bindings } => {
            let bindings: bezzel::Params = bindings.iter().cloned().collect();
            json!({ "name": name, "line": place.line(), "bindings": bindings, "message": message })
        }
        Flaw::Domain { variable, value } => json!({ "variable": variable, "value": value, "message": message }),
        Flaw::UndefinedObjective | Flaw::Objective { .. } => json!({ "message": message }),
    }
}

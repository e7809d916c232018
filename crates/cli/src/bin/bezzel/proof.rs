//! `--proof`: has an answer proved, and adds what came of it to the report.

use std::path::Path;

use bezzel::render::one_line;
use bezzel::{Answer, Certified, Error, Proof, Solver, Status};
use serde_json::{Value, json};

use crate::options::Solving;
use crate::report::{Exit, Report};
use crate::runs::{CERTIFICATE_FILE, Run};
use crate::words::counted;

/// Proves `answer` if that was asked for. An answer without its proof is still reported, but not with exit code 0.
pub fn with_proof(
    mut report: Report,
    run: &Run<'_>,
    solving: &Solving,
    solver: &Solver,
    answer: &Answer,
) -> Result<Report, Error> {
    let Some(folder) = &solving.proof else { return Ok(report) };
    run.wrap_up();
    let proved = match answer.complete {
        true => solver.prove(&solving.sat(), answer, &run.problem.title(), &run.own_folder(folder)),
        false => Err(bezzel::Stopped.into()),
    };
    let (exit, why) = match proved {
        Ok(Some(proof)) => {
            run.keep_proof(&proof.refutation);
            describe(&mut report, answer, &proof);
            return Ok(report);
        }
        Ok(None) => (Exit::BadInput, "the listing is unfinished, and a proof shows that there are no more solutions"),
        Err(Error::Stopped(_)) => (Exit::Limit, "the run was cut short"),
        Err(error) => return Err(error),
    };
    report.set("proof", Value::Null);
    report.notes += &format!("no proof: {why}\n");
    if report.exit == Exit::Answered {
        report.exit = exit;
    }
    Ok(report)
}

/// Writes the certificate of `answer` into the run's folder, as its proof.
pub fn with_certificate(
    mut report: Report,
    run: &Run<'_>,
    folder: &Path,
    solver: &Solver,
    answer: &Answer,
    certified: &Certified,
) -> Result<Report, Error> {
    let (folder, claim) = (run.own_folder(folder), claim(answer));
    std::fs::create_dir_all(&folder).map_err(|cause| Error::file("create the folder", &folder, cause))?;
    let (path, title) = (folder.join(CERTIFICATE_FILE), format!("{}: {claim}", run.problem.title()));
    bezzel::write_file(&path, format!("{}\n", certified.to_json(solver.instance(), &title)))?;
    run.keep_proof(&path);
    let (file, steps) = (path.to_string_lossy(), certified.certificate().steps.len());
    report.notes += &format!(
        "proved that {claim}\n  {} holds the certificate; {} checked\n",
        one_line(&file),
        counted(steps, "step")
    );
    report.set("proof", json!({ "certificate": file, "steps": steps }));
    Ok(report)
}

fn claim(answer: &Answer) -> String {
    match (answer.objective, &answer.count) {
        _ if answer.status == Status::Unsatisfiable => "there is no solution".into(),
        (Some(optimum), Some(count)) => {
            format!("the optimum is {optimum}, with exactly {}", counted(count, "solution"))
        }
        (Some(optimum), None) => format!("the optimum is {optimum}"),
        (None, _) => format!("the problem has exactly {}", counted(&answer.at_least, "solution")),
    }
}

fn describe(report: &mut Report, answer: &Answer, proof: &Proof) {
    let claim = claim(answer);
    let [cnf, drat] = [&proof.formula, &proof.refutation].map(|path| path.to_string_lossy());
    let steps = counted(proof.steps, "step");
    report.notes +=
        &format!("proved that {claim}\n  {} refutes {}; {steps} checked\n", one_line(&drat), one_line(&cnf));
    report.set("proof", json!({ "cnf": cnf, "drat": drat, "clauses": proof.clauses, "steps": proof.steps }));
}

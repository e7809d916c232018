//! Puts a question to a problem file, on one thread and within a time limit:
//! `ask solve|count|list PROBLEM.toml DATA.json SECONDS`. Without arguments it counts the eight queens.

use std::process::ExitCode;
use std::time::Duration;

use bezzel::{Error, Options, Problem, Solver};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let mut options = Options::default();
    options.settings.threads = 1;
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (question, problem) = match &arguments[..] {
        [question, path, data, seconds] => {
            let (stop, limit) = (options.settings.stop.clone(), Duration::from_secs(seconds.parse()?));
            std::thread::spawn(move || {
                std::thread::sleep(limit);
                stop.raise();
            });
            (question.as_str(), Problem::read(path)?.with_params(bezzel::read_params(data.as_ref())?)?)
        }
        _ => ("count", Problem::bundled("queens")?),
    };
    match Solver::with_options(&problem, options).and_then(|solver| answer(&solver, question)) {
        Ok(answer) => println!("{answer}"),
        Err(Error::Stopped(_)) => return Ok(ExitCode::from(3)),
        Err(error) => return Err(error.into()),
    }
    Ok(ExitCode::SUCCESS)
}

fn answer(solver: &Solver, question: &str) -> Result<String, Error> {
    Ok(match question {
        "solve" => solver.solve()?.map_or("no solution".into(), |solution| solution.to_string()),
        "list" => solver.solutions().try_fold(0u64, |seen, solution| solution.map(|_| seen + 1))?.to_string(),
        _ => solver.count()?.to_string(),
    })
}

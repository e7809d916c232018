//! Another program as the solver: `PROGRAM FILE.cnf`, answering on its output as the SAT competitions lay down.
//!
//! Each call is a new process on the whole formula. A model is checked against every clause. "No model" is taken on
//! trust, unless a proof is asked for.

use std::io::{self, BufRead, BufReader, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Stats, Stop};

use super::{Answer, Model, Solver};
use crate::cnf::{Cnf, Literal, dimacs};

pub(super) struct Program {
    path: PathBuf,
    cnf: Cnf,
    calls: u64,
    stop: Stop,
}

impl Program {
    pub fn new(path: &Path, stop: &Stop) -> Self {
        Self { path: path.into(), cnf: Cnf::default(), calls: 0, stop: stop.clone() }
    }
}

fn extend(cnf: &mut Cnf, clause: &[Literal]) {
    cnf.variables = clause.iter().map(|literal| literal.variable()).fold(cnf.variables, usize::max);
    cnf.push(clause);
}

impl Solver for Program {
    fn add(&mut self, clause: &[Literal]) -> Result<(), Halt> {
        extend(&mut self.cnf, clause);
        Ok(self.stop.check()?)
    }

    fn solve(&mut self, assumptions: &[Literal]) -> Result<Answer, Halt> {
        self.calls += 1;
        let mut cnf = self.cnf.clone();
        assumptions.iter().for_each(|&assumption| extend(&mut cnf, &[assumption]));
        let file = tempfile::NamedTempFile::with_suffix(".cnf").map_err(no_scratch_file)?;
        dimacs::save(&cnf, "", &file, file.path(), &self.stop)?;
        Ok(run(&self.path, &[file.path()], &cnf, &self.stop)?.map_or(Answer::Unsatisfiable, Answer::Satisfiable))
    }

    fn report(&self, stats: &mut Stats) {
        stats.add("solves", self.calls);
    }
}

fn no_scratch_file(error: io::Error) -> EngineError {
    EngineError::External(format!("cannot use a temporary file for the SAT solver: {error}"))
}

/// Runs the program on files, the first of which holds `cnf`, and returns its model if it has one.
pub(crate) fn run(program: &Path, files: &[&Path], cnf: &Cnf, stop: &Stop) -> Result<Option<Model>, Halt> {
    let fault = |what: String| EngineError::External(format!("the SAT solver `{}` {what}", program.display()));
    let scratch = || tempfile::tempfile().and_then(|file| Ok((file.try_clone()?, file))).map_err(no_scratch_file);
    let ((stdout, mut output), (stderr, mut complaints)) = (scratch()?, scratch()?);
    let mut command = Command::new(program);
    command.args(files).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().map_err(|error| fault(format!("could not be started: {error}")))?;
    let status = wait(&mut child, stop).map_err(|error| fault(format!("could not be waited for: {error}")))?;
    stop.check()?;

    [&mut output, &mut complaints].into_iter().try_for_each(Seek::rewind).map_err(no_scratch_file)?;
    let Some(code @ (0 | 10 | 20)) = status.code() else {
        let complaint = BufReader::new(complaints).lines().map_while(Result::ok).next();
        return Err(fault(format!(
            "failed with {status}{}",
            complaint.map_or(String::new(), |line| format!(": {}", quote(&line)))
        ))
        .into());
    };
    let model = read_answer(BufReader::new(output), cnf.variables).map_err(fault)?;
    if code == if model.is_some() { 20 } else { 10 } {
        return Err(fault(format!("gave exit code {code}, which contradicts its answer")).into());
    }
    let is_false = |model: &Model| cnf.clauses().any(|clause| !clause.iter().any(|&literal| model.holds(literal)));
    if model.as_ref().is_some_and(is_false) {
        return Err(fault("gave a model that does not satisfy the formula".into()).into());
    }
    Ok(model)
}

/// Waits for the child, and ends it when the work should stop.
fn wait(child: &mut Child, stop: &Stop) -> io::Result<ExitStatus> {
    let mut nap = Duration::from_micros(200);
    while !stop.is_raised() {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        std::thread::sleep(nap);
        nap = nap.mul_f32(1.1).min(Duration::from_millis(10));
    }
    // The program may be a script, whose own children are in its process group.
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    child.kill()?;
    child.wait()
}

/// The error completes a sentence about the program.
fn read_answer(output: impl BufRead, variables: usize) -> Result<Option<Model>, String> {
    let (mut is_satisfiable, mut model, mut stray) = (None, Model::default(), None);
    for line in output.split(b'\n') {
        let line = line.map_err(|error| format!("wrote output that cannot be read: {error}"))?;
        let line = String::from_utf8_lossy(&line);
        let mut words = line.split_whitespace();
        match words.next() {
            Some("s") => {
                is_satisfiable = match (is_satisfiable, words.next()) {
                    (None, Some("SATISFIABLE")) => Some(true),
                    (None, Some("UNSATISFIABLE")) => Some(false),
                    _ => return Err(format!("gave no clear answer: {}", quote(&line))),
                }
            }
            Some("v") => {
                for word in words.filter(|&word| word != "0") {
                    let number = word
                        .parse::<i64>()
                        .ok()
                        .filter(|number| (1..=variables as u64).contains(&number.unsigned_abs()));
                    let number = number.ok_or_else(|| {
                        format!("gave {} as a value, which is no literal of the formula", quote(word))
                    })?;
                    model.set(Literal::positive(number.unsigned_abs() as usize).is(number > 0));
                }
            }
            None | Some("c") => {}
            Some(_) => _ = stray.get_or_insert_with(|| format!(", only {}", quote(&line))),
        }
    }
    let missing = || format!("printed neither `s SATISFIABLE` nor `s UNSATISFIABLE`{}", stray.unwrap_or_default());
    Ok(is_satisfiable.ok_or_else(missing)?.then_some(model))
}

/// The start of another program's text, made safe to print.
fn quote(text: &str) -> String {
    format!("{:?}", text.trim().chars().take(120).collect::<String>())
}

//! `bezzel test`: the `[[expect]]` entries of problem files, on both engines.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use bezzel::model::Expect;
use bezzel::render::{one_line, plain};
use bezzel::{BigUint, Error, Options, Problem};
use serde_json::json;

use crate::options::{Common, EngineName, Input, Solving};
use crate::report::{Exit, Frame, Output, Report};
use crate::runs::{self, Case, Run};
use crate::session::{Session, supervise};
use crate::words;

const EXAMPLES: &str = "\
Examples:
  bezzel test my-puzzle.toml
  bezzel test problems
  bezzel test queens --slow";

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// The SAT engine may have to list what it counts, which takes too long past this. Classes it must always list.
const MOST_LISTED: u32 = 100_000;
/// So a larger count gets this long, and is skipped if that is not enough.
const LARGE_COUNT_TIME: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Test {
    /// Problem files, folders of them, or names of bundled problems
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also check the entries marked slow, on the backtracker alone and without the limit of 60 s
    #[arg(long)]
    slow: bool,
    /// Check on this engine only
    #[arg(long, value_enum)]
    engine: Option<EngineName>,
    #[command(flatten)]
    common: Common,
}

/// One entry on one engine.
struct Trial {
    /// The claims that are checked.
    expect: Expect,
    /// A count that is checked if it does not take long.
    large_count: Option<BigUint>,
    engine: EngineName,
    /// Why some claims, or all, are not checked.
    skip: Option<&'static str>,
}

#[derive(Default)]
struct Score {
    runs: usize,
    passed: usize,
    failed: usize,
    skipped: usize,
    unfinished: usize,
    errors: usize,
}

impl Test {
    pub fn run(&self) -> ! {
        supervise(&self.common, |session| self.test(session))
    }

    fn test(&self, session: &Session) -> Result<(), Error> {
        session.console.treat_as_check();
        let files = session.preparing(|| {
            let mut paths = Vec::new();
            self.paths.iter().try_for_each(|path| find_files(path, &mut paths))?;
            let load = |path: &PathBuf| runs::open_problem(path).and_then(|problem| Ok((problem.expects()?, problem)));
            Ok::<Vec<_>, Error>(paths.iter().map(load).collect())
        })?;
        let (mut score, mut is_cut_short) = (Score::default(), false);
        'files: for loaded in files.iter().cloned() {
            let Ok((expects, problem)) = loaded.map_err(|error| session.console.emit(&session.failure(error))) else {
                score.errors += 1;
                continue;
            };
            for trial in expects.iter().flat_map(|expect| self.trials(expect)) {
                if session.is_ending() {
                    session.leave_unfinished();
                    is_cut_short = true;
                    break 'files;
                }
                self.perform(session, &problem, &trial, &mut score);
            }
        }
        if score.runs + score.errors == 0 && !is_cut_short {
            let files = words::counted(files.len(), "problem file");
            return Err(Error::invalid(format!("found no [[expect]] in {files}")));
        }
        if score.skipped == score.runs && score.errors == 0 && !is_cut_short {
            let error = Error::invalid("nothing was checked, since every entry was skipped");
            session.console.emit(&session.failure(error.help("each skipped entry says why")));
        }
        session.console.emit(&Output { out: score.summary(self.common.json).into(), ..Output::default() });
        Ok(())
    }

    fn trials(&self, expect: &Expect) -> impl Iterator<Item = Trial> {
        let engines = [EngineName::Search, EngineName::Sat].into_iter();
        let engines = engines.filter(|&engine| self.engine.is_none_or(|only| only == engine));
        let engines = engines.filter(|&engine| !expect.slow || engine == self.engine.unwrap_or_default());
        engines.map(|engine| {
            let mut expect = expect.clone();
            let is_listed = |engines: &Vec<String>| engines.iter().any(|name| name == engine.name());
            let skip = match () {
                () if !expect.engines.as_ref().is_none_or(is_listed) => Some("the entry is for another engine"),
                () if expect.slow && !self.slow => Some("slow; --slow checks it"),
                () if expect.slow && engine == EngineName::Sat => Some("slow entries are for the backtracker"),
                () => None,
            };
            if skip.is_some() {
                expect = without_claims(&expect);
            }
            let is_large = |count: &mut BigUint| engine == EngineName::Sat && *count > MOST_LISTED.into();
            let skip = skip.or(expect.up_to_symmetry.take_if(is_large).map(|_| "a count of classes above 100,000"));
            Trial { large_count: expect.count.take_if(is_large), expect, engine, skip }
        })
    }

    fn perform(&self, session: &Session, problem: &Problem, trial: &Trial, score: &mut Score) {
        let case = Case {
            batch: None,
            index: score.runs,
            is_last: false,
            lanes: 1,
            input: &Input::default(),
            time_limit: self.common.time_limit.or((!trial.expect.slow).then_some(TIME_LIMIT)),
            frame: Frame { params: trial.expect.params.clone(), ..Frame::bare(&self.common) },
            problem: Ok(problem.clone()),
        };
        score.runs += 1;
        let was_skipped = AtomicBool::new(false);
        match runs::perform(session, case, &|run| trial.check(run, &was_skipped)) {
            Exit::Answered if was_skipped.load(Ordering::Relaxed) => score.skipped += 1,
            Exit::Answered => score.passed += 1,
            Exit::CheckFailed => score.failed += 1,
            Exit::Limit | Exit::Interrupted => score.unfinished += 1,
            Exit::BadInput => score.errors += 1,
        }
    }
}

fn without_claims(expect: &Expect) -> Expect {
    Expect { count: None, up_to_symmetry: None, satisfiable: None, optimum: None, solution: None, ..expect.clone() }
}

/// Checks an entry's claims, unless that takes longer than `time`.
fn check_within(
    time: Duration,
    run: &Run<'_>,
    expect: &Expect,
    mut options: Options,
) -> Result<Option<Vec<String>>, Error> {
    let stop = run.stop().child();
    options.settings.stop = stop.clone();
    let checked = std::thread::scope(|scope| {
        let (_working, end) = mpsc::channel::<()>();
        // The wait ends early when the sender is dropped.
        scope.spawn(move || end.recv_timeout(time).unwrap_or_else(|_| stop.raise()));
        bezzel::check_expect(run.problem, expect, options)
    });
    match checked {
        Err(Error::Stopped(_)) if !run.stop().is_raised() => Ok(None),
        checked => checked.map(Some),
    }
}

impl Trial {
    /// Describes each claim that is not met. Returns `None` if none was checked.
    fn unmet(&self, run: &Run<'_>, skip: &mut Option<&'static str>) -> Result<Option<Vec<String>>, Error> {
        let options = || run.options(&Solving::default(), self.engine);
        let mut unmet = None;
        let Expect { count, up_to_symmetry, satisfiable, optimum, solution, .. } = &self.expect;
        if count.is_some()
            || up_to_symmetry.is_some()
            || satisfiable.is_some()
            || optimum.is_some()
            || solution.is_some()
        {
            unmet = Some(bezzel::check_expect(run.problem, &self.expect, options()?)?);
        }
        if self.large_count.is_some() {
            let expect = Expect { count: self.large_count.clone(), ..without_claims(&self.expect) };
            // A time limit from the user is the only one.
            let time = if run.session.common.time_limit.is_some() { Duration::MAX } else { LARGE_COUNT_TIME };
            match check_within(time, run, &expect, options()?)? {
                Some(more) => unmet.get_or_insert_default().extend(more),
                None => *skip = Some("a count above 100,000 that takes over 10 s"),
            }
        }
        Ok(unmet)
    }

    fn check(&self, run: &mut Run<'_>, was_skipped: &AtomicBool) -> Result<Report, Error> {
        let (file, line) = (self.expect.place.source.name(), self.expect.place.line());
        let params = words::assignments(&self.expect.params, 24);
        let entry = format!("{}:{line}{}{params}", one_line(file), if params.is_empty() { "" } else { "  " });
        let mut skip = self.skip;
        let checked = self.unmet(run, &mut skip);
        let is_skipped = matches!(checked, Ok(None));
        was_skipped.store(is_skipped, Ordering::Relaxed);
        let (outcome, exit, unmet) = match checked.map(Option::unwrap_or_default) {
            Ok(unmet) if is_skipped => ("skipped", Exit::Answered, unmet),
            Ok(unmet) if unmet.is_empty() => ("passed", Exit::Answered, unmet),
            Ok(unmet) => ("failed", Exit::CheckFailed, unmet),
            Err(Error::Stopped(_)) => ("unfinished", Exit::Limit, Vec::new()),
            Err(error) => {
                let context = format!("this is for the entry at {entry}, on {}", self.engine.name());
                if !matches!(error, Error::Invalid(_)) {
                    run.announce(&format!("{context}:"));
                }
                return Err(error.note(context));
            }
        };

        let mut report = Report { exit, ..Report::default() };
        let word = if exit == Exit::Answered { outcome.to_owned() } else { outcome.to_uppercase() };
        let time = if is_skipped { String::new() } else { words::time(run.elapsed()) };
        let note = skip.map(|why| format!("  ({}{why})", if is_skipped { "" } else { "skipped " }));
        report.text = format!("{word:10}  {:6}  {time:>7}  {entry}{}\n", self.engine.name(), note.unwrap_or_default());
        report.text.extend(unmet.iter().map(|claim| format!("    {}\n", plain(claim))));
        if let Some(source) = self.expect.source.as_ref().filter(|_| !unmet.is_empty()) {
            report.text += &format!("    source: {}\n", one_line(source));
        }
        report.set("file", file);
        report.set("line", line);
        report.set("engine", self.engine.name());
        report.set("outcome", outcome);
        report.set("complete", exit != Exit::Limit);
        report.set("unmet", unmet);
        report.set("skipped", skip);
        report.set("seconds", run.elapsed().as_secs_f64());
        Ok(report)
    }
}

impl Score {
    fn summary(&self, json: bool) -> String {
        let Self { passed, failed, skipped, unfinished, errors, .. } = *self;
        if json {
            let line = json!({
                "type": "summary", "passed": passed, "failed": failed, "skipped": skipped,
                "unfinished": unfinished, "errors": errors,
            });
            return format!("{line}\n");
        }
        let mut parts = vec![format!("{passed} passed"), format!("{failed} failed"), format!("{skipped} skipped")];
        parts.extend((unfinished > 0).then(|| format!("{unfinished} unfinished")));
        parts.extend((errors > 0).then(|| words::counted(errors, "error")));
        parts.join(", ") + "\n"
    }
}

/// Adds `path`, or the `.toml` files under it in order of name. Links to folders are followed only when named.
fn find_files(path: &Path, files: &mut Vec<PathBuf>) -> Result<(), Error> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let entries = std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(|cause| Error::file("read", path, cause))?;
    entries.sort();
    for entry in &entries {
        let is_hidden = entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_problem = entry.extension().is_some_and(|extension| extension == "toml");
        let is_wanted = if entry.is_dir() { !entry.is_symlink() } else { is_problem };
        if is_wanted && !is_hidden {
            find_files(entry, files)?;
        }
    }
    Ok(())
}

//! Runs the binary, and reads what it wrote.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;

/// The top of the repository.
pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The seeds of a property test: from 0 to `usual`, or the range in `BEZZEL_SEEDS`, such as `0..100000`.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("BEZZEL_SEEDS") else { return 0..usual };
    let (start, end) = range.split_once("..").expect("BEZZEL_SEEDS is a range");
    start.parse().unwrap()..end.parse().unwrap()
}

/// The binary with these arguments, which are split as a shell would. It works in the top of the repository.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_bezzel"));
    command.args(shlex::split(arguments).expect("quotes are closed")).current_dir(root()).env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs the binary to its end.
pub fn bezzel(arguments: &str) -> Ran {
    Ran::of(&mut command(arguments))
}

/// An empty folder of the running test's own. It is kept, to be looked at after a failure.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Self {
        let test = std::thread::current().name().expect("tests run on named threads").replace("::", "-");
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
        _ = std::fs::remove_dir_all(&path);
        std::fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    /// A folder that holds one file.
    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new();
        scratch.write(name, content);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    /// Like [`command`], working in this folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = command(arguments);
        command.current_dir(&self.0);
        command
    }

    /// Like [`bezzel`], working in this folder.
    pub fn bezzel(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }
}

/// A finished run of the binary.
#[derive(Debug)]
pub struct Ran {
    /// Absent if a signal ended it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        Self::wait(command.spawn().unwrap())
    }

    pub fn wait(child: Child) -> Self {
        let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
        Self { code: status.code(), out: String::from_utf8(stdout).unwrap(), err: String::from_utf8(stderr).unwrap() }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\nstdout:\n{}\nstderr:\n{}", self.out, self.err);
        assert!(!self.err.contains("panicked"), "{}", self.err);
        self
    }

    /// Asserts exit code 0.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts that stdout holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "stdout lacks {text:?}:\n{}", self.out);
        self
    }

    /// Asserts that stderr holds `text`.
    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        assert!(self.err.contains(text), "stderr lacks {text:?}:\n{}", self.err);
        self
    }

    /// The JSON lines of one `type`. Every line must be JSON.
    #[track_caller]
    pub fn lines(&self, kind: &str) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"));
        self.out.lines().map(parse).filter(|line: &Value| line["type"] == kind).collect()
    }

    /// The one `result` line.
    #[track_caller]
    pub fn result(&self) -> Value {
        let mut results = self.lines("result");
        assert_eq!(results.len(), 1, "{}", self.out);
        results.remove(0)
    }

    /// The `count` of each result.
    #[track_caller]
    pub fn counts(&self) -> Vec<u64> {
        let count = |result: &Value| result["count"].as_str().and_then(|count| count.parse().ok());
        self.lines("result")
            .iter()
            .map(|result| count(result).unwrap_or_else(|| panic!("no count: {result}")))
            .collect()
    }

    /// The `vars` of each solution.
    pub fn solutions(&self) -> Vec<Value> {
        self.lines("solution").into_iter().map(|mut line| line["vars"].take()).collect()
    }
}

/// Sends a signal, such as `INT`, to a child.
#[cfg(unix)]
pub fn signal(child: &Child, name: &str) {
    let status = Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap();
    assert!(status.success());
}

/// The text of a DIMACS file, less its last clause.
pub fn without_last_clause(path: &Path) -> String {
    let text = std::fs::read_to_string(path).unwrap();
    let header = text.lines().find(|line| line.starts_with("p cnf")).unwrap();
    let (start, clauses) = header.rsplit_once(' ').unwrap();
    let text = text.replacen(header, &format!("{start} {}", clauses.parse::<usize>().unwrap() - 1), 1);
    text.trim_end().rsplit_once('\n').unwrap().0.to_owned() + "\n"
}

//! Writes formulas in the DIMACS format.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Stop};

use super::{Cnf, Literal};

pub(crate) fn write_clause(clause: impl IntoIterator<Item = Literal>, target: &mut impl Write) -> io::Result<()> {
    let mut digits = itoa::Buffer::new();
    for literal in clause {
        target.write_all(digits.format(literal.dimacs()).as_bytes())?;
        target.write_all(b" ")?;
    }
    target.write_all(b"0\n")
}

/// `comments` is whole lines, which go before the header. Stopping is an error like any other.
pub(crate) fn write(cnf: &Cnf, comments: &str, target: impl Write, stop: &Stop) -> io::Result<()> {
    let mut target = BufWriter::with_capacity(1 << 16, target);
    writeln!(target, "{comments}p cnf {} {}", cnf.variables, cnf.len())?;
    for clause in cnf.clauses() {
        stop.check().map_err(io::Error::other)?;
        write_clause(clause.iter().copied(), &mut target)?;
    }
    target.flush()
}

/// Like [`write()`], into the `file` that errors call `path`.
pub(crate) fn save(cnf: &Cnf, comments: &str, file: impl Write, path: &Path, stop: &Stop) -> Result<(), Halt> {
    let written = write(cnf, comments, file, stop);
    stop.check()?;
    Ok(written.map_err(|error| file_error("write", path, error))?)
}

pub(crate) fn file_error(action: &str, path: &Path, error: io::Error) -> EngineError {
    EngineError::External(format!("cannot {action} {}: {error}", path.display()))
}

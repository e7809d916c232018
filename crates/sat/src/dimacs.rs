//! Writes formulas in the DIMACS format.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use bezzel_model::engine::Stop;
use bezzel_model::engine::schedule::Halt;

use crate::cnf::Cnf;
use crate::{Stoppable, file_error};

/// `comments` is whole lines, which go before the header.
pub(crate) fn write(cnf: &Cnf, comments: &str, target: impl Write) -> io::Result<()> {
    let mut target = BufWriter::with_capacity(1 << 16, target);
    writeln!(target, "{comments}p cnf {} {}", cnf.variables, cnf.len())?;
    let mut digits = itoa::Buffer::new();
    for clause in cnf.clauses() {
        for literal in clause {
            target.write_all(digits.format(literal.dimacs()).as_bytes())?;
            target.write_all(b" ")?;
        }
        target.write_all(b"0\n")?;
    }
    target.flush()
}

pub(crate) fn save(cnf: &Cnf, comments: &str, path: &Path, stop: &Stop) -> Result<(), Halt> {
    let written = File::create(path).and_then(|inner| write(cnf, comments, Stoppable { inner, stop }));
    stop.check()?;
    Ok(written.map_err(|error| file_error("write", path, error))?)
}

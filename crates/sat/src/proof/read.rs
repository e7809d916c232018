//! Reads DIMACS formulas and DRAT proofs, a clause at a time.

use std::fs::File;
use std::io::{BufRead, BufReader, Bytes, Read};
use std::path::Path;

use super::ProofError;

/// A clause, as DIMACS numbers.
pub(super) enum Step<'a> {
    Add(&'a [i64]),
    Delete(&'a [i64]),
}

pub(super) struct Reader<'a> {
    path: &'a Path,
    bytes: Bytes<BufReader<File>>,
    is_binary: bool,
    /// The number of the clause being read, from 1.
    place: u64,
    numbers: Vec<i64>,
    word: Vec<u8>,
}

/// No number or keyword is longer.
const LONGEST_WORD: usize = 20;

impl<'a> Reader<'a> {
    pub fn open(path: &'a Path) -> Result<Self, ProofError> {
        let unreadable = |error| ProofError::Rejected(format!("cannot read {}: {error}", path.display()));
        let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(unreadable)?);
        // A zero byte ends each binary step, and text has none.
        let is_binary = file.fill_buf().map_err(unreadable)?.contains(&0);
        Ok(Self { path, bytes: file.bytes(), is_binary, place: 0, numbers: Vec::new(), word: Vec::new() })
    }

    pub fn fault(&self, what: &str) -> ProofError {
        ProofError::Rejected(format!("{}, at clause {}: {what}", self.path.display(), self.place))
    }

    /// Reads a formula's header, and returns its number of clauses.
    pub fn header(&mut self) -> Result<i64, ProofError> {
        for keyword in ["p", "cnf"] {
            if self.next_word()? != keyword.as_bytes() {
                return Err(self.fault("the header `p cnf` is missing"));
            }
        }
        self.next_word()?;
        self.next_word()?;
        self.number()
    }

    /// The next clause, unless the file has ended.
    pub fn step(&mut self) -> Result<Option<Step<'_>>, ProofError> {
        self.place += 1;
        self.numbers.clear();
        let is_deletion = if self.is_binary { self.binary_step() } else { self.text_step() }?;
        Ok(is_deletion
            .map(|is_deletion| if is_deletion { Step::Delete(&self.numbers) } else { Step::Add(&self.numbers) }))
    }

    fn text_step(&mut self) -> Result<Option<bool>, ProofError> {
        let is_deletion = match self.next_word()? {
            b"" => return Ok(None),
            word => word == b"d",
        };
        if is_deletion {
            self.next_word()?;
        }
        while let Some(number) = Some(self.number()?).filter(|&number| number != 0) {
            self.numbers.push(number);
            self.next_word()?;
        }
        Ok(Some(is_deletion))
    }

    fn binary_step(&mut self) -> Result<Option<bool>, ProofError> {
        let is_deletion = match self.next_byte()? {
            None => return Ok(None),
            Some(kind @ (b'a' | b'd')) => kind == b'd',
            Some(_) => return Err(self.fault("a binary step starts with neither `a` nor `d`")),
        };
        // A literal is twice its variable, plus one if it is negated, in groups of seven bits from the lowest.
        let (mut code, mut shift) = (0i64, 0);
        loop {
            let byte = self.next_byte()?.filter(|_| shift < 56).ok_or_else(|| self.fault("the clause is cut off"))?;
            code |= i64::from(byte & 0x7f) << shift;
            shift += 7;
            match code {
                _ if byte >= 0x80 => continue,
                0 => return Ok(Some(is_deletion)),
                1 => return Err(self.fault("variable 0 is no variable")),
                _ => self.numbers.push(if code & 1 == 0 { code >> 1 } else { -(code >> 1) }),
            }
            (code, shift) = (0, 0);
        }
    }

    fn number(&self) -> Result<i64, ProofError> {
        let number = std::str::from_utf8(&self.word).ok().and_then(|word| word.parse().ok());
        number.ok_or_else(|| {
            self.fault(if self.word.is_empty() { "the clause is cut off" } else { "a literal is no number" })
        })
    }

    /// The next word outside comments, which is empty at the end of the file.
    fn next_word(&mut self) -> Result<&[u8], ProofError> {
        self.word.clear();
        while let Some(byte) = self.next_byte()? {
            if !byte.is_ascii_whitespace() {
                self.word.push(byte);
                if self.word.len() > LONGEST_WORD {
                    return Err(self.fault("a literal is no number"));
                }
            } else if self.word == b"c" {
                self.word.clear();
                while byte != b'\n' && self.next_byte()?.is_some_and(|byte| byte != b'\n') {}
            } else if !self.word.is_empty() {
                break;
            }
        }
        Ok(&self.word)
    }

    fn next_byte(&mut self) -> Result<Option<u8>, ProofError> {
        self.bytes.next().transpose().map_err(|error| self.fault(&error.to_string()))
    }
}

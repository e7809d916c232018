//! The names that a file has declared so far, and the values that are written with them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::scanner::Scanner;
use super::{Argument, Atom};
use crate::{Domain, Error, limits};

/// Short names are kept in the table itself, which saves a cache miss for each use in a large file.
#[derive(Default)]
pub(super) struct Names(FxHashMap<SmallVec<[u8; 24]>, Argument>);

impl Names {
    pub fn declare(&mut self, scanner: &Scanner<'_>, name: &str, value: Argument) -> Result<(), Error> {
        match self.0.insert(name.as_bytes().into(), value) {
            Some(_) => Err(scanner.fault(name, format!("`{name}` is declared twice"))),
            None => Ok(()),
        }
    }

    pub fn argument(&self, scanner: &mut Scanner<'_>) -> Result<Argument, Error> {
        if !scanner.take("[") {
            return self.single(scanner);
        }
        let (mut atoms, mut sets) = (SmallVec::<[Atom; 8]>::new(), Vec::new());
        scanner.list("]", |scanner| {
            let start = scanner.rest();
            match self.single(scanner)? {
                Argument::Atom(atom) if sets.is_empty() => atoms.push(atom),
                Argument::Set(set) if atoms.is_empty() => sets.push(set),
                _ => return Err(scanner.fault(scanner.since(start), "this does not belong in the array")),
            }
            limits::LIST_ITEMS.check(atoms.len())
        })?;
        Ok(if sets.is_empty() { Argument::Array(atoms[..].into()) } else { Argument::Sets(sets.into()) })
    }

    /// A literal that is no array, or a name.
    #[inline]
    fn single(&self, scanner: &mut Scanner<'_>) -> Result<Argument, Error> {
        if !scanner.sees_name() {
            if scanner.peek() == Some(b'{') {
                return Ok(Argument::Set(scanner.set()?.into()));
            }
            let low = scanner.integer()?;
            return Ok(match scanner.take("..") {
                true => Argument::Set(Domain::range(low, scanner.integer()?).into()),
                false => Argument::Atom(Atom::Const(low)),
            });
        }
        let name = scanner.name()?;
        let value = match (self.0.get(name.as_bytes()), name) {
            (Some(value), _) => value,
            (None, "true" | "false") => return Ok(Argument::Atom(Atom::Const((name == "true").into()))),
            (None, _) => return Err(scanner.fault(name, format!("`{name}` is not declared"))),
        };
        if !scanner.take("[") {
            return Ok(value.clone());
        }
        let index = scanner.integer()?;
        scanner.expect("]")?;
        let place = usize::try_from(index).unwrap_or(0).wrapping_sub(1);
        let item = match value {
            Argument::Array(atoms) => atoms.get(place).copied().map(Argument::Atom),
            Argument::Sets(sets) => sets.get(place).cloned().map(Argument::Set),
            _ => None,
        };
        item.ok_or_else(|| scanner.fault(name, format!("`{name}` has no index {index}")))
    }

    pub fn atom(&self, scanner: &mut Scanner<'_>) -> Result<Atom, Error> {
        let start = scanner.rest();
        match self.single(scanner)? {
            Argument::Atom(atom) => Ok(atom),
            _ => Err(scanner.fault(scanner.since(start), "expected an integer, a boolean or a variable")),
        }
    }
}

//! How the declarations depend on each other: no cycles, no overlong chains, and which of them mention variables.

use itertools::Itertools;

use super::{Body, Parsed};
use crate::{Error, limits};

pub(super) fn check(parsed: &mut Parsed) -> Result<(), Error> {
    let count = parsed.declarations.len();
    let mut walk = Walk { parsed, path: Vec::new(), heights: vec![None; count] };
    (0..count).try_for_each(|declaration| walk.height(declaration).map(drop))
}

impl Parsed {
    /// For each declaration, whether it is the one at `source` or depends on it.
    pub fn dependents(&self, source: usize) -> Vec<bool> {
        let mut users = vec![Vec::new(); self.declarations.len()];
        for (user, declaration) in self.declarations.iter().enumerate() {
            declaration.uses.iter().for_each(|&used| users[used].push(user));
        }
        let (mut depends, mut pending) = (vec![false; users.len()], vec![source]);
        while let Some(declaration) = pending.pop() {
            depends[declaration] = true;
            pending.append(&mut users[declaration]);
        }
        depends
    }
}

struct Walk<'a> {
    parsed: &'a mut Parsed,
    path: Vec<usize>,
    heights: Vec<Option<usize>>,
}

impl Walk<'_> {
    /// The length of the longest chain of uses that starts at `declaration`.
    fn height(&mut self, declaration: usize) -> Result<usize, Error> {
        if let Some(height) = self.heights[declaration] {
            return Ok(height);
        }
        if let Some(start) = self.path.iter().position(|&earlier| earlier == declaration) {
            return Err(self.cycle(&self.path[start..]));
        }
        self.check_length(self.path.len(), declaration)?;
        self.path.push(declaration);
        let mut height = 0;
        let mut mentions_variables = matches!(self.parsed.declarations[declaration].body, Body::Variables(_));
        for used in self.parsed.declarations[declaration].uses.clone() {
            height = height.max(self.height(used)? + 1);
            mentions_variables |= self.parsed.declarations[used].mentions_variables;
        }
        self.path.pop();
        self.check_length(height, declaration)?;
        self.parsed.declarations[declaration].mentions_variables = mentions_variables;
        self.heights[declaration] = Some(height);
        Ok(height)
    }

    fn check_length(&self, length: usize, declaration: usize) -> Result<(), Error> {
        let place = || self.parsed.place(self.parsed.declarations[declaration].name.span);
        limits::DEFINE_CHAIN.check(length).map_err(|error| error.at(place()))
    }

    fn cycle(&self, members: &[usize]) -> Error {
        let first = &self.parsed.declarations[members[0]];
        let names = members.iter().map(|&member| format!("`{}`", self.parsed.declarations[member].name.text));
        let message = match (members, &first.body) {
            ([_], Body::Function(..)) => format!("`{}` calls itself, and recursion is not allowed", first.name.text),
            ([_], _) => format!("`{}` is defined by itself", first.name.text),
            _ => format!("{} are defined by each other", names.format(" and ")),
        };
        Error::new(message).at(self.parsed.place(first.name.span))
    }
}

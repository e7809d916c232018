//! Refuses cycles and overlong chains among the declarations, and marks those that mention variables.

use itertools::Itertools;

use super::{Body, Parsed};
use crate::{Error, limits};

/// `uses` lists, for each declaration, those that it names.
pub(super) fn check(parsed: &mut Parsed, uses: &[Vec<usize>]) -> Result<(), Error> {
    let mut walk = Walk { parsed, uses, path: Vec::new(), heights: vec![None; uses.len()] };
    (0..uses.len()).try_for_each(|declaration| walk.height(declaration).map(drop))
}

struct Walk<'a> {
    parsed: &'a mut Parsed,
    uses: &'a [Vec<usize>],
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
        for &used in &self.uses[declaration] {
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

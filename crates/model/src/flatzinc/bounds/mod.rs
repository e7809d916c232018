//! Propagates bounds over all integers, to find what follows for the variables that are declared without any.

mod implied;
mod interval;

use std::collections::VecDeque;

pub(super) use self::interval::Interval;
use super::{Atom, Call, File};
use crate::engine::{Stop, Stopped};

/// The arguments that may be read for bounds that merely tighten: so many, and so many more for each one in the file.
/// Without a limit, those of `x < y` and `y < x` would creep for ever.
const PATIENCE: usize = 1 << 16;
const PATIENCE_PER_ARGUMENT: usize = 16;

/// That an atom lies in an interval.
pub(super) type Fact = (Atom, Interval);

pub(super) struct Bounds<'a> {
    file: &'a File<'a>,
    stop: &'a Stop,
    intervals: Vec<Interval>,
    /// For each variable, the calls that read it.
    users: Vec<Vec<u32>>,
    /// The earlier intervals, for undoing.
    trail: Vec<(u32, Interval)>,
    pending: VecDeque<u32>,
    is_pending: Vec<bool>,
    patience: usize,
}

impl<'a> Bounds<'a> {
    /// The declared bounds. The first [`Self::demand`] also reads all constraints on variables that have none.
    pub fn new(file: &'a File<'a>, stop: &'a Stop) -> Self {
        let mut users = vec![Vec::new(); file.variables.len()];
        (0..).zip(&file.calls).for_each(|(place, call)| call.vars().for_each(|var| users[var as usize].push(place)));
        let intervals = file.variables.iter().map(|variable| match variable.is_bounded {
            true => Interval::new(variable.domain.min(), variable.domain.max()),
            false => Interval::ALL,
        });
        let mut bounds = Self {
            file,
            stop,
            intervals: intervals.collect(),
            users,
            trail: Vec::new(),
            pending: VecDeque::new(),
            is_pending: vec![false; file.calls.len()],
            patience: PATIENCE + PATIENCE_PER_ARGUMENT * file.calls.iter().map(size).sum::<usize>(),
        };
        file.unbounded().for_each(|var| bounds.wake(var));
        bounds
    }

    pub fn of(&self, atom: Atom) -> Interval {
        match atom {
            Atom::Const(value) => Interval::single(value),
            Atom::Var(var) => self.intervals[var as usize],
        }
    }

    /// Adds facts and what follows from them. If they cannot hold, it adds nothing and says so.
    pub fn demand(&mut self, facts: &[Fact]) -> Result<bool, Stopped> {
        let mark = self.trail.len();
        let mut holds = facts.iter().all(|&fact| self.narrow(fact, true));
        while let Some(place) = self.pending.pop_front() {
            self.stop.check()?;
            self.is_pending[place as usize] = false;
            let call = &self.file.calls[place as usize];
            self.patience = self.patience.saturating_sub(size(call));
            holds = holds && self.implied_by(call).into_iter().all(|fact| self.narrow(fact, self.patience > 0));
        }
        if !holds {
            self.undo_to(mark);
        }
        Ok(holds)
    }

    /// Whether `fact` is proved, because a value to either side of it leads to a contradiction.
    pub fn proves(&mut self, (atom, within): Fact) -> Result<bool, Stopped> {
        for outside in [Interval::at_most(within.low - 1), Interval::at_least(within.high + 1)] {
            let mark = self.trail.len();
            if self.demand(&[(atom, outside)])? {
                self.undo_to(mark);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn narrow(&mut self, (atom, within): Fact, is_patient: bool) -> bool {
        let (old, new) = (self.of(atom), self.of(atom).intersect(within));
        if let Some(var) = atom.var().filter(|_| new != old && !new.is_empty()) {
            self.trail.push((var, old));
            self.intervals[var as usize] = new;
            let sides = |interval: Interval| (interval.least().is_some(), interval.greatest().is_some());
            if is_patient || sides(new) != sides(old) || new.low == new.high {
                self.wake(var);
            }
        }
        !new.is_empty()
    }

    fn wake(&mut self, var: u32) {
        let users = self.users[var as usize].iter();
        self.pending.extend(users.filter(|&&place| !std::mem::replace(&mut self.is_pending[place as usize], true)));
    }

    fn undo_to(&mut self, mark: usize) {
        for (var, old) in self.trail.drain(mark..).rev() {
            self.intervals[var as usize] = old;
        }
    }
}

fn size(call: &Call<'_>) -> usize {
    call.arguments.iter().map(|argument| argument.atoms().len()).sum()
}

//! Refuses loops that pass a limit before they have taken the time and the memory.

use super::Interpreter;
use super::loops::Turn;
use super::shortcuts::REACH;
use crate::syntax::ast::Clause;
use crate::{Error, limits};

/// What each turn of a loop makes at the least.
#[derive(Clone, Copy)]
pub(crate) enum Yield {
    Nothing,
    Items(u64),
    Rule,
}

impl Yield {
    fn check(self, turns: u128) -> Result<(), Error> {
        match self {
            Self::Nothing => Ok(()),
            Self::Items(items) => limits::LIST_ITEMS.check(turns * u128::from(items)),
            Self::Rule => limits::CONSTRAINTS.check(turns),
        }
    }
}

impl<'p> Interpreter<'p> {
    /// Fails if the loops have too many turns, or would make too much.
    pub(super) fn foresee(&mut self, clauses: &'p [Clause], each: Yield) -> Result<(), Error> {
        // Other sources may be costly, and are left to the loop itself.
        let is_plain = |clause: &&Clause| matches!(clause, Clause::For { source, .. } if source.is_plain_list());
        let (loops, rest) = clauses.split_at(clauses.iter().take_while(is_plain).count());
        let mut turns = 0;
        self.count_turns(loops, &mut turns)?;
        match each.check(turns) {
            Err(_) if rest.iter().any(|clause| matches!(clause, Clause::For { .. })) => Ok(()),
            Err(_) if !rest.is_empty() => self.count_kept(clauses, each, &mut 0).map(drop),
            fits => fits,
        }
    }

    /// Adds to `turns` those of the innermost loop, which it doesn't run.
    fn count_turns(&mut self, loops: &'p [Clause], turns: &mut u128) -> Result<(), Error> {
        let [Clause::For { target, source }, inner @ ..] = loops else { return Ok(()) };
        let (list, scope) = (self.eval(source)?, self.locals.len());
        let len = list.len().unwrap_or_default();
        if inner.is_empty() {
            *turns += len;
            return limits::STEPS.check(*turns);
        }
        limits::STEPS.check(len)?;
        for place in 0..len as usize {
            self.spend(1)?;
            self.bind(target, &list.item(place), &mut Turn::default())?;
            self.count_turns(inner, turns)?;
            self.locals.truncate(scope);
        }
        Ok(())
    }

    /// Adds to `kept` each turn that the filters keep, and says whether they could all be told quickly.
    fn count_kept(&mut self, clauses: &'p [Clause], each: Yield, kept: &mut u128) -> Result<bool, Error> {
        match clauses {
            [] => {
                *kept += 1;
                each.check(*kept).map(|()| true)
            }
            [Clause::If(filter), rest @ ..] => match self.quick_truth(filter, REACH) {
                Some(true) => self.count_kept(rest, each, kept),
                known => Ok(known.is_some()),
            },
            [Clause::For { target, source }, inner @ ..] => {
                let (list, scope) = (self.eval(source)?, self.locals.len());
                self.stop.check()?;
                for place in 0..list.len().unwrap_or_default() as usize {
                    self.bind(target, &list.item(place), &mut Turn::default())?;
                    let is_quick = self.count_kept(inner, each, kept)? && (place % 4096 > 0 || !self.stop.is_raised());
                    self.locals.truncate(scope);
                    if !is_quick {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
        }
    }
}

//! Compiles the patterns of `matches` and the clues of `runs` to automata.

use std::iter::Peekable;
use std::str::CharIndices;

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::engine::Stop;
use crate::{Automaton, Error, limits};

/// The automaton for the lists whose maximal runs of non-zero items have these positive lengths.
pub(crate) fn runs(lengths: &[i64]) -> Result<Automaton, Error> {
    limits::AUTOMATON_STATES.check(lengths.iter().map(|&length| length as u128 + 1).sum::<u128>())?;
    // A state for each gap, which loops on 0, and for each item of each run. The columns are 0 and all else.
    let mut transitions = Vec::new();
    for &length in lengths {
        let gap = transitions.len() as u32 / 2;
        transitions.extend([Some(gap), Some(gap + 1)]);
        transitions.extend((1..length as u32).flat_map(|item| [None, Some(gap + item + 1)]));
        transitions.extend([Some(gap + length as u32 + 1), None]);
    }
    let last = transitions.len() / 2;
    transitions.extend([Some(last as u32), None]);
    Ok(Automaton::new(vec![0], transitions, (0..=last).map(|state| state + 1 >= last).collect()))
}

/// The automaton for a regular expression. `symbol` gives the value that an atom stands for.
pub(crate) fn compile(
    pattern: &str,
    symbol: &mut dyn FnMut(&str) -> Result<i64, Error>,
    stop: &Stop,
) -> Result<Automaton, Error> {
    let mut reader = Reader { pattern, chars: pattern.char_indices().peekable(), symbol, depth: 0 };
    let regex = reader.alternatives()?;
    if reader.peek().is_some() {
        return Err(Error::new("a `)` in the pattern closes nothing"));
    }
    let mut nfa = Nfa(vec![State::Accept]);
    let start = nfa.add(&regex, 0)?;
    nfa.determinise(start, stop)
}

enum Regex {
    /// One item with this value, or with any.
    Item(Option<i64>),
    Sequence(Vec<Regex>),
    Alternatives(Vec<Regex>),
    Repeat(Box<Regex>, u32, Option<u32>),
}

struct Reader<'a> {
    pattern: &'a str,
    chars: Peekable<CharIndices<'a>>,
    symbol: &'a mut dyn FnMut(&str) -> Result<i64, Error>,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn peek(&mut self) -> Option<char> {
        self.take_while(char::is_whitespace);
        self.chars.peek().map(|next| next.1)
    }

    fn take(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.chars.next().is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.pattern.len();
        let start = self.chars.peek().map_or(end, |next| next.0);
        while self.chars.next_if(|next| wanted(next.1)).is_some() {}
        &self.pattern[start..self.chars.peek().map_or(end, |next| next.0)]
    }

    fn alternatives(&mut self) -> Result<Regex, Error> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.take('|') {
            let mut parts = Vec::new();
            while !matches!(self.peek(), None | Some('|' | ')')) {
                parts.push(self.repeated()?);
            }
            branches.push(Regex::Sequence(parts));
        }
        Ok(Regex::Alternatives(branches))
    }

    fn repeated(&mut self) -> Result<Regex, Error> {
        let outer_depth = self.depth;
        let mut regex = self.atom()?;
        loop {
            let (least, most) = match () {
                () if self.take('*') => (0, None),
                () if self.take('+') => (1, None),
                () if self.take('?') => (0, Some(1)),
                () if self.take('{') => self.counts()?,
                () => break,
            };
            self.deepen()?;
            regex = Regex::Repeat(Box::new(regex), least, most);
        }
        self.depth = outer_depth;
        Ok(regex)
    }

    fn deepen(&mut self) -> Result<(), Error> {
        self.depth += 1;
        limits::NESTING.check(self.depth)
    }

    fn counts(&mut self) -> Result<(u32, Option<u32>), Error> {
        let text = self.take_while(|c| c != '}');
        let number = |digits: &str| digits.trim().parse::<u32>().ok();
        let counts = match text.split_once(',') {
            None => number(text).map(|times| (times, Some(times))),
            Some((least, most)) if most.trim().is_empty() => number(least).map(|least| (least, None)),
            Some((least, most)) => number(least).zip(number(most)).filter(|(a, b)| a <= b).map(|(a, b)| (a, Some(b))),
        };
        counts.filter(|_| self.take('}')).ok_or_else(|| {
            Error::new(format!("`{{{text}` in the pattern is no repeat")).help("write `{3}`, `{3,}` or `{3,5}`")
        })
    }

    fn atom(&mut self) -> Result<Regex, Error> {
        if self.take('.') {
            return Ok(Regex::Item(None));
        }
        if self.take('(') {
            self.deepen()?;
            let inner = self.alternatives()?;
            return if self.take(')') { Ok(inner) } else { Err(Error::new("a `(` in the pattern is never closed")) };
        }
        match self.take_while(|c| !c.is_whitespace() && !".()|*+?{}".contains(c)) {
            "" => Err(Error::new(format!("a `{}` in the pattern follows no atom", self.peek().unwrap_or_default()))),
            word => Ok(Regex::Item(Some((self.symbol)(word)?))),
        }
    }
}

enum State {
    Accept,
    Read(Option<i64>, u32),
    Fork(Vec<u32>),
}

/// Thompson's construction, built from the end backwards.
struct Nfa(Vec<State>);

impl Nfa {
    fn push(&mut self, state: State) -> Result<u32, Error> {
        // An item of the pattern takes a few states here for each one of the deterministic automaton.
        limits::AUTOMATON_STATES.check(self.0.len() / 8)?;
        self.0.push(state);
        Ok(self.0.len() as u32 - 1)
    }

    /// Adds states that read `regex` and go on to `next`, and returns the first.
    fn add(&mut self, regex: &Regex, next: u32) -> Result<u32, Error> {
        match regex {
            Regex::Item(value) => self.push(State::Read(*value, next)),
            Regex::Sequence(parts) => parts.iter().rev().try_fold(next, |next, part| self.add(part, next)),
            Regex::Alternatives(branches) => {
                let starts = branches.iter().map(|branch| self.add(branch, next)).try_collect()?;
                self.push(State::Fork(starts))
            }
            Regex::Repeat(inner, least, most) => {
                let mut start = self.push(State::Fork(vec![next]))?;
                if most.is_none() {
                    self.0[start as usize] = State::Fork(vec![self.add(inner, start)?, next]);
                }
                for _ in *least..most.unwrap_or(*least) {
                    let again = self.add(inner, start)?;
                    start = self.push(State::Fork(vec![again, next]))?;
                }
                (0..*least).try_fold(start, |next, _| self.add(inner, next))
            }
        }
    }

    /// The states that read or accept, among those that `frontier` reaches without reading.
    fn closure(&self, mut frontier: Vec<u32>) -> Vec<u32> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut closure = Vec::new();
        while let Some(state) = frontier.pop() {
            match &self.0[state as usize] {
                _ if !seen.insert(state) => {}
                State::Fork(targets) => frontier.extend(targets),
                _ => closure.push(state),
            }
        }
        closure.sort_unstable();
        closure
    }

    fn determinise(&self, start: u32, stop: &Stop) -> Result<Automaton, Error> {
        let symbol = |state: &State| if let State::Read(value, _) = state { *value } else { None };
        let symbols: Vec<i64> = self.0.iter().filter_map(symbol).sorted_unstable().dedup().collect();
        let mut sets: IndexSet<Vec<u32>, FxBuildHasher> = [self.closure(vec![start])].into_iter().collect();
        let (mut transitions, mut accepting, mut stored) = (Vec::new(), Vec::new(), 0);
        while let Some(set) = sets.get_index(accepting.len()).cloned() {
            stop.check()?;
            accepting.push(set.first() == Some(&0));
            for column in symbols.iter().copied().map(Some).chain([None]) {
                let step = |&state: &u32| match self.0[state as usize] {
                    State::Read(value, next) if value.is_none() || value == column => Some(next),
                    _ => None,
                };
                let target = self.closure(set.iter().filter_map(step).collect());
                stored += target.len() + 1;
                transitions.push((!target.is_empty()).then(|| sets.insert_full(target).0 as u32));
                limits::AUTOMATON_STATES.check(sets.len())?;
                limits::LIST_ITEMS.check(stored)?;
            }
        }
        Ok(Automaton::new(symbols, transitions, accepting))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn automaton(pattern: &str) -> Result<Automaton, Error> {
        compile(pattern, &mut |word| word.parse().map_err(|_| Error::new("no number")), &Stop::default())
    }

    #[test]
    fn runs_accept_what_their_pattern_accepts() {
        let (direct, spelt) = (runs(&[2, 1]).unwrap(), automaton("0* 1{2} 0+ 1 0*").unwrap());
        let words = (0..7).map(|_| 0..2).multi_cartesian_product();
        let accepted = words.inspect(|word| assert_eq!(direct.accepts(word), spelt.accepts(word)));
        assert_eq!(accepted.filter(|word| direct.accepts(word)).count(), 10);
    }

    #[test]
    fn repeats_and_alternatives() {
        let pattern = automaton("(1 2|.){1,2} 3?").unwrap();
        assert!(pattern.accepts(&[1, 2, 9, 3]) && pattern.accepts(&[7]));
        assert!(!pattern.accepts(&[]) && !pattern.accepts(&[4, 4, 4]));
    }

    #[test]
    fn faulty_and_oversized_patterns_are_refused() {
        for pattern in ["(1", "1)", "* 1", "1{2", "1{3,2}", ".* 1 .{20}", "(1{9999}){9999}"] {
            assert!(automaton(pattern).is_err(), "{pattern}");
        }
    }
}

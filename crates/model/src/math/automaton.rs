//! Deterministic finite automata over integers, which `matches` and `runs` compile to.

/// A deterministic automaton that starts in state 0. It has a column for each symbol, and one for all other values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Automaton {
    symbols: Vec<i64>,
    transitions: Vec<Option<u32>>,
    accepting: Vec<bool>,
}

impl Automaton {
    /// `symbols` ascend. `transitions` holds a row of `symbols.len() + 1` targets for each state; `None` rejects.
    pub fn new(symbols: Vec<i64>, transitions: Vec<Option<u32>>, accepting: Vec<bool>) -> Self {
        debug_assert!(symbols.is_sorted() && !accepting.is_empty());
        debug_assert_eq!(transitions.len(), accepting.len() * (symbols.len() + 1));
        Self { symbols, transitions, accepting }
    }

    /// The number of states.
    pub fn states(&self) -> usize {
        self.accepting.len()
    }

    /// The values that have a column of their own, ascending.
    pub fn symbols(&self) -> &[i64] {
        &self.symbols
    }

    /// The column that `value` reads: its place among the symbols, or else the last one.
    pub fn column(&self, value: i64) -> usize {
        self.symbols.binary_search(&value).unwrap_or(self.symbols.len())
    }

    /// Where `state` goes on a value of `column`.
    pub fn next(&self, state: u32, column: usize) -> Option<u32> {
        self.transitions[state as usize * (self.symbols.len() + 1) + column]
    }

    /// Whether a word may end in `state`.
    pub fn is_accepting(&self, state: u32) -> bool {
        self.accepting[state as usize]
    }

    /// Whether the automaton accepts `word`.
    pub fn accepts(&self, word: &[i64]) -> bool {
        let end = word.iter().try_fold(0, |state, &value| self.next(state, self.column(value)));
        end.is_some_and(|state| self.is_accepting(state))
    }
}

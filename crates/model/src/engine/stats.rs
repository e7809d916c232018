//! Work counters.

/// Named counts of work, such as `nodes`, `conflicts` and `clauses`, in the order in which they first appeared.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stats(Vec<(&'static str, u64)>);

impl Stats {
    /// Adds to a counter. It searches by name, so hot loops count on their own and call this at the end.
    pub fn add(&mut self, name: &'static str, amount: u64) {
        match self.0.iter_mut().find(|counter| counter.0 == name) {
            Some(counter) => counter.1 = counter.1.saturating_add(amount),
            None => self.0.push((name, amount)),
        }
    }

    /// Adds all of `other`'s counters.
    pub fn merge(&mut self, other: &Self) {
        other.iter().for_each(|(name, amount)| self.add(name, amount));
    }

    /// The counter of this name.
    pub fn get(&self, name: &str) -> Option<u64> {
        self.iter().find(|counter| counter.0 == name).map(|counter| counter.1)
    }

    /// All counters.
    pub fn iter(&self) -> impl Iterator<Item = (&'static str, u64)> + '_ {
        self.0.iter().copied()
    }
}

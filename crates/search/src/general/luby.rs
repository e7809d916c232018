//! How long each run between restarts is.

/// The lengths 1, 1, 2, 1, 1, 2, 4, ... (Luby, Sinclair and Zuckerman 1993), by Knuth's reluctant doubling.
pub(super) struct Luby(u64, u64);

impl Default for Luby {
    fn default() -> Self {
        Self(1, 1)
    }
}

impl Luby {
    pub fn next(&mut self) -> u64 {
        let Self(round, length) = *self;
        *self = if round & round.wrapping_neg() == length { Self(round + 1, 1) } else { Self(round, 2 * length) };
        length
    }
}

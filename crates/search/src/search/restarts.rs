//! How long each run between restarts is.

use bezzel_model::flat::{Growth, Restarts};

/// The failures that each run may take.
#[derive(Clone)]
pub(crate) struct RunLengths {
    restarts: Restarts,
    runs: u64,
    /// Knuth's reluctant doubling, which gives the lengths of Luby, Sinclair and Zuckerman (1993).
    luby: (u64, u64),
}

impl RunLengths {
    pub fn new(restarts: Restarts) -> Self {
        Self { restarts, runs: 0, luby: (1, 1) }
    }

    /// `scale` times 1, 1, 2, 1, 1, 2, 4, ...
    pub fn luby(scale: u64) -> Self {
        Self::new(Restarts { scale, growth: Growth::Luby })
    }

    pub fn next(&mut self) -> u64 {
        let (round, reluctant) = self.luby;
        self.luby = if round & round.wrapping_neg() == reluctant { (round + 1, 1) } else { (round, 2 * reluctant) };
        self.runs += 1;
        let length = match self.restarts.growth {
            Growth::Constant => 1.0,
            Growth::Linear => self.runs as f64,
            Growth::Geometric { permille } => (f64::from(permille) / 1000.0).powf(self.runs as f64 - 1.0),
            Growth::Luby => reluctant as f64,
        };
        ((self.restarts.scale as f64 * length) as u64).max(1)
    }
}

#[test]
fn runs_grow_as_the_minizinc_handbook_says() {
    let first = |growth| {
        let mut lengths = RunLengths::new(Restarts { scale: 8, growth });
        [(); 4].map(|()| lengths.next())
    };
    assert_eq!(first(Growth::Constant), [8, 8, 8, 8]);
    assert_eq!(first(Growth::Linear), [8, 16, 24, 32]);
    assert_eq!(first(Growth::Geometric { permille: 1500 }), [8, 12, 18, 27]);
    assert_eq!(first(Growth::Luby), [8, 8, 16, 8]);
}

//! The restarts that a model's hints ask for.

use bezzel_model::flat::{Growth, Restarts};

use super::luby::Luby;

/// The failures that each run may take, without end.
pub(super) fn run_lengths(Restarts { scale, growth }: Restarts) -> impl Iterator<Item = u64> + Send {
    let mut luby = Luby::default();
    (0u64..).map(move |run| {
        let length = match growth {
            Growth::Constant => 1.0,
            Growth::Linear => (run + 1) as f64,
            Growth::Geometric { permille } => (f64::from(permille) / 1000.0).powf(run as f64),
            Growth::Luby => luby.next() as f64,
        };
        ((scale as f64 * length) as u64).max(1)
    })
}

#[test]
fn runs_grow_as_the_minizinc_handbook_says() {
    let first = |growth| run_lengths(Restarts { scale: 8, growth }).take(4).collect::<Vec<_>>();
    assert_eq!(first(Growth::Constant), [8, 8, 8, 8]);
    assert_eq!(first(Growth::Linear), [8, 16, 24, 32]);
    assert_eq!(first(Growth::Geometric { permille: 1500 }), [8, 12, 18, 27]);
    assert_eq!(first(Growth::Luby), [8, 8, 16, 8]);
}

//! Cancels a long count from another thread, and keeps what it found.

use std::time::Duration;

use bezzel::{Error, Options, Problem, Solver};

fn main() -> Result<(), Error> {
    let options = Options::default();
    let stop = options.settings.stop.clone();
    let solver = Solver::with_options(&Problem::bundled("queens")?.with("n", 20)?, options)?;

    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(1));
        stop.raise();
    });
    // `count` would fail with `Error::Stopped`.
    let answer = solver.tally(&mut |_: &[i64]| Ok(()))?;
    match answer.count {
        Some(count) => println!("{count} solutions"),
        None => println!("cancelled; there are at least {} solutions", answer.at_least),
    }
    Ok(())
}

//! Builds a problem in code, and optimises it on the SAT engine.

use std::sync::Arc;

use bezzel::{Data, Error, Options, Problem, Sat, Solver};

fn main() -> Result<(), Error> {
    let knapsack = Problem::builder()
        .param("weight", Data::from_iter([12, 2, 1, 1, 4]))
        .param("worth", Data::from_iter([4, 2, 2, 1, 10]))
        .array("take", "1..len(weight)", "bool")
        .constraint("fits", "sum(w * t for w, t in zip(weight, take)) <= 15")
        .maximize("sum(w * t for w, t in zip(worth, take))")
        .build()?;

    let options = Options { engine: Arc::new(Sat::default()), ..Options::default() };
    if let Some(best) = Solver::with_options(&knapsack, options)?.solve()? {
        println!("take {:?}, worth {:?}", best.value::<Vec<bool>>("take")?, best.objective());
    }
    Ok(())
}

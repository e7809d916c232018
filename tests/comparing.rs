//! `compare`: agreement through the binary, and faults planted through the library.

use std::sync::Arc;

use bezzel::model::engine::{EngineError, Outcome, Question, Sink};
use bezzel::model::flat::{FlatModel, Lit, VarId};
use bezzel::{Disagreement, Engine, Flaw, Options, Problem, Sat, Scope, Search, Settings, Solver, Verdict};
use itertools::Itertools;

use crate::support::bezzel;

#[test]
fn the_engines_agree_on_the_flagships_by_each_method() {
    for (problem, count) in [("queens -p n=10", "724"), ("langford -p n=8", "300")] {
        for method in ["kernel", "backtrack"] {
            let result = bezzel(&format!("compare {problem} --method {method} --json")).ok().result();
            assert_eq!(result["verdict"], "agree");
            assert_eq!(result["engines"]["search"]["method"], method);
            assert_eq!(["search", "sat"].map(|engine| &result["engines"][engine]["count"]), [count; 2]);
        }
    }
}

#[test]
fn the_verdict_says_what_was_compared() {
    bezzel("compare queens -p n=5").ok().prints("agree: the same 10 solutions").prints("3125 assignments");
    bezzel("compare queens -p n=3").ok().prints("agree: there is no solution");
    bezzel("compare queens -p n=20 --first").ok().prints("agree: there is a solution");
    bezzel("compare queens --up-to-symmetry").ok().prints("in 12 classes");
    bezzel("compare golomb-ruler -p n=5").ok().prints("agree: the optimum is 11");
    bezzel("compare golomb-ruler -p n=4 --all").ok().prints("the same 2 solutions at the optimum, 6");
}

#[test]
fn a_range_is_one_table() {
    let ran = bezzel("compare queens -p n=4..6").ok().prints("clauses");
    let rows = ran.out.lines().skip(1).map(|line| line.split_whitespace().take(2).join(" "));
    assert_eq!(rows.collect_vec(), ["4 agree", "5 agree", "6 agree"]);
}

#[test]
fn solutions_can_stand_side_by_side() {
    let ran = bezzel("compare langford -p n=3 --where 'first[3] == 1' --side-by-side").ok();
    assert!(ran.out.lines().any(|line| line.replace(' ', "").matches("312132").count() == 2), "{}", ran.out);
}

#[test]
fn a_limit_is_never_agreement() {
    assert_eq!(bezzel("compare queens -p n=24 --time-limit 100ms --json").exits(3).result()["verdict"], "inconclusive");
}

/// The search engine, with a fault.
#[derive(Clone, Copy)]
enum Faulty {
    /// Passes on what this makes of each solution.
    Emits(fn(&[i64]) -> Vec<Vec<i64>>),
    /// Works on a model that this has changed.
    Sees(fn(&mut FlatModel)),
    /// Counts one too many.
    Miscounts,
}

impl Engine for Faulty {
    fn name(&self) -> &'static str {
        "faulty"
    }

    fn run(
        &self,
        model: &FlatModel,
        question: Question<'_>,
        settings: &Settings,
        sink: &mut dyn Sink,
    ) -> Result<Outcome, EngineError> {
        match self {
            Self::Emits(change) => {
                let mut relay = |values: &[i64]| change(values).iter().try_for_each(|values| sink.solution(values));
                Search.run(model, question, settings, &mut relay)
            }
            Self::Sees(change) => {
                let mut model = model.clone();
                change(&mut model);
                Search.run(&model, question, settings, sink)
            }
            Self::Miscounts => {
                let outcome = Search.run(model, question, settings, sink)?;
                Ok(Outcome { count: outcome.count + u8::from(matches!(question, Question::Count(_))), ..outcome })
            }
        }
    }
}

/// Solutions of 8 queens, which has too many assignments for the evaluator to try.
const FIRST: [i64; 8] = [1, 5, 8, 6, 3, 7, 2, 4];
const SECOND: [i64; 8] = [1, 6, 8, 3, 7, 4, 2, 5];

fn solver(name: &str, n: i64, engine: impl Engine + 'static) -> Solver {
    let problem = Problem::bundled(name).unwrap().with("n", n).unwrap();
    Solver::with_options(&problem, Options { engine: Arc::new(engine), ..Options::default() }).unwrap()
}

#[track_caller]
fn caught(solver: &Solver, other: impl Engine + 'static, scope: Scope, message: &str) -> Disagreement {
    match solver.compare(Arc::new(other), scope).unwrap().verdict {
        Verdict::Disagree(disagreement) if disagreement.message.contains(message) => disagreement,
        verdict => panic!("{verdict:?}"),
    }
}

/// The disagreement is the same whichever side has the fault.
#[track_caller]
fn caught_on_either_side(faulty: Faulty, message: &str) -> (Vec<i64>, Vec<Flaw>) {
    let left = caught(&solver("queens", 8, faulty), Sat::default(), Scope::Solutions, message);
    let right = caught(&solver("queens", 8, Search), faulty, Scope::Solutions, message);
    assert_eq!(left.witness.as_ref().unwrap().raw(), right.witness.unwrap().raw());
    (left.witness.unwrap().raw().to_vec(), left.flaws)
}

#[test]
fn an_engine_that_drops_a_solution_is_caught() {
    let faulty = Faulty::Emits(|values| vec![values.to_vec(); usize::from(values != FIRST)]);
    assert_eq!(caught_on_either_side(faulty, "missed by faulty"), (FIRST.to_vec(), vec![]));
}

#[test]
fn an_engine_that_repeats_a_solution_is_caught() {
    let faulty = Faulty::Emits(|values| vec![values.to_vec(); 1 + usize::from(values == FIRST)]);
    assert_eq!(caught_on_either_side(faulty, "repeated by faulty"), (FIRST.to_vec(), vec![]));
}

#[test]
fn an_engine_that_swaps_a_solution_for_a_false_one_is_caught() {
    let faulty = Faulty::Emits(|values| vec![if values == FIRST { (1..=8).collect() } else { values.to_vec() }]);
    let (witness, flaws) = caught_on_either_side(faulty, "faulty gives a false solution");
    assert_eq!(witness, (1..=8).collect_vec());
    assert!(matches!(&flaws[..], [Flaw::Constraint { name, .. }] if name == "falling"), "{flaws:?}");
}

#[test]
fn equal_counts_are_not_enough() {
    let faulty = Faulty::Emits(|values| vec![if values == FIRST { SECOND.to_vec() } else { values.to_vec() }]);
    let (witness, _) = caught_on_either_side(faulty, "by faulty");
    assert!(witness == FIRST || witness == SECOND);
}

#[test]
fn a_lowering_that_loses_a_solution_is_caught_by_the_evaluator() {
    let solver = solver("queens", 6, Search);
    let mut flat = solver.flat().clone();
    flat.restrict(!Lit::equals(VarId(0), 2));
    let lost = caught(&solver.with_flat(flat), Sat::default(), Scope::Solutions, "found by the evaluator");
    assert_eq!(lost.witness.unwrap().raw(), [2, 4, 6, 1, 3, 5]);
}

#[test]
fn a_lowering_that_loses_a_constraint_is_caught_by_the_evaluator() {
    let solver = solver("queens", 8, Search);
    let mut flat = solver.flat().clone();
    flat.constraints.pop();
    flat.origins.pop();
    assert!(!caught(&solver.with_flat(flat), Sat::default(), Scope::Solutions, "false solution").flaws.is_empty());
}

#[test]
fn a_wrong_fast_count_is_caught() {
    caught(&solver("queens", 8, Faulty::Miscounts), Sat::default(), Scope::Solutions, "is 93");
}

#[test]
fn a_false_optimum_and_a_false_refutation_are_caught() {
    let misses_the_best = Faulty::Sees(|model| model.restrict(!Lit::at_most(VarId(4), 11)));
    caught(&solver("golomb-ruler", 5, Search), misses_the_best, Scope::Optimum, "faulty calls 12 optimal");
    let misses_all = Faulty::Sees(|model| model.restrict(Lit::equals(VarId(0), 0)));
    assert!(caught(&solver("queens", 8, Search), misses_all, Scope::Existence, "faulty finds no").witness.is_some());
}

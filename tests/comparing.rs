//! `compare`: agreement through the binary, and faults planted through the library.

use std::sync::Arc;
use std::time::Duration;

use bezzel::model::engine::{EngineError, Outcome, Question, Sink};
use bezzel::model::flat::{Constraint, FlatModel, Lit, VarId, View};
use bezzel::{
    Contest, Disagreement, Engine, Evidence, Flaw, Method, Options, Problem, Sat, Scope, Search, Settings, Solver,
    Verdict,
};
use itertools::Itertools;

use crate::support::{Scratch, bezzel};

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

#[test]
fn large_counts_are_compared_as_counts() {
    let ran = bezzel("compare dominoes -p h=8 -p w=8").ok().prints("agree: both count 12988816 solutions");
    ran.prints("counts were compared, not sets");
    assert_eq!(bezzel("compare kings -p n=6 -j 1 --json").ok().result()["evidence"], "counts");
    assert_eq!(bezzel("compare queens --json").ok().result()["evidence"], "sets");
}

#[test]
fn a_spot_check_is_consistent_and_never_agrees() {
    for (problem, method) in [("queens -p n=14", "kernel"), ("dominoes -p h=8 -p w=8", "memo")] {
        let result = bezzel(&format!("compare {problem} --spot-check --json")).ok().result();
        assert_eq!([&result["verdict"], &result["engines"]["search"]["method"]], ["consistent", method]);
        assert!(result["parts"].as_u64() > Some(8) && result["solutions_covered"].as_u64() > Some(100), "{result}");
        assert!(result["engines"]["search"]["count"].is_null());
    }
    for problem in ["queens -p n=3", "queens -p n=1", "golomb-ruler -p n=5"] {
        let ran = bezzel(&format!("compare {problem} --spot-check")).ok().prints("consistent");
        assert!(!ran.out.contains("agree"), "{}", ran.out);
    }
}

#[cfg(unix)]
#[test]
fn a_comparison_without_an_end_names_the_spot_check_and_shows_progress() {
    use std::io::{BufRead, BufReader};

    let mut child = crate::support::command("compare queens -p n=22 -j 2 --progress --time-limit 60s").spawn().unwrap();
    let mut wanted = vec!["--spot-check", "search counting"];
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
    while !wanted.is_empty() {
        let line = lines.next().unwrap_or_else(|| panic!("stderr lacks {wanted:?}"));
        wanted.retain(|text| !line.contains(text));
    }
    crate::support::signal(&child, "INT");
    crate::support::Ran::wait(child).exits(130).prints("inconclusive");
}

#[test]
fn a_plot_has_a_mark_for_each_run_of_each_engine() {
    let scratch = Scratch::new();
    scratch.bezzel("compare queens -p n=6..9 --plot queens.svg").ok();
    let text = std::fs::read_to_string(scratch.path("queens.svg")).unwrap();
    let svg = roxmltree::Document::parse(&text).unwrap();
    let marks = svg.descendants().filter(|node| node.has_attribute("rx")).count();
    assert_eq!(marks, 2 * 2 * (4 + 1), "two charts of two curves, each with a mark in the legend");
    for label in ["Time", "Work", "n", "9", "search: nodes"] {
        assert!(svg.descendants().any(|node| node.text() == Some(label)), "{label}");
    }
    scratch.bezzel("compare queens --plot one.svg").exits(2).warns("one range");
    scratch.bezzel("compare dominoes -p h=2..3 -p w=2..3 --plot one.svg").exits(2).warns("one range");
    assert!(!scratch.path("one.svg").exists());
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

#[test]
fn a_wrong_count_by_each_method_is_caught_in_full_and_by_a_spot_check() {
    let problem = Problem::bundled("langford").unwrap();
    for method in [Method::Backtrack, Method::Kernel, Method::Memo, Method::Signs] {
        let settings = Settings { method, ..Settings::default() };
        let options = Options { engine: Arc::new(Faulty::Miscounts), settings, ..Options::default() };
        let solver = Solver::with_options(&problem, options).unwrap();
        caught(&solver, Sat::default(), Scope::Solutions, &format!("the count by {method} is 53"));
        caught(&solver, Sat::default(), Scope::Parts, "faulty has the sum 53, but sat has 52");
    }
}

#[test]
fn a_wrong_count_is_caught_where_nothing_is_listed() {
    caught(&solver("kings", 6, Faulty::Miscounts), Sat::default(), Scope::Solutions, "faulty counts 202842 by");
    caught(&solver("queens", 14, Faulty::Miscounts), Sat::default(), Scope::Parts, "in the part where q[");
}

/// Twelve digits, and so 10^12 assignments.
fn digits(objective: &str) -> Solver {
    let text = r#"
        [vars]
        d = { index = "1..12", domain = "0..9" }
        [constraints]
        apart = "d[i] != d[i + 1] for i in 1..11"
        ends = "d[1] * d[2] + d[12] >= 9"
    "#;
    Solver::new(&Problem::parse(&format!("{text}{objective}")).unwrap()).unwrap()
}

fn with_fault(solver: &Solver, plant: impl FnOnce(&mut FlatModel)) -> Solver {
    let mut flat = solver.flat().clone();
    plant(&mut flat);
    solver.with_flat(flat)
}

#[test]
fn a_lowering_that_loses_solutions_is_caught_at_any_size() {
    let sound = digits("");
    let comparison = sound.compare(Arc::new(Sat::default()), Scope::Solutions).unwrap();
    assert!(matches!(comparison.verdict, Verdict::Agree) && comparison.assignments_sampled > Some(1000));

    // One solution in a hundred is lost.
    let clause = Constraint::Clause(vec![!Lit::equals(VarId(3), 7), !Lit::equals(VarId(8), 2)]);
    let lossy = with_fault(&sound, |flat| flat.add(clause));
    for scope in [Scope::Existence, Scope::Solutions] {
        let lost = caught(&lossy, Sat::default(), scope, "the flat model loses a solution").witness.unwrap();
        assert_eq!([lost.raw()[3], lost.raw()[8]], [7, 2]);
    }
    let empty = with_fault(&sound, |flat| flat.add(Constraint::Clause(Vec::new())));
    caught(&empty, Sat::default(), Scope::Solutions, "the flat model loses a solution");
}

#[test]
fn a_lowering_that_admits_too_much_or_misjudges_the_objective_is_caught_at_any_size() {
    let lax = with_fault(&digits(""), |flat| {
        let is_kept = |constraint: &Constraint| constraint.scope() != [VarId(4), VarId(5)];
        let kept = flat.constraints.iter().zip(&flat.origins).filter(|entry| is_kept(entry.0));
        (flat.constraints, flat.origins) = kept.map(|(constraint, &origin)| (constraint.clone(), origin)).unzip();
    });
    assert!(!caught(&lax, Sat::default(), Scope::Existence, "a false solution").flaws.is_empty());

    // The optimum is right, and every other value is wrong.
    let stretched = with_fault(&digits("[objective]\nminimize = 'd[5]'"), |flat| {
        flat.objective.as_mut().unwrap().value = View { var: VarId(4), scale: 2, offset: 0 };
    });
    caught(&stretched, Sat::default(), Scope::Optimum, "another objective");
}

#[test]
fn a_slow_listing_gives_way_to_a_count() {
    /// The SAT engine, but for a listing that stalls after one solution.
    struct Stalling;

    impl Engine for Stalling {
        fn name(&self) -> &'static str {
            "stalling"
        }

        fn run(
            &self,
            model: &FlatModel,
            question: Question<'_>,
            settings: &Settings,
            sink: &mut dyn Sink,
        ) -> Result<Outcome, EngineError> {
            let mut stall = |values: &[i64]| {
                sink.solution(values)?;
                while !settings.stop.is_raised() {
                    std::thread::sleep(Duration::from_millis(1));
                }
                Err(bezzel::Stopped)
            };
            Sat::default().run(model, question, settings, &mut stall)
        }
    }

    let contest = Contest { patience: Duration::ZERO, ..Contest::new(Arc::new(Stalling), Scope::Solutions) };
    let comparison = solver("queens", 9, Search).compare_on(&contest).unwrap();
    assert!(matches!((comparison.verdict, comparison.evidence), (Verdict::Agree, Some(Evidence::Counts))));
    assert_eq!(comparison.sides[1].answer.count, Some(352u32.into()));
    let wrong = solver("queens", 9, Faulty::Miscounts).compare_on(&contest).unwrap().verdict;
    assert!(matches!(wrong, Verdict::Disagree(disagreement) if disagreement.message.contains("is 353")));
}

#[test]
fn a_solution_that_sat_is_slow_to_find_is_confirmed() {
    let solver =
        Solver::new(&Problem::bundled("knights-tour").unwrap().with("h", 12).unwrap().with("w", 12).unwrap()).unwrap();
    let contest = Contest { patience: Duration::ZERO, ..Contest::new(Arc::new(Sat::default()), Scope::Existence) };
    let comparison = solver.compare_on(&contest).unwrap();
    assert!(matches!(comparison.verdict, Verdict::Agree), "{:?}", comparison.verdict);
    assert!(matches!(comparison.evidence, Some(Evidence::Solution)));
    let [own, other] = comparison.sides.map(|side| side.solution.unwrap());
    assert_eq!(own.raw(), other.raw());
}

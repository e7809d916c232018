//! Seeded random problem files, whose solutions on every engine and method must be those of brute force.
//!
//! `BEZZEL_SEEDS=0..100000 cargo test --release random_models` runs other seeds than the usual few hundred.

mod expressions;
mod globals;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use bezzel_model::engine::{Engine, EngineError, Method, Question, Settings, Stop};
use bezzel_model::flat::{FlatModel, Sense};
use bezzel_model::{Error, Instance, Lowering, Params, Problem, Source};
use expressions::{Bool, COLOURS, DEFINES, Generator, Int, expr};
use fastrand::Rng;
use itertools::Itertools;

struct Model {
    text: String,
    /// For each variable, values that include all that a solution can give it.
    candidates: Vec<Vec<i64>>,
    is_aux: Vec<bool>,
    constraints: Vec<Bool>,
    objective: Option<(Sense, Int)>,
}

/// All-different over shifted variables and conditions on pairs: the shape that the specialised methods accept.
fn pairwise_constraint(generator: &mut Generator) -> Bool {
    if generator.rng.bool() {
        let (a, b, gap) = (generator.variable(), generator.variable(), generator.rng.i64(0..3));
        return expr(format!("abs({a} - {b}) != {gap}"), move |at| {
            (a.at(at).unwrap() - b.at(at).unwrap()).abs() != gap
        });
    }
    let (shifts, modulus) = (generator.constants(generator.len, 0..=1), generator.pick(&[4, 100]));
    expr(format!("all_different((v + d) % {modulus} for v, d in zip(x, {shifts:?}))"), move |at| {
        shifts.iter().zip(at).map(|(shift, value)| (value + shift).rem_euclid(modulus)).all_unique()
    })
}

fn generate(seed: u64) -> Model {
    let mut rng = Rng::with_seed(seed);
    let (start, len) = (rng.i64(-1..=1), rng.usize(2..=4));
    let mut generator = Generator { rng, start, len };
    let domain = |generator: &mut Generator| match generator.rng.u8(..8) {
        0 => vec![0, 1],
        1..=3 => (start..start + len as i64).collect(),
        _ => generator.constants(if len == 4 { 3 } else { 5 }, -3..=4).into_iter().sorted().dedup().collect(),
    };
    let mut candidates = (0..=len).map(|_| domain(&mut generator)).collect_vec();
    let is_pairwise = generator.rng.u8(..6) == 0;
    let aux = [0, 1, 2].map(|_| !is_pairwise && generator.rng.u8(..4) == 0);

    let mut constraints = Vec::new();
    let mut y_domain = format!("{:?}", candidates[len]);
    if !is_pairwise && generator.rng.u8(..8) == 0 {
        // A wide domain, which only a constraint on two variables confines.
        y_domain = format!("\"-{0}..{0}\"", generator.pick(&[70, 100_000, 1_000_000_000]));
        candidates[len] = (-4..=5).collect();
        constraints.push(expr(format!("y - x[{start}] in -1..1"), move |at| (at[len] - at[0]).abs() <= 1));
    }
    for _ in 0..generator.rng.u8(1..=3) {
        let depth = generator.rng.u32(..3);
        constraints.push(match generator.rng.u8(..4) {
            _ if is_pairwise => pairwise_constraint(&mut generator),
            0 => generator.global(depth.min(1)),
            _ => generator.bool(depth + 1),
        });
    }
    let objective =
        (generator.rng.u8(..4) == 0).then(|| (generator.pick(&[Sense::Minimize, Sense::Maximize]), generator.int(2)));

    let mut text = format!("[params]\nprice = {{ red = 2, green = -1 }}\n[define]\n{DEFINES}[vars]\n");
    let domains = &candidates[..len];
    let last = start + len as i64 - 1;
    writeln!(text, "x = {{ index = \"i in {start}..{last}\", domain = \"{domains:?}[i + {}]\" }}", 1 - start).unwrap();
    writeln!(text, "y = {{ domain = {y_domain}, aux = {} }}", aux[0]).unwrap();
    writeln!(text, "b = {{ domain = \"bool\", aux = {} }}", aux[1]).unwrap();
    writeln!(text, "s = {{ domain = {COLOURS:?}, aux = {} }}\n[constraints]", aux[2]).unwrap();
    constraints.iter().enumerate().for_each(|(number, rule)| writeln!(text, "c{number} = \"{rule}\"").unwrap());
    if let Some((sense, value)) = &objective {
        writeln!(text, "[objective]\n{} = \"{value}\"", format!("{sense:?}").to_lowercase()).unwrap();
    }
    candidates.extend([vec![0, 1], vec![0, 1, 2]]);
    Model { text, candidates, is_aux: [vec![false; len], aux.to_vec()].concat(), constraints, objective }
}

impl Model {
    fn holds(&self, assignment: &[i64]) -> bool {
        self.constraints.iter().all(|constraint| constraint.at(assignment))
            && self.objective.as_ref().is_none_or(|(_, value)| value.at(assignment).is_some())
    }

    fn project(&self, assignment: &[i64]) -> Vec<i64> {
        assignment.iter().zip(&self.is_aux).filter(|pair| !pair.1).map(|pair| *pair.0).collect()
    }

    /// The solutions and the optimum by brute force, on the way checking the product's own evaluator.
    fn brute_force(&self, instance: &Instance) -> (BTreeSet<Vec<i64>>, Option<i64>) {
        let (mut judge, mut solutions, mut values) = (instance.judge(), BTreeSet::new(), BTreeSet::new());
        for assignment in self.candidates.iter().map(|values| values.iter().copied()).multi_cartesian_product() {
            let holds = self.constraints.iter().all(|constraint| constraint.at(&assignment));
            assert_eq!(judge.accepts(&assignment), holds, "the judge on {assignment:?}");
            let value = self.objective.as_ref().and_then(|(_, value)| value.at(&assignment));
            assert_eq!(judge.objective(&assignment), value, "the objective at {assignment:?}");
            if self.holds(&assignment) {
                solutions.insert(self.project(&assignment));
                values.extend(value);
            }
        }
        let maximizes = matches!(self.objective, Some((Sense::Maximize, _)));
        (solutions, if maximizes { values.last() } else { values.first() }.copied())
    }
}

/// Puts every question to one engine and method, and says whether it answered any.
fn check(
    model: &Model,
    flat: &FlatModel,
    truth: &(BTreeSet<Vec<i64>>, Option<i64>),
    engine: &dyn Engine,
    settings: &Settings,
) -> bool {
    let (solutions, optimum) = truth;
    let mut answered = false;
    for question in [Question::List, Question::Count(&[]), Question::Find, Question::Optimise] {
        if matches!(question, Question::Optimise) && model.objective.is_none() {
            continue;
        }
        let who = format!("{} by {} on {question:?}", engine.name(), settings.method);
        let mut found = Vec::new();
        let mut sink = |values: &[i64]| {
            assert!(model.holds(values), "{who} gives the false solution {values:?}");
            found.push(values.to_vec());
            Ok(())
        };
        let outcome = match engine.run(flat, question, settings, &mut sink) {
            Err(EngineError::Unfit(_)) if !matches!(settings.method, Method::Auto | Method::Backtrack) => continue,
            outcome => outcome.unwrap_or_else(|error| panic!("{who}: {error}")),
        };
        answered = true;
        assert!(outcome.complete, "{who} is incomplete");
        match question {
            Question::List => {
                let listed = found.iter().map(|values| model.project(values)).sorted().collect_vec();
                assert_eq!(listed, solutions.iter().cloned().collect_vec(), "{who}");
            }
            Question::Find => assert_eq!(found.len(), solutions.len().min(1), "{who}"),
            Question::Optimise => {
                let last = found.last().and_then(|values| model.objective.as_ref()?.1.at(values));
                assert_eq!((outcome.objective, last), (*optimum, *optimum), "{who}");
            }
            _ => assert_eq!(outcome.count, solutions.len().into(), "{who}"),
        }
    }
    answered
}

/// Checks one seed, and returns the methods that answered it.
fn check_seed(seed: u64, model: &Model) -> Vec<&'static str> {
    let stop = Stop::default();
    let problem = Problem::parse(Source::new("random.toml", &model.text)).unwrap();
    let instance = match problem.ground(&Params::new(), &stop) {
        Ok(instance) => instance,
        // The generator doesn't know which of its expressions are constant, or how far the others reach.
        Err(Error::Invalid(fault)) => {
            let expected = ["division by zero", "has no index", "no item can be", "could leave 64 bits"];
            assert!(expected.iter().any(|cause| fault.message.contains(cause)), "{fault}");
            return vec!["refused"];
        }
        Err(error) => panic!("{error}"),
    };
    let truth = model.brute_force(&instance);
    let flat = instance.lower(&Lowering { objective: true, separate: seed.is_multiple_of(4) }, &stop).unwrap();
    let settings =
        |method| Settings { method, threads: 1 + usize::from(seed.is_multiple_of(5)), seed, ..Settings::default() };
    check(model, &flat, &truth, &bezzel_sat::Sat::default(), &settings(Method::Auto));
    // Asked for by name, `memo` may go through every combination of values, those of the derived variables included.
    let is_large = flat.variables.iter().map(|variable| variable.domain.size() as f64).product::<f64>() > 1e8;
    let methods = Method::ALL
        .into_iter()
        .filter(|&method| !(is_large && method == Method::Memo))
        .filter(|&method| check(model, &flat, &truth, &bezzel_search::Search, &settings(method)));
    methods.map(Method::name).chain((!truth.0.is_empty()).then_some("satisfiable")).collect()
}

#[test]
fn random_models_have_the_solutions_of_brute_force() {
    let std::ops::Range { start: first, end } = crate::support::seeds(600);
    let (mut tally, mut failures) = (BTreeMap::<&str, u64>::new(), Vec::new());
    for seed in first..end {
        let model = generate(seed);
        if end == first + 1 {
            println!("{}", model.text);
        }
        match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check_seed(seed, &model))) {
            Ok(labels) => labels.into_iter().for_each(|label| *tally.entry(label).or_default() += 1),
            Err(_) => {
                eprintln!("seed {seed} fails:\n{}", model.text);
                failures.push(seed);
            }
        }
    }
    println!("{tally:?}");
    assert_eq!(failures, [0; 0], "these seeds fail");
    let share = |label| tally.get(label).map_or(0, |&models| models * 100 / (end - first));
    assert!(
        end - first < 500 || (share("satisfiable") > 30 && share("kernel") > 5 && share("refused") < 25),
        "{tally:?}"
    );
}

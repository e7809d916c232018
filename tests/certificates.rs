//! Certificates: found by the search engine, checked by `compare`, written by `--proof`, and worded by `explain`.

use std::sync::Arc;
use std::time::Duration;

use bezzel::model::certificate::{Certificate, Step};
use bezzel::model::engine::{EngineError, Outcome, Question, Sink};
use bezzel::model::flat::{FlatModel, Lit, VarId};
use bezzel::{
    Comparison, Contest, Engine, Evidence, Options, Problem, Scope, Search, Settings, Solver, Stop, Stopped, Verdict,
};

use crate::support::{Scratch, bezzel, seeds};

/// 12 duties, and 5 people who do at most 2 each.
const SHORT_STAFFED: &str = "[vars]\nwork = { index = '1..5, 1..12', domain = 'bool' }\n[constraints]\n\
    cover = 'sum(work[.., d]) == 1 for d in 1..12'\nweek = 'sum(work[p]) <= 2 for p in 1..5'";

const KNAPSACK: &str = "[vars]\ntake = { index = '1..18', domain = '0..1' }\n[constraints]\n\
    fits = 'sum((i * i * k % 23 + 9) * take[i] for i in 1..18) <= 130 for k in 1..2'\n\
    [objective]\nmaximize = 'sum((i * 7 % 19 + 20) * take[i] for i in 1..18)'";

/// Three clusters, so that the cheapest successors form three cycles.
const TOUR: &str = "[define]\ncost = '[[abs(a // 3 - b // 3) * 30 + (a * b + a) % 7 for b in 0..8] for a in 0..8]'\n\
    [vars]\nnext = { index = '1..9', domain = '1..9' }\n[constraints]\ntour = 'circuit(next)'\n\
    [objective]\nminimize = 'sum(cost[c, next[c]] for c in 1..9)'";

/// An engine that finds every problem too large.
struct Helpless;

impl Engine for Helpless {
    fn name(&self) -> &'static str {
        "helpless"
    }

    fn run(&self, _: &FlatModel, _: Question<'_>, _: &Settings, _: &mut dyn Sink) -> Result<Outcome, EngineError> {
        Err(EngineError::TooLarge("too large".into()))
    }
}

/// The search engine, which makes its claims and certificates for a model that `sees` has changed, and whose
/// certificates `forges` changes.
struct Forger {
    sees: fn(&mut FlatModel),
    forges: fn(&mut Certificate),
}

impl Engine for Forger {
    fn name(&self) -> &'static str {
        "forger"
    }

    fn run(
        &self,
        model: &FlatModel,
        question: Question<'_>,
        settings: &Settings,
        sink: &mut dyn Sink,
    ) -> Result<Outcome, EngineError> {
        let mut model = model.clone();
        (self.sees)(&mut model);
        Search.run(&model, question, settings, sink)
    }

    fn certify(&self, model: &FlatModel, stop: &Stop) -> Result<Option<Certificate>, Stopped> {
        let mut model = model.clone();
        (self.sees)(&mut model);
        let mut certificate = Search.certify(&model, stop)?.expect("there is a certificate");
        (self.forges)(&mut certificate);
        Ok(Some(certificate))
    }
}

fn langford(n: i64) -> Problem {
    Problem::bundled("langford").unwrap().with("n", n).unwrap()
}

fn parse(text: &str) -> Problem {
    Problem::parse(text).unwrap()
}

fn unaided(problem: &Problem, engine: impl Engine + 'static, threads: usize) -> Comparison {
    let settings = Settings { threads, ..Settings::default() };
    let solver =
        Solver::with_options(problem, Options { engine: Arc::new(engine), settings, ..Options::default() }).unwrap();
    let scope = if solver.flat().objective.is_some() { Scope::Optimum } else { Scope::Solutions };
    solver.compare_on(&Contest { patience: Duration::ZERO, ..Contest::new(Arc::new(Helpless), scope) }).unwrap()
}

fn each_kind() -> [(Problem, &'static str); 4] {
    [(langford(13), "parity"), (parse(SHORT_STAFFED), "weights"), (parse(KNAPSACK), "branching"), (parse(TOUR), "")]
}

#[test]
fn a_certificate_of_each_kind_stands_in_for_the_other_engine() {
    for (threads, (problem, kind)) in [1, 2, 1, 2].into_iter().zip(each_kind()) {
        let Comparison { verdict, evidence, certificate, .. } = unaided(&problem, Search, threads);
        assert!(matches!((&verdict, evidence), (Verdict::Agree, Some(Evidence::Certificate))), "{kind}: {verdict:?}");
        assert!(certificate.unwrap().certificate().kind().contains(kind));
    }
    // Nothing vouches for a count.
    assert!(matches!(unaided(&langford(7), Search, 2).verdict, Verdict::Inconclusive(_)));
}

#[track_caller]
fn assert_refused(problem: &Problem, forger: Forger) {
    match unaided(problem, forger, 2).verdict {
        Verdict::Disagree(disagreement) if disagreement.message.contains("forger gives a false certificate") => {}
        verdict => panic!("{verdict:?}"),
    }
}

#[test]
fn a_forged_certificate_of_each_kind_is_caught() {
    let forges = |certificate: &mut Certificate| match &mut certificate.steps[..] {
        [Step::Parity(equations)] => _ = equations.pop(),
        [Step::Weights(weights)] => weights.truncate(weights.len() / 2),
        _ => _ = certificate.steps.pop(),
    };
    for (problem, _) in each_kind() {
        assert_refused(&problem, Forger { sees: |_| (), forges });
    }
}

#[test]
fn a_false_claim_is_caught_though_its_certificate_holds_for_another_model() {
    let first_is_0 = |model: &mut FlatModel| model.restrict(Lit::equals(VarId(0), 0));
    let odd = "[vars]\nx = { index = '1..9', domain = '0..9' }\n[constraints]\nsum = 'x[1] + 2 * sum(x[2..9]) == 41'";
    let short = "[vars]\nx = { index = '1..9', domain = '0..9' }\n[constraints]\nsum = 'sum(x) >= 73'";
    for problem in [odd, short] {
        assert_refused(&parse(problem), Forger { sees: first_is_0, forges: |_| () });
    }
    let takes_few = |model: &mut FlatModel| (0..9).for_each(|var| model.restrict(Lit::equals(VarId(var), 0)));
    assert_refused(&parse(KNAPSACK), Forger { sees: takes_few, forges: |_| () });
}

#[test]
fn random_integer_programs_get_certificates_of_their_optima_and_of_nothing_else() {
    for seed in seeds(60) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sum = || (1..=5).map(|i| format!("{} * x[{i}]", random.i32(-6..10))).collect::<Vec<_>>().join(" + ");
        let (a, b, goal, sense) = (sum(), sum(), sum(), ["minimize", "maximize"][seed as usize % 2]);
        let text = format!(
            "[vars]\nx = {{ index = '1..5', domain = '-2..4' }}\n[constraints]\na = '{a} <= 11'\nb = '{b} == 7'\n\
             [objective]\n{sense} = '{goal}'"
        );
        let solver = Solver::new(&parse(&text)).unwrap();
        let (mut model, stop) = (solver.flat().clone(), Stop::default());
        if let Some(optimum) = solver.tally(&mut |_: &[i64]| Ok(())).unwrap().objective {
            let objective = model.objective.unwrap();
            let mut reached = model.clone();
            reached.restrict(objective.value.equals(optimum));
            assert_eq!(Search.certify(&reached, &stop), Ok(None), "{text}");
            model.restrict(objective.better_than(optimum));
        }
        let certificate = Search.certify(&model, &stop).unwrap().unwrap_or_else(|| panic!("{text}"));
        assert_eq!(certificate.check(&model, || false), Ok(()), "{text}");
    }
}

#[test]
fn compare_names_its_evidence_and_writes_it_as_the_proof() {
    bezzel("compare langford -p n=29 -j 1").ok().prints("agree: there is no solution").prints("certificate, by parity");

    let scratch = Scratch::new();
    scratch.bezzel("compare langford -p n=5 --proof proof").ok();
    let result = scratch.bezzel("compare langford -p n=29 --proof proof --json").ok().result();
    assert_eq!([&result["evidence"], &result["certificate"]["kind"]], ["certificate", "parity"]);
    assert!(!scratch.path("proof/proof.drat").exists());
    let text = std::fs::read_to_string(scratch.path(result["proof"]["certificate"].as_str().unwrap())).unwrap();
    let file: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!([&file["variables"][0]["name"], &file["premises"][0]["from"]], ["first[1]", "places"]);
    assert_eq!(file["steps"][0]["parity"].as_array().unwrap().len(), file["premises"].as_array().unwrap().len());
    scratch.bezzel("compare langford -p n=5 --proof proof").ok();
    assert!(scratch.path("proof/proof.drat").exists() && !scratch.path("proof/proof.cert").exists());
}

#[test]
fn explain_gives_a_counting_argument_in_the_names_of_the_file() {
    let scratch = Scratch::with("p.toml", SHORT_STAFFED);
    let ran = scratch.bezzel("explain p.toml").ok().prints("these 16 constraints conflict");
    ran.prints(
        "Add up 11 sums from `cover`: the total must be at least 11. But by 5 sums from `week` it is at most 10.",
    );
    let result = scratch.bezzel("explain p.toml --json").ok().result();
    assert!(result["weights"].is_string() && result["parity"].is_null());
    bezzel("explain langford -p n=30").ok().prints("equations from `places`");
}

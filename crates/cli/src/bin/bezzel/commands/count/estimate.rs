//! `count --estimate`: a prediction, worded so that nobody takes it for the count.

use bezzel::{Answer, BigUint, Estimate, Status};
use serde_json::json;

use crate::runs::{Column, Report, Run};
use crate::words;

pub const COLUMNS: &[Column] = &[("about", 10), ("from", 10), ("to", 10), ("would take", 10), ("method", 0)];

pub fn report(run: &Run<'_>, estimate: &Estimate) -> Report {
    let Estimate { count, low, high, exact, seconds, method, probes } = estimate;
    let status = match exact {
        false => Status::Unknown,
        true if *count == BigUint::ZERO => Status::Unsatisfiable,
        true => Status::Satisfiable,
    };
    let answer = Answer { status, complete: true, count: exact.then(|| count.clone()), method, ..Answer::default() };
    let mut report = run.report(&answer);
    let threads = run.settings().threads;
    let fields = json!({
        "count": count.to_string(), "low": low.to_string(), "high": high.to_string(),
        "exact": exact, "seconds": seconds, "threads": threads, "probes": probes,
    });
    report.set("estimate", fields);

    let time = seconds.map(words::seconds);
    let [about, from, to] = [count, low, high].map(|number| if *exact { number.to_string() } else { rounded(number) });
    let threads = words::counted(threads, "thread");
    report.text = match &time {
        _ if *exact => format!("exactly {}: the count ended during the trial\n", words::counted(count, "solution")),
        time => format!(
            "about {about} solutions: from {from} to {to} with 95% confidence, by {}\ncounting them by {method} {}\n",
            words::counted(probes, "random probe"),
            time.as_ref().map_or("takes a time that cannot be predicted".into(), |time| format!(
                "would take about {time} on {threads}"
            )),
        ),
    };
    report.row = vec![about, from, to, time.unwrap_or("unknown".into()), (*method).into()];
    report
}

/// The first three digits and a power of ten, for a number that may be too large for a float.
fn rounded(number: &BigUint) -> String {
    match number.to_string() {
        digits if digits.len() <= 4 => digits,
        digits => format!("{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1),
    }
}

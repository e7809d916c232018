//! `compare --plot`: each engine's time and work over a range.

use std::path::Path;
use std::sync::Mutex;

use bezzel::render::{Chart, Curve, Sheet};
use bezzel::{Comparison, Error, Side};
use itertools::Itertools;

use crate::locks::lock;
use crate::runs::Run;

/// The counters that measure work. A run has the first of these that its method keeps above 0.
const WORK: [&str; 5] = ["nodes", "terms", "states", "branches", "conflicts"];

pub struct Plot<'a> {
    path: &'a Path,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    title: String,
    param: String,
    /// The param's value in each run, and what the engines did.
    runs: Vec<(i64, [Side; 2])>,
}

pub fn needs_one_range() -> Error {
    Error::invalid("--plot charts the runs of one range").help("give one param a range, such as -p n=4..12")
}

impl<'a> Plot<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, record: Mutex::default() }
    }

    /// Refuses, before the work, a run that cannot be charted.
    pub fn prepare(&self, run: &mut Run<'_>) -> Result<(), Error> {
        let [label] = run.labels() else { return Err(needs_one_range()) };
        let mut record = lock(&self.record);
        record.param.clone_from(&label.name);
        record.title = run.problem.name().unwrap_or(run.problem.source().name()).to_owned();
        run.will_write("--plot", Some(self.path))?;
        // A limit on the last run must not cost the chart of the others.
        run.wrap_up();
        Ok(())
    }

    pub fn add(&self, run: &Run<'_>, comparison: &Comparison) {
        let sides = comparison.sides.clone().map(|side| Side { solution: None, ..side });
        lock(&self.record).runs.extend(run.labels().first().map(|label| (label.value, sides)));
    }

    /// Writes the file, if any run has come to a verdict or a limit.
    pub fn save(&self) -> Result<(), Error> {
        let Record { title, param, runs } = &*lock(&self.record);
        let Some((_, first)) = runs.first() else { return Ok(()) };
        let finished =
            |side: usize| runs.iter().map(move |run| (run.0, &run.1[side])).filter(|run| run.1.answer.complete);
        let work = |side: &Side| {
            WORK.into_iter().find_map(|name| Some((name, side.answer.stats.get(name).filter(|&done| done > 0)?)))
        };
        let times = [0, 1].map(|side| Curve {
            name: first[side].engine.into(),
            points: finished(side).map(|(value, side)| (value, side.time.as_secs_f64())).collect(),
        });
        let works = [0, 1].map(|side| {
            let points = finished(side).filter_map(|(value, side)| Some((value, work(side)?))).collect_vec();
            let units = points.iter().map(|point| point.1.0).unique().join(", then ");
            let points = points.iter().map(|&(value, (_, done))| (value, done as f64)).collect();
            Curve { name: format!("{}: {units}", first[side].engine), points }
        });
        let span = (runs[0].0, runs[runs.len() - 1].0);
        let chart = |title: &str, curves: [Curve; 2], tick| Chart {
            title: title.into(),
            param: param.clone(),
            span,
            curves: curves.into(),
            tick,
        };
        let drawing = Chart::draw(title, &[chart("Time", times, seconds), chart("Work", works, number)]);
        let about = format!("The time and the work of each engine by {param}, on a log scale.");
        let sheet = Sheet { title: title.clone(), about, figures: vec![(String::new(), drawing)] };
        bezzel::write_file(self.path, sheet.to_string())
    }
}

/// Ten to this power of seconds.
fn seconds(power: i32) -> String {
    match power {
        ..-3 => format!("{} µs", 10f64.powi(power + 6)),
        -3..0 => format!("{} ms", number(power + 3)),
        0.. => format!("{} s", number(power)),
    }
}

/// Ten to this power, which is not negative.
fn number(power: i32) -> String {
    let groups = ",000".repeat(power as usize / 3);
    if power > 9 { format!("1e{power}") } else { format!("{}{groups}", 10u32.pow(power as u32 % 3)) }
}

//! A trace as one web page. The script only replays: every word and shape in it was worked out here.

mod recording;

use std::ops::ControlFlow;

use serde_json::json;

use super::{End, Limits, Narrator, Propagation, Summary, Tracer};
use crate::render::{Sheet, plain};
use crate::{Error, Problem};
use recording::Recorder;

/// The limits within which the other levels are run, to count their nodes.
const COUNTED_STEPS: u64 = 200_000;
const COUNTED_WORK: u64 = 50_000_000;
/// How much of that work one step of working out `[show]` is worth.
const WORK_PER_SHOWN: u64 = 20;

/// A page that replays a trace, and needs no network.
pub struct Page {
    /// The whole file.
    pub html: String,
    /// The totals of what it replays.
    pub summary: Summary,
}

impl Tracer<'_> {
    /// Records a trace as a page. `caption` says which params are set.
    pub fn page(
        &self,
        problem: &Problem,
        caption: &str,
        propagation: Propagation,
        limits: Limits,
    ) -> Result<Page, Error> {
        let mut recorder = Recorder::new(self.instance, limits.work / WORK_PER_SHOWN);
        let summary = self.run(propagation, limits, &mut |event, state| recorder.add(event, state))?;
        let mut levels = Vec::new();
        for level in [Propagation::None, Propagation::Forward, Propagation::Full] {
            let totals = if level == propagation && summary.end != End::Cut {
                summary
            } else {
                let limits = Limits { steps: limits.steps.max(COUNTED_STEPS), work: COUNTED_WORK, ..limits };
                let counted = self.run(level, limits, &mut |_, _| Ok(ControlFlow::Continue(())))?;
                if level == propagation && counted.steps < summary.steps { summary } else { counted }
            };
            let finished = matches!(totals.end, End::Exhausted | End::Enough);
            levels.push(json!({ "name": level.name(), "nodes": totals.nodes, "finished": finished }));
        }
        let goal = match limits.solutions {
            u64::MAX if self.optimises() => "to prove the optimum".into(),
            u64::MAX => "for the whole search".into(),
            1 => "until the first solution".into(),
            wanted => format!("until {wanted} solutions"),
        };
        let data = json!({
            "title": plain(problem.name().unwrap_or(problem.source().name())),
            "about": plain(problem.about().unwrap_or_default()),
            "caption": caption,
            "fonts": Sheet::FONTS,
            "propagation": propagation.name(),
            "levels": levels,
            "goal": goal,
            "conclusion": Narrator::conclusion(&summary),
            "cut": matches!(summary.end, End::Cut | End::Stopped),
            "recording": recorder.recording,
        });
        // Without a `<`, nothing in the data can end its element.
        let data = data.to_string().replace('<', "\\u003c");
        let (style, script) = (include_str!("page.css"), include_str!("page.js"));
        let html = format!(
            include_str!("page.html"),
            style = style,
            tree = include_str!("tree.js"),
            script = script,
            data = data
        );
        Ok(Page { html, summary })
    }
}

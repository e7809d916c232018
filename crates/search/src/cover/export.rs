//! A flat model as an exact cover in Knuth's sense, for programs that take nothing else.

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Stop};
use bezzel_model::flat::{Choice, FlatModel, Role};
use itertools::{Itertools, chain};

use super::structure::{Reduced, Structure, Sum};

/// Items and options whose solutions match a model's one to one.
#[derive(Clone, Debug, Default)]
pub struct ExactCover {
    /// The least and the most times that each primary item is covered. There is at least one such item.
    pub primary: Vec<(i64, i64)>,
    /// The number of secondary items, which are covered at most once and numbered after the primary ones.
    pub secondary: usize,
    /// Each has a primary item.
    pub options: Vec<CoverOption>,
}

/// An option of an [`ExactCover`].
#[derive(Clone, Debug, Default)]
pub struct CoverOption {
    /// Its items, ascending.
    pub items: Vec<usize>,
    /// The values that it gives to variables that are not `aux`.
    pub choices: Vec<Choice>,
}

impl ExactCover {
    /// Finds the cover in a model, whose objective is ignored, or fails with the reason why there is none.
    pub fn recognise(model: &FlatModel, stop: &Stop) -> Result<Self, Halt> {
        if model.variables.iter().any(|variable| variable.domain.is_empty()) {
            return Ok(Self { primary: vec![(1, 1)], ..Self::default() });
        }
        let mut structure = Structure::recognise(model, Structure::FULL, stop)?;
        let (counts, others) = std::mem::take(&mut structure.sums).into_iter().partition::<Vec<_>, _>(is_multiplicity);
        structure.sums = others;
        if let Some(why) = structure.leftover() {
            return Err(EngineError::Unfit(format!("this problem is no exact cover: {why}")).into());
        }
        // A count must keep every option that it counts.
        let mut reduced = Reduced::new(&structure);
        if counts.iter().flat_map(Sum::weighted).any(|entry| reduced.kept.binary_search(&entry.0).is_err()) {
            reduced = Reduced::whole(&structure);
        }
        let Reduced { cover, kept, .. } = &reduced;

        let is_decision = |choice: &Choice| model.variables[choice.var.index()].role == Role::Decision;
        let option =
            |&kept| CoverOption { items: Vec::new(), choices: structure.choices(kept).filter(is_decision).collect() };
        let mut options = kept.iter().map(option).collect_vec();
        let mut items = 0;
        let mut add_item = |members: &[u32]| {
            members.iter().for_each(|&option| options[option as usize].items.push(items));
            items += 1;
        };
        (0..cover.items()).for_each(|item| add_item(cover.group(item)));
        for count in &counts {
            add_item(&count.weighted().map(|entry| kept.partition_point(|&old| old < entry.0) as u32).collect_vec());
        }
        (cover.items()..cover.groups()).for_each(|clique| add_item(cover.group(clique)));
        for (a, b) in cover.rival_pairs() {
            stop.check()?;
            if !cover.share_item(a, b) {
                add_item(&[a, b]);
            }
        }
        let bounds = counts.iter().map(|count| (count.accepted.min(), count.accepted.max()));
        let primary = chain((0..cover.items()).map(|_| (1, 1)), bounds).collect_vec();
        Ok(match primary.len() {
            // Every variable is fixed, so there is one solution.
            0 => Self {
                primary: vec![(1, 1)],
                secondary: 0,
                options: vec![CoverOption { items: vec![0], choices: Vec::new() }],
            },
            count => Self { secondary: items - count, primary, options },
        })
    }
}

/// Whether a sum says that the number of chosen options among some lies in an interval.
fn is_multiplicity(sum: &Sum) -> bool {
    matches!(sum.accepted.ranges(), [(_, 1..)]) && sum.weighted().all(|entry| entry.1 == 1)
}

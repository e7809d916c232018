//! Exact covers as Knuth's DLX1 reads them, with the colours of DLX2 and the multiplicities of DLX3.
//!
//! The first line names the primary items, each perhaps as `least:most|name`, and after a `|` the secondary ones. Each
//! later line is an option. A line that starts with `|` is a comment. Names and colours may be longer than Knuth's.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{File, variables};
use crate::terms::{TermId, Terms};
use crate::{Data, Error, Instance, limits};

pub(super) const OUTLINE: &str = r#"
[params]
lines = []

[vars]
option = { index = "1..len(lines)", domain = "bool" }

[show]
options = "[words(line) for line, is_chosen in zip(lines, option) if is_chosen]"
"#;

/// Up to so many pairs of options that share a coloured item, each clash is stated alone, which the kernel can use.
const MOST_PAIRS: usize = 1 << 18;

struct Item<'a> {
    /// Its declaration.
    text: &'a str,
    /// The least and the most times that it is covered, if it is primary.
    bounds: Option<(i64, i64)>,
    /// The options that have it, ascending, each with the colour that it gives.
    options: Vec<(usize, Option<&'a str>)>,
}

type Items<'a> = IndexMap<&'a str, Item<'a>, FxBuildHasher>;

pub(super) fn ground(file: &File<'_>) -> Result<Instance, Error> {
    let mut lines = file.lines().filter(|line| !line.starts_with('|'));
    let mut items = read_items(file, lines.next().ok_or_else(|| file.lack("there is no line that names the items"))?)?;
    let (mut options, mut idle) = (Vec::new(), Vec::new());
    for line in lines {
        file.stop.check()?;
        limits::VARIABLES.check(options.len() + 1).map_err(|error| error.at(file.place(line)))?;
        if !read_option(file, line, options.len(), &mut items)? {
            idle.push(options.len());
        }
        options.push(line);
    }

    let mut instance = file.declare([("lines", options.iter().copied().collect::<Data>())])?;
    let chosen = variables(&mut instance, "option");
    let coloured = items.values().filter(|item| item.has_colours());
    let by_pairs = coloured.map(|item| item.options.len().pow(2) / 2).sum::<usize>() <= MOST_PAIRS;
    for (name, item) in &items {
        let rule = item.rule(&mut instance.terms, &chosen, by_pairs)?;
        file.demand(&mut instance, &format!("item {name}").into(), item.text, rule)?;
    }
    // Knuth's programs ignore these, since they choose options only to cover primary items.
    let ignored = Arc::from("option without a primary item");
    for option in idle {
        let rule = instance.terms.not(chosen[option]);
        file.demand(&mut instance, &ignored, options[option], rule)?;
    }
    Ok(instance)
}

fn read_items<'a>(file: &File<'a>, line: &'a str) -> Result<Items<'a>, Error> {
    let (mut items, mut are_primary) = (Items::default(), true);
    for word in line.split_whitespace() {
        let text = word.strip_prefix('|').unwrap_or(word);
        if text != word && !std::mem::take(&mut are_primary) {
            return Err(file.fault(word, "the line of items has a second `|`"));
        } else if text.is_empty() {
            continue;
        }
        let (bounds, name) = match text.split_once('|') {
            Some(_) if !are_primary => return Err(file.fault(text, "a secondary item cannot have a multiplicity")),
            Some((bounds, name)) => (read_bounds(file, bounds)?, name),
            None => ((1, 1), text),
        };
        if name.is_empty() || name.contains([':', '|']) {
            let error = file.fault(text, "an item needs a name, without `:` or `|` in it");
            return Err(error.help("a multiplicity is written `2|name` or `2:3|name`"));
        }
        if items.insert(name, Item { text, bounds: are_primary.then_some(bounds), options: Vec::new() }).is_some() {
            return Err(file.fault(name, format!("the item `{name}` is named twice")));
        }
    }
    Ok(items)
}

fn read_bounds(file: &File<'_>, text: &str) -> Result<(i64, i64), Error> {
    let (least, most) = text.split_once(':').unwrap_or((text, text));
    match (least.parse::<u32>(), most.parse::<u32>()) {
        (Ok(_), Ok(0)) => Err(file.fault(text, "the upper bound of a multiplicity is at least 1")),
        (Ok(least), Ok(most)) if least <= most => Ok((least.into(), most.into())),
        (Ok(_), Ok(_)) => Err(file.fault(text, "the lower bound of this multiplicity exceeds its upper bound")),
        _ => Err(file
            .fault(text, "expected a multiplicity before `|`, such as `2` or `2:3`")
            .note("the `|` before the secondary items stands between spaces")),
    }
}

/// Enters an option under its items, and says whether one of them is primary.
fn read_option<'a>(file: &File<'a>, line: &'a str, option: usize, items: &mut Items<'a>) -> Result<bool, Error> {
    let mut has_primary = false;
    for word in line.split_whitespace() {
        let (name, colour) = word.split_once(':').map_or((word, None), |(name, colour)| (name, Some(colour)));
        let Some(item) = items.get_mut(name) else {
            return Err(match word.starts_with('|') {
                true => file.fault(word, "an option cannot have a cost or a comment after its items"),
                false => file.fault(word, format!("there is no item `{name}`")).note("the first line names the items"),
            });
        };
        let fault = match colour {
            _ if item.options.last().is_some_and(|last| last.0 == option) => "stands twice in this option",
            Some(_) if item.bounds.is_some() => "is primary, and only secondary items have colours",
            Some("") => "needs a colour after the `:`",
            _ => {
                item.options.push((option, colour));
                has_primary |= item.bounds.is_some();
                continue;
            }
        };
        return Err(file.fault(word, format!("`{name}` {fault}")));
    }
    Ok(has_primary)
}

impl Item<'_> {
    fn has_colours(&self) -> bool {
        self.options.iter().any(|entry| entry.1.is_some())
    }

    /// That the chosen options cover it as often as they may. Those that give it one colour count as one.
    fn rule(&self, terms: &mut Terms, chosen: &[TermId], by_pairs: bool) -> Result<TermId, Error> {
        if by_pairs && self.has_colours() {
            let clashes = self.options.iter().tuple_combinations().filter(|(a, b)| a.1.is_none() || a.1 != b.1);
            let apart = clashes.map(|(a, b)| {
                let unchosen = [terms.not(chosen[a.0]), terms.not(chosen[b.0])];
                terms.or(unchosen)
            });
            let apart = apart.collect_vec();
            return Ok(terms.and(apart));
        }
        let (mut uses, mut colours) = (Vec::new(), IndexMap::<_, Vec<_>, FxBuildHasher>::default());
        for &(option, colour) in &self.options {
            colour.map_or(&mut uses, |colour| colours.entry(colour).or_default()).push(chosen[option]);
        }
        uses.extend(colours.into_values().map(|options| terms.or(options)));
        let total = terms.linear(uses.into_iter().map(|term| (1, term)), 0)?;
        let (least, most) = self.bounds.unwrap_or((0, 1));
        let [least, most] = [least, most].map(|bound| terms.constant(bound));
        if least == most {
            return Ok(terms.equal(total, most));
        }
        let enough = if least == TermId::FALSE { TermId::TRUE } else { terms.at_most(least, total) };
        let few_enough = terms.at_most(total, most);
        Ok(terms.and([enough, few_enough]))
    }
}

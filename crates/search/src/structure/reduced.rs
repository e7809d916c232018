//! Drops the options that only say "not chosen", and turns sets of options back into solutions.
//!
//! The false value of a boolean in an exact cover is such a *default*: it conflicts with nothing, and the other items
//! decide whether the boolean is true. Without it the variable needs no item.

use std::borrow::Cow;

use super::Structure;
use crate::cover::{Cover, GONE};

/// A structure's cover without its defaults.
pub(crate) struct Reduced<'s> {
    pub structure: &'s Structure<'s>,
    pub cover: Cow<'s, Cover>,
    /// For each option here, the structure's option.
    pub kept: Vec<u32>,
    defaults: Vec<u32>,
}

impl<'s> Reduced<'s> {
    pub fn new(structure: &'s Structure<'s>) -> Self {
        let full = &structure.cover;
        let default = |var: u32| {
            let mut loose = full.group(var).iter().filter(|&&option| full.items_of(option).len() == 1);
            let only = *loose.next()?;
            (loose.next().is_none() && full.groups_of(only).len() == 1 && full.rivals(only).is_empty()).then_some(only)
        };
        let vars = structure.vars.len() as u32;
        let defaults: Vec<u32> = (0..vars).filter_map(default).collect();
        let kept: Vec<u32> = (0..full.options()).filter(|option| defaults.binary_search(option).is_err()).collect();
        let cover = if defaults.is_empty() {
            Cow::Borrowed(full)
        } else {
            let mut number = vec![GONE; full.options() as usize];
            kept.iter().zip(0..).for_each(|(&old, new)| number[old as usize] = new);
            Cow::Owned(full.renumbered(kept.len(), &number, |item| item >= vars || default(item).is_none()))
        };
        Self { structure, cover, kept, defaults }
    }

    /// The structure's cover as it is.
    pub fn whole(structure: &'s Structure<'s>) -> Self {
        let kept = (0..structure.cover.options()).collect();
        Self { structure, cover: Cow::Borrowed(&structure.cover), kept, defaults: Vec::new() }
    }

    /// What turns chosen options into values of the declared variables.
    pub fn decoder(&self) -> Decoder {
        let model = self.structure.model;
        let declared = model.declared();
        let writes = |&option: &u32| {
            let choices = self.structure.choices(option).map(|choice| (choice.var.index(), choice.value));
            choices.filter(|write| write.0 < declared)
        };
        let mut base: Vec<i64> = model.variables[..declared].iter().map(|variable| variable.domain.min()).collect();
        self.defaults.iter().flat_map(writes).for_each(|(var, value)| base[var] = value);
        let mut decoder = Decoder { base, writes: Vec::with_capacity(self.kept.len()), bounds: vec![0] };
        for option in &self.kept {
            decoder.writes.extend(writes(option));
            decoder.bounds.push(decoder.writes.len());
        }
        decoder
    }
}

/// Turns chosen options into values of the declared variables.
pub(crate) struct Decoder {
    /// The values of the fixed variables and the defaults.
    base: Vec<i64>,
    writes: Vec<(usize, i64)>,
    /// Where each option's writes start.
    bounds: Vec<usize>,
}

impl Decoder {
    /// The length of a solution.
    pub fn width(&self) -> usize {
        self.base.len()
    }

    pub fn decode(&self, options: &[u32], values: &mut Vec<i64>) {
        values.clone_from(&self.base);
        for &option in options {
            for &(var, value) in &self.writes[self.bounds[option as usize]..self.bounds[option as usize + 1]] {
                values[var] = value;
            }
        }
    }
}

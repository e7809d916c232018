//! From a FlatZinc file to an instance: declares the variables, and replaces those that are defined.

mod hints;

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Atom, Call, File, Linear, Output, place_of};
use crate::engine::Stop;
use crate::flat::{Hints, VarId};
use crate::instance::{Dimension, Goal, Index, Origins, Rules, Site, Sort, Strings};
use crate::terms::{TermId, Terms};
use crate::{Domain, Error, Instance, Params, Problem, Source, VarArray, limits};

/// A definition that is deeper keeps its variable, so that a long chain costs neither stack nor repeated work.
const DEEPEST_REPLACEMENT: u32 = 24;
/// So does one that reaches beyond this and beyond its variable's domain, for its users' bounds would snowball.
const WIDEST_REPLACEMENT: u64 = 1 << 20;

pub(super) fn instance(file: &File<'_>, source: &Source, stop: &Stop) -> Result<Instance, Error> {
    let instance = Instance {
        terms: Terms::default(),
        strings: Strings::default(),
        arrays: Vec::new(),
        domains: Vec::new(),
        rules: Rules::default(),
        goal: None,
        hints: Hints::default(),
        source: Origins {
            problem: Problem::flatzinc(source.clone()),
            params: Params::new(),
            constants: Vec::new(),
            stop: stop.clone(),
        },
        assumption: None,
    };
    let count = file.variables.len();
    let mut translator = Translator {
        file,
        source,
        instance,
        declared: vec![None; count],
        meanings: vec![None; count],
        definitions: vec![None; count],
        is_spent: vec![false; file.calls.len()],
        names: FxHashMap::default(),
    };
    let copies = translator.declare_outputs()?;
    translator.choose_definitions();
    for var in 0..count as u32 {
        stop.check()?;
        translator.resolve(var)?;
    }
    for (place, call) in file.calls.iter().enumerate() {
        stop.check()?;
        if !translator.is_spent[place] {
            translator.post(call).map_err(|error| error.at(place_of(source, call.text)))?;
        }
    }
    for (output, copy, var) in copies {
        let equal = translator.instance.terms.equal(copy, translator.meanings[var as usize].unwrap_or(copy));
        translator.demand(output, equal);
    }
    translator.instance.hints = translator.hints()?;
    Ok(translator.finish())
}

struct Translator<'a> {
    file: &'a File<'a>,
    source: &'a Source,
    instance: Instance,
    /// For each of the file's variables: our variable for it, the term that stands for it, and its defining call.
    declared: Vec<Option<TermId>>,
    meanings: Vec<Option<TermId>>,
    definitions: Vec<Option<u32>>,
    /// For each call, whether it has served as a definition.
    is_spent: Vec<bool>,
    names: FxHashMap<&'a str, Arc<str>>,
}

impl<'a> Translator<'a> {
    fn add_variable(&mut self, domain: Domain) -> Result<TermId, Error> {
        let Instance { terms, domains, .. } = &mut self.instance;
        limits::VARIABLES.check(domains.len() + 1)?;
        domains.push(domain);
        Ok(terms.variable(VarId(domains.len() as u32 - 1), &domains[domains.len() - 1]))
    }

    fn add_array(&mut self, mut array: VarArray, len: usize, is_bool: bool) {
        let end = self.instance.domains.len() as u32;
        (array.vars, array.sort) = (end - len as u32..end, if is_bool { Sort::Bool } else { Sort::Int });
        self.instance.arrays.push(array);
    }

    /// Gives each output item a variable. Returns those that repeat an earlier one, with their output's name.
    fn declare_outputs(&mut self) -> Result<Vec<(&'a str, TermId, u32)>, Error> {
        let mut copies = Vec::new();
        for Output { name, indexes, items, is_bool } in &self.file.outputs {
            for &item in items.iter() {
                let term = self.add_variable(match item {
                    Atom::Const(value) => Domain::single(value),
                    Atom::Var(var) => self.file.variables[var as usize].domain.clone(),
                })?;
                let Some(var) = item.var() else { continue };
                if *self.declared[var as usize].get_or_insert(term) != term {
                    copies.push((*name, term, var));
                }
            }
            let dimension = |&(low, high): &(i64, i64)| Dimension {
                index: Index::From(low),
                len: Domain::range(low, high).size() as usize,
            };
            let outer = indexes.iter().map(dimension).take_while(|dimension| dimension.len > 0);
            limits::LIST_ITEMS.check(outer.fold(1, |lists: usize, dimension| lists.saturating_mul(dimension.len)))?;
            limits::NESTING.check(indexes.len())?;
            self.add_array(
                VarArray::new((*name).into(), indexes.iter().map(dimension).collect(), false),
                items.len(),
                *is_bool,
            );
        }
        Ok(copies)
    }

    /// An output keeps its variable, so it is worth replacing only by a view of another.
    fn choose_definitions(&mut self) {
        for (place, call) in (0..).zip(&self.file.calls) {
            let is_free = |&var: &u32| {
                self.definitions[var as usize].is_none() && call.vars().filter(|&other| other == var).count() == 1
            };
            let is_hidden = |&var: &u32| self.declared[var as usize].is_none();
            let defined = match call.builtin.result() {
                Some(result) => call.atom(result).var().filter(is_hidden).filter(is_free),
                None if call.builtin.is("int_eq") || call.builtin.is("int_lin_eq") => {
                    let parts = call.linear().map(|linear| linear.parts).unwrap_or_default();
                    let mut units =
                        parts.iter().filter(|part| part.0.unsigned_abs() == 1).filter_map(|part| part.1.var());
                    match call.vars().count() {
                        2 => units.filter(is_free).max_by_key(|var| (call.defines == Some(*var), is_hidden(var), *var)),
                        _ => call.defines.filter(|var| units.contains(var)).filter(is_hidden).filter(is_free),
                    }
                }
                None => None,
            };
            if let Some(var) = defined {
                self.definitions[var as usize] = Some(place);
            }
        }
    }

    /// Gives `root` its term, after the variables that its definition reads. A variable on a cycle stays itself.
    fn resolve(&mut self, root: u32) -> Result<(), Error> {
        let mut pending = vec![(root, None)];
        while let Some((var, definition)) = pending.pop() {
            if self.meanings[var as usize].is_some() {
                continue;
            }
            if let Some(place) = definition {
                let call: &Call<'_> = &self.file.calls[place as usize];
                self.is_spent[place as usize] = true;
                self.define(var, call).map_err(|error| error.at(place_of(self.source, call.text)))?;
            } else if let Some(place) = self.definitions[var as usize].take() {
                pending.push((var, Some(place)));
                pending.extend(
                    self.file.calls[place as usize].vars().filter(|&input| input != var).map(|input| (input, None)),
                );
            } else {
                self.meanings[var as usize] = Some(self.own_variable(var)?);
            }
        }
        Ok(())
    }

    fn own_variable(&mut self, var: u32) -> Result<TermId, Error> {
        if let Some(term) = self.declared[var as usize] {
            return Ok(term);
        }
        let variable = &self.file.variables[var as usize];
        let term = self.add_variable(variable.domain.clone())?;
        self.add_array(VarArray::new(variable.name.into(), Vec::new(), true), 1, variable.is_bool);
        Ok(*self.declared[var as usize].insert(term))
    }

    fn term(&mut self, atom: Atom) -> TermId {
        match atom {
            Atom::Const(value) => self.instance.terms.constant(value),
            Atom::Var(var) => self.meanings[var as usize].expect("a variable is resolved before its users"),
        }
    }

    fn value(&mut self, call: &Call<'_>) -> Result<(TermId, TermId), Error> {
        let meaning = |var: u32| self.meanings[var as usize].expect("a variable is resolved before its users");
        call.builtin.value(&mut self.instance.terms, &call.arguments, &meaning)
    }

    fn define(&mut self, var: u32, call: &Call<'a>) -> Result<(), Error> {
        let (value, defined) = match call.builtin.result().is_none().then(|| call.linear()).flatten() {
            Some(Linear { parts, .. }) => {
                let sign = -parts.iter().find(|part| part.1 == Atom::Var(var)).map_or(1, |part| part.0);
                let others = parts.into_iter().filter(|part| part.1 != Atom::Var(var));
                let weighted = |(weight, atom): (i64, Atom)| Some((weight.checked_mul(sign)?, self.term(atom)));
                let others: Vec<_> = others.map(weighted).collect::<Option<_>>().ok_or_else(crate::terms::overflow)?;
                (self.instance.terms.linear(others, 0)?, TermId::TRUE)
            }
            None => self.value(call)?,
        };
        let (domain, terms) = (&self.file.variables[var as usize].domain, &mut self.instance.terms);
        let (low, high) = terms.bounds(value);
        let is_snug = domain.min() <= low && high <= domain.max();
        let is_small = !self.file.variables[var as usize].is_bool
            && low.unsigned_abs().max(high.unsigned_abs()) <= WIDEST_REPLACEMENT;
        let is_replaced = terms.depth(value) <= DEEPEST_REPLACEMENT && (is_snug || is_small);

        let mut conditions = vec![defined];
        if is_replaced {
            conditions.push(confinement(terms, value, domain));
        }
        let mut meaning = value;
        if !is_replaced || self.declared[var as usize].is_some() {
            let own = self.own_variable(var)?;
            conditions.push(self.instance.terms.equal(own, value));
            meaning = if is_replaced { value } else { own };
        }
        self.meanings[var as usize] = Some(meaning);
        let all = self.instance.terms.and(conditions);
        self.demand(call.text, all);
        Ok(())
    }

    fn post(&mut self, call: &Call<'a>) -> Result<(), Error> {
        let (mut holds, defined) = self.value(call)?;
        if let Some(result) = call.builtin.result() {
            let result = self.term(call.atom(result));
            holds = match (result, self.instance.terms.is_boolean(holds)) {
                (TermId::TRUE, true) => holds,
                (TermId::FALSE, true) => self.instance.terms.not(holds),
                _ => self.instance.terms.equal(holds, result),
            };
        }
        let all = self.instance.terms.and([defined, holds]);
        self.demand(call.text, all);
        Ok(())
    }

    /// Adds a rule, named after the first word of its `text`.
    fn demand(&mut self, text: &'a str, term: TermId) {
        if term != TermId::TRUE {
            let name = text.split('(').next().unwrap_or(text).trim_end();
            let name = self.names.entry(name).or_insert_with(|| name.into()).clone();
            self.instance.rules.begin(Site { name, place: place_of(self.source, text), loop_names: [].into() });
            self.instance.rules.push(term, []);
        }
    }

    fn finish(mut self) -> Instance {
        let file = self.file;
        self.instance.goal = file.goal.map(|(sense, atom, text)| Goal {
            place: place_of(self.source, text),
            term: self.term(atom),
            defined: TermId::TRUE,
            sense,
        });
        self.instance
    }
}

/// That `value` lies in `domain`, as bounds where those will do.
fn confinement(terms: &mut Terms, value: TermId, domain: &Domain) -> TermId {
    let (low, high) = terms.bounds(value);
    match *domain.intersect(&Domain::range(low, high)).ranges() {
        [(least, greatest)] => {
            let [least_term, greatest_term] = [least, greatest].map(|end| terms.constant(end));
            let above = if least == low { TermId::TRUE } else { terms.at_most(least_term, value) };
            let below = if greatest == high { TermId::TRUE } else { terms.at_most(value, greatest_term) };
            terms.and([above, below])
        }
        _ => terms.member(value, domain.clone()),
    }
}

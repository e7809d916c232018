//! The formula for other programs and for people, with comments that say what its variables stand for.

use std::fmt::Write as _;
use std::io::Write;

use bezzel_model::engine::schedule::Halt;
use bezzel_model::engine::{EngineError, Settings};
use bezzel_model::flat::{Constraint, FlatModel, Lit, VarId};
use itertools::Itertools;

use crate::cnf::dimacs;
use crate::encode::{Encoding, Form, domains, tighten};

/// The words for a formula's comments.
pub trait Legend {
    /// Lines about the problem.
    fn preamble(&self) -> Vec<String>;

    /// The name of a declared variable.
    fn variable(&self, var: VarId) -> String;

    /// One of its values.
    fn value(&self, var: VarId, value: i64) -> String;
}

/// Writes the model as DIMACS CNF, without its objective. The formula's models, told apart by the variables of the
/// `c p show` line alone, are the model's solutions. Returns the numbers of variables and clauses.
pub fn export(
    model: &FlatModel,
    legend: &dyn Legend,
    settings: &Settings,
    target: &mut dyn Write,
) -> Result<(usize, usize), Halt> {
    let encoding = readable_encoding(model.clone(), settings)?;
    // The model counting competition's format says first what is to be counted: here, the projected models.
    let comments = format!("c t pmc\n{}", comments(&encoding, legend.preamble(), legend));
    let written = dimacs::write(encoding.cnf(), &comments, target, &settings.stop);
    settings.stop.check()?;
    written.map_err(|error| EngineError::External(error.to_string()))?;
    Ok((encoding.cnf().variables, encoding.cnf().len()))
}

/// An encoding in which each narrow declared variable has a literal for each value.
pub(crate) fn readable_encoding(mut model: FlatModel, settings: &Settings) -> Result<Encoding, Halt> {
    // If bounds alone refute the model, the formula should still show the reader why.
    let domains = tighten(&model, domains(&model), &settings.stop)?.unwrap_or_else(|| domains(&model));
    for var in model.vars().take(model.declared()) {
        // This adds no clause, but it asks for the direct form.
        let is_least = Lit::equals(var, domains[var.index()].min());
        model.add(Constraint::Clause(vec![is_least, !is_least]));
    }
    Encoding::on(&model, &domains, settings)
}

/// `lines`, the meaning of each variable that spells a declared one, and the projection set.
pub(crate) fn comments(encoding: &Encoding, mut lines: Vec<String>, legend: &dyn Legend) -> String {
    for var in (0..encoding.declared() as u32).map(VarId).filter(|_| !encoding.has_empty_domain) {
        let (integer, name) = (encoding.integer(var), legend.variable(var));
        let (form, literals) = integer.key();
        if integer.size == 1 {
            lines.push(format!("fixed {name} == {}", legend.value(var, integer.domain.min())));
        } else if form == Form::Binary {
            let digits = literals.map(|literal| literal.dimacs()).join(" ");
            lines.push(format!("bits {digits} {name} == {} + these binary digits, lowest first", integer.base()));
        } else {
            let values = integer.domain.values().skip(usize::from(integer.flag.is_some()));
            lines.extend(
                literals
                    .zip(values)
                    .map(|(literal, value)| format!("var {} {name} == {}", literal.dimacs(), legend.value(var, value))),
            );
        }
    }
    let shown = encoding.decisions().flat_map(|integer| integer.key().1).map(|literal| literal.dimacs());
    lines.push(format!("p show {}", shown.chain([0]).join(" ")));

    let mut comments = String::new();
    for line in lines {
        comments += "c ";
        // A line break in a name must not start a clause.
        for character in line.chars() {
            let is_plain = !character.is_control() && (character == ' ' || !character.is_whitespace());
            _ = if is_plain {
                comments.write_char(character)
            } else {
                write!(comments, "{}", character.escape_default())
            };
        }
        comments.push('\n');
    }
    comments
}

//! Reads FlatZinc into the same terms as a problem file, and writes solutions in its format.
//!
//! The output variables are the ones that tell solutions apart. A variable that a constraint defines is replaced by
//! its definition, which recovers the expressions that MiniZinc flattened; any other is `aux`.

mod bounds;
mod builtins;
mod definitions;
mod names;
mod output;
mod scanner;
mod solve;
mod statements;
mod translate;
mod unbounded;

use std::rc::Rc;

use smallvec::SmallVec;

use crate::engine::Stop;
use crate::flat::Sense;
use crate::{Domain, Error, Instance, Place, Source};

/// A FlatZinc file with its names resolved.
#[derive(Default)]
struct File<'a> {
    variables: Vec<Variable<'a>>,
    outputs: Vec<Output<'a>>,
    calls: Vec<Call<'a>>,
    /// With its text.
    goal: Option<(Sense, Atom, &'a str)>,
    search: solve::Annotations,
}

struct Variable<'a> {
    name: &'a str,
    domain: Domain,
    /// Whether the domain is declared. Otherwise it is ours to choose.
    is_bounded: bool,
    is_bool: bool,
}

/// An integer or a boolean, as 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Atom {
    Const(i64),
    Var(u32),
}

#[derive(Clone)]
enum Argument {
    Atom(Atom),
    Array(Rc<[Atom]>),
    Set(Rc<Domain>),
    /// An array of sets, which no supported constraint takes.
    Sets(Rc<[Rc<Domain>]>),
}

struct Output<'a> {
    name: &'a str,
    /// None for a single variable.
    indexes: Vec<(i64, i64)>,
    items: Rc<[Atom]>,
    is_bool: bool,
}

struct Call<'a> {
    builtin: builtins::Builtin,
    arguments: SmallVec<[Argument; 3]>,
    /// What its `defines_var` names.
    defines: Option<u32>,
    /// Its text, from the name to the closing bracket.
    text: &'a str,
}

/// A sum of weighted atoms that is at most 0, or exactly 0.
struct Linear {
    parts: Vec<(i64, Atom)>,
    is_equation: bool,
}

impl File<'_> {
    /// The variables that are declared without bounds.
    fn unbounded(&self) -> impl Iterator<Item = u32> + '_ {
        (0..).zip(&self.variables).filter(|(_, variable)| !variable.is_bounded).map(|(var, _)| var)
    }

    fn is_boolean(&self, atom: Atom) -> bool {
        match atom {
            Atom::Const(value) => matches!(value, 0 | 1),
            Atom::Var(var) => self.variables[var as usize].is_bool,
        }
    }
}

impl Argument {
    fn atoms(&self) -> &[Atom] {
        match self {
            Self::Atom(atom) => std::slice::from_ref(atom),
            Self::Array(atoms) => atoms,
            Self::Set(_) | Self::Sets(_) => &[],
        }
    }
}

impl Atom {
    fn var(self) -> Option<u32> {
        if let Self::Var(var) = self { Some(var) } else { None }
    }

    fn constant(self) -> Option<i64> {
        if let Self::Const(value) = self { Some(value) } else { None }
    }
}

impl Call<'_> {
    fn vars(&self) -> impl Iterator<Item = u32> + '_ {
        self.arguments.iter().flat_map(Argument::atoms).filter_map(|atom| atom.var())
    }

    /// The argument at `place`, which is no array.
    fn atom(&self, place: usize) -> Atom {
        self.arguments[place].atoms()[0]
    }

    /// The call's predicate as a sum, if it is linear. A disequality gives the equation that it denies.
    fn linear(&self) -> Option<Linear> {
        let (name, one) = (self.builtin.name(), Atom::Const(1));
        let parts = match name {
            "int_eq" | "int_ne" | "int_le" | "bool2int" => vec![(1, self.atom(0)), (-1, self.atom(1))],
            "int_lt" => vec![(1, self.atom(0)), (-1, self.atom(1)), (1, one)],
            "int_plus" => vec![(1, self.atom(0)), (1, self.atom(1)), (-1, self.atom(2))],
            "bool_not" => vec![(1, self.atom(0)), (1, self.atom(1)), (-1, one)],
            "int_lin_eq" | "int_lin_ne" | "int_lin_le" | "bool_lin_eq" => {
                let (weights, items) = (self.arguments[0].atoms(), self.arguments[1].atoms());
                let weights = weights.iter().map(|weight| weight.constant().unwrap_or_default());
                (weights.len() == items.len())
                    .then(|| weights.zip(items.iter().copied()).chain([(-1, self.atom(2))]).collect())?
            }
            "bool_clause" => {
                let weighted =
                    |weight, place: usize| self.arguments[place].atoms().iter().map(move |&item| (weight, item));
                weighted(-1, 0)
                    .chain(weighted(1, 1))
                    .chain([(1 - self.arguments[1].atoms().len() as i64, one)])
                    .collect()
            }
            _ => return None,
        };
        Some(Linear { parts, is_equation: !matches!(name, "int_le" | "int_lt" | "int_lin_le" | "bool_clause") })
    }
}

/// Where `part`, which is a slice of the source's text, stands in it.
fn place_of(source: &Source, part: &str) -> Place {
    let start = part.as_ptr().addr() - source.text().as_ptr().addr();
    Place { source: source.clone(), span: start..start + part.len() }
}

pub(crate) fn read(source: &Source, stop: &Stop) -> Result<Instance, Error> {
    unbounded::instance(statements::read(source, stop)?, source, stop)
}

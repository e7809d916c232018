//! Reads FlatZinc into the same terms as a problem file, and writes solutions in its format.
//!
//! The output variables are the ones that tell solutions apart. A variable that a constraint defines is replaced by
//! its definition, which recovers the expressions that MiniZinc flattened; any other is `aux`.

mod bounds;
mod builtins;
mod scanner;
mod statements;
mod translate;

use std::io::Write;
use std::ops::Range;
use std::rc::Rc;

use itertools::Itertools;
use smallvec::SmallVec;

use crate::engine::Stop;
use crate::flat::{Pick, Sense, ValueOrder};
use crate::ground::{Index, Sort};
use crate::{Domain, Error, Instance, Place, Source};

/// A FlatZinc file with its names resolved.
#[derive(Default)]
struct File<'a> {
    variables: Vec<Variable<'a>>,
    outputs: Vec<Output<'a>>,
    calls: Vec<Call<'a>>,
    /// With its text.
    goal: Option<(Sense, Atom, &'a str)>,
    branch: Vec<Atom>,
    strategy: Option<(Pick, ValueOrder)>,
}

struct Variable<'a> {
    name: &'a str,
    /// A side without a bound reaches to the end of 64 bits.
    domain: Domain,
    /// Whether the lower and the upper side have a bound.
    is_bounded: [bool; 2],
    is_bool: bool,
}

/// An integer or a boolean, as 0 or 1.
#[derive(Clone, Copy, PartialEq, Eq)]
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
}

impl Call<'_> {
    fn vars(&self) -> impl Iterator<Item = u32> + '_ {
        self.arguments.iter().flat_map(Argument::atoms).filter_map(|atom| atom.var())
    }
}

/// Where `part`, which is a slice of the source's text, stands in it.
fn place_of(source: &Source, part: &str) -> Place {
    let start = part.as_ptr().addr() - source.text().as_ptr().addr();
    let span: Range<usize> = start..start + part.len();
    Place { source: source.clone(), span }
}

pub(crate) fn read(source: &Source, stop: &Stop) -> Result<Instance, Error> {
    let mut file = statements::read(source, stop)?;
    bounds::infer(&mut file, source, stop)?;
    translate::instance(&file, source, stop)
}

impl Instance {
    /// Appends a solution as a FlatZinc solver prints it, without the line of dashes.
    pub fn write_flatzinc(&self, solution: &[i64], out: &mut Vec<u8>) {
        for array in self.arrays.iter().take_while(|array| !array.aux) {
            out.extend_from_slice(array.name.as_bytes());
            out.extend_from_slice(b" = ");
            if !array.dimensions.is_empty() {
                let ranges = array.dimensions.iter().format_with("", |dimension, write| {
                    let start = if let Index::From(start) = dimension.index { i128::from(start) } else { 1 };
                    write(&format_args!("{start}..{}, ", start + dimension.len as i128 - 1))
                });
                write!(out, "array{}d({ranges}[", array.dimensions.len()).expect("a vector takes all bytes");
            }
            let mut digits = itoa::Buffer::new();
            for (place, &value) in solution[array.vars.start as usize..array.vars.end as usize].iter().enumerate() {
                let text = match (array.sort, value) {
                    (Sort::Bool, 0) => "false",
                    (Sort::Bool, _) => "true",
                    _ => digits.format(value),
                };
                out.extend_from_slice(if place == 0 { b"" } else { b", " });
                out.extend_from_slice(text.as_bytes());
            }
            out.extend_from_slice(if array.dimensions.is_empty() { b";\n" } else { b"]);\n" });
        }
    }
}

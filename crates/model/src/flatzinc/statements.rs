//! Parses FlatZinc's statements: the declarations and the constraints, up to the `solve` item.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::builtins::Builtin;
use super::names::Names;
use super::scanner::Scanner;
use super::{Argument, Atom, Call, File, Output, Variable, solve};
use crate::engine::Stop;
use crate::{Domain, Error, Source, limits};

pub(super) fn read<'a>(source: &'a Source, stop: &Stop) -> Result<File<'a>, Error> {
    let mut reader = Reader { file: File::default(), names: Names::default(), builtins: FxHashMap::default() };
    let scanner = &mut Scanner::new(source);
    loop {
        stop.check()?;
        let start = scanner.rest();
        let is_last = scanner.take_word("solve");
        let statement = match () {
            () if is_last => solve::read(scanner, &reader.names, &mut reader.file),
            () if scanner.take_word("constraint") => reader.constraint(scanner),
            () if scanner.take_word("predicate") => {
                scanner.name().and_then(|_| scanner.expect("(")).and_then(|()| scanner.skip_brackets())
            }
            () if start.is_empty() => Err(scanner.expected("the `solve` item")),
            () => reader.declaration(scanner),
        };
        statement.map_err(|error| error.at(super::place_of(source, scanner.since(start))))?;
        scanner.expect(";")?;
        if is_last {
            return if scanner.rest().is_empty() {
                Ok(reader.file)
            } else {
                Err(scanner.expected("the end after `solve`"))
            };
        }
    }
}

struct Reader<'a> {
    file: File<'a>,
    names: Names,
    /// The builtins that have been looked up, by name and number of arguments.
    builtins: FxHashMap<(&'a str, usize), Builtin>,
}

/// The type of a declaration, or of its items.
enum Type {
    Bool,
    Int(Option<Domain>),
    Set,
}

impl<'a> Reader<'a> {
    fn constraint(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let (start, name) = (scanner.rest(), scanner.name()?);
        let mut arguments = SmallVec::new();
        scanner.expect("(")?;
        scanner.list(")", |scanner| self.names.argument(scanner).map(|argument| arguments.push(argument)))?;
        let text = scanner.since(start);
        let builtin = match self.builtins.get(&(name, arguments.len())) {
            Some(builtin) => *builtin,
            None if name.contains("float") => return Err(scanner.refuse_float(name)),
            None => *self.builtins.entry((name, arguments.len())).or_insert(Builtin::named(name, arguments.len())?),
        };
        builtin.check(name, &arguments, |&atom| self.file.is_boolean(atom))?;
        let mut defines = None;
        scanner.annotations(|scanner, annotation| {
            if annotation != "defines_var" {
                return scanner.skip_brackets();
            }
            defines = self.names.argument(scanner)?.atoms().first().and_then(|atom| atom.var());
            scanner.expect(")")
        })?;
        self.add_call(Call { builtin, arguments, defines, text })
    }

    fn add_call(&mut self, call: Call<'a>) -> Result<(), Error> {
        limits::CONSTRAINTS.check(self.file.calls.len() + 1)?;
        self.file.calls.push(call);
        Ok(())
    }

    fn declaration(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let mut length = None;
        if scanner.take_word("array") {
            scanner.expect("[")?;
            length = Some(scanner.range()?.1.max(0) as usize);
            scanner.expect("]")?;
            scanner.expect_word("of")?;
        }
        let (is_var, kind) = (scanner.take_word("var"), item_type(scanner)?);
        scanner.expect(":")?;
        let name = scanner.name()?;
        if is_var && matches!(kind, Type::Set) {
            let error = scanner.fault(name, "set variables are not supported in FlatZinc");
            return Err(error.help("compile with `minizinc --solver bezzel`, whose library turns them into booleans"));
        }
        let (mut indexes, mut is_output) = (Vec::new(), false);
        let flags = scanner.annotations(|scanner, annotation| {
            if annotation != "output_array" {
                return scanner.skip_brackets();
            }
            is_output = true;
            scanner.expect("[")?;
            scanner.list("]", |scanner| scanner.range().map(|range| indexes.push(range)))?;
            scanner.expect(")")
        })?;

        let is_bool = matches!(kind, Type::Bool);
        let domain = if let Type::Int(domain) = &kind { domain.clone() } else { Some(Domain::boolean()) };
        let value = if scanner.take("=") {
            let value = self.names.argument(scanner)?;
            self.assign(name, &value, length, &kind, domain)?;
            value
        } else if is_var {
            limits::VARIABLES.check(self.file.variables.len() as u128 + length.unwrap_or(1) as u128)?;
            let mut declare = || {
                let is_bounded = domain.is_some();
                let domain = domain.clone().unwrap_or(Domain::range(i64::MIN, i64::MAX));
                self.file.variables.push(Variable { name, domain, is_bounded, is_bool });
                Atom::Var(self.file.variables.len() as u32 - 1)
            };
            match length {
                Some(length) => Argument::Array((0..length).map(|_| declare()).collect()),
                None => Argument::Atom(declare()),
            }
        } else {
            return Err(scanner.expected("`=` and the parameter's value"));
        };

        if is_var && (is_output || flags.contains(&"output_var")) {
            let size =
                indexes.iter().fold(1, |size: u128, &(low, high)| size.saturating_mul(Domain::range(low, high).size()));
            if size != value.atoms().len() as u128 || indexes.is_empty() != length.is_none() {
                return Err(scanner.fault(name, format!("the output annotation does not fit the shape of `{name}`")));
            }
            self.file.outputs.push(Output { name, indexes, items: value.atoms().into(), is_bool });
        }
        self.names.declare(scanner, name, value)
    }

    /// Checks a declaration's value against its type, and demands that it lies in the type's domain.
    fn assign(
        &mut self,
        name: &'a str,
        value: &Argument,
        length: Option<usize>,
        kind: &Type,
        domain: Option<Domain>,
    ) -> Result<(), Error> {
        let has_shape = match (value, kind) {
            (Argument::Set(_), Type::Set) | (Argument::Atom(_), Type::Bool | Type::Int(_)) => length.is_none(),
            (Argument::Sets(sets), Type::Set) => length == Some(sets.len()),
            (Argument::Array(atoms), _) => length == Some(atoms.len()),
            _ => false,
        };
        let has_type = match kind {
            Type::Bool => value.atoms().iter().all(|&atom| self.file.is_boolean(atom)),
            Type::Int(_) => true,
            Type::Set => value.atoms().is_empty(),
        };
        if !has_shape || !has_type {
            return Err(Error::new(format!("the value of `{name}` does not have its type or length")));
        }
        let Some(domain) = domain else { return Ok(()) };
        for &atom in value.atoms() {
            match atom {
                Atom::Var(var) => {
                    let variable = &mut self.file.variables[var as usize];
                    (variable.domain, variable.is_bounded) = (variable.domain.intersect(&domain), true);
                }
                Atom::Const(constant) if domain.contains(constant) => {}
                Atom::Const(_) => {
                    let arguments = smallvec![Argument::Atom(atom), Argument::Set(Rc::new(domain.clone()))];
                    self.add_call(Call {
                        builtin: Builtin::named("set_in", 2)?,
                        arguments,
                        defines: None,
                        text: name,
                    })?;
                }
            }
        }
        Ok(())
    }
}

fn item_type(scanner: &mut Scanner<'_>) -> Result<Type, Error> {
    let start = scanner.rest();
    match () {
        () if scanner.take_word("bool") => Ok(Type::Bool),
        () if scanner.take_word("int") => Ok(Type::Int(None)),
        () if scanner.take_word("float") => Err(scanner.refuse_float(scanner.since(start))),
        () if scanner.take_word("set") => {
            scanner.expect_word("of")?;
            if scanner.take_word("int") { Ok(Type::Set) } else { scanner.set().map(|_| Type::Set) }
        }
        () if scanner.sees_name() => Err(scanner.expected("a declaration, a constraint or the `solve` item")),
        () => scanner.set().map(|domain| Type::Int(Some(domain))),
    }
}

//! Parses FlatZinc's statements, and resolves their names.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::builtins::Builtin;
use super::scanner::Scanner;
use super::{Argument, Atom, Call, File, Output, Variable};
use crate::engine::Stop;
use crate::flat::{Pick, Sense, ValueOrder};
use crate::{Domain, Error, Source, limits};

pub(super) fn read<'a>(source: &'a Source, stop: &Stop) -> Result<File<'a>, Error> {
    let mut reader = Reader { file: File::default(), names: FxHashMap::default(), builtins: FxHashMap::default() };
    let scanner = &mut Scanner::new(source);
    loop {
        stop.check()?;
        let start = scanner.rest();
        let is_last = scanner.take_word("solve");
        let statement = match () {
            () if is_last => reader.solve(scanner),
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
    /// Short names are kept in the table itself, which saves a cache miss for each use in a large file.
    names: FxHashMap<SmallVec<[u8; 24]>, Argument>,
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
    fn argument(&self, scanner: &mut Scanner<'a>) -> Result<Argument, Error> {
        if !scanner.take("[") {
            return self.single(scanner);
        }
        let (mut atoms, mut sets) = (SmallVec::<[Atom; 8]>::new(), Vec::new());
        scanner.list("]", |scanner| {
            let start = scanner.rest();
            match self.single(scanner)? {
                Argument::Atom(atom) if sets.is_empty() => atoms.push(atom),
                Argument::Set(set) if atoms.is_empty() => sets.push(set),
                _ => return Err(scanner.fault(scanner.since(start), "this does not belong in the array")),
            }
            limits::LIST_ITEMS.check(atoms.len())
        })?;
        Ok(if sets.is_empty() { Argument::Array(atoms[..].into()) } else { Argument::Sets(sets.into()) })
    }

    /// A literal that is no array, or a name.
    #[inline]
    fn single(&self, scanner: &mut Scanner<'a>) -> Result<Argument, Error> {
        if !scanner.sees_name() {
            if scanner.peek() == Some(b'{') {
                return Ok(Argument::Set(set(scanner)?.into()));
            }
            let low = scanner.integer()?;
            return Ok(match scanner.take("..") {
                true => Argument::Set(Domain::range(low, scanner.integer()?).into()),
                false => Argument::Atom(Atom::Const(low)),
            });
        }
        let name = scanner.name()?;
        let value = match (self.names.get(name.as_bytes()), name) {
            (Some(value), _) => value,
            (None, "true" | "false") => return Ok(Argument::Atom(Atom::Const((name == "true").into()))),
            (None, _) => return Err(scanner.fault(name, format!("`{name}` is not declared"))),
        };
        if !scanner.take("[") {
            return Ok(value.clone());
        }
        let index = scanner.integer()?;
        scanner.expect("]")?;
        let place = usize::try_from(index).unwrap_or(0).wrapping_sub(1);
        let item = match value {
            Argument::Array(atoms) => atoms.get(place).copied().map(Argument::Atom),
            Argument::Sets(sets) => sets.get(place).cloned().map(Argument::Set),
            _ => None,
        };
        item.ok_or_else(|| scanner.fault(name, format!("`{name}` has no index {index}")))
    }

    fn atom(&self, scanner: &mut Scanner<'a>) -> Result<Atom, Error> {
        let start = scanner.rest();
        match self.single(scanner)? {
            Argument::Atom(atom) => Ok(atom),
            _ => Err(scanner.fault(scanner.since(start), "expected an integer, a boolean or a variable")),
        }
    }

    fn constraint(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        let (start, name) = (scanner.rest(), scanner.name()?);
        let mut arguments = SmallVec::new();
        scanner.expect("(")?;
        scanner.list(")", |scanner| self.argument(scanner).map(|argument| arguments.push(argument)))?;
        let text = scanner.since(start);
        let builtin = match self.builtins.get(&(name, arguments.len())) {
            Some(builtin) => *builtin,
            None if name.contains("float") => return Err(scanner.refuse_float(name)),
            None => *self.builtins.entry((name, arguments.len())).or_insert(Builtin::named(name, arguments.len())?),
        };
        builtin.check(name, &arguments, |atom| match *atom {
            Atom::Const(value) => matches!(value, 0 | 1),
            Atom::Var(var) => self.file.variables[var as usize].is_bool,
        })?;
        let mut defines = None;
        annotations(scanner, |scanner, annotation| {
            if annotation != "defines_var" {
                return scanner.skip_brackets();
            }
            defines = self.argument(scanner)?.atoms().first().and_then(|atom| atom.var());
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
            length = Some(range(scanner)?.1.max(0) as usize);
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
        let flags = annotations(scanner, |scanner, annotation| {
            if annotation != "output_array" {
                return scanner.skip_brackets();
            }
            is_output = true;
            scanner.expect("[")?;
            scanner.list("]", |scanner| range(scanner).map(|range| indexes.push(range)))?;
            scanner.expect(")")
        })?;

        let is_bool = matches!(kind, Type::Bool);
        let domain = if let Type::Int(domain) = &kind { domain.clone() } else { Some(Domain::boolean()) };
        let value = if scanner.take("=") {
            let value = self.argument(scanner)?;
            self.assign(name, &value, length, &kind, domain)?;
            value
        } else if is_var {
            limits::VARIABLES.check(self.file.variables.len() as u128 + length.unwrap_or(1) as u128)?;
            let mut declare = || {
                let is_bounded = [domain.is_some(); 2];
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
        match self.names.insert(name.as_bytes().into(), value) {
            Some(_) => Err(scanner.fault(name, format!("`{name}` is declared twice"))),
            None => Ok(()),
        }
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
        let fits = match (value, kind) {
            (Argument::Set(_), Type::Set) | (Argument::Atom(_), Type::Bool | Type::Int(_)) => length.is_none(),
            (Argument::Sets(sets), Type::Set) => length == Some(sets.len()),
            (Argument::Array(atoms), _) => length == Some(atoms.len()),
            _ => false,
        };
        if !fits {
            return Err(Error::new(format!("the value of `{name}` does not have its type or length")));
        }
        let Some(domain) = domain else { return Ok(()) };
        for &atom in value.atoms() {
            match atom {
                Atom::Var(var) => {
                    let variable = &mut self.file.variables[var as usize];
                    (variable.domain, variable.is_bounded) = (variable.domain.intersect(&domain), [true; 2]);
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

    fn solve(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Error> {
        annotations(scanner, |scanner, annotation| self.search(scanner, annotation, 0))?;
        let start = scanner.rest();
        self.file.goal = match () {
            () if scanner.take_word("satisfy") => None,
            () if scanner.take_word("minimize") => Some((Sense::Minimize, self.atom(scanner)?, scanner.since(start))),
            () if scanner.take_word("maximize") => Some((Sense::Maximize, self.atom(scanner)?, scanner.since(start))),
            () => return Err(scanner.expected("`satisfy`, `minimize` or `maximize`")),
        };
        Ok(())
    }

    /// The arguments of a search annotation. The phases' variables are joined, and the first one's strategy serves.
    fn search(&mut self, scanner: &mut Scanner<'a>, annotation: &str, depth: usize) -> Result<(), Error> {
        limits::NESTING.check(depth)?;
        match annotation {
            "seq_search" if scanner.take("[") => scanner.list("]", |scanner| {
                let phase = scanner.name()?;
                if scanner.take("(") { self.search(scanner, phase, depth + 1) } else { Ok(()) }
            })?,
            "int_search" | "bool_search" => {
                let vars = self.argument(scanner)?;
                self.file.branch.extend(vars.atoms());
                let [pick, value] = [(); 2].map(|()| if scanner.take(",") { scanner.name().ok() } else { None });
                let pick = match pick {
                    Some("input_order") => Pick::InOrder,
                    Some("first_fail" | "most_constrained") => Pick::FirstFail,
                    Some("dom_w_deg") => Pick::Weighted,
                    _ => Pick::Auto,
                };
                let value = match value {
                    Some("indomain" | "indomain_min") => ValueOrder::Min,
                    Some("indomain_max" | "indomain_reverse_split") => ValueOrder::Max,
                    Some("indomain_middle" | "indomain_median") => ValueOrder::Middle,
                    Some("indomain_split" | "indomain_interval") => ValueOrder::Split,
                    _ => ValueOrder::Auto,
                };
                self.file.strategy.get_or_insert((pick, value));
            }
            _ => {}
        }
        scanner.skip_brackets()
    }
}

/// Reads annotations, and returns those without arguments. `arguments` reads the others' from their `(` on.
#[inline]
fn annotations<'a>(
    scanner: &mut Scanner<'a>,
    mut arguments: impl FnMut(&mut Scanner<'a>, &'a str) -> Result<(), Error>,
) -> Result<SmallVec<[&'a str; 4]>, Error> {
    let mut flags = SmallVec::new();
    while scanner.take("::") {
        let name = scanner.name()?;
        if scanner.take("(") { arguments(scanner, name)? } else { flags.push(name) }
    }
    Ok(flags)
}

fn range(scanner: &mut Scanner<'_>) -> Result<(i64, i64), Error> {
    if scanner.take("{") {
        return scanner.expect("}").map(|()| (1, 0));
    }
    let low = scanner.integer()?;
    scanner.expect("..")?;
    Ok((low, scanner.integer()?))
}

fn set(scanner: &mut Scanner<'_>) -> Result<Domain, Error> {
    if !scanner.take("{") {
        return range(scanner).map(|(low, high)| Domain::range(low, high));
    }
    let mut values = Vec::new();
    scanner.list("}", |scanner| scanner.integer().map(|value| values.push(value)))?;
    Ok(values.into_iter().collect())
}

fn item_type(scanner: &mut Scanner<'_>) -> Result<Type, Error> {
    let start = scanner.rest();
    match () {
        () if scanner.take_word("bool") => Ok(Type::Bool),
        () if scanner.take_word("int") => Ok(Type::Int(None)),
        () if scanner.take_word("float") => Err(scanner.refuse_float(scanner.since(start))),
        () if scanner.take_word("set") => {
            scanner.expect_word("of")?;
            if scanner.take_word("int") { Ok(Type::Set) } else { set(scanner).map(|_| Type::Set) }
        }
        () if scanner.sees_name() => Err(scanner.expected("a declaration, a constraint or the `solve` item")),
        () => set(scanner).map(|domain| Type::Int(Some(domain))),
    }
}

//! Looks up a constraint by its name, checks its arguments, and derives its forms `_reif` and `_imp`.

use super::definitions::{DEFINITIONS, Definition, Operands};
use super::{Argument, Atom};
use crate::Error;
use crate::terms::{TermId, Terms};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    /// The last argument says whether the predicate holds.
    Reified,
    /// The last argument implies that it does.
    Implied,
}

#[derive(Clone, Copy)]
pub(super) struct Builtin {
    definition: &'static Definition,
    form: Form,
}

impl Builtin {
    pub fn named(name: &str, arguments: usize) -> Result<Self, Error> {
        let (base, form) = match (name.strip_suffix("_reif"), name.strip_suffix("_imp")) {
            (Some(base), _) => (base, Form::Reified),
            (_, Some(base)) => (base, Form::Implied),
            _ => (name, Form::Plain),
        };
        let named = DEFINITIONS.iter().filter(|definition| definition.names.split(' ').any(|known| known == base));
        let mut forms = named.map(|definition| Self { definition, form }).peekable();
        let Some(&first) = forms.peek() else {
            let error = Error::new(format!("the constraint `{name}` is not supported"));
            return Err(
                error.help("compile with `minizinc --solver bezzel`, whose library decomposes what bezzel lacks")
            );
        };
        forms.find(|builtin| builtin.signature().count() == arguments).ok_or_else(|| {
            Error::new(format!("`{name}` takes {} arguments, but is given {arguments}", first.signature().count()))
        })
    }

    fn signature(self) -> impl Iterator<Item = u8> {
        self.definition.signature.bytes().chain((self.form != Form::Plain).then_some(b'b'))
    }

    /// Checks that the arguments have the kinds of the signature.
    pub fn check(self, name: &str, arguments: &[Argument], is_boolean: impl Fn(&Atom) -> bool) -> Result<(), Error> {
        for (number, (letter, argument)) in (1..).zip(self.signature().zip(arguments)) {
            let wanted = match (letter, argument) {
                (b'v' | b'=', Argument::Atom(_)) | (b'c', Argument::Atom(Atom::Const(_))) => continue,
                (b'V', Argument::Array(_)) | (b'S', Argument::Set(_)) => continue,
                (b'C', Argument::Array(atoms)) if atoms.iter().all(|atom| atom.var().is_none()) => continue,
                (b'b', Argument::Atom(_)) | (b'B', Argument::Array(_)) if argument.atoms().iter().all(&is_boolean) => {
                    continue;
                }
                (b'b', _) => "a boolean",
                (b'B', _) => "an array of booleans",
                (b'c', _) => "a constant",
                (b'V', _) => "an array",
                (b'C', _) => "an array of constants",
                (b'S', _) => "a constant set",
                _ => "a variable or a constant",
            };
            return Err(Error::new(format!("argument {number} of `{name}` must be {wanted}")));
        }
        Ok(())
    }

    /// Whether it is the constraint `name` itself, in no other form.
    pub fn is(self, name: &str) -> bool {
        self.form == Form::Plain && self.name() == name
    }

    /// The first name of its predicate, whatever the form.
    pub fn name(self) -> &'static str {
        self.definition.names.split(' ').next().unwrap_or_default()
    }

    /// The boolean argument that the forms `_reif` and `_imp` add.
    pub fn condition(self) -> Option<usize> {
        (self.form != Form::Plain).then_some(self.definition.signature.len())
    }

    /// The argument whose value the others determine.
    pub fn result(self) -> Option<usize> {
        match self.form {
            Form::Plain => self.definition.signature.find('='),
            Form::Reified => Some(self.definition.signature.len()),
            Form::Implied => None,
        }
    }

    /// The value of [`Self::result`] or else the truth of the call, and when that is defined.
    pub fn value(
        self,
        terms: &mut Terms,
        arguments: &[Argument],
        variable: &dyn Fn(u32) -> TermId,
    ) -> Result<(TermId, TermId), Error> {
        let mut operands = Operands { terms, arguments, variable, defined: TermId::TRUE };
        let mut value = (self.definition.build)(&mut operands)?;
        if self.form == Form::Plain {
            return Ok((value, operands.defined));
        }
        if let Some(result) = self.definition.signature.find('=') {
            let result = operands.one(result);
            let parts = [operands.defined, operands.terms.equal(value, result)];
            value = operands.terms.and(parts);
        }
        if self.form == Form::Implied {
            let condition = operands.one(arguments.len() - 1);
            value = operands.terms.implies(condition, value);
        }
        Ok((value, TermId::TRUE))
    }
}

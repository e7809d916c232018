//! DIMACS CNF, with the projection lines of the model counting competition and the closing `%` of SATLIB.

use std::sync::Arc;

use itertools::Itertools;

use super::{File, variables};
use crate::terms::TermId;
use crate::{Data, Error, Instance, counted, limits};

pub(super) const OUTLINE: &str = r#"
[params]
shown = []
others = []

[vars]
x = { index = "shown", domain = "bool" }
hidden = { index = "others", domain = "bool", aux = true }

[show]
literals = "[number if holds else -number for number, holds in zip(shown, x)]"
"#;

const NO_WEIGHTS: &str = "bezzel counts every model as 1, and cannot honour weights";

/// The line `p cnf VARIABLES CLAUSES`.
#[derive(Clone, Copy)]
struct Header<'a> {
    text: &'a str,
    variables: usize,
    clauses: usize,
}

#[derive(Default)]
struct Formula<'a> {
    header: Option<Header<'a>>,
    /// Those of all clauses, end to end.
    literals: Vec<i32>,
    /// Each clause's text, and where its literals end.
    clauses: Vec<(&'a str, usize)>,
    /// The text of a clause that has had no 0 yet.
    open: Option<&'a str>,
    /// Whether a `%` has ended the clauses.
    is_closed: bool,
    /// The words of the `c p show` lines, and of the `c ind` lines, which are their older form.
    shown: Option<Vec<&'a str>>,
    independent: Option<Vec<&'a str>>,
}

pub(super) fn ground(file: &File<'_>) -> Result<Instance, Error> {
    let mut formula = Formula::default();
    file.lines().try_for_each(|line| formula.read_line(file, line))?;
    let header = formula.header.ok_or_else(|| file.lack("there is no line `p cnf VARIABLES CLAUSES`"))?;
    // The format's own description leaves out the last 0.
    formula.clauses.extend(formula.open.map(|text| (text, formula.literals.len())));
    if formula.clauses.len() != header.clauses {
        let (promised, found) = (counted(header.clauses, "clause"), formula.clauses.len());
        let error = file.fault(header.text, format!("this line promises {promised}, but the file has {found}"));
        return Err(error.note("each clause ends with 0"));
    }

    let projection = formula.shown.or(formula.independent);
    let mut is_shown = vec![projection.is_none(); header.variables + 1];
    for word in projection.into_iter().flatten() {
        let number = usize::try_from(header.literal(file, word)?);
        is_shown[number.map_err(|_| file.fault(word, "a projection lists variables, without signs"))?] = true;
    }
    let (shown, others): (Vec<_>, Vec<_>) = (1..=header.variables).partition(|&number| is_shown[number]);
    let list = |numbers: &[usize]| numbers.iter().map(|&number| number as i64).collect::<Data>();
    let mut instance = file.declare([("shown", list(&shown)), ("others", list(&others))])?;
    let mut terms = vec![TermId::FALSE; header.variables + 1];
    for (array, numbers) in [("x", shown), ("hidden", others)] {
        numbers.into_iter().zip(variables(&mut instance, array)).for_each(|(number, term)| terms[number] = term);
    }

    let (name, mut start, mut parts) = (Arc::from("clause"), 0, Vec::new());
    for (text, end) in formula.clauses {
        parts.extend(formula.literals[start..end].iter().map(|&literal| {
            let variable = terms[literal.unsigned_abs() as usize];
            if literal < 0 { instance.terms.not(variable) } else { variable }
        }));
        let clause = instance.terms.or(parts.drain(..));
        file.demand(&mut instance, &name, text, clause)?;
        start = end;
    }
    Ok(instance)
}

impl<'a> Formula<'a> {
    fn read_line(&mut self, file: &File<'a>, line: &'a str) -> Result<(), Error> {
        file.stop.check()?;
        let refuse = |message: &str| Err(file.fault(line, message));
        match (line.as_bytes()[0], self.header) {
            (b'c', _) => self.read_comment(file, line),
            (b'p', None) => Header::read(file, line).map(|header| self.header = Some(header)),
            (b'p', Some(_)) => refuse("this is a second `p` line"),
            (_, None) => refuse("expected `p cnf VARIABLES CLAUSES`, or a comment that starts with `c`"),
            (b'w', _) => refuse(NO_WEIGHTS),
            (b'x', _) => refuse("this is an XOR clause, and only plain clauses are read"),
            (b'a' | b'e', _) => refuse("this is a quantifier, and only plain clauses are read"),
            _ if line == "%" || (self.is_closed && line == "0") => {
                self.is_closed = true;
                Ok(())
            }
            _ if self.is_closed => refuse("this stands after the `%` that ends the formula"),
            (_, Some(header)) => line.split_whitespace().try_for_each(|word| {
                let text = file.between(self.open.take().unwrap_or(word), word);
                match header.literal(file, word)? {
                    0 => self.clauses.push((text, self.literals.len())),
                    literal => {
                        self.literals.push(literal);
                        self.open = Some(text);
                    }
                }
                Ok(())
            }),
        }
    }

    fn read_comment(&mut self, file: &File<'a>, line: &'a str) -> Result<(), Error> {
        match &line.split_whitespace().collect_vec()[..] {
            ["c", "p", "weight", ..] | ["c", "t", "wmc" | "pwmc" | "wpmc"] => return Err(file.fault(line, NO_WEIGHTS)),
            ["c", "p", "show", numbers @ ..] => self.shown.get_or_insert_default().extend(numbers),
            ["c", "ind", numbers @ .., "0"] => self.independent.get_or_insert_default().extend(numbers),
            _ => {}
        }
        Ok(())
    }
}

impl<'a> Header<'a> {
    fn read(file: &File<'a>, text: &'a str) -> Result<Self, Error> {
        let count = |word: &str| word.parse().map_err(|_| file.fault(word, "expected a count"));
        match text.split_whitespace().collect_vec()[..] {
            // A third number is the size of the projection, which its lines give too.
            ["p", "cnf", variables, clauses, ref more @ ..] if more.len() <= 1 => {
                more.iter().try_for_each(|word| count(word).map(drop))?;
                let header = Self { text, variables: count(variables)?, clauses: count(clauses)? };
                limits::VARIABLES.check(header.variables).map_err(|error| error.at(file.place(variables)))?;
                limits::CONSTRAINTS.check(header.clauses).map_err(|error| error.at(file.place(clauses)))?;
                Ok(header)
            }
            ["p", "wcnf", ..] => Err(file.fault(text, NO_WEIGHTS)),
            ["p", "edge" | "col", ..] => Err(file
                .fault(text, "this is a graph, and no formula")
                .help(format!("run `bezzel solve graph-colouring -p col=@{}`", file.source.name()))),
            _ => Err(file.fault(text, "expected `p cnf VARIABLES CLAUSES`")),
        }
    }

    /// A literal, or the 0 that ends a list of them.
    fn literal(&self, file: &File<'_>, word: &str) -> Result<i32, Error> {
        match word.parse::<i128>() {
            Ok(0) if word.starts_with('-') => Err(file.fault(word, "variables count from 1")),
            Ok(literal) if literal.unsigned_abs() <= self.variables as u128 => Ok(literal as i32),
            Ok(literal) => Err(file
                .fault(word, format!("there is no variable {}", literal.unsigned_abs()))
                .note(format!("the `p` line declares {}", counted(self.variables, "variable")))),
            Err(_) => Err(file.fault(word, "expected a literal, such as 3 or -3, or 0")),
        }
    }
}

//! The `solve` item: the objective and the search annotations.

use std::rc::Rc;

use super::names::Names;
use super::scanner::Scanner;
use super::{Atom, File};
use crate::flat::{Growth, Pick, Restarts, Sense, ValueOrder};
use crate::{Error, limits};

/// The search annotations, in terms of the file's variables.
#[derive(Clone, Default)]
pub(super) struct Annotations {
    pub phases: Vec<Phase>,
    pub warm_start: Vec<(u32, i64)>,
    pub restarts: Option<Restarts>,
}

/// An `int_search` or a `bool_search`.
#[derive(Clone)]
pub(super) struct Phase {
    pub items: Rc<[Atom]>,
    pub pick: Pick,
    /// Whether ties go to the variable that most constraints read.
    pub by_degree: bool,
    pub value: ValueOrder,
}

pub(super) fn read<'a>(scanner: &mut Scanner<'a>, names: &Names, file: &mut File<'a>) -> Result<(), Error> {
    scanner.annotations(|scanner, annotation| file.search.read(scanner, names, annotation, 0))?;
    let start = scanner.rest();
    file.goal = match () {
        () if scanner.take_word("satisfy") => None,
        () if scanner.take_word("minimize") => Some((Sense::Minimize, names.atom(scanner)?, scanner.since(start))),
        () if scanner.take_word("maximize") => Some((Sense::Maximize, names.atom(scanner)?, scanner.since(start))),
        () => return Err(scanner.expected("`satisfy`, `minimize` or `maximize`")),
    };
    Ok(())
}

impl Annotations {
    /// Reads an annotation's arguments, and passes over those of one that it does not know.
    fn read(&mut self, scanner: &mut Scanner<'_>, names: &Names, annotation: &str, depth: usize) -> Result<(), Error> {
        limits::NESTING.check(depth)?;
        match annotation {
            "seq_search" | "warm_start_array" if scanner.take("[") => scanner.list("]", |scanner| {
                let inner = scanner.name()?;
                if scanner.take("(") { self.read(scanner, names, inner, depth + 1) } else { Ok(()) }
            })?,
            "int_search" | "bool_search" => {
                let items = names.argument(scanner)?.atoms().into();
                let (pick, value) = (strategy(scanner)?, strategy(scanner)?);
                let by_degree = matches!(pick, "occurrence" | "most_constrained");
                self.phases.push(Phase { items, pick: pick_named(pick), by_degree, value: value_order_named(value) });
            }
            "warm_start" => {
                let items = names.argument(scanner)?;
                scanner.expect(",")?;
                let values = names.argument(scanner)?;
                let pairs = items.atoms().iter().zip(values.atoms());
                self.warm_start.extend(pairs.filter_map(|(item, value)| item.var().zip(value.constant())));
            }
            "restart_constant" => self.restart(scanner, names, Growth::Constant)?,
            "restart_linear" => self.restart(scanner, names, Growth::Linear)?,
            "restart_luby" => self.restart(scanner, names, Growth::Luby)?,
            "restart_geometric" => {
                let permille = (scanner.float()?.max(1.0) * 1000.0).round() as u32;
                scanner.expect(",")?;
                self.restart(scanner, names, Growth::Geometric { permille })?;
            }
            _ => {}
        }
        scanner.skip_brackets()
    }

    fn restart(&mut self, scanner: &mut Scanner<'_>, names: &Names, growth: Growth) -> Result<(), Error> {
        self.restarts = names.atom(scanner)?.constant().map(|scale| Restarts { scale: scale.max(1) as u64, growth });
        Ok(())
    }
}

/// The name of the next argument, if there is one. Another solver's own strategy may have arguments in turn.
fn strategy<'a>(scanner: &mut Scanner<'a>) -> Result<&'a str, Error> {
    let name = if scanner.take(",") && scanner.sees_name() { scanner.name()? } else { "" };
    if scanner.take("(") {
        scanner.skip_brackets()?;
    }
    Ok(name)
}

fn pick_named(name: &str) -> Pick {
    match name {
        "input_order" | "occurrence" => Pick::InOrder,
        "first_fail" | "most_constrained" => Pick::FirstFail,
        "anti_first_fail" => Pick::AntiFirstFail,
        "smallest" => Pick::Smallest,
        "largest" => Pick::Largest,
        "max_regret" => Pick::MaxRegret,
        "dom_w_deg" => Pick::Weighted,
        _ => Pick::Auto,
    }
}

fn value_order_named(name: &str) -> ValueOrder {
    match name {
        "indomain" | "indomain_min" => ValueOrder::Min,
        "indomain_max" => ValueOrder::Max,
        "indomain_middle" => ValueOrder::Middle,
        "indomain_median" => ValueOrder::Median,
        "indomain_random" => ValueOrder::Random,
        "indomain_split" => ValueOrder::Split,
        "indomain_reverse_split" => ValueOrder::ReverseSplit,
        "indomain_split_random" => ValueOrder::RandomSplit,
        "indomain_interval" => ValueOrder::Interval,
        "outdomain_min" => ValueOrder::NotMin,
        "outdomain_max" => ValueOrder::NotMax,
        "outdomain_median" => ValueOrder::NotMedian,
        "outdomain_random" => ValueOrder::NotRandom,
        _ => ValueOrder::Auto,
    }
}

//! The `solve` item: the objective, and the search annotations as hints.

use super::File;
use super::names::Names;
use super::scanner::Scanner;
use crate::flat::{Pick, Sense, ValueOrder};
use crate::{Error, limits};

pub(super) fn read<'a>(scanner: &mut Scanner<'a>, names: &Names, file: &mut File<'a>) -> Result<(), Error> {
    scanner.annotations(|scanner, annotation| search(scanner, names, file, annotation, 0))?;
    let start = scanner.rest();
    file.goal = match () {
        () if scanner.take_word("satisfy") => None,
        () if scanner.take_word("minimize") => Some((Sense::Minimize, names.atom(scanner)?, scanner.since(start))),
        () if scanner.take_word("maximize") => Some((Sense::Maximize, names.atom(scanner)?, scanner.since(start))),
        () => return Err(scanner.expected("`satisfy`, `minimize` or `maximize`")),
    };
    Ok(())
}

/// The arguments of a search annotation. The phases' variables are joined, and the first one's strategy serves.
fn search(
    scanner: &mut Scanner<'_>,
    names: &Names,
    file: &mut File<'_>,
    annotation: &str,
    depth: usize,
) -> Result<(), Error> {
    limits::NESTING.check(depth)?;
    match annotation {
        "seq_search" if scanner.take("[") => scanner.list("]", |scanner| {
            let phase = scanner.name()?;
            if scanner.take("(") { search(scanner, names, file, phase, depth + 1) } else { Ok(()) }
        })?,
        "int_search" | "bool_search" => {
            let vars = names.argument(scanner)?;
            file.branch.extend(vars.atoms());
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
            file.strategy.get_or_insert((pick, value));
        }
        _ => {}
    }
    scanner.skip_brackets()
}

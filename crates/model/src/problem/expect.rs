//! `[[expect]]`: known answers.

use num_bigint::BigUint;

use super::document::Node;
use super::{Body, Parsed};
use crate::syntax::ast::{Clause, Expr, Target};
use crate::syntax::{Parser, Resolver};
use crate::{Error, Params, Place};

/// A known answer, for one setting of the params.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expect {
    /// The entry in the file.
    pub place: Place,
    /// The params that differ from their defaults.
    pub params: Params,
    /// Where the answer comes from.
    pub source: Option<String>,
    /// The number of solutions.
    pub count: Option<BigUint>,
    /// The number of their classes.
    pub up_to_symmetry: Option<BigUint>,
    /// Whether there is a solution.
    pub satisfiable: Option<bool>,
    /// The objective's best value.
    pub optimum: Option<i64>,
    /// Values for some variables, which some solution has.
    pub solution: Option<Params>,
    /// Whether only `test --slow` checks it.
    pub slow: bool,
    /// The engines that check it, if not both.
    pub engines: Option<Vec<String>>,
}

/// An entry as it was read: one answer or, with a `for`, one for each value of a param.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub each: Option<(String, Expr)>,
    pub answers: Vec<Expect>,
}

pub(super) fn read(parsed: &mut Parsed, entry: &Node<'_>) -> Result<(), Error> {
    let keys =
        ["params", "source", "slow", "engines", "for", "count", "up_to_symmetry", "satisfiable", "optimum", "solution"];
    let [params, source, slow, engines, each, claims @ ..] = entry.fields("an expect", keys)?;
    let each = each.map(|node| read_loop(parsed, &node)).transpose()?;
    for param in params.as_ref().map_or(Ok(Vec::new()), Node::entries)? {
        check_param(parsed, param.key).map_err(|error| error.at(parsed.place(param.key_span())))?;
    }
    let engine = |node: &Node<'_>| node.choice(&[("search", "search"), ("sat", "sat")]).map(str::to_owned);
    let blank = Expect {
        place: entry.place(),
        params: params.map_or(Ok(Params::new()), |node| node.params())?,
        source: source.map(|node| node.text().map(str::to_owned)).transpose()?,
        count: None,
        up_to_symmetry: None,
        satisfiable: None,
        optimum: None,
        solution: None,
        slow: slow.map_or(Ok(false), |node| node.flag())?,
        engines: engines.map(|node| node.items().iter().map(engine).collect()).transpose()?,
    };

    let mut answers: Option<Vec<Expect>> = None;
    for claim in claims.into_iter().flatten() {
        let values = match each {
            Some(_) if claim.value().is_array() => claim.items(),
            Some(_) => return Err(claim.mismatch("a list, with an item for each value of `for`")),
            None => vec![claim.clone()],
        };
        let answers = answers.get_or_insert_with(|| vec![blank.clone(); values.len()]);
        if answers.len() != values.len() {
            let lengths = format!("{} items, but another list here has {}", values.len(), answers.len());
            return Err(claim.fault(format!("`{}` has {lengths}", claim.key)));
        }
        for (answer, value) in answers.iter_mut().zip(values) {
            match claim.key {
                "count" => answer.count = Some(count(&value)?),
                "up_to_symmetry" => answer.up_to_symmetry = Some(count(&value)?),
                "satisfiable" => answer.satisfiable = Some(value.flag()?),
                "optimum" if parsed.objective.is_none() => {
                    return Err(claim.key_fault("the problem has no [objective]"));
                }
                "optimum" => answer.optimum = Some(value.integer()?),
                _ => answer.solution = Some(value.params()?),
            }
        }
    }
    let answers = answers.ok_or_else(|| {
        entry
            .fault("this expect claims nothing")
            .help("give `count`, `up_to_symmetry`, `satisfiable`, `optimum` or `solution`")
    })?;
    parsed.expects.push(Entry { each, answers });
    Ok(())
}

fn count(node: &Node<'_>) -> Result<BigUint, Error> {
    let number = match node.value().as_str() {
        Some(digits) => digits.parse().ok(),
        None => node.integer()?.try_into().ok(),
    };
    number.ok_or_else(|| node.fault("a count is a whole number from 0, or its decimal digits in quotes"))
}

fn check_param(parsed: &Parsed, name: &str) -> Result<(), Error> {
    let params = parsed.declarations.iter().filter(|declaration| matches!(declaration.body, Body::Param(_)));
    let names = params.map(|param| &*param.name.text);
    match names.clone().any(|param| param == name) {
        true => Ok(()),
        false => Err(Error::new(format!("there is no param `{name}`")).suggest(name, names)),
    }
}

fn read_loop(parsed: &mut Parsed, node: &Node<'_>) -> Result<(String, Expr), Error> {
    let clauses = Parser::parse(&node.snippet()?, &parsed.sources, Parser::loops)?;
    let Ok([Clause::For { target: Target::Name(name), mut source }]) = <[Clause; 1]>::try_from(clauses) else {
        return Err(node.fault("an expect loops over one param, as in \"n in 1..10\""));
    };
    check_param(parsed, &name.text).map_err(|error| error.at(parsed.place(name.span)))?;
    Resolver::new(&mut parsed.namespace, &parsed.sources).resolve(&mut source)?;
    Ok((name.text.to_string(), source))
}

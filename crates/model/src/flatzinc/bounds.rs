//! Infers bounds for the integers that are declared without, from what the constraints imply. None is ever assumed.

use num_integer::Integer;

use super::{Argument, Atom, Call, File, Linear, Variable, place_of};
use crate::engine::Stop;
use crate::flat::VarId;
use crate::terms::Terms;
use crate::{Domain, Error, Source};

/// The sides of a variable, as places in [`Variable::is_bounded`].
const LOWER: usize = 0;
const UPPER: usize = 1;

/// A variable, a side, and its bound on that side.
type Bound = (u32, usize, i128);

pub(super) fn infer(file: &mut File<'_>, source: &Source, stop: &Stop) -> Result<(), Error> {
    let File { variables, calls, .. } = file;
    if variables.iter().all(Variable::has_bounds) {
        return Ok(());
    }
    let mut users = vec![Vec::new(); variables.len()];
    for (place, call) in calls.iter().enumerate() {
        call.vars()
            .filter(|&var| !variables[var as usize].has_bounds())
            .for_each(|var| users[var as usize].push(place));
    }
    // A call is looked at again only when a side first gets a bound, so this ends even where propagation would not.
    let mut pending: indexmap::IndexSet<usize> = users.iter().flatten().rev().copied().collect();
    while let Some(place) = pending.pop() {
        stop.check()?;
        let implied =
            implied_bounds(&calls[place], variables).map_err(|error| error.at(place_of(source, calls[place].text)))?;
        for (var, side, bound) in implied {
            let variable = &mut variables[var as usize];
            let Ok(bound) = i64::try_from(bound) else { continue };
            let allowed = if side == LOWER { Domain::range(bound, i64::MAX) } else { Domain::range(i64::MIN, bound) };
            variable.domain = variable.domain.intersect(&allowed);
            if !std::mem::replace(&mut variable.is_bounded[side], true) {
                pending.extend(&users[var as usize]);
            }
        }
    }
    variables.iter().find(|variable| !variable.has_bounds()).map_or(Ok(()), |variable| {
        let side = if variable.is_bounded[LOWER] { "upper" } else { "lower" };
        let error =
            Error::new(format!("`{}` has no {side} bound, and none follows from the constraints", variable.name));
        Err(error.at(place_of(source, variable.name)).help("declare it with a range, such as `var 0..1000000`"))
    })
}

impl Variable<'_> {
    fn has_bounds(&self) -> bool {
        self.is_bounded == [true; 2]
    }

    fn bound(&self, side: usize) -> Option<i64> {
        self.is_bounded[side].then(|| [self.domain.min(), self.domain.max()][side])
    }
}

fn implied_bounds(call: &Call<'_>, variables: &[Variable<'_>]) -> Result<Vec<Bound>, Error> {
    let between = |atom: Atom, low: i64, high: i64| {
        atom.var().into_iter().flat_map(move |var| [(var, LOWER, low.into()), (var, UPPER, high.into())])
    };
    let mut bounds = Vec::new();
    if let Some(Linear { parts, is_equation }) = call.linear() {
        for sign in [1, -1].into_iter().take(1 + usize::from(is_equation)) {
            bounds.extend(at_most_zero(&parts, sign, variables).unwrap_or_default());
        }
        return Ok(bounds);
    }
    match &call.arguments[..] {
        [_, Argument::Set(set)] if call.builtin.is("set_in") => {
            bounds.extend(between(call.atom(0), set.min(), set.max()))
        }
        [_, items, _] if call.builtin.is("array_int_element") => {
            bounds.extend(between(call.atom(0), 1, items.atoms().len() as i64))
        }
        [_, Argument::Atom(_)] if call.builtin.is("int_abs") => {
            let greatest = match call.atom(1) {
                Atom::Const(value) => Some(value),
                Atom::Var(var) => variables[var as usize].bound(UPPER),
            };
            bounds.extend(greatest.into_iter().flat_map(|greatest| between(call.atom(0), -greatest.max(0), greatest)));
        }
        _ => {}
    }
    let Some(result) = call.builtin.result() else { return Ok(bounds) };
    let inputs = call.arguments.iter().enumerate().filter(|argument| argument.0 != result);
    let inputs: Vec<u32> = inputs.flat_map(|argument| argument.1.atoms()).filter_map(|atom| atom.var()).collect();
    if inputs.iter().all(|&var| variables[var as usize].has_bounds()) {
        let mut terms = Terms::default();
        let term = |&var: &u32| (var, terms.variable(VarId(var), &variables[var as usize].domain));
        let inputs: rustc_hash::FxHashMap<_, _> = inputs.iter().map(term).collect();
        let (value, _) = call.builtin.value(&mut terms, &call.arguments, &|var| inputs[&var])?;
        bounds.extend(between(call.atom(result), terms.bounds(value).0, terms.bounds(value).1));
    }
    Ok(bounds)
}

/// What `sign * sum <= 0` says of each unbounded side; nothing if the arithmetic leaves 128 bits.
fn at_most_zero(parts: &[(i64, Atom)], sign: i128, variables: &[Variable<'_>]) -> Option<Vec<Bound>> {
    let parts = parts.iter().filter(|part| part.0 != 0).map(|&(weight, atom)| (sign * i128::from(weight), atom));
    let least = |(weight, atom): (i128, Atom)| match atom {
        Atom::Const(value) => Some(weight * i128::from(value)),
        Atom::Var(var) => variables[var as usize]
            .bound(if weight < 0 { UPPER } else { LOWER })
            .map(|bound| weight * i128::from(bound)),
    };
    let open = parts.clone().filter(|&part| least(part).is_none()).count();
    let total = parts.clone().filter_map(least).try_fold(0, i128::checked_add)?;
    let bound = |part @ (weight, atom): (i128, Atom)| {
        let var = atom
            .var()
            .filter(|&var| !variables[var as usize].has_bounds() && open == usize::from(least(part).is_none()))?;
        let room = least(part).unwrap_or(0).checked_sub(total)?;
        Some(if weight > 0 {
            (var, UPPER, Integer::div_floor(&room, &weight))
        } else {
            (var, LOWER, -Integer::div_floor(&room, &-weight))
        })
    };
    Some(parts.filter_map(bound).collect())
}

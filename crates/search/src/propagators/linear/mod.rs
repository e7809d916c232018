//! `Linear { terms, relation, constant, when }`: if `when` holds, a weighted sum compares with a constant.
//!
//! The terms are brought to lowest terms, and the cheapest propagator that fits takes them.

mod not_equal;
mod sum;

use bezzel_model::flat::{Lit, Relation, VarId, View};
use itertools::Itertools;
use num_integer::Integer;

use super::precedence;
use crate::core::builder::Builder;
use crate::core::store::{Domains, Pruned};

/// Posts a sum of views, which may share variables. Their scales add up within 64 bits.
pub(crate) fn post_views(
    builder: &mut Builder,
    views: &[(i64, View)],
    relation: Relation,
    constant: i128,
    when: Option<Lit>,
) -> Pruned {
    let sorted = views.iter().map(|&(factor, view)| (factor * view.scale, view.var)).sorted_by_key(|term| term.1);
    let merged = sorted.coalesce(|a, b| if a.1 == b.1 { Ok((a.0 + b.0, a.1)) } else { Err((a, b)) });
    let offset: i128 = views.iter().map(|&(factor, view)| i128::from(factor) * i128::from(view.offset)).sum();
    post(builder, &merged.filter(|term| term.0 != 0).collect_vec(), relation, constant - offset, when)
}

pub(crate) fn post(
    builder: &mut Builder,
    terms: &[(i64, VarId)],
    relation: Relation,
    mut constant: i128,
    when: Option<Lit>,
) -> Pruned {
    let store = &builder.store;
    if when.is_some_and(|lit| store.is_false(lit)) {
        return Ok(());
    }
    let when = when.filter(|&lit| !store.is_true(lit));
    let mut terms = terms.to_vec();
    terms.retain(|&(factor, var)| {
        constant -= if store.is_fixed(var) { i128::from(factor) * i128::from(store.lo(var)) } else { 0 };
        !store.is_fixed(var)
    });
    let divisor = terms.iter().fold(0, |divisor, term| term.0.unsigned_abs().gcd(&divisor));
    let unless = |builder: &mut Builder, lits: &[Lit]| {
        builder.add_clause(&lits.iter().copied().chain(when.map(|lit| !lit)).collect::<Vec<_>>())
    };
    if divisor == 0 {
        return if relation.holds(0, constant) { Ok(()) } else { unless(builder, &[]) };
    }
    if divisor > 1 {
        let (quotient, remainder) = constant.div_mod_floor(&divisor.into());
        if remainder != 0 && relation != Relation::Le {
            return if relation == Relation::Ne { Ok(()) } else { unless(builder, &[]) };
        }
        constant = quotient;
        terms.iter_mut().for_each(|term| term.0 = (i128::from(term.0) / i128::from(divisor)) as i64);
    }
    match (relation, &terms[..]) {
        (_, &[(scale, var)]) => {
            let at_most = |bound: i128| View { var, scale, offset: 0 }.at_most(bound);
            let never = !Lit::at_most(var, i64::MAX);
            let equals = i64::try_from(constant * i128::from(scale)).map_or(never, |value| Lit::equals(var, value));
            let lit = match relation {
                Relation::Le => at_most(constant),
                Relation::Eq => equals,
                Relation::Ne => !equals,
            };
            return unless(builder, &[lit]);
        }
        (Relation::Le, &[(1, first), (-1, second)] | &[(-1, second), (1, first)]) => {
            precedence::post(builder, first, -constant, second, when);
        }
        (Relation::Ne, _) => not_equal::post(builder, terms, constant, when),
        _ => sum::post(builder, terms, relation == Relation::Eq, constant, when),
    }
    Ok(())
}

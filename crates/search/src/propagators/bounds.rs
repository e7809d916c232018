//! Reasoning about bounds that several propagators share.

use bezzel_model::flat::{Lit, Test, View};
use num_integer::Integer;

use crate::core::store::{Domains, Pruned, Store, at_least, at_most, event};

/// The events after which `lit` may have become true.
pub(crate) fn events_that_satisfy(lit: Lit) -> u8 {
    match lit.test {
        Test::Eq => event::FIX,
        Test::Ne => event::CHANGE,
        Test::Le => event::UPPER,
        Test::Gt => event::LOWER,
    }
}

/// What `lit`, a bound or hole of the variable of `from`, says of a view that equals `from`.
pub(crate) fn translate(lit: Lit, from: View, to: View) -> Lit {
    let value = |shift: i128| (i128::from(lit.value) + shift) * i128::from(from.scale) + i128::from(from.offset);
    match (lit.test, from.scale > 0) {
        (Test::Eq | Test::Ne, _) => !to.equals(from.at(lit.value)),
        (Test::Le, true) => at_most(to, value(1) - 1),
        (Test::Le, false) => at_least(to, value(1) + 1),
        (Test::Gt, true) => at_least(to, value(0) + 1),
        (Test::Gt, false) => at_most(to, value(0) - 1),
    }
}

/// Keeps `view` within the hull of those `pieces` that meet its bounds, because of the bounds of `causes`.
pub(crate) fn keep_in_hull(store: &mut Store, view: View, pieces: &[(i128, i128)], causes: &[View]) -> Pruned {
    let (min, max) = (store.min(view), store.max(view));
    let meeting = pieces.iter().filter(|piece| piece.0.max(min) <= piece.1.min(max));
    let (low, high) = meeting.fold((i128::MAX, i128::MIN), |hull, piece| (hull.0.min(piece.0), hull.1.max(piece.1)));
    if low <= min && max <= high {
        return Ok(());
    }
    let why = store.because(|past, reason| {
        reason.extend(causes.iter().flat_map(|&cause| [past.min_lit(cause), past.max_lit(cause)]));
        if pieces.len() > 1 || low > high {
            reason.extend([at_least(view, min), at_most(view, max)]);
        }
    });
    if low > high {
        return store.fail(why);
    }
    store.set_min(view, low, why)?;
    store.set_max(view, high, why)
}

/// The value at which a term with this factor is `product`.
#[inline]
pub(crate) fn exact_quotient(product: i128, factor: i64) -> Option<i64> {
    let (quotient, remainder) =
        if factor.unsigned_abs() == 1 { (product * i128::from(factor), 0) } else { product.div_rem(&factor.into()) };
    quotient.try_into().ok().filter(|_| remainder == 0)
}

//! Turns a count of the values that some variable has, such as the bins in use, into the `CountDistinct` that it is.

use bezzel_model::flat::{Constraint, Lit, Relation, Test, VarId, View};
use itertools::Itertools;

use super::Draft;
use crate::facts::{Facts, values_of};

pub(super) fn count_values(draft: &mut Draft<'_>) {
    let facts = &draft.facts();
    let restated = |(place, constraint): (usize, &Constraint)| {
        let Constraint::Linear { terms, relation: Relation::Eq, constant, when: None } = constraint else {
            return None;
        };
        let (flags, others): (Vec<_>, Vec<_>) = terms.iter().partition(|term| facts.domain(term.1).size() == 2);
        let (&[(factor, total)], [(_, first), _, _, ..]) = (&others[..], &flags[..]) else { return None };
        in_use(facts, *first)?;
        // Each term is its coefficient times a flag, and that is `sign` for a value in use, plus a constant.
        let (mut signs, mut rest, mut uses) = (Vec::new(), *constant, Vec::new());
        for (factor, flag) in flags {
            let (used, value, items) = in_use(facts, flag)?;
            let [on, off] =
                [true, false].map(|holds| facts.domain(flag).values().find(|&own| used.admits(own) == holds));
            signs.push(i128::from(factor) * (i128::from(on?) - i128::from(off?)));
            rest -= i128::from(factor) * i128::from(off?);
            uses.push((value, items));
        }
        let sign = signs.into_iter().all_equal_value().ok().filter(|sign| sign.abs() == 1)?;
        let items = uses.iter().flat_map(|entry| &entry.1).unique().map(|&var| View::from(var)).collect_vec();
        let takers =
            |value: i64| items.iter().map(|item| item.var).filter(move |&var| facts.domain(var).contains(value));
        let is_whole = uses.iter().map(|entry| entry.0).sorted_unstable().eq(values_of(facts, &items).values())
            && uses.iter().all(|(value, own)| takers(*value).all(|var| own.contains(&var)));
        let count = View {
            var: total,
            scale: (-sign * i128::from(factor)).try_into().ok()?,
            offset: (sign * rest).try_into().ok()?,
        };
        let fits = [facts.domain(total).min(), facts.domain(total).max(), count.scale, count.offset]
            .iter()
            .all(|number| number.unsigned_abs() < 1 << 31);
        (is_whole && fits).then(|| (place, vec![Constraint::CountDistinct { items, count }]))
    };
    let replacements = facts.constraints.iter().enumerate().filter_map(restated).collect_vec();
    replacements.iter().for_each(|_| draft.stats.add("restated", 1));
    draft.replace(replacements);
}

/// If a boolean tells whether any of some variables has a value: the literal for that, the value and the variables.
fn in_use(facts: &Facts<'_>, flag: VarId) -> Option<(Lit, i64, Vec<VarId>)> {
    let is_long = |entry: (u32, &Constraint)| matches!(entry.1, Constraint::Clause(lits) if lits.len() > 2);
    facts.around(flag).any(is_long).then_some(())?;
    let gate = facts.definitions().of(flag).filter(|definition| definition.constraints.len() > 1)?;
    let Constraint::Clause(lits) = &facts.constraints[gate.constraints[0] as usize] else { return None };
    let (own, others): (Vec<Lit>, Vec<Lit>) = lits.iter().partition(|lit| lit.var == flag);
    let value = others.iter().map(|lit| (lit.test == Test::Eq).then_some(lit.value)).all_equal_value().ok()??;
    Some((!own[0], value, others.iter().map(|lit| lit.var).collect()))
}

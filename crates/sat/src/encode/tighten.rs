//! Narrows domains before they are encoded, since a formula's size grows with them.
//!
//! Only arithmetic needs this. What other constraints exclude, unit propagation removes from the formula as cheaply.

use bezzel_model::Domain;
use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Lit, Relation, VarId, View};
use itertools::Itertools;

use super::constraints::is_overloaded;

/// Bounds can creep by one in each sweep, as in `x < y and y < x`, so the solver gets what this many leave.
const MOST_SWEEPS: usize = 24;

/// Removes values that no solution has. Returns `None` if that shows that there is no solution.
pub(crate) fn tighten(model: &FlatModel, domains: Vec<Domain>, stop: &Stop) -> Result<Option<Vec<Domain>>, Stopped> {
    if domains.iter().any(Domain::is_empty) {
        return Ok(None);
    }
    let mut domains = Domains { of: domains, changed: false };
    let mut constraints = model.constraints.iter().collect_vec();
    for _ in 0..MOST_SWEEPS {
        for constraint in &constraints {
            stop.check()?;
            if domains.apply(constraint).is_none() {
                return Ok(None);
            }
        }
        if !std::mem::take(&mut domains.changed) {
            break;
        }
        // A chain of precedences carries lower bounds one way and upper bounds the other.
        constraints.reverse();
    }
    Ok(Some(domains.of))
}

/// Its methods return `None` when a domain would be left empty.
struct Domains {
    of: Vec<Domain>,
    changed: bool,
}

impl Domains {
    fn apply(&mut self, constraint: &Constraint) -> Option<()> {
        match constraint {
            Constraint::Linear { terms, relation, constant, when: None } if *relation != Relation::Ne => {
                self.sum_at_most(terms, 1, *constant)?;
                if *relation == Relation::Eq { self.sum_at_most(terms, -1, -constant) } else { Some(()) }
            }
            Constraint::Maximum { items, result } => {
                let bounds = items.iter().map(|item| self.bounds(item));
                let (low, high) = bounds.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)))?;
                self.confine(result, low, high)?;
                let high = self.bounds(result).1;
                items.iter().try_for_each(|item| self.confine(item, i64::MIN.into(), high))
            }
            Constraint::Product { left, right, result } => {
                let ((a, b), (c, d)) = (self.bounds(left), self.bounds(right));
                let (low, high) = [a * c, a * d, b * c, b * d].into_iter().minmax().into_option()?;
                self.confine(result, low, high)?;
                let (low, high) = self.bounds(result);
                let greatest = low.abs().max(high.abs());
                [(left, right), (right, left)].into_iter().try_for_each(|(factor, other)| {
                    let (other_low, other_high) = self.bounds(other);
                    let least = other_low.max(-other_high).max((low > 0 || high < 0).into());
                    if least > 0 { self.confine(factor, -greatest / least, greatest / least) } else { Some(()) }
                })
            }
            Constraint::Distance { left, right, result } => {
                let ((a, b), (c, d)) = (self.bounds(left), self.bounds(right));
                self.confine(result, 0, (b - c).max(d - a))
            }
            Constraint::Lookup { input, output, pairs } => {
                let possible = |&&(from, to): &&(i64, i64)| self.has(*input, from) && self.has(*output, to);
                let (inputs, outputs): (Vec<_>, Vec<_>) = pairs.iter().filter(possible).copied().unzip();
                self.keep(*input, &inputs.into_iter().collect())?;
                self.keep(*output, &outputs.into_iter().collect())
            }
            Constraint::Element { index, items, result } => {
                self.confine(index, 0, items.len() as i128 - 1)?;
                let chosen = self.of[index.var.index()].values().map(|place| items[index.at(place) as usize]);
                let spans = chosen.map(|item| {
                    let (low, high) = item.bounds(&self.of[item.var.index()]);
                    let shift = |value: i64| (i128::from(value) - i128::from(result.offset)) / i128::from(result.scale);
                    let [a, b] = [low, high].map(|end| shift(end).clamp(i64::MIN.into(), i64::MAX.into()) as i64);
                    (a.min(b), a.max(b))
                });
                self.keep(result.var, &Domain::from_ranges(spans))
            }
            Constraint::NoOverlap { starts, lengths } => {
                let tasks =
                    starts.iter().zip(lengths).map(|(start, length)| (self.bounds(start), self.bounds(length).0));
                (!is_overloaded(tasks)).then_some(())
            }
            _ => Some(()),
        }
    }

    fn has(&self, var: VarId, value: i64) -> bool {
        self.of[var.index()].contains(value)
    }

    fn bounds(&self, view: &View) -> (i128, i128) {
        let (low, high) = view.bounds(&self.of[view.var.index()]);
        (low.into(), high.into())
    }

    fn keep(&mut self, var: VarId, allowed: &Domain) -> Option<()> {
        let domain = &mut self.of[var.index()];
        let rest = domain.intersect(allowed);
        self.changed |= rest != *domain;
        *domain = rest;
        (!domain.is_empty()).then_some(())
    }

    fn demand(&mut self, bound: Lit) -> Option<()> {
        let domain = &self.of[bound.var.index()];
        if bound.admits(domain.min()) && bound.admits(domain.max()) {
            Some(())
        } else {
            self.keep(bound.var, &bound.admitted())
        }
    }

    fn confine(&mut self, view: &View, low: i128, high: i128) -> Option<()> {
        self.demand(!view.at_most(low - 1))?;
        self.demand(view.at_most(high))
    }

    /// The sum of `sign * coefficient * variable` is at most `bound`.
    fn sum_at_most(&mut self, terms: &[(i64, VarId)], sign: i128, bound: i128) -> Option<()> {
        let least = |domains: &Self, &(coefficient, var): &(i64, VarId)| {
            let (low, high) = domains.bounds(&var.into());
            (sign * i128::from(coefficient) * low).min(sign * i128::from(coefficient) * high)
        };
        let slack = bound - terms.iter().map(|term| least(self, term)).sum::<i128>();
        (slack >= 0).then_some(())?;
        terms.iter().try_for_each(|&(coefficient, var)| {
            let (low, high) = self.bounds(&var.into());
            let (weight, view) = (sign * i128::from(coefficient), var.into());
            match slack / weight.abs() {
                room if room >= high - low => Some(()),
                room if weight > 0 => self.confine(&view, low, low + room),
                room => self.confine(&view, high - room, high),
            }
        })
    }
}

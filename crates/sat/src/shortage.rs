//! Refutes a model by counting in two ways: its demands need more than its capacities hold.
//!
//! That is the pigeonhole principle, which takes clauses exponentially many steps (Haken 1985). A *capacity* bounds the
//! weight of some choices, and a *demand* asks for some of its choices. For a family of capacities that share no choice,
//! each demand is charged what its lightest choice weighs there, and no weight is charged twice.

use bezzel_model::Domain;
use bezzel_model::engine::{Stop, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Lit, Relation, Test, VarId};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// A variable with more values counts by its bounds alone.
const MOST_VALUES: u128 = 256;
/// Each family takes a pass over the demands.
const MOST_FAMILIES: usize = 16;

/// A variable's taking a value.
type Choice = (VarId, i64);

/// The weights of the choices that are made add up to `room` at most.
#[derive(Default)]
struct Capacity {
    weights: FxHashMap<Choice, i128>,
    room: i128,
}

/// Whether the argument shows that there is no solution within `domains`.
pub(crate) fn is_short(model: &FlatModel, domains: &[Domain], stop: &Stop) -> Result<bool, Stopped> {
    if domains.iter().any(Domain::is_empty) {
        return Ok(false);
    }
    let reader = Reader { domains };
    // A loop in a problem makes its constraints one after another, so a family is a run of them.
    let mut families: Vec<Capacity> = Vec::new();
    for constraint in &model.constraints {
        stop.check()?;
        let Some(capacity) = reader.capacity(constraint) else { continue };
        let is_apart = |family: &&mut Capacity| capacity.weights.keys().all(|key| !family.weights.contains_key(key));
        if let Some(family) = families.last_mut().filter(is_apart) {
            family.weights.extend(capacity.weights);
            family.room = family.room.saturating_add(capacity.room);
        } else if families.len() < MOST_FAMILIES {
            families.push(capacity);
        } else {
            break;
        }
    }
    if families.is_empty() {
        return Ok(false);
    }

    let mut implied = FxHashMap::<Choice, Vec<Choice>>::default();
    for constraint in &model.constraints {
        stop.check()?;
        reader.implications(constraint).into_iter().for_each(|(from, to)| implied.entry(from).or_default().push(to));
    }
    for family in families {
        let mut account = Account { family, implied: &implied, charged: 0 };
        for constraint in &model.constraints {
            stop.check()?;
            match constraint {
                Constraint::Count { lits, min: min @ 1.., .. } => account.charge(reader.choices(lits), *min),
                Constraint::Clause(lits) if lits.len() > 2 => account.charge(reader.choices(lits), 1),
                _ => {}
            }
        }
        for (var, domain) in model.vars().zip(domains).filter(|entry| entry.1.size() <= MOST_VALUES) {
            stop.check()?;
            account.charge(domain.values().map(|value| Some((var, value))), 1);
        }
        if account.charged > account.family.room {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Account<'a> {
    /// Its weights are those that are not charged yet.
    family: Capacity,
    implied: &'a FxHashMap<Choice, Vec<Choice>>,
    charged: i128,
}

impl Account<'_> {
    /// Charges a demand for `times` of the choices, if each weighs, or implies one of its own that does.
    fn charge(&mut self, choices: impl Iterator<Item = Option<Choice>>, times: u32) {
        let (weights, mut payers) = (&mut self.family.weights, FxHashSet::default());
        for choice in choices {
            let Some(choice) = choice else { return };
            let effects = self.implied.get(&choice).into_iter().flatten().copied().chain([choice]);
            let unpaid = effects.filter(|effect| weights.contains_key(effect) && !payers.contains(effect));
            let Some(payer) = unpaid.max_by_key(|effect| weights[effect]) else { return };
            payers.insert(payer);
        }
        let lightest = payers.iter().filter_map(|payer| weights.remove(payer)).min().unwrap_or(0);
        self.charged = self.charged.saturating_add(lightest.saturating_mul(times.into()));
    }
}

struct Reader<'a> {
    domains: &'a [Domain],
}

impl Reader<'_> {
    /// The choice that says the same as a literal, if there is one.
    fn choice(&self, lit: Lit) -> Option<Choice> {
        let domain = &self.domains[lit.var.index()];
        match lit.test {
            Test::Eq => Some((lit.var, lit.value)),
            _ if domain.size() > 2 => None,
            _ => Some((lit.var, domain.values().filter(|&value| lit.admits(value)).exactly_one().ok()?)),
        }
    }

    /// The choices for the literals that can hold.
    fn choices(&self, lits: &[Lit]) -> impl Iterator<Item = Option<Choice>> {
        let is_possible = |lit: &&Lit| lit.test != Test::Eq || self.domains[lit.var.index()].contains(lit.value);
        lits.iter().filter(is_possible).map(|&lit| self.choice(lit))
    }

    fn capacity(&self, constraint: &Constraint) -> Option<Capacity> {
        match constraint {
            Constraint::Count { lits, max, .. } if lits.len() > *max as usize => {
                let weights = self.choices(lits).flatten().map(|choice| (choice, 1)).collect();
                Some(Capacity { weights, room: (*max).into() })
            }
            Constraint::Linear { terms, relation, constant, when: None }
                if *relation != Relation::Ne && terms.len() > 2 =>
            {
                let is_turned =
                    *relation == Relation::Eq && 2 * terms.iter().filter(|term| term.0 < 0).count() > terms.len();
                let sign = if is_turned { -1 } else { 1 };
                let mut capacity = Capacity { room: sign * constant, ..Capacity::default() };
                for &(factor, var) in terms {
                    let (factor, domain) = (sign * i128::from(factor), &self.domains[var.index()]);
                    let least = factor * i128::from(if factor > 0 { domain.min() } else { domain.max() });
                    capacity.room -= least;
                    // A negative term, such as a limit that several capacities share, only makes room.
                    if factor > 0 && domain.size() <= MOST_VALUES {
                        let weigh = |value: i64| ((var, value), factor * i128::from(value) - least);
                        capacity.weights.extend(domain.values().skip(1).map(weigh));
                    }
                }
                Some(capacity)
            }
            _ => None,
        }
    }

    /// Pairs of choices of which the first brings the second with it.
    fn implications(&self, constraint: &Constraint) -> Vec<(Choice, Choice)> {
        match constraint {
            Constraint::Clause(lits) if let [a, b] = lits[..] => {
                [(a, b), (b, a)].into_iter().filter_map(|(a, b)| self.choice(!a).zip(self.choice(b))).collect()
            }
            Constraint::Lookup { input, output, pairs } => {
                pairs.iter().map(|&(from, to)| ((*input, from), (*output, to))).collect()
            }
            _ => Vec::new(),
        }
    }
}

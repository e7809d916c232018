//! First guesses at the values that serve the objective.

use bezzel_model::flat::{Constraint, FlatModel, Objective, Relation, Sense, VarId};

/// Sets the phase of each variable that the objective visibly depends on to its most favourable value.
pub(crate) fn favour_objective(model: &FlatModel, objective: Objective, phases: &mut [i64]) {
    // For each variable: 1 if more is better, -1 if less is, and 0 if that is not known.
    let mut signs = vec![0i64; model.variables.len()];
    let mut prefer = |signs: &mut [i64], var: VarId, sign: i64, value: Option<i64>| {
        if signs[var.index()] == 0 {
            let domain = model.domain(var);
            signs[var.index()] = sign;
            phases[var.index()] = value.unwrap_or(if sign > 0 { domain.max() } else { domain.min() });
        }
    };
    let sense = if objective.sense == Sense::Maximize { 1 } else { -1 };
    prefer(&mut signs, objective.value.var, sense * objective.value.scale.signum(), None);
    // Lowering defines a variable before it uses it, but a user may write definitions in any order.
    for constraint in model.constraints.iter().rev().chain(&model.constraints) {
        match constraint {
            Constraint::Linear { terms, relation: Relation::Eq, when: None, .. } => {
                if let Some(&(factor, defined)) = terms.iter().find(|term| signs[term.1.index()] != 0) {
                    let sign = -factor.signum() * signs[defined.index()];
                    terms.iter().for_each(|&(factor, var)| prefer(&mut signs, var, sign * factor.signum(), None));
                }
            }
            Constraint::Maximum { items, result } if signs[result.var.index()] != 0 => {
                let sign = result.scale.signum() * signs[result.var.index()];
                items.iter().for_each(|item| prefer(&mut signs, item.var, sign * item.scale.signum(), None));
            }
            Constraint::Lookup { input, output, pairs } if signs[output.index()] != 0 => {
                let sign = signs[output.index()];
                let best = pairs.iter().max_by_key(|pair| i128::from(pair.1) * i128::from(sign));
                prefer(&mut signs, *input, sign, best.map(|pair| pair.0));
            }
            _ => {}
        }
    }
}

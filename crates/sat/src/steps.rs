//! A sum as weighted literals, for the methods that keep it out of the formula.

use bezzel_model::Domain;
use bezzel_model::flat::{Constraint, FlatModel, Lit, Role, VarId};
use itertools::Itertools;

/// A variable with more values would take too many literals.
const MOST_VALUES: u128 = 256;

/// A sum is `least` plus the weights, all positive, of the literals that hold.
pub(crate) struct Steps {
    pub least: i128,
    /// For each term, a literal for each step from its least value, in the order of the steps.
    pub terms: Vec<(i128, Lit)>,
}

impl Steps {
    /// The sum of `scale * coefficient * variable`, unless a variable has too many values or none.
    pub fn of(products: &[(i64, VarId)], scale: i128, model: &FlatModel) -> Option<Self> {
        let (mut least, mut terms) = (0, Vec::new());
        for &(factor, var) in products {
            let domain = Some(model.domain(var)).filter(|domain| (1..=MOST_VALUES).contains(&domain.size()))?;
            let factor = scale * i128::from(factor);
            let at = |value: i64| factor * i128::from(value);
            least += at(domain.min()).min(at(domain.max()));
            let steps =
                domain.values().tuple_windows().map(|(value, next)| (at(next) - at(value), Lit::at_most(var, value)));
            if factor > 0 {
                terms.extend(steps.map(|(step, within)| (step, !within)));
            } else {
                terms.extend(steps.map(|(step, within)| (-step, within)).collect_vec().into_iter().rev());
            }
        }
        Some(Self { least, terms })
    }
}

/// The model without its objective and the constraints at `places`, which ascend.
pub(crate) fn without(model: &FlatModel, places: &[usize]) -> FlatModel {
    let mut rest = FlatModel { variables: model.variables.clone(), ..FlatModel::default() };
    let others = model.constraints.iter().enumerate().filter(|entry| places.binary_search(&entry.0).is_err());
    others.for_each(|(_, constraint)| rest.add(constraint.clone()));
    rest
}

/// The same statement about a variable with two values, which the model gains if it must.
pub(crate) fn as_flag(lit: Lit, model: &mut FlatModel) -> Lit {
    if model.domain(lit.var).size() <= 2 {
        return lit;
    }
    let flag = Lit::equals(model.add_variable(Domain::boolean(), Role::Derived), 1);
    model.add(Constraint::Clause(vec![!flag, lit]));
    model.add(Constraint::Clause(vec![flag, !lit]));
    flag
}

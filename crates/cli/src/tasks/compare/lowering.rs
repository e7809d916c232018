//! Sets the evaluator against the flat model, on problems too large to try every assignment.
//!
//! Both engines work on the flat model, so they agree on a solution that lowering has lost.

use bezzel_model::Domain;
use bezzel_model::engine::{Method, Question, Settings, Stopped};
use bezzel_model::flat::{Constraint, FlatModel, Hints, Relation, Role};
use itertools::Itertools;

use super::findings::{Disagreement, End, disagree};
use super::side::Party;
use super::walk::{Assignments, walk};
use crate::{Error, Solution, Solver};

/// Fails if the flat model judges an assignment otherwise than the evaluator. Returns how many were judged.
pub(super) fn check(solver: &Solver, parties: &[Party<'_>; 2]) -> Result<u64, End> {
    let starts = parties.iter().flat_map(|party| &party.samples).map(|sample| &sample.1[..]).collect_vec();
    let met = walk(solver, &starts)?;
    for (assignments, are_solutions) in [(&met.solutions, true), (&met.others, false)] {
        let admitted = admitted(solver, &parties[0], assignments, are_solutions)?;
        let Some(values) = assignments.iter().find(|&values| admitted.contains(values) != are_solutions) else {
            continue;
        };
        let witness = Some(Solution::new(solver.instance(), values));
        let flaws = solver.flaws(&mut solver.instance().judge(), values, None);
        // The flat model is to blame only if both engines read it alike.
        let second_opinion =
            self::admitted(solver, &parties[1], &[values.clone()].into_iter().collect(), are_solutions)?;
        let culprit =
            if second_opinion.is_empty() == are_solutions { "the flat model" } else { parties[0].side.engine };
        if !are_solutions {
            let message = format!("{culprit} admits a false solution");
            return Err(End::Disagree(Disagreement { message, witness, flaws }));
        }
        let or_else = if solver.flat().objective.is_some() { ", or gives it another objective" } else { "" };
        return disagree(format!("{culprit} loses a solution that is found by the evaluator{or_else}"), witness);
    }
    Ok((met.solutions.len() + met.others.len()) as u64)
}

/// Those of the assignments that the flat model holds for; with `has_objective`, at the evaluator's value of that.
///
/// An engine has to give the derived variables their values. A table of the assignments makes that one question.
fn admitted(
    solver: &Solver,
    party: &Party<'_>,
    assignments: &Assignments,
    has_objective: bool,
) -> Result<Assignments, Error> {
    let mut admitted = Assignments::default();
    if assignments.is_empty() {
        return Ok(admitted);
    }
    let mut flat = FlatModel { hints: Hints::default(), ..solver.flat().clone() };
    let mut vars = flat.vars().take(flat.declared()).collect_vec();
    vars.iter().for_each(|var| flat.variables[var.index()].role = Role::Decision);
    let mut objectives = Vec::new();
    if let Some(objective) = flat.objective.take().filter(|_| has_objective) {
        let mut judge = solver.instance().judge();
        objectives.extend(assignments.iter().filter_map(|values| judge.objective(values)));
        let claimed = Domain::from_ranges(objectives.iter().map(|&value| (value, value)));
        let (claimed, view) = (flat.add_variable(claimed, Role::Derived), objective.value);
        let (terms, constant) = (vec![(view.scale, view.var), (-1, claimed)], -i128::from(view.offset));
        flat.add(Constraint::Linear { terms, relation: Relation::Eq, constant, when: None });
        vars.push(claimed);
    }
    let rows = assignments.iter().enumerate().flat_map(|(row, values)| values.iter().chain(objectives.get(row)));
    flat.add(Constraint::Table { vars, rows: rows.copied().collect() });

    let settings = Settings { method: Method::Backtrack, threads: 1, ..solver.options().settings.aside() };
    let mut keep = |values: &[i64]| {
        admitted.insert(values.to_vec());
        Ok(())
    };
    let outcome = party.solver.options().engine.run(&flat, Question::List, &settings, &mut keep)?;
    if outcome.complete { Ok(admitted) } else { Err(Stopped.into()) }
}

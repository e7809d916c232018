//! Judges assignments by the plain meaning of the terms.

use crate::Instance;
use crate::flat::RuleId;
use crate::terms::Evaluator;

/// Says whether assignments satisfy an instance's rules. It doesn't look at the domains.
pub struct Judge<'a> {
    instance: &'a Instance,
    evaluator: Evaluator,
}

impl<'a> Judge<'a> {
    pub(super) fn new(instance: &'a Instance) -> Self {
        let goal = instance.goal.iter().flat_map(|goal| [goal.term, goal.defined]);
        Self { instance, evaluator: Evaluator::new(&instance.terms, instance.rules.terms.iter().copied().chain(goal)) }
    }

    fn faults(&mut self, values: &[i64]) -> impl Iterator<Item = RuleId> {
        self.evaluator.assign(&self.instance.terms, values);
        let rules = (0..).map(RuleId).zip(&self.instance.rules.terms);
        rules.filter(|&(_, &term)| self.evaluator.value(term) == 0).map(|(rule, _)| rule)
    }

    /// A measure of the work of judging one assignment.
    pub fn size(&self) -> usize {
        self.evaluator.size(&self.instance.terms)
    }

    /// Whether every rule holds.
    pub fn accepts(&mut self, values: &[i64]) -> bool {
        self.faults(values).next().is_none()
    }

    /// The rules that don't hold.
    pub fn broken(&mut self, values: &[i64]) -> Vec<RuleId> {
        self.faults(values).collect()
    }

    /// The objective's value. An assignment that leaves it undefined is no solution.
    pub fn objective(&mut self, values: &[i64]) -> Option<i64> {
        let goal = self.instance.goal.as_ref()?;
        self.evaluator.assign(&self.instance.terms, values);
        (self.evaluator.value(goal.defined) != 0).then(|| self.evaluator.value(goal.term))
    }
}

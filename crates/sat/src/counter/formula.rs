//! A formula in the form that the counter reads.
//!
//! Literals and clauses are *nodes* with one numbering, so that one bit set can hold what is left of a formula. The
//! literals come first, in alternating words of 64 positive ones and their negations. A variable is named by its
//! positive literal. Clauses of two literals and at-most-one groups are no nodes: they say which literals exclude which.

use bezzel_model::engine::{Stop, Stopped};
use itertools::{Itertools, chain};

use super::sets::{self, Mask, Table};
use crate::cnf::{Cnf, Group, Literal};

/// The memory that a literal of a clause takes while the tables are built, and that a variable does.
const LITERAL_BYTES: usize = 4 * size_of::<Mask>();
const VARIABLE_BYTES: usize = 400;

pub(super) fn node_of(literal: Literal) -> usize {
    literal.variable() / 64 * 128 + literal.variable() % 64 + if literal.is_positive() { 0 } else { 64 }
}

#[inline]
pub(super) fn negation(literal: usize) -> usize {
    literal ^ 64
}

/// What is to be counted.
pub(super) struct Task<'a> {
    pub cnf: &'a Cnf,
    pub groups: &'a [Group],
    /// The variables that tell models apart. All others are *hidden*.
    pub shown: Vec<Literal>,
    /// Shown literals that stand for a choice, such as a variable's taking a value.
    pub choices: Vec<Literal>,
    /// Shown literals with their weights in a [tally](super::tally).
    pub weights: Vec<(Literal, usize)>,
}

pub(super) struct Formula {
    /// The first node that is a clause, and the number of nodes.
    pub first_clause: usize,
    pub nodes: usize,
    /// For each literal, those that cannot hold with it.
    pub excludes: Table,
    /// For each literal its clauses, and for each clause its literals.
    pub incidence: Table,
    /// For each variable and clause, the variables and clauses that it touches.
    pub links: Table,
    /// Dense sets of nodes: the variables of each kind, and the clauses that are lists of choices.
    pub shown: Vec<u64>,
    pub hidden: Vec<u64>,
    pub covers: Vec<u64>,
    /// For each literal.
    pub weights: Vec<usize>,
}

impl Formula {
    /// Returns `None` if the tables may take more than `bytes`.
    pub fn new(task: &Task<'_>, bytes: usize, stop: &Stop) -> Result<Option<Self>, Stopped> {
        let Task { cnf, groups, .. } = *task;
        let masks = |literals: &[Literal]| literals.iter().map(|&literal| Mask::of(node_of(literal))).collect_vec();
        let members = groups.iter().map(|group| sets::union(masks(&group.literals)).collect_vec()).collect_vec();
        let in_groups: usize = groups.iter().zip(&members).map(|(group, set)| group.literals.len() * set.len()).sum();
        if (cnf.literals().len() + in_groups) * LITERAL_BYTES + cnf.variables * VARIABLE_BYTES > bytes {
            return Ok(None);
        }

        let first_clause = (cnf.variables / 64 + 1) * 128;
        let mut excluded = vec![Vec::new(); first_clause];
        let mut is_replaced = vec![false; cnf.len()];
        for (group, members) in groups.iter().zip(&members) {
            is_replaced[group.clauses.clone()].fill(true);
            for literal in group.literals.iter().copied().map(node_of) {
                stop.check()?;
                let own = Mask::of(literal);
                let others = |&mask: &Mask| {
                    if mask.word == own.word { Mask { bits: mask.bits & !own.bits, ..own } } else { mask }
                };
                excluded[literal].extend(members.iter().map(others));
            }
        }
        let dense = |words: usize, nodes: &mut dyn Iterator<Item = usize>| {
            let mut set = vec![0; words];
            nodes.for_each(|node| sets::insert(&mut set, node));
            set
        };
        let choices = dense(first_clause / 64, &mut task.choices.iter().copied().map(node_of));
        let is_cover = |clause: &[Literal]| clause.iter().all(|&literal| sets::contains(&choices, node_of(literal)));
        let (mut clauses, mut occurrences) = (Vec::new(), vec![Vec::new(); first_clause]);
        for (clause, _) in cnf.clauses().zip(is_replaced).filter(|entry| !entry.1) {
            stop.check()?;
            if let (&[a, b], false) = (clause, is_cover(clause)) {
                excluded[node_of(!a)].push(Mask::of(node_of(!b)));
                excluded[node_of(!b)].push(Mask::of(node_of(!a)));
            } else {
                let own = Mask::of(first_clause + clauses.len());
                clause.iter().for_each(|&literal| occurrences[node_of(literal)].push(own));
                clauses.push(clause);
            }
        }

        let nodes = first_clause + clauses.len();
        let (mut excludes, mut incidence, mut links) = (Table::new(), Table::new(), Table::new());
        for (excluded, occurrences) in excluded.into_iter().zip(occurrences) {
            stop.check()?;
            excludes.push(excluded);
            incidence.push(occurrences);
        }
        let variables = |mask: &Mask| Mask { word: mask.word & !1, ..*mask };
        for literal in 0..first_clause {
            stop.check()?;
            let signs = [literal, negation(literal)].into_iter().filter(|_| literal < negation(literal));
            links.push(
                signs.flat_map(|sign| chain(excludes[sign].iter().map(variables), incidence[sign].iter().copied())),
            );
        }
        for clause in &clauses {
            stop.check()?;
            links.push(masks(clause).iter().map(variables));
            incidence.push(masks(clause));
        }

        let words = nodes.div_ceil(64);
        let variable = |number: usize| node_of(Literal::positive(number));
        let shown = dense(words, &mut task.shown.iter().map(|literal| variable(literal.variable())));
        let hidden = dense(words, &mut (1..=cnf.variables).map(variable).filter(|&node| !sets::contains(&shown, node)));
        let covers = dense(words, &mut clauses.iter().positions(|clause| is_cover(clause)).map(|at| first_clause + at));
        let mut weights = vec![0; first_clause];
        task.weights.iter().for_each(|&(literal, weight)| weights[node_of(literal)] += weight);
        Ok(Some(Self { first_clause, nodes, excludes, incidence, links, shown, hidden, covers, weights }))
    }

    /// All variables and clauses.
    pub fn whole(&self) -> Vec<Mask> {
        let variables =
            (0..self.first_clause / 64).map(|word| Mask { word, bits: self.shown[word] | self.hidden[word] });
        sets::union(variables.chain((self.first_clause..self.nodes).map(Mask::of))).collect()
    }
}

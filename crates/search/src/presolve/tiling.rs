//! Rewrites a tiling that has a variable for each cell as the exact cover that it is.
//!
//! Each *piece* is a clause of *placements*, and a placement is a boolean for some cells having given values. Such a
//! model propagates next to nothing, since a cell may have a piece's value outside that piece's placement. Counting
//! shows where it cannot: if the pieces' smallest placements need all the cells, or a count allows a piece no more.
//! Then the piece is *tight*: it has exactly one placement, and its values stand there alone.

use bezzel_model::Domain;
use bezzel_model::engine::Stats;
use bezzel_model::engine::division::{Fact, Regions};
use bezzel_model::flat::{Constraint, FlatModel, Lit, Role, Test, VarId};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Restorer, Rewriting};
use crate::tuning;

/// The literal that holds exactly when all of `cells` do.
struct Placement {
    holds: Lit,
    /// Equalities on distinct variables, ascending.
    cells: Vec<Lit>,
    /// The clause by which the cells imply the placement, unless it is its one cell.
    converse: Option<usize>,
}

struct Piece {
    clause: usize,
    placements: Vec<Placement>,
    /// The cells of the smallest placement.
    size: usize,
    /// Those of all placements.
    cells: FxHashSet<Lit>,
}

/// A model in which the tight pieces are an exact cover. Its solutions match the original's one to one.
pub(crate) struct Tiling {
    /// All its variables are decisions. A cell that only placements read has one value here, which means nothing.
    cover: FlatModel,
    declared: usize,
    /// The placements of the tight pieces.
    placements: Vec<Placement>,
}

impl Rewriting for Tiling {
    fn model(&self) -> &FlatModel {
        &self.cover
    }

    fn report(&self, stats: &mut Stats) {
        stats.add("placements", self.placements.len() as u64);
    }

    fn restorer(&self) -> Restorer<'_> {
        Box::new(|solution, values| {
            solution[..self.declared].clone_into(values);
            let placed = self.placements.iter().filter(|placement| placement.holds.holds(solution));
            placed.flat_map(|placement| &placement.cells).for_each(|cell| values[cell.var.index()] = cell.value);
            Ok(())
        })
    }

    fn lift(&self, regions: &Regions) -> Option<Regions> {
        let by_var: FxHashMap<_, _> =
            self.placements.iter().map(|placement| (placement.holds.var, placement)).collect();
        regions.restated(|fact| match fact.lits[..] {
            [lit] if lit.var.index() >= self.declared => {
                let Placement { holds, cells, .. } = by_var.get(&lit.var)?;
                let is_opposite = lit.admits(0) != holds.admits(0);
                Some(Fact { lits: cells.clone(), negated: fact.negated != is_opposite })
            }
            _ => Some(fact.clone()),
        })
    }

    fn lower(&self, regions: &Regions) -> Option<Regions> {
        let by_cells: FxHashMap<_, _> =
            self.placements.iter().map(|placement| (&placement.cells, placement.holds)).collect();
        let is_kept = |lit: &Lit| self.cover.domain(lit.var).fixed().is_none();
        regions.restated(|fact| match by_cells.get(&fact.lits) {
            Some(&holds) if holds.var.index() >= self.declared => {
                Some(if fact.negated { !holds } else { holds }.into())
            }
            _ => fact.lits.iter().all(is_kept).then(|| fact.clone()),
        })
    }
}

impl Tiling {
    /// The tiling in a model, if it has a tight piece.
    pub fn recognise(model: &FlatModel) -> Option<Self> {
        if model.declared() == model.variables.len()
            || model.variables.iter().any(|variable| variable.role == Role::Aux)
        {
            return None;
        }
        let mut pieces = pieces(model);
        if pieces.is_empty() || !pieces.iter().flat_map(|piece| &piece.cells).all_unique() {
            return None;
        }
        let (mut cover, mut is_implied) = (model.clone(), vec![false; model.constraints.len()]);
        let cells = pieces.iter().flat_map(|piece| &piece.cells).map(|cell| cell.var).unique().count();
        let fills_all = pieces.iter().map(|piece| piece.size).sum::<usize>() == cells;
        let mut counts = bounding_counts(model, &pieces).into_iter();
        pieces.retain(|piece| {
            let Some((place, lits)) = counts.next().flatten() else { return fills_all };
            is_implied[place] = true;
            lits.iter().filter(|lit| !piece.cells.contains(lit)).for_each(|&elsewhere| cover.restrict(!elsewhere));
            true
        });
        if pieces.is_empty() {
            return None;
        }

        let exactly_one = |lits: Vec<Lit>| Constraint::Count { lits, min: 1, max: 1 };
        let mut covering: FxHashMap<VarId, Vec<Lit>> = FxHashMap::default();
        for piece in &pieces {
            is_implied[piece.clause] = true;
            cover.add(exactly_one(piece.placements.iter().map(|placement| placement.holds).collect()));
            for Placement { holds, cells, converse } in &piece.placements {
                converse.inspect(|&clause| is_implied[clause] = true);
                cells.iter().for_each(|cell| covering.entry(cell.var).or_default().push(*holds));
                if cells.len() > piece.size {
                    cover.restrict(!*holds);
                }
            }
        }
        let tight: FxHashSet<Lit> = pieces.iter().flat_map(|piece| &piece.cells).copied().collect();
        for (var, mut lits) in covering.into_iter().sorted_unstable_by_key(|entry| entry.0) {
            let values = model.domain(var).values().map(|value| Lit::equals(var, value));
            for other in values.filter(|lit| !tight.contains(lit)) {
                if fills_all { cover.restrict(!other) } else { lits.push(other) }
            }
            cover.add(exactly_one(lits));
        }
        is_implied.resize(cover.constraints.len(), false);
        let placements = pieces.into_iter().flat_map(|piece| piece.placements).collect_vec();
        set_cells_aside(&mut cover, &placements, &mut is_implied);
        let kept = cover.constraints.iter().cloned().zip(cover.origins.iter().copied()).zip(is_implied);
        (cover.constraints, cover.origins) = kept.filter(|entry| !entry.1).map(|entry| entry.0).unzip();
        cover.variables.iter_mut().for_each(|variable| variable.role = Role::Decision);
        Some(Self { cover, declared: model.declared(), placements })
    }
}

/// Fixes the cells that only their placements' implications read, and marks those as not needed.
fn set_cells_aside(cover: &mut FlatModel, placements: &[Placement], is_implied: &mut [bool]) {
    let cells = || placements.iter().flat_map(|placement| placement.cells.iter().map(|&cell| (placement.holds, cell)));
    let implications: FxHashSet<(Lit, Lit)> = cells().collect();
    let implied_cell = |constraint: &Constraint| match constraint {
        Constraint::Clause(lits) if let [unless, cell] = lits[..] => {
            implications.contains(&(!unless, cell)).then_some(cell.var)
        }
        _ => None,
    };
    let mut is_aside = vec![false; cover.variables.len()];
    cells().for_each(|(_, cell)| is_aside[cell.var.index()] = true);
    // A cell that has lost a placement's value is what rules that placement out.
    cells().for_each(|(_, cell)| is_aside[cell.var.index()] &= cover.domain(cell.var).contains(cell.value));
    for (constraint, _) in cover.constraints.iter().zip(&*is_implied).filter(|entry| !entry.1) {
        if implied_cell(constraint).is_none() {
            constraint.for_each_var(|var| is_aside[var.index()] = false);
        }
    }
    for (constraint, is_implied) in cover.constraints.iter().zip(is_implied) {
        *is_implied |= implied_cell(constraint).is_some_and(|var| is_aside[var.index()]);
    }
    for (variable, _) in cover.variables.iter_mut().zip(is_aside).filter(|entry| entry.1) {
        variable.domain = Domain::single(variable.domain.min());
    }
}

/// The clauses all of whose literals are placements, no two of them alike.
fn pieces(model: &FlatModel) -> Vec<Piece> {
    const MOST_VALUES: u128 = tuning::LONG_LIST as u128;
    let clauses = || {
        let numbered = model.constraints.iter().enumerate();
        numbered.filter_map(
            |(place, constraint)| if let Constraint::Clause(lits) = constraint { Some((place, lits)) } else { None },
        )
    };
    let is_derived = |lit: &Lit| model.variables[lit.var.index()].role == Role::Derived;
    // A boolean has one literal for each of its values, and either may be written as "not the other".
    let as_cell = |lit: Lit| {
        let domain = Some(model.domain(lit.var)).filter(|domain| domain.size() <= MOST_VALUES && !is_derived(&lit))?;
        match lit.test {
            Test::Eq => Some(lit),
            _ => domain.intersect(&lit.admitted()).fixed().map(|value| Lit::equals(lit.var, value)),
        }
    };
    let mut converses: FxHashMap<Lit, (usize, Vec<Lit>)> = FxHashMap::default();
    for (place, lits) in clauses().filter(|clause| model.origins[clause.0].defines && clause.1.len() > 2) {
        if let Some((holds, unless)) = lits.split_last().filter(|parts| is_derived(parts.0))
            && let Some(cells) = unless.iter().map(|&lit| as_cell(!lit)).collect::<Option<Vec<_>>>()
        {
            converses.insert(*holds, (place, cells.into_iter().sorted_unstable().collect()));
        }
    }
    if converses.is_empty() {
        return Vec::new();
    }
    let implications = clauses().filter_map(|clause| clause.1.iter().copied().collect_tuple());
    let implications: FxHashSet<_> =
        implications.filter_map(|(unless, cell)| Some((!unless, as_cell(cell)?))).collect();
    let placement = |&holds: &Lit| match converses.get(&holds) {
        Some((clause, cells)) => {
            let is_conjunction = cells.iter().all(|&cell| implications.contains(&(holds, cell)));
            (is_conjunction && cells.iter().map(|cell| cell.var).all_unique()).then(|| Placement {
                holds,
                cells: cells.clone(),
                converse: Some(*clause),
            })
        }
        None => as_cell(holds).map(|cell| Placement { holds, cells: vec![cell], converse: None }),
    };
    let piece = |(clause, lits): (usize, &Vec<Lit>)| {
        let placements: Vec<Placement> = lits.iter().map(placement).collect::<Option<_>>()?;
        let size = placements.iter().map(|placement| placement.cells.len()).min()?;
        let cells = placements.iter().flat_map(|placement| &placement.cells).copied().collect();
        let is_piece = placements.iter().any(|placement| placement.converse.is_some())
            && placements.iter().map(|placement| &placement.cells).all_unique();
        is_piece.then_some(Piece { clause, placements, size, cells })
    };
    clauses()
        .filter(|clause| !model.origins[clause.0].defines && clause.1.iter().any(is_derived))
        .filter_map(piece)
        .collect()
}

/// For each piece, the place and the literals of a count that allows it just the cells of its smallest placement.
fn bounding_counts<'m>(model: &'m FlatModel, pieces: &[Piece]) -> Vec<Option<(usize, &'m [Lit])>> {
    let owned = pieces.iter().enumerate().flat_map(|(owner, piece)| piece.cells.iter().map(move |&cell| (cell, owner)));
    let (owners, mut counts): (FxHashMap<Lit, usize>, _) = (owned.collect(), vec![None; pieces.len()]);
    for (place, constraint) in model.constraints.iter().enumerate() {
        if let Constraint::Count { lits, min, max } = constraint
            && let Ok(&owner) = lits.iter().filter_map(|lit| owners.get(lit)).all_equal_value()
            && (*min..=*max).next_back() == Some(pieces[owner].size as u32)
            && lits.iter().filter(|lit| owners.contains_key(lit)).count() == pieces[owner].cells.len()
            && lits.iter().all_unique()
        {
            counts[owner] = Some((place, &lits[..]));
        }
    }
    counts
}

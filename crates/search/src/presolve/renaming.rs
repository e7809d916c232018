//! The presolved model with its variables numbered anew, and the way between it and the original.

use std::sync::OnceLock;

use bezzel_model::engine::division::{Fact, Regions};
use bezzel_model::engine::{Stats, Stop, ValueMap};
use bezzel_model::flat::{Choice, Constraint, FlatModel, Lit, Role, Test, VarId, View};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Draft, Restorer, Rewriting};
use crate::facts::Facts;
use crate::search::completion::Completion;

pub(crate) struct Renaming {
    model: FlatModel,
    original: FlatModel,
    /// For each declared variable of the original, where its value comes from.
    images: Vec<Image>,
    /// The original's variable for each declared one of the model.
    sources: Vec<VarId>,
    stats: Stats,
    /// Works out the variables that are missing.
    completion: OnceLock<Completion>,
}

#[derive(Clone, Copy)]
enum Image {
    /// A declared variable of the model.
    View(View),
    Fixed(i64),
    Missing,
}

impl Renaming {
    /// There is none if a number would leave 64 bits.
    pub(super) fn new(
        original: &FlatModel,
        Draft { mut model, images, is_kept, mut stats, .. }: Draft<'_>,
    ) -> Option<Self> {
        let mut is_needed = model.constrained();
        model.objective.inspect(|objective| is_needed[objective.value.var.index()] = true);
        images
            .iter()
            .zip(is_kept)
            .filter_map(|(image, is_kept)| image.filter(|_| is_kept))
            .for_each(|image| is_needed[image.var.index()] = true);
        let variables = std::mem::take(&mut model.variables);
        let stays = |var: &VarId| {
            let (variable, size) = (&variables[var.index()], variables[var.index()].domain.size());
            is_needed[var.index()] || size == 0 || (variable.role == Role::Decision && size > 1)
        };
        let mut sources = original
            .vars()
            .filter(stays)
            .sorted_by_key(|var| variables[var.index()].role == Role::Derived)
            .collect_vec();
        let mut numbers = vec![None; variables.len()];
        sources.iter().zip(0..).for_each(|(old, new)| numbers[old.index()] = Some(VarId(new)));
        model.variables = sources.iter().map(|var| variables[var.index()].clone()).collect();
        substitute(&mut model, &|var| numbers[var.index()].expect("what is read stays").into())?;
        sources.truncate(model.declared());

        let image = |view: &Option<View>| {
            let Some(view) = *view else { return Image::Missing };
            match (
                numbers[view.var.index()].filter(|new| new.index() < sources.len()),
                variables[view.var.index()].domain.fixed(),
            ) {
                (Some(var), _) => Image::View(View { var, ..view }),
                (None, Some(value)) => Image::Fixed(view.at(value)),
                (None, None) => Image::Missing,
            }
        };
        let images = images[..original.declared()].iter().map(image).collect();
        if let dropped @ 1.. = original.constraints.len().saturating_sub(model.constraints.len()) {
            stats.add("dropped", dropped as u64);
        }
        let mut this = Self { model, original: original.clone(), images, sources, stats, completion: OnceLock::new() };
        let mut hints = original.hints.clone();
        let ordered = |var: VarId| this.view(var).filter(|view| view.scale == 1).map(|view| view.var);
        hints.phases.iter_mut().for_each(|phase| phase.vars = phase.vars.iter().copied().filter_map(ordered).collect());
        hints.warm_start = hints.warm_start.iter().filter_map(|&choice| this.choice(choice)).collect();
        this.model.hints = hints;
        Some(this)
    }

    /// What a variable of the original is in the model, if it is still declared there.
    pub fn view(&self, var: VarId) -> Option<View> {
        if let Image::View(view) = self.images.get(var.index())? { Some(*view) } else { None }
    }

    fn choice(&self, Choice { var, value }: Choice) -> Option<Choice> {
        self.view(var).and_then(|view| Some(Choice { var: view.var, value: view.preimage(value)? }))
    }
}

impl Rewriting for Renaming {
    fn model(&self) -> &FlatModel {
        &self.model
    }

    fn report(&self, stats: &mut Stats) {
        stats.merge(&self.stats);
    }

    fn restorer(&self) -> Restorer<'_> {
        let is_missing = |var: VarId| self.images.get(var.index()).is_none_or(|image| matches!(image, Image::Missing));
        let wanted = self.original.vars().take(self.images.len()).filter(|&var| is_missing(var)).collect_vec();
        // A solution that was found is shown even if the run is stopped meanwhile.
        let (mut completion, stop) = (None, Stop::default());
        Box::new(move |solution, values| {
            values.clear();
            values.extend(self.images.iter().map(|image| match *image {
                Image::View(view) => view.value(solution),
                Image::Fixed(value) => value,
                Image::Missing => 0,
            }));
            if !wanted.is_empty() {
                let plan =
                    || Completion::new(&Facts::new(&self.original, &stop), &|var| !is_missing(var), &[], &wanted);
                let completion = completion.get_or_insert_with(|| self.completion.get_or_init(plan).clone());
                values.resize(self.original.variables.len(), 0);
                assert!(
                    completion.complete(&self.original, values, &stop)?,
                    "presolving keeps every solution completable"
                );
                values.truncate(self.images.len());
            }
            Ok(())
        })
    }

    fn lift(&self, regions: &Regions) -> Option<Regions> {
        restated(regions, |lit| Some(Lit { var: *self.sources.get(lit.var.index())?, ..lit }))
    }

    fn lower(&self, regions: &Regions) -> Option<Regions> {
        restated(regions, |lit| Some(lit_of(self.view(lit.var)?, lit)))
    }

    fn maps(&self, declared: &[ValueMap]) -> Vec<ValueMap> {
        let restated = |map: &ValueMap| {
            let moves = map.moves.iter().filter_map(|&(from, to)| self.choice(from).zip(self.choice(to)));
            ValueMap { name: map.name.clone(), moves: moves.unique().collect() }
        };
        declared.iter().map(restated).collect()
    }

    fn project(&self, solution: &[i64]) -> Option<Vec<i64>> {
        self.sources.iter().map(|var| solution.get(var.index()).copied()).collect()
    }
}

fn restated(regions: &Regions, restate: impl Fn(Lit) -> Option<Lit>) -> Option<Regions> {
    regions.restated(|fact| {
        Some(Fact { lits: fact.lits.iter().map(|&lit| restate(lit)).collect::<Option<_>>()?, ..*fact })
    })
}

/// The literal that says of a view what `lit` says of its variable.
pub(crate) fn lit_of(view: View, lit: Lit) -> Lit {
    match lit.test {
        _ if (view.scale, view.offset) == (1, 0) => Lit { var: view.var, ..lit },
        Test::Eq => view.equals(lit.value),
        Test::Le => view.at_most(lit.value.into()),
        Test::Ne | Test::Gt => !lit_of(view, !lit),
    }
}

/// `outer` with `inner` in its variable's place.
pub(super) fn compose(outer: View, inner: View) -> Option<View> {
    let scale = outer.scale.checked_mul(inner.scale).filter(|&scale| scale != i64::MIN)?;
    Some(View { var: inner.var, scale, offset: outer.scale.checked_mul(inner.offset)?.checked_add(outer.offset)? })
}

/// Puts a view of scale 1 or -1 in each variable's place, in the constraints and the objective.
pub(super) fn substitute(model: &mut FlatModel, image: &dyn Fn(VarId) -> View) -> Option<()> {
    if let Some(objective) = &mut model.objective {
        objective.value = compose(objective.value, image(objective.value.var))?;
    }
    // Many tables share their rows, and still do if they are changed alike.
    let mut tables = FxHashMap::default();
    for constraint in model.constraints.iter_mut() {
        let mut fits = true;
        constraint.change_parts(
            |lit| *lit = lit_of(image(lit.var), *lit),
            |view| match compose(*view, image(view.var)) {
                Some(new) => *view = new,
                None => fits = false,
            },
        );
        fits.then_some(())?;
        if let Constraint::Lookup { input, output, pairs } = constraint {
            match [*input, *output].map(image) {
                [from, to] if from.var != to.var && [from, to].iter().all(|&view| view == view.var.into()) => {
                    (*input, *output) = (from.var, to.var)
                }
                _ => {
                    *constraint = Constraint::Table {
                        vars: vec![*input, *output],
                        rows: pairs.iter().flat_map(|pair| [pair.0, pair.1]).collect(),
                    }
                }
            }
            if matches!(constraint, Constraint::Lookup { .. }) {
                continue;
            }
        }
        match constraint {
            Constraint::Linear { terms, constant, .. } => {
                let mut views = Vec::with_capacity(terms.len());
                for &(factor, var) in &*terms {
                    let view = image(var);
                    *constant -= i128::from(factor) * i128::from(view.offset);
                    views.push((view.var, i128::from(factor) * i128::from(view.scale)));
                }
                views.sort_unstable();
                let merged =
                    views.into_iter().coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
                let term = |(var, factor): (VarId, i128)| {
                    Some((i64::try_from(factor).ok().filter(|&factor| factor != i64::MIN)?, var))
                };
                *terms = merged.filter(|term| term.1 != 0).map(term).collect::<Option<_>>()?;
            }
            Constraint::Table { vars, rows } => {
                let views = vars.iter().map(|&var| image(var)).collect_vec();
                *vars = views.iter().map(|view| view.var).unique().collect();
                if vars.len() < views.len() || views.iter().any(|&view| view != view.var.into()) {
                    let columns = views
                        .iter()
                        .map(|view| (vars.iter().position(|&var| var == view.var), view.scale, view.offset))
                        .collect_vec();
                    *rows = tables
                        .entry((rows.clone(), columns))
                        .or_insert_with(|| substituted_rows(rows, &views, vars))
                        .clone();
                }
            }
            _ => {}
        }
    }
    Some(())
}

/// The values of `vars` under which `views` of them have the values of a row.
fn substituted_rows(rows: &[i64], views: &[View], vars: &[VarId]) -> std::sync::Arc<[i64]> {
    let row = |row: &[i64]| {
        let value = |var: &VarId| {
            let own = views.iter().zip(row).filter(|entry| entry.0.var == *var);
            own.map(|(view, &value)| view.preimage(value)).all_equal_value().ok()?
        };
        vars.iter().map(value).collect::<Option<Vec<_>>>()
    };
    rows.chunks(views.len()).filter_map(row).flatten().collect()
}

//! Counts the units of a divided count, by the method that suits them if it still fits and otherwise one by one.

use bezzel_model::engine::division::{Regions, Work};
use bezzel_model::engine::schedule::{Halt, Sums};
use bezzel_model::engine::{EngineError, Method, Outcome, Settings};
use bezzel_model::flat::FlatModel;
use fearless_simd::Level;
use num_bigint::BigUint;

use super::Run;
use super::parts::Parts;
use crate::kernel::Kernel;
use crate::structure::{Effort, Reduced, Structure};
use crate::{Search, general, signs, tiling};

pub(crate) fn add_up(model: &FlatModel, work: &Work, settings: &Settings, level: Level) -> Result<Sums, EngineError> {
    let regions = match work {
        Work::Signs(sum) => return signs::add_up(sum, level, settings),
        Work::Regions(regions) => regions,
    };
    match (Run { settings, level }).add_up_together(model, regions) {
        Ok(Some(sums)) => Ok(sums),
        // The facts may be constraints that the method does not take.
        Ok(None) if settings.method == Method::Backtrack => regions.count_each(&Search, model, settings),
        Ok(None) => regions.count_each(&Search, model, &Settings { method: Method::Auto, ..settings.clone() }),
        Err(Halt::Stopped) => Ok(Sums::default()),
        Err(Halt::Failed(error)) => Err(error),
    }
}

impl Run<'_> {
    /// The kernel's division of a count, or the backtracker's if the kernel's cannot be stated.
    pub(super) fn divide_kernel(&self, kernel: &Kernel<'_>, reduced: &Reduced<'_>) -> Result<Outcome, Halt> {
        Ok(match kernel.divide(reduced, self.stop())? {
            None => general::count(reduced.structure.model, self.settings, None)?,
            division => Outcome { division, method: Method::Kernel.name(), ..Outcome::default() },
        })
    }

    /// Adds up the regions with one set-up for all, if their method can.
    fn add_up_together(&self, model: &FlatModel, regions: &Regions) -> Result<Option<Sums>, Halt> {
        if let Some(tiling) = tiling::recognise(model)
            && let Some(regions) = tiling.lower(regions)
        {
            return self.add_up_together(&tiling.cover, &regions);
        }
        let parts = Parts::of(model).filter(|_| self.settings.method != Method::Backtrack);
        let (model, factor) = match parts.filter(|parts| regions.lits().all(|lit| parts.is_in_largest(lit.var))) {
            Some(parts) => match self.count_lesser_parts(&parts, &[])? {
                side if side.complete => (&parts.get(0, &[]).0, side.count),
                _ => return Err(Halt::Stopped),
            },
            None => (model, BigUint::from(1u8)),
        };
        if regions.method == Method::Kernel.name() {
            let structure = Structure::recognise(model, Effort::FULL, self.stop())?;
            let reduced = structure.leftover().is_none().then(|| Reduced::new(&structure));
            let add_up = |reduced| Kernel::add_up_regions(reduced, regions, &factor, self.level, self.settings);
            return reduced.as_ref().map_or(Ok(None), add_up);
        }
        let are_cubes = regions.facts.iter().all(|fact| !fact.negated)
            && regions.families.iter().all(|family| family.marked.is_empty());
        are_cubes.then(|| general::add_up(model, regions, &factor, self.settings)).transpose()
    }
}

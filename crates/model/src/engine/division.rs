//! A count that is divided into units which outlast the process, for parts and checkpoints.
//!
//! A unit is stated as mathematics and not as the state of a search: it is a region of the declared variables' values,
//! or a range of terms in a sum over signs. So it means the same whatever the heuristics, the lowering or the version.

use indexmap::IndexSet;
use num_bigint::{BigInt, BigUint};
use rustc_hash::FxBuildHasher;

use super::schedule::{self, Halt, Sums};
use super::{Engine, EngineError, Question, Settings, Stats, Stop};
use crate::Domain;
use crate::flat::{Constraint, FlatModel, Lit, Role};

/// A count that equals `(known + the sums of all units) / divisor`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Division {
    /// What was counted while dividing.
    pub known: BigInt,
    /// Never 0.
    pub divisor: BigUint,
    /// The units.
    pub work: Work,
}

impl Division {
    /// The division in which `known` solutions and those of the units add up to the count.
    pub fn of(known: impl Into<BigInt>, regions: Regions) -> Self {
        Self { known: known.into(), divisor: 1u8.into(), work: Work::Regions(regions) }
    }
}

/// Numbered units of work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    /// Each unit counts some of the solutions, so a partial sum is a lower bound.
    Regions(Regions),
    /// Each unit adds terms of either sign.
    Signs(SignSum),
}

impl Work {
    /// The number of units.
    pub fn units(&self) -> usize {
        match self {
            Self::Regions(regions) => regions.regions.len(),
            Self::Signs(sum) => sum.blocks.len(),
        }
    }

    /// Keeps the units whose numbers `keep` accepts, and numbers them anew.
    pub fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let mut kept = (0..).map(keep);
        match self {
            Self::Regions(regions) => regions.regions.retain(|_| kept.next() == Some(true)),
            Self::Signs(sum) => sum.blocks.retain(|_| kept.next() == Some(true)),
        }
    }
}

/// A statement about decision variables: that all of `lits` hold or, if it is `negated`, that not all do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fact {
    /// Usually one.
    pub lits: Vec<Lit>,
    /// Whether the statement is the opposite.
    pub negated: bool,
}

impl From<Lit> for Fact {
    fn from(lit: Lit) -> Self {
        Self { lits: vec![lit], negated: false }
    }
}

/// Sets of solutions, each with a weight. Facts are given by their places in `facts`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Regions {
    /// The facts that the others name.
    pub facts: IndexSet<Fact, FxBuildHasher>,
    /// What several regions share.
    pub families: Vec<Family>,
    /// The units.
    pub regions: Vec<Region>,
    /// The method that these regions suit. This is advice, which never changes a sum.
    pub method: String,
}

/// What some regions have in common. Symmetry is what gives them weights.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Family {
    /// Facts that hold in each of the regions.
    pub facts: Vec<u32>,
    /// A solution in which `h > 0` of these facts hold adds `weight / h` to its region's sum, and any other `weight`.
    pub marked: Vec<u32>,
    /// A multiple of every such `h`.
    pub weight: BigUint,
}

/// The solutions in which some facts hold, besides those of a family.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// A place in [`Regions::families`].
    pub family: u32,
    /// Its own facts.
    pub facts: Vec<u32>,
}

impl Regions {
    /// A region for each list of literals, in which each solution counts once.
    pub fn of_cubes(method: &str, cubes: impl IntoIterator<Item = impl IntoIterator<Item = Lit>>) -> Self {
        let family = Family { facts: Vec::new(), marked: Vec::new(), weight: 1u8.into() };
        let mut this = Self { families: vec![family], method: method.into(), ..Self::default() };
        for cube in cubes {
            let facts = cube.into_iter().map(|lit| this.place_of(lit.into())).collect();
            this.regions.push(Region { family: 0, facts });
        }
        this
    }

    /// The place of a fact, which is added if it is new.
    pub fn place_of(&mut self, fact: Fact) -> u32 {
        self.facts.insert_full(fact).0 as u32
    }

    /// The same regions with each fact put in other terms, unless some fact has no such form of its own.
    pub fn restated(&self, restate: impl FnMut(&Fact) -> Option<Fact>) -> Option<Self> {
        let facts: IndexSet<_, _> = self.facts.iter().map(restate).collect::<Option<_>>()?;
        (facts.len() == self.facts.len()).then(|| Self { facts, ..self.clone() })
    }

    /// The literals of all facts.
    pub fn lits(&self) -> impl Iterator<Item = Lit> + '_ {
        self.facts.iter().flat_map(|fact| fact.lits.iter().copied())
    }

    /// The facts that hold in a unit.
    pub fn facts_of(&self, unit: usize) -> impl Iterator<Item = &Fact> {
        self.facts_in(&self.regions[unit])
    }

    fn facts_in<'a>(&'a self, region: &'a Region) -> impl Iterator<Item = &'a Fact> {
        let shared = &self.families[region.family as usize].facts;
        shared.iter().chain(&region.facts).map(|&fact| &self.facts[fact as usize])
    }

    /// The model whose solutions are those of `model` that lie in a region.
    pub fn model_of(&self, region: &Region, model: &FlatModel) -> FlatModel {
        let mut model = model.clone();
        for fact in self.facts_in(region) {
            if fact.negated {
                model.add(Constraint::Clause(fact.lits.iter().map(|&lit| !lit).collect()));
            } else {
                fact.lits.iter().for_each(|&lit| model.restrict(lit));
            }
        }
        model
    }

    /// Adds up the units by asking `engine` to count each as a problem of its own, which any engine can.
    pub fn count_each(
        &self,
        engine: &(impl Engine + ?Sized),
        model: &FlatModel,
        settings: &Settings,
    ) -> Result<Sums, EngineError> {
        schedule::add_up(self.regions.len(), settings, |stop: &Stop| {
            let memory_limit = settings.memory_limit / settings.threads.max(1);
            let settings = Settings { threads: 1, memory_limit, stop: stop.clone(), ..settings.aside() };
            move |unit: usize, stats: &mut Stats| {
                self.sum_of(unit, model, |model| {
                    let outcome = engine.run(model, Question::Count(&[]), &settings, &mut |_: &[i64]| Ok(()))?;
                    stats.merge(&outcome.stats);
                    if outcome.complete { Ok(outcome.count) } else { Err(Halt::Stopped) }
                })
            }
        })
    }

    fn sum_of(
        &self,
        unit: usize,
        model: &FlatModel,
        mut count: impl FnMut(&FlatModel) -> Result<BigUint, Halt>,
    ) -> Result<BigInt, Halt> {
        let mut model = self.model_of(&self.regions[unit], model);
        let Family { marked, weight, .. } = &self.families[self.regions[unit].family as usize];
        if marked.is_empty() {
            return Ok((count(&model)? * weight).into());
        }
        let lits: Vec<Lit> = marked.iter().map(|&fact| literal_for(&self.facts[fact as usize], &mut model)).collect();
        let with_held = |held: u32| {
            let mut model = model.clone();
            model.add(Constraint::Count { lits: lits.clone(), min: held, max: held });
            Ok(BigInt::from(count(&model)? * weight / held.max(1)))
        };
        (0..=lits.len() as u32).map(with_held).sum()
    }
}

/// A literal that holds exactly when the fact does. The model gains a derived boolean if it needs one.
fn literal_for(fact: &Fact, model: &mut FlatModel) -> Lit {
    let all = if let [only] = fact.lits[..] {
        only
    } else {
        let all = Lit::equals(model.add_variable(Domain::boolean(), Role::Derived), 1);
        fact.lits.iter().for_each(|&lit| model.add(Constraint::Clause(vec![!all, lit])));
        model.add(Constraint::Clause(fact.lits.iter().map(|&lit| !lit).chain([all]).collect()));
        all
    };
    if fact.negated { !all } else { all }
}

/// A sum over signs, which needs nothing of the problem that it came from. `docs/long-runs.md` defines it.
///
/// Sets of items are bit sets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignSum {
    /// For each factor, the items of each of its terms.
    pub factors: Vec<Vec<u128>>,
    /// The items whose signs vary within a block, in two sets that no term joins.
    pub inner: [u128; 2],
    /// The items whose signs number the blocks. Those that are neither these nor inner are positive.
    pub outer: u128,
    /// Sets of items that can change sign together without changing a block's sum, in reduced echelon form.
    pub flips: Vec<u128>,
    /// A whole group of permutations of the items, under which blocks have equal sums.
    pub symmetries: Vec<Vec<u32>>,
    /// What each sum is multiplied by.
    pub weight: BigUint,
    /// The units: ranges of blocks, each from its first to before its last number.
    pub blocks: Vec<(u64, u64)>,
}

/// What a checkpoint of format 1 says of its units: it only numbers them, under a hash of how the work was split.
pub struct NumberedUnits<'a> {
    /// The method that made the split.
    pub method: &'a str,
    /// The number of units in all parts.
    pub units: usize,
    /// Whether the split is the one that has this hash and this divisor.
    pub is_split: &'a dyn Fn(u64, &BigUint) -> bool,
    /// Whether a unit is still to be done.
    pub is_left: &'a dyn Fn(usize) -> bool,
}

//! Seeded random models, each family aimed at some method's conditions and at just missing them.

use std::sync::Arc;

use bezzel_model::engine::ValueMap;
use bezzel_model::flat::{Choice, Constraint, FlatModel, Lit, Relation, Role, Test, VarId, View};
use bezzel_model::{Automaton, Domain};
use fastrand::Rng;
use itertools::Itertools;

pub fn shifted(var: VarId, offset: i64) -> View {
    View { var, scale: 1, offset }
}

pub fn decisions(model: &mut FlatModel, count: usize, domain: &Domain) -> Vec<VarId> {
    (0..count).map(|_| model.add_variable(domain.clone(), Role::Decision)).collect()
}

pub fn different(items: impl IntoIterator<Item = View>) -> Constraint {
    Constraint::AllDifferent { items: items.into_iter().collect(), except: None }
}

pub fn true_count(vars: impl IntoIterator<Item = VarId>, min: u32, max: u32) -> Constraint {
    Constraint::Count { lits: vars.into_iter().map(|var| Lit::equals(var, 1)).collect(), min, max }
}

struct Builder<'r> {
    random: &'r mut Rng,
    model: FlatModel,
}

impl Builder<'_> {
    fn var(&mut self) -> VarId {
        VarId(self.random.u32(..self.model.variables.len() as u32))
    }

    fn distinct_vars(&mut self, most: usize) -> Vec<VarId> {
        (0..self.random.usize(1..=most)).map(|_| self.var()).unique().collect()
    }

    fn view(&mut self) -> View {
        View { var: self.var(), scale: [1, 1, 1, -1, 2][self.random.usize(..5)], offset: self.random.i64(-1..=1) }
    }

    fn views(&mut self, count: usize) -> Vec<View> {
        (0..count).map(|_| self.view()).collect()
    }

    fn constant(&mut self, values: std::ops::Range<i64>) -> View {
        self.model.add_variable(Domain::single(self.random.i64(values)), Role::Derived).into()
    }

    fn lit(&mut self) -> Lit {
        let test = [Test::Eq, Test::Eq, Test::Ne, Test::Le, Test::Gt][self.random.usize(..5)];
        Lit { var: self.var(), test, value: self.random.i64(0..3) }
    }

    fn lits(&mut self, count: usize) -> Vec<Lit> {
        (0..count).map(|_| self.lit()).collect()
    }

    /// Adds a derived variable, in one of the ways that lowering or MiniZinc would.
    fn derive(&mut self) {
        let (x, y, lit) = (self.var(), self.var(), self.lit());
        let kind = self.random.u8(..4);
        let new =
            self.model.add_variable(if kind == 0 { Domain::boolean() } else { Domain::range(-3, 4) }, Role::Derived);
        let sum = |terms, constant| Constraint::Linear { terms, relation: Relation::Eq, constant, when: None };
        match kind {
            0 => {
                self.model.add(Constraint::Clause(vec![Lit::equals(new, 0), lit]));
                self.model.add(Constraint::Clause(vec![Lit::equals(new, 1), !lit]));
            }
            1 if x != y => self.model.add(sum(vec![(1, x), (-1, y), (-1, new)], 0)),
            2 => self.model.add(sum(vec![(self.random.i64(1..=2), new), (-1, x)], self.random.i64(-1..=1).into())),
            _ => {
                let pairs = self.model.domain(x).values().map(|value| (value, self.random.i64(0..3))).collect();
                self.model.add(Constraint::Lookup { input: x, output: new, pairs });
            }
        }
    }

    fn constraint(&mut self) -> Constraint {
        let size = self.random.usize(2..=4);
        match self.random.u8(..18) {
            0..=2 => {
                Constraint::AllDifferent { items: self.views(size), except: (self.random.u8(..5) == 0).then_some(0) }
            }
            3..=4 => Constraint::Clause(self.lits(size.min(3))),
            5..=6 => {
                let min = self.random.u32(0..=2);
                Constraint::Count { lits: self.lits(size), min, max: (min + self.random.u32(0..=1)).max(1) }
            }
            7..=9 => Constraint::Linear {
                terms: self
                    .distinct_vars(size)
                    .into_iter()
                    .map(|var| ([1, 1, -1, 2][self.random.usize(..4)], var))
                    .collect(),
                relation: [Relation::Le, Relation::Eq, Relation::Ne][self.random.usize(..3)],
                constant: self.random.i64(0..4).into(),
                when: self.random.bool().then(|| self.lit()),
            },
            10 => {
                let vars = self.distinct_vars(3);
                let rows =
                    (0..vars.len() * self.random.usize(..4usize.pow(vars.len() as u32))).map(|_| self.random.i64(0..4));
                Constraint::Table { rows: rows.collect(), vars }
            }
            11 => {
                let result = if self.random.bool() { self.constant(0..3) } else { self.view() };
                Constraint::Element { index: self.view(), items: self.views(size), result }
            }
            12 => {
                let counts = vec![self.constant(0..2), self.view()];
                Constraint::Cardinality { items: self.views(size), values: vec![1, 2], counts }
            }
            13 => {
                let transitions =
                    (0..9).map(|_| Some(self.random.u32(..8) % 3).filter(|_| self.random.u8(..8) > 0)).collect();
                let automaton = Arc::new(Automaton::new(vec![0, 1], transitions, vec![true, false, true]));
                Constraint::Automaton { items: self.views(size), automaton }
            }
            14 => Constraint::Lexicographic {
                left: self.views(size),
                right: self.views(size),
                strict: self.random.bool(),
            },
            15 => Constraint::Maximum { items: self.views(size), result: self.view() },
            16 => Constraint::NoOverlap {
                starts: self.views(size),
                lengths: (0..size).map(|_| self.constant(0..3)).collect(),
            },
            _ => Constraint::CountDistinct {
                items: self.views(size),
                count: self.constant(size as i64 - 1..size as i64 + 1),
            },
        }
    }
}

/// A few variables with holes, `aux` and derived ones among them, under constraints of many kinds.
pub fn mixed(random: &mut Rng) -> FlatModel {
    let mut builder = Builder { random, model: FlatModel::default() };
    for _ in 0..builder.random.usize(2..=6) {
        let role = if builder.random.u8(..8) == 0 { Role::Aux } else { Role::Decision };
        let domain =
            (-1..=builder.random.i64(1..=3)).filter(|&value| builder.random.u8(..8) > if value < 0 { 5 } else { 0 });
        let domain = domain.collect();
        builder.model.add_variable(domain, role);
    }
    (0..builder.random.usize(..3)).for_each(|_| builder.derive());
    for _ in 0..builder.random.usize(..4) {
        let constraint = builder.constraint();
        builder.model.add(constraint);
    }
    builder.model
}

/// An exact cover on booleans around a planted solution, with some items loosened and some conflicts added.
pub fn tiling(random: &mut Rng) -> FlatModel {
    let mut model = FlatModel::default();
    let (cells, options) = (random.usize(3..=8), random.usize(8..=20));
    let vars = decisions(&mut model, options, &Domain::boolean());
    let covered = |option: usize| match option < cells / 2 {
        true => vec![2 * option, 2 * option + 1],
        false => (0..random.usize(1..=3)).map(|_| random.usize(..cells)).collect(),
    };
    let covered = (0..options).map(covered).collect_vec();
    for cell in 0..cells {
        let members = vars.iter().copied().filter(|var| covered[var.index()].contains(&cell)).collect_vec();
        match random.u8(..16) {
            0 => model.add(true_count(members, 0, 1)),
            1 => model.add(true_count(members, 1, 2)),
            2 | 3 => {
                model.add(Constraint::Clause(members.iter().map(|&var| Lit::equals(var, 1)).collect()));
                model.add(true_count(members, 0, 1));
            }
            _ => model.add(true_count(members, 1, 1)),
        }
    }
    if random.u8(..4) == 0 {
        model.add(Constraint::Clause((0..2).map(|_| Lit::equals(vars[random.usize(..options)], 0)).collect()));
    }
    model
}

/// Pieces with gaps that fill a row, as in Langford's problem, or fall one short or over. With pieces of one place it
/// is a restricted permutation. The places differ in one constraint, in pairs, or by an inverse.
pub fn row(random: &mut Rng) -> FlatModel {
    let mut model = FlatModel::default();
    let longest = random.usize(1..=3);
    let pieces = random.usize(3..=7 - longest);
    let shape = |_| (0..random.usize(1..=longest)).map(|_| random.i64(0..5)).unique().collect_vec();
    let shapes = (0..pieces).map(shape).collect_vec();
    let places = shapes.iter().map(Vec::len).sum::<usize>() as i64 + [0, 0, 0, 0, 0, 1, -1][random.usize(..7)];
    let mut views = Vec::new();
    for shape in &shapes {
        let (low, high) = shape.iter().copied().minmax().into_option().unwrap();
        let domain = (-low..places - high).filter(|_| random.u8(..8) > 0).collect();
        let var = model.add_variable(domain, Role::Decision);
        views.extend(shape.iter().map(|&offset| shifted(var, offset)));
    }
    match random.u8(..6) {
        0 => views.iter().tuple_combinations().for_each(|(&a, &b)| model.add(different([a, b]))),
        1 if views.len() <= 4 => {
            let backward = decisions(&mut model, views.len(), &Domain::range(0, places));
            model.add(Constraint::Inverse { forward: views, backward: backward.into_iter().map(View::from).collect() });
        }
        _ => model.add(different(views)),
    }
    if random.u8(..6) == 0 {
        model.add(different([shifted(VarId(0), 1), VarId(1).into()]));
    }
    model
}

/// A model that is closed under one or two random maps of variables and values, and those maps. Sometimes a constraint
/// is left out, or a map is spoilt.
pub fn symmetric(random: &mut Rng) -> (FlatModel, Vec<ValueMap>) {
    let mut model = FlatModel::default();
    let is_permutation = random.bool();
    let count = random.usize(3..=6);
    let values = if is_permutation { count } else { random.usize(2..=3) };
    let vars = decisions(&mut model, count, &Domain::range(0, values as i64 - 1));
    let mut shuffled = |count: usize| {
        let mut images = (0..count).collect_vec();
        let moved = random.usize(..=count);
        random.shuffle(&mut images[..moved]);
        images
    };
    let maps = [(shuffled(count), shuffled(values)), (shuffled(count), shuffled(values))];
    let maps = &maps[..random.usize(1..=2)];
    let image = |(to_var, to_value): &(Vec<usize>, Vec<usize>), choice: &Choice| Choice {
        var: vars[to_var[choice.var.index()]],
        value: to_value[choice.value as usize] as i64,
    };
    let choices =
        vars.iter().cartesian_product(0..values as i64).map(|(&var, value)| Choice { var, value }).collect_vec();

    let mut forbidden = Vec::new();
    let mut reached = (0..random.usize(..3))
        .map(|_| (0..random.usize(1..=2)).map(|_| choices[random.usize(..choices.len())]).collect_vec())
        .collect_vec();
    while let Some(together) = reached.pop() {
        if !forbidden.contains(&together) {
            reached.extend(maps.iter().map(|map| together.iter().map(|choice| image(map, choice)).collect_vec()));
            forbidden.push(together);
        }
    }
    for together in forbidden.iter().skip(usize::from(random.u8(..8) == 0)) {
        model.add(Constraint::Clause(together.iter().map(|choice| !Lit::equals(choice.var, choice.value)).collect()));
    }
    if is_permutation {
        model.add(different(vars.iter().map(|&var| var.into())));
    }
    let declared = |map| ValueMap {
        name: "map".into(),
        moves: choices.iter().map(|choice| (*choice, image(map, choice))).collect(),
    };
    let mut maps = maps.iter().map(declared).collect_vec();
    if random.u8(..8) == 0 {
        maps[0].moves[0].1 = choices[random.usize(..choices.len())];
    }
    (model, maps)
}

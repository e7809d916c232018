//! Random problems in which a presolver's rewriting is right, or only looks right.
//!
//! Each family draws the shape that may be simplified about as often as a variant in which a small difference forbids it.

use std::ops::RangeInclusive;

use bezzel_model::flat::Sense;
use fastrand::Rng;
use itertools::Itertools;

use super::edits::random_hints;
use super::expressions::{Bool, Int, compare, expr, item};
use super::globals::{are_inverse, is_circuit};
use super::model::Model;

/// Makes the variables and the constraints of a problem.
pub type Family = fn(&mut Builder);

/// Makes a problem of a family, perhaps with an objective and hints over any of its variables.
pub fn generate(family: Family, seed: u64) -> Model {
    let mut builder = Builder { rng: Rng::with_seed(seed), model: Model::default(), variables: Vec::new() };
    family(&mut builder);
    if builder.model.objective.is_none() && builder.one_in(3) {
        if builder.one_in(3) {
            builder.scalar("free", -1..=1);
        }
        let (last, sum) = (builder.variables.last().unwrap().clone(), builder.some_sum());
        let objective = builder.pick([last, sum]);
        builder.optimise(objective);
    }
    if builder.one_in(3) {
        let later = &builder.variables[builder.rng.usize(..builder.variables.len())..];
        let hints = random_hints(&mut builder.rng, &format!("[{}]", later.iter().format(", ")));
        builder.model.other_sections += &format!("[search]\n{hints}");
    }
    builder.model
}

/// An array that counts from 1, and its place in an assignment.
#[derive(Clone, Copy)]
struct Array {
    name: &'static str,
    first: usize,
    len: usize,
}

impl Array {
    fn of(self, assignment: &[i64]) -> &[i64] {
        &assignment[self.first..self.first + self.len]
    }

    fn items(self) -> Vec<Int> {
        let item = |place| expr(format!("{}[{}]", self.name, place + 1), move |at| Some(self.of(at)[place]));
        (0..self.len).map(item).collect()
    }
}

fn constant(value: i64) -> Int {
    linear(Vec::new(), value)
}

fn linear(terms: Vec<(i64, Int)>, offset: i64) -> Int {
    let text = terms.iter().map(|(weight, term)| format!("{weight} * {term}")).chain([offset.to_string()]).join(" + ");
    expr(format!("({text})"), move |at| {
        terms.iter().try_fold(offset, |sum, (weight, term)| Some(sum + weight * term.at(at)?))
    })
}

fn relate(a: Int, operator: &'static str, b: Int) -> Bool {
    expr(format!("{a} {operator} {b}"), move |at| a.at(at).zip(b.at(at)).is_some_and(|(a, b)| compare(operator, a, b)))
}

/// `all_different` over the items, each moved by `slope` times its index.
fn all_different(array: Array, slope: i64) -> Bool {
    expr(format!("all_different(v + {slope} * i for i, v in enumerate({}))", array.name), move |at| {
        (1..).zip(array.of(at)).map(|(index, value)| value + slope * index).all_unique()
    })
}

pub struct Builder {
    rng: Rng,
    model: Model,
    /// In the order of an assignment.
    variables: Vec<Int>,
}

impl Builder {
    fn one_in(&mut self, times: u8) -> bool {
        self.rng.u8(..times) == 0
    }

    fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.rng.choice(choices).unwrap()
    }

    /// The values, or sometimes all but the first few, the last few, or one between.
    fn nearly(&mut self, values: RangeInclusive<i64>, once_in: u8) -> Vec<i64> {
        let mut values = values.collect_vec();
        let (len, place) = (values.len(), self.rng.usize(..values.len()));
        if len > 1 && self.one_in(once_in) {
            values.drain(self.pick([0..place / 2 + 1, len - place / 2 - 1..len, place..place + 1]));
        }
        values
    }

    fn array(&mut self, name: &'static str, domains: &[Vec<i64>], is_aux: bool) -> Array {
        let keys = format!("index = 'i in 1..{}', domain = '{domains:?}[i]'", domains.len());
        let array = Array { name, first: self.model.declare(name, &keys, domains, is_aux), len: domains.len() };
        self.variables.extend(array.items());
        array
    }

    /// An array that is mostly `aux`, and in about every other problem lacks some of the values.
    fn derived_array(&mut self, name: &'static str, len: usize, values: RangeInclusive<i64>) -> Array {
        let domains = (0..len).map(|_| self.nearly(values.clone(), 6)).collect_vec();
        let is_aux = !self.one_in(4);
        self.array(name, &domains, is_aux)
    }

    /// The same for a single variable.
    fn scalar(&mut self, name: &'static str, values: RangeInclusive<i64>) -> Int {
        let (domain, is_aux) = (self.nearly(values, 2), !self.one_in(4));
        let place = self.model.declare(name, &format!("domain = {domain:?}"), &[domain], is_aux);
        self.variables.push(expr(name.to_owned(), move |at| Some(at[place])));
        self.variables[place].clone()
    }

    /// The array `x`, with values from 1 to `most`.
    fn decisions(&mut self, len: usize, most: i64) -> Array {
        let domains = (0..len).map(|_| self.nearly(1..=most, 8)).collect_vec();
        self.array("x", &domains, false)
    }

    /// Gives an array one of the shapes that have a method of their own, or none.
    fn constrain(&mut self, array: Array) {
        for &slope in self.pick([&[][..], &[0], &[0], &[0, 1]]) {
            self.model.require(all_different(array, slope));
        }
    }

    /// Four constrained decisions with four values each.
    fn puzzle(&mut self) -> Array {
        let x = self.decisions(4, 4);
        self.constrain(x);
        x
    }

    fn some_sum(&mut self) -> Int {
        let count = self.rng.usize(2..=4);
        let terms = self.rng.choose_multiple(self.variables.clone(), count);
        linear(terms.into_iter().map(|term| (self.pick([1, 1, 1, -1, 2]), term)).collect(), 0)
    }

    /// Compares an expression with its value at a random assignment, so that it neither always holds nor never.
    fn bound(&mut self, value: Int) -> Bool {
        let sample = self.model.candidates().iter().map(|values| *self.rng.choice(values).unwrap()).collect_vec();
        let limit = constant(value.at(&sample).unwrap_or(0));
        relate(value, self.pick(["<=", "<=", ">=", ">=", "==", "!="]), limit)
    }

    fn add_side_constraint(&mut self) {
        let (a, b) = (self.some_sum(), self.some_sum());
        let constraint = match self.rng.u8(..5) {
            0 => expr(format!("{a} % 2 == 0"), move |at| a.at(at).unwrap() % 2 == 0),
            1 => {
                let (a, b) = (self.bound(a), self.bound(b));
                expr(format!("{a} or {b}"), move |at| a.at(at) || b.at(at))
            }
            _ => self.bound(a),
        };
        self.model.require(constraint);
    }

    /// Sometimes the last variable is more than a name, because another constraint reads it.
    fn perhaps_use_last(&mut self) {
        let last = self.variables.last().unwrap().clone();
        match self.rng.u8(..6) {
            0 => self.add_side_constraint(),
            1 => {
                let constraint = self.bound(last);
                self.model.require(constraint);
            }
            _ => {}
        }
    }

    fn optimise(&mut self, objective: Int) {
        self.model.objective = Some((self.pick([Sense::Minimize, Sense::Maximize]), objective));
    }

    fn show(&mut self, array: Array) {
        self.model.other_sections += &format!("[show]\nshown = '{}'\n", array.name);
    }
}

/// A variable names a function of others. Its domain may lack some of the results, and the function may be partial.
pub fn named_values(builder: &mut Builder) {
    let x = builder.puzzle();
    for name in ["t", "u"].into_iter().take(builder.rng.usize(1..=2)) {
        let [a, b] = [(); 2].map(|()| builder.rng.choice(&builder.variables).unwrap().clone());
        let value = match builder.rng.u8(..9) {
            0 => expr(format!("max({a}, {b})"), move |at| a.at(at).max(b.at(at))),
            1 => expr(format!("abs({a} - {b})"), move |at| Some((a.at(at)? - b.at(at)?).abs())),
            2 => expr(format!("{a} * {b}"), move |at| Some(a.at(at)? * b.at(at)?)),
            3 => expr(format!("x[{a} + 1]"), move |at| item(x.of(at), a.at(at)?)),
            4 => expr(format!("6 // abs({a} - 2)"), move |at| 6i64.checked_div((a.at(at)? - 2).abs())),
            _ => builder.some_sum(),
        };
        let assignments = builder.model.candidates().iter().cloned().multi_cartesian_product();
        let (low, high) = assignments.filter_map(|at| value.at(&at)).minmax().into_option().unwrap_or((0, 0));
        let named = builder.scalar(name, low..=high);
        builder.model.require(relate(named, "==", value));
        builder.perhaps_use_last();
    }
}

/// For given values of the others, a variable may have no value, one, or several.
pub fn loose_variables(builder: &mut Builder) {
    builder.puzzle();
    let (sum, t) = (builder.some_sum(), builder.scalar("t", -4..=9));
    let (left, operator) = match builder.rng.u8(..7) {
        0 => (expr("abs(t)".to_owned(), move |at| Some(t.at(at)?.abs())), "=="),
        1 => (expr("t // 2".to_owned(), move |at| Some(t.at(at)?.div_euclid(2))), "=="),
        2 => (linear(vec![(builder.pick([2, -2, 3]), t)], 0), "=="),
        3 => (linear(vec![(builder.pick([1, 2]), t), (builder.pick([1, -1, 2]), builder.scalar("u", 0..=2))], 0), "=="),
        4 => (expr("t * (x[1] - 2)".to_owned(), move |at| Some(t.at(at)? * (at[0] - 2))), "=="),
        _ => (t, builder.pick(["<=", ">=", "!="])),
    };
    builder.model.require(relate(left, operator, sum));
    builder.perhaps_use_last();
}

/// A chain of copies, each shifted or negated, that may close in a circle. The rules stand on any of them.
pub fn copies(builder: &mut Builder) {
    let mut chain = vec![builder.decisions(3, 4)];
    let (mut scale, mut offset) = (1, 0); // of the last copy, from `x`
    for name in ["y", "z", "w"].into_iter().take(builder.rng.usize(1..=3)) {
        let (sign, shift) = (builder.pick([1, 1, -1]), builder.pick([0, 0, 1, -2, 5]));
        (scale, offset) = (sign * scale, sign * offset + shift);
        let low = scale.min(4 * scale) + offset;
        let copy = builder.derived_array(name, 3, low..=low + 3);
        for (new, old) in copy.items().into_iter().zip(chain.last().unwrap().items()) {
            builder.model.require(relate(new, "==", linear(vec![(sign, old)], shift)));
        }
        chain.push(copy);
    }
    if builder.one_in(2) {
        // The circle closes on the same variable or on the next, and rightly, with a gap, or mirrored.
        let (scale, offset) = builder.pick([(scale, offset), (scale, offset + 1), (-scale, offset + 5 * scale)]);
        let (first, last) = (chain[0].items().remove(builder.rng.usize(..2)), chain.last().unwrap().items().remove(0));
        builder.model.require(relate(last, "==", linear(vec![(scale, first)], offset)));
    }
    let bearer = builder.rng.choice(chain).unwrap();
    builder.constrain(bearer);
    builder.perhaps_use_last();
}

/// The number of bins in use, counted over all of them or only some, and with one perhaps counted twice.
pub fn values_in_use(builder: &mut Builder) {
    let x = builder.decisions(5, 4);
    let weights = [(); 5].map(|()| builder.rng.i64(1..=5));
    let (capacity, step) = (builder.rng.i64(5..=9), builder.pick([0, 0, 1]));
    for bin in builder.nearly(1..=4, 5) {
        let load = expr(format!("sum(w for w, v in zip({weights:?}, x) if v == {bin})"), move |at| {
            Some(weights.iter().zip(x.of(at)).filter(|pair| *pair.1 == bin).map(|pair| pair.0).sum())
        });
        builder.model.require(relate(load, "<=", constant(capacity + step * bin)));
    }
    let (mut bins, items) = (builder.nearly(1..=4, 3), builder.pick([5, 5, 5, 4]));
    bins.extend(builder.pick([None, None, None, Some(2), Some(5)]));
    let used = expr(format!("count(any(v == bin for v in x[..{items}]) for bin in {bins:?})"), move |at| {
        Some(bins.iter().filter(|bin| x.of(at)[..items].contains(bin)).count() as i64)
    });
    let used = if builder.one_in(3) {
        let named = builder.scalar("used", 0..=5);
        builder.model.require(relate(named.clone(), "==", used));
        named
    } else {
        used
    };
    if builder.one_in(3) {
        let constraint = builder.bound(used);
        builder.model.require(constraint);
    } else {
        builder.optimise(used);
    }
}

/// An `inverse` whose other side is shown. That side may lack values, be too short, or be read by a constraint.
pub fn shown_inverses(builder: &mut Builder) {
    let (len, beyond) = (builder.rng.usize(3..=4), builder.pick([0, 0, 1]));
    let x = builder.decisions(len, len as i64 + beyond);
    builder.constrain(x);
    let other_len = len - usize::from(builder.one_in(12));
    let back = builder.derived_array("back", other_len, 1..=len as i64);
    let text = builder.pick(["inverse(x, back)", "inverse(back, x)"]);
    builder.model.require(expr(text.to_owned(), move |at| are_inverse(x.of(at), back.of(at))));
    builder.perhaps_use_last();
    builder.show(back);
}

/// Numbers along a circuit. They may lack values, start anywhere, wrap too early, or follow a mere permutation.
pub fn numbered_circuits(builder: &mut Builder) {
    let len = builder.pick([3, 4, 4, 5]);
    let x = builder.decisions(len, len as i64);
    let circuit = expr("circuit(x)".to_owned(), move |at| is_circuit(x.of(at), 1));
    let tour = if builder.one_in(5) { all_different(x, 0) } else { circuit };
    builder.model.require(tour);
    let period = len as i64 - builder.pick([0, 0, 0, 0, 0, 1, 2]);
    let step = builder.derived_array("step", len, 1..=period);
    if !builder.one_in(4) {
        let (place, number) = (builder.pick([0, 0, 1]), builder.pick([1, 1, 1, 2]));
        builder.model.require(relate(step.items().remove(place), "==", constant(number)));
    }
    let wraps = builder.one_in(2);
    for node in builder.nearly(1..=len as i64, 5) {
        let text = match wraps {
            true => format!("step[x[{node}]] == step[{node}] % {period} + 1"),
            false => format!("x[{node}] == 1 or step[x[{node}]] == step[{node}] + 1"),
        };
        builder.model.require(expr(text, move |at| {
            let (next, here) = (x.of(at)[node as usize - 1], step.of(at)[node as usize - 1]);
            let there = step.of(at)[next as usize - 1];
            if wraps { there == here % period + 1 } else { next == 1 || there == here + 1 }
        }));
    }
    builder.perhaps_use_last();
    builder.show(step);
}

/// A cover, by booleans or by a permutation, with one or two constraints that are no part of it.
pub fn covers_with_side_constraints(builder: &mut Builder) {
    if builder.one_in(2) {
        let x = builder.decisions(5, 5);
        for &slope in builder.pick([&[0][..], &[0, 1], &[0, 1, -1]]) {
            builder.model.require(all_different(x, slope));
        }
    } else {
        const OPTIONS: usize = 10;
        builder.model.declare(
            "x",
            &format!("index = '1..{OPTIONS}', domain = 'bool'"),
            &vec![vec![0, 1]; OPTIONS],
            false,
        );
        builder.variables = Array { name: "x", first: 0, len: OPTIONS }.items();
        for _ in 0..builder.rng.u8(3..=5) {
            let size = builder.rng.usize(3..=5);
            let options = builder.rng.choose_multiple(builder.variables.clone(), size);
            let taken = expr(format!("count([{}])", options.iter().format(", ")), move |at| {
                options.iter().map(|option| option.at(at)).sum()
            });
            let operator = builder.pick(["==", "==", "==", "<="]);
            builder.model.require(relate(taken, operator, constant(1)));
        }
    }
    for _ in 0..builder.rng.u8(1..=2) {
        builder.add_side_constraint();
    }
}

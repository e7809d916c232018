//! Random expressions, each as source text and as a closure that gives its meaning by the language reference.
//!
//! The closures share no code with the product, so they also check the parser, the grounder and the evaluator.

use std::rc::Rc;

use fastrand::Rng;
use itertools::Itertools;

/// Text, and its value under an assignment. An integer or a list is `None` where it is undefined.
#[derive(Clone)]
pub struct Expr<T> {
    pub text: String,
    pub value: Meaning<T>,
}

type Meaning<T> = Rc<dyn Fn(&[i64]) -> T>;

pub type Int = Expr<Option<i64>>;
pub type Bool = Expr<bool>;
/// The items, each defined or not.
pub type List = Expr<Vec<Option<i64>>>;

pub fn expr<T>(text: String, value: impl Fn(&[i64]) -> T + 'static) -> Expr<T> {
    Expr { text, value: Rc::new(value) }
}

impl<T> Expr<T> {
    pub fn at(&self, assignment: &[i64]) -> T {
        (self.value)(assignment)
    }
}

impl List {
    pub fn whole(&self, assignment: &[i64]) -> Option<Vec<i64>> {
        self.at(assignment).into_iter().collect()
    }
}

impl<T> std::fmt::Display for Expr<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

/// An assignment holds the array `x`, then the integer `y`, the boolean `b` and the string `s`.
pub struct Generator {
    pub rng: Rng,
    /// The first index of `x`, and its length.
    pub start: i64,
    pub len: usize,
}

pub const COLOURS: [&str; 3] = ["red", "green", "blue"];

/// The functions that [`Generator`] calls.
pub const DEFINES: &str = "\"either(p, q)\" = \"p == 1 or q == 1\"\n\"second(p, q)\" = \"q + 0\"\n";

pub fn item<T: Copy>(items: &[T], place: i64) -> Option<T> {
    items.get(usize::try_from(place).ok()?).copied()
}

fn floor_divide(a: i64, b: i64) -> Option<i64> {
    (b != 0).then(|| if b > 0 { a.div_euclid(b) } else { (-a).div_euclid(-b) })
}

pub fn compare<T: Ord>(operator: &str, a: T, b: T) -> bool {
    match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        _ => a >= b,
    }
}

impl Generator {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn constants(&mut self, len: usize, range: std::ops::RangeInclusive<i64>) -> Vec<i64> {
        (0..len).map(|_| self.rng.i64(range.clone())).collect()
    }

    fn operator(&mut self) -> &'static str {
        self.pick(&["==", "==", "!=", "!=", "<", "<=", ">", ">="])
    }

    pub fn variable(&mut self) -> Int {
        let place = self.rng.usize(..=self.len);
        let text = if place == self.len { "y".to_owned() } else { format!("x[{}]", self.start + place as i64) };
        expr(text, move |at| Some(at[place]))
    }

    pub fn int(&mut self, depth: u32) -> Int {
        if depth == 0 {
            let constant = self.rng.i64(-2..=4);
            return if self.rng.u8(..4) == 0 {
                expr(format!("({constant})"), move |_| Some(constant))
            } else {
                self.variable()
            };
        }
        let inner = self.rng.u32(..depth);
        let (a, b, (start, len)) = (self.int(depth - 1), self.int(inner), (self.start, self.len));
        let size = self.rng.usize(1..=3);
        match self.rng.u8(..24) {
            0 | 1 => expr(format!("({a} + {b})"), move |at| Some(a.at(at)? + b.at(at)?)),
            2 | 3 => expr(format!("({a} - {b})"), move |at| Some(a.at(at)? - b.at(at)?)),
            4 => expr(format!("({a} * {b})"), move |at| Some(a.at(at)? * b.at(at)?)),
            5 => expr(format!("({a} // {b})"), move |at| floor_divide(a.at(at)?, b.at(at)?)),
            6 => expr(format!("({a} % {b})"), move |at| {
                let (a, b) = (a.at(at)?, b.at(at)?);
                Some(a - b * floor_divide(a, b)?)
            }),
            7 => {
                let (scale, offset) = (self.rng.i64(-3..=3), self.rng.i64(-3..=3));
                expr(format!("({scale} * -{a} + {offset})"), move |at| Some(offset - scale * a.at(at)?))
            }
            8 => {
                let (base, times) = (self.int(0), self.rng.u32(..4));
                expr(format!("({base} ** {times})"), move |at| Some(base.at(at)?.pow(times)))
            }
            9 => expr(format!("abs({a} - {b})"), move |at| Some((a.at(at)? - b.at(at)?).abs())),
            10 => expr(format!("min({a}, {b})"), move |at| Some(a.at(at)?.min(b.at(at)?))),
            11 => {
                let (list, name) =
                    (self.list(size, inner), self.pick(&["min", "max", "sum", "product", "count_distinct"]));
                expr(format!("{name}({list})"), move |at| {
                    let items = list.whole(at)?.into_iter();
                    match name {
                        "min" => items.min(),
                        "max" => items.max(),
                        "sum" => Some(items.sum()),
                        "product" => Some(items.product()),
                        _ => Some(items.unique().count() as i64),
                    }
                })
            }
            12 => expr(format!("x[{a}]"), move |at| item(&at[..len], a.at(at)? - start)),
            13 => {
                let list = self.list(size + 1, inner);
                expr(format!("{list}[{a}]"), move |at| item(&list.at(at), a.at(at)? - 1)?)
            }
            14 => {
                let rows = [self.constants(3, -2..=4), self.constants(3, -2..=4)];
                let text = if self.rng.bool() { format!("{rows:?}[{a}, {b}]") } else { format!("{rows:?}[{a}][{b}]") };
                expr(text, move |at| item(item(&[&rows[0], &rows[1]], a.at(at)? - 1)?, b.at(at)? - 1))
            }
            15 => {
                let condition = self.bool(inner);
                expr(
                    format!("({a} if {condition} else {b})"),
                    move |at| if condition.at(at) { a.at(at) } else { b.at(at) },
                )
            }
            16 => {
                let truth = self.bool(depth - 1);
                expr(format!("({truth} + 0)"), move |at| Some(truth.at(at).into()))
            }
            17 => {
                let truths = (0..=size).map(|_| self.bool(inner)).collect_vec();
                expr(format!("count([{}])", truths.iter().format(", ")), move |at| {
                    Some(truths.iter().filter(|truth| truth.at(at)).count() as i64)
                })
            }
            18 => {
                let list = self.list(size + 1, inner);
                expr(format!("count({list}, {b})"), move |at| {
                    let wanted = b.at(at)?;
                    Some(list.whole(at)?.into_iter().filter(|&item| item == wanted).count() as i64)
                })
            }
            19 => {
                let (list, operator) = (self.list(size, inner), self.operator());
                expr(format!("sum(v * i for i, v in enumerate(1..{size}) if {list}[i] {operator} {b})"), move |at| {
                    let holds = |item: Option<i64>| item.zip(b.at(at)).is_some_and(|(a, b)| compare(operator, a, b));
                    Some((1..).zip(list.at(at)).filter(|pair| holds(pair.1)).map(|(i, _)| i * i).sum())
                })
            }
            20 => {
                let (list, filter) = (self.list(size, inner), self.bool(inner));
                expr(format!("sum(v for v in {list} if {filter})"), move |at| {
                    if filter.at(at) { Some(list.whole(at)?.into_iter().sum()) } else { Some(0) }
                })
            }
            21 => expr(format!("index_of(x, {b})"), move |at| {
                let wanted = b.at(at)?;
                Some(at[..len].iter().position(|&item| item == wanted)? as i64 + start)
            }),
            22 => expr("price[s]".to_owned(), move |at| item(&[2, -1], at[len + 2])),
            _ => expr(format!("second({a}, {b})"), move |at| b.at(at)),
        }
    }

    /// A list of `size` integers that counts from 1.
    pub fn list(&mut self, size: usize, depth: u32) -> List {
        if size <= self.len && self.rng.u8(..3) == 0 {
            let first = self.rng.usize(..=self.len - size);
            let (low, high) = (self.start + first as i64, self.start + (first + size) as i64 - 1);
            return expr(format!("x[{low}..{high}]"), move |at| {
                at[first..first + size].iter().copied().map(Some).collect()
            });
        }
        let mut item = || {
            let depth = self.rng.u32(..=depth);
            self.int(depth)
        };
        let items = (0..size).map(|_| item()).collect_vec();
        expr(format!("[{}]", items.iter().format(", ")), move |at| items.iter().map(|item| item.at(at)).collect())
    }

    pub fn bool(&mut self, depth: u32) -> Bool {
        let (len, inner) = (self.len, self.rng.u32(..=depth));
        let (a, b, operator) = (self.int(depth), self.int(inner), self.operator());
        let holds = |operator, a: Option<i64>, b: Option<i64>| a.zip(b).is_some_and(|(a, b)| compare(operator, a, b));
        let negated = self.rng.u8(..3) == 0;
        let keyword = if negated { "not in" } else { "in" };
        match self.rng.u8(..if depth == 0 { 10 } else { 28 }) {
            0 => expr("b".to_owned(), move |at| at[len + 1] == 1),
            1 => {
                let colour = self.rng.usize(..COLOURS.len());
                expr(format!("(s {keyword} ['{}'])", COLOURS[colour]), move |at| {
                    (at[len + 2] == colour as i64) != negated
                })
            }
            2 => {
                let (low, high) = (self.rng.i64(-2..=2), self.rng.i64(-1..=4));
                expr(format!("({a} {keyword} {low}..{high})"), move |at| {
                    a.at(at).is_some_and(|a| (low..=high).contains(&a) != negated)
                })
            }
            3 => {
                let set = self.constants(3, -2..=5);
                expr(format!("({a} {keyword} {set:?})"), move |at| {
                    a.at(at).is_some_and(|a| set.contains(&a) != negated)
                })
            }
            4..=10 => expr(format!("({a} {operator} {b})"), move |at| holds(operator, a.at(at), b.at(at))),
            11 => {
                let (c, second) = (self.int(0), self.pick(&["<", "<=", "=="]));
                expr(format!("({a} {operator} {b} {second} {c})"), move |at| {
                    holds(operator, a.at(at), b.at(at)) && holds(second, b.at(at), c.at(at))
                })
            }
            12 => {
                let list = self.list(2, depth - 1);
                expr(format!("({b} {keyword} {list})"), move |at| {
                    b.at(at).zip(list.whole(at)).is_some_and(|(b, items)| items.contains(&b) != negated)
                })
            }
            13 => {
                let size = self.rng.usize(..=3);
                let (left, right) = (self.list(size, depth - 1), self.list(size, 0));
                expr(format!("({left} {operator} {right})"), move |at| {
                    left.whole(at).zip(right.whole(at)).is_some_and(|(left, right)| compare(operator, left, right))
                })
            }
            14 => {
                let size = self.rng.usize(1..=3);
                let (list, rows) =
                    (self.list(size, depth - 1), (0..self.rng.u8(..9)).map(|_| self.constants(size, -1..=3)));
                let rows = rows.collect_vec();
                expr(format!("({list} {keyword} {rows:?})"), move |at| {
                    list.whole(at).is_some_and(|row| rows.contains(&row) != negated)
                })
            }
            15 => {
                let truth = self.bool(depth - 1);
                expr(format!("(not {truth})"), move |at| !truth.at(at))
            }
            16..=20 => self.connective(depth - 1),
            21 => {
                let truths = [self.bool(depth - 1), self.bool(0)];
                expr(format!("[{}, {}][{b}]", truths[0], truths[1]), move |at| {
                    b.at(at).and_then(|b| item(&[&truths[0], &truths[1]], b - 1)).is_some_and(|truth| truth.at(at))
                })
            }
            22 => {
                let (list, name, bound) = (self.list(3, depth - 1), self.pick(&["all", "any"]), self.rng.i64(0..3));
                expr(format!("{name}(v {operator} {b} for v in {list} if v > {bound})"), move |at| {
                    let mut kept = list.at(at).into_iter().filter(|&item| holds(">", item, Some(bound)));
                    let test = |item| holds(operator, item, b.at(at));
                    if name == "all" { kept.all(test) } else { kept.any(test) }
                })
            }
            23 => expr(format!("either({a}, {b})"), move |at| a.at(at) == Some(1) || b.at(at) == Some(1)),
            _ => self.global(depth - 1),
        }
    }

    fn connective(&mut self, depth: u32) -> Bool {
        let operands = (0..self.rng.u8(2..=3)).map(|_| self.bool(depth)).collect_vec();
        let word = self.pick(&["and", "or", "or", "xor", "->", "<->"]);
        expr(format!("({})", operands.iter().format(&format!(" {word} "))), move |at| {
            let truths = operands.iter().map(|operand| operand.at(at));
            let result = match word {
                "and" => truths.reduce(|a, b| a && b),
                "or" => truths.reduce(|a, b| a || b),
                "xor" => truths.reduce(|a, b| a != b),
                "<->" => truths.reduce(|a, b| a == b),
                _ => truths.rev().reduce(|consequence, premise| !premise || consequence),
            };
            result.unwrap()
        })
    }
}

//! Random problems over a few variables, with any mixture of expressions and globals.

use bezzel_model::flat::Sense;
use fastrand::Rng;
use itertools::Itertools;

use super::expressions::{Bool, COLOURS, DEFINES, Generator, expr};
use super::model::Model;

/// All-different over shifted variables and conditions on pairs: the shape that the specialised methods accept.
fn pairwise_constraint(generator: &mut Generator) -> Bool {
    if generator.rng.bool() {
        let (a, b, gap) = (generator.variable(), generator.variable(), generator.rng.i64(0..3));
        return expr(format!("abs({a} - {b}) != {gap}"), move |at| {
            (a.at(at).unwrap() - b.at(at).unwrap()).abs() != gap
        });
    }
    let (shifts, modulus) = (generator.constants(generator.len, 0..=1), generator.pick(&[4, 100]));
    expr(format!("all_different((v + d) % {modulus} for v, d in zip(x, {shifts:?}))"), move |at| {
        shifts.iter().zip(at).map(|(shift, value)| (value + shift).rem_euclid(modulus)).all_unique()
    })
}

pub fn generate(seed: u64) -> Model {
    let mut rng = Rng::with_seed(seed);
    let (start, len) = (rng.i64(-1..=1), rng.usize(2..=4));
    let mut generator = Generator { rng, start, len };
    let domain = |generator: &mut Generator| match generator.rng.u8(..8) {
        0 => vec![0, 1],
        1..=3 => (start..start + len as i64).collect(),
        _ => generator.constants(if len == 4 { 3 } else { 5 }, -3..=4).into_iter().sorted().dedup().collect(),
    };
    let mut candidates = (0..=len).map(|_| domain(&mut generator)).collect_vec();
    let is_pairwise = generator.rng.u8(..6) == 0;
    let aux = [0, 1, 2].map(|_| !is_pairwise && generator.rng.u8(..4) == 0);

    let mut constraints = Vec::new();
    let mut y_domain = format!("{:?}", candidates[len]);
    if !is_pairwise && generator.rng.u8(..8) == 0 {
        // A wide domain, which only a constraint on two variables confines.
        y_domain = format!("\"-{0}..{0}\"", generator.pick(&[70, 100_000, 1_000_000_000]));
        candidates[len] = (-4..=5).collect();
        constraints.push(expr(format!("y - x[{start}] in -1..1"), move |at| (at[len] - at[0]).abs() <= 1));
    }
    for _ in 0..generator.rng.u8(1..=3) {
        let depth = generator.rng.u32(..3);
        constraints.push(match generator.rng.u8(..4) {
            _ if is_pairwise => pairwise_constraint(&mut generator),
            0 => generator.global(depth.min(1)),
            _ => generator.bool(depth + 1),
        });
    }
    let objective =
        (generator.rng.u8(..4) == 0).then(|| (generator.pick(&[Sense::Minimize, Sense::Maximize]), generator.int(2)));

    let mut model = Model::default();
    model.other_sections = format!("[params]\nprice = {{ red = 2, green = -1 }}\n[define]\n{DEFINES}");
    model.objective = objective;
    let (domains, last) = (&candidates[..len], start + len as i64 - 1);
    let keys = format!("index = 'i in {start}..{last}', domain = '{domains:?}[i + {}]'", 1 - start);
    model.declare("x", &keys, domains, false);
    model.declare("y", &format!("domain = {y_domain}"), &candidates[len..], aux[0]);
    model.declare("b", "domain = 'bool'", &[vec![0, 1]], aux[1]);
    model.declare("s", &format!("domain = {COLOURS:?}"), &[vec![0, 1, 2]], aux[2]);
    constraints.into_iter().for_each(|constraint| model.require(constraint));
    model
}

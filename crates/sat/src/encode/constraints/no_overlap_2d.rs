//! `no_overlap_2d(xs, ys, widths, heights)`: of each two rectangles, one lies before the other on some axis.

use bezzel_model::flat::Relation;
use itertools::{Itertools, iproduct};

use crate::encode::{Encoder, Halt, Term};

/// An axis is the rectangles' starts and sizes along it.
pub(super) fn encode(encoder: &mut Encoder, axes: [(&[Term], &[Term]); 2]) -> Result<(), Halt> {
    axes.iter().for_each(|(_, sizes)| encoder.none_negative(sizes));
    if is_overfull(encoder, axes) {
        encoder.builder.add([]);
        return Ok(());
    }
    for (a, b) in (0..axes[0].0.len()).tuple_combinations() {
        let apart: Vec<_> = iproduct!(axes, [(a, b), (b, a)])
            .map(|((starts, sizes), (first, second))| {
                encoder.witness(&[starts[first], sizes[first], -starts[second]], Relation::Le, 0)
            })
            .try_collect()?;
        encoder.builder.add(apart);
    }
    Ok(())
}

/// Whether the rectangles, at their smallest, cover more than the box that they can reach.
fn is_overfull(encoder: &Encoder, axes: [(&[Term], &[Term]); 2]) -> bool {
    let least = |size: Term| encoder.bounds(size).0.max(0);
    let [width, height] = axes.map(|(starts, sizes)| {
        let ends = starts
            .iter()
            .zip(sizes)
            .flat_map(|(&start, &size)| [encoder.bounds(start).0, encoder.bounds(start).1 + least(size)]);
        ends.minmax().into_option().map_or(0, |(low, high)| high - low)
    });
    let areas = axes[0].1.iter().zip(axes[1].1).map(|(&width, &height)| least(width) * least(height));
    areas.fold(0, i128::saturating_add) > width.saturating_mul(height)
}

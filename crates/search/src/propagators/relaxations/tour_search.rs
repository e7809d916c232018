//! A good circuit by local search, which knows only the costs of the arcs. It is advice, and proves nothing.
//!
//! Moves reverse a stretch (2-opt) or shift a short one (Or 1976); a random exchange of two stretches then kicks the
//! best circuit out of its local optimum (Martin, Otto and Felten 1991).

use fastrand::Rng;

use super::tour::MISSING;
use crate::core::store::Store;
use crate::tuning;

/// The most work for the whole search.
const BUDGET: usize = tuning::MOST_STEPS;

/// The places of a circuit from place 0, with place 0 again at the end.
struct Search<'a> {
    arcs: &'a [i64],
    order: Vec<usize>,
    work: usize,
}

impl Search<'_> {
    /// The cost from one position of the order to another.
    #[inline]
    fn cost(&self, from: usize, to: usize) -> i64 {
        self.arcs[self.order[from] * (self.order.len() - 1) + self.order[to]]
    }

    fn total(&self) -> i64 {
        (1..self.order.len()).map(|to| self.cost(to - 1, to)).sum()
    }

    /// Makes one improving move of a stretch that begins at `first`, if there is one.
    fn improve(&mut self, first: usize) -> bool {
        let end = self.order.len() - 1;
        self.work += 4 * end;
        let mut turned = 0;
        for last in first + 1..end {
            turned += self.cost(last, last - 1) - self.cost(last - 1, last);
            let old = self.cost(first - 1, first) + self.cost(last, last + 1);
            if turned + self.cost(first - 1, last) + self.cost(first, last + 1) < old {
                self.order[first..=last].reverse();
                return true;
            }
        }
        for last in first..end.min(first + 3) {
            let saved = self.cost(first - 1, first) + self.cost(last, last + 1) - self.cost(first - 1, last + 1);
            let gains =
                |&gap: &usize| self.cost(gap, first) + self.cost(last, gap + 1) - self.cost(gap, gap + 1) < saved;
            if let Some(gap) = (0..first - 1).chain(last + 1..end).find(gains) {
                if gap < first {
                    self.order[gap + 1..=last].rotate_right(last + 1 - first);
                } else {
                    self.order[first..=gap].rotate_left(last + 1 - first);
                }
                return true;
            }
        }
        false
    }

    fn descend(&mut self) {
        let (count, mut first, mut idle) = (self.order.len() - 1, 1, 0);
        while idle < count && self.work < BUDGET {
            if self.improve(first) {
                idle = 0;
            } else {
                (first, idle) = (first % (count - 1) + 1, idle + 1);
            }
        }
    }
}

/// Each place's successor in a cheap circuit, and its cost, which is beyond `MISSING / 2` if it uses a missing arc.
pub(crate) fn good_tour(arcs: &[i64], count: usize, store: &mut Store) -> (Vec<usize>, i64) {
    let mut search = Search { arcs, order: (0..count).chain([0]).collect(), work: 0 };
    for place in 1..count {
        let nearest = (place..count).min_by_key(|&other| search.cost(place - 1, other)).unwrap_or(place);
        search.order.swap(place, nearest);
    }
    let (mut best, mut best_cost) = (search.order.clone(), search.total());
    let mut random = Rng::with_seed(0);
    for _ in 0..tuning::KICKS_PER_PLACE * count {
        search.descend();
        if search.total() <= best_cost {
            (best, best_cost) = (search.order.clone(), search.total());
        }
        search.order.clone_from(&best);
        let mut cuts = [0; 3].map(|_| random.usize(1..=count));
        cuts.sort_unstable();
        search.order[cuts[0]..cuts[2]].rotate_left(cuts[1] - cuts[0]);
    }
    store.spend(search.work);
    let mut successors = vec![0; count];
    best.windows(2).for_each(|arc| successors[arc[0]] = arc[1]);
    (successors, best_cost.min(MISSING))
}

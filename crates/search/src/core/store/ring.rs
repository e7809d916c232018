//! A queue that is pushed to without branching, since whether something is queued already is hard to predict.

/// A first-in, first-out queue of numbers, with a fixed capacity.
#[derive(Clone)]
pub(crate) struct Ring {
    /// A power of two of them, at least one of which is free.
    places: Box<[u32]>,
    head: usize,
    tail: usize,
}

impl Default for Ring {
    fn default() -> Self {
        Self::new(0)
    }
}

impl Ring {
    pub fn new(capacity: usize) -> Self {
        Self { places: vec![0; (capacity + 1).next_power_of_two()].into(), head: 0, tail: 0 }
    }

    #[inline(always)]
    pub fn push_if(&mut self, item: u32, condition: bool) {
        self.places[self.tail & (self.places.len() - 1)] = item;
        self.tail = self.tail.wrapping_add(condition.into());
    }

    pub fn sort(&mut self, ascending: bool) {
        let mut items: Vec<u32> = std::iter::from_fn(|| self.pop()).collect();
        items.sort_unstable_by_key(|&item| if ascending { item } else { !item });
        items.into_iter().for_each(|item| self.push_if(item, true));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        if self.head == self.tail {
            return None;
        }
        let item = self.places[self.head & (self.places.len() - 1)];
        self.head = self.head.wrapping_add(1);
        Some(item)
    }
}

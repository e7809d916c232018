//! Splits what is left of a formula into components, which share no variable and so are counted apart.
//!
//! A component is its set of open variables and unmet clauses. That set says exactly what is left of each clause, so it
//! is also the key in the cache.

use super::sets::Mask;
use super::state::State;

/// A stack of components.
pub(super) struct Components {
    masks: Vec<Mask>,
    /// Where each starts, and where the next will.
    starts: Vec<usize>,
    /// The variables that the last split found in no clause.
    pub free: Vec<usize>,
    /// Dense sets that are empty between splits: the nodes in no component yet, and those of the growing one.
    unseen: Vec<u64>,
    found: Vec<u64>,
    found_words: Vec<usize>,
    waiting: Vec<Mask>,
}

impl Components {
    /// A stack that holds `whole`.
    pub fn new(whole: Vec<Mask>, words: usize) -> Self {
        let (starts, unseen, found) = (vec![0, whole.len()], vec![0; words], vec![0; words]);
        Self { masks: whole, starts, free: Vec::new(), unseen, found, found_words: Vec::new(), waiting: Vec::new() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.masks[..])
    }

    #[inline]
    pub fn get(&self, place: usize) -> &[Mask] {
        &self.masks[self.starts[place]..self.starts[place + 1]]
    }

    pub fn truncate(&mut self, length: usize) {
        self.starts.truncate(length + 1);
        self.masks.truncate(self.starts[length]);
    }

    /// Pushes what the state leaves of the component at `parent` in one piece, which may hold free variables.
    pub fn shrink(&mut self, parent: usize, state: &mut State<'_>) {
        self.free.clear();
        let start = self.masks.len();
        for place in self.starts[parent]..self.starts[parent + 1] {
            state.work += 2;
            self.masks.extend(Some(state.open(self.masks[place])).filter(|left| left.bits != 0));
        }
        if self.masks.len() > start {
            self.starts.push(self.masks.len());
        }
    }

    /// Pushes the components that the state leaves of the one at `parent`.
    pub fn split(&mut self, parent: usize, state: &mut State<'_>) {
        self.free.clear();
        let places = self.starts[parent]..self.starts[parent + 1];
        let mut unseen_words = 0;
        for &mask in &self.masks[places.clone()] {
            self.unseen[mask.word] = state.open(mask).bits;
            unseen_words += usize::from(self.unseen[mask.word] != 0);
        }
        state.work += 4 * places.len() as u64;
        for place in places {
            while let Some(seed) = self.masks[place].within(&self.unseen).members().next() {
                self.reach(Mask::of(seed), &mut unseen_words);
                // In a dense formula a few nodes reach all others, whose links then need no reading.
                while let Some(reached) = self.waiting.pop().filter(|_| unseen_words > 0) {
                    for node in reached.members() {
                        let links = &state.formula.links[node];
                        state.work += 2 + links.len() as u64;
                        links.iter().for_each(|&linked| self.reach(linked, &mut unseen_words));
                        if unseen_words == 0 {
                            break;
                        }
                    }
                }
                self.waiting.clear();
                self.push_found(seed);
            }
        }
    }

    #[inline]
    fn reach(&mut self, nodes: Mask, unseen_words: &mut usize) {
        let fresh @ Mask { word, bits } = nodes.within(&self.unseen);
        if bits != 0 {
            self.unseen[word] &= !bits;
            *unseen_words -= usize::from(self.unseen[word] == 0);
            if self.found[word] == 0 {
                self.found_words.push(word);
            }
            self.found[word] |= bits;
            self.waiting.push(fresh);
        }
    }

    fn push_found(&mut self, seed: usize) {
        self.found_words.sort_unstable();
        let masks = self.found_words.drain(..).map(|word| Mask { word, bits: std::mem::take(&mut self.found[word]) });
        self.masks.extend(masks);
        if self.masks[self.starts[self.len()]..] == [Mask::of(seed)] {
            self.masks.pop();
            self.free.push(seed);
        } else {
            self.starts.push(self.masks.len());
        }
    }
}

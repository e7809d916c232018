//! Exact cover with conflicts: the one structure that the kernel, parity, symmetry, memo and signs work on.
//!
//! A solution is a set of *options* that holds exactly one of each *item*, at most one of each *clique*, and no two
//! *rivals*. Items and cliques together are *groups*. Every option is in some item.

pub(crate) mod export;
pub(crate) mod kernel;
pub(crate) mod parity;
pub(crate) mod structure;
pub(crate) mod symmetry;

use crate::support::lists::{GONE, Lists};

#[derive(Clone, Debug, Hash)]
pub(crate) struct Cover {
    items: u32,
    /// The options of each item, and then those of each clique.
    groups: Lists,
    /// The groups of each option, ascending, so that its items come first.
    groups_of: Lists,
    /// How many of each option's groups are items.
    item_counts: Vec<u32>,
    rivals: Lists,
}

impl Cover {
    /// The first `items` of `groups` are the items. No group holds an option twice.
    pub fn new(options: usize, items: usize, groups: Lists, mut rivals: Vec<(u32, u32)>) -> Self {
        let items = items as u32;
        let groups_of = groups.transposed(options);
        let item_counts =
            groups_of.iter().map(|all| all.iter().filter(|&&group| group < items).count() as u32).collect();
        rivals.iter_mut().for_each(|pair| *pair = (pair.0.min(pair.1), pair.0.max(pair.1)));
        rivals.sort_unstable();
        rivals.dedup();
        let rivals = Lists::from_pairs(options, rivals.iter().flat_map(|&(a, b)| [(a, b), (b, a)]));
        Self { items, groups, groups_of, item_counts, rivals }
    }

    /// The cover on new options, given each old one's new number or [`GONE`]. Options that get one number must not
    /// conflict. Items for which `stays_item` fails become cliques.
    pub fn renumbered(&self, options: usize, number: &[u32], stays_item: impl Fn(u32) -> bool) -> Self {
        let mut groups = Lists::with_capacity(self.groups.len(), self.groups.total());
        let members = |group| self.group(group).iter().map(|&old| number[old as usize]).filter(|&new| new != GONE);
        let is_item = |group| group < self.items && stays_item(group);
        (0..self.groups()).filter(|&group| is_item(group)).for_each(|item| groups.push(members(item)));
        let items = groups.len();
        for clique in (0..self.groups()).filter(|&group| !is_item(group) && members(group).nth(1).is_some()) {
            groups.push(members(clique));
        }
        let rivals = self.rival_pairs().map(|(a, b)| (number[a as usize], number[b as usize]));
        Self::new(options, items, groups, rivals.filter(|&(a, b)| a != GONE && b != GONE).collect())
    }

    /// The cover with further items after its own.
    pub fn with_items(&self, more: impl Iterator<Item = impl IntoIterator<Item = u32>>) -> Self {
        let mut groups: Lists = (0..self.items).map(|item| self.group(item).iter().copied()).collect();
        more.for_each(|item| groups.push(item));
        let items = groups.len();
        (self.items..self.groups()).for_each(|clique| groups.push(self.group(clique).iter().copied()));
        Self::new(self.options() as usize, items, groups, self.rival_pairs().collect())
    }

    /// The same cover, with the options of each item to be tried in a random order.
    pub fn shuffled(&self, seed: u64) -> Self {
        let mut cover = self.clone();
        cover.groups.shuffle(seed);
        cover
    }

    pub fn options(&self) -> u32 {
        self.item_counts.len() as u32
    }

    pub fn items(&self) -> u32 {
        self.items
    }

    pub fn groups(&self) -> u32 {
        self.groups.len() as u32
    }

    /// The number of memberships and rivalries, which is what a pass over the cover costs.
    pub fn size(&self) -> usize {
        self.groups.total() + self.rivals.total()
    }

    /// The options of an item or a clique.
    #[inline]
    pub fn group(&self, group: u32) -> &[u32] {
        &self.groups[group]
    }

    #[inline]
    pub fn groups_of(&self, option: u32) -> &[u32] {
        &self.groups_of[option]
    }

    #[inline]
    pub fn items_of(&self, option: u32) -> &[u32] {
        &self.groups_of[option][..self.item_counts[option as usize] as usize]
    }

    /// The rivals of an option, ascending.
    #[inline]
    pub fn rivals(&self, option: u32) -> &[u32] {
        &self.rivals[option]
    }

    /// Each two rivals, once.
    pub fn rival_pairs(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.options()).flat_map(|a| self.rivals(a).iter().filter(move |&&b| a < b).map(move |&b| (a, b)))
    }

    /// The options that choosing `option` rules out, itself among them, some of them more than once.
    #[inline]
    pub fn excluded_by(&self, option: u32) -> impl Iterator<Item = u32> {
        self.groups_of(option).iter().flat_map(|&group| self.group(group)).chain(self.rivals(option)).copied()
    }

    /// The length of [`excluded_by`](Self::excluded_by).
    pub fn reach(&self, option: u32) -> usize {
        self.groups_of(option).iter().map(|&group| self.group(group).len()).sum::<usize>() + self.rivals(option).len()
    }

    /// Whether two options cover one item.
    pub fn share_item(&self, a: u32, b: u32) -> bool {
        self.items_of(a).iter().any(|item| self.items_of(b).binary_search(item).is_ok())
    }

    /// Whether two different options exclude each other.
    pub fn conflict(&self, a: u32, b: u32) -> bool {
        self.rivals(a).binary_search(&b).is_ok()
            || self.groups_of(a).iter().any(|group| self.groups_of(b).binary_search(group).is_ok())
    }
}

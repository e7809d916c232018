//! The arrangement of a node's planes into blocks, in forms that let the compiler unroll the loops over them.

/// Blocks with up to this many planes have unrolled loops.
const UNROLLED: usize = 4;

/// Where a block's planes are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Block {
    /// Its place among the blocks.
    pub index: usize,
    /// Its first plane.
    pub first: usize,
    pub planes: usize,
}

pub(super) trait Shape: Copy {
    /// The planes of a node.
    fn width(self) -> usize;

    fn block(self, index: usize) -> Block;

    /// Visits each block in order. Unless a shape says otherwise, they are equal.
    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(Block)) {
        for index in 0..self.width() / self.block(0).planes {
            visit(self.block(index));
        }
    }
}

/// A few equal blocks.
#[derive(Clone, Copy)]
pub(super) struct Equal<const BLOCKS: usize, const PLANES: usize>;

impl<const BLOCKS: usize, const PLANES: usize> Shape for Equal<BLOCKS, PLANES> {
    #[inline(always)]
    fn width(self) -> usize {
        BLOCKS * PLANES
    }

    #[inline(always)]
    fn block(self, index: usize) -> Block {
        let index = index % BLOCKS;
        Block { index, first: index * PLANES, planes: PLANES }
    }
}

/// So many blocks of one plane.
#[derive(Clone, Copy)]
pub(super) struct Shallow(pub usize);

impl Shape for Shallow {
    #[inline(always)]
    fn width(self) -> usize {
        self.0
    }

    #[inline(always)]
    fn block(self, index: usize) -> Block {
        Block { index, first: index, planes: 1 }
    }
}

/// Any blocks, from the deepest to the shallowest.
#[derive(Clone, Copy)]
pub(super) struct Ragged<'a> {
    blocks: &'a [Block],
    width: usize,
    /// For each number of planes below those that are unrolled, how many blocks have more.
    deeper: [usize; UNROLLED + 1],
}

impl<'a> Ragged<'a> {
    pub fn new(blocks: &'a [Block]) -> Self {
        let deeper = std::array::from_fn(|planes| blocks.partition_point(|block| block.planes > planes));
        Self { blocks, width: blocks.iter().map(|block| block.planes).sum(), deeper }
    }
}

impl Shape for Ragged<'_> {
    #[inline(always)]
    fn width(self) -> usize {
        self.width
    }

    #[inline(always)]
    fn block(self, index: usize) -> Block {
        self.blocks[index]
    }

    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(Block)) {
        let (mut index, mut first) = (0, 0);
        macro_rules! blocks_with {
            ($planes:expr, $end:expr) => {
                while index < $end {
                    let planes = $planes;
                    visit(Block { index, first, planes });
                    (index, first) = (index + 1, first + planes);
                }
            };
        }
        blocks_with!(self.blocks[index].planes, self.deeper[UNROLLED]);
        blocks_with!(4, self.deeper[3]);
        blocks_with!(3, self.deeper[2]);
        blocks_with!(2, self.deeper[1]);
        blocks_with!(1, self.deeper[0]);
    }
}

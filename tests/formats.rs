//! Problems and puzzles in the formats of other programs.

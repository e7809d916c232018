//! What people are shown: `[show]` under limits, generated puzzles as they are drawn, advice, and contrast.

mod advice;
mod contrast;
mod limits;
mod puzzles;

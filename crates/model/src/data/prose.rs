//! Tells the titles and comments that people write from the puzzles that they stand beside.

/// Whether a text has three letters in a row.
pub fn has_word(text: &str) -> bool {
    text.split(|c: char| !c.is_alphabetic()).any(|word| word.chars().nth(2).is_some())
}

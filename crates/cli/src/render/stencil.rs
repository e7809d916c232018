//! The text of the last solution of a listing, to be patched into that of the next.
//!
//! A long listing is mostly boards of one-character cells, of which few change each time.

use bezzel_model::{Data, Update};

#[derive(Debug, Default)]
pub(super) struct Stencil {
    pub text: Vec<u8>,
    /// For each row of the only panel, where its first cell's character stands. Empty if the text is no such board.
    pub rows: Vec<usize>,
}

impl Stencil {
    /// Rewrites the changed cells, which lie `stride` apart, unless one has no `character`. Then the text is spoilt.
    #[inline]
    pub fn patch(&mut self, update: &Update<'_>, stride: usize, character: impl Fn(&Data) -> Option<u8>) -> bool {
        let ([panel], Some(changes)) = (update.panels, update.changes) else { return false };
        let Some(rows) = panel.value.as_list().filter(|rows| rows.len() == self.rows.len() && !rows.is_empty()) else {
            return false;
        };
        let patch = |&(r, c): &(usize, usize)| {
            self.text[self.rows[r] + stride * c] = character(rows.get(r)?.as_list()?.get(c)?)?;
            Some(())
        };
        changes.iter().try_for_each(patch).is_some()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.rows.clear();
    }
}

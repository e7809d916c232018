//! What `[show]` works out and draws.

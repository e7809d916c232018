//! Errors as data, and the limits past which a problem is refused.

mod diagnostic;
pub(crate) mod limits;

pub use diagnostic::{Diagnostic, Error, Place, Source, counted};

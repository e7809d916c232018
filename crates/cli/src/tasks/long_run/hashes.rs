//! The hashes that stored files hold.

use std::hash::{Hash, Hasher};

use crate::digest::finish;

/// A 128-bit hash that does not depend on the machine's word size or on the process.
pub(super) fn stable_hash(value: &impl Hash) -> u128 {
    finish(|hasher| value.hash(hasher))
}

/// A hash of a text's bytes, in hexadecimal. Stored files hold these, so it must never change.
pub(super) fn hash_text(text: &str) -> String {
    format!("{:032x}", finish(|hasher| hasher.write(text.as_bytes())))
}

/// The [hash](hash_text) of a value's JSON.
pub(super) fn hash_json(value: &impl serde::Serialize) -> String {
    hash_text(&serde_json::to_string(value).expect("the value is plain data"))
}

//! The problems that ship inside the library.

use crate::Error;

/// The name and the text of each bundled problem, in order of name.
pub const BUNDLED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// The text of the bundled problem of this name.
pub fn bundled(name: &str) -> Result<&'static str, Error> {
    BUNDLED.iter().find(|problem| problem.0 == name).map(|problem| problem.1).ok_or_else(|| {
        let error = bezzel_model::Error::new(format!("no bundled problem is called `{name}`"));
        error.help("`bezzel example` lists them").suggest(name, BUNDLED.iter().map(|problem| problem.0)).into()
    })
}

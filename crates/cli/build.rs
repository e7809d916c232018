//! Lists the files of `problems/` for `src/bundled.rs`, so that a new problem needs no edit to the code.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // `cargo package` follows the link `problems`. Git for Windows checks a link out as a plain file.
    let folder = std::path::absolute(if Path::new("problems").is_dir() { "problems" } else { "../../problems" })?;
    println!("cargo::rerun-if-changed={}", folder.display());

    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".toml")) {
            entries.push(format!("({name:?}, include_str!({path:?})),\n"));
        }
    }
    entries.sort();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("bundled.rs"), format!("&[{}]", entries.concat()))
}

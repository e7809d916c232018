//! Which vector instructions the hot loops use.

use std::sync::LazyLock;

use bezzel_model::engine::EngineError;
use fearless_simd::Level;

/// The environment variable that names the widest instruction set to use.
const CAP: &str = "BEZZEL_SIMD";

/// The instruction sets that this processor has, from the narrowest to the widest.
pub(crate) fn levels() -> Vec<(&'static str, Level)> {
    let wider: &[(&str, Option<Level>)] = std::cfg_select! {
        any(target_arch = "x86", target_arch = "x86_64") => &[
            ("sse2", Level::new().as_sse2().map(Level::Sse2)),
            ("sse4.2", Level::new().as_sse4_2().map(Level::Sse4_2)),
            ("avx2", Level::new().as_avx2().map(Level::Avx2)),
            ("avx512", Level::new().as_avx512().map(Level::Avx512)),
        ],
        target_arch = "aarch64" => &[("neon", Level::new().as_neon().map(Level::Neon))],
        _ => &[],
    };
    let wider = wider.iter().filter_map(|&(name, level)| Some((name, level?)));
    [("scalar", Level::fallback())].into_iter().chain(wider).collect()
}

/// The instruction set that the environment names, or else the widest.
pub(crate) fn level() -> Result<Level, EngineError> {
    static CHOSEN: LazyLock<Result<Level, EngineError>> = LazyLock::new(|| {
        let Some(wanted) = std::env::var_os(CAP).filter(|name| !name.is_empty()) else { return Ok(Level::new()) };
        let (names, levels): (Vec<_>, Vec<_>) = levels().into_iter().unzip();
        names.iter().position(|name| wanted == *name).map(|at| levels[at]).ok_or_else(|| {
            EngineError::External(format!("{CAP} is {wanted:?}, but this processor offers {}", names.join(", ")))
        })
    });
    CHOSEN.clone()
}

//! Which vector instructions the hot loops use.

use std::sync::LazyLock;

use bezzel_model::engine::EngineError;
use fearless_simd::{Level, Simd};

/// The environment variable that names the widest instruction set to use.
const CAP: &str = "BEZZEL_SIMD";

/// The instruction sets that this processor has, from the narrowest to the widest.
pub(crate) fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    let mut levels = vec![("scalar", Level::fallback())];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(best.as_sse2().map(|simd| ("sse2", simd.level())));
        levels.extend(best.as_sse4_2().map(|simd| ("sse4.2", simd.level())));
        levels.extend(best.as_avx2().map(|simd| ("avx2", simd.level())));
        levels.extend(best.as_avx512().map(|simd| ("avx512", simd.level())));
    }
    #[cfg(target_arch = "aarch64")]
    levels.extend(best.as_neon().map(|simd| ("neon", simd.level())));
    levels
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

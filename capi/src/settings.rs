//! What the environment asks for. It is read once, at the first call.

use std::sync::LazyLock;

use crate::boundary::report;

#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    Auto,
    Cpu,
    Cuda,
    Rocm,
}

pub struct Settings {
    pub backend: Choice,
    pub tile_size: Option<usize>,
    pub counts_calls: bool,
}

/// A value that cannot be used is reported, since no caller could be told.
fn variable<V>(name: &str, expected: &str, parse: impl Fn(&str) -> Option<V>) -> Option<V> {
    let text = std::env::var_os(name)?.to_string_lossy().trim().to_ascii_lowercase();
    let value = parse(&text);
    if value.is_none() && !text.is_empty() {
        report(format_args!("{name} is {text:?} and is ignored: it must be {expected}"));
    }
    value
}

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let backends = [("auto", Choice::Auto), ("cpu", Choice::Cpu), ("cuda", Choice::Cuda), ("rocm", Choice::Rocm)];
    let backend = |text: &str| backends.iter().find(|(name, _)| *name == text).map(|&(_, choice)| choice);
    Settings {
        backend: variable("TILEBLAS_BACKEND", "auto, cpu, cuda or rocm", backend).unwrap_or(Choice::Auto),
        tile_size: variable("TILEBLAS_TILE", "a whole number from 1 up", |text| {
            text.parse().ok().filter(|&size| size > 0)
        }),
        counts_calls: variable("TILEBLAS_EXPLAIN", "0 or 1", |text| matches!(text, "0" | "1").then(|| text == "1"))
            == Some(true),
    }
});

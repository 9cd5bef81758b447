//! What this machine offers.

use std::fmt;

use crate::{BackendInfo, Cpu, Cuda, OpenCl, Rocm};

/// The backends, devices and providers of this machine. Its `Display` is what `tileblas info` prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Info {
    /// The version of tileblas.
    pub version: &'static str,
    /// The four backends, with the reason for each one that is missing.
    pub backends: Vec<BackendInfo>,
}

/// Looks for every backend's devices and libraries.
pub fn info() -> Info {
    let backends = vec![
        BackendInfo::of::<Cpu>(),
        BackendInfo::of::<Cuda>(),
        BackendInfo::of::<Rocm>(),
        BackendInfo::of::<OpenCl>(),
    ];
    Info { version: env!("CARGO_PKG_VERSION"), backends }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "tileblas {}", self.version)?;
        for backend in &self.backends {
            writeln!(f, "\n{}", backend.name)?;
            if let Some(caveat) = backend.caveat {
                writeln!(f, "  {caveat}")?;
            }
            if let Err(why) = &backend.devices {
                writeln!(f, "  {why}")?;
            }
            for (index, device) in backend.devices.iter().flatten().enumerate() {
                let memory = device.memory.map(|bytes| format!(", {:.1} GiB", bytes as f64 / f64::from(1 << 30)));
                writeln!(f, "  device {index}   {} ({}{})", device.name, device.details, memory.unwrap_or_default())?;
            }
            for provider in &backend.providers {
                let version = provider.version.clone().unwrap_or_else(|why| why.to_string());
                writeln!(f, "  {:<10} {version}", provider.name)?;
            }
        }
        Ok(())
    }
}

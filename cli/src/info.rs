//! `tileblas info`

use serde_json::{Value, json};
use tileblas::{BackendInfo, DeviceInfo, Error, ProviderInfo};

use crate::output::Output;

pub fn run() -> Output {
    let info = tileblas::info();
    let backends: Value = info.backends.iter().map(backend).collect();
    Output { text: info.to_string(), json: json!({ "version": info.version, "backends": backends }) }
}

fn backend(backend: &BackendInfo) -> Value {
    let device =
        |device: &DeviceInfo| json!({ "name": device.name, "details": device.details, "memory": device.memory });
    let provider = |provider: &ProviderInfo| {
        let version = provider.version.as_ref();
        json!({ "name": provider.name, "version": version.ok(), "missing": version.err().map(Error::to_string) })
    };
    json!({
        "name": backend.name,
        "caveat": backend.caveat,
        "available": backend.devices.is_ok(),
        "missing": backend.devices.as_ref().err().map(Error::to_string),
        "devices": backend.devices.iter().flatten().map(device).collect::<Value>(),
        "providers": backend.providers.iter().map(provider).collect::<Value>(),
    })
}

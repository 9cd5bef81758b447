//! Compiles our kernels with NVRTC, and keeps the binaries on disk.

use std::ffi::{CString, c_char};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

use tileblas_handles::cuda::cudarc::nvrtc::sys;
use tileblas_handles::cuda::{NVRTC, VendorStatus};
use tileblas_handles::{DType, Error, Result};

const SCALAR_HEADER: &str = include_str!("kernels/scalar.cuh");

pub fn nvrtc_version() -> Result<(i32, i32)> {
    NVRTC.load()?;
    let (mut major, mut minor) = (0, 0);
    // SAFETY: the library is loaded, and the outputs are valid.
    unsafe { sys::nvrtcVersion(&mut major, &mut minor).check("nvrtcVersion")? };
    Ok((major, minor))
}

/// The machine code of `source` for one scalar and one compute capability, from the cache if it is there.
pub fn cached_binary(source: &str, dtype: DType, capability: (u32, u32)) -> Result<Vec<u8>> {
    let key = digest((SCALAR_HEADER, source, dtype, capability, nvrtc_version()?));
    let path = cache_folder().map(|folder| folder.join(format!("{key:016x}.cubin")));
    if let Some(binary) = path.as_deref().and_then(read_entry) {
        return Ok(binary);
    }
    let binary = compile(source, dtype, capability)?;
    if let Some(path) = path {
        // The cache only saves time, so a folder that cannot be written is no failure.
        _ = write_entry(&path, &binary);
    }
    Ok(binary)
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("TILEBLAS_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("tileblas")))
}

/// An entry ends with a checksum, because the driver trusts the binary that it is given.
fn read_entry(path: &Path) -> Option<Vec<u8>> {
    let entry = std::fs::read(path).ok()?;
    let (binary, checksum) = entry.split_last_chunk()?;
    (digest(binary) == u64::from_le_bytes(*checksum)).then(|| binary.to_vec())
}

fn write_entry(path: &Path, binary: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().expect("an entry lies in a folder");
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(binary)?;
    file.write_all(&digest(binary).to_le_bytes())?;
    Ok(file.persist(path).map(drop)?)
}

pub fn compile(source: &str, dtype: DType, (major, minor): (u32, u32)) -> Result<Vec<u8>> {
    NVRTC.load()?;
    let real = if matches!(dtype, DType::F32 | DType::C32) { "float" } else { "double" };
    let text = |text: String| CString::new(text).expect("kernel sources hold no NUL");
    let source = text(format!("{SCALAR_HEADER}\n#line 1\n{source}"));
    let options = [
        text(format!("--gpu-architecture=sm_{major}{minor}")),
        text("--std=c++17".to_owned()),
        text("--device-as-default-execution-space".to_owned()),
        text(format!("-DREAL={real}")),
        text(format!("-DIS_COMPLEX={}", u8::from(dtype.is_complex()))),
    ];
    let options = options.each_ref().map(|option| option.as_ptr());
    let mut program = null_mut();
    // SAFETY: the library is loaded, the strings outlive the program, and each output has the size that NVRTC gave.
    unsafe {
        sys::nvrtcCreateProgram(&mut program, source.as_ptr(), null(), 0, null(), null())
            .check("nvrtcCreateProgram")?;
        let program = scopeguard::guard(program, |mut program| _ = sys::nvrtcDestroyProgram(&mut program));
        let fetch = |size_of: unsafe fn(_, *mut usize) -> sys::nvrtcResult,
                     get: unsafe fn(_, *mut c_char) -> sys::nvrtcResult| {
            let mut size = 0;
            size_of(*program, &mut size).check("nvrtcGetSize")?;
            let mut bytes = vec![0u8; size];
            get(*program, bytes.as_mut_ptr().cast()).check("nvrtcGet").map(|()| bytes)
        };
        let status = sys::nvrtcCompileProgram(*program, options.len() as i32, options.as_ptr());
        if status != sys::nvrtcResult::NVRTC_SUCCESS {
            let log = fetch(sys::nvrtcGetProgramLogSize, sys::nvrtcGetProgramLog)?;
            let status = format!("{status:?}: {}", String::from_utf8_lossy(&log).trim_end_matches('\0'));
            return Err(Error::Device { call: "nvrtcCompileProgram", status });
        }
        fetch(sys::nvrtcGetCUBINSize, sys::nvrtcGetCUBIN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_cache_entry_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new").join("entry.cubin");
        write_entry(&path, b"machine code").unwrap();
        assert_eq!(read_entry(&path).unwrap(), b"machine code");
        let entry = std::fs::read(&path).unwrap();
        for damaged in [&entry[1..], &entry[..entry.len() - 1], &[]] {
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(read_entry(&path), None);
        }
    }

    #[test]
    #[ignore = "needs NVRTC, but no GPU"]
    fn every_kernel_compiles() {
        let files = super::super::kernels::ALL.chunk_by(|a, b| a.source == b.source);
        for (kernels, dtype) in files.flat_map(|kernels| DType::ALL.map(|dtype| (kernels, dtype))) {
            for capability in [(7, 5), (9, 0)] {
                let binary = compile(kernels[0].source, dtype, capability).unwrap_or_else(|error| panic!("{error}"));
                for name in kernels.iter().map(|kernel| kernel.name) {
                    let mut windows = binary.windows(name.count_bytes() + 1);
                    assert!(windows.any(|window| window == name.to_bytes_with_nul()), "{name:?} is missing");
                }
            }
        }
    }
}

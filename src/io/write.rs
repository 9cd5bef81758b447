//! Writing a file so that it reads back exactly, and so that a failure leaves an existing one as it was.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use super::{Fault, FileError, Format, matrix_market, npy};
use crate::prelude::*;

/// Writes a matrix so that it reads back exactly. If that fails, an existing file stays as it was.
pub fn write<T: Scalar>(path: impl AsRef<Path>, matrix: &impl AsTile<T, Cpu>) -> Result<(), FileError> {
    StagedFile::of_matrix(path, matrix)?.commit()
}

/// A whole file that lies beside its path until it is committed, and is deleted if it is dropped first.
///
/// A program with several outputs stages them all before it replaces any.
#[derive(Debug)]
#[must_use]
pub struct StagedFile {
    file: NamedTempFile,
    /// As the caller gave it, and with links resolved.
    path: PathBuf,
    target: PathBuf,
}

impl StagedFile {
    /// Writes a matrix in the format that the name stands for.
    pub fn of_matrix<T: Scalar>(path: impl AsRef<Path>, matrix: &impl AsTile<T, Cpu>) -> Result<Self, FileError> {
        Self::new(path.as_ref(), matrix.as_tile(), false)
    }

    /// The same, except that NumPy gets a single column as an array of one dimension.
    pub fn of_vector<T: Scalar>(path: impl AsRef<Path>, column: &impl AsTile<T, Cpu>) -> Result<Self, FileError> {
        Self::new(path.as_ref(), column.as_tile(), column.as_tile().cols() == 1)
    }

    /// Writes text.
    pub(crate) fn of_text(path: &Path, text: &str) -> Result<Self, FileError> {
        Self::fill(path, |out| out.write_all(text.as_bytes())).map_err(|error| Fault::from(error).in_file(path))
    }

    /// Moves the file to its path.
    pub fn commit(self) -> Result<(), FileError> {
        self.file.persist(&self.target).map(drop).map_err(|error| Fault::from(error.error).in_file(&self.path))
    }

    fn new<T: Scalar>(path: &Path, matrix: TileRef<T, Cpu>, is_vector: bool) -> Result<Self, FileError> {
        let format = Format::of(path)?;
        let staged = Self::fill(path, |out| match format {
            Format::MatrixMarket => matrix_market::write(matrix, out),
            Format::Npy => npy::write(matrix, is_vector, out),
            Format::MatrixMarketGzip => {
                let mut packed = BufWriter::new(GzEncoder::new(out, Compression::default()));
                matrix_market::write(matrix, &mut packed)?;
                packed.into_inner().map_err(|error| error.into_error())?.finish().map(drop)
            }
        });
        staged.map_err(|error| Fault::from(error).in_file(path))
    }

    fn fill(path: &Path, contents: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> std::io::Result<Self> {
        // Through a link, it is the target that is replaced.
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        if target.is_dir() {
            return Err(std::io::ErrorKind::IsADirectory.into());
        }
        let folder = target.parent().unwrap_or(&target);
        let file = tempfile::Builder::new().prefix(".tileblas-").make_in(folder, |name| File::create_new(name))?;
        if let Ok(existing) = target.metadata() {
            file.as_file().set_permissions(existing.permissions())?;
        }
        let mut out = BufWriter::with_capacity(1 << 16, file.as_file());
        contents(&mut out)?;
        out.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        Ok(Self { file, path: path.to_owned(), target })
    }
}

//! Matrices in files: Matrix Market (`.mtx`, `.mtx.gz`) and NumPy (`.npy`). The name's ending decides the format.

mod error;
mod matrix_market;
mod npy;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use error::Fault;
pub use error::FileError;
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use crate::prelude::*;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.mtx`
    MatrixMarket,
    /// `.mtx.gz`
    MatrixMarketGzip,
    /// `.npy`
    Npy,
}

impl Format {
    /// The format that a file's name stands for, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let name = path.as_ref().to_string_lossy().to_ascii_lowercase();
        let endings = [(".mtx", Self::MatrixMarket), (".mtx.gz", Self::MatrixMarketGzip), (".npy", Self::Npy)];
        let format = endings.into_iter().find_map(|(ending, format)| name.ends_with(ending).then_some(format));
        format.ok_or_else(|| Fault::new("the name must end in .mtx, .mtx.gz or .npy").in_file(path.as_ref()))
    }
}

/// A file whose header has been read, so that a program can choose the scalar or refuse the size.
pub struct MatrixFile {
    path: PathBuf,
    body: Body,
}

enum Body {
    MatrixMarket(matrix_market::Reader),
    Npy(npy::Reader),
}

impl MatrixFile {
    /// Opens the file and reads its header.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let path = path.as_ref();
        let format = Format::of(path)?;
        let open = || {
            let file = File::open(path)?;
            Ok::<_, Fault>(match format {
                Format::MatrixMarket => Body::MatrixMarket(matrix_market::Reader::new(file)?),
                Format::MatrixMarketGzip => Body::MatrixMarket(matrix_market::Reader::new(MultiGzDecoder::new(file))?),
                Format::Npy => Body::Npy(npy::Reader::new(file)?),
            })
        };
        Ok(Self { path: path.to_owned(), body: open().map_err(|fault| fault.in_file(path))? })
    }

    /// The numbers of rows and of columns. A one-dimensional array is one column.
    pub fn shape(&self) -> (usize, usize) {
        match &self.body {
            Body::MatrixMarket(reader) => reader.shape(),
            Body::Npy(reader) => reader.shape(),
        }
    }

    /// Whether the values are complex.
    pub fn is_complex(&self) -> bool {
        match &self.body {
            Body::MatrixMarket(reader) => reader.is_complex(),
            Body::Npy(reader) => reader.is_complex(),
        }
    }

    /// Reads the values into a dense matrix. It is an error if they are complex and `T` is not, or overflow `T`.
    pub fn read<T: Scalar>(self, ctx: &ExecutionContext<Cpu>) -> Result<Matrix<T, Cpu>, FileError> {
        let ((rows, cols), is_complex) = (self.shape(), self.is_complex());
        let read = || {
            if is_complex && !T::IS_COMPLEX {
                return Err(Fault::new(format!("the values are complex, and cannot be read as {}", T::DTYPE)));
            }
            let too_large = |why| Fault::new(format!("a dense {rows}x{cols} matrix does not fit: {why}"));
            let mut matrix = Matrix::zeros(rows, cols, ctx).map_err(too_large)?;
            match self.body {
                Body::MatrixMarket(reader) => reader.read(matrix.as_tile_mut())?,
                Body::Npy(reader) => reader.read(matrix.as_tile_mut(), ctx)?,
            }
            Ok(matrix)
        };
        read().map_err(|fault| fault.in_file(&self.path))
    }
}

/// Reads a file into a dense matrix on the host.
pub fn read<T: Scalar>(path: impl AsRef<Path>, ctx: &ExecutionContext<Cpu>) -> Result<Matrix<T, Cpu>, FileError> {
    MatrixFile::open(path)?.read(ctx)
}

/// Writes a matrix so that it reads back exactly. If that fails, an existing file stays as it was.
pub fn write<T: Scalar>(path: impl AsRef<Path>, matrix: &impl AsTile<T, Cpu>) -> Result<(), FileError> {
    let (path, matrix) = (path.as_ref(), matrix.as_tile());
    let format = Format::of(path)?;
    let written = replace_file(path, |out| match format {
        Format::MatrixMarket => matrix_market::write(matrix, out),
        Format::Npy => npy::write(matrix, out),
        Format::MatrixMarketGzip => {
            let mut packed = BufWriter::new(GzEncoder::new(out, Compression::default()));
            matrix_market::write(matrix, &mut packed)?;
            packed.into_inner().map_err(|error| error.into_error())?.finish().map(drop)
        }
    });
    written.map_err(|error| Fault::from(error).in_file(path))
}

/// Writes a new file beside `path`, and moves it there once it is whole.
fn replace_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> std::io::Result<()> {
    // Through a link, it is the target that is replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let file = tempfile::Builder::new().prefix(".tileblas-").make_in(folder, |name| File::create_new(name))?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    let mut out = BufWriter::with_capacity(1 << 16, file.as_file());
    fill(&mut out)?;
    out.into_inner().map_err(|error| error.into_error())?.sync_all()?;
    Ok(file.persist(&path).map(drop)?)
}

/// `value` as a `T`, unless that turns a finite number into an infinite one.
#[inline]
fn narrow<T: Scalar>(value: c64) -> Result<T, Fault> {
    let narrowed = T::from_c64(value);
    if !narrowed.is_finite() && value.is_finite() {
        let largest = if value.re.abs() < value.im.abs() { value.im } else { value.re };
        return Err(Fault::new(format!("{largest:e} is too large for {}", T::DTYPE)));
    }
    Ok(narrowed)
}

//! Matrices in files: Matrix Market (`.mtx`, `.mtx.gz`) and NumPy (`.npy`). The name's ending decides the format.

mod error;
mod matrix_market;
mod npy;
mod write;

use std::fs::File;
use std::path::{Path, PathBuf};

use error::Fault;
pub use error::FileError;
use flate2::read::MultiGzDecoder;
pub use write::{StagedFile, write};

use crate::prelude::*;
use crate::sparse::{BlockRows, HostSparse};

/// The most that a deflate stream expands by.
const BEST_COMPRESSION: u64 = 1032;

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
            let metadata = file.metadata()?;
            let len = if metadata.is_file() { metadata.len() } else { u64::MAX };
            Ok::<_, Fault>(match format {
                Format::MatrixMarket => Body::MatrixMarket(matrix_market::Reader::new(file, len)?),
                Format::MatrixMarketGzip => Body::MatrixMarket(matrix_market::Reader::new(
                    MultiGzDecoder::new(file),
                    len.saturating_mul(BEST_COMPRESSION),
                )?),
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

    /// Whether it is an array of one dimension.
    pub fn is_vector(&self) -> bool {
        matches!(&self.body, Body::Npy(reader) if reader.is_vector())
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
        let (rows, cols) = self.check_scalar::<T>().map(|()| self.shape())?;
        let read = || -> Result<_, Fault> {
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

    /// Whether the file lists entries by place, as the coordinate format does.
    pub fn is_sparse(&self) -> bool {
        matches!(&self.body, Body::MatrixMarket(reader) if reader.is_coordinate())
    }

    /// Reads a Matrix Market file into CSR, with the same checks. Of the dense form, zeros are left out.
    pub fn read_sparse<T: Scalar>(self) -> Result<HostSparse<T>, FileError> {
        let shape = self.check_scalar::<T>().map(|()| self.shape())?;
        let read = || {
            let Body::MatrixMarket(reader) = self.body else {
                return Err(Fault::new("a .npy file holds no sparse matrix"));
            };
            let refused = |why: Error| Fault::new(why.to_string());
            BlockRows::grid(shape, 1).map_err(refused)?;
            let triplets = reader.triplets::<T>()?;
            let a = HostSparse::from_triplets(shape, &triplets).map_err(refused)?;
            if !a.values().iter().all(|value| value.is_finite()) && triplets.iter().all(|triplet| triplet.2.is_finite())
            {
                return Err(Fault::new(format!("the sum of repeated entries is too large for {}", T::DTYPE)));
            }
            Ok(a)
        };
        read().map_err(|fault| fault.in_file(&self.path))
    }

    fn check_scalar<T: Scalar>(&self) -> Result<(), FileError> {
        let refusal = || Fault::new(format!("the values are complex, and cannot be read as {}", T::DTYPE));
        if self.is_complex() && !T::IS_COMPLEX { Err(refusal().in_file(&self.path)) } else { Ok(()) }
    }
}

/// Reads a file into a dense matrix on the host.
pub fn read<T: Scalar>(path: impl AsRef<Path>, ctx: &ExecutionContext<Cpu>) -> Result<Matrix<T, Cpu>, FileError> {
    MatrixFile::open(path)?.read(ctx)
}

/// Reads a Matrix Market file into CSR on the host.
pub fn read_sparse<T: Scalar>(path: impl AsRef<Path>) -> Result<HostSparse<T>, FileError> {
    MatrixFile::open(path)?.read_sparse()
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

//! The files that the user gave, and the checks on them.

use std::path::Path;

use sysinfo::System;
use tileblas::io::MatrixFile;
use tileblas::prelude::*;

use crate::failure::Failure;

/// A file whose header has been read.
pub struct Input {
    name: String,
    file: MatrixFile,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        Ok(Self { name: path.display().to_string(), file: MatrixFile::open(path)? })
    }

    pub fn shape(&self) -> (usize, usize) {
        self.file.shape()
    }

    pub fn is_complex(&self) -> bool {
        self.file.is_complex()
    }

    pub fn is_vector(&self) -> bool {
        self.file.is_vector()
    }

    pub fn check_square(&self) -> Result<(), Failure> {
        match self.shape() {
            (rows, cols) if rows == cols => Ok(()),
            (rows, cols) => {
                Err(Failure::Usage(format!("{}: the matrix is {rows}x{cols}, and must be square", self.name)))
            }
        }
    }

    /// Checks that it has the rows of the matrix that it goes with.
    pub fn check_rows(&self, rows: usize) -> Result<(), Failure> {
        match self.shape().0 {
            found if found == rows => Ok(()),
            found => Err(Failure::Usage(format!("{}: it has {found} rows, and the matrix has {rows}", self.name))),
        }
    }

    pub fn read<T: Scalar>(self, host: &ExecutionContext<Cpu>) -> Result<Matrix<T, Cpu>, Failure> {
        Ok(self.file.read(host)?)
    }

    pub fn is_sparse(&self) -> bool {
        self.file.is_sparse()
    }

    pub fn read_sparse<T: Scalar>(self) -> Result<sparse::HostSparse<T>, Failure> {
        Ok(self.file.read_sparse()?)
    }

    pub fn read_finite<T: Scalar>(self, host: &ExecutionContext<Cpu>) -> Result<Matrix<T, Cpu>, Failure> {
        let (name, a) = (self.name.clone(), self.read(host)?);
        check_finite(&name, a.as_tile()).map(|()| a)
    }

    pub fn read_hermitian<T: Scalar>(
        self,
        is_definite: bool,
        host: &ExecutionContext<Cpu>,
    ) -> Result<Matrix<T, Cpu>, Failure> {
        let (name, a) = (self.name.clone(), self.read_finite(host)?);
        check_hermitian(&name, a.as_tile(), is_definite).map(|()| a)
    }
}

/// Refuses a job that needs room for more values than is free. The system would grant it, and then kill the process.
pub fn check_memory<T>(values: f64) -> Result<(), Failure> {
    const ALWAYS_THERE: f64 = 64e6;
    let bytes = values * size_of::<T>() as f64;
    if bytes < ALWAYS_THERE {
        return Ok(());
    }
    let mut system = System::new();
    system.refresh_memory();
    let free = system.available_memory() + system.free_swap();
    let free = system.cgroup_limits().map_or(free, |limits| free.min(limits.total_memory)) as f64;
    if sysinfo::IS_SUPPORTED_SYSTEM && bytes > free {
        let (needed, free) = (bytes / 1e9, free / 1e9);
        return Err(Failure::Resources(format!(
            "the dense problem needs {needed:.1} GB of host memory; {free:.1} GB are free"
        )));
    }
    Ok(())
}

pub fn check_finite<T: Scalar>(name: &str, a: TileRef<T, Cpu>) -> Result<(), Failure> {
    for j in 0..if a.is_empty() { 0 } else { a.cols() } {
        if let Some(i) = a.col_as_slice(j).iter().position(|value| !value.is_finite()) {
            return Err(Failure::Usage(format!("{name}: the entry at ({i}, {j}), counted from 0, is {}", a[(i, j)])));
        }
    }
    Ok(())
}

/// Refuses a square matrix that is not Hermitian up to rounding. Only a definite one has its scale on its diagonal.
fn check_hermitian<T: Scalar>(name: &str, a: TileRef<T, Cpu>, is_definite: bool) -> Result<(), Failure> {
    const SQUARE: usize = 64;
    let n = a.rows();
    let tolerance = 16.0 * T::epsilon().to_f64();
    let largest = |j| a.col_as_slice(j).iter().fold(0.0, |most: f64, value| most.max(value.abs().to_f64()));
    let scales: Vec<f64> =
        (0..n).map(|j| if is_definite { a[(j, j)].abs().to_f64() } else { largest(j) }.sqrt()).collect();
    let differs = |&(i, j): &(usize, usize)| {
        let (below, above) = (a[(i, j)], a[(j, i)].conj());
        below != above && (below - above).abs().to_f64() > tolerance * scales[i] * scales[j]
    };
    // In squares, so that the rows are read from whole cache lines.
    let corners = (0..n).step_by(SQUARE).flat_map(|left| (left..n).step_by(SQUARE).map(move |top| (top, left)));
    let mut places = corners.flat_map(|(top, left)| {
        (left..n.min(left + SQUARE)).flat_map(move |j| (top.max(j)..n.min(top + SQUARE)).map(move |i| (i, j)))
    });
    let Some((i, j)) = places.find(differs) else { return Ok(()) };
    let kind = if T::IS_COMPLEX { "Hermitian" } else { "symmetric" };
    let (below, above) = (a[(i, j)], a[(j, i)]);
    Err(Failure::Usage(format!(
        "{name}: the matrix must be {kind}, but has {below} at ({i}, {j}) and {above} at ({j}, {i}), counted from 0"
    )))
}

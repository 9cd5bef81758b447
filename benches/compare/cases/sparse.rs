//! Sparse products, on families of matrices or on a Matrix Market file.

use std::rc::Rc;
use std::time::Instant;

use tileblas::prelude::*;
use tileblas::random;
use tileblas::sparse::{BlockRows, HostSparse, SparseMatrix};

use crate::case::{Case, Operands, Output};
use crate::peers::{Number, Peers};

pub const FAMILIES: [&str; 6] = ["stencil7", "stencil27", "power-law", "stencil5", "band", "random"];

/// The columns of one row of a family that has `rows`.
fn columns_of(family: &str, rows: usize, i: usize, generator: &mut fastrand::Rng, row: &mut Vec<usize>) {
    let mut stencil = |dimensions: u32, has_corners: bool| {
        let side = (rows as f64).powf(1.0 / f64::from(dimensions)).round() as usize;
        for neighbour in 0..3usize.pow(dimensions) {
            let steps = (0..dimensions).map(|axis| (neighbour / 3usize.pow(axis) % 3, side.pow(axis)));
            let is_inside = steps.clone().all(|(step, apart)| (1..=side).contains(&(i / apart % side + step)));
            if is_inside && (has_corners || steps.clone().filter(|(step, _)| *step != 1).count() <= 1) {
                row.push(steps.fold(i, |column, (step, apart)| column + step * apart - apart));
            }
        }
    };
    match family {
        "stencil5" => stencil(2, false),
        "stencil7" => stencil(3, false),
        "stencil27" => stencil(3, true),
        "band" => row.extend(i.saturating_sub(32)..=i + 32),
        // Pareto's law with a mean of about 15.
        "power-law" => row.extend(
            (0..((5.2 / (1.0 - generator.f64()).powf(1.0 / 1.5)) as usize).min(rows)).map(|_| generator.usize(..rows)),
        ),
        _ => row.extend((0..16).map(|_| generator.usize(..rows))),
    }
    row.retain(|&column| column < rows);
    row.sort_unstable();
    row.dedup();
}

/// A family keeps its number of values in blocks, unless `rows` of them are asked for.
fn matrix<T: Scalar>(name: &str, rows: Option<usize>, block: usize) -> Result<HostSparse<T>> {
    let Some(family) = FAMILIES.iter().position(|&family| family == name) else {
        let read = tileblas::io::read_sparse::<T>(name);
        return read
            .map_err(|why| Error::invalid("compare", "matrix", format!("is none of {FAMILIES:?}, and {why}")))?
            .in_blocks(block);
    };
    let rows = rows.unwrap_or(
        [160usize.pow(3), 128usize.pow(3), 2_000_000, 4_000_000, 500_000, 1_000_000][family] / block / block,
    );
    let (mut starts, mut columns, mut row, mut generator) =
        (vec![0], Vec::new(), Vec::new(), fastrand::Rng::with_seed(1));
    for i in 0..rows {
        columns_of(name, rows, i, &mut generator, &mut row);
        columns.append(&mut row);
        starts.push(columns.len());
    }
    let values = (0..columns.len() * block * block).map(|place| random::element(1, 0, place)).collect();
    HostSparse::from_parts(BlockRows { shape: (rows * block, rows * block), block, starts, columns }, values)
}

/// A matrix on both sides, and the time that its analysis and upload took.
pub struct Prepared<T, B: Backend> {
    host: HostSparse<T>,
    pub device: Rc<SparseMatrix<T, B>>,
    pub seconds: f64,
}

impl<T: Number, B: Peers> Prepared<T, B> {
    pub fn new(name: &str, rows: Option<usize>, block: usize, ctx: &ExecutionContext<B>) -> Result<Self> {
        let (host, start) = (matrix(name, rows, block)?, Instant::now());
        let device = Rc::new(SparseMatrix::new(&host, ctx)?);
        ctx.synchronize().map(|()| Self { host, device, seconds: start.elapsed().as_secs_f64() })
    }

    /// The least bytes that a product with `k` columns moves, and its operations.
    pub fn work(&self, k: usize) -> (f64, f64) {
        let (pattern, (m, n)) = (self.device.pattern(), self.device.shape());
        let bytes = (pattern.entries() + (m + n) * k) * size_of::<T>() + 4 * (pattern.blocks() + m / pattern.block());
        (bytes as f64, (pattern.entries() * k * if T::IS_COMPLEX { 8 } else { 2 }) as f64)
    }

    pub fn case(&self, k: usize, ctx: &ExecutionContext<B>) -> Result<Case<T, B>> {
        let ((m, n), plain) = (self.device.shape(), Op::NoTrans);
        let (few, weights, mut x) =
            (random::general::<T, B>(n, 2, 2, ctx)?, random::general(2, k, 3, ctx)?, Matrix::zeros(n, k, ctx)?);
        tile::gemm(plain, plain, T::one(), &few, &weights, T::zero(), &mut x, ctx)?;
        let operands = Operands {
            sparse: Some(self.device.clone()),
            ..Operands::new(vec![Matrix::zeros(m, k, ctx)?, x], 1, ctx)?
        };
        ctx.synchronize()?;
        let (peers, originals) = (B::sparse_peers(&self.host, &operands)?, vec![Matrix::zeros(m, k, ctx)?]);
        let ours = |operands: &mut Operands<T, B>, ctx: &ExecutionContext<B>| {
            let ([y, x], Some(a)) = (&mut operands.matrices[..], &operands.sparse) else {
                unreachable!("the case has these")
            };
            let multiply = if y.cols() == 1 { sparse::spmv } else { sparse::spmm };
            multiply(Op::NoTrans, T::one(), a, &*x, T::zero(), y, ctx)
        };
        Ok(Case { output: Output::Repeatable, condition: 1.0, operands, originals, ours, peers })
    }
}

/// The time that it takes just to read this many bytes, which is most of what a product does.
pub fn reading_seconds<B: Backend>(bytes: f64, ctx: &ExecutionContext<B>) -> Result<f64> {
    let n = (bytes as usize / 8).isqrt();
    let (mut a, x, mut y) =
        (Matrix::<f64, B>::zeros(n, n, ctx)?, random::general(n, 1, 1, ctx)?, Matrix::zeros(n, 1, ctx)?);
    tile::laset(Part::Full, 1.0, 1.0, &mut a, ctx)?;
    let mut by = |op| crate::measure::shortest(|| tile::gemv(op, 1.0, &a, &x, 0.0, &mut y, ctx), ctx);
    Ok(by(Op::NoTrans)?.min(by(Op::Trans)?))
}

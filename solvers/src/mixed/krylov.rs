//! Corrections by preconditioned GMRES or conjugate gradients. The one keeps the images of its directions orthonormal; the
//! other the directions themselves, in the inner product of the matrix.

use super::refine::{MOST_STEPS, can_finish};
use super::single::SingleFactor;
use crate::Method;
use crate::prelude::*;

/// The first steps only find the outlying eigenvalues, and are not judged.
const GRACE: usize = 12;

/// The steps over which the rate of convergence is judged.
const WINDOW: usize = 4;

/// Replaces each residual by a correction that shrinks it by `needed`. Returns whether that could be done in time.
///
/// The columns count as if they went side by side: `steps` grows by the most that one took.
pub fn correct<T: Scalar, B: Backend>(
    a: &SingleFactor<T, B>,
    residuals: TileMut<T, B>,
    needed: f64,
    steps: &mut usize,
    ctx: &ExecutionContext<B>,
) -> Result<bool> {
    let before = *steps;
    for residual in residuals.col_chunks(1) {
        let mut own_steps = before;
        let is_done = correct_column(a, residual, needed, &mut own_steps, ctx)?;
        *steps = own_steps.max(*steps);
        if !is_done {
            return Ok(false);
        }
    }
    Ok(true)
}

fn correct_column<T: Scalar, B: Backend>(
    a: &SingleFactor<T, B>,
    mut residual: TileMut<T, B>,
    needed: f64,
    steps: &mut usize,
    ctx: &ExecutionContext<B>,
) -> Result<bool> {
    let (n, one, zero) = (residual.rows(), T::one(), T::zero());
    let is_gmres = a.method() == Method::Lu;
    // The half of a direction and its image with which the other images are compared.
    let gauge = if is_gmres { n..2 * n } else { 0..n };
    // Each direction stands on its image, so that one product changes both.
    let (mut basis, mut weights) = (Matrix::zeros(2 * n, MOST_STEPS, ctx)?, Matrix::zeros(MOST_STEPS, 1, ctx)?);
    let mut correction = Matrix::zeros(n, 1, ctx)?;
    let mut norms = vec![tile::nrm2(&residual, ctx)?.to_f64()];
    // Conjugate gradients cannot take back what rounding leaves along their earlier directions. A new residual can.
    let goal = norms[0] * if is_gmres { needed } else { needed.max(1e-7) };
    for k in 0..MOST_STEPS {
        if norms[k] <= goal {
            break;
        }
        let rate = if k < GRACE { 0.0 } else { (norms[k] / norms[k - WINDOW]).powf(1.0 / WINDOW as f64) };
        if !can_finish(*steps, rate, goal / norms[k]) {
            return Ok(false);
        }
        let [earlier, mut new] = basis.as_tile_mut().slice(.., ..=k).split_cols(k);
        let [mut direction, mut image] = new.reborrow().split_rows(n);
        // A residual that has hardly moved would give the last direction again.
        if k > 0 && is_gmres && norms[k] > 0.9 * norms[k - 1] {
            tile::copy(&earlier.as_view().slice(n.., k - 1..), &mut direction, ctx)?;
        } else {
            tile::geadd(Part::Full, Op::NoTrans, T::from_f64(norms[k].recip()), &residual, zero, &mut direction, ctx)?;
        }
        a.precondition_steadily(&mut direction, ctx)?;
        a.multiply(one, direction.as_view(), zero, &mut image, ctx)?;
        *steps += 1;
        // Twice is enough to make Gram-Schmidt stable.
        for _ in 0..2 {
            let (mut weights, images) = (weights.as_tile_mut().slice(..k, ..), earlier.as_view().slice(n.., ..));
            tile::gemm(
                Op::ConjTrans,
                Op::NoTrans,
                one,
                &images,
                &new.as_view().slice(gauge.clone(), ..),
                zero,
                &mut weights,
                ctx,
            )?;
            tile::gemm(Op::NoTrans, Op::NoTrans, -one, &earlier, &weights, one, &mut new, ctx)?;
        }
        let (own, image) = (new.as_view().slice(gauge.clone(), ..), new.as_view().slice(n.., ..));
        // It is NaN if the matrix is not definite after all.
        let length = tile::dotc(&own, &image, ctx)?.re().to_f64().sqrt();
        if !length.is_normal() {
            return Ok(false);
        }
        tile::scal(T::from_f64(length.recip()), &mut new, ctx)?;
        let [direction, image] = new.as_view().split_rows(n);
        let share = tile::dotc(&new.as_view().slice(gauge.clone(), ..), &residual, ctx)?;
        tile::axpy(share, &direction, &mut correction, ctx)?;
        tile::axpy(-share, &image, &mut residual, ctx)?;
        norms.push(tile::nrm2(&residual, ctx)?.to_f64());
    }
    tile::copy(&correction, &mut residual, ctx).map(|()| true)
}

//! Householder QR of a panel: by the leaf kernel if it fits in the cache, else from its Gram matrix. Either may decline,
//! and then the recursion ends in columns that are taken one by one.

use tileblas_handles::Cpu;
use tileblas_host_kernels::faer::MatMut;
use tileblas_host_kernels::qr_scratch_len;

use super::matrices::{kernels, matrix_mut, with_scratch};
use super::{gram, vectors};
use crate::prelude::*;
use crate::providers::composed::block_from_dots;
use crate::providers::require;
use crate::views;

/// The most that the leaf takes. Past it, threads gain more than its speed does.
const LEAF_BYTES: usize = 1 << 20;

fn fits_leaf<T>((m, n): (usize, usize)) -> bool {
    n <= m && m * n * size_of::<T>() <= LEAF_BYTES
}

fn by_leaf<T: Scalar>(
    a: ViewMut<T, Cpu>,
    taus: &mut [T],
    dots: Option<MatMut<T>>,
    ctx: &ExecutionContext<Cpu>,
) -> Attempt {
    let len = qr_scratch_len(a.rows(), a.cols());
    let is_done = with_scratch(len, ctx, |scratch| Ok((kernels().qr_leaf)(matrix_mut(a), taus, dots, scratch)))?;
    require(is_done, "has a leaf kernel only for columns of moderate size")
}

pub fn factor<T: Scalar>(mut a: ViewMut<T, Cpu>, taus: &mut [T], ctx: &ExecutionContext<Cpu>) -> Attempt {
    let attempt = match fits_leaf::<T>(a.shape()) {
        true => by_leaf(a.reborrow(), taus, None, ctx),
        false => gram::factor(a.reborrow(), taus, None, ctx),
    };
    if matches!(attempt, Err(Refusal::Declined(_))) && a.cols() <= Cpu::leaf_order(Routine::Geqrf) {
        factor_columns(a, taus);
        return Ok(());
    }
    attempt
}

pub fn factor_with_block<T: Scalar>(a: ViewMut<T, Cpu>, t: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
    let n = a.cols();
    ctx.workspace(n, n + 1, |both| {
        let [mut dots, mut tau] = both.split_cols(n);
        if !fits_leaf::<T>(a.shape()) {
            // A narrow panel comes back as a call of `geqrf`.
            let is_wide = require(n > Cpu::leaf_order(Routine::Geqrf), "leaves a narrow panel to `geqrf`");
            return Ok(is_wide.and_then(|()| gram::factor(a, tau.into_col_slice(0), Some(t), ctx)));
        }
        views::clear(dots.reborrow(), ctx)?;
        let attempt = by_leaf(a, tau.col_as_mut_slice(0), Some(matrix_mut(dots.reborrow())), ctx);
        Ok(attempt.and_then(|()| {
            let mut t = t;
            views::clear(t.reborrow(), ctx)?;
            Ok(block_from_dots(dots, tau.as_view(), t, ctx)?)
        }))
    })?
}

fn factor_columns<T: Scalar>(mut a: ViewMut<T, Cpu>, taus: &mut [T]) {
    for (j, tau) in taus.iter_mut().enumerate() {
        let [column, mut rest] = a.reborrow().slice(j.., j..).split_cols(1);
        let (head, tail) = column.into_col_slice(0).split_first_mut().expect("the diagonal's row is there");
        *tau = reflector(head, tail);
        for column in 0..rest.cols() {
            let (top, below) = rest.col_as_mut_slice(column).split_first_mut().expect("the diagonal's row is there");
            let weight = tau.conj() * (*top + vectors::dot(Symmetry::Hermitian, tail, below));
            *top -= weight;
            vectors::zip_with(tail, below, |v, entry| *entry -= v * weight);
        }
    }
}

/// Turns a column into LAPACK's reflector: `head` becomes the real diagonal entry, `tail` the vector under its
/// implicit one, and `tau` is returned.
fn reflector<T: Scalar>(head: &mut T, tail: &mut [T]) -> T {
    let tail_norm = vectors::norm(tail);
    if tail_norm.is_zero() && head.im().is_zero() {
        return T::zero();
    }
    let norm = vectors::norm(&[head.re(), head.im(), tail_norm]);
    let least = T::Real::MIN_POSITIVE / T::epsilon();
    if norm < least || (norm.is_finite() && norm > T::Real::one() / least) {
        // Here the entries have lost digits, or their sum or its reciprocal would. Powers of two scale exactly.
        let scale = if norm < least { T::Real::one() / least } else { least };
        *head = head.mul_real(scale);
        vectors::map(tail, |entry| entry.mul_real(scale));
        let tau = reflector(head, tail);
        *head = head.mul_real(T::Real::one() / scale);
        return tau;
    }
    let beta = T::from_real(if head.re() < T::Real::zero() { norm } else { -norm });
    let (tau, scale) = (vectors::quotient(beta - *head, beta), vectors::quotient(T::one(), *head - beta));
    vectors::map(tail, |entry| entry * scale);
    *head = beta;
    tau
}

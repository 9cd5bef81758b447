//! The Householder QR of a tall panel from its Gram matrix: two passes over the panel, which all threads share.
//!
//! With `Aᴴ·A = Rᴴ·R`, take signs `S` and factor `A − [S·R; 0] = V·M` without pivoting. Then `V` holds the reflectors,
//! `S·R` is the triangle that they leave, and `T = −M·R⁻¹·S·V₁⁻ᴴ`. That is stable only if `R` is well conditioned.

use tileblas_handles::Cpu;
use tileblas_host_kernels::LEAF_ORDER;

use super::vectors;
use crate::prelude::*;
use crate::providers::require;
use crate::views;

/// The most by which the errors in the Gram matrix may grow on their way into `Q`.
const MOST_GROWTH: f64 = 1.5;

/// Rows are summed in blocks of this size, which stay in the second-level cache beside their packed copies.
const BLOCK_BYTES: usize = 128 << 10;

pub fn factor<T: Scalar>(
    mut a: ViewMut<T, Cpu>,
    taus: &mut [T],
    t: Option<ViewMut<T, Cpu>>,
    ctx: &ExecutionContext<Cpu>,
) -> Attempt {
    let ((m, n), one) = (a.shape(), T::one());
    require(n <= LEAF_ORDER && m >= 4 * n, "has only a leaf kernel for a panel that is not tall")?;
    // A reflector that has nothing to remove is the identity, which the signs here would miss.
    let reaches_down = |j: usize| a.col_as_slice(j)[n..].iter().any(|entry| !entry.is_zero());
    require((0..n).all(reaches_down), "takes a tall panel whole only if each column reaches under the square")?;
    let is_factored = ctx.on_pool(|ctx| {
        ctx.workspace(n, 2 * n, |both| {
            let [mut r, mut inverse] = both.split_cols(n);
            // Most panels that are unfit show it in an even sample, long before the whole sum is known.
            if !is_sample_fit(a.as_view(), r.reborrow(), inverse.reborrow(), ctx)? {
                return Ok(false);
            }
            sum_gram(a.as_view(), r.reborrow(), ctx)?;
            if growth(r.reborrow(), inverse.reborrow(), ctx)? > MOST_GROWTH {
                return Ok(false);
            }
            let [mut top, below] = a.reborrow().split_rows(n);
            eliminate(top.reborrow(), r.reborrow(), taus);
            views::trsm(Side::Right, Uplo::Upper, Op::NoTrans, Diag::NonUnit, one, top.as_view(), below, ctx)?;
            if let Some(mut t) = t {
                views::clear(t.reborrow(), ctx)?;
                views::lacpy(Part::Upper, top.as_view(), t.reborrow(), ctx)?;
                views::trsm(
                    Side::Right,
                    Uplo::Upper,
                    Op::NoTrans,
                    Diag::NonUnit,
                    -one,
                    r.as_view(),
                    t.reborrow(),
                    ctx,
                )?;
                views::trsm(Side::Right, Uplo::Lower, Op::ConjTrans, Diag::Unit, one, top.as_view(), t, ctx)?;
            }
            views::lacpy(Part::Upper, r.as_view(), top, ctx).map(|()| true)
        })
    })?;
    require(is_factored, "takes a tall panel whole only if it is well conditioned")
}

/// Whether some rows from all over the panel are not far from being well conditioned, or would be most of it.
fn is_sample_fit<T: Scalar>(
    a: View<T, Cpu>,
    mut gram: ViewMut<T, Cpu>,
    inverse: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Result<bool> {
    let ((m, n), run) = (a.shape(), 8);
    if m < 64 * n {
        return Ok(true);
    }
    let runs = 4 * n.div_ceil(run);
    ctx.workspace(runs * run, n, |mut sample| {
        for (index, mut rows) in sample.reborrow().row_chunks(run).enumerate() {
            let top = index * (m / runs);
            rows.copy_from(a.slice(top..top + run, ..), ctx)?;
        }
        sum_gram(sample.as_view(), gram.reborrow(), ctx)
    })?;
    Ok(growth(gram, inverse, ctx)? < 4.0 * MOST_GROWTH)
}

/// The upper triangle of `Aᴴ·A`, as a tree of sums.
fn sum_gram<T: Scalar>(a: View<T, Cpu>, mut gram: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let ((m, n), one) = (a.shape(), T::one());
    if m <= 256 || m * n * size_of::<T>() <= BLOCK_BYTES {
        return views::rank_k(Symmetry::Hermitian, Uplo::Upper, Op::ConjTrans, one, a, T::zero(), gram, ctx);
    }
    let [upper, lower] = a.split_rows(m / 2);
    ctx.workspace(n, n, |mut other| {
        ctx.join(|ctx| sum_gram(upper, gram.reborrow(), ctx), |ctx| sum_gram(lower, other.reborrow(), ctx))?;
        views::geadd(Part::Upper, Op::NoTrans, one, other.as_view(), one, gram, ctx)
    })
}

/// Turns the Gram matrix into `R`, and returns the mean of `1/σ²` for columns of norm 1. That is infinite if there is
/// no `R`, or if a sum may have left the range.
fn growth<T: Scalar>(mut r: ViewMut<T, Cpu>, mut inverse: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Result<f64> {
    let (n, least) = (r.rows(), T::Real::MIN_POSITIVE / (T::epsilon() * T::epsilon()));
    if !(0..n).map(|j| r[(j, j)].re()).all(|square| least < square && square < T::Real::one() / least) {
        return Ok(f64::INFINITY);
    }
    match ctx.deferred(|ctx| views::potrf(Uplo::Upper, r.reborrow(), ctx)) {
        Err(Error::NotPositiveDefinite { .. }) => return Ok(f64::INFINITY),
        factored => factored?,
    }
    for j in 0..n {
        let column = &r.col_as_slice(j)[..=j];
        let scale = T::Real::one() / vectors::norm(column);
        vectors::zip_with(column, inverse.col_as_mut_slice(j), |entry, scaled| *scaled = entry.mul_real(scale));
    }
    views::trtri_unchecked(Uplo::Upper, Diag::NonUnit, inverse.reborrow(), ctx)?;
    let sum: f64 = (0..n).map(|j| vectors::norm(&inverse.col_as_slice(j)[..=j]).to_f64().powi(2)).sum();
    Ok(if sum.is_nan() { f64::INFINITY } else { sum / n as f64 })
}

/// Turns the top square into `V₁` and `M`, and `R` into `S·R`. Each sign opposes its pivot, which keeps this stable.
fn eliminate<T: Scalar>(mut top: ViewMut<T, Cpu>, mut r: ViewMut<T, Cpu>, taus: &mut [T]) {
    for (j, tau) in taus.iter_mut().enumerate() {
        let sign = if top[(j, j)].re() < T::Real::zero() { T::Real::one() } else { -T::Real::one() };
        for k in j..top.cols() {
            r[(j, k)] = r[(j, k)].mul_real(sign);
            top[(j, k)] -= r[(j, k)];
        }
        let [column, mut rest] = top.reborrow().slice(j.., j..).split_cols(1);
        let (&mut pivot, multipliers) =
            column.into_col_slice(0).split_first_mut().expect("the diagonal's row is there");
        *tau = -vectors::quotient(pivot, r[(j, j)]);
        let reciprocal = vectors::quotient(T::one(), pivot);
        vectors::map(multipliers, |entry| entry * reciprocal);
        for k in 0..rest.cols() {
            let (&mut head, below) = rest.col_as_mut_slice(k).split_first_mut().expect("the diagonal's row is there");
            vectors::zip_with(multipliers, below, |multiplier, entry| *entry -= multiplier * head);
        }
    }
}

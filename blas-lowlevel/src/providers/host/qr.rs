//! Householder QR of a narrow panel, column by column.

use tileblas_handles::Cpu;

use super::vectors;
use crate::prelude::*;

pub fn factor_columns<T: Scalar>(mut a: ViewMut<T, Cpu>, taus: &mut [T]) {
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

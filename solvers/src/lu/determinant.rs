//! The determinant, in a form that cannot overflow.

use tileblas_handles::c64;

use super::Lu;
use crate::prelude::*;

/// The determinant `sign·exp(log_abs)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Determinant<T: Scalar> {
    /// Of modulus one, or zero for a singular matrix.
    pub sign: T,
    /// The natural logarithm of the modulus: minus infinity for a singular matrix.
    pub log_abs: T::Real,
}

impl<T: Scalar> Determinant<T> {
    /// The determinant itself, which may overflow or underflow.
    pub fn value(self) -> T {
        self.sign.mul_real(T::Real::from_f64(self.log_abs.to_f64().exp()))
    }
}

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Lu<T, B, M> {
    /// The sign and the logarithm of the determinant of `A`. It waits for the device.
    pub fn determinant(&self, ctx: &ExecutionContext<B>) -> Result<Determinant<T>> {
        order_of("determinant", "self", self.factor())?;
        if self.zero_pivot.is_some() {
            return Ok(Determinant { sign: T::zero(), log_abs: T::Real::from_f64(f64::NEG_INFINITY) });
        }
        let (mut sign, mut log_abs) = (c64::ONE, 0.0);
        let diagonal = self.factor().diagonal().to_col_major(ctx)?.into_iter().map(T::to_c64);
        for (step, (pivot, row)) in diagonal.zip(self.pivots.to_indices(ctx)?).enumerate() {
            sign *= if row == step { pivot } else { -pivot } / pivot.norm();
            log_abs += pivot.norm().ln();
        }
        Ok(Determinant { sign: T::from_c64(sign / sign.norm()), log_abs: T::Real::from_f64(log_abs) })
    }
}

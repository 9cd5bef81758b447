//! The determinant, in a form that cannot overflow.

use tileblas_handles::c64;

use crate::prelude::*;
use crate::{Lu, Qr};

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

    /// That of a triangular factor, where each step of the factorization adds a factor of modulus one.
    fn of_triangle<B: Backend>(
        factor: TileRef<T, B>,
        turns: impl Iterator<Item = c64>,
        ctx: &ExecutionContext<B>,
    ) -> Result<Self> {
        order_of("determinant", "self", factor)?;
        Ok(Self::of_diagonal(&factor.diagonal().to_col_major(ctx)?, turns))
    }

    pub(crate) fn of_diagonal(diagonal: &[T], turns: impl Iterator<Item = c64>) -> Self {
        let (mut sign, mut log_abs) = (c64::ONE, 0.0);
        for (pivot, turn) in diagonal.iter().map(|pivot| pivot.to_c64()).zip(turns) {
            if pivot == c64::ZERO {
                return Self { sign: T::zero(), log_abs: T::Real::from_f64(f64::NEG_INFINITY) };
            }
            sign *= turn * (pivot / pivot.norm());
            log_abs += pivot.norm().ln();
        }
        Self { sign: T::from_c64(sign / sign.norm()), log_abs: T::Real::from_f64(log_abs) }
    }
}

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Lu<T, B, M> {
    /// The sign and the logarithm of the determinant of `A`. It waits for the device.
    pub fn determinant(&self, ctx: &ExecutionContext<B>) -> Result<Determinant<T>> {
        let swaps = self.pivots().to_indices(ctx)?.into_iter().enumerate();
        Determinant::of_triangle(
            self.factor(),
            swaps.map(|(step, row)| if row == step { c64::ONE } else { -c64::ONE }),
            ctx,
        )
    }
}

impl<T: Scalar, B: Backend, M: AsTile<T, B>> Qr<T, B, M> {
    /// The sign and the logarithm of the determinant of `A`. It waits for the device.
    pub fn determinant(&self, ctx: &ExecutionContext<B>) -> Result<Determinant<T>> {
        let taus = self.tau().to_col_major(ctx)?.into_iter().map(T::to_c64);
        Determinant::of_triangle(
            self.factor(),
            taus.map(|tau| if tau == c64::ZERO { c64::ONE } else { -tau / tau.conj() }),
            ctx,
        )
    }
}

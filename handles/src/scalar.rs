//! The four scalar types, and what generic algorithms may ask of them.

use std::fmt::{self, Debug, Display, LowerExp};
use std::iter::Sum;
use std::ops::Neg;
use std::str::FromStr;

use num_complex::Complex;
use num_traits::NumAssign;

use crate::{Element, Error};

/// A complex number made of two `f32`.
#[allow(non_camel_case_types)]
pub type c32 = Complex<f32>;
/// A complex number made of two `f64`.
#[allow(non_camel_case_types)]
pub type c64 = Complex<f64>;

/// A scalar type as a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DType {
    /// `f32`
    F32,
    /// `f64`
    F64,
    /// [`c32`]
    C32,
    /// [`c64`]
    C64,
}

impl DType {
    /// The four types, in the order of the BLAS prefixes s, d, c and z.
    pub const ALL: [Self; 4] = [Self::F32, Self::F64, Self::C32, Self::C64];

    /// The type's name in Rust.
    pub const fn name(self) -> &'static str {
        ["f32", "f64", "c32", "c64"][self as usize]
    }

    /// The size of one value in bytes.
    pub const fn size(self) -> usize {
        [4, 8, 8, 16][self as usize]
    }

    /// Whether values have an imaginary part.
    pub const fn is_complex(self) -> bool {
        matches!(self, Self::C32 | Self::C64)
    }
}

impl Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown = || Error::invalid("parse", "dtype", format!("`{name}` is not one of f32, f64, c32, c64"));
        Self::ALL.into_iter().find(|dtype| dtype.name() == name).ok_or_else(unknown)
    }
}

/// `f32`, `f64`, [`c32`] or [`c64`].
pub trait Scalar:
    Element + NumAssign + Neg<Output = Self> + Sum + Default + Debug + Display + LowerExp + sealed::Sealed
{
    /// The type of the real and imaginary parts.
    type Real: RealScalar;
    /// The single-precision type of the same kind: `f32` or [`c32`].
    type Single: Scalar;
    /// This type as a value.
    const DTYPE: DType;
    /// Whether values have an imaginary part.
    const IS_COMPLEX: bool = Self::DTYPE.is_complex();

    /// The number `re + i·im`. A real type drops `im`.
    fn from_parts(re: Self::Real, im: Self::Real) -> Self;
    /// The real part.
    fn re(self) -> Self::Real;
    /// The imaginary part: zero for a real type.
    fn im(self) -> Self::Real;
    /// The modulus, without needless overflow.
    fn abs(self) -> Self::Real;
    /// The principal square root.
    fn sqrt(self) -> Self;
    /// This type's entry in a table.
    fn select<F: ScalarFamily>(table: &PerScalar<F>) -> &F::Of<Self>;

    /// A real number as this type.
    #[inline]
    fn from_real(re: Self::Real) -> Self {
        Self::from_parts(re, num_traits::zero())
    }

    /// The nearest value to `value`.
    #[inline]
    fn from_f64(value: f64) -> Self {
        Self::from_real(RealScalar::narrow(value))
    }

    /// The nearest value to `value`. A real type drops the imaginary part.
    #[inline]
    fn from_c64(value: c64) -> Self {
        Self::from_parts(RealScalar::narrow(value.re), RealScalar::narrow(value.im))
    }

    /// The same number in the widest type.
    #[inline]
    fn to_c64(self) -> c64 {
        c64::new(self.re().to_f64(), self.im().to_f64())
    }

    /// The complex conjugate.
    #[inline]
    fn conj(self) -> Self {
        Self::from_parts(self.re(), -self.im())
    }

    /// The square of the modulus.
    #[inline]
    fn abs2(self) -> Self::Real {
        if Self::IS_COMPLEX { self.re() * self.re() + self.im() * self.im() } else { self.re() * self.re() }
    }

    /// The product with a real number.
    #[inline]
    fn mul_real(self, factor: Self::Real) -> Self {
        Self::from_parts(self.re() * factor, self.im() * factor)
    }

    /// Whether neither part is NaN or infinite.
    #[inline]
    fn is_finite(self) -> bool {
        self.to_c64().is_finite()
    }

    /// The distance from 1 to the next larger number.
    #[inline]
    fn epsilon() -> Self::Real {
        RealScalar::EPSILON
    }
}

/// `f32` or `f64`.
pub trait RealScalar: Scalar<Real = Self> + PartialOrd {
    /// The distance from 1 to the next larger number.
    const EPSILON: Self;
    /// The smallest positive number that has full precision.
    const MIN_POSITIVE: Self;

    /// The nearest value to `value`.
    fn narrow(value: f64) -> Self;
    /// The same number as an `f64`.
    fn to_f64(self) -> f64;
}

/// A type for each scalar, to be kept in a [`PerScalar`].
pub trait ScalarFamily {
    /// The type that goes with `T`.
    type Of<T: Scalar>;
}

/// A value for each scalar, from which generic code takes its own with [`Scalar::select`].
///
/// This lets code be compiled once for the four scalars, and still be reached with `T: Scalar` as the only bound.
pub struct PerScalar<F: ScalarFamily>(pub F::Of<f32>, pub F::Of<f64>, pub F::Of<c32>, pub F::Of<c64>);

mod sealed {
    pub trait Sealed {}
}

macro_rules! scalar_pair {
    ($real:ident: $real_dtype:ident at $real_slot:tt, $complex:ident: $complex_dtype:ident at $complex_slot:tt) => {
        impl sealed::Sealed for $real {}
        impl sealed::Sealed for $complex {}

        impl RealScalar for $real {
            const EPSILON: Self = $real::EPSILON;
            const MIN_POSITIVE: Self = $real::MIN_POSITIVE;

            #[inline]
            fn narrow(value: f64) -> Self {
                value as Self
            }
            #[inline]
            fn to_f64(self) -> f64 {
                self as f64
            }
        }

        impl Scalar for $real {
            type Real = Self;
            type Single = f32;
            const DTYPE: DType = DType::$real_dtype;

            #[inline]
            fn from_parts(re: Self, _: Self) -> Self {
                re
            }
            #[inline]
            fn re(self) -> Self {
                self
            }
            #[inline]
            fn im(self) -> Self {
                0.0
            }
            #[inline]
            fn abs(self) -> Self {
                $real::abs(self)
            }
            #[inline]
            fn sqrt(self) -> Self {
                $real::sqrt(self)
            }
            #[inline]
            fn select<F: ScalarFamily>(table: &PerScalar<F>) -> &F::Of<Self> {
                &table.$real_slot
            }
        }

        impl Scalar for $complex {
            type Real = $real;
            type Single = c32;
            const DTYPE: DType = DType::$complex_dtype;

            #[inline]
            fn from_parts(re: $real, im: $real) -> Self {
                Complex { re, im }
            }
            #[inline]
            fn re(self) -> $real {
                self.re
            }
            #[inline]
            fn im(self) -> $real {
                self.im
            }
            #[inline]
            fn abs(self) -> $real {
                self.norm()
            }
            #[inline]
            fn sqrt(self) -> Self {
                Complex::sqrt(self)
            }
            #[inline]
            fn select<F: ScalarFamily>(table: &PerScalar<F>) -> &F::Of<Self> {
                &table.$complex_slot
            }
        }
    };
}

scalar_pair!(f32: F32 at 0, c32: C32 at 2);
scalar_pair!(f64: F64 at 1, c64: C64 at 3);

//! One name for each of pulp's operations, over the four scalars.

use bytemuck::Pod;
use faer::Conj;
use faer::traits::ComplexField;
use num_complex::{Complex32, Complex64, ComplexFloat};
use num_traits::{Float, NumAssign};
use pulp::Simd;

pub trait Vectorized:
    ComplexField + Pod + NumAssign + ComplexFloat<Real = <Self as Vectorized>::Part> + From<Self::Part>
{
    /// The type of the real and imaginary parts.
    type Part: Vectorized + Float;
    type Vector<S: Simd>: Pod;
    const PARTS: usize = size_of::<Self>() / size_of::<Self::Part>();

    fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
    fn plus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn times<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    /// `a·b + c`
    fn times_plus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>, c: Self::Vector<S>) -> Self::Vector<S>;

    /// `conj(a)·b + c`
    fn conjugate_times_plus<S: Simd>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        c: Self::Vector<S>,
    ) -> Self::Vector<S>;
    /// The product with `i`, for complex numbers.
    fn turned<S: Simd>(simd: S, a: Self::Vector<S>) -> Self::Vector<S>;
    fn conjugate(self) -> Self;
    fn times_part(self, factor: Self::Part) -> Self;
    /// The square root of the real part and its reciprocal, if that part is positive and finite.
    fn pivot_root(self) -> Option<(Self, Self)>;

    #[inline(always)]
    fn conjugate_if(self, conj: Conj) -> Self {
        if conj == Conj::Yes { self.conjugate() } else { self }
    }

    /// For a complex number, neither its square nor that of the result need be in range.
    #[inline(always)]
    fn reciprocal(self) -> Self {
        if Self::PARTS == 1 {
            return Float::recip(self.re()).into();
        }
        let scale = Float::recip(Float::max(Float::abs(self.re()), Float::abs(self.im())));
        let unit = self.times_part(scale);
        unit.conjugate().times_part(scale / (unit * unit.conjugate()).re())
    }

    /// The product with `i`, for a complex number.
    #[inline(always)]
    fn times_i(self) -> Self {
        let mut turned = [self.conjugate()];
        bytemuck::cast_slice_mut::<Self, Self::Part>(&mut turned).reverse();
        turned[0]
    }
}

macro_rules! vectorized {
    ($scalar:ty, $part:ty, $vector:ident, $splat:ident, $add:ident, $mul:ident, $mul_add:ident, $conj_mul_add:ident $(, $turn:ident)*) => {
        impl Vectorized for $scalar {
            type Part = $part;
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }
            #[inline(always)]
            fn plus<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$add(a, b)
            }
            #[inline(always)]
            fn times<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$mul(a, b)
            }
            #[inline(always)]
            fn times_plus<S: Simd>(simd: S, a: S::$vector, b: S::$vector, c: S::$vector) -> S::$vector {
                simd.$mul_add(a, b, c)
            }
            #[inline(always)]
            fn conjugate_times_plus<S: Simd>(simd: S, a: S::$vector, b: S::$vector, c: S::$vector) -> S::$vector {
                simd.$conj_mul_add(a, b, c)
            }
            #[inline(always)]
            fn turned<S: Simd>(_simd: S, a: S::$vector) -> S::$vector {
                $(let a = _simd.$turn(a);)*
                a
            }
            #[inline(always)]
            fn conjugate(self) -> Self {
                ComplexFloat::conj(self)
            }
            #[inline(always)]
            fn times_part(self, factor: $part) -> Self {
                self * factor
            }
            #[inline(always)]
            fn pivot_root(self) -> Option<(Self, Self)> {
                let pivot = ComplexFloat::re(self);
                (pivot > 0.0 && pivot.is_finite()).then(|| (pivot.sqrt().into(), pivot.sqrt().recip().into()))
            }
        }
    };
}

vectorized!(f32, f32, f32s, splat_f32s, add_f32s, mul_f32s, mul_add_e_f32s, mul_add_e_f32s);
vectorized!(f64, f64, f64s, splat_f64s, add_f64s, mul_f64s, mul_add_e_f64s, mul_add_e_f64s);
vectorized!(
    Complex32,
    f32,
    c32s,
    splat_c32s,
    add_c32s,
    mul_e_c32s,
    mul_add_e_c32s,
    conj_mul_add_e_c32s,
    conj_c32s,
    swap_re_im_c32s
);
vectorized!(
    Complex64,
    f64,
    c64s,
    splat_c64s,
    add_c64s,
    mul_e_c64s,
    mul_add_e_c64s,
    conj_mul_add_e_c64s,
    conj_c64s,
    swap_re_im_c64s
);

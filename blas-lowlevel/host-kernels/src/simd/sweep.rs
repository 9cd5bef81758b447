//! Products of a few columns with a vector, from either side, in one pass over the columns.

use bytemuck::{Zeroable, cast_slice};
use faer::Conj;
use pulp::{Arch, Simd, WithSimd};

use super::Vectorized;

/// The columns that share a pass.
pub const GROUP: usize = 4;

/// What is done with a group of columns `R`. All slices have one length.
pub struct Sweep<'a, T> {
    /// The columns.
    pub columns: [&'a [T]; GROUP],
    /// `y ← y + R·weights`
    pub add: Option<([T; GROUP], &'a mut [T])>,
    /// Asks for `Rᵀ·x`, or with conjugation `Rᴴ·x`.
    pub dot: Option<(Conj, &'a [T])>,
}

pub fn sweep<T: Vectorized>(sweep: Sweep<'_, T>) -> [T; GROUP] {
    Arch::new().dispatch(sweep)
}

impl<T: Vectorized> WithSimd for Sweep<'_, T> {
    type Output = [T; GROUP];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> [T; GROUP] {
        let (columns, zeros) = (self.columns, [T::zero(); GROUP]);
        match (self.add, self.dot.map(|(conj, x)| (T::PARTS > 1 && conj == Conj::Yes, x))) {
            (Some((weights, y)), None) => run::<T, S, true, false, false>(simd, columns, weights, y, &[]),
            (Some((weights, y)), Some((false, x))) => run::<T, S, true, true, false>(simd, columns, weights, y, x),
            (Some((weights, y)), Some((true, x))) => run::<T, S, true, true, true>(simd, columns, weights, y, x),
            (None, Some((false, x))) => run::<T, S, false, true, false>(simd, columns, zeros, &mut [], x),
            (None, Some((true, x))) => run::<T, S, false, true, true>(simd, columns, zeros, &mut [], x),
            (None, None) => zeros,
        }
    }
}

#[inline(always)]
fn run<T: Vectorized, S: Simd, const ADDS: bool, const DOTS: bool, const CONJUGATES: bool>(
    simd: S,
    columns: [&[T]; GROUP],
    weights: [T; GROUP],
    y: &mut [T],
    x: &[T],
) -> [T; GROUP] {
    let (len, lanes) = (columns[0].len(), size_of::<T::Vector<S>>() / size_of::<T>());
    assert!(columns.iter().all(|column| column.len() == len) && (!ADDS || y.len() == len) && (!DOTS || x.len() == len));
    let splats = [0, 1, 2, 3].map(
        #[inline(always)]
        |c| T::splat(simd, weights[c]),
    );
    // Two sets of sums, so that enough additions are in flight.
    let mut sums: [[T::Vector<S>; GROUP]; 2] = Zeroable::zeroed();
    let whole = len / (2 * lanes) * 2 * lanes;
    for top in (0..whole).step_by(2 * lanes) {
        for (half, sums) in sums.iter_mut().enumerate() {
            let i = top + half * lanes;
            // SAFETY: a vector from `i` on lies in each slice that is used.
            let load = |values: &[T]| unsafe { values.as_ptr().add(i).cast::<T::Vector<S>>().read_unaligned() };
            let mut added = if ADDS { load(y) } else { Zeroable::zeroed() };
            let x = if DOTS { load(x) } else { Zeroable::zeroed() };
            for c in 0..GROUP {
                let entries = load(columns[c]);
                added = T::times_plus(simd, splats[c], entries, added);
                sums[c] = match CONJUGATES {
                    true => T::conjugate_times_plus(simd, entries, x, sums[c]),
                    false => T::times_plus(simd, entries, x, sums[c]),
                };
            }
            if ADDS {
                // SAFETY: as for the loads.
                unsafe { y.as_mut_ptr().add(i).cast::<T::Vector<S>>().write_unaligned(added) };
            }
        }
    }
    let mut dots = [T::zero(); GROUP];
    for c in 0..GROUP {
        if DOTS {
            cast_slice::<_, T>(&[T::plus(simd, sums[0][c], sums[1][c])]).iter().for_each(|&sum| dots[c] += sum);
        }
        for i in whole..len {
            if ADDS {
                y[i] += columns[c][i] * weights[c];
            }
            if DOTS {
                dots[c] += columns[c][i].conjugate_if(if CONJUGATES { Conj::Yes } else { Conj::No }) * x[i];
            }
        }
    }
    dots
}

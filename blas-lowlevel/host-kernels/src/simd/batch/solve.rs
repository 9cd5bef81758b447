//! Forward substitution.

use faer::{Conj, MatMut, MatRef};
use pulp::{Arch, Simd, WithSimd};

use super::{CHAINS, Items, add_product, mapped, plus_product, product, workspace};
use crate::simd::{Vectorized, strip};

pub fn solve<T: Vectorized>(
    l: (Items<MatRef<'_, T>>, Conj),
    unit: bool,
    alpha: T,
    b: Items<MatMut<'_, T>>,
    scratch: &mut [T],
) {
    assert!(l.0.count == b.count);
    Arch::new().dispatch(Solve { l, unit, alpha, b, scratch });
}

struct Solve<'a, 'b, T> {
    l: (Items<MatRef<'a, T>>, Conj),
    unit: bool,
    alpha: T,
    b: Items<MatMut<'b, T>>,
    scratch: &'a mut [T],
}

impl<T: Vectorized> WithSimd for Solve<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { l: (triangles, conj), unit, alpha, mut b, scratch } = self;
        let (n, sides) = b.first.shape();
        // `−L`, with the reciprocals of `L` on its diagonal.
        let (l, ld, x) = workspace::<T, S>(n, scratch);
        for start in (0..b.count).step_by(strip::height::<T, S>()) {
            if start == 0 || triangles.stride != 0 {
                let group = triangles.group::<S>(start);
                for (j, column) in l.chunks_exact_mut(ld).enumerate() {
                    group.foresee::<S>(j);
                    if !unit {
                        column[j] =
                            mapped::<T, S>(group.load::<S>(j, j), |entry| entry.conjugate_if(conj).reciprocal());
                    }
                    for (i, entry) in (j + 1..n).zip(&mut column[j + 1..]) {
                        *entry = mapped::<T, S>(group.load::<S>(i, j), |entry| -entry.conjugate_if(conj));
                    }
                }
            }
            let group = b.group::<S>(start);
            for side in 0..sides {
                for (i, entry) in x[..n].iter_mut().enumerate() {
                    *entry = strip::scaled::<T, S>(simd, group.0.load::<S>(i, side), alpha);
                }
                for top in (0..n).step_by(CHAINS) {
                    let (solved, open) = x.split_at_mut(top);
                    let run = &mut open[..CHAINS];
                    add_product::<T, S>(simd, run, (&l[top..], ld), solved);
                    for k in top..n.min(top + CHAINS) {
                        let value =
                            if unit { run[k - top] } else { product::<T, S>(simd, run[k - top], l[k * ld + k]) };
                        run[k - top] = value;
                        group.store::<S>(k, side, &value);
                        for (entry, multiplier) in run[k - top + 1..].iter_mut().zip(&l[k * ld + k + 1..]) {
                            *entry = plus_product::<T, S>(simd, *entry, *multiplier, value);
                        }
                    }
                }
            }
        }
    }
}

//! Left-looking Cholesky factorizations.

use faer::MatMut;
use num_traits::{Float, Zero};
use pulp::{Arch, Simd, WithSimd};

use super::{CHAINS, Items, add_product, mapped, product, workspace};
use crate::simd::{Vectorized, strip};

pub fn cholesky<T: Vectorized>(a: Items<MatMut<'_, T>>, statuses: &mut [i32], scratch: &mut [T]) {
    assert!(statuses.len() == a.count);
    Arch::new().dispatch(Cholesky { a, statuses, scratch });
}

struct Cholesky<'a, 'b, T> {
    a: Items<MatMut<'b, T>>,
    statuses: &'a mut [i32],
    scratch: &'a mut [T],
}

impl<T: Vectorized> WithSimd for Cholesky<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mut a, statuses, scratch } = self;
        let (n, height) = (a.first.nrows(), strip::height::<T, S>());
        let (l, ld, weights) = workspace::<T, S>(n, scratch);
        for (start, statuses) in (0..).step_by(height).zip(statuses.chunks_mut(height)) {
            let group = a.group::<S>(start);
            statuses.fill(0);
            for j in 0..n {
                let (done, open) = l.split_at_mut(j * ld);
                let column = &mut open[j..j + (n - j).next_multiple_of(CHAINS)];
                group.0.foresee::<S>(j);
                for (i, entry) in (j..n).zip(&mut *column) {
                    *entry = group.0.load::<S>(i, j);
                }
                for (k, weight) in weights[..j].iter_mut().enumerate() {
                    *weight = mapped::<T, S>(done[k * ld + j], |entry| -entry.conjugate());
                }
                add_product::<T, S>(simd, column, (done.get(j..).unwrap_or_default(), ld), &weights[..j]);

                let is_good = |pivot: &T| (pivot.re() > T::Part::zero()) & (pivot.re() < T::Part::infinity());
                let pivots: &[T] = bytemuck::cast_slice(&column[0]);
                if !pivots.iter().fold(true, |all, pivot| all & is_good(pivot)) {
                    let failed =
                        statuses.iter_mut().zip(pivots).filter(|(status, pivot)| **status == 0 && !is_good(pivot));
                    failed.for_each(|(status, _)| *status = j as i32 + 1);
                }
                let root = mapped::<T, S>(column[0], |pivot| Float::sqrt(pivot.re()).into());
                let reciprocal = mapped::<T, S>(root, |root| Float::recip(root.re()).into());
                column[0] = root;
                for entry in &mut column[1..n - j] {
                    *entry = product::<T, S>(simd, *entry, reciprocal);
                }
                for (i, entry) in (j..n).zip(&*column) {
                    group.store::<S>(i, j, entry);
                }
            }
        }
    }
}

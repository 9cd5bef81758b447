//! Left-looking Cholesky factorizations.

use bytemuck::Zeroable;
use faer::MatMut;
use num_traits::Float;
use pulp::{Arch, Simd, WithSimd};

use super::{CHAINS, Items, add_product, mapped, plus_product, product, workspace};
use crate::simd::Vectorized;
use crate::simd::strip::{self, Column};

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
            // A root times its reciprocal is NaN unless the pivot was positive and finite.
            let mut probe = Column::<T, S>::zeroed();
            for j in 0..n {
                let (done, open) = l.split_at_mut(j * ld);
                let column = &mut open[j..j + (n - j).next_multiple_of(CHAINS)];
                group.0.foresee::<S>(j);
                // The column is held negated, so that its update is a sum.
                for (i, entry) in (j..n).zip(&mut *column) {
                    *entry = mapped::<T, S>(group.0.load::<S>(i, j), |entry| -entry);
                }
                for (k, weight) in weights[..j].iter_mut().enumerate() {
                    *weight = mapped::<T, S>(done[k * ld + j], T::conjugate);
                }
                add_product::<T, S>(simd, column, (done.get(j..).unwrap_or_default(), ld), &weights[..j]);

                let root = mapped::<T, S>(column[0], |negated| Float::sqrt(-negated.re()).into());
                let scale = mapped::<T, S>(root, |root| (-Float::recip(root.re())).into());
                probe = plus_product::<T, S>(simd, probe, root, scale);
                column[0] = root;
                for entry in &mut column[1..n - j] {
                    *entry = product::<T, S>(simd, *entry, scale);
                }
                for (i, entry) in (j..n).zip(&*column) {
                    group.store::<S>(i, j, entry);
                }
            }
            for (lane, (status, probe)) in statuses.iter_mut().zip(strip::entries::<T, S>(&mut probe)).enumerate() {
                let is_bad = |&j: &usize| bytemuck::cast_slice::<_, T>(&l[j * ld + j])[lane].pivot_root().is_none();
                *status = if Float::is_nan(probe.re()) { (0..n).find(is_bad).map_or(0, |j| j as i32 + 1) } else { 0 };
            }
        }
    }
}

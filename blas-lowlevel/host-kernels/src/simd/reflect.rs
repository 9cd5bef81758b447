//! A block of reflectors `I − V·T·Vᴴ`, applied to one strip after another while each is in the cache.

use bytemuck::Zeroable;
use faer::MatMut;
use faer::reborrow::{Reborrow, ReborrowMut};
use pulp::{Arch, Simd, WithSimd};

use super::strip::{self, Column};
use super::triangular::apply_to_strip;
use super::{Action, LEAF_ORDER, TALLEST, Vectorized, WIDTH, pack};
use crate::Factor;

/// The two products that `V` takes part in, each with a packing of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// `W ← C·V`
    Project,
    /// `C ← C − W·Vᵀ`
    Update,
}

/// The packed parts of a block.
#[derive(Clone, Copy)]
pub struct Reflectors<'a, T> {
    /// `V` for [`Pass::Project`] and for [`Pass::Update`].
    pub v: [&'a [T]; 2],
    /// `T` as a lower triangle that multiplies.
    pub t: &'a [T],
    /// Whether that triangle takes the reflectors last to first.
    pub is_reversed: bool,
    /// The number of reflectors.
    pub count: usize,
}

/// The values that either packing of an `m` by `k` matrix `V` takes.
pub fn packed_reflectors_len(m: usize, k: usize) -> usize {
    m.next_multiple_of(WIDTH) * k.next_multiple_of(WIDTH)
}

/// The values of scratch with which they are applied.
pub fn reflect_scratch_len(m: usize, k: usize) -> usize {
    (m.next_multiple_of(WIDTH) + k.next_multiple_of(WIDTH)) * TALLEST
}

pub fn pack_reflectors<T: Vectorized>((v, conj): Factor<'_, T>, pass: Pass, packed: &mut [T]) {
    let ((m, k), packed) = (v.shape(), packed.as_chunks_mut::<WIDTH>().0);
    let (source, sign) = if pass == Pass::Project { (v.transpose(), T::one()) } else { (v, -T::one()) };
    let depth = source.ncols();
    super::vectorized(
        #[inline(always)]
        || {
            pack::panels(
                source,
                WIDTH,
                #[inline(always)]
                |panel, j, values| {
                    packed[panel * depth + j] =
                        std::array::from_fn(|c| values[c].conjugate_if(conj).times_part(sign.re()))
                },
            )
        },
    );
    // The ones and the zeros are not stored in `V`.
    for j in 0..k {
        for i in j / WIDTH * WIDTH..=j {
            let place = match pass {
                Pass::Project => &mut packed[j / WIDTH * m + i][j % WIDTH],
                Pass::Update => &mut packed[i / WIDTH * k + j][i % WIDTH],
            };
            *place = if i == j { sign } else { T::zero() };
        }
    }
}

pub fn reflect<T: Vectorized>(reflectors: Reflectors<'_, T>, c: MatMut<'_, T>, scratch: &mut [T]) {
    Arch::new().dispatch(Reflect { reflectors, rows: c.transpose_mut(), scratch });
}

struct Reflect<'a, T> {
    reflectors: Reflectors<'a, T>,
    /// One vector to be reflected in each row.
    rows: MatMut<'a, T>,
    scratch: &'a mut [T],
}

impl<T: Vectorized> WithSimd for Reflect<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { reflectors: Reflectors { v, t, is_reversed, count: k }, rows: mut all, scratch } = self;
        let ((count, m), height) = (all.shape(), strip::height::<T, S>());
        let [projecting, updating, t] = [v[0], v[1], t].map(|packed| packed.as_chunks::<WIDTH>().0);
        let (columns, shares) =
            bytemuck::cast_slice_mut::<T, Column<T, S>>(scratch).split_at_mut(m.next_multiple_of(WIDTH));
        let shares = &mut shares[..k.next_multiple_of(WIDTH)];
        for top in (0..count).step_by(height) {
            let rows = all.rb_mut().subrows_mut(top, height.min(count - top));
            strip::load_part::<T, S>(rows.rb(), |_| 0..m, columns);
            columns[m..].fill(Zeroable::zeroed());
            shares.fill(Zeroable::zeroed());
            // In stretches, which stay in the first-level cache for all the groups.
            for start in (0..m).step_by(LEAF_ORDER) {
                let (end, groups) = (m.min(start + LEAF_ORDER), shares.as_chunks_mut::<WIDTH>().0);
                for ((left, block), group) in (0..end).step_by(WIDTH).zip(groups).zip(projecting.chunks(m)) {
                    let stretch = start.max(left)..end;
                    strip::add_long_sum::<T, S>(simd, block, &columns[stretch.clone()], &group[stretch]);
                }
            }
            let reversed = if is_reversed { k } else { 0 };
            shares[..reversed].reverse();
            apply_to_strip::<T, S>(simd, t, Action::Multiply, shares, 0..k);
            shares[..reversed].reverse();
            let blocks = columns.as_chunks_mut::<WIDTH>().0;
            for ((left, block), weights) in (0..).step_by(WIDTH).zip(blocks).zip(updating.chunks(k)) {
                *block = strip::accumulate::<T, S>(simd, *block, &shares[..k.min(left + WIDTH)], weights);
            }
            strip::store::<T, S>(columns, rows);
        }
    }
}

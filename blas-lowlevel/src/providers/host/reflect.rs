//! `larfb` with reflectors that are packed once. The threads then share out the vectors, and need not meet again.

use tileblas_handles::Cpu;
use tileblas_host_kernels::faer::Conj;
use tileblas_host_kernels::{
    Action, Pass, Reflectors, packed_reflectors_len, packed_triangle_len, reflect_scratch_len,
};

use super::matrices::{acts_as_upper, kernels, left_lower_triangle, matrix, right_hand_sides, with_scratch};
use super::parallel::Team;
use crate::prelude::*;
use crate::providers::require;

/// The most that `V` may take. Each strip reads it twice, from the last-level cache.
const MOST_BYTES: usize = 8 << 20;

/// The longest vector: a strip of them stays in the second-level cache.
const MOST_ROWS: usize = 6144;

pub fn apply_block<T: Scalar>(
    side: Side,
    op: Op,
    v: View<T, Cpu>,
    t: View<T, Cpu>,
    mut c: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Attempt {
    let ((m, k), count) = (v.shape(), side.opposite().order(c.shape()));
    require(count >= 16 && k >= 4, "packs reflectors only for many vectors")?;
    require(m <= MOST_ROWS && m * k * size_of::<T>() <= MOST_BYTES, "packs only reflectors that fit in the cache")?;
    let team = Team::new::<T>(count.saturating_mul(2 * m * k), ctx);
    let (scratch_len, v_len) = (team.workers() * reflect_scratch_len(m, k), packed_reflectors_len(m, k));
    let conjugated = if side == Side::Left { Pass::Project } else { Pass::Update };
    Ok(with_scratch(scratch_len + 2 * v_len + packed_triangle_len(k), ctx, |room| {
        let (scratch, room) = room.split_at_mut(scratch_len);
        let (packed_v, packed_t) = room.split_at_mut(2 * v_len);
        team.together(ctx, || {
            (kernels().pack_lower)(left_lower_triangle(side, Uplo::Upper, op, t), 0, false, Action::Multiply, packed_t);
            team.for_each(
                [Pass::Project, Pass::Update].into_iter().zip(packed_v.chunks_mut(v_len)),
                |(pass, packed)| {
                    (kernels().pack_reflectors)(
                        (matrix(v), if pass == conjugated { Conj::Yes } else { Conj::No }),
                        pass,
                        packed,
                    );
                },
            );
            let (v, is_reversed) = (packed_v.split_at(v_len).into(), acts_as_upper(side, Uplo::Upper, op));
            let reflectors = Reflectors { v, t: packed_t, is_reversed, count: k };
            let pieces = right_hand_sides(side, false, c.reborrow(), team, 16);
            team.for_each_with(pieces, scratch, |(_, c), scratch| (kernels().reflect)(reflectors, c, scratch));
        });
        Ok(())
    })?)
}

//! Products, solves and inverses with a triangle that is packed once. The threads then share out the right-hand sides,
//! and need not meet again.

use tileblas_handles::Cpu;
use tileblas_host_kernels::{Action, Factor, LEAF_ORDER, Sides, WIDTH, packed_triangle_len, triangle_scratch_len};

use super::matrices::{acts_as_upper, kernels, left_lower_triangle, right_hand_sides, with_scratch, work_on_sides};
use super::parallel::Team;
use crate::prelude::*;
use crate::providers::require;

const PIECES_PER_THREAD: usize = 16;

/// The most that a packed triangle takes. Each strip reads all of it, from the last-level cache.
const PACKED_BYTES: usize = 5 << 20;

/// With fewer right-hand sides, packing a large triangle costs more than the recursion loses.
const FEWEST_SIDES: usize = 48;

/// `trmm` or `trsm`.
pub fn apply<T: Scalar>(
    action: Action,
    (side, uplo, op, diag): (Side, Uplo, Op, Diag),
    alpha: T,
    a: View<T, Cpu>,
    mut b: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Attempt {
    require(a.rows() <= LEAF_ORDER || side.opposite().order(b.shape()) >= FEWEST_SIDES, "packs only for many sides")?;
    let team = Team::new::<T>(work_on_sides(a.rows(), &b), ctx);
    with_room(a.rows(), team, ctx, |packed, scratch| {
        pack(left_lower_triangle(side, uplo, op, a), diag, action, packed, team);
        let pieces = right_hand_sides(side, acts_as_upper(side, uplo, op), b.reborrow(), team, PIECES_PER_THREAD);
        team.for_each_with(pieces, scratch, |(_, b), scratch| {
            (kernels().apply_lower)(packed, action, Sides::Scaled(alpha), b, scratch);
        });
    })
}

/// `trtri` solves `X·A = I`, and `lauum` multiplies the triangle by its adjoint. Either result is a triangle again.
pub fn apply_to_itself<T: Scalar>(
    action: Action,
    uplo: Uplo,
    diag: Diag,
    mut a: ViewMut<T, Cpu>,
    ctx: &ExecutionContext<Cpu>,
) -> Attempt {
    let n = a.rows();
    let (side, op) = match (action, uplo) {
        (Action::Divide, _) => (Side::Right, Op::NoTrans),
        (Action::Multiply, Uplo::Lower) => (Side::Left, Op::ConjTrans),
        (Action::Multiply, Uplo::Upper) => (Side::Right, Op::ConjTrans),
    };
    let is_reversed = acts_as_upper(side, uplo, op);
    let team = Team::new::<T>(work_on_sides(n, &a) / 3, ctx);
    with_room(n, team, ctx, |packed, scratch| {
        pack(left_lower_triangle(side, uplo, op, a.as_view()), diag, action, packed, team);
        let pieces = right_hand_sides(side, is_reversed, a.reborrow(), team, PIECES_PER_THREAD);
        team.for_each_with(pieces, scratch, |(first, b), scratch| {
            let diagonal = |j: usize| if is_reversed { n - 1 - first - j } else { first + j };
            let sides = match action {
                Action::Divide => Sides::Identity(&diagonal, diag == Diag::Unit),
                Action::Multiply => Sides::Triangle(&diagonal),
            };
            (kernels().apply_lower)(packed, action, sides, b, scratch);
        });
    })
}

/// Wakes the team, and lends it room for a packed triangle and for each worker's strip.
fn with_room<T: Scalar>(
    n: usize,
    team: Team,
    ctx: &ExecutionContext<Cpu>,
    mut body: impl FnMut(&mut [T], &mut [T]) + Send,
) -> Attempt {
    require(n.saturating_mul(n) / 2 <= PACKED_BYTES / size_of::<T>(), "packs only a triangle that fits in the cache")?;
    let scratch_len = team.workers() * triangle_scratch_len(n);
    Ok(with_scratch(scratch_len + packed_triangle_len(n), ctx, |room| {
        let (scratch, packed) = room.split_at_mut(scratch_len);
        team.together(ctx, || body(packed, scratch));
        Ok(())
    })?)
}

fn pack<T: Scalar>((l, conj): Factor<T>, diag: Diag, action: Action, mut packed: &mut [T], team: Team) {
    let (n, height) = (l.nrows(), team.piece_len(l.nrows(), 4, 4 * WIDTH));
    let pieces = (0..n)
        .step_by(height)
        .rev()
        .map(|first| (first, packed.split_off_mut(packed_triangle_len(first)..).expect("the pieces go from the end")));
    team.for_each(pieces, |(first, packed)| {
        let end = n.min(first + height);
        (kernels().pack_lower)((l.get(..end, ..end), conj), first, diag == Diag::Unit, action, packed);
    });
}

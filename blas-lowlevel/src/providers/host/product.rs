//! Matrix products over the pool, with faer's sequential kernel or with ours.

use tileblas_handles::Cpu;
use tileblas_host_kernels::faer::Accum;
use tileblas_host_kernels::{BLOCK_HEIGHT_BYTES, Factor, Region, STRIP_BYTES, Target, WIDTH};

use super::elementwise;
use super::matrices::{factor, kernels, matrix_mut, with_scratch};
use super::parallel::Team;
use crate::prelude::*;
use crate::views;

/// For `c64`, faer's product on a triangle strays across the diagonal. So diagonal blocks of up to this order are
/// computed whole, on the stack.
const FAER_DIAGONAL_BLOCK: usize = 24;

/// The most bytes of `B` that are packed at a time. They stay in the last-level cache.
const PACKED_BYTES: usize = 4 << 20;

/// The most columns of `B` that are packed at a time.
const PACKED_COLUMNS: usize = 340 * WIDTH;

/// `alpha·op(A)·op(B) + beta·C`, on a part of a `C` that is square unless that part is all of it.
#[derive(Clone, Copy)]
pub struct Product<'a, T> {
    part: Part,
    alpha: T,
    a: Factor<'a, T>,
    b: Factor<'a, T>,
    beta: T,
}

pub type Writer<'a, T> = fn(Product<'a, T>, ViewMut<T, Cpu>, &ExecutionContext<Cpu>) -> Attempt;

impl<'a, T: Scalar> Product<'a, T> {
    #[inline]
    pub fn new(part: Part, alpha: T, a: (Op, View<'a, T, Cpu>), b: (Op, View<'a, T, Cpu>), beta: T) -> Self {
        Self { part, alpha, a: factor(a.0, a.1), b: factor(b.0, b.1), beta }
    }

    /// The product whose result is the transpose of this one's.
    pub fn transposed(self) -> Self {
        Self { a: (self.b.0.transpose(), self.b.1), b: (self.a.0.transpose(), self.a.1), ..self }
    }

    /// `syrk` or `herk`.
    pub fn rank_k(
        write: Writer<'a, T>,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: View<'a, T, Cpu>,
        beta: T,
        mut c: ViewMut<T, Cpu>,
        ctx: &ExecutionContext<Cpu>,
    ) -> Attempt {
        write(Self::new(uplo.into(), alpha, (op, a), (symmetry.opposite(op), a), beta), c.reborrow(), ctx)?;
        if symmetry == Symmetry::Hermitian {
            (0..c.rows()).for_each(|i| c[(i, i)] = T::from_real(c[(i, i)].re()));
        }
        Ok(())
    }

    #[inline]
    fn team<'c>(&self, ctx: &'c ExecutionContext<Cpu>) -> Team<'c> {
        // A thin product is bound by memory, and takes about as long as one that is eight wide.
        let [m, k, n] = [self.a.0.nrows(), self.a.0.ncols(), self.b.0.ncols()].map(|len| len.max(8));
        let work = m.saturating_mul(k).saturating_mul(n);
        Team::new::<T>(if self.part == Part::Full { work } else { work / 2 }, ctx)
    }

    /// Applies `beta`, which the kernels have only as zero or one.
    #[inline]
    fn prepare(&self, c: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Result<Accum> {
        if self.beta.is_zero() {
            return Ok(Accum::Replace);
        }
        if !self.beta.is_one() {
            views::lascl(self.part, self.beta, c, ctx)?;
        }
        Ok(Accum::Add)
    }

    /// Whether a block of `C` has anything to be written.
    fn reaches(&self, block: &ViewMut<T, Cpu>) -> bool {
        let ((top, left), (rows, cols)) = (block.origin(), block.shape());
        let reached = Region::from(self.part).rows(left..left + cols, top + rows);
        reached.start.max(top) < reached.end
    }

    #[inline]
    pub fn write_with_faer(self, mut c: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (team, accum) = (self.team(ctx), self.prepare(c.reborrow(), ctx)?);
        if self.part == Part::Full && team.pieces(2) == 1 {
            (kernels().faer_product)(matrix_mut(c), Region::Full, accum, self.a, self.b, self.alpha, 1);
            return Ok(());
        }
        // faer's own threads share their packing, but spin while they wait, which inside a fork would hold others up.
        if !ctx.queue().is_on_pool() && team.workers() > 1 && (self.part == Part::Full || !T::IS_COMPLEX) {
            team.lend_to_faer(ctx, |threads| {
                (kernels().faer_product)(
                    matrix_mut(c.reborrow()),
                    self.part.into(),
                    accum,
                    self.a,
                    self.b,
                    self.alpha,
                    threads,
                );
            });
            return Ok(());
        }
        // Blocks that are as square as the shape allows.
        let ((m, n), pieces) = (c.shape(), team.pieces(if self.part == Part::Full { 2 } else { 8 }));
        let down = ((pieces as f64 * m as f64 / n as f64).sqrt().round() as usize).clamp(1, pieces);
        let height = m.div_ceil(down).next_multiple_of(FAER_DIAGONAL_BLOCK);
        let width =
            if self.part == Part::Full { n.div_ceil(pieces.div_ceil(down)).next_multiple_of(4) } else { height };
        let blocks = c.with_origin((0, 0)).col_chunks(width).flat_map(|panel| panel.row_chunks(height));
        team.share(ctx, blocks.filter(|block| self.reaches(block)), |block| self.write_faer_block(block, accum));
        Ok(())
    }

    fn write_faer_block(self, c: ViewMut<T, Cpu>, accum: Accum) {
        let ((top, left), (rows, cols)) = (c.origin(), c.shape());
        let (a, b) = ((self.a.0.subrows(top, rows), self.a.1), (self.b.0.subcols(left, cols), self.b.1));
        if self.part == Part::Full || top != left {
            (kernels().faer_product)(matrix_mut(c), Region::Full, accum, a, b, self.alpha, 1);
        } else if rows > FAER_DIAGONAL_BLOCK {
            let uplo = if self.part == Part::Lower { Uplo::Lower } else { Uplo::Upper };
            let blocks = uplo.split(c, (rows / 2).next_multiple_of(FAER_DIAGONAL_BLOCK));
            blocks.into_iter().for_each(|block| self.write_faer_block(block, accum));
        } else {
            let mut storage = [T::zero(); FAER_DIAGONAL_BLOCK * FAER_DIAGONAL_BLOCK];
            let mut whole = ViewMut::from_mut_slice(&mut storage, rows, cols, rows).expect("the block fits");
            (kernels().faer_product)(matrix_mut(whole.reborrow()), Region::Full, Accum::Replace, a, b, self.alpha, 1);
            let beta = if accum == Accum::Add { T::one() } else { T::zero() };
            elementwise::add(self.part, Op::NoTrans, T::one(), whole.as_view(), beta, c.with_origin((0, 0)));
        }
    }

    /// The threads pack a slab of `B` together, and then share out blocks of the rows of `A`.
    pub fn write_with_ours(self, mut c: ViewMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Attempt {
        let (team, first_accum) = (self.team(ctx), self.prepare(c.reborrow(), ctx)?);
        let ((m, n), k, size) = (c.shape(), self.a.0.ncols(), size_of::<T>());
        let evenly = |len: usize, most: usize| len.div_ceil(len.div_ceil(most));
        let slab_cols = evenly(n, PACKED_COLUMNS).next_multiple_of(WIDTH);
        let slab_depth = evenly(k, PACKED_BYTES / size / slab_cols);
        let granule = STRIP_BYTES / size;
        let height = team
            .piece_len(m, 6, granule)
            .max(2 * granule)
            .min(evenly(m, BLOCK_HEIGHT_BYTES / size).next_multiple_of(granule));
        // Columns are cut only where the rows give too few pieces, since each piece packs its own rows of `A`.
        let width = slab_cols.div_ceil(team.pieces(1).div_ceil(m.div_ceil(height))).next_multiple_of(WIDTH);

        let scratch_len = team.workers() * (kernels::<T>().product_scratch_len)(height, slab_depth);
        Ok(with_scratch(scratch_len + slab_cols * slab_depth, ctx, |scratch| {
            let (scratch, packed) = scratch.split_at_mut(scratch_len);
            team.together(ctx, || {
                for mut slab in c.reborrow().with_origin((0, 0)).col_chunks(slab_cols) {
                    for front in (0..k).step_by(slab_depth) {
                        let (left, depth) = (slab.origin().1, slab_depth.min(k - front));
                        self.pack_slab(self.b.0.submatrix(front, left, depth, slab.cols()), packed, team);
                        let accum = if front == 0 { first_accum } else { Accum::Add };
                        let blocks =
                            largest_first(self.part, slab.reborrow(), height).flat_map(|rows| rows.col_chunks(width));
                        team.for_each_with(blocks.filter(|block| self.reaches(block)), scratch, |block, scratch| {
                            let (origin, region) = (block.origin(), self.part.into());
                            let a = (self.a.0.submatrix(origin.0, front, block.rows(), depth), self.a.1);
                            let c = Target { block: matrix_mut(block), origin, region, accum };
                            (kernels().product)(c, a, &packed[(origin.1 - left) * depth..], scratch);
                        });
                    }
                }
            });
            Ok(())
        })?)
    }

    fn pack_slab(&self, b: tileblas_host_kernels::faer::MatRef<'_, T>, packed: &mut [T], team: Team) {
        let (depth, cols) = b.shape();
        let width = team.piece_len(cols, 2, 8 * WIDTH);
        team.for_each((0..cols).step_by(width).zip(packed.chunks_mut(width * depth)), |(left, packed)| {
            (kernels().pack_right)((b.subcols(left, width.min(cols - left)), self.b.1), self.alpha, packed);
        });
    }
}

/// Blocks of rows, starting with those in which `part` is widest.
fn largest_first<T: Scalar>(part: Part, c: ViewMut<T, Cpu>, height: usize) -> impl Iterator<Item = ViewMut<T, Cpu>> {
    let mut blocks = c.row_chunks(height);
    std::iter::from_fn(move || if part == Part::Lower { blocks.next_back() } else { blocks.next() })
}

impl From<Part> for Region {
    fn from(part: Part) -> Self {
        match part {
            Part::Full => Self::Full,
            Part::Lower => Self::Lower,
            Part::Upper => Self::Upper,
        }
    }
}

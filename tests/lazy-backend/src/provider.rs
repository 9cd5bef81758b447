//! The backend's routines. Like a vendor's library it has only some, and leaves the rest to the shared compositions.

use tileblas::extend::{Attempt, COMPOSED, Provider, Refusal, RoutineSet, Routines, Symmetry};
use tileblas::prelude::*;
use tileblas::{Access, Routine, Strided};

use crate::Lazy;
use crate::machine::{Address, Fault, Memory};

struct Simulated;

static SIMULATED: Provider<Lazy> = Provider::new("simulated", &[RoutineSet::of(&Simulated)], || Ok("1".to_owned()));
static NATIVE: Provider<Lazy> = Provider::new("native", &[RoutineSet::of(&COMPOSED)], || Ok("1".to_owned()));

impl Backend for Lazy {
    fn providers() -> &'static [&'static Provider<Self>] {
        static ALL: [&Provider<Lazy>; 2] = [&SIMULATED, &NATIVE];
        &ALL
    }

    fn leaf_order(_: Routine) -> usize {
        8
    }
}

/// An operand, without the borrow that ends when the call returns.
#[derive(Clone, Copy)]
struct Block {
    first: Address,
    rows: usize,
    cols: usize,
    ld: usize,
    is_output: bool,
}

fn block<T: Scalar, A: Access>(view: &Strided<T, Lazy, A>) -> Block {
    Block { first: view.as_ptr().address(), rows: view.rows(), cols: view.cols(), ld: view.ld(), is_output: A::WRITES }
}

/// Runs `routine` on host copies of the blocks, and writes the outputs back.
fn simulate<T: Scalar, const N: usize, R>(
    memory: &mut Memory,
    blocks: [Block; N],
    routine: impl FnOnce([TileMut<T, Cpu>; N], &ExecutionContext<Cpu>) -> R,
) -> Result<R, Fault> {
    let size = size_of::<T>();
    let mut copies = [const { Vec::<T>::new() }; N];
    for (copy, block) in copies.iter_mut().zip(blocks) {
        *copy = bytemuck::pod_collect_to_vec(&memory.gather(
            block.first,
            block.rows * size,
            block.cols,
            block.ld * size,
        )?);
    }
    let mut shapes = blocks.iter();
    let tiles = copies.each_mut().map(|copy| {
        let &Block { rows, cols, .. } = shapes.next().expect("a block for each copy");
        TileMut::from_mut_slice(copy, rows, cols, rows).expect("the copy has this shape")
    });
    let result = routine(tiles, &ExecutionContext::builder().threads(1).build().expect("the host is there"));
    for (copy, block) in copies.iter().zip(blocks).filter(|(_, block)| block.is_output) {
        memory.scatter(bytemuck::cast_slice(copy), block.first, block.rows * size, block.ld * size)?;
    }
    Ok(result)
}

fn enqueue<T: Scalar, const N: usize>(
    ctx: &ExecutionContext<Lazy>,
    blocks: [Block; N],
    routine: impl FnOnce([TileMut<T, Cpu>; N], &ExecutionContext<Cpu>) -> Result<()> + Send + 'static,
) -> Attempt {
    ctx.queue().push(Box::new(move |memory| simulate(memory, blocks, routine)?.map_err(|error| error.to_string())));
    Ok(())
}

fn rectangles_only(part: Part) -> Attempt {
    if part == Part::Full { Ok(()) } else { Err(Refusal::Declined("has this routine only for whole rectangles")) }
}

fn read_info(status: &[u8], first: usize) -> Result<()> {
    match bytemuck::pod_read_unaligned::<usize>(status) {
        0 => Ok(()),
        info => Err(Error::NotPositiveDefinite { routine: "potrf", position: first.wrapping_add(info - 1) }),
    }
}

// SAFETY: each routine queues work on its own operands, in the context's queue.
unsafe impl<T: Scalar> Routines<T, Lazy> for Simulated {
    fn gemm(
        &self,
        op_a: Op,
        op_b: Op,
        alpha: T,
        a: TileRef<T, Lazy>,
        b: TileRef<T, Lazy>,
        beta: T,
        c: TileMut<T, Lazy>,
        ctx: &ExecutionContext<Lazy>,
    ) -> Attempt {
        enqueue(ctx, [block(&a), block(&b), block(&c)], move |[a, b, mut c], host| {
            tile::gemm(op_a, op_b, alpha, &a, &b, beta, &mut c, host)
        })
    }

    fn rank_k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: TileRef<T, Lazy>,
        beta: T,
        c: TileMut<T, Lazy>,
        ctx: &ExecutionContext<Lazy>,
    ) -> Attempt {
        enqueue(ctx, [block(&a), block(&c)], move |[a, mut c], host| match symmetry {
            Symmetry::Symmetric => tile::syrk(uplo, op, alpha, &a, beta, &mut c, host),
            Symmetry::Hermitian => tile::herk(uplo, op, alpha.re(), &a, beta.re(), &mut c, host),
        })
    }

    fn trsm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: TileRef<T, Lazy>,
        b: TileMut<T, Lazy>,
        ctx: &ExecutionContext<Lazy>,
    ) -> Attempt {
        enqueue(ctx, [block(&a), block(&b)], move |[a, mut b], host| {
            tile::trsm(side, uplo, op, diag, alpha, &a, &mut b, host)
        })
    }

    fn potrf(&self, uplo: Uplo, a: TileMut<T, Lazy>, ctx: &ExecutionContext<Lazy>) -> Attempt {
        let blocks = [block(&a)];
        Ok(ctx.with_status(size_of::<usize>(), a.origin().1, read_info, |status| {
            ctx.queue().push(Box::new(move |memory| {
                let info = match simulate::<T, 1, _>(memory, blocks, |[mut a], host| tile::potrf(uplo, &mut a, host))? {
                    Ok(()) => 0,
                    Err(Error::NotPositiveDefinite { position, .. }) => position + 1,
                    Err(other) => return Err(other.to_string()),
                };
                memory.scatter(&info.to_ne_bytes(), status.address(), size_of::<usize>(), 0)
            }));
            Ok(())
        })?)
    }

    fn lascl(&self, part: Part, alpha: T, a: TileMut<T, Lazy>, ctx: &ExecutionContext<Lazy>) -> Attempt {
        rectangles_only(part)?;
        enqueue(ctx, [block(&a)], move |[mut a], host| tile::lascl(part, alpha, &mut a, host))
    }

    fn geadd(
        &self,
        part: Part,
        op: Op,
        alpha: T,
        a: TileRef<T, Lazy>,
        beta: T,
        b: TileMut<T, Lazy>,
        ctx: &ExecutionContext<Lazy>,
    ) -> Attempt {
        rectangles_only(part)?;
        enqueue(ctx, [block(&a), block(&b)], move |[a, mut b], host| {
            tile::geadd(part, op, alpha, &a, beta, &mut b, host)
        })
    }
}

//! The backend's routines. Like a vendor's library it has only some, and leaves the rest to the shared compositions.

use tileblas::extend::{Attempt, COMPOSED, ON_THE_HOST, Provider, Refusal, RoutineSet, Routines, views};
use tileblas::prelude::*;
use tileblas::{Access, Element, PivotsMut, PivotsRef, Ptr, PtrMut, Routine, Strided};

use crate::Lazy;
use crate::machine::{Address, Fault, Memory};

struct Simulated;

const VERSION: fn() -> Result<String> = || Ok("1".to_owned());

static SIMULATED: Provider<Lazy> = Provider::new("simulated", &[RoutineSet::of(&Simulated)], VERSION);
static NATIVE: Provider<Lazy> = Provider::new("native", &[RoutineSet::of(&COMPOSED)], VERSION);
static HOST: Provider<Lazy> = Provider::new("host", &[RoutineSet::of(&ON_THE_HOST)], VERSION);

impl Backend for Lazy {
    fn providers() -> &'static [&'static Provider<Self>] {
        static ALL: [&Provider<Lazy>; 3] = [&SIMULATED, &NATIVE, &HOST];
        &ALL
    }

    fn leaf_order(_: Routine) -> usize {
        24
    }
}

/// An operand, without the borrow that ends when the call returns.
struct Block<E> {
    first: Ptr<E, Lazy>,
    shape: (usize, usize),
    ld: usize,
}

impl<E: Element> Block<E> {
    fn of<A: Access>(view: &Strided<E, Lazy, A>) -> Self {
        Self { first: view.as_ptr(), shape: view.shape(), ld: view.ld() }
    }

    /// The block as the simulated hardware sees it, for the length of one step.
    fn open<'a>(&self, memory: &mut Memory) -> Result<TileMut<'a, E, Cpu>, Fault> {
        let ((rows, cols), first): (_, Address) = (self.shape, self.first.address());
        let start = memory.pointer(first, (self.ld * (cols - 1) + rows) * size_of::<E>())?;
        // SAFETY: the machine has checked the range, and runs one step at a time. Outputs overlap no other operand.
        unsafe { TileMut::from_raw_parts_mut(PtrMut::from(start.cast()), rows, cols, self.ld) }
            .map_err(|why| why.to_string())
    }
}

fn host() -> ExecutionContext<Cpu> {
    ExecutionContext::builder().threads(1).build().expect("the host is there")
}

/// Queues `$call`, in which the operands are host views. As with a vendor, numerical failures are the caller's to find.
macro_rules! enqueue {
    ($ctx:ident, [$($input:ident),*], [$($output:ident),*], |$host:ident| $call:expr) => {{
        $(let $input = Block::of(&$input);)*
        $(let $output = Block::of(&$output);)*
        $ctx.queue().push(Box::new(move |memory| {
            $(let $input = $input.open(memory)?.into_view();)*
            $(let $output = $output.open(memory)?;)*
            let $host = &host();
            Result::<()>::or_else($call, |error| if error.is_numerical() { Ok(()) } else { Err(error.to_string()) })
        }));
        Ok(())
    }};
}

fn only_if(condition: bool, why: &'static str) -> Attempt {
    if condition { Ok(()) } else { Err(Refusal::Declined(why)) }
}

const RECTANGLES_ONLY: &str = "has this routine only for whole rectangles";

fn read_info(status: &[u8], routine: &'static str, first: usize) -> Result<()> {
    match bytemuck::pod_read_unaligned::<usize>(status) {
        0 => Ok(()),
        info => Err(Error::NotPositiveDefinite { routine, position: first.wrapping_add(info - 1) }),
    }
}

type In<'a, T> = TileRef<'a, T, Lazy>;
type Out<'a, T> = TileMut<'a, T, Lazy>;
type Context = ExecutionContext<Lazy>;

// SAFETY: each routine queues work on its own operands, in the context's queue.
unsafe impl<T: Scalar> Routines<T, Lazy> for Simulated {
    fn copy(&self, x: In<T>, y: Out<T>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [x], [y], |host| views::copy(x, y, host))
    }

    fn swap(&self, x: Out<T>, y: Out<T>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [], [x, y], |host| views::swap(x, y, host))
    }

    fn dot(&self, symmetry: Symmetry, x: In<T>, y: In<T>, result: Out<T>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [x, y], [result], |host| views::dot(symmetry, x, y, result, host))
    }

    fn nrm2(&self, x: In<T>, result: Out<T::Real>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [x], [result], |host| views::nrm2(x, result, host))
    }

    fn asum(&self, x: In<T>, result: Out<T::Real>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [x], [result], |host| views::asum(x, result, host))
    }

    fn iamax(&self, x: In<T>, result: Out<i32>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [x], [result], |host| views::iamax(x, host)
            .map(|at| result.into_col_slice(0).fill(at.map_or(0, |at| at as i32 + 1))))
    }

    fn rot(&self, x: Out<T>, y: Out<T>, c: T::Real, s: T, ctx: &Context) -> Attempt {
        enqueue!(ctx, [], [x, y], |host| views::rot(x, y, c, s, host))
    }

    fn gemm(&self, op_a: Op, op_b: Op, alpha: T, a: In<T>, b: In<T>, beta: T, c: Out<T>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [a, b], [c], |host| views::gemm(op_a, op_b, alpha, a, b, beta, c, host))
    }

    fn rank_k(
        &self,
        symmetry: Symmetry,
        uplo: Uplo,
        op: Op,
        alpha: T,
        a: In<T>,
        beta: T,
        c: Out<T>,
        ctx: &Context,
    ) -> Attempt {
        enqueue!(ctx, [a], [c], |host| views::rank_k(symmetry, uplo, op, alpha, a, beta, c, host))
    }

    fn trsm(
        &self,
        side: Side,
        uplo: Uplo,
        op: Op,
        diag: Diag,
        alpha: T,
        a: In<T>,
        b: Out<T>,
        ctx: &Context,
    ) -> Attempt {
        enqueue!(ctx, [a], [b], |host| views::trsm(side, uplo, op, diag, alpha, a, b, host))
    }

    fn potrf(&self, uplo: Uplo, a: Out<T>, ctx: &Context) -> Attempt {
        let block = Block::of(&a);
        Ok(ctx.with_status(size_of::<usize>(), "potrf", a.origin().1, read_info, |status| {
            ctx.queue().push(Box::new(move |memory| {
                let info = match views::potrf(uplo, block.open(memory)?, &host()) {
                    Ok(()) => 0,
                    Err(Error::NotPositiveDefinite { position, .. }) => position + 1,
                    Err(other) => return Err(other.to_string()),
                };
                memory.scatter(&info.to_ne_bytes(), status.address(), size_of::<usize>(), 0)
            }));
            Ok(())
        })?)
    }

    fn getrf(&self, a: Out<T>, pivots: PivotsMut<Lazy>, ctx: &Context) -> Attempt {
        // SAFETY: the host's routine writes them, for the same rows.
        let (first, rows, indices) = (pivots.first_step(), pivots.rows(), unsafe { pivots.into_raw() });
        enqueue!(ctx, [], [a, indices], |host| views::getrf(
            a,
            // SAFETY: they are only written.
            unsafe { PivotsMut::from_raw(indices, first, rows) },
            host
        ))
    }

    fn laswp(&self, direction: Direction, pivots: PivotsRef<Lazy>, a: Out<T>, ctx: &Context) -> Attempt {
        let (first, rows, indices) = (pivots.first_step(), pivots.rows(), pivots.indices());
        enqueue!(ctx, [indices], [a], |host| views::laswp(
            direction,
            // SAFETY: they are the same pivots.
            unsafe { PivotsRef::from_raw(indices, first, rows) },
            a,
            host
        ))
    }

    fn geqrf(&self, a: Out<T>, tau: Out<T>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [], [a, tau], |host| views::geqrf(a, tau, host))
    }

    fn heevd(&self, job: Eigen, uplo: Uplo, a: Out<T>, values: Out<T::Real>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [], [a, values], |host| views::heevd(job, uplo, a, values, host))
    }

    fn gesvd(&self, a: Out<T>, values: Out<T::Real>, u: Option<Out<T>>, vh: Option<Out<T>>, ctx: &Context) -> Attempt {
        only_if(a.rows() >= a.cols(), "takes no wide matrix")?;
        match (u, vh) {
            (Some(u), Some(vh)) => {
                enqueue!(ctx, [], [a, values, u, vh], |host| views::gesvd(a, values, Some(u), Some(vh), host))
            }
            (Some(u), None) => enqueue!(ctx, [], [a, values, u], |host| views::gesvd(a, values, Some(u), None, host)),
            (None, Some(vh)) => {
                enqueue!(ctx, [], [a, values, vh], |host| views::gesvd(a, values, None, Some(vh), host))
            }
            (None, None) => enqueue!(ctx, [], [a, values], |host| views::gesvd(a, values, None, None, host)),
        }
    }

    fn lascl(&self, part: Part, alpha: T, a: Out<T>, ctx: &Context) -> Attempt {
        only_if(part == Part::Full, RECTANGLES_ONLY)?;
        enqueue!(ctx, [], [a], |host| views::lascl(part, alpha, a, host))
    }

    fn geadd(&self, part: Part, op: Op, alpha: T, a: In<T>, beta: T, b: Out<T>, ctx: &Context) -> Attempt {
        only_if(part == Part::Full, RECTANGLES_ONLY)?;
        enqueue!(ctx, [a], [b], |host| views::geadd(part, op, alpha, a, beta, b, host))
    }

    fn scale_by(&self, side: Side, x: In<T>, a: Out<T>, ctx: &Context) -> Attempt {
        enqueue!(ctx, [x], [a], |host| views::scale_by(side, x, a, host))
    }
}

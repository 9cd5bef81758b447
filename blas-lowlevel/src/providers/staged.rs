//! The last resort: a few light routines, run on the host over copies of their operands.
//!
//! They are those that vendors lack, and that cannot be composed of what vendors have.

use tileblas_handles::{Access, Buffer, Cpu, Element, Strided};

use crate::operands::with_any_view;
use crate::prelude::*;
use crate::{ContextExt, Pattern, views};

/// See [`ON_THE_HOST`].
#[derive(Clone, Copy, Debug)]
pub struct OnTheHost;

/// Routines that copy their operands to the host and back. A backend lists them last, as the provider `host`.
pub const ON_THE_HOST: OnTheHost = OnTheHost;

struct Trip<'a, B: Backend> {
    device: &'a ExecutionContext<B>,
    host: ExecutionContext<Cpu>,
}

impl<'a, B: Backend> Trip<'a, B> {
    fn new(device: &'a ExecutionContext<B>) -> Result<Self> {
        Ok(Self { device, host: ExecutionContext::builder().threads(1).build()? })
    }

    fn fetch<T: Element, A: Access>(&self, view: &Strided<T, B, A>) -> Result<Buffer<T, Cpu>> {
        let mut copy = Buffer::zeros(view.rows(), view.cols(), &self.host)?;
        // In a scope of its own, so that the copy does not stop at an earlier deferred failure.
        self.device.deferred(|ctx| view.download(copy.view_mut().into(), ctx))?;
        Ok(copy)
    }

    fn change<T: Element>(
        &self,
        mut view: ViewMut<T, B>,
        routine: impl FnOnce(ViewMut<T, Cpu>, &ExecutionContext<Cpu>) -> Result<()>,
    ) -> Attempt {
        let mut copy = self.fetch(&view)?;
        routine(copy.view_mut(), &self.host)?;
        Ok(view.upload(copy.view().into(), self.device)?)
    }
}

// SAFETY: this is safe code over the views that it is given, but for pivots, which it only copies.
unsafe impl<T: Scalar, B: Backend> Routines<T, B> for OnTheHost {
    fn laswp(
        &self,
        direction: Direction,
        pivots: PivotsRef<B>,
        a: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        let trip = Trip::new(ctx)?;
        let indices = trip.fetch(&pivots.indices())?;
        // SAFETY: they are a copy of pivots for these rows.
        let pivots = unsafe { PivotsRef::from_raw(indices.view(), pivots.first_step(), pivots.rows()) };
        trip.change(a, |a, host| views::laswp(direction, pivots, a, host))
    }

    fn convert(&self, part: Part, a: AnyView<B>, b: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        let trip = Trip::new(ctx)?;
        with_any_view!(a => trip.change(b, |b, host| views::convert(part, trip.fetch(&a)?.view(), b, host)))
    }

    fn pointwise(&self, operation: Pointwise, a: View<T, B>, b: ViewMut<T, B>, ctx: &ExecutionContext<B>) -> Attempt {
        let trip = Trip::new(ctx)?;
        trip.change(b, |b, host| views::pointwise(operation, trip.fetch(&a)?.view(), b, host))
    }

    fn spmm(
        &self,
        conjugate: bool,
        alpha: T,
        a: SparseRef<T, B>,
        x: View<T, B>,
        beta: T,
        y: ViewMut<T, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        let trip = Trip::new(ctx)?;
        let (pattern, values) = (Pattern::new(&a.pattern.to_rows(ctx)?, None, &trip.host)?, trip.fetch(&a.values)?);
        let a = SparseRef { pattern: &pattern, values: values.view() };
        trip.change(y, |y, host| {
            views::spmm(conjugate, alpha, (pattern.shape(), || Ok(a)), trip.fetch(&x)?.view(), beta, y, host)
        })
    }

    fn norm(
        &self,
        norm: Norm,
        structure: Structure,
        a: View<T, B>,
        result: ViewMut<T::Real, B>,
        ctx: &ExecutionContext<B>,
    ) -> Attempt {
        let trip = Trip::new(ctx)?;
        trip.change(result, |result, host| views::norm(norm, structure, trip.fetch(&a)?.view(), result, host))
    }
}

//! Arguments that come in more than one form.

use tileblas_handles::{Cpu, c32, c64};

use crate::prelude::*;

/// The factor of `axpy` or `scal`.
#[derive(Clone, Copy, Debug)]
pub enum Alpha<'a, T, B: Backend> {
    /// A value.
    Host(T),
    /// A 1 by 1 block, read when the work runs.
    Device(View<'a, T, B>),
}

/// A view of any scalar.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the variants are the scalars")]
pub enum AnyView<'a, B: Backend> {
    F32(View<'a, f32, B>),
    F64(View<'a, f64, B>),
    C32(View<'a, c32, B>),
    C64(View<'a, c64, B>),
}

impl<'a, B: Backend> AnyView<'a, B> {
    pub(crate) fn new<T: Scalar>(view: View<'a, T, B>) -> Self {
        let real = view.downcast().map(Self::F32).or(view.downcast().map(Self::F64));
        real.or(view.downcast().map(Self::C32)).or(view.downcast().map(Self::C64)).expect("there are four scalars")
    }
}

/// Evaluates `$body` with `$view` bound to the typed view inside an [`AnyView`].
macro_rules! with_any_view {
    ($view:ident => $body:expr) => {
        match $view {
            AnyView::F32($view) => $body,
            AnyView::F64($view) => $body,
            AnyView::C32($view) => $body,
            AnyView::C64($view) => $body,
        }
    };
}
pub(crate) use with_any_view;

impl<T: Scalar> Alpha<'_, T, Cpu> {
    /// The host can read either form.
    pub(crate) fn value(self) -> T {
        match self {
            Self::Host(alpha) => alpha,
            Self::Device(alpha) => alpha[(0, 0)],
        }
    }
}

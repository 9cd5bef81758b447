//! The one error type of the library.

use std::fmt::Display;

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The context stays usable after any of these, unless the device itself is lost.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An argument was refused before any work was done.
    #[error("{routine}: invalid argument `{argument}`: {reason}")]
    InvalidArgument {
        /// The routine that was called.
        routine: &'static str,
        /// The name of the argument in its signature.
        argument: &'static str,
        /// What is wrong with it.
        reason: String,
    },
    /// A Cholesky factorization met a pivot that is not positive, or not finite.
    #[error("{routine}: the matrix is not positive definite at position {position} (counted from 0)")]
    NotPositiveDefinite {
        /// The routine that met the pivot.
        routine: &'static str,
        /// The pivot's 0-based place on the diagonal of the whole matrix.
        position: usize,
    },
    /// A triangular factor has a zero on its diagonal. An LU factorization is complete all the same.
    #[error("{routine}: the matrix is singular at position {position} (counted from 0)")]
    Singular {
        /// The routine that met the zero.
        routine: &'static str,
        /// The first zero's 0-based place on the diagonal of the whole matrix.
        position: usize,
    },
    /// A system is singular to working precision, so that no digit of its solution could be trusted.
    #[error(
        "{routine}: the matrix is singular to working precision: after equilibration its reciprocal condition is \
         {rcond:.1e}. Least squares gives the minimum-norm solution"
    )]
    IllConditioned {
        /// The routine that refused it.
        routine: &'static str,
        /// An estimate in the 1-norm; zero if a pivot is zero.
        rcond: f64,
    },

    /// A matrix or its factor holds NaN or an infinity.
    #[error("{routine}: the matrix holds NaN or an infinity, or overflowed")]
    NotFinite {
        /// The routine that found it.
        routine: &'static str,
    },
    /// The iteration for eigenvalues or singular values did not converge.
    #[error("{routine}: the iteration did not converge")]
    NoConvergence {
        /// The routine that gave up.
        routine: &'static str,
    },
    /// Some items of a batch failed.
    #[error("{failed} of the batch's items failed; the first is item {item} (counted from 0): {cause}")]
    InBatch {
        /// How many.
        failed: usize,
        /// The place of the first.
        item: usize,
        /// Its failure.
        cause: Box<Error>,
    },
    /// A backend, library or routine is not compiled in or not installed.
    #[error("{what} is unavailable: {reason}")]
    Unavailable {
        /// What was asked for.
        what: String,
        /// What was looked for and not found.
        reason: String,
    },
    /// An allocation failed.
    #[error("out of {backend} memory: {bytes} bytes were needed")]
    OutOfMemory {
        /// The backend whose memory ran out.
        backend: &'static str,
        /// The size of the request; `usize::MAX` if it overflowed.
        bytes: usize,
    },
    /// A driver or a vendor library reported a failure.
    #[error("{call} failed: {status}")]
    Device {
        /// The vendor's function.
        call: &'static str,
        /// The vendor's status.
        status: String,
    },
}

impl Error {
    /// An [`Error::InvalidArgument`].
    #[cold]
    pub fn invalid(routine: &'static str, argument: &'static str, reason: impl Display) -> Self {
        Self::InvalidArgument { routine, argument, reason: reason.to_string() }
    }

    /// An [`Error::Unavailable`].
    #[cold]
    pub fn unavailable(what: impl Display, reason: impl Display) -> Self {
        Self::Unavailable { what: what.to_string(), reason: reason.to_string() }
    }

    /// The same error, where a numerical one is now in the name of `name`: the solver whose step it was.
    #[must_use]
    pub fn in_routine(mut self, name: &'static str) -> Self {
        if let Self::NotPositiveDefinite { routine, .. }
        | Self::Singular { routine, .. }
        | Self::IllConditioned { routine, .. }
        | Self::NotFinite { routine }
        | Self::NoConvergence { routine } = &mut self
        {
            *routine = name;
        }
        self
    }

    /// Whether the mathematics failed, rather than the call or the device. Only these failures are deferred.
    pub fn is_numerical(&self) -> bool {
        matches!(
            self,
            Self::NotPositiveDefinite { .. }
                | Self::Singular { .. }
                | Self::IllConditioned { .. }
                | Self::NotFinite { .. }
                | Self::NoConvergence { .. }
                | Self::InBatch { .. }
        )
    }
}

//! One signature per BLAS and LAPACK routine, whatever library runs it.
//!
//! A call passes through three steps. [`pointers`] turns the BLAS argument list into views. [`views`] checks the
//! arguments and settles the edge cases. Then one place chooses among the [`Provider`]s of the [`Backend`].

mod backends;
mod batch_pivots;
mod builder;
mod choice;
mod modes;
mod operands;
mod pivots;
pub mod pointers;
mod providers;
mod routine;
mod sparse;
mod tuning;
pub mod views;

pub use backends::{Backend, BackendInfo, ProviderInfo};
pub use batch_pivots::{BatchPivots, BatchPivotsMut, BatchPivotsRef, BatchPivotsView};
pub use builder::{ContextBuilder, ContextExt};
pub use choice::{Choice, Reason, Report, Seen, tile_size};
pub use modes::{Diag, Direction, Eigen, Norm, Op, Part, Pencil, Pointwise, Side, Structure, Symmetry, Uplo};
pub use operands::{Alpha, AnyView};
pub use pivots::{Pivots, PivotsMut, PivotsRef, PivotsView};
pub use providers::{Attempt, COMPOSED, ON_THE_HOST, Provider, Refusal, RoutineSet, Routines};
pub use routine::{Call, Routine};
pub use sparse::{BlockRows, IndexWidth, Locality, Pattern, SparseRef, collected};
pub use tuning::{SizeClass, Tuning, TuningFile, default_tuning_path};

/// What nearly every module of this crate uses.
mod prelude {
    pub use num_traits::{One, Zero};
    pub use tileblas_handles::{
        BatchMut, BatchRef, Error, ExecutionContext, RealScalar, Result, Scalar, View, ViewMut,
    };

    pub use crate::modes::*;
    pub use crate::{
        Alpha, AnyView, Attempt, Backend, BatchPivotsMut, BatchPivotsRef, Call, PivotsMut, PivotsRef, Refusal, Routine,
        Routines, SparseRef,
    };
}

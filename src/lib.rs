#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

pub mod dynamic;
mod info;
pub mod io;
pub mod random;
pub mod tune;

pub use info::{Info, info};
#[cfg(feature = "cuda")]
pub use tileblas_handles::cuda;
#[cfg(feature = "rocm")]
pub use tileblas_handles::rocm;
pub use tileblas_handles::{
    Access, BatchMut, BatchRef, BatchView, Buffer, Cpu, Cuda, DType, DeviceInfo, Element, Error, Exclusive,
    ExecutionContext, HostMut, HostRef, HostView, OpenCl, Ptr, PtrMut, RealScalar, Result, Rocm, Scalar, Settings,
    Shared, Strided, c32, c64,
};
pub use tileblas_lowlevel::{
    Backend, BackendInfo, BatchPivots, BatchPivotsMut, BatchPivotsRef, BatchPivotsView, Call, Choice, ContextBuilder,
    ContextExt, Diag, Direction, Eigen, Norm, Op, Part, Pencil, Pivots, PivotsMut, PivotsRef, PivotsView, ProviderInfo,
    Reason, Report, Routine, Seen, Side, Symmetry, Uplo, pointers as lowlevel,
};
pub use tileblas_solvers as solvers;
pub use tileblas_sparse as sparse;
pub use tileblas_tiles::{
    AsBatch, AsBatchMut, AsTile, AsTileMut, Batch, Failures, Matrix, TileMut, TileRef, Tiled, tile,
};

/// Compiles and runs the code in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/batches.md")]
#[doc = include_str!("../docs/providers.md")]
#[doc = include_str!("../docs/run-time-types.md")]
#[doc = include_str!("../docs/solvers.md")]
#[doc = include_str!("../docs/sparse.md")]
#[doc = include_str!("../docs/tile-algorithms.md")]
#[doc = include_str!("../docs/tuning.md")]
struct Manual;

/// What most programs need.
pub mod prelude {
    pub use num_traits::{One, Zero};

    pub use crate::{
        AsBatch, AsBatchMut, AsTile, AsTileMut, Backend, Batch, ContextExt, Cpu, Cuda, Diag, Direction, Eigen, Error,
        ExecutionContext, Matrix, Norm, Op, OpenCl, Part, Pencil, Pivots, RealScalar, Result, Rocm, Scalar, Side,
        Symmetry, TileMut, TileRef, Uplo, c32, c64, lowlevel, solvers, sparse, tile,
    };
}

/// What another crate needs to add a backend or a provider.
pub mod extend {
    pub use tileblas_handles::{CpuQueue, Device, Job, Operand, PerScalar, Pitched, ScalarFamily, StatusReader};
    pub use tileblas_lowlevel::{
        Alpha, AnyView, Attempt, COMPOSED, ON_THE_HOST, Pointwise, Provider, Refusal, RoutineSet, Routines, SparseRef,
        Structure, views,
    };
}

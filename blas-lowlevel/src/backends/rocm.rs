//! The tables for AMD GPUs. Nothing here is measured, so each job goes to AMD's own routine where there is one.

use tileblas_handles::Rocm;
use tileblas_handles::rocm::{rocblas_version, rocsolver_version};

use crate::prelude::*;
use crate::providers::gpu::batched::BatchedProducts;
use crate::providers::gpu::blas::Blas;
use crate::providers::rocm::{BlasBatches, Norms, Reductions, Rocsolver, Rocsparse, SolverBatches};
use crate::{COMPOSED, ON_THE_HOST, Provider, RoutineSet};

static ROCBLAS: Provider<Rocm> = Provider::new(
    "rocblas",
    &[
        RoutineSet::of(&Reductions),
        RoutineSet::of(&Blas),
        RoutineSet::of(&BatchedProducts),
        RoutineSet::of(&BlasBatches),
    ],
    rocblas_version,
);

static ROCSOLVER: Provider<Rocm> =
    Provider::new("rocsolver", &[RoutineSet::of(&Rocsolver), RoutineSet::of(&SolverBatches)], rocsolver_version);

static ROCSPARSE: Provider<Rocm> =
    Provider::new("rocsparse", &[RoutineSet::of(&Rocsparse)], tileblas_handles::rocm::sparse::version);

static NATIVE: Provider<Rocm> = Provider::new("native", &[RoutineSet::of(&Norms), RoutineSet::of(&COMPOSED)], || {
    Ok(format!("{}, without kernels", env!("CARGO_PKG_VERSION")))
});

static HOST: Provider<Rocm> = Provider::new("host", &[RoutineSet::of(&ON_THE_HOST)], || {
    Ok("the last resort, for what the libraries lack".to_owned())
});

impl Backend for Rocm {
    const CAVEAT: Option<&'static str> = Some(super::ROCM_CAVEAT);

    fn providers() -> &'static [&'static Provider<Self>] {
        static ALL: [&Provider<Rocm>; 5] = [&ROCBLAS, &ROCSOLVER, &ROCSPARSE, &NATIVE, &HOST];
        &ALL
    }

    fn leaf_order(routine: Routine) -> usize {
        if matches!(routine, Routine::Geqrf | Routine::Larfb) { 64 } else { 128 }
    }

    fn tile_size(call: &Call, _: &ExecutionContext<Self>) -> usize {
        // rocSOLVER is not given a matrix whose elements it cannot count in 32 bits.
        if call.shape.0.saturating_mul(call.shape.1) < 1 << 30 { call.shape.0 } else { 1024 }
    }
}

//! The host's tables.

use tileblas_handles::Cpu;
use tileblas_host_kernels::LEAF_ORDER;

use crate::prelude::*;
use crate::providers::host::{Faer, HostBatches, HostKernels};
#[cfg(feature = "blas")]
use crate::providers::openblas;
use crate::providers::sparse::{Algorithm, SparseKernels, algorithms};
use crate::{COMPOSED, Provider, RoutineSet};

#[cfg(feature = "blas")]
static OPENBLAS: Provider<Cpu> = Provider::new(
    "openblas",
    &[RoutineSet::of(&openblas::Blas), RoutineSet::of(&openblas::Lapack), RoutineSet::of(&openblas::Spectral)],
    openblas::version,
);

static FAER: Provider<Cpu> = Provider::new("faer", &[RoutineSet::of(&Faer)], || Ok("0.24".to_owned()));

static NATIVE: Provider<Cpu> = Provider::new(
    "native",
    &[
        RoutineSet::of(&HostKernels),
        RoutineSet::of(&HostBatches),
        RoutineSet::of(&SparseKernels::CHOOSING),
        RoutineSet::of(&COMPOSED),
    ],
    || Ok(env!("CARGO_PKG_VERSION").to_owned()),
);

/// Our product is tuned for AVX2. faer has kernels for wider vectors and for other processors.
fn has_tuned_product() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2") && !is_x86_feature_detected!("avx512f");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl Backend for Cpu {
    const MAX_DIMENSION: usize = usize::MAX;

    #[inline]
    fn providers() -> &'static [&'static Provider<Self>] {
        static ALL: &[&Provider<Cpu>] = &[
            #[cfg(feature = "blas")]
            &OPENBLAS,
            &FAER,
            &NATIVE,
        ];
        ALL
    }

    fn algorithms() -> &'static [&'static Provider<Self>] {
        static ALL: [&Provider<Cpu>; 6] = algorithms!(Cpu);
        &ALL
    }

    #[inline]
    fn preferred(call: &Call, _: &ExecutionContext<Self>) -> Option<&'static Provider<Self>> {
        use Routine::*;
        let (rows, cols) = call.shape;
        match call.routine {
            Spmv | Spmm => Some(Self::algorithms()[Algorithm::for_product(cols, call.locality) as usize]),
            // Packing pays only when each packed value is used several times.
            Gemm | Gemmt | Syrk | Herk if rows.min(cols) < 24 || call.depth < 8 => Some(&FAER),
            // Complex data takes twice the packing, and a small product can do without any.
            Gemm | Gemmt | Syrk | Herk if call.dtype.is_complex() => Some(&FAER),
            Gemm if rows.max(cols).max(call.depth) <= 128 => Some(&FAER),
            Gemm | Gemmt | Syrk | Herk => has_tuned_product().then_some(&NATIVE),
            Trsm if cols > 1 && rows * cols < 8 * call.depth => None,
            // Here ours beat OpenBLAS's, or they are the only ones.
            Trsm | Potrf | Lacpy | Laset | Lascl | Geadd | Lange | Lanhe | Lantr | CheckFinite => Some(&NATIVE),
            // OpenBLAS's is no faster, and gives up on a subnormal pivot.
            Getrf => Some(&NATIVE),
            // The solvers call these next to work on our pool, where OpenBLAS has one thread, or keeps a core spinning.
            Laswp | Trtri => Some(&NATIVE),
            Larfb if call.depth <= 192 => Some(&NATIVE),
            Potri | Lauum | Geqrf | Geqrt => Some(&NATIVE),
            // OpenBLAS's gains little from threads.
            Ungqr | Unmqr => Some(&NATIVE),
            // For a wide range, inverse iteration is slower than finding all the vectors.
            Heevr if 4 * call.depth > rows => Some(&NATIVE),
            GemmBatched | TrsmBatched | PotrfBatched | GetrfBatched | GetrsBatched => Some(&NATIVE),
            Gemv | Heevd | Gesvd => None,
            _ => (!cfg!(feature = "blas")).then_some(&NATIVE),
        }
    }

    fn leaf_order(routine: Routine) -> usize {
        match routine {
            Routine::Geqrf => 16,
            // This leaf does twice the work that it needs to.
            Routine::Hegst => 48,
            Routine::Larfb => 96,
            _ => LEAF_ORDER,
        }
    }

    fn tile_size(call: &Call, ctx: &ExecutionContext<Self>) -> usize {
        let n = call.shape.0.min(call.shape.1);
        if ctx.queue().threads() == 1 {
            return n;
        }
        match (call.routine, n) {
            (_, 0..=192) => n,
            (Routine::Geqrf, _) if call.shape.0.max(call.shape.1) <= 320 => n,
            (Routine::Geqrf, 385..=1536) | (Routine::Getrf, 193..=384) => 72,
            (_, 193..=384) => 48,
            (Routine::Getrf, 385..=1536) | (_, 385..=768) => 96,
            (_, 769..=1536) => 144,
            (Routine::Potrf, _) => 384,
            _ => 192,
        }
    }
}

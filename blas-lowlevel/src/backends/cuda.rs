//! The tables for NVIDIA GPUs, measured on an H100.

use tileblas_handles::Cuda;

use crate::prelude::*;
use crate::providers::cuda::{self, CudaKernels, Cusolver};
use crate::providers::gpu::blas::Blas;
use crate::{COMPOSED, ON_THE_HOST, Provider, RoutineSet};

static CUBLAS: Provider<Cuda> = Provider::new("cublas", &[RoutineSet::of(&Blas)], cuda::cublas_version);

static CUSOLVER: Provider<Cuda> =
    Provider::new("cusolver", &[RoutineSet::of(&Cusolver), RoutineSet::of(&cuda::Spectral)], cuda::cusolver_version);

static NATIVE: Provider<Cuda> =
    Provider::new("native", &[RoutineSet::of(&CudaKernels), RoutineSet::of(&COMPOSED)], cuda::native_version);

static HOST: Provider<Cuda> =
    Provider::new("host", &[RoutineSet::of(&ON_THE_HOST)], || Ok("the last resort without kernels".to_owned()));

impl Backend for Cuda {
    #[inline]
    fn providers() -> &'static [&'static Provider<Self>] {
        static ALL: [&Provider<Cuda>; 4] = [&CUBLAS, &CUSOLVER, &NATIVE, &HOST];
        &ALL
    }

    #[inline]
    fn preferred(call: &Call) -> Option<&'static Provider<Self>> {
        match call.routine {
            Routine::Potrf if call.uplo == Some(Uplo::Upper) && call.depth > 64 => Some(&NATIVE),
            // The leaf kernel has a thread for each right-hand side.
            Routine::Trsm if call.shape.0 * call.shape.1 >= 256 * call.depth => Some(&NATIVE),
            Routine::Potrf => Some(&CUSOLVER),
            Routine::Trsm if call.shape.0 * call.shape.1 == call.depth => Some(&NATIVE),
            Routine::Potrs | Routine::Getrs if call.shape.1 == 1 || call.shape.1 >= 256 => Some(&NATIVE),
            Routine::Potri | Routine::Trtri | Routine::Lauum if call.depth > 256 => Some(&NATIVE),
            Routine::Geqrf if call.shape.0 >= 768 && call.shape.1 > 16 => Some(&NATIVE),
            Routine::Trsv | Routine::Getrf | Routine::Laswp => Some(&NATIVE),
            Routine::Lacpy | Routine::Laset => Some(&NATIVE),
            _ => None,
        }
    }

    fn leaf_order(routine: Routine) -> usize {
        match routine {
            Routine::Geqrf => 64,
            Routine::Trsm | Routine::Larfb => 256,
            Routine::Potrf | Routine::Mirror => 2048,
            _ => 512,
        }
    }

    fn tile_size(call: &Call, _: &ExecutionContext<Self>) -> usize {
        let n = call.shape.0;
        match call.uplo {
            None if call.routine == Routine::Geqrf && n < 768 => n,
            None => match n.min(call.shape.1) {
                0..=512 => n,
                513..=10000 => 256,
                _ => 512,
            },
            // cuSOLVER's lower factorization wins up to here, and is the faster way to an upper one for less long.
            Some(Uplo::Lower) if n <= 18000 => n,
            _ if n.saturating_mul(n) <= cuda::LARGEST_COPY / call.dtype.size() => n,
            _ => 1024,
        }
    }
}

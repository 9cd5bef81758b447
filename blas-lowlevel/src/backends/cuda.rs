//! The tables for NVIDIA GPUs, measured on an H100.

use tileblas_handles::{Cuda, DType};

use crate::choice::steered_to;

use crate::prelude::*;
use crate::providers::cuda::{self, CublasBatches, CudaKernels, Cusolver, CusolverBatches, KernelBatches, MatrixUnits};
use crate::providers::gpu::batched::BatchedProducts;
use crate::providers::gpu::blas::Blas;
use crate::providers::sparse::{Algorithm, SparseKernels, algorithms};
use crate::{COMPOSED, ON_THE_HOST, Provider, RoutineSet};

static CUBLAS: Provider<Cuda> = Provider::new(
    "cublas",
    &[RoutineSet::of(&Blas), RoutineSet::of(&BatchedProducts), RoutineSet::of(&CublasBatches)],
    cuda::cublas_version,
);

static CUSOLVER: Provider<Cuda> = Provider::new(
    "cusolver",
    &[RoutineSet::of(&Cusolver), RoutineSet::of(&cuda::Spectral), RoutineSet::of(&CusolverBatches)],
    cuda::cusolver_version,
);

static CUSPARSE: Provider<Cuda> = Provider::new("cusparse", &[RoutineSet::of(&cuda::Cusparse)], cuda::cusparse_version);

static NATIVE: Provider<Cuda> = Provider::new(
    "native",
    &[
        RoutineSet::of(&CudaKernels),
        RoutineSet::of(&KernelBatches),
        RoutineSet::of(&SparseKernels::CHOOSING),
        RoutineSet::of(&COMPOSED),
    ],
    cuda::native_version,
);

static TF32: Provider<Cuda> = Provider::new("tf32", &[RoutineSet::of(&MatrixUnits::Tf32)], cuda::cublas_version);

static SPLIT: Provider<Cuda> = Provider::new("split", &[RoutineSet::of(&MatrixUnits::Split)], cuda::native_version);

static HOST: Provider<Cuda> =
    Provider::new("host", &[RoutineSet::of(&ON_THE_HOST)], || Ok("the last resort without kernels".to_owned()));

/// Complex arithmetic lengthens the chains in our kernels, so cuSOLVER wins some of these factorizations.
fn is_cusolvers(call: &Call) -> bool {
    let (n, is_square) = (call.shape.0, call.shape.0 == call.shape.1);
    match (call.dtype, call.uplo) {
        (DType::F32 | DType::F64, _) => false,
        (_, None) => call.routine == Routine::Getrf && is_square && (cuda::LARGEST_ITEM + 1..2400).contains(&n),
        (DType::C64, Some(Uplo::Upper)) => false,
        (_, Some(Uplo::Upper)) => n > 64 && !(700..=2048).contains(&n),
        (_, Some(Uplo::Lower)) => n > 64,
    }
}

impl Backend for Cuda {
    const ROUGH_PRODUCTS: Option<&'static str> = Some("gemm:tf32,syrk:tf32,herk:tf32");
    const SINGLE_PRODUCTS: &'static str = "gemm:split,syrk:split,herk:split";

    #[inline]
    fn providers() -> &'static [&'static Provider<Self>] {
        static ALL: [&Provider<Cuda>; 5] = [&CUBLAS, &CUSOLVER, &CUSPARSE, &NATIVE, &HOST];
        &ALL
    }

    fn providers_on_request() -> &'static [&'static Provider<Self>] {
        static ALL: [&Provider<Cuda>; 2] = [&TF32, &SPLIT];
        &ALL
    }

    fn algorithms() -> &'static [&'static Provider<Self>] {
        static ALL: [&Provider<Cuda>; 6] = algorithms!(Cuda);
        &ALL
    }

    #[inline]
    fn preferred(call: &Call, ctx: &ExecutionContext<Self>) -> Option<&'static Provider<Self>> {
        match call.routine {
            _ if cuda::require_kernels(ctx).is_err() => None,
            Routine::Spmv | Routine::Spmm => {
                Some(Self::algorithms()[Algorithm::for_product(call.shape.1, call.locality) as usize])
            }
            Routine::Potrf | Routine::Getrf if is_cusolvers(call) => Some(&CUSOLVER),
            Routine::Potrf | Routine::Trsm | Routine::Potrs | Routine::Getrs => Some(&NATIVE),
            Routine::PotrfBatched | Routine::TrsmBatched | Routine::GetrsBatched => Some(&NATIVE),
            Routine::GetrfBatched => Some(&NATIVE),
            Routine::Ungqr | Routine::Unmqr if call.shape.0.min(call.shape.1) >= 256 => Some(&NATIVE),
            Routine::Potri | Routine::Trtri if call.dtype != DType::C32 || call.depth > 256 => Some(&NATIVE),
            Routine::Lauum if call.depth > 256 => Some(&NATIVE),
            Routine::Geqrf if call.shape.0 >= 768 && call.shape.1 > 16 => Some(&NATIVE),
            Routine::Symv | Routine::Hemv if call.shape.0 >= 2048 => Some(&NATIVE),
            Routine::Trmv => Some(&NATIVE),
            Routine::Trsv | Routine::Getrf | Routine::Laswp => Some(&NATIVE),
            Routine::Lacpy | Routine::Laset => Some(&NATIVE),
            _ => None,
        }
    }

    fn leaf_order(routine: Routine) -> usize {
        match routine {
            Routine::Geqrf => 64,
            Routine::Trsm | Routine::Larfb => 256,
            Routine::Potrf => 6144,
            Routine::Mirror => 2048,
            _ => 512,
        }
    }

    fn tile_size(call: &Call, ctx: &ExecutionContext<Self>) -> usize {
        let (n, product) = (call.shape.0, Call { routine: Routine::Gemm, ..*call });
        // A split product has passes of its own over its operands, which only wide tiles make up for.
        let is_split = call.dtype == DType::F32 && n >= 12000 && steered_to(&product, ctx) == Some(SPLIT.name());
        match call.uplo {
            None if call.routine == Routine::Geqrf && n < 768 => n,
            None if is_cusolvers(call) => n,
            None if is_split && call.routine == Routine::Getrf => 1024,
            Some(_) if is_split => {
                if n < 24000 {
                    2048
                } else {
                    4096
                }
            }
            None => match n.min(call.shape.1) {
                0..=512 => n,
                513..=10000 => 256,
                _ => 512,
            },
            Some(Uplo::Lower) if n <= 18000 && (call.dtype == DType::C32 || cuda::require_kernels(ctx).is_err()) => n,
            Some(Uplo::Upper) if call.dtype == DType::C64 && n > 2048 => 1024,
            Some(_) if n < 6000 => n,
            Some(_) => 1024,
        }
    }

    fn none_failed(statuses: View<i32, Self>, ctx: &ExecutionContext<Self>) -> Result<bool> {
        cuda::none_failed(statuses, ctx)
    }
}

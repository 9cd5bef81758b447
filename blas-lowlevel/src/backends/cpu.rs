//! The host's tables.

use tileblas_handles::Cpu;
use tileblas_host_kernels::LEAF_ORDER;

use crate::prelude::*;
use crate::providers::host::{Faer, HostKernels};
use crate::{COMPOSED, Provider, RoutineSet};

static FAER: Provider<Cpu> = Provider::new("faer", &[RoutineSet::of(&Faer)], || Ok("0.24".to_owned()));

static NATIVE: Provider<Cpu> =
    Provider::new("native", &[RoutineSet::of(&HostKernels), RoutineSet::of(&COMPOSED)], || {
        Ok(env!("CARGO_PKG_VERSION").to_owned())
    });

impl Backend for Cpu {
    const MAX_DIMENSION: usize = usize::MAX;

    #[inline]
    fn providers() -> &'static [&'static Provider<Self>] {
        static ALL: [&Provider<Cpu>; 2] = [&FAER, &NATIVE];
        &ALL
    }

    #[inline]
    fn preferred(call: &Call) -> Option<&'static Provider<Self>> {
        let (rows, cols) = call.shape;
        match call.routine {
            Routine::Gemm | Routine::Syrk | Routine::Herk => None,
            // The native leaf packs the triangle, which pays only with several right-hand sides.
            Routine::Trsm if rows * cols < 8 * call.depth => None,
            _ => Some(&NATIVE),
        }
    }

    fn leaf_order(_: Routine) -> usize {
        LEAF_ORDER
    }

    fn tile_size(call: &Call, ctx: &ExecutionContext<Self>) -> usize {
        let n = call.shape.0;
        match n {
            _ if ctx.queue().threads() == 1 => n,
            0..=192 => n,
            193..=768 => 48,
            769..=1536 => 96,
            _ => 240,
        }
    }
}

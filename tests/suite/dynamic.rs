//! Contexts and matrices whose backend and scalar are values.

use tileblas::DType;
use tileblas::dynamic::{AnyContext, AnyMatrix, Generic};

use crate::prelude::*;

pub fn register(suite: &mut Suite) {
    on_backend!(suite, Cpu: mismatches_are_errors);
    suite.add_on::<Cpu>(&test_name!(dispatches_converts_and_transfers), dispatches_converts_and_transfers);
    suite.add_on::<Cuda>(&test_name!(dispatches_converts_and_transfers), dispatches_converts_and_transfers);
    suite.add_on::<Rocm>(&test_name!(dispatches_converts_and_transfers), dispatches_converts_and_transfers);
}

/// Doubles a matrix, and says what it was compiled for.
struct Double<'a>(&'a mut AnyMatrix);

impl Generic for Double<'_> {
    type Output = Result<(DType, &'static str)>;

    fn call<T: Scalar, B: Backend>(self, ctx: &ExecutionContext<B>) -> Self::Output {
        tile::lascl(Part::Full, T::from_f64(2.0), self.0.typed_mut::<T, B>()?, ctx).map(|()| (T::DTYPE, B::NAME))
    }
}

fn dispatches_converts_and_transfers<B: Backend>(_: &ExecutionContext<B>) -> Result<()> {
    let (ctx, other, host) = (AnyContext::new(B::NAME)?, AnyContext::new(B::NAME)?, AnyContext::new("CPU")?);
    for dtype in DType::ALL {
        let mut a = AnyMatrix::from_fn(2, 3, dtype, |i, j| (10 * i + j) as f64, &host)?.transfer(&ctx, &host)?;
        assert_eq!(ctx.dispatch(dtype, Double(&mut a))?, (dtype, B::NAME));
        assert_eq!((a.dtype(), a.backend(), a.shape()), (dtype, ctx.backend(), (2, 3)));
        let back =
            a.transfer(&other, &ctx)?.convert(DType::C64, &other)?.transfer(&host, &other)?.into_typed::<c64, Cpu>()?;
        assert_eq!(Dense::of(&back, host.typed()?)?, Dense::real(&[[0.0, 2.0, 4.0], [20.0, 22.0, 24.0]]));
        if B::QUEUED {
            assert_eq!(refused(a.convert(dtype, &host)), ("typed", "ctx"));
            assert_eq!(refused(a.transfer(&ctx, &host)), ("typed", "matrix"));
        }
    }
    Ok(())
}

fn mismatches_are_errors(_: &ExecutionContext<Cpu>) -> Result<()> {
    let ctx = AnyContext::builder().backend("cpu".parse()?).threads(1).tile_size(7).build()?;
    assert_eq!(ctx.typed::<Cpu>()?.settings().tile_size, Some(7));
    let mut a = AnyMatrix::zeros(2, 2, DType::C32, &ctx)?;
    let error = ctx.dispatch(DType::F64, Double(&mut a)).unwrap_err();
    assert!(error.to_string().ends_with("is c32 on cpu, not f64 on cpu"), "{error}");
    assert_eq!(refused(a.typed::<c32, Cuda>()), ("typed", "matrix"));
    assert_eq!(refused(ctx.typed::<Cuda>()), ("typed", "ctx"));
    assert_eq!(refused(a.convert(DType::F32, &ctx)), ("convert", "b"));
    assert_eq!(refused(AnyMatrix::from_fn(1, 1, DType::F64, |_, _| c64::I, &ctx)), ("from_fn", "dtype"));
    assert!(AnyContext::new("gpu").unwrap_err().to_string().contains("auto, cpu, cuda, rocm, opencl"));
    assert_eq!(refused(AnyContext::builder().ops("gemm:nobody").build()), ("context", "ops"));
    Ok(())
}

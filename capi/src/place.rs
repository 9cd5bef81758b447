//! Chooses where a job runs, and moves its operands there and back.

use std::sync::Once;

use tileblas::prelude::*;

use crate::boundary::{Fault, Outcome, catching, report};
use crate::contexts::{Kept, is_forked};
use crate::job::{Job, Operands, Work};
use crate::settings::{Choice, SETTINGS};
use crate::tally;

/// Runs the job of the routine `name`. The BLAS has no way to report a failure, so that leaves NaN as the output.
pub fn run<T: Scalar>(name: &'static str, mut job: Job<T>) -> Outcome {
    if job.operands.output.is_empty() {
        return Ok(());
    }
    let outcome = catching(|| Cpu::with_context(|host| run_somewhere(name, &mut job, host?)));
    if let Err(Fault::Failure(_)) = outcome {
        let (part, mut output) = (job.written_part(), Job::writable(&job.work, job.operands.output));
        for j in 0..output.cols() {
            let rows = part.rows_in_column(j, output.rows());
            output.col_as_mut_slice(j)[rows].fill(T::from_f64(f64::NAN));
        }
    }
    outcome
}

fn run_somewhere<T: Scalar>(name: &'static str, job: &mut Job<T>, host: &ExecutionContext<Cpu>) -> Outcome {
    let on_a_gpu = match SETTINGS.backend {
        Choice::Auto if pays_for_transfers(job, host.queue().threads()) => try_on::<T, Cuda>(name, job, host),
        Choice::Auto | Choice::Cpu => None,
        Choice::Cuda => try_on::<T, Cuda>(name, job, host),
        Choice::Rocm => try_on::<T, Rocm>(name, job, host),
    };
    let result = on_a_gpu.unwrap_or_else(|| {
        tally::count(name, "cpu");
        let Operands { inputs, output } = &mut job.operands;
        job.work.run(job.weights, Operands { inputs: *inputs, output: output.reborrow() }, host)
    });
    match result {
        // LAPACK lets NaN through, and still reports a pivot of zero.
        Err(Error::NotFinite { .. }) if matches!(job.work, Work::Getrf(_)) => {
            Ok(tile::check_diagonal(&job.operands.output, host)?)
        }
        Err(Error::NotFinite { .. }) => Ok(()),
        other => Ok(other?),
    }
}

/// A rough model, with a margin. It looks only at the call, so that the same call always gives the same bits.
fn pays_for_transfers<T: Scalar>(job: &Job<T>, threads: usize) -> bool {
    /// In double precision. Single precision is twice as fast.
    const CORE_OPERATIONS_PER_SECOND: f64 = 30e9;
    const GPU_OPERATIONS_PER_SECOND: f64 = 5e12;
    const BUS_BYTES_PER_SECOND: f64 = 6e9;
    /// Less than this is not worth waking a GPU for.
    const FIXED_SECONDS: f64 = 0.01;
    let (Operands { inputs: [a, b], output }, operations) = (&job.operands, job.operations());
    let elements: f64 =
        [*a, *b, output.as_view(), output.as_view()].iter().map(|m| m.rows() as f64 * m.cols() as f64).sum();
    let on_the_cpu = operations * size_of::<T::Real>() as f64 / (8.0 * CORE_OPERATIONS_PER_SECOND * threads as f64);
    let transfers = elements * size_of::<T>() as f64 / BUS_BYTES_PER_SECOND;
    on_the_cpu > FIXED_SECONDS + transfers + operations / GPU_OPERATIONS_PER_SECOND
}

/// `None` if the host must do the job after all. Its operands are then as they were.
fn try_on<T: Scalar, B: Kept>(
    name: &'static str,
    job: &mut Job<T>,
    host: &ExecutionContext<Cpu>,
) -> Option<Result<()>> {
    let give_up = |why: &dyn std::fmt::Display| {
        static REPORTED: Once = Once::new();
        if SETTINGS.backend != Choice::Auto {
            REPORTED.call_once(|| report(format_args!("{name} runs on the CPU, as may later calls: {why}")));
        }
        None
    };
    if is_forked() {
        return give_up(&"a forked process cannot use its parent's GPU");
    }
    B::with_context(|ctx| match ctx.and_then(|ctx| Ok((compute(job, ctx)?, ctx))) {
        Ok(((mut output, result), ctx)) => {
            tally::count(name, B::NAME);
            let brought = bring_back(&mut output, job, host, ctx);
            // Each calling thread has a context, and none should sit on much of the device.
            if output.rows() * output.cols() > 1 << 20 {
                ctx.release_workspace();
            }
            Some(brought.and(result))
        }
        // A vendor may lose a NaN that LAPACK would pass on.
        Err(Error::NotFinite { .. }) => None,
        Err(why) => give_up(&why),
    })
}

/// The output on the device, and what the routine said of its pivots.
fn compute<T: Scalar, B: Backend>(job: &mut Job<T>, ctx: &ExecutionContext<B>) -> Result<(Matrix<T, B>, Result<()>)> {
    let (Operands { inputs: [a, b], output }, [alpha, beta]) = (&job.operands, job.weights);
    let copy = |operand: TileRef<T, Cpu>, weight: T| match weight.is_zero() {
        true => Matrix::zeros(operand.rows(), operand.cols(), ctx),
        false => Matrix::from_host(operand, ctx),
    };
    let (a, b, mut output) = (copy(*a, alpha)?, copy(*b, alpha)?, copy(output.as_view(), beta)?);
    match job.work.run(job.weights, Operands { inputs: [a.as_tile(), b.as_tile()], output: output.as_tile_mut() }, ctx)
    {
        result @ (Ok(()) | Err(Error::NotPositiveDefinite { .. } | Error::Singular { .. })) => Ok((output, result)),
        Err(error) => Err(error),
    }
}

/// The other triangle of the caller's matrix may be in use, so a diagonal block goes through workspace.
fn bring_back<T: Scalar, B: Backend>(
    output: &mut Matrix<T, B>,
    job: &mut Job<T>,
    host: &ExecutionContext<Cpu>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    const WIDTH: usize = 256;
    let (part, source) = (job.written_part(), Job::writable(&job.work, output.as_tile_mut()).into_view());
    let (mut target, n) = (Job::writable(&job.work, job.operands.output.reborrow()), source.cols());
    if part == Part::Full {
        return source.download(target.into(), ctx);
    }
    for left in (0..n).step_by(WIDTH) {
        let block = left..n.min(left + WIDTH);
        let rows = if part == Part::Lower { block.end..n } else { 0..left };
        let blocks = [(block.clone(), block.clone()), (rows, block)];
        let ([corner, rest], [mut to_corner, to_rest]) =
            (source.slices(blocks.clone()), target.reborrow().slices(blocks));
        rest.download(to_rest.into(), ctx)?;
        host.workspace(corner.rows(), corner.cols(), |mut whole| {
            corner.download(whole.reborrow().into(), ctx)?;
            tile::lacpy(part, &whole, &mut to_corner, host)
        })?;
    }
    Ok(())
}

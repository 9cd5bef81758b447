//! The public matrices give their reference values, which are NumPy's.

use tileblas::solvers::{Eigenproblem, Method, System, least_squares, singular_values};
use tileblas_testkit::public_matrices;

use super::*;

pub fn register(suite: &mut Suite) {
    on_every_backend!(suite, needing_matrices: real_matrices, the_complex_matrix, least_squares_problems);
}

fn read<T: Scalar, B: Backend>(name: &str, ctx: &ExecutionContext<B>) -> Result<Matrix<T, B>> {
    let on_the_host = tileblas::io::read(public_matrices()?.join(format!("{name}.mtx")), &ExecutionContext::new()?);
    Matrix::from_host(&on_the_host.unwrap(), ctx)
}

#[track_caller]
fn assert_digits(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() < tolerance, "{found:e} is not {expected:e}");
}

/// What is known of a matrix: its condition, and if it is Hermitian its extreme eigenvalues and its log-determinant.
fn assert_references<T: Scalar<Real = f64>, B: Backend>(
    (name, condition, extremes, logdet): (&str, f64, Option<[f64; 2]>, Option<f64>),
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    let a = read::<T, B>(name, ctx)?;
    let mut sizes = match extremes {
        None => real_parts(&singular_values(&a, ctx)?, ctx)?,
        Some([least, most]) => {
            let values = real_parts(&Eigenproblem::new(&a, Uplo::Lower).values(ctx)?, ctx)?;
            // An eigenvalue is known to about `ε·‖A‖`, and the references have seven digits.
            assert_digits(values[0], least, 1e-6 + 4.0 * f64::EPSILON * condition);
            assert_digits(values[values.len() - 1], most, 1e-6);
            values.into_iter().map(f64::abs).collect()
        }
    };
    sizes.sort_by(f64::total_cmp);
    assert_digits(sizes[sizes.len() - 1] / sizes[0], condition, 1e-2);
    if a.rows() == a.cols() {
        let (system, b) = (System::new(&a, Method::Auto, ctx)?, random::general(a.rows(), 1, 1, ctx)?);
        assert_eq!(system.method(), if logdet.is_some() { Method::Cholesky } else { Method::Lu }, "{name}");
        assert_small_residual(&a, &system.solve(&b, ctx)?, &b, ctx)?;
        if let Some(logdet) = logdet {
            assert_digits(system.determinant(ctx)?.log_abs, logdet, 1e-10);
            assert_digits(System::new(&a, Method::Lu, ctx)?.determinant(ctx)?.log_abs, logdet, 1e-10);
        }
    }
    Ok(())
}

fn real_matrices<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let references = [
        ("bcsstk03", 6.79e6, Some([2.941020e4, 1.997345e11]), Some(2.1104387440e3)),
        ("bcsstk13", 1.10e10, Some([2.843328e2, 3.114812e12]), Some(3.8330044617e4)),
        ("494_bus", 2.42e6, Some([1.242238e-2, 3.000514e4]), Some(1.6284060326e3)),
        ("bcspwr01", 5.25e1, Some([-1.639532, 3.836363]), None),
        ("west0479", 3.25e11, None, None),
        ("jpwh_991", 1.42e2, None, None),
        ("plskz362", 4.67e5, None, None),
        ("illc1033", 1.89e4, None, None),
        ("ash219", 3.02, None, None),
        ("lp_share1b", 1.05e5, None, None),
    ];
    references.into_iter().try_for_each(|known| assert_references::<f64, B>(known, ctx))
}

fn the_complex_matrix<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    assert_references::<c64, B>(("mhd1280b", 4.75e12, Some([1.480624e-11, 7.032203e1]), Some(-7.9603337141e3)), ctx)
}

fn least_squares_problems<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let fit = least_squares(&read::<f64, B>("illc1033", ctx)?, &read("illc1033_rhs1", ctx)?, ctx)?;
    assert_eq!(fit.rank, 320);
    assert_digits(fit.residual_norms[0], 0.7521578687, 1e-9);
    assert_digits(tile::nrm2(&fit.x, ctx)?, 10302.3152, 1e-8);

    // The solution of least norm is the one in the range of `Aᵀ`.
    for (name, rank) in [("lp_share1b", 117), ("ash219", 85), ("a04", 0), ("3by0", 0)] {
        let a = read::<f64, B>(name, ctx)?;
        let dense = Dense::of(&a, ctx)?;
        let least = &dense.op(Op::Trans) * &Dense::random::<f64>((a.rows(), 1), 1);
        let fit = least_squares(&a, &(&dense * &least).upload(ctx)?, ctx)?;
        assert_eq!(fit.rank, rank);
        assert_close::<f64>(&Dense::of(&fit.x, ctx)?, &least, 100.0 * least.norm());
    }
    Ok(())
}

//! Eigenproblems and singular values.

use tileblas::solvers::{Eigenproblem, cholesky, singular_values, svd};

use super::*;
use crate::routines::nearly_diagonal;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: standard_problems, generalized_problems, singular_value_decompositions);
    on_every_backend!(suite: failures_are_named);
}

/// Spread out, graded, in tight clusters, with one repeated value, and at the edges of the range.
fn spectra<T: Scalar>(n: usize) -> Vec<Vec<f64>> {
    let even: Vec<_> = (0..n).map(|i| (i as f64 - 7.5) / n as f64).collect();
    let clustered = (0..n).map(|i| (3 * i / n) as f64 + i as f64 * epsilon::<T>()).collect();
    let graded = geometric(n, 1.0 / epsilon::<T>()).into_iter().rev().collect();
    let scaled = edge_scales::<T>().map(|scale| even.iter().map(|value| value * scale).collect());
    [even.clone(), graded, clustered, vec![1.0; n]].into_iter().chain(scaled).collect()
}

fn standard_problems<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let known =
        [0, 1, 41].into_iter().flat_map(spectra::<T>).map(|values| (with_eigenvalues::<T>(&values), Some(values)));
    for (a, spectrum) in known.chain(nearly_diagonal().map(|a| (a.hermitian(Uplo::Lower), None))) {
        let n = a.shape().0;
        for (uplo, (first, end)) in combinations!(UPLOS, [(0, n), (0, n / 5), (n / 4, n / 2), (n / 2, n)]) {
            let stored = Framed::<T, B>::new(&a.keep(uplo, UNTOUCHED), ctx)?;
            let problem = Eigenproblem::new(&stored, uplo).range(first..end);
            let pairs = problem.pairs(ctx)?;
            let (values, vectors) = (real_parts(&pairs.values, ctx)?, Dense::of(&pairs.vectors, ctx)?);
            assert!(values.is_sorted() && vectors.shape() == (n, end - first));
            assert_orthonormal::<T>(&vectors);
            assert_close::<T>(&(&a * &vectors), &(&vectors * &Dense::diagonal(&values)), a.norm());
            assert_close::<T>(&Dense::of(&problem.values(ctx)?, ctx)?, &column(&values), a.norm());
            spectrum.iter().for_each(|all| assert_close::<T>(&column(&values), &column(&all[first..end]), a.norm()));
        }
    }
    // Graded all the way down to underflow.
    let grades = geometric(130, edge_scales::<T>()[1] / epsilon::<T>().sqrt());
    let a = Dense::from_fn(130, 130, &|i, j| (grades[i] * grades[j]).into()).rounded::<T>();
    let pairs = Eigenproblem::new(&a.upload::<T, B>(ctx)?, Uplo::Lower).pairs(ctx)?;
    let (vectors, values) = (Dense::of(&pairs.vectors, ctx)?, Dense::diagonal(&real_parts(&pairs.values, ctx)?));
    assert_orthonormal::<T>(&vectors);
    assert_close::<T>(&(&a * &vectors), &(&vectors * &values), a.norm());

    let two_i = T::from_c64(2.0 * c64::I);
    let a = Matrix::from_row_major(2, 2, &[T::one(), -two_i, two_i, T::from_f64(5.0)], ctx)?;
    let pairs = Eigenproblem::new(&a, Uplo::Lower).pairs(ctx)?;
    let (vectors, values) = (Dense::of(&pairs.vectors, ctx)?, Dense::diagonal(&real_parts(&pairs.values, ctx)?));
    assert_close::<T>(&(&Dense::of(&a, ctx)? * &vectors), &(&vectors * &values), 6.0);
    Ok(())
}

fn generalized_problems<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (n, uplo, condition) in combinations!([0, 1, 37], UPLOS, [10.0, epsilon::<T>().powf(-0.5)]) {
        let (a, b) = (Dense::random::<T>((n, n), 1).hermitian(uplo), with_eigenvalues::<T>(&geometric(n, condition)));
        let [stored_a, stored_b] = [&a, &b].map(|full| Framed::<T, B>::new(&full.keep(uplo, UNTOUCHED), ctx).unwrap());
        let factors = UPLOS.map(|uplo| cholesky(b.upload(ctx).unwrap(), uplo, ctx).unwrap());
        let standard = Eigenproblem::new(&stored_a, uplo);
        let all = real_parts(&standard.with_b(&stored_b).values(ctx)?, ctx)?;
        let problems =
            [standard.with_b(&stored_b), standard.with_factored_b(&factors[0]), standard.with_factored_b(&factors[1])];
        for (problem, first) in combinations!(problems, [0, n - n / 5]) {
            let pairs = problem.range(first..).pairs(ctx)?;
            let (values, x) = (real_parts(&pairs.values, ctx)?, Dense::of(&pairs.vectors, ctx)?);
            let scale = condition * a.norm();
            assert_close::<T>(&column(&values), &column(&all[first..]), condition * scale);
            assert_close::<T>(&(&a * &x), &(&(&b * &x) * &Dense::diagonal(&values)), scale * x.norm());
            assert_close::<T>(&(&x.op(Op::ConjTrans) * &(&b * &x)), &Dense::identity(n - first), condition);
        }
    }
    Ok(())
}

fn singular_value_decompositions<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (m, n) in [(0, 3), (2, 0), (1, 1), (25, 25), (60, 21), (21, 60)] {
        for mut expected in spectra::<T>(m.min(n)) {
            let a = with_singular_values::<T>((m, n), &expected);
            expected.iter_mut().for_each(|value| *value = value.abs());
            expected.sort_by(|a, b| b.total_cmp(a));
            let stored = Framed::<T, B>::new(&a, ctx)?;
            let found = svd(&stored, ctx)?;
            let (u, values, vh) =
                (Dense::of(&found.u, ctx)?, real_parts(&found.values, ctx)?, Dense::of(&found.vh, ctx)?);
            assert_orthonormal::<T>(&u);
            assert_orthonormal::<T>(&vh.op(Op::ConjTrans));
            assert_close::<T>(&(&(&u * &Dense::diagonal(&values)) * &vh), &a, a.norm());
            assert_close::<T>(&column(&values), &column(&expected), a.norm());
            assert_close::<T>(&Dense::of(&singular_values(&stored, ctx)?, ctx)?, &column(&expected), a.norm());
            assert_eq!(stored.values(ctx)?, a);
        }
    }
    Ok(())
}

fn failures_are_named<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let diagonal = |values: &[f64]| Dense::diagonal(values).upload::<f64, B>(ctx);
    let (a, indefinite, not_finite) = (diagonal(&[1.0, 2.0])?, diagonal(&[1.0, -1.0])?, diagonal(&[1.0, f64::NAN])?);
    let problem = Eigenproblem::new(&a, Uplo::Lower);
    assert_eq!(problem.range(1..=1).values(ctx)?.to_col_major(ctx)?, [2.0]);
    assert_eq!(refused(problem.range(1..=2).values(ctx)), ("eigenproblem", "range"));
    assert_eq!(refused(problem.with_b(&diagonal(&[1.0])?).values(ctx)), ("eigenproblem", "b"));
    assert_eq!(failure_position(problem.with_b(&indefinite).pairs(ctx)), 1);
    let failure = Eigenproblem::new(&not_finite, Uplo::Upper).pairs(ctx).map(drop);
    assert_eq!(failure, Err(Error::NotFinite { routine: "eigenproblem" }));
    assert_eq!(svd(&not_finite, ctx).map(drop), Err(Error::NotFinite { routine: "svd" }));
    Ok(())
}

//! The examples, on every backend.

#[path = "../../examples/conjugate_gradients.rs"]
#[allow(dead_code, reason = "its `main` would take the flags of the tests")]
mod conjugate_gradients;
#[path = "../../examples/gaussian_process.rs"]
mod gaussian_process;
#[path = "../../examples/kalman.rs"]
mod kalman;
#[path = "../../examples/kalman_bank.rs"]
#[allow(dead_code, reason = "its `main` is too long a run for an unoptimized build")]
mod kalman_bank;
#[path = "../../examples/lobpcg.rs"]
mod lobpcg;
#[path = "../../examples/low_level.rs"]
mod low_level;
#[path = "../../examples/own_cholesky.rs"]
mod own_cholesky;
#[path = "../../examples/swap_backend.rs"]
mod swap_backend;
#[path = "../../examples/vibrating_string.rs"]
mod vibrating_string;

use crate::prelude::*;
use crate::routines::assert_cholesky_factor;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: a_users_own_cholesky, two_libraries_in_one_function, one_function_on_any_backend);
    on_every_backend!(suite: the_gradient_matches_finite_differences, the_filter_matches_the_plain_one, the_modes_are_known);
    on_every_backend!(suite: the_bank_is_as_good_as_a_fitted_line);
    suite.add("examples::gaussian_process", gaussian_process::main);
    on_every_backend!(suite: sparse_iterations_converge::<f64>, sparse_iterations_converge::<c32>);
    suite.add("examples::flags_choose_what_runs", flags_choose_what_runs);
    suite.add("examples::lobpcg", lobpcg::main);
    suite.add("examples::kalman", kalman::main);
    suite.add("examples::vibrating_string", vibrating_string::main);
    suite.add("examples::low_level", low_level::main);
    suite.add("examples::own_cholesky", own_cholesky::main);
    suite.add("examples::swap_backend", swap_backend::main);
}

fn a_users_own_cholesky<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let a = Dense::positive_definite::<T>(45, 1);
    let mut tiles = a.keep(Uplo::Lower, UNTOUCHED).upload::<T, B>(ctx)?.tiled(10);
    own_cholesky::cholesky(&mut tiles, ctx)?;
    assert_cholesky_factor::<T>(&Dense::of(&tiles, ctx)?, Uplo::Lower, &a);

    let mut indefinite = Dense::diagonal(&[1.0, 1.0, 1.0, -1.0, -1.0]).upload::<T, B>(ctx)?.tiled(2);
    assert_eq!(failure_position(own_cholesky::cholesky(&mut indefinite, ctx)), 3);
    Ok(())
}

fn two_libraries_in_one_function<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (a, x) = (Dense::random::<T>((60, 5), 1), Dense::random::<T>((5, 2), 2));
    let (on_device, b) = (a.upload::<T, B>(ctx)?, (&a * &x).upload(ctx)?);
    let (solved, report) =
        ctx.explain(|ctx| ctx.with_ops("potrf:cusolver", |ctx| low_level::normal_equations(&on_device, &b, ctx)));
    assert!((&Dense::of(&solved?, ctx)? - &x).norm() < 60.0 * T::epsilon().to_f64() * x.norm());
    if B::NAME == "cuda" {
        assert!(report.ran(Routine::Gemm, "cublas") && report.ran(Routine::Potrf, "cusolver"), "{report}");
    }
    Ok(())
}

fn one_function_on_any_backend<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let deflection = swap_backend::deflection::<T, B>(5, ctx)?;
    assert_eq!(deflection.len(), 5);
    for (value, exact) in deflection.into_iter().zip([2.5, 4.0, 4.5, 4.0, 2.5]) {
        assert!((value.to_c64() - exact).norm() < 14.0 * exact * T::epsilon().to_f64(), "the condition is 14");
    }
    Ok(())
}

fn the_gradient_matches_finite_differences<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (at, step) = (|length| gaussian_process::likelihood_of_length(length, ctx), 1e-4);
    for length in [0.7, 3.0] {
        let difference = (at(length + step)?.0 - at(length - step)?.0) / (2.0 * step);
        assert!((at(length)?.1 / difference - 1.0).abs() < 1e-6);
    }
    let one = |value: f64| Matrix::from_row_major(1, 1, &[value], ctx);
    let density = (-0.125f64).exp() / (8.0 * std::f64::consts::PI).sqrt();
    assert!((gaussian_process::likelihood(&one(4.0)?, &one(0.0)?, &one(1.0)?, ctx)?.0 - density.ln()).abs() < 1e-15);
    Ok(())
}

fn the_filter_matches_the_plain_one<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let positions: Vec<_> = (1..=12).map(|t| 2.0 * t as f64 + random::element::<f64>(1, t, 0)).collect();
    let (f, g) = (Dense::real(&[[1.0, 1.0], [0.0, 1.0]]), Dense::real(&[[0.05], [0.1]]));
    let (mut x, mut p) = (Dense::filled((2, 1), 0.0), Dense::identity(2).scaled(100.0));
    for z in &positions {
        (x, p) = (&f * &x, &(&(&f * &p) * &f.op(Op::Trans)) + &(&g * &g.op(Op::Trans)));
        let (seen, variance) = (Dense::from_fn(2, 1, &|i, _| p[(i, 0)]), p[(0, 0)] + 0.25);
        x = &x + &seen.scaled((z - x[(0, 0)]) / variance);
        p = &p - &(&seen * &seen.op(Op::Trans)).scaled(1.0 / variance);
    }
    let estimate = kalman::track(&positions, ctx)?;
    let u = Dense::of(&estimate.covariance.to_triangular(ctx)?, ctx)?;
    assert!((&Dense::of(&estimate.mean, ctx)? - &x).norm() < 1e-12 && (&(&u.op(Op::Trans) * &u) - &p).norm() < 1e-12);
    Ok(())
}

/// On this mesh the modes are sines exactly.
fn the_modes_are_known<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (modes, h) = (vibrating_string::modes(49, 3, ctx)?, 0.02);
    let vectors = Dense::of(&modes.vectors, ctx)?;
    for (k, value) in modes.values.to_col_major(ctx)?.into_iter().enumerate() {
        let angle = (k + 1) as f64 * std::f64::consts::PI * h;
        assert!((value * h * h * (2.0 + angle.cos()) / (6.0 - 6.0 * angle.cos()) - 1.0).abs() < 1e-11);
        let first = vectors[(0, k)].re / angle.sin();
        assert!((0..49).all(|i| (vectors[(i, k)].re - first * ((i + 1) as f64 * angle).sin()).abs() < 1e-11));
    }
    Ok(())
}

/// The slope of a line through t points with noise of variance 1/3 has the variance `4/(t³ − t)`.
fn the_bank_is_as_good_as_a_fitted_line<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (bank, variance) = (kalman_bank::track(150, 6, ctx)?, 4.0 / 210.0);
    assert!((kalman_bank::error_of(&bank, ctx)?.powi(2) / variance - 1.0).abs() < 0.25);
    assert!((Dense::of(&bank.p.item(149), ctx)?[(3, 3)].re / variance - 1.0).abs() < 0.01);
    Ok(())
}

fn sparse_iterations_converge<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let (tolerance, a) = (T::epsilon().to_f64().sqrt(), conjugate_gradients::laplacian::<T, B>(9, ctx)?);
    let mut b = random::general::<T, B>(81, 1, 1, ctx)?;
    let ((x, steps), size) = (conjugate_gradients::solve(&a, &b, tolerance, ctx)?, tile::nrm2(&b, ctx)?.to_f64());
    sparse::spmv(Op::NoTrans, -T::one(), &a, &x, T::one(), &mut b, ctx)?;
    assert!(tile::nrm2(&b, ctx)?.to_f64() < 2.0 * tolerance * size && (5..50).contains(&steps), "{steps}");

    for (mode, value) in (1..).zip(lobpcg::lowest(&lobpcg::string::<T, B>(24, ctx)?, 3, tolerance, ctx)?) {
        let known = 2.0 - 2.0 * (f64::from(mode) * std::f64::consts::PI / 25.0).cos();
        assert!((value.to_f64() - known).abs() < 100.0 * T::epsilon().to_f64(), "{value} for {known}");
    }
    Ok(())
}

fn flags_choose_what_runs() -> Result<()> {
    let flags = "example --backend cpu --dtype f32 --ops spmv:native/columns --side 3".split(' ');
    let text = <conjugate_gradients::Flags as clap::Parser>::parse_from(flags).run()?;
    assert!(["on cpu", "1.1250", "f32", "native/columns"].iter().all(|part| text.contains(part)), "{text}");
    Ok(())
}

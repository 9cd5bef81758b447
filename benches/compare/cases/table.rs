//! A problem for each routine and each solver. Matrices are n by n and vectors have n elements.

use tileblas::prelude::*;
use tileblas::solvers::{Cholesky, Eigenproblem, Hermitian, Method, MixedSystem, Triangular};

use super::{Problem, batched};
use crate::case::Output::{Factor, Leading, LowerItems, Lowest, Overwritten, Reals, Repeatable, Returned, Triangle};
use crate::case::Work::{self, Cubic, Linear, Square, Tall};

/// An operand that the problem is known to have.
fn is<M>(operand: Option<&mut M>) -> &M {
    written(operand)
}

fn written<M>(operand: Option<&mut M>) -> &mut M {
    operand.expect("the problem lists this matrix")
}

/// Stores the values that a solver returned.
fn store<R: Scalar, B: Backend>(
    values: Matrix<R, B>,
    reals: &mut Matrix<R, B>,
    ctx: &ExecutionContext<B>,
) -> Result<()> {
    tile::copy(&values, &mut reals.as_tile_mut().slice(..values.rows(), ..), ctx)
}

#[rustfmt::skip]
#[allow(unused_variables, reason = "each call takes only some of the operands")]
pub fn all<T: Scalar, B: Backend>() -> Vec<Problem<T, B>> {
    use {Diag::NonUnit, Norm::One as Sums, Op::NoTrans as N, Side::Left, Uplo::{Lower, Upper}};
    macro_rules! table {
        (|$c:ident, $a:ident, $b:ident, $reals:ident, $pivots:ident, $batch_pivots:ident, $keep:ident, $give:ident, $lu:ident, $qr:ident, $one:ident, $zero:ident, $ctx:ident|
         $($name:literal $work:expr, $output:expr, $matrices:literal $signature:literal => $ours:expr;)*) => {
            vec![$(Problem { name: $name, work: $work, output: $output, matrices: $matrices, signature: $signature, ours: |operands, $ctx| {
                let ($c, rest) = operands.matrices.split_first_mut().expect("there is an output");
                let (mut rest, $reals, $pivots) = (rest.iter_mut(), &mut operands.reals, &mut operands.pivots);
                let ($a, $b, $one, $zero) = (rest.next(), rest.next(), T::one(), T::zero());
                let $batch_pivots = operands.batch_pivots.as_mut();
                let $keep = |value: c64| operands.returned.set(value);
                let ($lu, $qr, result) = (operands.lu.as_mut(), operands.qr.as_mut(), &mut operands.result);
                let $give = |matrix: Matrix<T, B>| *result = Some(matrix);
                $ours
            }}),*]
        };
    }
    let third = 1.0 / 3.0;
    table! { |c, a, b, reals, pivots, batch_pivots, keep, give, lu, qr, one, zero, ctx|
        "cholesky" Cubic(third / 2.0), Factor(Lower), "S" "potrf lower n M0 work" => solvers::cholesky(c, Lower, ctx).map(drop);
        "cholesky-upper" Cubic(third / 2.0), Factor(Upper), "S" "potrf upper n M0 work" => solvers::cholesky(c, Upper, ctx).map(drop);

        "cholesky-solve" Square(1.0), Overwritten, "vL" "potrs lower n 1 M1 M0 info" => Cholesky::from_parts(is(a), Lower)?.solve_in_place(c, ctx);
        "cholesky-inverse" Cubic(third), Overwritten, "L" "potri lower n M0 work" => Cholesky::from_parts(c, Lower)?.invert(ctx).map(drop);
        "cholesky-inverse-ill" Cubic(third), Overwritten, "K" "potri lower n M0 work" => Cholesky::from_parts(c, Lower)?.invert(ctx).map(drop);
        "cholesky-update" Square(1.0), Overwritten, "Lv/" "" => Cholesky::from_parts(c, Lower)?.update(is(a), ctx);
        "lu" Cubic(third), Overwritten, "G" "getrf n n M0 pivots work" => solvers::lu(c, ctx).map(drop);
        "lu-solve" Square(1.0), Overwritten, "vU" "getrs plain n 1 M1 pivots M0 info" => is(lu).solve_in_place(c, ctx);
        "lu-inverse" Cubic(2.0 * third), Overwritten, "IU" "lacpy 'A n n M1 M0; getri n M0 pivots work | getrs plain n n M1 pivots M0 info" => is(lu).inverse(ctx).map(give);
        "qr" Cubic(2.0 * third), Triangle, "Gt" "geqrf n n M0 P1 work" => solvers::qr(c, ctx).map(drop);
        "qr-tall" Tall, Triangle, "Ht" "geqrf m n M0 P1 work" => solvers::qr(c, ctx).map(drop);
        "qr-tall-ill" Tall, Triangle, "Pt" "geqrf m n M0 P1 work" => solvers::qr(c, ctx).map(drop);
        "qr-apply" Cubic(1.0), Overwritten, "GQt" "ormqr/unmqr left plain n n n M1 P2 M0 work" => is(qr).apply_q(Left, N, c, ctx);
        "qr-q" Cubic(2.0 * third), Overwritten, "Qt" "orgqr/ungqr n n n M0 P1 work" => is(qr).thin_q(ctx).map(give);
        "triangular-solve" Cubic(0.5), Overwritten, "GL" "trsm left lower plain nonunit n n one M1 M0" => Triangular::new(is(a), Lower, NonUnit)?.solve_in_place(Left, N, c, ctx);
        "hermitian-product" Cubic(1.0), Overwritten, "GGG" "symm/hemm left lower n n one M1 M2 zero M0" => Hermitian::new(is(a), Lower)?.multiply_into(Left, is(b), c, ctx);
        "solve" Cubic(third), Overwritten, "vG/" "lange '1 n n M1 reals ->real; getrf n n M1 pivots work; gecon '1 n M1 one out work; getrs plain n 1 M1 pivots M0 info" => solvers::solve(is(a), c, ctx).map(give);
        "solve-spd" Cubic(third / 2.0), Overwritten, "vS/" "lansy/lanhe '1 lower n M1 reals ->real; potrf lower n M1 work; pocon lower n M1 one out work; potrs lower n 1 M1 M0 info" => solvers::solve(is(a), c, ctx).map(give);
        "mixed" Cubic(third), Overwritten, "vCv/" "copy n V2 V0; getrf n n M1 pivots work; getrs plain n 1 M1 pivots M0 info | cuda:hgesv n 1 M1 pivots M2 M0" => MixedSystem::new(is(a), Method::Lu, ctx)?.solve(is(b), ctx).map(|refined| refined.x).map(give);
        "mixed-spd" Cubic(third / 2.0), Overwritten, "vD/" "potrf lower n M1 work; potrs lower n 1 M1 M0 info" => MixedSystem::new(is(a), Method::Cholesky, ctx)?.solve(c, ctx).map(|refined| refined.x).map(give);
        "least-squares" Tall, Leading, "hH/" "gelsy m n 1 M1 M0 zeros tiny out work" => solvers::least_squares(is(a), c, ctx).map(|fit| fit.x).map(give);
        "eig" Cubic(7.0 * third), Reals, "G" "syevd/heevd vectors lower n M0 reals work" => store(Eigenproblem::new(c, Lower).pairs(ctx)?.values, reals, ctx);
        "eig-values" Cubic(2.0 * third), Reals, "G" "syevd/heevd values lower n M0 reals work" => store(Eigenproblem::new(c, Lower).values(ctx)?, reals, ctx);
        "eig-range" Cubic(1.0), Lowest, "GG" "syevr/heevr vectors indexed lower n M0 zero zero 1 k zero out reals M1 out work | syevdx/heevdx vectors indexed lower n M0 1 k out reals work | syevd/heevd vectors lower n M0 reals work" => store(Eigenproblem::new(c, Lower).range(..c.rows().div_ceil(10)).pairs(ctx)?.values, reals, ctx);
        "eig-generalized" Cubic(3.5), Reals, "GS/" "sygvd/hegvd 1 vectors lower n M0 M1 reals work" => store(Eigenproblem::new(c, Lower).with_b(is(a)).pairs(ctx)?.values, reals, ctx);
        "svd" Cubic(4.0), Reals, "GGG" "gesdd 'S n n M0 reals M1 M2 work | cuda:gesvd 'S 'S n n M0 reals M1 M2 work" => store(solvers::svd(c, ctx)?.values, reals, ctx);
        "svd-values" Cubic(4.0 * third), Reals, "G" "gesvd 'N 'N n n M0 reals M0 M0 work" => store(solvers::singular_values(c, ctx)?, reals, ctx);
        "batched-cholesky" Work::Batch, LowerItems, "d" "potrfBatched lower n A0 statuses count" => tile::potrf_batched(Lower, &mut batched::view(c)?, ctx)?.check();
        "batched-lu" Work::Batch, Overwritten, "b" "getrfBatched n A0 all_pivots statuses count" => tile::getrf_batched(&mut batched::view(c)?, written(batch_pivots), ctx)?.check();
        "batched-cholesky-solve" Work::Batch, Overwritten, "rd/" "potrfBatched lower n A1 statuses count; potrsBatched lower n 1 A1 A0 out count" => solvers::batched::cholesky(batched::view(written(a))?, Lower, ctx)?.all()?.solve_in_place(&mut batched::sides(c)?, ctx);
        "batched-lu-solve" Work::Batch, Overwritten, "rb/" "getrfBatched n A1 all_pivots statuses count; getrsBatched plain n 1 A1 all_pivots A0 out count" => { let (mut a, pivots) = (batched::view(written(a))?, written(batch_pivots)); tile::getrf_batched(&mut a, pivots, ctx)?.check()?; tile::getrs_batched(N, &a, pivots, &mut batched::sides(c)?, ctx) };
        "batched-gemm" Work::Batch, Repeatable, "bb" "gemmStridedBatched plain plain n n n one S1 S1 zero S0 count" => { let a = batched::view(written(a))?; tile::gemm_batched(N, N, one, &a, &a, zero, &mut batched::view(c)?, ctx) };
        "batched-trsm" Work::Batch, Overwritten, "bd" "trsmBatched left lower plain nonunit n n one A1 A0 count" => tile::trsm_batched(Left, Lower, N, NonUnit, one, &batched::view(written(a))?, &mut batched::view(c)?, ctx);

        "axpy" Linear(3.0), Repeatable, "vv" "axpy n minus V1 V0" => tile::axpy(-one, is(a), c, ctx);
        "scal" Linear(2.0), Repeatable, "v" "scal n minus V0" => tile::scal(-one, c, ctx);
        "copy" Linear(2.0), Repeatable, "vv" "copy n V1 V0" => tile::copy(is(a), c, ctx);
        "swap" Linear(4.0), Repeatable, "vv" "swap n V0 V1" => tile::swap(c, written(a), ctx);
        "rot" Linear(4.0), Repeatable, "vv" "rot n V0 V1 zero one" => tile::rot(c, written(a), zero.re(), one, ctx);
        "dot" Linear(2.0), Returned, "vv" "dot/dotu n V0 V1 ->scalar" => tile::dot(c, is(a), ctx).map(T::to_c64).map(keep);
        "dotc" Linear(2.0), Returned, "vv" "dot/dotc n V0 V1 ->scalar" => tile::dotc(c, is(a), ctx).map(T::to_c64).map(keep);
        "nrm2" Linear(1.0), Returned, "v" "nrm2 n V0 ->real" => tile::nrm2(c, ctx).map(Scalar::to_c64).map(keep);
        "asum" Linear(1.0), Returned, "v" "asum n V0 ->real" => tile::asum(c, ctx).map(Scalar::to_c64).map(keep);
        "iamax" Linear(1.0), Returned, "v" "amax n V0 ->index" => tile::iamax(c, ctx).map(|at| keep(at.map_or(0.0, |at| at as f64 + 1.0).into()));

        "gemv" Square(1.0), Repeatable, "vGv" "gemv plain n n one M1 V2 zero V0" => tile::gemv(N, one, is(a), is(b), zero, c, ctx);
        "ger" Square(2.0), Repeatable, "Gvv" "ger/geru n n one V1 V2 M0" => tile::ger(one, is(a), is(b), c, ctx);
        "gerc" Square(2.0), Repeatable, "Gvv" "ger/gerc n n one V1 V2 M0" => tile::gerc(one, is(a), is(b), c, ctx);
        "symv" Square(0.5), Repeatable, "vGv" "symv lower n one M1 V2 zero V0" => tile::symv(Lower, one, is(a), is(b), zero, c, ctx);
        "hemv" Square(0.5), Repeatable, "vGv" "symv/hemv lower n one M1 V2 zero V0" => tile::hemv(Lower, one, is(a), is(b), zero, c, ctx);
        "trmv" Square(0.5), Overwritten, "vL" "trmv lower plain nonunit n M1 V0" => tile::trmv(Lower, N, NonUnit, is(a), c, ctx);
        "trsv" Square(0.5), Overwritten, "vL" "trsv lower plain nonunit n M1 V0" => tile::trsv(Lower, N, NonUnit, is(a), c, ctx);

        "gemm" Cubic(1.0), Repeatable, "GGG" "gemm plain plain n n n one M1 M2 zero M0" => tile::gemm(N, N, one, is(a), is(b), zero, c, ctx);
        "gemmt" Cubic(0.5), Repeatable, "GGG" "gemmt lower plain plain n n one M1 M2 zero M0" => tile::gemmt(Lower, N, N, one, is(a), is(b), zero, c, ctx);
        "symm" Cubic(1.0), Repeatable, "GGG" "symm left lower n n one M1 M2 zero M0" => tile::symm(Left, Lower, one, is(a), is(b), zero, c, ctx);
        "hemm" Cubic(1.0), Repeatable, "GGG" "symm/hemm left lower n n one M1 M2 zero M0" => tile::hemm(Left, Lower, one, is(a), is(b), zero, c, ctx);
        "syrk" Cubic(0.5), Repeatable, "GG" "syrk lower plain n n one M1 zero M0" => tile::syrk(Lower, N, one, is(a), zero, c, ctx);
        "herk" Cubic(0.5), Repeatable, "GG" "syrk/herk lower plain n n one M1 zero M0" => tile::herk(Lower, N, one.re(), is(a), zero.re(), c, ctx);
        "syr2k" Cubic(1.0), Repeatable, "GGG" "syr2k lower plain n n one M1 M2 zero M0" => tile::syr2k(Lower, N, one, is(a), is(b), zero, c, ctx);
        "her2k" Cubic(1.0), Repeatable, "GGG" "syr2k/her2k lower plain n n one M1 M2 zero M0" => tile::her2k(Lower, N, one, is(a), is(b), zero.re(), c, ctx);
        "trmm" Cubic(0.5), Overwritten, "GL" "trmm left lower plain nonunit n n one M1 M0" => tile::trmm(Left, Lower, N, NonUnit, one, is(a), c, ctx);
        "trsm" Cubic(0.5), Overwritten, "GL" "trsm left lower plain nonunit n n one M1 M0" => tile::trsm(Left, Lower, N, NonUnit, one, is(a), c, ctx);

        "potrf" Cubic(third / 2.0), Factor(Lower), "S" "potrf lower n M0 work" => tile::potrf(Lower, c, ctx);
        "potrs" Cubic(1.0), Overwritten, "GL" "potrs lower n n M1 M0 info" => tile::potrs(Lower, is(a), c, ctx);
        "potri" Cubic(third), Overwritten, "L" "potri lower n M0 work" => tile::potri(Lower, c, ctx);
        "trtri" Cubic(third / 2.0), Overwritten, "L" "trtri lower nonunit n M0 work" => tile::trtri(Lower, NonUnit, c, ctx);
        "lauum" Cubic(third / 2.0), Overwritten, "L" "lauum lower n M0 work" => tile::lauum(Lower, c, ctx);
        "getrf" Cubic(third), Overwritten, "G" "getrf n n M0 pivots work" => tile::getrf(c, pivots, ctx);
        "getrs" Cubic(1.0), Overwritten, "GU" "getrs plain n n M1 pivots M0 info" => tile::getrs(N, is(a), pivots, c, ctx);
        "laswp" Square(4.0), Repeatable, "GU" "laswp n M0 1 n pivots 1" => tile::laswp(Direction::Forward, pivots, c, ctx);
        "geqrf" Cubic(2.0 * third), Overwritten, "Gt" "geqrf n n M0 P1 work" => tile::geqrf(c, written(a), ctx);
        "geqrt" Tall, Triangle, "HGG" "geqrt3 m n M0 M1 info" => tile::geqrt(c, written(a), ctx);
        "larft" Cubic(third), Repeatable, "GQt" "larft 'F 'C n n M1 P2 M0" => tile::larft(is(a), is(b), c, ctx);
        "larfb" Cubic(1.5), Overwritten, "GQTG" "larfb left plain 'F 'C n n n M1 M2 M0 M3" => tile::larfb(Left, N, is(a), is(b), c, ctx);
        "ungqr" Cubic(2.0 * third), Overwritten, "Qt" "orgqr/ungqr n n n M0 P1 work" => tile::ungqr(c, is(a), ctx);
        "unmqr" Cubic(1.0), Overwritten, "GQt" "ormqr/unmqr left plain n n n M1 P2 M0 work" => tile::unmqr(Left, N, is(a), is(b), c, ctx);
        "hegst" Cubic(0.5), Overwritten, "SL" "sygst/hegst 1 lower n M0 M1 info" => tile::hegst(Pencil::Quotient, Lower, c, is(a), ctx);
        "heevd" Cubic(7.0 * third), Reals, "G" "syevd/heevd vectors lower n M0 reals work" => tile::heevd(Eigen::Vectors, Lower, c, reals, ctx);
        "heevr" Cubic(1.0), Lowest, "GG" "syevr/heevr vectors indexed lower n M0 zero zero 1 k zero out reals M1 out work | syevdx/heevdx vectors indexed lower n M0 1 k out reals work" => { let k = c.rows().div_ceil(10); tile::heevr(Lower, c, 0, &mut reals.as_tile_mut().slice(..k, ..), Some(written(a).as_tile_mut().slice(.., ..k)), ctx) };
        "gesvd" Cubic(4.0 * third), Reals, "G" "gesvd 'N 'N n n M0 reals M0 M0 work" => tile::gesvd(c, reals, None, None, ctx);

        "lacpy" Square(2.0), Repeatable, "GG" "lacpy 'A n n M1 M0" => tile::lacpy(Part::Full, is(a), c, ctx);
        "laset" Square(1.0), Repeatable, "G" "laset 'A n n minus one M0" => tile::laset(Part::Full, -one, one, c, ctx);
        "lascl" Square(2.0), Repeatable, "G" "geam plain plain n n minus M0 zero M0 M0" => tile::lascl(Part::Full, -one, c, ctx);
        "geadd" Square(3.0), Repeatable, "GG" "geam transposed plain n n one M1 one M0 M0" => tile::geadd(Part::Full, Op::Trans, one, is(a), one, c, ctx);
        "convert" Square(2.0), Repeatable, "GG" "" => tile::convert(Part::Full, is(a), c, ctx);
        "multiply" Square(3.0), Overwritten, "GG" "" => tile::multiply(is(a), c, ctx);
        "divide" Square(3.0), Overwritten, "GG" "" => tile::divide(is(a), c, ctx);
        "scale_rows" Square(2.0), Overwritten, "Gv" "dgmm left n n M0 V1 M0" => tile::scale_rows(is(a), c, ctx);
        "scale_cols" Square(2.0), Overwritten, "Gv" "dgmm right n n M0 V1 M0" => tile::scale_cols(is(a), c, ctx);
        "shift_diagonal" Linear(2.0), Repeatable, "G" "" => tile::shift_diagonal(one, c, ctx);
        "conjugate" Square(2.0), Repeatable, "G" "" => tile::conjugate(c, ctx);
        "mirror" Square(1.0), Repeatable, "G" "" => tile::mirror(Symmetry::Hermitian, Lower, c, ctx);
        "gather_columns" Square(2.0), Repeatable, "GG" "" => tile::gather_columns(&(0..c.cols()).rev().collect::<Vec<_>>(), is(a), c, ctx);
        "lange" Square(1.0), Returned, "G" "lange '1 n n M0 reals ->real" => tile::lange(Sums, c, ctx).map(Scalar::to_c64).map(keep);
        "lanhe" Square(0.5), Returned, "G" "lansy/lanhe '1 lower n M0 reals ->real" => tile::lanhe(Sums, Lower, c, ctx).map(Scalar::to_c64).map(keep);
        "lantr" Square(0.5), Returned, "G" "lantr '1 lower nonunit n n M0 reals ->real" => tile::lantr(Sums, Lower, NonUnit, c, ctx).map(Scalar::to_c64).map(keep);
        "trace" Linear(1.0), Returned, "S" "" => tile::trace(c, ctx).map(T::to_c64).map(keep);
        "inner" Square(2.0), Returned, "SS" "" => tile::inner(c, is(a), ctx).map(T::to_c64).map(keep);
        "column_dots" Square(2.0), Repeatable, "vGG" "" => tile::column_dots(is(a), is(b), c, ctx);
        "column_norms" Square(1.0), Repeatable, "vG" "" => tile::column_norms(is(a), c, ctx);
        "check_finite" Square(1.0), Returned, "G" "" => tile::check_finite(Part::Full, c, ctx);
    }
}

//! One call of every routine, at both levels: they agree, they refuse bad arguments by name, and they do not allocate.

use tileblas::{Buffer, HostRef};

use super::*;
use crate::allocations::usage_of;

pub fn register(suite: &mut Suite) {
    on_every_backend!(suite: pointers_mean_what_tiles_mean, bad_shapes_are_named, bad_strides_are_named);
    on_backend!(suite, Cpu: repeated_calls_allocate_nothing);
    on_backend!(suite, Cuda: repeated_calls_allocate_nothing);
}

/// Two inputs and three outputs, all positive definite and of order 9, and what else the routines need.
struct Operands<B: Backend> {
    matrices: [Matrix<c64, B>; 5],
    reals: Matrix<f64, B>,
    pivots: Pivots<B>,
    indices: Buffer<i32, B>,
}

impl<B: Backend> Operands<B> {
    fn new(ctx: &ExecutionContext<B>) -> Result<Self> {
        let mut indices = Buffer::zeros(5, 1, ctx)?;
        indices.view_mut().upload(HostRef::col_major(5, 1, &[3, 5, 3, 5, 5])?, ctx)?;
        let matrices = [1, 2, 3, 4, 5].map(|seed| random::positive_definite(9, seed, ctx).expect("there is room"));
        Ok(Self {
            matrices,
            reals: Matrix::zeros(9, 1, ctx)?,
            pivots: Pivots::from_indices(5, &[2, 4, 2, 4, 4], ctx)?,
            indices,
        })
    }

    fn outputs(&self, ctx: &ExecutionContext<B>) -> Result<Vec<Dense>> {
        self.matrices.iter().map(|matrix| Dense::of(matrix, ctx)).chain([Dense::of(&self.reals, ctx)]).collect()
    }
}

/// What a call returns, as one type.
trait Returned {
    fn number(self) -> c64;
}

impl Returned for () {
    fn number(self) -> c64 {
        c64::ZERO
    }
}

impl Returned for f64 {
    fn number(self) -> c64 {
        self.into()
    }
}

impl Returned for c64 {
    fn number(self) -> c64 {
        self
    }
}

impl Returned for Option<usize> {
    fn number(self) -> c64 {
        self.map_or(-1.0, |place| place as f64).into()
    }
}

fn corner<'a, T: Scalar, B: Backend>(tile: TileMut<'a, T, B>) -> impl FnOnce(usize, usize) -> TileMut<'a, T, B> {
    move |rows, cols| tile.slice(..rows, ..cols)
}

/// The number is added to one dimension of one tile, or is the leading dimension and the increment.
type Call<B> = fn(&mut Operands<B>, usize, &ExecutionContext<B>) -> Result<c64>;

/// The routine, the argument that can be given a wrong shape, and the call on tiles and on pointers.
#[rustfmt::skip]
#[allow(unused_variables, reason = "each call takes only some of the operands")]
fn calls<B: Backend>() -> Vec<(Routine, &'static str, Call<B>, Call<B>)> {
    use {Diag::Unit, Norm::One as Sums, Op::{ConjTrans as H, NoTrans as N, Trans as T}, Side::Right, Uplo::Upper};
    const AL: c64 = c64::new(0.5, 2.0);
    const BE: c64 = c64::new(3.0, -1.0);
    macro_rules! table {
        (|$a:ident, $b:ident, $c:ident, $d:ident, $e:ident, $w:ident, $p:ident, $off:ident, $ld:ident|
         $($routine:ident $wrong:literal $name:ident($($on_tiles:expr),*) ($($on_pointers:expr),*);)*) => {
            vec![$((Routine::$routine, $wrong, |operands, $off, ctx| {
                let [a, b, c, d, e] = &mut operands.matrices;
                let [$a, $b] = [&*a, &*b].map(|input| move |rows: usize, cols: usize| input.as_tile().slice(..rows, ..cols));
                let [$c, $d, $e] = [c, d, e].map(|output| corner(output.as_tile_mut()));
                let reals = corner(operands.reals.as_tile_mut());
                let ($w, $p) = (|rows: usize| reals(rows, 1), &mut operands.pivots);
                tile::$name($($on_tiles,)* ctx).map(Returned::number)
            }, |operands, $ld, ctx| {
                let [$a, $b, $c, $d, $e] = operands.matrices.each_mut().map(|matrix| matrix.as_tile_mut().as_mut_ptr());
                let ([$a, $b], $w) = ([$a, $b].map(|input| input.cast_const()), operands.reals.as_tile_mut().as_mut_ptr());
                let $p = operands.indices.view_mut().as_mut_ptr();
                // SAFETY: the blocks lie in the operands, which only this context uses.
                unsafe { lowlevel::$name($($on_pointers,)* ctx) }.map(Returned::number)
            })),*]
        };
    }
    table! { |a, b, c, d, e, w, p, off, ld|
        Axpy "y" axpy(AL, &a(1, 4), &mut c(1, 4 + off)) (4, AL, a, ld, c, ld);
        Axpy "alpha" axpy_from(&b(1 + off, 1), &a(1, 4), &mut c(1, 4)) (4, b, a, ld, c, ld);
        Scal "x" scal(AL, &mut c(1 + off, 4)) (4, AL, c, ld);
        Scal "alpha" scal_from(&b(1, 1 + off), &mut c(1, 4)) (4, b, c, ld);
        Copy "y" copy(&a(1, 4), &mut c(4 + off, 1)) (4, a, ld, c, 1);
        Swap "x" swap(&mut c(1 + off, 4), &mut d(4, 1)) (4, c, ld, d, 1);
        Rot "y" rot(&mut c(1, 4), &mut d(4 + off, 1), 0.5, AL) (4, c, ld, d, 1, 0.5, AL);
        Dot "y" dot(&a(1, 4), &b(4 + off, 1)) (4, a, ld, b, 1);
        Dot "result" dot_into(&a(1, 4), &b(4, 1), &mut c(1 + off, 1)) (4, a, ld, b, 1, c);
        Dotc "y" dotc(&a(1, 4), &b(4, 1 + off)) (4, a, ld, b, 1);
        Dotc "result" dotc_into(&a(1, 4), &b(4, 1), &mut c(1 + off, 1)) (4, a, ld, b, 1, c);
        Nrm2 "x" nrm2(&a(1 + off, 4)) (4, a, ld);
        Nrm2 "result" nrm2_into(&a(1, 4), &mut w(1 + off)) (4, a, ld, w);
        Asum "x" asum(&a(1 + off, 4)) (4, a, ld);
        Asum "result" asum_into(&a(1, 4), &mut c(1, 1 + off)) (4, a, ld, c);
        Iamax "x" iamax(&a(2, 4).slice(1 - off.., ..)) (4, a.wrapping_add(1), ld);
        Gemv "x" gemv(T, AL, &a(5, 3), &b(1, 5 + off), BE, &mut c(3, 1)) (T, 5, 3, AL, a, ld, b, ld, BE, c, 1);
        Ger "y" ger(AL, &a(1, 5), &b(3 + off, 1), &mut c(5, 3)) (5, 3, AL, a, ld, b, 1, c, ld);
        Gerc "x" gerc(AL, &a(1, 5 + off), &b(3, 1), &mut c(5, 3)) (5, 3, AL, a, ld, b, 1, c, ld);
        Symv "a" symv(Upper, AL, &a(5, 5 + off), &b(1, 5), BE, &mut c(5, 1)) (Upper, 5, AL, a, ld, b, ld, BE, c, 1);
        Hemv "y" hemv(Upper, AL, &a(5, 5), &b(1, 5), BE, &mut c(5 + off, 1)) (Upper, 5, AL, a, ld, b, ld, BE, c, 1);
        Trmv "x" trmv(Upper, T, Unit, &a(5, 5), &mut c(1, 5 + off)) (Upper, T, Unit, 5, a, ld, c, ld);
        Trsv "a" trsv(Upper, T, Unit, &a(5 + off, 5), &mut c(1, 5)) (Upper, T, Unit, 5, a, ld, c, ld);
        Gemm "b" gemm(T, N, AL, &a(4, 5), &b(4 + off, 3), BE, &mut c(5, 3)) (T, N, 5, 3, 4, AL, a, ld, b, ld, BE, c, ld);
        Gemmt "c" gemmt(Upper, N, H, AL, &a(5, 3), &b(5, 3), BE, &mut c(5, 5 + off)) (Upper, N, H, 5, 3, AL, a, ld, b, ld, BE, c, ld);
        Symm "a" symm(Right, Upper, AL, &a(3 + off, 3), &b(5, 3), BE, &mut c(5, 3)) (Right, Upper, 5, 3, AL, a, ld, b, ld, BE, c, ld);
        Hemm "c" hemm(Right, Upper, AL, &a(3, 3), &b(5, 3), BE, &mut c(5 + off, 3)) (Right, Upper, 5, 3, AL, a, ld, b, ld, BE, c, ld);
        Syrk "op" syrk(Upper, [T, H][off], AL, &a(3, 5), BE, &mut c(5, 5)) (Upper, T, 5, 3, AL, a, ld, BE, c, ld);
        Herk "op" herk(Upper, [H, T][off], 2.0, &a(3, 5), 3.0, &mut c(5, 5)) (Upper, H, 5, 3, 2.0, a, ld, 3.0, c, ld);
        Syr2k "b" syr2k(Upper, T, AL, &a(3, 5), &b(3 + off, 5), BE, &mut c(5, 5)) (Upper, T, 5, 3, AL, a, ld, b, ld, BE, c, ld);
        Her2k "c" her2k(Upper, H, AL, &a(3, 5), &b(3, 5), 3.0, &mut c(5 + off, 5)) (Upper, H, 5, 3, AL, a, ld, b, ld, 3.0, c, ld);
        Trmm "a" trmm(Right, Upper, T, Unit, AL, &a(3, 3 + off), &mut c(5, 3)) (Right, Upper, T, Unit, 5, 3, AL, a, ld, c, ld);
        Trmm "c" trmm_into(Right, Upper, T, Unit, AL, &a(3, 3), &b(5, 3), &mut c(5 + off, 3)) (Right, Upper, T, Unit, 5, 3, AL, a, ld, b, ld, c, ld);
        Trsm "a" trsm(Right, Upper, T, Unit, AL, &a(3, 3), &mut c(5, 3 + off)) (Right, Upper, T, Unit, 5, 3, AL, a, ld, c, ld);
        Potrf "a" potrf(Upper, &mut c(5, 5 + off)) (Upper, 5, c, ld);
        Potrs "b" potrs(Upper, &a(5, 5), &mut c(5 + off, 3)) (Upper, 5, 3, a, ld, c, ld);
        Potri "a" potri(Upper, &mut c(5, 5 + off)) (Upper, 5, c, ld);
        Trtri "a" trtri(Upper, Unit, &mut c(5, 5 + off)) (Upper, Unit, 5, c, ld);
        Lauum "a" lauum(Upper, &mut c(5, 5 + off)) (Upper, 5, c, ld);
        Getrf "pivots" getrf(&mut c(5 + off, 7), p) (5, 7, c, ld, p);
        Getrs "pivots" getrs(H, &a(5 + off, 5 + off), p, &mut c(5 + off, 3)) (H, 5, 3, a, ld, p.cast_const(), c, ld);
        Laswp "pivots" laswp(Direction::Backward, p, &mut c(5 - off, 3)) (Direction::Backward, 5, 3, c, ld, 5, p.cast_const());
        Geqrf "tau" geqrf(&mut c(5, 3), &mut if off == 0 { d(3, 1) } else { e(1, 3) }) (5, 3, c, ld, d);
        Geqrt "t" geqrt(&mut c(5, 3), &mut d(3, 3 + off)) (5, 3, c, ld, d, ld);
        Larft "t" larft(&a(5, 3), &b(3, 1), &mut c(3, 3 + off)) (5, 3, a, ld, b, c, ld);
        Larfb "v" larfb(Right, H, &a(5 + off, 3), &b(3, 3), &mut c(4, 5)) (Right, H, 4, 5, 3, a, ld, b, ld, c, ld);
        Ungqr "a" ungqr(&mut c(5, 4 + 2 * off), &b(3, 1)) (5, 4, 3, c, ld, b);
        Unmqr "op" unmqr(Right, [H, T][off], &a(5, 3), &b(3, 1), &mut c(4, 5)) (Right, H, 4, 5, 3, a, ld, b, c, ld);
        Hegst "b" hegst(Pencil::Product, Upper, &mut c(5, 5), &b(5, 5 + off)) (Pencil::Product, Upper, 5, c, ld, b, ld);
        Heevd "values" heevd(Eigen::Vectors, Upper, &mut c(5, 5), &mut w(5 + off)) (Eigen::Vectors, Upper, 5, c, ld, w);
        Heevr "vectors" heevr(Upper, &mut c(5, 5), 1, &mut w(3), Some(d(5, 3 + off))) (Eigen::Vectors, Upper, 5, c, ld, 1, 3, w, d, ld);
        Gesvd "u" gesvd(&mut c(5, 3), &mut w(3), Some(d(5, 3 + off)), Some(e(3, 3))) (5, 3, c, ld, w, 3, d, ld, 3, e, ld);
        Lacpy "b" lacpy(Part::Upper, &a(5, 3), &mut c(5, 3 + off)) (Part::Upper, 5, 3, a, ld, c, ld);
        Laset "" laset(Part::Lower, AL, BE, &mut c(5, 3)) (Part::Lower, 5, 3, AL, BE, c, ld);
        Lascl "" lascl(Part::Lower, AL, &mut c(5, 3)) (Part::Lower, 5, 3, AL, c, ld);
        Geadd "b" geadd(Part::Full, T, AL, &a(3, 5), BE, &mut c(5 + off, 3)) (Part::Full, T, 5, 3, AL, a, ld, BE, c, ld);
        Convert "b" convert(Part::Upper, &a(5, 3), &mut c(5, 3 + off)) (Part::Upper, 5, 3, a, ld, c, ld);
        Multiply "b" multiply(&a(5, 3), &mut c(5, 3 + off)) (5, 3, a, ld, c, ld);
        Divide "b" divide(&a(5, 3), &mut c(5 + off, 3)) (5, 3, a, ld, c, ld);
        ScaleRows "x" scale_rows(&a(1, 5 + off), &mut c(5, 3)) (5, 3, a, ld, c, ld);
        ScaleCols "x" scale_cols(&a(1, 3 + off), &mut c(5, 3)) (5, 3, a, ld, c, ld);
        ShiftDiagonal "" shift_diagonal(AL, &mut c(5, 3)) (5, 3, AL, c, ld);
        Conjugate "" conjugate(&mut c(5, 3)) (5, 3, c, ld);
        Mirror "a" mirror(Symmetry::Symmetric, Upper, &mut c(5, 5 + off)) (Symmetry::Symmetric, Upper, 5, c, ld);
        GatherColumns "indices" gather_columns(&[2 + off, 0], &a(5, 3), &mut c(5, 2)) (5, 3, &[2, 0], a, ld, c, ld);
        Lange "" lange(Sums, &a(5, 3)) (Sums, 5, 3, a, ld);
        Lange "result" lange_into(Sums, &a(5, 3), &mut w(1 + off)) (Sums, 5, 3, a, ld, w);
        Lanhe "a" lanhe(Sums, Upper, &a(5, 5 + off)) (Sums, Upper, 5, a, ld);
        Lanhe "result" lanhe_into(Sums, Upper, &a(5, 5), &mut w(1 + off)) (Sums, Upper, 5, a, ld, w);
        Lantr "" lantr(Sums, Upper, Unit, &a(3, 5)) (Sums, Upper, Unit, 3, 5, a, ld);
        Lantr "result" lantr_into(Sums, Upper, Unit, &a(3, 5), &mut w(1 + off)) (Sums, Upper, Unit, 3, 5, a, ld, w);
        Trace "" trace(&a(5, 3)) (5, 3, a, ld);
        Trace "result" trace_into(&a(5, 3), &mut c(1 + off, 1)) (5, 3, a, ld, c);
        Inner "b" inner(&a(5, 3), &b(5, 3 + off)) (5, 3, a, ld, b, ld);
        Inner "result" inner_into(&a(5, 3), &b(5, 3), &mut c(1 + off, 1)) (5, 3, a, ld, b, ld, c);
        ColumnDots "results" column_dots(&a(5, 3), &b(5, 3), &mut c(1, 3 + off)) (5, 3, a, ld, b, ld, c, ld);
        ColumnNorms "results" column_norms(&a(5, 3), &mut w(3 + off)) (5, 3, a, ld, w, 1);
        CheckFinite "" check_finite(Part::Full, &a(5, 3)) (Part::Full, 5, 3, a, ld);
    }
}

fn pointers_mean_what_tiles_mean<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    // The batched and the sparse routines have tests of their own.
    assert!(
        Routine::ALL
            .iter()
            .filter(|routine| !routine.name().ends_with("_batched") && !routine.name().starts_with("spm"))
            .all(|routine| calls::<B>().iter().any(|call| call.0 == *routine))
    );
    for (routine, _, on_tiles, on_pointers) in calls::<B>() {
        let (mut first, mut second) = (Operands::new(ctx)?, Operands::new(ctx)?);
        let ld = second.matrices[0].as_tile().ld();
        assert_eq!(on_tiles(&mut first, 0, ctx)?, on_pointers(&mut second, ld, ctx)?, "{routine}");
        // Not bit for bit: a 1 by 1 pointer operand has another leading dimension, and a library may round otherwise.
        for (x, y) in first.outputs(ctx)?.iter().zip(second.outputs(ctx)?) {
            assert!((x - &y).norm() <= 4.0 * f64::EPSILON * y.norm(), "{routine}");
        }
    }
    Ok(())
}

/// Asserts that a call is refused in the routine's name before any provider runs, and returns the argument.
#[track_caller]
fn refusal<B: Backend>(
    routine: Routine,
    call: Call<B>,
    number: usize,
    ctx: &ExecutionContext<B>,
) -> Result<&'static str> {
    let mut operands = Operands::new(ctx)?;
    let (result, report) = ctx.explain(|ctx| call(&mut operands, number, ctx));
    assert!(result.is_err() && report.choices().is_empty(), "{routine}:\n{report}");
    let (named, argument) = refused(result);
    assert_eq!(named, routine.name());
    Ok(argument)
}

fn bad_shapes_are_named<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (routine, argument, on_tiles, _) in calls::<B>().into_iter().filter(|call| !call.1.is_empty()) {
        assert_eq!(refusal(routine, on_tiles, 1, ctx)?, argument, "{routine}");
    }
    Ok(())
}

fn bad_strides_are_named<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for ((routine, _, _, on_pointers), ld) in combinations!(calls::<B>(), [0, usize::MAX / 2]) {
        let argument = refusal(routine, on_pointers, ld, ctx)?;
        assert!(argument.starts_with("ld") || argument.starts_with("inc"), "{routine} names {argument}");
    }
    Ok(())
}

fn repeated_calls_allocate_nothing<B: Backend>(_: &ExecutionContext<B>) -> Result<()> {
    let ctx = &ExecutionContext::<B>::builder().threads(1).build()?;
    let allocations_in_the_last = |call: &mut dyn FnMut() -> Result<()>| {
        call().and_then(|()| call())?;
        usage_of(call).map(|usage| usage.allocations)
    };
    for (routine, _, on_tiles, _) in calls::<B>() {
        let mut operands = Operands::new(ctx)?;
        assert_eq!(allocations_in_the_last(&mut || on_tiles(&mut operands, 0, ctx).map(drop))?, 0, "{routine}");
    }
    let (a, mut work) = (random::positive_definite::<f64, B>(300, 1, ctx)?, Matrix::zeros(300, 300, ctx)?.tiled(70));
    let (mut pivots, mut tau) = (Pivots::new(300, 300, ctx)?, Matrix::zeros(300, 1, ctx)?);
    let mut larger = || {
        tile::lacpy(Part::Full, &a, &mut work, ctx)?;
        solvers::cholesky(&mut work, Uplo::Lower, ctx)?;
        solvers::lu_in_place(&mut work, &mut pivots, ctx)?;
        solvers::qr_in_place(&mut work, &mut tau, ctx)
    };
    assert_eq!(allocations_in_the_last(&mut larger)?, 0);
    Ok(())
}

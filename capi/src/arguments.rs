//! Fortran's arguments as ours. Each check is given its argument's position, which is what a refusal reports.

use tileblas::PtrMut;
use tileblas::prelude::*;

use crate::boundary::Fault;

pub type Checked<V> = Result<V, Fault>;

pub fn require(holds: bool, position: i32) -> Checked<()> {
    if holds { Ok(()) } else { Err(Fault::Argument(position)) }
}

fn flag<F: Copy>(letter: &u8, choices: &[(u8, F)], position: i32) -> Checked<F> {
    let found = choices.iter().find(|(known, _)| letter.eq_ignore_ascii_case(known));
    found.map(|&(_, flag)| flag).ok_or(Fault::Argument(position))
}

pub fn op(letter: &u8, position: i32) -> Checked<Op> {
    flag(letter, &[(b'N', Op::NoTrans), (b'T', Op::Trans), (b'C', Op::ConjTrans)], position)
}

pub fn uplo(letter: &u8, position: i32) -> Checked<Uplo> {
    flag(letter, &[(b'L', Uplo::Lower), (b'U', Uplo::Upper)], position)
}

pub fn side(letter: &u8, position: i32) -> Checked<Side> {
    flag(letter, &[(b'L', Side::Left), (b'R', Side::Right)], position)
}

pub fn diag(letter: &u8, position: i32) -> Checked<Diag> {
    flag(letter, &[(b'N', Diag::NonUnit), (b'U', Diag::Unit)], position)
}

pub fn size(value: &i32, position: i32) -> Checked<usize> {
    usize::try_from(*value).map_err(|_| Fault::Argument(position))
}

/// The position is that of the leading dimension.
///
/// # Safety
///
/// The block is the caller's to write for as long as the view is used, unless the leading dimension is refused.
pub unsafe fn output<'a, T: Scalar>(
    first: *mut T,
    (rows, cols): (usize, usize),
    ld: &i32,
    position: i32,
) -> Checked<TileMut<'a, T, Cpu>> {
    require(*ld >= 1, position)?;
    // SAFETY: the caller's promise.
    unsafe { TileMut::from_raw_parts_mut(PtrMut::from(first), rows, cols, *ld as usize) }
        .map_err(|_| Fault::Argument(position))
}

/// # Safety
///
/// As for [`output`], but the block is only read.
pub unsafe fn input<'a, T: Scalar>(
    first: *const T,
    shape: (usize, usize),
    ld: &i32,
    position: i32,
) -> Checked<TileRef<'a, T, Cpu>> {
    // SAFETY: the caller's promise; the view is never written.
    unsafe { output(first.cast_mut(), shape, ld, position) }.map(TileMut::into_view)
}

/// # Safety
///
/// `first` points to `len` values that are the caller's to write, if there are any.
pub unsafe fn array<'a, V>(first: *mut V, len: usize) -> &'a mut [V] {
    // SAFETY: the caller's promise.
    if len == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(first, len) } }
}

/// Checks `lwork`, answers it in `work`, and returns whether that was all that the caller asked.
///
/// The workspace is never used, so the answer is the least that the reference takes.
///
/// # Safety
///
/// `work` has room for a value, unless `lwork` is refused.
pub unsafe fn is_query<T: Scalar>(work: *mut T, lwork: &i32, least: usize, position: i32) -> Checked<bool> {
    let (least, is_query) = (least.max(1), *lwork == -1);
    require(is_query || size(lwork, position)? >= least, position)?;
    // An `f32` must not round it down.
    let answer = if size_of::<T::Real>() == 4 && (least as f32 as usize) < least {
        (least as f32).next_up().into()
    } else {
        least as f64
    };
    // SAFETY: the caller's promise.
    unsafe { work.write(T::from_f64(answer)) };
    Ok(is_query)
}

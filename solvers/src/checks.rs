//! The checks of arguments that the solvers share.

use crate::prelude::*;

/// The order of `a`, which must be square.
pub fn order_of<T: Scalar, B: Backend>(
    routine: &'static str,
    argument: &'static str,
    a: TileRef<T, B>,
) -> Result<usize> {
    match a.shape() {
        (rows, cols) if rows == cols => Ok(rows),
        (rows, cols) => Err(Error::invalid(routine, argument, format!("is {rows}x{cols}, and must be square"))),
    }
}

/// Checks that `b` has the rows of the matrix that it goes with.
pub fn check_rows<T: Scalar, B: Backend>(routine: &'static str, b: TileRef<T, B>, rows: usize) -> Result<()> {
    match b.rows() {
        found if found == rows => Ok(()),
        found => Err(Error::invalid(routine, "b", format!("has {found} rows, and the matrix has {rows}"))),
    }
}

/// Runs the steps of a solver that must know how they went before it goes on. It waits once, also within a deferred
/// scope, and returns their first failure in the solver's name.
pub fn decide<R, B: Backend>(
    routine: &'static str,
    ctx: &ExecutionContext<B>,
    steps: impl FnOnce(&ExecutionContext<B>) -> Result<R>,
) -> Result<R> {
    ctx.deferred(steps).map_err(|error| error.in_routine(routine))
}

/// Runs steps that fail as one routine does. A failure that is returned, and not deferred, is in the solver's name.
pub fn as_routine<R, B: Backend>(
    routine: &'static str,
    ctx: &ExecutionContext<B>,
    steps: impl FnOnce(&ExecutionContext<B>) -> Result<R>,
) -> Result<R> {
    ctx.as_one_routine(steps).map_err(|error| error.in_routine(routine))
}

//! Matrices, views, tiles and transfers.

use tileblas::{HostMut, HostRef};

use crate::prelude::*;

pub fn register(suite: &mut Suite) {
    for_every_scalar!(suite: layouts_round_trip);
    on_every_backend!(suite:
        any_strides_come_in_and_go_out, large_transposed_transfers, views_know_their_place, tiles_cover_the_matrix,
        out_of_range_panics, wrong_lengths_are_refused, exhausted_memory_leaves_the_context_usable, workspace_nests,
    );
    on_backend!(suite, Cpu: slices_are_worked_on_in_place, leading_dimensions_are_padded);
}

/// Element `(i, j)` is `10·i + j`.
fn numbered<B: Backend>(rows: usize, cols: usize, ctx: &ExecutionContext<B>) -> Result<Matrix<f64, B>> {
    Matrix::from_fn(rows, cols, |i, j| (10 * i + j) as f64, ctx)
}

fn layouts_round_trip<T: Scalar, B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (rows, cols) in [(0, 0), (0, 3), (3, 0), (1, 5), (5, 1), (131, 70)] {
        let by_columns: Vec<T> = (0..rows * cols).map(|k| random::element(1, k % rows, k / rows)).collect();
        let by_rows: Vec<T> = (0..rows * cols).map(|k| random::element(1, k / cols, k % cols)).collect();
        let first = Matrix::from_col_major(rows, cols, &by_columns, ctx)?;
        for a in [Matrix::from_tile(&first, ctx)?, first, Matrix::from_row_major(rows, cols, &by_rows, ctx)?] {
            assert_eq!(a.shape(), (rows, cols));
            assert_eq!((&a.to_col_major(ctx)?, &a.to_row_major(ctx)?), (&by_columns, &by_rows));
        }
    }
    assert_eq!(Dense::of(&Matrix::<T, B>::identity(40, ctx)?, ctx)?, Dense::identity(40));
    Ok(())
}

fn any_strides_come_in_and_go_out<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let data = [1.0, 2.0, 3.0, 4.0, 5.0];
    let bring = |rows, cols, start, strides| {
        Matrix::from_host(HostRef::strided(rows, cols, &data, start, strides)?, ctx)?.to_row_major(ctx)
    };
    assert_eq!(bring(3, 1, 2, (-1, 0))?, [3.0, 2.0, 1.0]);
    assert_eq!(bring(2, 3, 4, (0, -2))?, [5.0, 3.0, 1.0, 5.0, 3.0, 1.0]);
    assert_eq!(bring(2, 2, 0, (1, 1))?, [1.0, 2.0, 2.0, 3.0]);
    assert_eq!(bring(2, 2, 0, (1, 3))?, [1.0, 4.0, 2.0, 5.0]);
    assert_eq!(refused(bring(3, 1, 1, (-1, 0))), ("host view", "data"));
    assert_eq!(refused(bring(2, 2, 0, (isize::MAX, isize::MAX))), ("host view", "data"));

    let mut a = numbered(3, 3, ctx)?;
    tile::upload(HostRef::row_major(2, 2, &data[..4])?, &mut a.as_tile_mut().slice(1.., 1..), ctx)?;
    let mut out = [-1.0; 8];
    tile::download(&a.as_tile().slice(1.., ..2), HostMut::strided(2, 2, &mut out, 7, (-4, -2))?, ctx)?;
    assert_eq!(out, [-1.0, 3.0, -1.0, 20.0, -1.0, 1.0, -1.0, 10.0]);
    Ok(())
}

fn large_transposed_transfers<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for (rows, cols) in [(800, 701), (300_001, 2)] {
        let by_rows: Vec<f32> = (0..rows * cols).map(|k| k as f32).collect();
        let a = Matrix::from_row_major(rows, cols, &by_rows, ctx)?;
        assert!(
            a.to_col_major(ctx)?
                == Matrix::from_fn(rows, cols, |i, j| (i * cols + j) as f32, ctx)?.to_col_major(ctx)?
        );
        assert!(a.to_row_major(ctx)? == by_rows);
    }
    Ok(())
}

fn views_know_their_place<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut a = numbered(4, 5, ctx)?;
    let [[_, _], [_, corner]] = a.as_tile().split_at(1, 2);
    assert_eq!((corner.shape(), corner.origin(), corner.slice(1.., 1..).origin()), ((3, 3), (1, 2), (2, 3)));
    assert_eq!(corner.row(1).to_col_major(ctx)?, [22.0, 23.0, 24.0]);
    assert_eq!(corner.col(2).to_col_major(ctx)?, [14.0, 24.0, 34.0]);
    assert_eq!(corner.diagonal().to_col_major(ctx)?, [12.0, 23.0, 34.0]);
    assert!(corner.slice(3.., 3..).diagonal().is_empty());

    fill(-1.0, &mut a.as_tile_mut().slice(2.., ..2).diagonal(), ctx)?;
    assert_eq!(a.as_tile().slice(2.., ..2).to_row_major(ctx)?, [-1.0, 21.0, 30.0, -1.0]);
    Ok(())
}

fn tiles_cover_the_matrix<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut a = numbered(5, 7, ctx)?.tiled(3);
    assert_eq!((a.tile_rows(), a.tile_cols(), a.tile_size()), (2, 3, 3));
    assert_eq!(a.tile(1, 2).to_col_major(ctx)?, [36.0, 46.0]);
    assert_eq!(
        (a.range(.., 1..).shape(), a.range(.., 1..).origin(), a.range(2.., 3..).shape()),
        ((5, 4), (0, 3), (0, 0))
    );

    ctx.for_each(a.iter_mut(), |((i, j), mut tile), ctx| fill((10 * i + j) as f64, &mut tile, ctx))?;
    assert_eq!(Dense::of(&a, ctx)?, Dense::from_fn(5, 7, &|i, j| ((10 * (i / 3) + j / 3) as f64).into()));

    let [left, mut right] = a.ranges_mut([(0..2, 0..1), (0..2, 1..2)]);
    add(&left, &mut right, ctx)?;
    assert_filled(&a.tile(1, 1), 21.0, ctx);
    Ok(())
}

fn out_of_range_panics<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    let mut a = numbered(4, 4, ctx)?.tiled(2);
    assert!(panics(|| a.as_tile().split_at(5, 0)));
    assert!(panics(|| a.as_tile().row(usize::MAX)));
    assert!(panics(|| a.tile(2, 0)));
    assert!(panics(|| _ = a.tiles_mut([(0, 1), (1, 1), (0, 1)])));
    assert!(panics(|| _ = a.ranges_mut([(0..2, 0..1), (1..2, 0..2)])));
    assert!(panics(|| a.as_tile().tiled(0)));
    Ok(())
}

fn wrong_lengths_are_refused<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    assert_eq!(refused(Matrix::from_row_major(2, 2, &[1.0; 5], ctx)), ("host view", "data"));
    assert_eq!(refused(Matrix::<f64, B>::from_col_major(1 << 32, 1 << 32, &[], ctx)), ("host view", "data"));
    let mut a = numbered(2, 3, ctx)?;
    assert_eq!(refused(tile::upload(HostRef::col_major(3, 2, &[0.0; 6])?, &mut a, ctx)), ("upload", "target"));
    assert_eq!(refused(tile::download(&a, HostMut::col_major(2, 2, &mut [0.0; 4])?, ctx)), ("download", "target"));
    Ok(())
}

fn exhausted_memory_leaves_the_context_usable<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for n in [1 << 24, 1 << 40, usize::MAX] {
        assert!(matches!(Matrix::<f64, B>::zeros(n, n, ctx), Err(Error::OutOfMemory { .. })));
        assert!(matches!(ctx.workspace::<f64, _>(n, n, |_| Ok(())), Err(Error::OutOfMemory { .. })));
    }
    let factor = solvers::cholesky(Dense::diagonal(&[4.0]).upload::<f64, B>(ctx)?, Uplo::Lower, ctx)?;
    assert_filled(&factor.factor(), 2.0, ctx);
    Ok(())
}

fn workspace_nests<B: Backend>(ctx: &ExecutionContext<B>) -> Result<()> {
    for inner_order in [3, 400, 20] {
        ctx.workspace(50, 50, |mut outer| {
            fill(1.0, &mut outer, ctx)?;
            ctx.workspace(inner_order, inner_order, |mut inner| {
                fill(2.0, &mut inner, ctx)?;
                ctx.release_workspace();
                assert_filled(&inner, 2.0, ctx);
                Ok(())
            })?;
            assert_filled(&outer, 1.0, ctx);
            Ok(())
        })?;
    }
    Ok(())
}

fn slices_are_worked_on_in_place(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let mut data = [4.0, 2.0, -7.0, -7.0, 5.0];
    solvers::cholesky(TileMut::from_mut_slice(&mut data, 2, 2, 3)?, Uplo::Lower, ctx)?;
    assert_eq!(data, [2.0, 1.0, -7.0, -7.0, 2.0]);
    assert_eq!(TileRef::from_slice(&data, 2, 2, 3)?[(1, 1)], 2.0);
    assert_eq!(refused(TileRef::from_slice(&data, 2, 2, 4)), ("view", "data"));
    assert_eq!(refused(TileRef::from_slice(&data, 2, 2, 1)), ("view", "ld"));
    Ok(())
}

fn leading_dimensions_are_padded(ctx: &ExecutionContext<Cpu>) -> Result<()> {
    let a = Matrix::<f64, _>::zeros(512, 2, ctx)?;
    assert_eq!((a.as_tile().ld(), a.as_tile().as_ptr().raw().addr() % 64), (520, 0));
    Ok(())
}

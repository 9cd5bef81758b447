//! Tiles, and everything that can be used as one.

use tileblas_handles::{Access, Device, Scalar, Strided, View, ViewMut};

use crate::Tiled;

/// A tile, a range of tiles, a row, a column or a diagonal, borrowed for reading. Its methods are [`Strided`]'s.
pub type TileRef<'a, T, B> = View<'a, T, B>;

/// A tile, a range of tiles, a row, a column or a diagonal, borrowed for writing. Its methods are [`Strided`]'s.
pub type TileMut<'a, T, B> = ViewMut<'a, T, B>;

/// What a routine can read: a matrix, a tile, or a reference to either.
pub trait AsTile<T: Scalar, B: Device> {
    /// The whole of it as one tile.
    fn as_tile(&self) -> TileRef<'_, T, B>;

    /// The tile size that solvers are to use on it, if it was given one by [`tiled`](Self::tiled).
    fn forced_tile_size(&self) -> Option<usize> {
        None
    }

    /// Lays a grid of square tiles over it. Nothing is copied.
    ///
    /// # Panics
    ///
    /// If `tile_size` is zero.
    #[track_caller]
    fn tiled(self, tile_size: usize) -> Tiled<T, B, Self>
    where
        Self: Sized,
    {
        Tiled::new(self, tile_size)
    }
}

/// What a routine can write.
pub trait AsTileMut<T: Scalar, B: Device>: AsTile<T, B> {
    /// The whole of it as one tile.
    fn as_tile_mut(&mut self) -> TileMut<'_, T, B>;
}

impl<T: Scalar, B: Device, A: Access> AsTile<T, B> for Strided<'_, T, B, A> {
    fn as_tile(&self) -> TileRef<'_, T, B> {
        self.as_view()
    }
}

impl<T: Scalar, B: Device> AsTileMut<T, B> for TileMut<'_, T, B> {
    fn as_tile_mut(&mut self) -> TileMut<'_, T, B> {
        self.reborrow()
    }
}

macro_rules! through_reference {
    ($($reference:ty),*) => {$(
        impl<T: Scalar, B: Device, M: AsTile<T, B> + ?Sized> AsTile<T, B> for $reference {
            fn as_tile(&self) -> TileRef<'_, T, B> {
                M::as_tile(self)
            }

            fn forced_tile_size(&self) -> Option<usize> {
                M::forced_tile_size(self)
            }
        }
    )*};
}

through_reference!(&M, &mut M);

impl<T: Scalar, B: Device, M: AsTileMut<T, B> + ?Sized> AsTileMut<T, B> for &mut M {
    fn as_tile_mut(&mut self) -> TileMut<'_, T, B> {
        M::as_tile_mut(self)
    }
}

//! Pointers that know their element type and their backend.

use std::fmt;
use std::marker::PhantomData;

use crate::Device;

macro_rules! pointer_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub struct $name<T, B: Device> {
            address: B::Address,
            element: PhantomData<fn() -> T>,
        }

        impl<T, B: Device> $name<T, B> {
            /// A pointer to the `T` at `address`.
            pub fn new(address: B::Address) -> Self {
                Self { address, element: PhantomData }
            }

            /// The backend's own form of the pointer.
            pub fn address(self) -> B::Address {
                self.address
            }

            /// The pointer `count` elements further on. It need not be inside an allocation.
            pub fn wrapping_add(self, count: usize) -> Self {
                Self::new(B::offset(self.address, count.wrapping_mul(size_of::<T>())))
            }

            /// The same place, taken as a `U`.
            pub fn cast<U>(self) -> $name<U, B> {
                $name::new(self.address)
            }
        }

        impl<T, B: Device> Clone for $name<T, B> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T, B: Device> Copy for $name<T, B> {}

        impl<T, B: Device> fmt::Debug for $name<T, B> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}:{:x?}", B::NAME, self.address)
            }
        }
    };
}

pointer_type! {
    /// A `*const T` in the memory of `B`.
    Ptr
}

pointer_type! {
    /// A `*mut T` in the memory of `B`.
    PtrMut
}

impl<T, B: Device> PtrMut<T, B> {
    /// The same place, for reading.
    pub fn cast_const(self) -> Ptr<T, B> {
        Ptr::new(self.address)
    }
}

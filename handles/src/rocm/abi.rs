//! What we assume of AMD's interfaces, as data that a test holds against AMD's headers.

/// A function's name, and the Rust name of the pointer type through which it is called.
pub type Signature = (String, &'static str);

/// A constant's name in C, and the value that we give it.
pub type Constant = (&'static str, i64);

/// Declares the values that we use of C enums, under their C names, and a function `constants` that lists them.
#[macro_export]
#[doc(hidden)]
macro_rules! c_enums {
    ($($name:ident { $($variant:ident = $value:literal),+ })*) => {
        $(
            #[allow(non_camel_case_types)]
            #[derive(Clone, Copy, Debug, PartialEq)]
            #[repr(transparent)]
            pub struct $name(pub std::ffi::c_int);
            $(
                #[allow(non_upper_case_globals)]
                pub const $variant: $name = $name($value);
            )+
        )*

        #[allow(dead_code, reason = "only a test asks")]
        pub fn constants() -> Vec<$crate::rocm::abi::Constant> {
            vec![$($((stringify!($variant), $variant.0.into())),+),*]
        }
    };
}

/// The functions that this crate calls.
pub fn signatures() -> Vec<Signature> {
    [super::hip::signatures(), super::handle::signatures(), super::library::signatures(), super::sparse::signatures()]
        .concat()
}

/// The constants that this crate uses.
pub fn constants() -> Vec<Constant> {
    [super::hip::constants(), super::handle::constants(), super::sparse::constants()].concat()
}

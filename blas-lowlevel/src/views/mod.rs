//! The routines on strided views. Arguments are checked, and edge cases settled, here and nowhere else.
//!
//! Both [`pointers`](crate::pointers) and the tile layer end up here. The tile layer's documentation gives each
//! routine's operands in full.

mod check;
mod elementwise;
mod factorizations;
mod level3;

pub use elementwise::*;
pub use factorizations::*;
pub use level3::*;

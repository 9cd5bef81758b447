//! The routines on strided views. Arguments are checked, and edge cases settled, here and nowhere else.
//!
//! Both [`pointers`](crate::pointers) and the tile layer end up here. The tile layer's documentation gives each
//! routine's operands in full.

mod batched;
mod check;
mod cholesky;
mod eigen;
mod elementwise;
mod level1;
mod level2;
mod level3;
mod lu;
mod qr;
mod reductions;
mod sparse;

pub use batched::*;
pub use cholesky::*;
pub use eigen::*;
pub use elementwise::*;
pub use level1::*;
pub use level2::*;
pub use level3::*;
pub use lu::*;
pub use qr::*;
pub use reductions::*;
pub use sparse::*;

//! A backend and a provider that are added from outside, through the public interface of `tileblas` alone.
//!
//! Its memory is reached by handle and offset, so the host cannot read it. Its queues run nothing until someone waits,
//! and then only what that wait depends on. A missing event therefore gives a wrong answer or a fault every time.

mod device;
mod machine;
mod provider;

pub use device::{Lazy, LazyQueue};

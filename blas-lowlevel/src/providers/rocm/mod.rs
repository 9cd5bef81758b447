//! The providers for AMD GPUs. They have no kernels of our own.

mod batched;
#[cfg(test)]
mod headers;
mod norms;
mod reductions;
mod rocsolver;
mod rocsparse;
mod sys;

pub(crate) use batched::{BlasBatches, SolverBatches};
pub(crate) use norms::Norms;
pub(crate) use reductions::Reductions;
pub(crate) use rocsolver::Rocsolver;
pub(crate) use rocsparse::Rocsparse;

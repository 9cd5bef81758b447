//! One problem, with our way and the peers' ways of solving it.

use std::time::Duration;

use tileblas::prelude::*;

/// The operands that every contender works on. They stay at their addresses.
pub type Operands<T, B> = Vec<Matrix<T, B>>;

pub type Ours<T, B> = Box<dyn Fn(&mut Operands<T, B>, &ExecutionContext<B>) -> Result<()>>;

/// The relative error of what the operands now hold, given what they held at first.
pub type Check<T, B> = Box<dyn Fn(&Operands<T, B>, &Operands<T, B>, &ExecutionContext<B>) -> Result<f64>>;

/// A direct call on the operands, with its arguments and its workspace ready.
pub struct Peer {
    pub name: String,
    /// Queues the work; a factorization also waits for its status.
    pub run: Box<dyn FnMut()>,
    /// Waits for what `run` has queued.
    pub wait: Box<dyn Fn()>,
    /// Sets the library up before a turn.
    pub begin_turn: Box<dyn Fn()>,
    /// How long its threads keep spinning after a turn.
    pub lingers: Duration,
}

impl Peer {
    pub fn new(name: impl Into<String>, run: impl FnMut() + 'static) -> Self {
        Self {
            name: name.into(),
            run: Box::new(run),
            wait: Box::new(|| ()),
            begin_turn: Box::new(|| ()),
            lingers: Duration::ZERO,
        }
    }
}

/// What a rate is counted in.
#[derive(Clone, Copy)]
pub enum Work {
    Flops(f64),
}

impl Work {
    /// `count` multiply-adds of `T`.
    pub fn multiply_adds<T: Scalar>(count: f64) -> Self {
        Self::Flops(count * if T::IS_COMPLEX { 8.0 } else { 2.0 })
    }
}

pub struct Case<T, B: Backend> {
    pub work: Work,
    pub operands: Operands<T, B>,
    /// The first values of the leading operands, which a call overwrites. Each timed call starts from them.
    pub originals: Operands<T, B>,
    pub ours: Ours<T, B>,
    pub peers: Vec<Peer>,
    pub check: Check<T, B>,
}

impl<T: Scalar, B: Backend> Case<T, B> {
    /// A plain copy, so that it wakes nobody's threads.
    pub fn reset(&mut self, ctx: &ExecutionContext<B>) -> Result<()> {
        for (operand, original) in self.operands.iter_mut().zip(&self.originals) {
            operand.as_tile_mut().copy_from(original.as_tile(), ctx)?;
        }
        ctx.synchronize()
    }
}

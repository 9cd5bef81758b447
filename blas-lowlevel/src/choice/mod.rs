//! The one place where a provider is chosen.

mod policy;
mod report;

use std::sync::Arc;

pub(crate) use policy::Policy;
use report::Log;
pub use report::{Choice, Reason, Report, Seen};
use smallvec::SmallVec;
use tileblas_handles::Operand;

use crate::Provider;
use crate::prelude::*;

type Candidates<B> = SmallVec<[(&'static Provider<B>, Reason); 4]>;

/// Offers a checked call to one provider after another, until one takes it: first those that rules name, then the
/// tuned one, the built-in table's, then the rest in the backend's order. A call whose main operand is empty needs none.
///
/// `attempt` passes the call's arguments, of which `operands` are the views, to a provider.
#[inline]
pub(crate) fn dispatch<T: Scalar, B: Backend>(
    call: Call,
    operands: &[Operand<'_, B>],
    ctx: &ExecutionContext<B>,
    mut attempt: impl FnMut(&dyn Routines<T, B>) -> Attempt,
) -> Result<()> {
    if call.shape.0 == 0 || call.shape.1 == 0 {
        return Ok(());
    }
    // SAFETY: providers promise to work only on their arguments and on workspace, in the context that they are given.
    let result = unsafe { ctx.access(call.routine.name(), operands, || choose_and_run(&call, ctx, &mut attempt)) };
    ctx.defer_failure(result)
}

/// Nearly always the first choice takes the call and nobody asks for a report, so that case builds no list.
#[inline]
fn choose_and_run<T: Scalar, B: Backend>(
    call: &Call,
    ctx: &ExecutionContext<B>,
    attempt: &mut dyn FnMut(&dyn Routines<T, B>) -> Attempt,
) -> Result<()> {
    let built_in = || B::preferred(call, ctx).or_else(|| B::providers().first().copied());
    let first = ctx.read_extension(|policy: Option<&Policy<B>>| match policy {
        None => built_in(),
        Some(policy) if policy.log.is_none() && policy.excluded.is_none() => {
            policy.providers_for(call).next().map(|(provider, _)| provider).or_else(built_in)
        }
        Some(_) => None,
    });
    let Some(first) = first else { return offer_in_turn(call, None, ctx, attempt) };
    match first.offer(attempt) {
        Ok(()) => Ok(()),
        Err(Refusal::Failed(error)) => Err(error),
        Err(Refusal::Declined(why)) => offer_in_turn(call, Some((first.name, why)), ctx, attempt),
    }
}

/// `refusal` is that of a provider that has already been asked.
#[inline(never)]
fn offer_in_turn<T: Scalar, B: Backend>(
    call: &Call,
    refusal: Option<(&'static str, &'static str)>,
    ctx: &ExecutionContext<B>,
    attempt: &mut dyn FnMut(&dyn Routines<T, B>) -> Attempt,
) -> Result<()> {
    let (mut candidates, mut declined) = (Candidates::new(), SmallVec::<[_; 4]>::from_iter(refusal));
    let log = ctx.read_extension(|policy: Option<&Policy<B>>| {
        let policy = policy?;
        candidates.extend(policy.providers_for(call));
        declined.extend(policy.excluded.map(|name| (name, "is left out of this context")));
        policy.log.clone()
    });
    let built_in = B::preferred(call, ctx).into_iter().chain(B::providers().iter().copied());
    for (provider, reason) in candidates.into_iter().chain(built_in.map(|provider| (provider, Reason::BuiltIn))) {
        if declined.iter().any(|(name, _)| *name == provider.name) {
            continue;
        }
        let result = match provider.offer(attempt) {
            Ok(()) => Ok(()),
            Err(Refusal::Failed(error)) => Err(error),
            Err(Refusal::Declined(why)) => {
                declined.push((provider.name, why));
                continue;
            }
        };
        if let Some(log) = log {
            log.record(call, provider.name, reason, &declined);
        }
        return result;
    }
    Err(nobody_can::<B>(call, &declined))
}

#[cold]
fn nobody_can<B: Backend>(call: &Call, declined: &[(&'static str, &'static str)]) -> Error {
    let explain = |&(name, why): &(&str, &str)| {
        let provider = B::providers().iter().find(|provider| provider.name == name);
        provider
            .and_then(|provider| provider.version().err())
            .map_or(format!("{name} {why}"), |error| error.to_string())
    };
    let reasons: Vec<_> = declined.iter().map(explain).collect();
    Error::unavailable(format!("{} for {} on {}", call.routine, call.dtype, B::NAME), reasons.join("; "))
}

/// The provider that a rule or the tuning would have asked first.
#[cfg(feature = "cuda")]
pub(crate) fn steered_to<B: Backend>(call: &Call, ctx: &ExecutionContext<B>) -> Option<&'static str> {
    ctx.read_extension(|policy: Option<&Policy<B>>| Some(policy?.providers_for(call).next()?.0.name))
}

/// The tile size for a solver that does the job of `call`: the tuned one, else the backend's.
pub fn tile_size<B: Backend>(call: &Call, ctx: &ExecutionContext<B>) -> usize {
    let (tuned, log) = ctx.read_extension(|policy: Option<&Policy<B>>| {
        policy.map_or((None, None), |policy| {
            (policy.tuning.as_ref().and_then(|tuning| tuning.tile_size(call)), policy.log.clone())
        })
    });
    let size = tuned.unwrap_or_else(|| B::tile_size(call, ctx));
    if let Some(log) = log {
        log.record_tiling(call, tuned);
    }
    size
}

pub(crate) fn explain<B: Backend, R>(
    ctx: &ExecutionContext<B>,
    body: impl FnOnce(&ExecutionContext<B>) -> R,
) -> (R, Report) {
    let mut policy = Policy::of(ctx);
    let log = Arc::new(Log::within(policy.log.take()));
    policy.log = Some(log.clone());
    let file = policy.file.clone();
    (policy.scope(ctx, body), log.report(file))
}

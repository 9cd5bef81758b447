//! Counts the calls that each backend ran, and prints that when the program ends.

use std::collections::BTreeMap;
use std::sync::{Mutex, Once, PoisonError};

use crate::boundary::report;
use crate::settings::SETTINGS;

static CALLS: Mutex<BTreeMap<(&str, &str), u64>> = Mutex::new(BTreeMap::new());

pub fn count(routine: &'static str, backend: &'static str) {
    static AT_EXIT: Once = Once::new();
    if SETTINGS.counts_calls {
        // SAFETY: the function stays loaded until it has run.
        AT_EXIT.call_once(|| _ = unsafe { libc::atexit(print) });
        *CALLS.lock().unwrap_or_else(PoisonError::into_inner).entry((routine, backend)).or_default() += 1;
    }
}

extern "C" fn print() {
    for ((routine, backend), calls) in CALLS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        report(format_args!("{routine} on {backend}: {calls} calls"));
    }
}

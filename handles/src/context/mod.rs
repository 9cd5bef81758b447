//! The execution context: the last argument of every call.

mod access;
mod deferred;
mod footprint;
mod join;
mod status;
mod workspace;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::sync::{Arc, Mutex};

pub use access::Operand;
use deferred::Failures;
pub(crate) use footprint::Area;
use footprint::Footprint;
use status::StatusMemory;
pub use status::StatusReader;

use crate::memory::{Lane, Stack};
use crate::{Device, Error, Result};

/// What a context is opened with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The index of the device.
    pub device: usize,
    /// The number of host threads; `None` uses rayon's current pool.
    pub threads: Option<usize>,
    /// The tile size of solvers; `None` lets the backend choose by the size of the problem.
    pub tile_size: Option<usize>,
    /// Whether the library's own GPU kernels may be compiled and used.
    pub kernels: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { device: 0, threads: None, tile_size: None, kernels: true }
    }
}

type Extension = Arc<dyn Any + Send + Sync>;

/// A queue of work on one device, with its vendor handles, workspace and settings.
///
/// It is `Send` and not `Sync`: each thread, and each branch of a [`join`](Self::join), has its own. Dropping it waits
/// for its work.
pub struct ExecutionContext<B: Device> {
    queue: Arc<B::Queue>,
    lane: Arc<Lane<B>>,
    /// False in a second branch, which carries on in its parent's queue.
    owns_lane: bool,
    family: Arc<Family<B>>,
    /// The number of joins around this context.
    depth: u32,
    priority: u32,
    /// Kept from one join to the next, with their queues, handles and workspace.
    branches: Cell<Option<Box<[Self; 2]>>>,
    workspace: RefCell<Stack<B>>,
    failures: RefCell<Failures<B>>,
    footprint: RefCell<Footprint<B>>,
    /// Whether an enclosing call has already put its operands in order.
    in_call: Cell<bool>,
    /// Whether branches are being queued, during which the context itself takes no work.
    is_forked: Cell<bool>,
    extension: RefCell<Option<Extension>>,
    /// The extension outside all scopes.
    first_extension: Option<Extension>,
}

/// What a context shares with its branches.
struct Family<B: Device> {
    settings: Settings,
    statuses: Mutex<StatusMemory<B>>,
}

impl<B: Device> ExecutionContext<B> {
    /// A context that works in `queue`, on that queue's device. Programs use `new` or `builder` from the prelude.
    pub fn from_queue(queue: B::Queue, settings: Settings) -> Result<Self> {
        if settings.tile_size == Some(0) {
            return Err(Error::invalid("context", "tile_size", "must be at least 1"));
        }
        let settings = Settings { device: B::device_index(&queue), ..settings };
        let queue = Arc::new(queue);
        let lane = Lane::new(&queue, None);
        Ok(Self::assemble(queue, lane, Arc::new(Family { settings, statuses: Mutex::default() })))
    }

    fn assemble(queue: Arc<B::Queue>, lane: Arc<Lane<B>>, family: Arc<Family<B>>) -> Self {
        Self {
            queue,
            lane,
            owns_lane: true,
            family,
            depth: 0,
            priority: 0,
            branches: Cell::new(None),
            workspace: RefCell::new(Stack::new(workspace::ALIGNMENT)),
            failures: RefCell::default(),
            footprint: RefCell::default(),
            in_call: Cell::new(false),
            is_forked: Cell::new(false),
            extension: RefCell::new(None),
            first_extension: None,
        }
    }

    /// The backend's queue, through which the raw stream and the vendor handles are reached.
    pub fn queue(&self) -> &B::Queue {
        &self.queue
    }

    /// What the context was opened with.
    pub fn settings(&self) -> &Settings {
        &self.family.settings
    }

    /// The index of the context's device.
    pub fn device_index(&self) -> usize {
        self.settings().device
    }

    /// Waits for all work so far, and returns any failure that has been deferred.
    pub fn synchronize(&self) -> Result<()> {
        B::synchronize(&self.queue)?;
        self.pending_failure()
    }

    /// Reads the value that the layer above keeps in the context. Branches see their parent's.
    #[doc(hidden)]
    #[inline]
    pub fn read_extension<E: Any, R>(&self, read: impl FnOnce(Option<&E>) -> R) -> R {
        read(self.extension.borrow().as_deref().and_then(|extension| extension.downcast_ref()))
    }

    /// Sets that value for the context's whole life.
    #[doc(hidden)]
    pub fn set_extension(&mut self, extension: Extension) {
        self.first_extension = Some(extension);
        self.extension.replace(self.first_extension.clone());
    }

    /// Replaces that value for a scope, and returns the old one.
    #[doc(hidden)]
    pub fn replace_extension(&self, extension: Option<Extension>) -> Option<Extension> {
        self.extension.replace(extension)
    }
}

impl<B: Device> Drop for ExecutionContext<B> {
    fn drop(&mut self) {
        if self.owns_lane {
            self.lane.retire();
        }
    }
}

impl<B: Device> fmt::Debug for ExecutionContext<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExecutionContext").field("backend", &B::NAME).field("settings", self.settings()).finish()
    }
}

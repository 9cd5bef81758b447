//! The simulated hardware.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A place in an allocation.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub handle: u64,
    pub offset: usize,
}

/// What a real device would answer with undefined behaviour.
pub type Fault = String;

/// Allocations with their sizes in bytes. The words align them for every scalar.
pub struct Memory(BTreeMap<u64, (Vec<u128>, usize)>);

impl Memory {
    pub fn pointer(&mut self, Address { handle, offset }: Address, len: usize) -> Result<*mut u8, Fault> {
        let (words, size) = self.0.get_mut(&handle).ok_or("memory was used after it was freed")?;
        let is_inside = offset.checked_add(len).is_some_and(|end| end <= *size);
        Ok(is_inside
            .then(|| words.as_mut_ptr().cast::<u8>().wrapping_add(offset))
            .ok_or("memory was used out of bounds")?)
    }

    pub fn bytes(&mut self, first: Address, len: usize) -> Result<&mut [u8], Fault> {
        // SAFETY: the range has been checked, and `self` stays borrowed.
        Ok(unsafe { std::slice::from_raw_parts_mut(self.pointer(first, len)?, len) })
    }

    /// The columns of a block, end to end.
    pub fn gather(&mut self, first: Address, width: usize, columns: usize, pitch: usize) -> Result<Vec<u8>, Fault> {
        let mut packed = Vec::new();
        for j in 0..columns {
            packed.extend_from_slice(self.bytes(Address { offset: first.offset + j * pitch, ..first }, width)?);
        }
        Ok(packed)
    }

    pub fn scatter(&mut self, packed: &[u8], first: Address, width: usize, pitch: usize) -> Result<(), Fault> {
        for (j, column) in packed.chunks_exact(width).enumerate() {
            self.bytes(Address { offset: first.offset + j * pitch, ..first }, width)?.copy_from_slice(column);
        }
        Ok(())
    }

    pub fn free(&mut self, handle: u64) {
        self.0.remove(&handle).expect("memory is freed once");
    }
}

pub type Work = Box<dyn FnOnce(&mut Memory) -> Result<(), Fault> + Send>;

enum Step {
    Run(Work),
    /// Until another queue has finished this many steps.
    Wait(u64, usize),
}

#[derive(Default)]
struct Queue {
    steps: VecDeque<Step>,
    finished: usize,
    fault: Option<Fault>,
}

pub struct Machine {
    pub memory: Memory,
    queues: BTreeMap<u64, Queue>,
    last_handle: u64,
}

pub fn machine() -> MutexGuard<'static, Machine> {
    static MACHINE: Mutex<Machine> =
        Mutex::new(Machine { memory: Memory(BTreeMap::new()), queues: BTreeMap::new(), last_handle: 0 });
    MACHINE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Machine {
    pub fn new_handle(&mut self) -> u64 {
        self.last_handle += 1;
        self.last_handle
    }

    /// New memory holds NaN in every floating-point type.
    pub fn allocate(&mut self, bytes: usize) -> u64 {
        let handle = self.new_handle();
        self.memory.0.insert(handle, (vec![u128::MAX; bytes.div_ceil(16)], bytes));
        handle
    }

    pub fn is_allocated(&self, handle: u64) -> bool {
        self.memory.0.contains_key(&handle)
    }

    fn queue(&mut self, id: u64) -> &mut Queue {
        self.queues.entry(id).or_default()
    }

    pub fn push(&mut self, queue: u64, work: Work) {
        self.queue(queue).steps.push_back(Step::Run(work));
    }

    pub fn backlog(&mut self, queue: u64) -> usize {
        self.queue(queue).steps.len()
    }

    fn submitted(&mut self, queue: u64) -> usize {
        self.queue(queue).finished + self.backlog(queue)
    }

    pub fn wait_for(&mut self, waiter: u64, other: u64) {
        let step = Step::Wait(other, self.submitted(other));
        self.queue(waiter).steps.push_back(step);
    }

    pub fn drain(&mut self, queue: u64) -> Result<(), Fault> {
        let all = self.submitted(queue);
        self.run_until(queue, all)
    }

    fn run_until(&mut self, id: u64, count: usize) -> Result<(), Fault> {
        while self.queue(id).finished < count {
            let outcome = match self.queue(id).steps.pop_front().expect("a step was submitted") {
                Step::Run(work) => work(&mut self.memory),
                Step::Wait(other, count) => self.run_until(other, count),
            };
            let queue = self.queue(id);
            queue.finished += 1;
            queue.fault = queue.fault.take().or(outcome.err());
        }
        self.queue(id).fault.clone().map_or(Ok(()), Err)
    }
}

//! NVIDIA's batched calls, with their arrays of pointers ready. A sequence of them waits once, for the statuses.

use tileblas::HostRef;

use super::*;

pub struct Arrays {
    pivots: Buffer<i32, Cuda>,
    statuses: Buffer<i32, Cuda>,
    pinned: *mut i32,
    has_statuses: std::cell::Cell<bool>,
}

impl Arrays {
    fn new(n: usize, count: usize, ctx: &ExecutionContext<Cuda>) -> Result<Self> {
        let (pivots, statuses, mut pinned) =
            (Buffer::zeros(n * count, 1, ctx)?, Buffer::zeros(count, 1, ctx)?, std::ptr::null_mut());
        // SAFETY: the GPU is bound, and the output is valid.
        unsafe { sys::cuMemAllocHost_v2(&mut pinned, 4 * count).check("cuMemAllocHost")? };
        Ok(Self { pivots, statuses, pinned: pinned.cast(), has_statuses: false.into() })
    }

    fn wait(&self, session: &Session) {
        let count = if self.has_statuses.get() { self.statuses.view().rows() } else { return session.wait() };
        // SAFETY: both sides hold `count` statuses, and the host's are read after the wait.
        unsafe {
            let source = Cuda::address_of(self.statuses.view()) as u64;
            sys::cuMemcpyDtoHAsync_v2(self.pinned.cast(), source, 4 * count, session.stream).check("copy").unwrap();
            session.wait();
            assert_eq!(std::slice::from_raw_parts(self.pinned, count).iter().fold(0, |bits, status| bits | status), 0);
        }
    }
}

impl Drop for Arrays {
    fn drop(&mut self) {
        // SAFETY: it is ours, and each copy into it has been waited for.
        unsafe { sys::cuMemFreeHost(self.pinned.cast()) };
    }
}

impl Session {
    pub(super) fn batched<T: Scalar>(
        self: &Rc<Self>,
        signature: &Signature<T>,
        operands: &Operands<T, Cuda>,
    ) -> Result<Option<Peer>> {
        let (count, shared) = (operands.matrices[0].cols(), self.batch.borrow().upgrade());
        let arrays = shared.map_or_else(|| Arrays::new(operands.reals.rows(), count, &self.ctx).map(Rc::new), Ok)?;
        self.batch.replace(Rc::downgrade(&arrays));
        let (mut args, mut pointers) = (signature.args.clone(), Vec::new());
        for arg in &mut args {
            *arg = Arg::Pointer(match *arg {
                Arg::Statuses => {
                    arrays.has_statuses.set(true);
                    Cuda::address_of(arrays.statuses.view())
                }
                Arg::AllPivots => Cuda::address_of(arrays.pivots.view()),
                // cuSOLVER's solve has one status, on the device.
                Arg::Scratch(_) if signature.routine == "potrsBatched" => self.info(),
                Arg::Items(first, apart) => {
                    let addresses = Vec::from_iter((0..count).map(|place| (first + place * apart) as u64));
                    let array = pointers.push_mut(Buffer::zeros(count, 1, &self.ctx)?);
                    array.view_mut().upload(HostRef::col_major(count, 1, &addresses)?, &self.ctx)?;
                    Cuda::address_of(array.view())
                }
                _ => continue,
            });
        }
        let (name, library, prefix, handle) = match signature.routine.starts_with("potr") {
            true => ("cusolver", &CUSOLVER, "cusolverDn", self.ctx.queue().cusolver()?.0 as usize),
            false => ("cublas", &CUBLAS, "cublas", self.ctx.queue().cublas()? as usize),
        };
        let call =
            words(handle, &args).bind(library.load()?, &format!("{prefix}{}", capitalized(&signature.prefixed())));
        let session = self.clone();
        Ok(call.map(|call| Peer {
            wait: Box::new(move || arrays.wait(&session)),
            ..Peer::new(name, move || {
                let _in_use = &pointers;
                checked(&call)
            })
        }))
    }
}

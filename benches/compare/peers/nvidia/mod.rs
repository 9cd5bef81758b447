//! cuBLAS and cuSOLVER, on a stream and with handles of their own.

mod batched;
mod cusparse;

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::{Rc, Weak};

use tileblas::cuda::cudarc::driver::sys;
use tileblas::cuda::{CUBLAS, CUSOLVER, VendorStatus};
use tileblas::prelude::*;
use tileblas::{BackendInfo, Buffer, Element, Shared, Strided};

use super::foreign::{ForeignCall, Words};
use super::{Arg, Peers, Signature};
use crate::case::{Operands, Peer};

/// A stream and its handles. The context only serves to make them.
struct Session {
    ctx: ExecutionContext<Cuda>,
    stream: sys::CUstream,
    /// cuSOLVER's `info`, and pinned memory to read it into.
    info: Buffer<i32, Cuda>,
    host_info: *mut i32,
    /// The arrays of the last batch, which the calls of a sequence share.
    batch: RefCell<Weak<batched::Arrays>>,
}

fn words<T: Scalar>(handle: usize, args: &[Arg<T>]) -> Words {
    let mut words = Words::default();
    words.value(handle);
    for &arg in args {
        match arg {
            Arg::Flag(_, word) | Arg::Int(word) | Arg::Pointer(word) => words.value(word),
            Arg::Scalar(value) => words.reference(value),
            Arg::Scratch(_) => words.room(16),
            Arg::Items(..) | Arg::Statuses | Arg::AllPivots => unreachable!("a batched peer makes these arrays"),
        };
    }
    words
}

fn capitalized(name: &str) -> String {
    name[..1].to_ascii_uppercase() + &name[1..]
}

fn checked(call: &ForeignCall) {
    assert_eq!(call.call::<i32>(), 0, "the library refused the call");
}

impl Session {
    fn shared() -> Rc<Self> {
        thread_local!(static SESSION: ManuallyDrop<Rc<Session>> = ManuallyDrop::new(Rc::new(Session::new().unwrap())));
        SESSION.with(|session| Rc::clone(session))
    }

    fn new() -> Result<Self> {
        let ctx = ExecutionContext::<Cuda>::new()?;
        let (stream, mut host_info) = (ctx.queue().stream()?, std::ptr::null_mut());
        // SAFETY: the GPU is bound, and the output is valid.
        unsafe { sys::cuMemAllocHost_v2(&mut host_info, 4).check("cuMemAllocHost")? };
        Ok(Self {
            stream,
            info: Buffer::zeros(1, 1, &ctx)?,
            host_info: host_info.cast(),
            batch: RefCell::default(),
            ctx,
        })
    }

    fn wait(&self) {
        // SAFETY: the stream lives.
        unsafe { sys::cuStreamSynchronize(self.stream).check("cuStreamSynchronize").unwrap() };
    }

    fn info(&self) -> usize {
        Cuda::address_of(self.info.view())
    }

    fn wait_for_info(&self) {
        // SAFETY: both sides hold an `i32`, and the host's is read after the wait.
        unsafe {
            sys::cuMemcpyDtoHAsync_v2(self.host_info.cast(), self.info() as u64, 4, self.stream).check("copy").unwrap();
            self.wait();
            assert_eq!(*self.host_info, 0, "cuSOLVER's info");
        }
    }

    fn peer(self: &Rc<Self>, name: &str, run: impl FnMut() + 'static) -> Peer {
        let session = self.clone();
        Peer { wait: Box::new(move || session.wait()), ..Peer::new(name, run) }
    }

    fn blas<T: Scalar>(
        self: &Rc<Self>,
        signature: &Signature<T>,
        operands: &Operands<T, Cuda>,
    ) -> Result<Option<Peer>> {
        let mut args = signature.args.clone();
        if signature.routine == "trmm" {
            args.extend_from_within(args.len() - 2..);
        }
        let (mut words, name) = (words(self.ctx.queue().cublas()? as usize, &args), capitalized(&signature.prefixed()));
        words.room(16);
        let suffix = if matches!(signature.routine, "geam" | "dgmm") { "" } else { "_v2" };
        let Some(call) = words.bind(CUBLAS.load()?, &format!("cublas{name}{suffix}")) else { return Ok(None) };
        let read: fn(&ForeignCall) -> c64 = match signature.ending {
            "->real" => |call| call.output::<T::Real>(0).to_c64(),
            "->index" => |call| f64::from(call.output::<i32>(0)).into(),
            _ => |call| call.output::<T>(0).to_c64(),
        };
        let returned = operands.returned.clone();
        Ok(Some(self.peer("cublas", move || {
            checked(&call);
            returned.set(read(&call));
        })))
    }

    /// A peer that, like us, waits for the status of a routine that can fail.
    fn solver_peer(self: &Rc<Self>, name: &str, routine: &str, call: ForeignCall, workspace: Buffer<u8, Cuda>) -> Peer {
        let can_fail =
            !matches!(routine, "potrs" | "getrs" | "laswp" | "lauum" | "orgqr" | "ungqr" | "ormqr" | "unmqr");
        let session = self.clone();
        self.peer(name, move || {
            let _in_use = &workspace;
            checked(&call);
            if can_fail {
                session.wait_for_info();
            }
        })
    }

    fn classic_solver<T: Scalar>(self: &Rc<Self>, signature: &Signature<T>) -> Result<Option<Peer>> {
        // The library exports more symbols than its header declares.
        let documented = "potrf potrs potri lauum getrf getrs laswp geqrf orgqr ungqr ormqr unmqr syevd heevd gesvd \
            syevdx heevdx sygvd hegvd";
        if !documented.split(' ').any(|routine| routine == signature.routine) {
            return Ok(None);
        }
        let (handle, library) = (self.ctx.queue().cusolver()?.0 as usize, CUSOLVER.load()?);
        let (symbol, args) = (format!("cusolverDn{}", capitalized(&signature.prefixed())), &signature.args[..]);
        let sizing = match signature.routine {
            "getrf" | "geqrf" => &args[..4],
            "gesvd" => &args[2..4],
            _ => args,
        };
        let mut query = words(handle, sizing);
        query.room(4);
        let len = query
            .bind(library, &format!("{symbol}_bufferSize"))
            .inspect(checked)
            .map_or(0, |query| query.output::<i32>(0) as usize);
        let workspace = Buffer::zeros(len * size_of::<T>(), 1, &self.ctx)?;
        let (work, len) = (Arg::Pointer(Cuda::address_of(workspace.view())), Arg::Int(len));
        let mut args = args.to_vec();
        match (signature.routine, signature.ending) {
            ("getrf", _) => args.insert(4, work),
            ("gesvd", _) => args.extend([work, len, Arg::Pointer(0)]),
            (_, "work") => args.extend([work, len]),
            _ => {}
        }
        args.push(Arg::Pointer(self.info()));
        Ok(words(handle, &args)
            .bind(library, &symbol)
            .map(|call| self.solver_peer("cusolver", signature.routine, call, workspace)))
    }

    /// LU in half precision, refined to double.
    fn refining_solver<T: Scalar>(self: &Rc<Self>, signature: &Signature<T>) -> Result<Option<Peer>> {
        let Some(types) = ["", "DH", "", "ZK"].get(T::DTYPE as usize).filter(|_| signature.routine == "hgesv") else {
            return Ok(None);
        };
        let (handle, library, symbol) =
            (self.ctx.queue().cusolver()?.0 as usize, CUSOLVER.load()?, format!("cusolverDn{types}gesv"));
        let mut query = words(handle, &signature.args);
        query.value(0).room(8);
        let Some(query) = query.bind(library, &format!("{symbol}_bufferSize")).inspect(checked) else {
            return Ok(None);
        };
        let (workspace, mut words) = (Buffer::zeros(query.output(0), 1, &self.ctx)?, words(handle, &signature.args));
        words.value(Cuda::address_of(workspace.view())).value(query.output(0)).room(4).value(self.info());
        Ok(words.bind(library, &symbol).map(|call| self.solver_peer("cusolver", signature.routine, call, workspace)))
    }

    /// The 64-bit forms of the routines that have no pivots and no spectrum.
    fn wide_solver<T: Scalar>(self: &Rc<Self>, signature: &Signature<T>) -> Result<Option<Peer>> {
        let ((handle, params), library) = (self.ctx.queue().cusolver()?, CUSOLVER.load()?);
        let kind = Arg::Int([0, 1, 4, 5][T::DTYPE as usize]);
        let args = match (signature.routine, &signature.args[..]) {
            ("potrf", &[uplo, n, a, lda]) => vec![Arg::Int(params as usize), uplo, n, kind, a, lda, kind],
            ("trtri", &[uplo, diag, n, a, lda]) => vec![uplo, diag, n, kind, a, lda],
            ("geqrf", &[m, n, a, lda, tau]) => vec![Arg::Int(params as usize), m, n, kind, a, lda, kind, tau, kind],
            _ => return Ok(None),
        };
        let (symbol, mut query) = (format!("cusolverDnX{}", signature.routine), words(handle as usize, &args));
        query.room(8).room(8);
        let Some(query) = query.bind(library, &format!("{symbol}_bufferSize")).inspect(checked) else {
            return Ok(None);
        };
        let (device_bytes, host_bytes) = (query.output(1), query.output(0));
        let (workspace, mut words) = (Buffer::zeros(device_bytes, 1, &self.ctx)?, words(handle as usize, &args));
        words
            .value(Cuda::address_of(workspace.view()))
            .value(device_bytes)
            .room(host_bytes)
            .value(host_bytes)
            .value(self.info());
        Ok(words
            .bind(library, &symbol)
            .map(|call| self.solver_peer("cusolver, 64-bit", signature.routine, call, workspace)))
    }
}

impl Peers for Cuda {
    fn sparse_peers<T: super::Number>(a: &sparse::HostSparse<T>, operands: &Operands<T, Self>) -> Result<Vec<Peer>> {
        Session::shared().sparse(a, operands)
    }

    fn libraries() -> String {
        let info = BackendInfo::of::<Cuda>();
        let device = info.devices.iter().flatten().map(|device| device.name.clone()).take(1);
        let libraries = info
            .providers
            .iter()
            .take(3)
            .filter_map(|provider| Some(format!("{} {}", provider.name, provider.version.as_ref().ok()?)));
        device.chain(libraries).collect::<Vec<_>>().join("; ")
    }

    fn address_of<E: Element>(view: Strided<E, Self, Shared>) -> usize {
        view.as_ptr().address() as usize
    }

    fn peers<T: Scalar>(signature: &str, operands: &Operands<T, Self>) -> Result<Vec<Peer>> {
        let (session, signature) = (Session::shared(), Signature::parse(signature, operands));
        if signature.routine.ends_with("Batched") {
            return Ok(Vec::from_iter(session.batched(&signature, operands)?));
        }
        let peers = [
            session.refining_solver(&signature)?,
            session.blas(&signature, operands)?,
            session.classic_solver(&signature)?,
            session.wide_solver(&signature)?,
        ];
        Ok(peers.into_iter().flatten().collect())
    }
}

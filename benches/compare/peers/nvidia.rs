//! cuBLAS and cuSOLVER, on a stream and with handles of their own.

use std::rc::Rc;

use tileblas::cuda::cudarc::driver::sys;
use tileblas::cuda::{CUBLAS, CUSOLVER, VendorStatus};
use tileblas::prelude::*;
use tileblas::{BackendInfo, Buffer};

use super::{Arg, ForeignCall, Peers, Words, prefix};
use crate::case::Peer;

/// A stream and its handles. The context only serves to make them.
struct Session {
    ctx: ExecutionContext<Cuda>,
    stream: sys::CUstream,
    /// cuSOLVER's `info`, and pinned memory to read it into.
    info: Buffer<i32, Cuda>,
    host_info: *mut i32,
}

impl Session {
    fn shared() -> Rc<Self> {
        thread_local!(static SESSION: std::mem::ManuallyDrop<Rc<Session>> = std::mem::ManuallyDrop::new(Rc::new(Session::new().unwrap())));
        SESSION.with(|session| Rc::clone(session))
    }

    fn new() -> Result<Self> {
        let ctx = ExecutionContext::<Cuda>::new()?;
        let (stream, mut host_info) = (ctx.queue().stream()?, std::ptr::null_mut());
        // SAFETY: the GPU is bound, and the output is valid.
        unsafe { sys::cuMemAllocHost_v2(&mut host_info, 4).check("cuMemAllocHost")? };
        Ok(Self { stream, info: Buffer::zeros(1, 1, &ctx)?, host_info: host_info.cast(), ctx })
    }

    fn wait(&self) {
        // SAFETY: the stream lives.
        unsafe { sys::cuStreamSynchronize(self.stream).check("cuStreamSynchronize").unwrap() };
    }

    fn info_address(&self) -> usize {
        self.info.view().as_ptr().address() as usize
    }

    /// A peer that, like us, waits for the routine's status.
    fn solver_peer(self: Rc<Self>, name: &str, call: ForeignCall, workspace: Buffer<u8, Cuda>) -> Peer {
        Peer::new(name, move || {
            let _in_use = &workspace;
            assert_eq!(call.call(), 0, "cuSOLVER refused the call");
            // SAFETY: both sides hold an `i32`, and the host's is read after the wait.
            unsafe {
                sys::cuMemcpyDtoHAsync_v2(self.host_info.cast(), self.info_address() as u64, 4, self.stream)
                    .check("copy")
                    .unwrap();
                self.wait();
                assert_eq!(*self.host_info, 0, "cuSOLVER's info");
            }
        })
    }
}

fn c_words<T: Scalar>(handle: usize, args: &[Arg<T>]) -> Words {
    let mut words = Words::default();
    words.value(handle);
    for &arg in args {
        match arg {
            Arg::Op(op) => words.value(op as usize),
            Arg::Uplo(uplo) => words.value(uplo as usize),
            Arg::Int(value) => words.value(value),
            Arg::Scalar(value) => words.reference(value),
            Arg::Strided(address, stride) => words.value(address).value(stride),
        };
    }
    words
}

/// Calls cuSOLVER's `symbol` with `args` and then pointers to `N` sizes, which it returns.
fn sizes<T: Scalar, const N: usize>(handle: usize, symbol: &str, args: &[Arg<T>]) -> Result<[usize; N]> {
    let mut sizes = [0usize; N];
    let mut words = c_words(handle, args);
    sizes.iter_mut().for_each(|size| _ = words.value(std::ptr::from_mut(size).expose_provenance()));
    assert_eq!(words.bind(CUSOLVER.load()?, &format!("{symbol}_bufferSize"))?.call(), 0, "{symbol}_bufferSize");
    Ok(sizes)
}

impl Peers for Cuda {
    fn describe() -> String {
        let info = BackendInfo::of::<Cuda>();
        let device = info.devices.iter().flatten().map(|device| device.name.clone()).take(1);
        let providers = info
            .providers
            .iter()
            .filter_map(|provider| Some(format!("{} {}", provider.name, provider.version.as_ref().ok()?)));
        device.chain(providers).collect::<Vec<_>>().join("; ")
    }

    fn address_of<T: Scalar>(matrix: &Matrix<T, Self>) -> usize {
        matrix.as_tile().as_ptr().address() as usize
    }

    fn blas<T: Scalar>(name: &str, args: &[Arg<T>]) -> Result<Vec<Peer>> {
        let session = Session::shared();
        let symbol = format!("cublas{}{name}_v2", prefix::<T>().to_ascii_uppercase());
        let call = c_words(session.ctx.queue().cublas()? as usize, args).bind(CUBLAS.load()?, &symbol)?;
        let peer = Peer::new("cublas", move || assert_eq!(call.call(), 0, "cuBLAS refused the call"));
        Ok(vec![Peer { wait: Box::new(move || session.wait()), ..peer }])
    }

    fn potrf<T: Scalar>(uplo: Uplo, a: &mut Matrix<T, Self>, _: &ExecutionContext<Self>) -> Result<Vec<Peer>> {
        let session = Session::shared();
        let (handle, params) = session.ctx.queue().cusolver()?;
        let (handle, library, info) = (handle as usize, CUSOLVER.load()?, session.info_address());
        let (uplo, n, a, kind) =
            (Arg::Uplo(uplo), Arg::Int(a.rows()), Arg::matrix(a), Arg::Int([0, 1, 4, 5][T::DTYPE as usize]));
        let address = |workspace: &Buffer<u8, Cuda>| workspace.view().as_ptr().address() as usize;

        let (symbol, args) = (format!("cusolverDn{}potrf", prefix::<T>().to_ascii_uppercase()), [uplo, n, a]);
        let [len] = sizes(handle, &symbol, &args)?;
        let workspace = Buffer::zeros(len * size_of::<T>(), 1, &session.ctx)?;
        let mut words = c_words(handle, &args);
        words.value(address(&workspace)).value(len).value(info);
        let classic = session.clone().solver_peer("cusolver", words.bind(library, &symbol)?, workspace);

        let (symbol, args) = ("cusolverDnXpotrf", [Arg::Int(params as usize), uplo, n, kind, a, kind]);
        let [device_bytes, host_bytes] = sizes(handle, symbol, &args)?;
        let workspace = Buffer::zeros(device_bytes, 1, &session.ctx)?;
        let host_workspace = vec![0u8; host_bytes].leak().as_mut_ptr().expose_provenance();
        let mut words = c_words(handle, &args);
        words.value(address(&workspace)).value(device_bytes).value(host_workspace).value(host_bytes).value(info);
        Ok(vec![classic, session.solver_peer("cusolver, 64-bit", words.bind(library, symbol)?, workspace)])
    }
}

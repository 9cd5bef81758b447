//! Each of cuSPARSE's algorithms, after its preprocessing. Blocks are offered in both orders.

use tileblas::cuda::CUSPARSE;

use super::*;

/// A call with plain words, and room for one output after `before` of them. `None` if the library refuses it.
fn ask(symbol: &str, before: &[usize], after: &[usize]) -> Option<usize> {
    let mut words = Words::default();
    before.iter().for_each(|&word| _ = words.value(word));
    words.room(8);
    after.iter().for_each(|&word| _ = words.value(word));
    let call = words.bind(CUSPARSE.load().ok()?, symbol)?;
    (call.call::<i32>() == 0).then(|| call.output(0))
}

impl Session {
    /// The few descriptors are not destroyed.
    pub(super) fn sparse<T: Scalar>(
        self: &Rc<Self>,
        host: &sparse::HostSparse<T>,
        operands: &Operands<T, Cuda>,
    ) -> Result<Vec<Peer>> {
        let (a, handle) = (operands.sparse.as_ref().expect("the case has one"), self.ctx.queue().cusparse()? as usize);
        let (pattern, [y, x]) = (a.pattern(), [0, 1].map(|index| operands.matrices[index].as_tile()));
        let ([starts, columns], b, k) =
            (pattern.addresses().map(|address| address as usize), pattern.block(), y.cols());
        let (rows, cols, blocks, kind) =
            (y.rows() / b, x.rows() / b, pattern.blocks(), [0, 1, 4, 5][T::DTYPE as usize]);
        let transposed = |place: usize, _| host.values()[place / (b * b) * b * b + place % b * b + place / b % b];
        let by_rows = Matrix::from_fn(if b > 1 { pattern.entries() } else { 0 }, 1, transposed, &self.ctx)?;
        let factors = Box::new([[T::one(); 4], [T::zero(); 4]]);
        let [one, zero] =
            factors.each_ref().map(|copies| copies.as_ptr().expose_provenance().next_multiple_of(size_of::<T>()));
        let values = [Cuda::address_of(by_rows.as_tile()), Cuda::address_of(a.values())];
        let (kept, [px, py]) = (Rc::new((by_rows, factors)), [x, y].map(Cuda::address_of));
        let peer = |name: String, symbol: &str, arguments: &[usize], workspace: Option<Buffer<u8, Cuda>>| {
            let mut words = Words::default();
            arguments.iter().for_each(|&word| _ = words.value(word));
            let (call, kept) = (words.bind(CUSPARSE.load().ok()?, symbol)?, kept.clone());
            (call.call::<i32>() == 0).then(|| {
                self.peer(&name, move || {
                    let _in_use = (&kept, &workspace);
                    checked(&call)
                })
            })
        };
        let generic = |algorithm: usize| {
            let (narrow, by_rows) = (2, 2);
            let matrix = match b {
                1 => ask(
                    "cusparseCreateCsr",
                    &[],
                    &[rows, cols, blocks, starts, columns, values[1], narrow, narrow, 0, kind],
                ),
                _ => ask(
                    "cusparseCreateBsr",
                    &[],
                    &[rows, cols, blocks, b, b, starts, columns, values[0], narrow, narrow, 0, kind, by_rows],
                ),
            }?;
            let describe = |view: TileRef<T, Cuda>| match k {
                1 => ask("cusparseCreateDnVec", &[], &[view.rows(), Cuda::address_of(view), kind]),
                _ => ask("cusparseCreateDnMat", &[], &[view.rows(), k, view.ld(), Cuda::address_of(view), kind, 1]),
            };
            let (symbol, head) =
                if k == 1 { ("cusparseSpMV", &[handle, 0][..]) } else { ("cusparseSpMM", &[handle, 0, 0][..]) };
            let mut arguments = [head, &[one, matrix, describe(x)?, zero, describe(y)?, kind, algorithm]].concat();
            let workspace =
                Buffer::zeros(ask(&format!("{symbol}_bufferSize"), &arguments, &[])?.max(1), 1, &self.ctx).ok()?;
            arguments.push(Cuda::address_of(workspace.view()));
            ask(&format!("{symbol}_preprocess"), &arguments, &[]);
            peer(format!("cusparse, algorithm {algorithm}"), symbol, &arguments, Some(workspace))
        };
        let for_blocks = |direction: usize| {
            let (letter, general) = (['S', 'D', 'C', 'Z'][T::DTYPE as usize], ask("cusparseCreateMatDescr", &[], &[])?);
            let matrix = [blocks, one, general, values[direction], starts, columns, b];
            let (routine, arguments) = match k {
                1 => ("bsrmv", [&[handle, direction, 0, rows, cols][..], &matrix, &[px, zero, py]].concat()),
                _ => (
                    "bsrmm",
                    [&[handle, direction, 0, 0, rows, k, cols][..], &matrix, &[px, x.ld(), zero, py, y.ld()]].concat(),
                ),
            };
            peer(
                format!("cusparse, {routine} by {}", ["rows", "columns"][direction]),
                &format!("cusparse{letter}{routine}"),
                &arguments,
                None,
            )
        };
        let algorithms: &[usize] = match (b, k) {
            (1, 1) => &[2, 3],
            (1, _) => &[4, 6, 12],
            _ => &[0],
        };
        let peers = algorithms
            .iter()
            .copied()
            .filter_map(generic)
            .chain((0..2).filter(|_| b > 1).filter_map(for_blocks))
            .collect();
        self.ctx.synchronize().map(|()| peers)
    }
}

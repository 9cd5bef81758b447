//! faer's two sparse products, and SciPy's in a process of its own.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::rc::Rc;

use faer::sparse::linalg::matmul::{dense_sparse_matmul, sparse_dense_matmul};
use faer::sparse::{SparseColMat, Triplet};
use faer::{Accum, MatMut, MatRef, Par};
use tileblas::prelude::*;
use tileblas::sparse::HostSparse;

use super::{Number, Peers};
use crate::case::{Operands, Peer};

pub fn peers<T: Number>(a: &HostSparse<T>, operands: &Operands<T, Cpu>) -> Result<Vec<Peer>> {
    let ((m, n), [y, x]) = (a.rows().shape, [0, 1].map(|index| operands.matrices[index].as_tile()));
    let (k, [(py, ldy), (px, ldx)]) = (y.cols(), [y, x].map(|view| (Cpu::address_of(view), view.ld() as isize)));
    // SAFETY: the case owns both matrices, and one peer runs at a time.
    let dense = move || unsafe {
        let (y, x) = (std::ptr::with_exposed_provenance_mut::<T>(py), std::ptr::with_exposed_provenance::<T>(px));
        (MatMut::from_raw_parts_mut(y, m, k, 1, ldy), MatRef::from_raw_parts(x, n, k, 1, ldx))
    };
    let triplets = Vec::from_iter(a.triplets().map(|(i, j, value)| Triplet::new(i as u32, j as u32, value)));
    let by_columns = SparseColMat::try_new_from_triplets(m, n, &triplets).expect("faer takes the matrix");
    let by_rows = by_columns.to_row_major().expect("there is room");
    let (one, all) = (<T as One>::one(), Par::rayon(0));
    let mut peers = vec![
        Peer::new("faer, by columns", move || {
            sparse_dense_matmul(dense().0, Accum::Replace, by_columns.as_ref(), dense().1, one, all)
        }),
        Peer::new("faer, by rows", move || {
            dense_sparse_matmul(
                dense().0.transpose_mut(),
                Accum::Replace,
                dense().1.transpose(),
                by_rows.as_ref().transpose(),
                one,
                all,
            )
        }),
    ];
    match Scipy::start(a, &x.to_col_major(&ExecutionContext::new()?)?) {
        Ok(scipy) => {
            let (runner, scipy) = (Rc::clone(&scipy), scipy);
            let fetch = move || {
                scipy.borrow_mut().ask("fetch").unwrap();
                let values: Vec<T> =
                    bytemuck::pod_collect_to_vec(&std::fs::read(scipy.borrow().folder.path().join("y")).unwrap());
                dense().0.copy_from(MatRef::from_column_major_slice(&values, m, k));
            };
            peers.push(Peer {
                fetch: Box::new(fetch),
                ..Peer::new("scipy", move || runner.borrow_mut().ask("multiply").unwrap())
            });
        }
        Err(why) => eprintln!("SciPy is no peer: {why}"),
    }
    Ok(peers)
}

struct Scipy {
    process: Child,
    folder: tempfile::TempDir,
}

impl Scipy {
    fn start<T: Scalar>(a: &HostSparse<T>, x: &[T]) -> std::io::Result<Rc<RefCell<Self>>> {
        let (folder, rows) = (tempfile::tempdir()?, a.rows());
        let [starts, columns] =
            [&rows.starts, &rows.columns].map(|indices| Vec::from_iter(indices.iter().map(|&index| index as i32)));
        let arrays: [(_, &[u8]); 4] = [
            ("starts", bytemuck::cast_slice(&starts)),
            ("columns", bytemuck::cast_slice(&columns)),
            ("values", bytemuck::cast_slice(a.values())),
            ("x", bytemuck::cast_slice(x)),
        ];
        arrays.into_iter().try_for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes))?;
        let process = Command::new("python3")
            .args(["-c", include_str!("scipy_peer.py")])
            .arg(folder.path())
            .arg(["float32", "float64", "complex64", "complex128"][T::DTYPE as usize])
            .args([rows.shape.0, rows.shape.1, rows.block].map(|size| size.to_string()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut scipy = Self { process, folder };
        scipy.answer().map(|()| Rc::new(RefCell::new(scipy)))
    }

    fn ask(&mut self, request: &str) -> std::io::Result<()> {
        self.process.stdin.as_mut().expect("it is piped").write_all(format!("{request}\n").as_bytes())?;
        self.answer()
    }

    /// It writes one line for each request, so a reader never takes too much.
    fn answer(&mut self) -> std::io::Result<()> {
        let read = BufReader::new(self.process.stdout.as_mut().expect("it is piped")).read_line(&mut String::new())?;
        if read > 0 { Ok(()) } else { Err(std::io::Error::other("python3 ended")) }
    }
}

impl Drop for Scipy {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.process.wait();
    }
}

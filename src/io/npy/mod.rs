//! NumPy's `.npy` format, versions 1 to 3.

mod header;

use std::fs::File;
use std::io::{Read, Seek, Write};

use header::{Header, Kind, MAGIC};

use super::{Fault, narrow};
use crate::HostRef;
use crate::prelude::*;

/// The values that are read and converted at a time.
const BLOCK: usize = 1 << 17;

pub struct Reader {
    file: File,
    header: Header,
}

impl Reader {
    pub fn new(mut file: File) -> Result<Self, Fault> {
        let header = Header::read(&mut file)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            let ((rows, cols), held) = (header.shape, metadata.len().saturating_sub(file.stream_position()?));
            let promised = (rows as u128 * cols as u128).saturating_mul(header.size as u128);
            if promised != u128::from(held) {
                let cause =
                    format!("the header promises {promised} bytes of data for {rows}x{cols}; the file has {held}");
                return Err(Fault::new(cause));
            }
        }
        Ok(Self { file, header })
    }

    pub fn shape(&self) -> (usize, usize) {
        self.header.shape
    }

    pub fn is_vector(&self) -> bool {
        self.header.is_vector
    }

    pub fn is_complex(&self) -> bool {
        self.header.kind == Kind::Complex
    }

    pub fn read<T: Scalar>(mut self, matrix: TileMut<T, Cpu>, ctx: &ExecutionContext<Cpu>) -> Result<(), Fault> {
        if matrix.is_empty() {
            return Ok(());
        }
        let (rows, cols) = matrix.shape();
        let is_fortran = self.header.is_fortran;
        let blocks: Box<dyn Iterator<Item = TileMut<T, Cpu>>> = match is_fortran {
            true => Box::new(matrix.col_chunks((BLOCK / rows).max(1)).flat_map(|panel| panel.row_chunks(BLOCK))),
            false => Box::new(matrix.row_chunks((BLOCK / cols).max(1)).flat_map(|panel| panel.col_chunks(BLOCK))),
        };
        let (mut bytes, mut values) = (Vec::new(), Vec::new());
        for mut block in blocks {
            let (rows, cols) = block.shape();
            values.resize(rows * cols, T::zero());
            self.read_values(&mut bytes, &mut values)?;
            let source = if is_fortran {
                HostRef::col_major(rows, cols, &values)
            } else {
                HostRef::row_major(rows, cols, &values)
            };
            source.and_then(|source| block.upload(source, ctx)).map_err(|error| Fault::new(error.to_string()))?;
        }
        Ok(())
    }

    fn read_values<T: Scalar>(&mut self, bytes: &mut Vec<u8>, values: &mut [T]) -> Result<(), Fault> {
        let Header { kind, size, is_big_endian, .. } = self.header;
        let own_kind = if T::IS_COMPLEX { Kind::Complex } else { Kind::Float };
        if (kind, size, is_big_endian) == (own_kind, size_of::<T>(), cfg!(target_endian = "big")) {
            return Ok(self.file.read_exact(bytemuck::cast_slice_mut(values))?);
        }
        bytes.resize(values.len() * size, 0);
        self.file.read_exact(bytes)?;
        let real = |bytes: &[u8]| {
            let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
            let bits = if is_big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) };
            let unused = 64 - 8 * bytes.len();
            match (kind, bytes.len()) {
                (Kind::Unsigned, _) => bits as f64,
                (Kind::Signed, _) => ((bits << unused) as i64 >> unused) as f64,
                (_, 2) => half::f16::from_bits(bits as u16).into(),
                (_, 4) => f32::from_bits(bits as u32).into(),
                _ => f64::from_bits(bits),
            }
        };
        for (value, bytes) in values.iter_mut().zip(bytes.chunks_exact(size)) {
            let (re, im) = bytes.split_at(size / 2);
            *value = narrow(if kind == Kind::Complex { c64::new(real(re), real(im)) } else { real(bytes).into() })?;
        }
        Ok(())
    }
}

/// Writes version 1, in Fortran order and this machine's byte order.
pub fn write<T: Scalar>(matrix: TileRef<T, Cpu>, is_vector: bool, out: &mut dyn Write) -> std::io::Result<()> {
    let (order, kind) = (if cfg!(target_endian = "big") { '>' } else { '<' }, if T::IS_COMPLEX { 'c' } else { 'f' });
    let shape = if is_vector { format!("({},)", matrix.rows()) } else { format!("{:?}", matrix.shape()) };
    let header = format!("{{'descr': '{order}{kind}{}', 'fortran_order': True, 'shape': {shape}, }}", size_of::<T>(),);
    // The data starts on a multiple of 64 bytes, after the magic string, the version, the length and a newline.
    let prefix = MAGIC.len() + 4;
    let len = (prefix + header.len() + 1).next_multiple_of(64) - prefix;
    out.write_all(&[MAGIC, &[1, 0], &(len as u16).to_le_bytes()].concat())?;
    writeln!(out, "{header:<width$}", width = len - 1)?;
    let columns = if matrix.is_empty() { 0 } else { matrix.cols() };
    (0..columns).try_for_each(|j| out.write_all(bytemuck::cast_slice(matrix.col_as_slice(j))))
}

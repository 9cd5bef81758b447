//! The Matrix Market exchange format.

mod fields;
mod header;
mod lines;
mod scatter;

use std::io::{Read, Write};

use fields::Fields;
use header::{Field, Header, Symmetry};
use lines::Lines;
use scatter::Scatter;

use super::{Fault, narrow};
use crate::prelude::*;

pub struct Reader {
    lines: Lines,
    header: Header,
}

impl Reader {
    /// The text is known to have at most `most_bytes`.
    pub fn new(source: impl Read + Send + 'static, most_bytes: u64) -> Result<Self, Fault> {
        let mut lines = Lines::new(source);
        let header = Header::read(&mut lines).map_err(|fault| fault.at_line(lines.number()))?;
        // An entry takes at least two bytes. A few are read all the same, which tells where the file was cut.
        if header.entries > u128::from(most_bytes / 2).max(1 << 16) {
            let cause = format!("the header promises {} entries, and the file is too short for them", header.entries);
            return Err(Fault::new(cause).at_line(lines.number()));
        }
        Ok(Self { lines, header })
    }

    pub fn shape(&self) -> (usize, usize) {
        self.header.shape
    }

    pub fn is_complex(&self) -> bool {
        self.header.field == Field::Complex
    }

    /// Reads into a matrix of zeros.
    pub fn read<T: Scalar>(mut self, mut matrix: TileMut<T, Cpu>) -> Result<(), Fault> {
        let read = if self.header.is_coordinate {
            let mut scatter = Scatter::new(matrix);
            let read = self.for_each_entry(|place, value, line| scatter.add(place, narrow(value)?, line));
            scatter.flush().and(read)
        } else {
            self.for_each_entry(|place, value, _| narrow(value).map(|value| matrix[place] = value))
        };
        read.map_err(|fault| fault.at_line(self.lines.number()))
    }

    pub fn is_coordinate(&self) -> bool {
        self.header.is_coordinate
    }

    /// The entries that a coordinate file stores or implies, or those of an array that are not zero.
    pub fn triplets<T: Scalar>(mut self) -> Result<Vec<(usize, usize, T)>, Fault> {
        let (mut triplets, keeps_zeros) = (Vec::new(), self.header.is_coordinate);
        let read = self.for_each_entry(|(i, j), value, _| {
            triplets.try_reserve(1).map_err(|_| Fault::new("the entries do not fit in memory"))?;
            narrow(value).map(|value: T| triplets.extend((keeps_zeros || !value.is_zero()).then_some((i, j, value))))
        });
        read.map(|()| triplets).map_err(|fault| fault.at_line(self.lines.number()))
    }

    /// Visits the stored entries, and those that the symmetry implies, each with the number of its line.
    fn for_each_entry(
        &mut self,
        mut visit: impl FnMut((usize, usize), c64, u64) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let Header { is_coordinate, field, symmetry, shape: (rows, cols), entries } = self.header;
        let mut array_order = (0..cols).flat_map(|j| (symmetry.first_stored_row(j)..rows).map(move |i| (i, j)));
        let mut stores_lower = None;
        for count in 0..entries {
            let Some(line) = self.lines.next_content()? else {
                return Err(Fault::new(format!("the file ends after {count} of its {entries} entries")));
            };
            let mut fields = Fields::new(line);
            let (i, j) = match is_coordinate {
                true => (fields.index("row", rows)?, fields.index("column", cols)?),
                false => array_order.next().expect("the header counted these places"),
            };
            let value = match field {
                Field::Pattern => c64::ONE,
                Field::Real => fields.number("value")?.into(),
                Field::Complex => c64::new(fields.number("real part")?, fields.number("imaginary part")?),
            };
            fields.end("entry")?;
            visit((i, j), value, self.lines.number())?;
            if i == j && symmetry == Symmetry::Skew && value != c64::ZERO {
                return Err(Fault::new("a skew-symmetric matrix has only zeros on its diagonal"));
            }
            if i != j && symmetry != Symmetry::General {
                // With both triangles stored, mirroring would double each entry.
                if *stores_lower.get_or_insert(i > j) != (i > j) {
                    return Err(Fault::new("there are entries on both sides of the diagonal: mark the file `general`"));
                }
                visit((j, i), symmetry.mirror(value), self.lines.number())?;
            }
        }
        match self.lines.next_content()? {
            Some(_) => Err(Fault::new(format!("there are more than the {entries} entries that the header promises"))),
            None => Ok(()),
        }
    }
}

/// Writes the dense form. Values go out as the shortest text that reads back exactly as an `f64`.
pub fn write<T: Scalar>(matrix: TileRef<T, Cpu>, out: &mut dyn Write) -> std::io::Result<()> {
    let (field, (rows, cols)) = (if T::IS_COMPLEX { "complex" } else { "real" }, matrix.shape());
    if matrix.is_empty() {
        // SciPy crashes on an array without rows.
        return writeln!(out, "%%MatrixMarket matrix coordinate {field} general\n{rows} {cols} 0");
    }
    writeln!(out, "%%MatrixMarket matrix array {field} general\n{rows} {cols}")?;
    for value in (0..cols).flat_map(|j| matrix.into_col_slice(j)).map(|value| value.to_c64()) {
        if T::IS_COMPLEX { writeln!(out, "{:e} {:e}", value.re, value.im)? } else { writeln!(out, "{:e}", value.re)? }
    }
    Ok(())
}

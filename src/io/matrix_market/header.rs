//! The banner and the size line.

use super::{Fault, Fields, Lines};
use crate::c64;
use crate::io::error::quoted;

#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    /// Integers are read as reals.
    Real,
    Complex,
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    General,
    Symmetric,
    Skew,
    Hermitian,
}

impl Symmetry {
    /// The first row that an array file stores for column `j`.
    pub fn first_stored_row(self, j: usize) -> usize {
        match self {
            Self::General => 0,
            Self::Symmetric | Self::Hermitian => j,
            Self::Skew => j + 1,
        }
    }

    /// The entry across the diagonal from `value`.
    pub fn mirror(self, value: c64) -> c64 {
        match self {
            Self::General | Self::Symmetric => value,
            Self::Skew => c64::ZERO - value,
            Self::Hermitian => value.conj(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Header {
    pub is_coordinate: bool,
    pub field: Field,
    pub symmetry: Symmetry,
    pub shape: (usize, usize),
    /// The number of stored entries.
    pub entries: u128,
}

fn keyword<V: Copy>(fields: &mut Fields, what: &str, choices: &[(&str, V)]) -> Result<V, Fault> {
    let word = fields.word(what)?;
    choices.iter().find(|(name, _)| word.eq_ignore_ascii_case(name.as_bytes())).map(|&(_, value)| value).ok_or_else(
        || {
            let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
            Fault::new(format!("the {what} is {}, and must be one of: {}", quoted(word), names.join(", ")))
        },
    )
}

impl Header {
    pub fn read(lines: &mut Lines) -> Result<Self, Fault> {
        let banner = loop {
            let line = lines.next_text()?.ok_or_else(|| Fault::new("the file ends before a %%MatrixMarket banner"))?;
            let text = line.to_ascii_lowercase();
            let unmarked = text[text.iter().take_while(|&&byte| byte == b'%').count()..].trim_ascii_start();
            match unmarked.strip_prefix(b"matrixmarket") {
                _ if !line.starts_with(b"%") => {
                    return Err(Fault::new(format!("expected a %%MatrixMarket banner, found {}", quoted(line))));
                }
                Some(rest) => break rest.trim_ascii_start().to_vec(),
                None => {}
            }
        };
        let words = &mut Fields::new(&banner);
        keyword(words, "object", &[("matrix", ())])?;
        let is_coordinate = keyword(words, "format", &[("coordinate", true), ("array", false)])?;
        use Field::{Complex, Pattern, Real};
        let fields = [
            ("real", Real),
            ("double", Real),
            ("integer", Real),
            ("unsigned-integer", Real),
            ("complex", Complex),
            ("pattern", Pattern),
        ];
        let field = keyword(words, "field", &fields)?;
        use Symmetry::{General, Hermitian, Skew, Symmetric};
        let symmetries =
            [("general", General), ("symmetric", Symmetric), ("skew-symmetric", Skew), ("hermitian", Hermitian)];
        let symmetry = keyword(words, "symmetry", &symmetries)?;
        if field == Pattern && !is_coordinate {
            return Err(Fault::new("an array file holds values, so its field cannot be `pattern`"));
        }

        let mut sizes =
            Fields::new(lines.next_content()?.ok_or_else(|| Fault::new("the file ends before its size line"))?);
        let (rows, cols) = (sizes.count("number of rows")?, sizes.count("number of columns")?);
        if symmetry != General && rows != cols {
            return Err(Fault::new(format!("the banner declares a symmetry, but {rows}x{cols} is not square")));
        }
        let entries = match (is_coordinate, symmetry, rows as u128) {
            (true, ..) => sizes.count("number of entries")? as u128,
            (_, General, rows) => rows * cols as u128,
            (_, Skew, n) => n * n.saturating_sub(1) / 2,
            (_, Symmetric | Hermitian, n) => n * (n + 1) / 2,
        };
        sizes.end("size line")?;
        Ok(Self { is_coordinate, field, symmetry, shape: (rows, cols), entries })
    }
}

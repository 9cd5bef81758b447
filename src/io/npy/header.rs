//! The header: a Python dictionary with three keys. The crates that parse Python literals need a C compiler.

use std::io::Read;

use crate::io::Fault;
use crate::io::error::quoted;

pub const MAGIC: &[u8] = b"\x93NUMPY";

const LONGEST_HEADER: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Float,
    Complex,
    Signed,
    /// Booleans too.
    Unsigned,
}

#[derive(Clone, Copy)]
pub struct Header {
    pub kind: Kind,
    /// The bytes in one value.
    pub size: usize,
    pub is_big_endian: bool,
    pub is_fortran: bool,
    pub shape: (usize, usize),
    pub is_vector: bool,
}

impl Header {
    pub fn read(source: &mut impl Read) -> Result<Self, Fault> {
        let mut take = |len: usize| {
            let mut bytes = Vec::new();
            source.by_ref().take(len as u64).read_to_end(&mut bytes)?;
            if bytes.len() == len { Ok(bytes) } else { Err(Fault::new("the file ends inside its header")) }
        };
        if take(MAGIC.len())? != MAGIC {
            return Err(Fault::new("it does not start as a NumPy file does"));
        }
        let length = match take(2)?[0] {
            1 => take(2)?,
            2 | 3 => take(4)?,
            version => return Err(Fault::new(format!("the format version is {version}, and must be 1, 2 or 3"))),
        };
        let length = length.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
        if length > LONGEST_HEADER {
            return Err(Fault::new(format!("the header has {length} bytes, and may have {LONGEST_HEADER}")));
        }
        Self::parse(&String::from_utf8_lossy(&take(length)?).replace('"', "'").replace(char::is_whitespace, ""))
    }

    /// `dictionary` has no spaces, and only single quotes.
    fn parse(dictionary: &str) -> Result<Self, Fault> {
        let unreadable = |key: &str| Fault::new(format!("the header has no readable '{key}'"));
        let after = |key: &str| Some(dictionary.split_once(&format!("'{key}':"))?.1);
        let between = |key: &str, open: char, close: char| Some(after(key)?.strip_prefix(open)?.split_once(close)?.0);

        if after("descr").is_some_and(|value| value.starts_with('[')) {
            return Err(Fault::new("the array has named fields, and must hold plain numbers"));
        }
        let descr = between("descr", '\'', '\'').ok_or_else(|| unreadable("descr"))?;
        let (kind, size) = match descr.trim_start_matches(['<', '>', '|', '=']).as_bytes() {
            [b'f', size @ (b'2' | b'4' | b'8')] => (Kind::Float, size - b'0'),
            [b'i', size @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Signed, size - b'0'),
            [b'u', size @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Unsigned, size - b'0'),
            b"b1" => (Kind::Unsigned, 1),
            b"c8" => (Kind::Complex, 8),
            b"c16" => (Kind::Complex, 16),
            _ => {
                let descr = quoted(descr.as_bytes());
                return Err(Fault::new(format!(
                    "the type {descr} is not an integer, float or complex of up to 64 bits a part"
                )));
            }
        };
        let is_big_endian = descr.starts_with('>') || (cfg!(target_endian = "big") && !descr.starts_with('<'));
        let is_fortran = match after("fortran_order") {
            Some(value) if value.starts_with("True") => true,
            Some(value) if value.starts_with("False") => false,
            _ => return Err(unreadable("fortran_order")),
        };
        let lengths = between("shape", '(', ')').ok_or_else(|| unreadable("shape"))?.split_terminator(',');
        // Python 2 wrote an L after long integers.
        let lengths: Result<Vec<usize>, _> = lengths.map(|length| length.trim_end_matches('L').parse()).collect();
        let (shape, is_vector) = match lengths.map_err(|_| unreadable("shape"))?[..] {
            [rows] => ((rows, 1), true),
            [rows, cols] => ((rows, cols), false),
            ref other => {
                return Err(Fault::new(format!("the array has {} dimensions, and must have 1 or 2", other.len())));
            }
        };
        Ok(Self { kind, size: size.into(), is_big_endian, is_fortran, shape, is_vector })
    }
}

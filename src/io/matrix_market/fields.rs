//! The words and numbers of one line.

use super::Fault;
use crate::io::error::quoted;

pub struct Fields<'a> {
    /// It never starts with a space.
    rest: &'a [u8],
}

impl<'a> Fields<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        Self { rest: line }
    }

    /// Steps over a field of `len` bytes, if that is where the field ends.
    #[inline]
    fn skip_field(&mut self, len: usize) -> bool {
        let is_whole = len > 0 && self.rest.get(len).is_none_or(u8::is_ascii_whitespace);
        if is_whole {
            self.rest = self.rest[len..].trim_ascii_start();
        }
        is_whole
    }

    pub fn word(&mut self, what: &str) -> Result<&'a [u8], Fault> {
        let word = self.rest.split(u8::is_ascii_whitespace).next().unwrap_or_default();
        if self.skip_field(word.len()) { Ok(word) } else { Err(Fault::new(format!("the {what} is missing"))) }
    }

    #[inline(always)]
    pub fn count(&mut self, what: &str) -> Result<usize, Fault> {
        // Nine digits fit any `usize`.
        let digits = self.rest.iter().take(9).take_while(|byte| byte.is_ascii_digit());
        let (len, value) = digits.fold((0, 0), |(len, value), digit| (len + 1, 10 * value + usize::from(digit - b'0')));
        if self.skip_field(len) { Ok(value) } else { self.unusual_count(what) }
    }

    /// A long one, or one that was written as a float, as `numpy.savetxt` does.
    #[cold]
    fn unusual_count(&mut self, what: &str) -> Result<usize, Fault> {
        const LARGEST_EXACT: f64 = (1u64 << 53) as f64;
        let word = self.word(what)?;
        match fast_float2::parse::<f64, _>(word) {
            Ok(value) if value.fract() == 0.0 && (0.0..LARGEST_EXACT).contains(&value) => Ok(value as usize),
            Ok(value) if value >= LARGEST_EXACT => Err(Fault::new(format!("the {what} {} is too large", quoted(word)))),
            _ => Err(Fault::new(format!("the {what} {} is not a whole number from 0 up", quoted(word)))),
        }
    }

    /// An index that the file counts from 1, counted from 0.
    #[inline(always)]
    pub fn index(&mut self, what: &str, len: usize) -> Result<usize, Fault> {
        match self.count(what)? {
            index if (1..=len).contains(&index) => Ok(index - 1),
            index => Err(Fault::new(format!("{what} {index} is outside 1 to {len}"))),
        }
    }

    #[inline(always)]
    pub fn number(&mut self, what: &str) -> Result<f64, Fault> {
        match fast_float2::parse_partial::<f64, _>(self.rest) {
            Ok((value, len)) if value.is_finite() && self.skip_field(len) => Ok(value),
            _ => self.unusual_number(what),
        }
    }

    /// One with Fortran's `D` before the exponent, or one that is not finite.
    #[cold]
    fn unusual_number(&mut self, what: &str) -> Result<f64, Fault> {
        let word = self.word(what)?;
        let text: Vec<u8> =
            word.iter().map(|&byte| if byte.eq_ignore_ascii_case(&b'd') { b'e' } else { byte }).collect();
        match fast_float2::parse::<f64, _>(text) {
            Ok(value) if value.is_finite() || !word.iter().any(u8::is_ascii_digit) => Ok(value),
            Ok(_) => Err(Fault::new(format!("the {what} {} is too large for f64", quoted(word)))),
            Err(_) => Err(Fault::new(format!("the {what} {} is not a number such as -1.5e3", quoted(word)))),
        }
    }

    /// Checks that nothing but a comment follows.
    #[inline(always)]
    pub fn end(self, what: &str) -> Result<(), Fault> {
        match self.rest.first() {
            None | Some(b'%') => Ok(()),
            Some(_) => Err(Fault::new(format!("{} follows a complete {what}", quoted(self.rest)))),
        }
    }
}

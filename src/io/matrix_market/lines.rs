//! The lines of a text file, whatever ends them.

use std::io::Read;
use std::ops::Range;

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::Fault;

/// The size of the buffer, and so the longest line.
const LONGEST_LINE: usize = 1 << 18;

pub struct Lines {
    source: Box<dyn Read + Send>,
    buffer: Box<[u8]>,
    unread: Range<usize>,
    /// Whether the last line ended in CR, so that an LF right after it ends no line of its own.
    after_return: bool,
    number: u64,
}

impl Lines {
    pub fn new(source: impl Read + Send + 'static) -> Self {
        let source = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source));
        Self { source, buffer: vec![0; LONGEST_LINE].into(), unread: 0..0, after_return: false, number: 0 }
    }

    /// The number of the last line that was read, counted from 1.
    #[inline]
    pub fn number(&self) -> u64 {
        self.number.max(1)
    }

    /// The next line that is not blank, without the space around it.
    pub fn next_text(&mut self) -> Result<Option<&[u8]>, Fault> {
        self.next_where(|line| !line.is_empty())
    }

    /// The next line that is neither blank nor a comment.
    #[inline(always)]
    pub fn next_content(&mut self) -> Result<Option<&[u8]>, Fault> {
        self.next_where(|line| line.first().is_some_and(|&first| first != b'%'))
    }

    #[inline(always)]
    fn next_where(&mut self, wanted: impl Fn(&[u8]) -> bool) -> Result<Option<&[u8]>, Fault> {
        while let Some(line) = self.next_line()? {
            if wanted(self.buffer[line.clone()].trim_ascii()) {
                return Ok(Some(self.buffer[line].trim_ascii()));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn next_line(&mut self) -> Result<Option<Range<usize>>, Fault> {
        loop {
            let start = self.unread.start;
            if let Some(len) = memchr::memchr2(b'\n', b'\r', &self.buffer[self.unread.clone()]) {
                self.unread.start += len + 1;
                let is_return = self.buffer[start + len] == b'\r';
                if std::mem::replace(&mut self.after_return, is_return) && len == 0 && !is_return {
                    continue;
                }
                self.number += 1;
                return Ok(Some(start..start + len));
            }
            if self.refill().map_err(|fault| fault.at_line(self.number + 1))? == 0 {
                let last = std::mem::take(&mut self.unread);
                self.number += u64::from(!last.is_empty());
                return Ok((!last.is_empty()).then_some(last));
            }
        }
    }

    /// Moves the unfinished line to the front, and reads more after it.
    #[cold]
    fn refill(&mut self) -> Result<usize, Fault> {
        if self.unread.len() == LONGEST_LINE {
            return Err(Fault::new(format!("the line is longer than {} KiB", LONGEST_LINE >> 10)));
        }
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        let count = self.source.read(&mut self.buffer[self.unread.end..])?;
        self.unread.end += count;
        Ok(count)
    }
}

//! What is wrong with a file.

use std::path::{Path, PathBuf};

/// A file that cannot be read or written. It prints as `name:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct FileError {
    /// The file, as the caller named it.
    pub path: PathBuf,
    /// The line, counted from 1, if the fault has one.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: String,
}

/// A [`FileError`] that does not know its file yet.
#[derive(Debug)]
pub(super) struct Fault {
    line: Option<u64>,
    cause: String,
}

impl Fault {
    #[cold]
    pub fn new(cause: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into() }
    }

    pub fn at_line(self, line: u64) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }

    pub fn in_file(self, path: &Path) -> FileError {
        FileError { path: path.to_owned(), line: self.line, cause: self.cause }
    }
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        Self::new(error.to_string())
    }
}

/// A piece of a file, made short and safe to print.
pub(super) fn quoted(text: &[u8]) -> String {
    const LONGEST: usize = 40;
    let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST)]);
    format!("`{}{}`", shown.escape_debug(), if text.len() > LONGEST { "..." } else { "" })
}

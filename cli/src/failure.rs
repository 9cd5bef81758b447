//! Why a run failed, and the exit status that says so.

use std::io::Write;
use std::process::ExitCode;

use serde_json::json;
use tileblas::Error;
use tileblas::io::FileError;

pub enum Failure {
    /// A bad call or a bad file.
    Usage(String),
    /// A problem that is too large for the machine, or output that cannot be written.
    Resources(String),
    Library(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Self::Usage(error.to_string())
    }
}

impl Failure {
    pub fn report(self, as_json: bool) -> ExitCode {
        let (status, message) = match &self {
            Self::Usage(message) => (2, message.clone()),
            Self::Resources(message) => (1, message.clone()),
            Self::Library(error @ Error::InvalidArgument { .. }) => (2, error.to_string()),
            Self::Library(error @ Error::IllConditioned { .. }) => (1, format!("{error}: use --method qr")),
            Self::Library(error) => (1, error.to_string()),
        };
        // With nowhere left to report to, the exit status has to do.
        _ = writeln!(std::io::stderr(), "error: {message}");
        if as_json {
            let mut object = json!({ "error": message });
            if let Self::Library(Error::NotPositiveDefinite { position, .. }) = self {
                object["position"] = position.into();
            }
            _ = writeln!(std::io::stdout(), "{object}");
        }
        ExitCode::from(status)
    }
}

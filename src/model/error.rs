use std::fmt;

use super::Fix;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why no verdict could be reached. It ends the process with exit code 2.
#[derive(Clone, Debug)]
pub struct Error {
    pub message: String,
    /// The cause, or the lines of a file that show it.
    pub detail: Option<String>,
    pub fix: Option<Box<Fix>>,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), detail: None, fix: None }
    }

    pub fn detail(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    pub fn fix(self, fix: Fix) -> Self {
        Self { fix: Some(Box::new(fix)), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.detail.iter().try_for_each(|detail| write!(f, "\n{detail}"))
    }
}

/// Names what was being done when a library call failed, and keeps its cause.
pub trait Context<T> {
    fn context<S: Into<String>>(self, failure: impl FnOnce() -> S) -> Result<T>;
}

impl<T, E: std::error::Error> Context<T> for Result<T, E> {
    fn context<S: Into<String>>(self, failure: impl FnOnce() -> S) -> Result<T> {
        self.map_err(|cause| Error::new(failure()).detail(cause.to_string()))
    }
}

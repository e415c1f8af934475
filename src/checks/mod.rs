//! The quality gate.

use crate::git::Repo;
use crate::model::{Change, Error, Finding, ObjectId, Result};
use crate::policy::{Event, Policy};

/// What the checks must see.
#[derive(Clone, Copy)]
pub enum Content {
    /// The index of the commit under way.
    Staged,
    Commit(ObjectId),
    /// The files as they are, for `hooks check`.
    WorkTree,
}

#[derive(Clone, Default)]
pub struct Options {
    /// Run only these, and what they need.
    pub names: Vec<String>,
    pub no_cache: bool,
    pub jobs: Option<usize>,
    pub fail_fast: bool,
    pub quiet: bool,
}

pub struct Request<'a> {
    pub content: Content,
    /// `None` runs the checks of every event.
    pub event: Option<Event>,
    /// What changed, for `paths` and `{files}`; `None` counts every file as changed.
    pub changed: Option<&'a [Change]>,
    pub options: &'a Options,
}

/// Runs the checks, and gives a finding for each that failed.
pub fn run(_repo: &Repo, policy: &Policy, _request: &Request<'_>) -> Result<Vec<Finding>> {
    if policy.checks.is_empty() {
        return Ok(Vec::new());
    }
    Err(Error::new("this build cannot run checks"))
}

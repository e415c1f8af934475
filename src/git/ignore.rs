//! Ignore rules.

use super::Repo;
use crate::model::{Context, RepoPath, Result};

impl Repo {
    /// Whether the rules match a path, tracked or not. This reads no index.
    pub fn is_ignored(&self, path: &RepoPath) -> Result<bool> {
        self.inner.is_path_ignored(path.as_path()).context(|| "cannot read the ignore rules")
    }
}

//! Remotes, branches, and what git is in the middle of.

use super::Repo;
use super::repo::id;
use crate::model::{Context, ObjectId, Result};

impl Repo {
    /// The names of the remotes, `origin` first.
    pub fn remotes(&self) -> Result<Vec<String>> {
        let listed = self.inner.remotes().context(|| "cannot list the remotes")?;
        let mut names: Vec<String> =
            listed.iter_bytes().map(|name| String::from_utf8_lossy(name).into_owned()).collect();
        names.sort_by_key(|name| name != "origin");
        Ok(names)
    }

    /// Each ref below a prefix such as `refs/heads/`, by the rest of its name.
    pub fn references(&self, prefix: &str) -> Result<Vec<(String, ObjectId)>> {
        let failure = || format!("cannot list {prefix}");
        let mut found = Vec::new();
        for reference in self.inner.references_glob(&format!("{prefix}*")).context(failure)? {
            let reference = reference.context(failure)?;
            let name =
                String::from_utf8_lossy(&reference.name_bytes()[prefix.len()..]).into_owned();
            found.extend(reference.target().map(|target| (name, id(target))));
        }
        Ok(found)
    }

    /// The commits being merged into `HEAD`. This is a file even under reftable.
    pub fn merge_heads(&self) -> Vec<ObjectId> {
        let heads = std::fs::read_to_string(self.git_dir().join("MERGE_HEAD")).unwrap_or_default();
        heads.lines().filter_map(ObjectId::from_hex).collect()
    }

    pub fn is_rebasing(&self) -> bool {
        ["rebase-merge", "rebase-apply"].iter().any(|folder| self.git_dir().join(folder).is_dir())
    }

    /// Whether a rebase is folding commits together. The list is removed before any other step.
    pub fn is_squashing(&self) -> bool {
        self.git_dir().join("rebase-merge/current-fixups").exists()
    }

    /// Whether a rebase has stopped before a commit that it could not make, rather than after
    /// one. Git keeps the message of such a commit until it is made.
    pub fn is_resolving(&self) -> bool {
        self.git_dir().join("MERGE_MSG").exists()
    }
}

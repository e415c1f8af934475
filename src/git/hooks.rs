//! Where git looks for hooks.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Repo;
use crate::model::Result;

impl Repo {
    /// The folder in which git looks for this worktree's hooks, found without starting git.
    pub fn hooks_dir(&self) -> PathBuf {
        match self.inner.config().and_then(|config| config.get_path("core.hooksPath")) {
            Ok(set) => self.inner.workdir().unwrap_or(self.git_dir()).join(set),
            Err(_) => self.common_dir().join("hooks"),
        }
    }

    /// Every value of `core.hooksPath`, in the order git reads them: the last one counts.
    pub fn hooks_paths(&self) -> Result<Vec<PathBuf>> {
        let ask = self.git(["config", "--null", "--type=path", "--get-all", "core.hooksPath"]);
        Ok(fields(&ask.output_if_ok()?.unwrap_or_default()).map(path).collect())
    }

    /// Sets a key in a settings file of its own.
    pub fn set_in(&self, file: &Path, key: &str, value: &Path) -> Result<()> {
        let words = [file.as_os_str(), key.as_ref(), value.as_os_str()];
        self.git(["config", "--file"]).args(words).output().map(drop)
    }

    /// Has the repository's settings include a file, named from the git folder.
    pub fn include(&self, file: &str) -> Result<()> {
        let set = self.git(["config", "--local", "--replace-all", "--fixed-value"]);
        set.args(["include.path", file, file]).output().map(drop)
    }

    /// Undoes [`Self::include`], if it was done.
    pub fn exclude(&self, file: &str) -> Result<()> {
        let unset = self.git(["config", "--local", "--unset-all", "--fixed-value"]);
        unset.args(["include.path", file]).output_if_ok().map(drop)
    }
}

fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

//! A formatter's changes, into the commit under way. This is the only code that writes the
//! user's index or work tree.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use git2::MergeFileInput;

use super::{Files, terminated};
use crate::git::Repo;
use crate::model::{Change, Context, ObjectId, RepoPath, Result};

impl Repo {
    /// `commit -a` and `commit PATH` drop their index if they stop, and then the work tree has
    /// the only copy of the changes.
    pub fn index_is_temporary(&self) -> bool {
        self.index_file().extension() == Some(OsStr::new("lock"))
    }

    /// Stages files that were fixed in the work tree, and that had no unstaged lines.
    pub fn stage_fixed(&self, paths: &[RepoPath]) -> Result<()> {
        self.update_indexes(&["update-index", "-z", "--stdin"], &terminated(paths))
    }

    /// Stages fixes that were made in another checkout, at `source`, and brings them to the work
    /// tree. Gives the files left alone there, because the fix meets their unstaged lines.
    pub fn adopt_fixes(&self, fixes: &[Change], source: &Path) -> Result<Vec<RepoPath>> {
        let mut listing = Vec::new();
        let mut unfixed = Files::new();
        for Change { path, old, new } in fixes {
            let (Some(old), Some(new)) = (old, new) else { continue };
            listing.extend(format!("{:o} {}\t", new.mode.bits(), new.id).bytes());
            listing.extend(terminated([path]));
            unfixed.insert(path.clone(), *old);
        }
        self.update_indexes(&["update-index", "-z", "--index-info"], &listing)?;

        let (mut left, mut written) = (Vec::new(), Vec::new());
        for (path, old) in &unfixed {
            let adopted = self.adopt(path, old.id, &source.join(path.as_path()))?;
            if adopted { &mut written } else { &mut left }.push(path.clone());
        }
        if !written.is_empty() {
            // Until the index has their new times, git's plumbing takes these files as modified.
            let refresh = ["add", "--refresh", "--pathspec-from-file=-", "--pathspec-file-nul"];
            let _ = self.update_indexes(&refresh, &terminated(&written));
        }
        Ok(left)
    }

    fn adopt(&self, path: &RepoPath, unfixed: ObjectId, source: &Path) -> Result<bool> {
        let place = self.root()?.join(path.as_path());
        let is_file = fs::symlink_metadata(&place).is_ok_and(|found| found.is_file());
        let Some(mine) = is_file.then(|| fs::read(&place).ok()).flatten() else { return Ok(false) };
        let fixed = fs::read(source).context(|| format!("cannot read {}", source.display()))?;
        let merged = if self.hash(git2::ObjectType::Blob, &mine) == unfixed {
            Some(fixed)
        } else {
            let named = [b"--path=", path.as_bytes()].concat();
            let show = self.git_at_root(["cat-file", "--filters"])?;
            let base = show.args([OsStr::from_bytes(&named)]).args([unfixed.to_string()]);
            merge(&base.output()?, &mine, fixed)
        };
        let Some(merged) = merged else { return Ok(false) };
        // The commit has the fix already, so a file that cannot be replaced can stay as it is.
        Ok(self.replace(&place, &mine, &merged).unwrap_or(false))
    }

    /// One rename, so that a kill leaves the old bytes or the new. The draft is kept out of the
    /// work tree, unless the git folder is on another disk.
    fn replace(&self, place: &Path, expected: &[u8], content: &[u8]) -> io::Result<bool> {
        let through = |folder: &Path| {
            let draft = tempfile::Builder::new().prefix(".rolegate").tempfile_in(folder)?;
            fs::write(&draft, content)?;
            fs::set_permissions(&draft, fs::metadata(place)?.permissions())?;
            // An editor may have saved in the meantime.
            if fs::read(place)? != expected {
                return Ok(false);
            }
            draft.persist(place).map(|_| true).map_err(|failure| failure.error)
        };
        through(self.git_dir()).or_else(|_| through(place.parent().unwrap_or(place)))
    }

    fn update_indexes(&self, args: &[&str], input: &[u8]) -> Result<()> {
        for index in self.indexes().into_iter().filter(|_| !input.is_empty()) {
            let mut git = self.git_at_root(args)?.env("GIT_INDEX_FILE", index).input(input);
            // A kill of the commit's process group must not leave git's lock on the index.
            git.command().process_group(0);
            git.output()?;
        }
        Ok(())
    }

    /// `commit PATH` commits from one index, and holds the next real one under its lock's name.
    /// Left unfixed, that one would show the fix's reverse as staged.
    fn indexes(&self) -> Vec<PathBuf> {
        let index = self.index_file();
        let name = index.file_name().unwrap_or_default();
        let next = self.git_dir().join("index.lock");
        let is_partial = name.as_bytes().starts_with(b"next-index-") && next.exists();
        [index].into_iter().chain(is_partial.then_some(next)).collect()
    }
}

/// `None` at any conflict: taking one side of it could repeat a line that the formatter moved.
fn merge(base: &[u8], mine: &[u8], fixed: Vec<u8>) -> Option<Vec<u8>> {
    if base == mine {
        return Some(fixed);
    }
    let [base, mine, fixed] = [base, mine, &fixed].map(|content| {
        let mut input = MergeFileInput::new();
        input.content(content);
        input
    });
    let merged = git2::merge_file(&base, &mine, &fixed, None).ok()?;
    merged.is_automergeable().then(|| merged.content().to_vec())
}

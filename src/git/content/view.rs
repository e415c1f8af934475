use std::cell::OnceCell;
use std::fs;
use std::path::Path;
use std::time::SystemTime;

use super::listing::{Survey, TREE, UNTRACKED, tree_files};
use super::{Content, Drift, Files, records};
use crate::git::Repo;
use crate::judge::Objects;
use crate::model::{Context, Entry, Error, Mode, ObjectId, RepoPath, Result};

/// Some content, and the work tree beside it, at one moment. Git is asked each thing once, and
/// only when it is needed.
pub struct View<'a> {
    repo: &'a Repo,
    content: Content,
    since: SystemTime,
    survey: OnceCell<Survey>,
    files: OnceCell<Files>,
    id: OnceCell<ObjectId>,
    differences: OnceCell<Vec<RepoPath>>,
}

fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = make()?;
    Ok(cell.get_or_init(|| value))
}

impl<'a> View<'a> {
    pub fn new(repo: &'a Repo, content: Content) -> Self {
        let (survey, files, id, differences) = Default::default();
        Self { repo, content, since: SystemTime::now(), survey, files, id, differences }
    }

    pub fn content(&self) -> Content {
        self.content
    }

    fn survey(&self) -> Result<&Survey> {
        once(&self.survey, || self.repo.survey())
    }

    /// Every file of the content.
    pub fn files(&self) -> Result<&Files> {
        match self.content {
            Content::Staged => Ok(&self.survey()?.staged),
            Content::Commit(commit) => once(&self.files, || {
                tree_files(&self.repo.git(TREE).args([commit.to_string()]).output()?)
            }),
            Content::WorkTree => once(&self.files, || {
                let Survey { staged, unstaged } = self.survey()?;
                let mut files = staged.clone();
                files.retain(|path, _| !unstaged.contains(path));
                files.extend(self.repo.files_on_disk(&Vec::from_iter(unstaged.iter().cloned()))?);
                Ok(files)
            }),
        }
    }

    /// One name for all of [`Self::files`].
    pub fn id(&self) -> Result<ObjectId> {
        match self.content {
            Content::Commit(commit) => self.repo.tree_of(commit),
            _ => once(&self.id, || Ok(self.repo.tree_id(self.files()?))).copied(),
        }
    }

    /// One of [`Self::files`], without listing those of a commit.
    pub fn file(&self, path: &RepoPath) -> Result<Option<Entry>> {
        match self.content {
            Content::Commit(_) if path.segments().any(<[u8]>::is_empty) => Ok(None),
            Content::Commit(_) => {
                Ok(self.repo.at(Some(self.id()?), path)?.filter(|it| it.mode != Mode::Folder))
            }
            _ => Ok(self.files()?.get(path).copied()),
        }
    }

    /// The paths that the work tree may have otherwise than the content. Ignored files are not
    /// among them.
    pub fn differences(&self) -> Result<&[RepoPath]> {
        let list = || {
            let Survey { staged, unstaged } = self.survey()?;
            let mut paths: Vec<RepoPath> = unstaged.iter().cloned().collect();
            match self.content {
                Content::WorkTree => paths.clear(),
                Content::Commit(_) if self.files()? != staged => {
                    for (one, other) in [(self.files()?, staged), (staged, self.files()?)] {
                        let odd = one.iter().filter(|(path, it)| other.get(path) != Some(it));
                        paths.extend(odd.map(|(path, _)| path.clone()));
                    }
                }
                _ => {}
            }
            Ok(paths)
        };
        once(&self.differences, list).map(Vec::as_slice)
    }

    /// What has become of these files, which the work tree had when this view was made.
    pub fn drift_of(&self, files: &Files) -> Result<Drift> {
        self.repo.drift(files.iter(), self.since)
    }

    /// The same for all paths that pass a test, new ones included.
    pub fn drift_where(&self, covers: impl Fn(&RepoPath) -> bool) -> Result<Drift> {
        let files = self.files()?;
        let covered = files.iter().filter(|(path, _)| covers(path));
        let (untracked, drift) = self
            .repo
            .git_at_root(UNTRACKED)?
            .output_beside(|| self.repo.drift(covered, self.since))?;
        if drift != Drift::Steady {
            return Ok(drift);
        }
        let is_new = |path: RepoPath| covers(&path) && !files.contains_key(&path);
        let has_new = records(&untracked).map(RepoPath::new).any(is_new);
        let edited_submodule = || -> Result<bool> {
            let is_submodule = |entry: &Entry| entry.mode == Mode::Submodule;
            let mut submodules = files.iter().filter(|(at, it)| is_submodule(it) && covers(at));
            if submodules.clone().next().is_none() {
                return Ok(false);
            }
            let now = self.repo.survey()?;
            Ok(submodules.any(|(path, _)| now.unstaged.contains(path)))
        };
        Ok(if has_new || edited_submodule()? { Drift::Touched } else { Drift::Steady })
    }

    /// The content's tree, and the commit that `HEAD` should name beside it. Git updates the
    /// index from which it writes a tree, so it is given a copy, at `spare`.
    pub(super) fn tree_and_head(&self, spare: &Path) -> Result<(ObjectId, Option<ObjectId>)> {
        if let Content::Commit(commit) = self.content {
            return Ok((self.repo.tree_of(commit)?, Some(commit)));
        }
        let index = self.repo.root()?.join(self.repo.index_file());
        if !index.exists() {
            return Ok((self.repo.empty_tree(), self.repo.head()?));
        }
        fs::copy(&index, spare).context(|| format!("cannot copy {}", index.display()))?;
        let write = self.repo.git_at_root(super::checkout::QUIET)?.args(["write-tree"]);
        let tree = ObjectId::from_hex(write.env("GIT_INDEX_FILE", spare).output()?.trim_ascii());
        Ok((tree.ok_or_else(|| Error::new("git wrote no tree"))?, self.repo.head()?))
    }

    pub(super) fn repo(&self) -> &Repo {
        self.repo
    }
}

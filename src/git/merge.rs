//! The automatic merge of two commits, the same in every clone.

use super::Repo;
use super::diff::read_field;
use super::history::too_shallow;
use crate::judge::{Commit, Objects};
use crate::model::{Change, Context, Error, ObjectId, RepoPath, Result};

pub struct AutomaticMerge {
    /// Conflicted files are in it with their markers.
    pub tree: ObjectId,
    conflicts: Vec<RepoPath>,
}

/// Every setting that changes a merge's result, at git's default.
const NEUTRAL: [&str; 8] = [
    "merge.renames=true",
    "merge.renameLimit=7000",
    "merge.directoryRenames=conflict",
    "merge.renormalize=false",
    "merge.conflictStyle=merge",
    "merge.default=text",
    "core.attributesFile=/dev/null",
    "core.fsmonitor=false",
];

/// Git keeps memory from one merge to the next.
const BATCH: usize = 250;

/// Where a clone or a forge keeps the head of a request.
const SOURCES: [&str; 4] =
    ["refs/heads", "refs/remotes", "refs/pull/*/head", "refs/merge-requests/*/head"];
const MOST_SOURCES: usize = 500;

impl Repo {
    /// Attributes such as `merge=union` apply in a work tree and not in a bare clone, and a
    /// driver is somebody's local program. So git is given an empty work tree, which has neither.
    pub fn automatic_merges(&self, pairs: &[&[ObjectId]]) -> Result<Vec<AutomaticMerge>> {
        let mut merges = Vec::new();
        if pairs.is_empty() {
            return Ok(merges);
        }
        let empty = tempfile::tempdir().context(|| "cannot make a temporary folder")?;
        for batch in pairs.chunks(BATCH) {
            let input: String =
                batch.iter().map(|pair| format!("{} {}\n", pair[0], pair[1])).collect();
            let mut git = self
                .walker(&NEUTRAL.map(|setting| ["-c", setting]).concat())
                .args(["merge-tree", "--stdin", "-z", "--name-only", "--no-messages"])
                // In a shallow clone, histories only seem unrelated.
                .args((!self.is_shallow()).then_some("--allow-unrelated-histories"))
                .env("GIT_DIR", self.git_dir())
                .env("GIT_WORK_TREE", empty.path())
                .env("GIT_INDEX_FILE", empty.path().join("index"))
                .env("GIT_ATTR_NOSYSTEM", "1")
                .env("GIT_ATTR_SOURCE", self.empty_tree().to_string())
                .dir(empty.path());
            git.command().env_remove("GIT_PREFIX");
            let output = git
                .input(input)
                .output()
                .map_err(|error| if self.is_shallow() { too_shallow(self) } else { error })?;
            let mut output = output.as_slice();
            for _ in batch {
                merges.push(read_merge(&mut output)?);
            }
        }
        Ok(merges)
    }

    /// The branch or request whose clean merge into `base` has exactly the content of `squash`.
    pub fn squashed_from(&self, base: ObjectId, squash: ObjectId) -> Result<Option<ObjectId>> {
        let list = self
            .git(["for-each-ref", "--format=%(objectname)", "--sort=-committerdate"])
            .args([format!("--no-merged={base}"), format!("--no-contains={squash}")])
            .args([format!("--count={MOST_SOURCES}")])
            .args(SOURCES);
        let listing = list.output()?;
        let heads = listing.split(|&byte| byte == b'\n').filter_map(ObjectId::from_hex);
        let pairs: Vec<[ObjectId; 2]> = heads.map(|head| [base, head]).collect();
        let tree = self.tree_of(squash)?;
        // It is nearly always among the newest few.
        for pairs in pairs.chunks(10) {
            let slices: Vec<&[ObjectId]> = pairs.iter().map(|pair| &pair[..]).collect();
            let fits = |merge: &AutomaticMerge| merge.tree == tree && merge.conflicts.is_empty();
            if let Some(at) = self.automatic_merges(&slices)?.iter().position(fits) {
                return Ok(Some(pairs[at][1]));
            }
        }
        Ok(None)
    }
}

/// Reads `status NUL tree NUL (path NUL)* NUL`.
fn read_merge(output: &mut &[u8]) -> Result<AutomaticMerge> {
    let mut field = Vec::new();
    read_field(output, &mut field)?;
    read_field(output, &mut field)?;
    let tree =
        ObjectId::from_hex(&field).ok_or_else(|| Error::new("git merge-tree gave no tree"))?;
    let mut conflicts = Vec::new();
    loop {
        read_field(output, &mut field)?;
        if field.is_empty() {
            conflicts.sort();
            conflicts.dedup();
            return Ok(AutomaticMerge { tree, conflicts });
        }
        conflicts.push(RepoPath::new(field.clone()));
    }
}

impl AutomaticMerge {
    pub(super) fn complete(self, repo: &Repo, id: ObjectId, commit: &mut Commit) -> Result<()> {
        let changes = match repo.tree_of(id)? {
            tree if tree == self.tree => Vec::new(),
            tree => repo.changes_between(Some(self.tree), tree)?,
        };
        self.fill(repo, commit, changes)
    }

    /// Completes a merge commit, given how its tree differs from this one. A conflict that was
    /// left as git wrote it is still somebody's decision.
    pub fn fill(self, repo: &Repo, commit: &mut Commit, changes: Vec<Change>) -> Result<()> {
        commit.before = Some(self.tree);
        commit.changes = changes;
        let mut untouched = Vec::new();
        for path in self.conflicts.iter().filter(|path| commit.change_at(path).is_none()) {
            let entry = repo.at(commit.before, path)?;
            untouched.push(Change { path: path.clone(), old: entry, new: entry });
        }
        commit.changes.append(&mut untouched);
        commit.changes.sort_by(|a, b| a.path.cmp(&b.path));
        commit.conflicts = self.conflicts;
        Ok(())
    }
}

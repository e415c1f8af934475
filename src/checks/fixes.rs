//! What becomes of a formatter's changes.
//!
//! Only `hooks check` lets one loose in the work tree. For a commit it runs in the scratch checkout,
//! where it can fail, be killed or stray from its files without harm. Only files that the commit
//! already changes are taken from there: others may belong to another role.

use std::collections::HashMap;

use super::Content;
use super::gate::Gate;
use super::job::Job;
use crate::git::content::Files;
use crate::judge::Objects;
use crate::model::text::count;
use crate::model::{Change, Entry, Finding, RepoPath, Result};

/// For a formatter that passed and changed something. A finished commit cannot take the changes,
/// so there they are a finding.
pub fn settle(gate: &mut Gate<'_>, job: &Job<'_>, edited: &[RepoPath]) -> Result<Option<Finding>> {
    let Some(scratch) = &gate.scratch else {
        gate.progress.say(format_args!("check {}: fixed files in the work tree", job.name));
        gate.passed.clear();
        return Ok(None);
    };
    let mut edits = scratch.checkout.record_edits(edited)?;
    if gate.request.content != Content::Staged {
        edits.retain(|edit| !job.check.run.takes_files || job.files.contains_key(&edit.path));
        if edits.is_empty() {
            return Ok(None);
        }
        return Ok(Some(gate.unfixed_finding(job, edits, &scratch.checkout.patch()?)));
    }
    let fixable = fixable(gate.changes().unwrap_or_default(), job);
    edits.retain(|it| fixable.contains_key(&it.path) && it.new.is_some_and(is_file));
    if edits.is_empty() {
        return Ok(None);
    }
    // A plain `git commit` does not lock the index while its hook runs.
    let before = staged(gate)?;
    let overtaken = edits.iter().filter(|edit| before.get(&edit.path) != Some(&edit.old));
    let overtaken: Vec<_> = overtaken.map(|edit| edit.path.clone()).collect();
    if !overtaken.is_empty() {
        return Ok(Some(gate.overtaken_finding(job, overtaken)));
    }
    for path in gate.repo.adopt_fixes(&edits, scratch.root())? {
        gate.progress.say(format_args!(
            "check {}: the fix meets your unstaged lines in {path}, so only the commit has it",
            job.name
        ));
    }
    let files = count(edits.len(), "file");
    gate.progress.say(format_args!("check {}: fixed and staged {files}", job.name));
    gate.passed.clear();

    let after = staged(gate)?;
    // A file that is no longer listed is as `HEAD` has it.
    let renewed = |it: &Change| Some(Change { new: *after.get(&it.path)?, ..it.clone() });
    gate.changed = gate.changes().map(|changes| changes.iter().filter_map(renewed).collect());
    // Git decides before this hook whether there is anything to commit.
    gate.is_emptied = after.is_empty() && gate.repo.merge_heads().is_empty();
    Ok(gate.is_emptied.then(|| gate.emptied_finding(job, edits)))
}

fn staged(gate: &Gate<'_>) -> Result<HashMap<RepoPath, Option<Entry>>> {
    let head = gate.repo.head()?.map(|head| gate.repo.tree_of(head)).transpose()?;
    Ok(gate.repo.staged(head)?.into_iter().map(|change| (change.path, change.new)).collect())
}

fn is_file(entry: Entry) -> bool {
    entry.mode.is_file()
}

fn fixable(changes: &[Change], job: &Job<'_>) -> Files {
    if job.check.run.takes_files {
        return job.files.clone();
    }
    let covered = changes.iter().filter(|change| job.covers(&change.path));
    covered.filter_map(|it| Some((it.path.clone(), it.new.filter(|new| is_file(*new))?))).collect()
}

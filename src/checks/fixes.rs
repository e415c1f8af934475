//! What becomes of a formatter's changes.
//!
//! Only files that the commit already changes are staged: others may belong to another role.

use std::collections::HashMap;

use super::Content;
use super::gate::{Gate, Place};
use super::job::Job;
use crate::git::content::Files;
use crate::judge::Objects;
use crate::model::text::count;
use crate::model::{Change, Entry, Finding, RepoPath, Result};

/// For a formatter that passed and changed something. A finished commit cannot take the changes,
/// so there they are a finding.
pub fn settle(gate: &mut Gate<'_>, job: &Job<'_>, place: Place) -> Result<Option<Finding>> {
    let fixed = match (gate.request.content, gate.scratch_at(place)) {
        (Content::Commit(_), Some(scratch)) => {
            let mut edits = scratch.checkout.record_edits()?;
            edits.retain(|edit| !job.check.run.takes_files || job.files.contains_key(&edit.path));
            if edits.is_empty() {
                return Ok(None);
            }
            return Ok(Some(gate.unfixed_finding(job, edits, &scratch.checkout.patch()?)));
        }
        (Content::Staged, _) => stage(gate, job, place)?,
        _ => {
            gate.progress.say(format_args!("check {}: fixed files in the work tree", job.name));
            gate.passed.clear();
            return Ok(None);
        }
    };
    if !fixed.is_empty() {
        let files = count(fixed.len(), "file");
        gate.progress.say(format_args!("check {}: fixed and staged {files}", job.name));
        gate.passed.clear();
        let head = gate.repo.head()?.map(|head| gate.repo.tree_of(head)).transpose()?;
        let staged = gate.repo.staged(head)?.into_iter();
        let staged: HashMap<_, _> = staged.map(|change| (change.path, change.new)).collect();
        // A file that is no longer listed is as `HEAD` has it.
        let renewed = |it: &Change| Some(Change { new: *staged.get(&it.path)?, ..it.clone() });
        gate.changed = gate.changes().map(|changes| changes.iter().filter_map(renewed).collect());
    }
    Ok(None)
}

fn stage(gate: &mut Gate<'_>, job: &Job<'_>, place: Place) -> Result<Vec<RepoPath>> {
    let fixable = fixable(gate.changes().unwrap_or_default(), job);
    let Some(scratch) = gate.scratch_at(place) else {
        let root = gate.repo.root()?;
        let mut fixed = gate.repo.unlike_on_disk(&fixable)?;
        fixed.retain(|path| {
            root.join(path.as_path()).symlink_metadata().is_ok_and(|it| it.is_file())
        });
        gate.repo.stage_fixed(&fixed)?;
        return Ok(fixed);
    };
    let mut edits = scratch.checkout.record_edits()?;
    edits.retain(|it| fixable.contains_key(&it.path) && it.new.is_some_and(is_file));
    for path in gate.repo.adopt_fixes(&edits, scratch.root())? {
        gate.progress.say(format_args!(
            "check {}: the fix meets your unstaged lines in {path}, so only the commit has it",
            job.name
        ));
    }
    Ok(edits.into_iter().map(|edit| edit.path).collect())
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

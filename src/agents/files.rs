//! Works out the files that edits would leave, and puts them to the judge.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use indexmap::IndexMap;

use super::edit::{Content, Edit, How};
use super::trees::Tree;
use super::{place, protect};
use crate::judge::Objects;
use crate::model::{Context, Entry, Finding, Mode, RepoPath, Result};
use crate::policy::{self, Artifact, Pattern, Policy};
use crate::stages;

/// A larger file is judged by its path alone.
const LARGEST: u64 = 16 << 20;
/// The commit judges the rest of a deleted folder.
const MOST_DELETED: usize = 2000;

/// A role under its own name, none, or why the one claimed cannot be taken.
pub type Acting = Result<Option<String>, Box<Finding>>;

/// The file system as the edits so far would leave it.
#[derive(Default)]
pub struct Disk(HashMap<PathBuf, Content>);

/// Each changed file's content, before and after.
pub type Outcomes = IndexMap<PathBuf, (Content, Content)>;

impl Disk {
    fn read(&self, real: &Path, wanted: bool) -> Result<Content> {
        if let Some(content) = self.0.get(real) {
            return Ok(content.clone());
        }
        Ok(match real.symlink_metadata() {
            Err(_) => Content::Absent,
            Ok(file) if !wanted || !file.is_file() || file.len() > LARGEST => Content::Unknown,
            Ok(_) => Content::Known(
                std::fs::read(real).context(|| format!("cannot read {}", real.display()))?,
            ),
        })
    }

    /// Applies an edit whose path is resolved. Ignored files are left out, unless they hold
    /// an agent's settings.
    pub fn apply(&mut self, tree: &Tree, edit: &Edit, outcomes: &mut Outcomes) -> Result<()> {
        for real in touched(tree, edit)? {
            let path = tree.path_of(&real);
            let is_settings = protect::is_settings(tree, &real);
            if !is_settings && is_ignored(tree, &path)? {
                continue;
            }
            let wanted = edit.how != How::Delete || is_settings || is_artifact(tree, &path);
            let before = self.read(&real, wanted)?;
            let after = match &edit.how {
                // What is not there yet may be made by an earlier command.
                How::CopyOf(source) => match self.read(&place::resolve(source), true) {
                    Ok(known @ Content::Known(_)) => known,
                    _ => Content::Unknown,
                },
                how => how.apply(&before),
            };
            let stays = matches!(&edit.how, How::Append(text) if text.is_empty())
                && before != Content::Absent;
            if !stays && edit.how != How::Permissions {
                self.0.insert(real.clone(), after.clone());
                outcomes.entry(real).or_insert((before, Content::Absent)).1 = after;
            }
        }
        Ok(())
    }
}

/// The file itself or, for a deleted folder, what it holds that matters.
fn touched(tree: &Tree, edit: &Edit) -> Result<Vec<PathBuf>> {
    if !edit.path.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        return Ok(vec![edit.path.clone()]);
    }
    if edit.how != How::Delete {
        return Ok(Vec::new());
    }
    let (repo, path) = (&tree.work.repo, tree.path_of(&edit.path));
    let settings = protect::settings_files().map(|file| tree.root.join(file));
    let mut files: Vec<_> = settings.filter(|file| file.starts_with(&edit.path)).collect();
    let mut pending: Vec<_> =
        committed(tree, &path)?.map(|entry| (path, entry)).into_iter().collect();
    while let Some((path, entry)) = pending.pop().filter(|_| files.len() < MOST_DELETED) {
        if entry.mode == Mode::Folder {
            repo.each_entry(entry.id, &mut |name, entry| pending.push((path.join(name), entry)))?;
        } else {
            files.push(tree.root.join(path.as_path()));
        }
    }
    Ok(files)
}

fn committed(tree: &Tree, path: &RepoPath) -> Result<Option<Entry>> {
    tree.work.repo.at(tree.work.tree()?, path)
}

fn is_ignored(tree: &Tree, path: &RepoPath) -> Result<bool> {
    let in_git_folder = path.segments().next() == Some(b".git");
    Ok(in_git_folder || tree.work.repo.is_ignored(path)? && committed(tree, path)?.is_none())
}

fn is_artifact(tree: &Tree, path: &RepoPath) -> bool {
    tree.work.policy.kinds_of(path).next().is_some()
}

/// An edit is lawful if it is so in itself, or if the file ends up as this role could commit it.
/// The first lets it share a file with another role's uncommitted work; the second, finish its own.
pub fn judge(
    tree: &Tree,
    role: &Acting,
    outcomes: Outcomes,
    by_shell: bool,
) -> Result<Vec<Finding>> {
    let (work, mut findings, mut files) = (&tree.work, Vec::new(), Vec::new());
    let name = role.as_ref().ok().and_then(Option::as_deref);
    for (real, (before, after)) in outcomes {
        let path = tree.path_of(&real);
        if protect::is_settings(tree, &real) {
            if protect::weakens_guard(&before, &after) {
                findings.push(protect::registration_refusal(path));
                continue;
            } else if is_ignored(tree, &path)? {
                continue;
            }
        }
        let undecidable = after == Content::Unknown && has_some_say(&work.policy, name, &path);
        if !(undecidable
            || by_shell && is_scratch(tree, &path, &after)?
            || is_conflicted(tree, &before))
        {
            files.push((path, before, after));
        }
    }
    let own = files.iter().map(|(path, before, after)| change(path, before, after));
    if files.is_empty() || work.judge_edit(role.clone(), own.collect())?.is_empty() {
        return Ok(findings);
    }
    let (mut own, mut whole) = (Vec::new(), Vec::new());
    for (path, before, after) in &files {
        let head = match committed(tree, path)? {
            Some(entry) => work.judge().content(entry)?.map_or(Content::Unknown, Content::Known),
            None => Content::Absent,
        };
        if !only_undoes(&head, before, after) {
            own.push(change(path, before, after));
            whole.push(change(path, &head, after));
        }
    }
    if !work.judge_edit(role.clone(), whole)?.is_empty() {
        findings.extend(work.judge_edit(role.clone(), own)?);
    }
    Ok(findings)
}

/// Unknown content stands as some change that means nothing in any format.
fn change(path: &RepoPath, before: &Content, after: &Content) -> stages::Edit {
    let old = (*before != Content::Absent).then(|| before.bytes().unwrap_or(b"#\n").to_vec());
    let new = match after {
        Content::Absent => None,
        Content::Known(bytes) => Some(bytes.clone()),
        Content::Unknown => Some([old.as_deref().unwrap_or_default(), b"\n# changed\n"].concat()),
    };
    stages::Edit { path: path.clone(), old, new }
}

/// Whether a role may change some part of an artifact, so that only the content can tell.
fn has_some_say(policy: &Policy, role: Option<&str>, path: &RepoPath) -> bool {
    let has_say = |kind: &Artifact| {
        let sections = kind.sections.values().map(|section| &section.by);
        let steps = kind.transitions.iter().map(|transition| &transition.by);
        let mut lists = sections.chain(steps).chain([&kind.checkboxes]);
        policy.approves(role, kind)
            || role.is_some_and(|role| {
                policy.ownership(path).admits(role) || lists.any(|roles| roles.admits(role))
            })
    };
    policy.kinds_of(path).any(|(_, kind, _)| has_say(kind))
}

/// A new file in nobody's domain, such as `> out.txt`. Where a domain takes in every path, only a
/// program's output counts, since text that the agent spells out there is that domain's work.
fn is_scratch(tree: &Tree, path: &RepoPath, after: &Content) -> Result<bool> {
    let pattern = tree.work.policy.ownership(path).pattern;
    let takes_all = |pattern: &Pattern| matches!(pattern.source.as_str(), "*" | "**" | "/**");
    let unclaimed = pattern.is_none_or(|pattern| takes_all(pattern) && *after == Content::Unknown)
        && !is_artifact(tree, path)
        && *path != policy::FILE.into();
    Ok(unclaimed && committed(tree, path)?.is_none())
}

/// Who may resolve a conflict depends on how it is resolved, which the commit judges.
fn is_conflicted(tree: &Tree, before: &Content) -> bool {
    let repo = &tree.work.repo;
    before.bytes().is_some_and(|bytes| bytes.contains_str("\n>>>>>>> "))
        && (repo.is_rebasing() || !repo.merge_heads().is_empty())
}

/// Whether every line added or removed brings the file closer to what is committed.
fn only_undoes(head: &Content, before: &Content, after: &Content) -> bool {
    let (Some(head), Some(after)) = (head.bytes(), after.bytes()) else {
        return *head == Content::Absent && *after == Content::Absent;
    };
    let mut counts: HashMap<&[u8], [usize; 3]> = HashMap::new();
    for (side, bytes) in [head, before.bytes().unwrap_or_default(), after].into_iter().enumerate() {
        bytes.lines().for_each(|line| counts.entry(line).or_default()[side] += 1);
    }
    let between = |&[head, before, after]: &[usize; 3]| {
        (head.min(before)..=head.max(before)).contains(&after)
    };
    head.lines().eq(after.lines())
        || counts.values().all(between) && counts.values().any(|[_, before, after]| before != after)
}

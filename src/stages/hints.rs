//! What the work tree adds to a refusal. It changes the words, never the verdict.

use std::collections::HashMap;

use super::Work;
use crate::env;
use crate::git::Uncommitted::{self, Changed, Ignored, Untracked};
use crate::judge::{remedy, role, subject_line};
use crate::model::shell::quote;
use crate::model::text::either;
use crate::model::{Awaited, Finding, Fix, RepoPath, Result, Rule};
use crate::policy::Artifact;

/// Tells an artifact that is missing from one that is merely uncommitted or ignored.
pub(super) fn explain(work: &Work, mut findings: Vec<Finding>) -> Result<Vec<Finding>> {
    let mut listed = HashMap::new();
    for finding in &mut findings {
        let Some(subject) = finding.awaits.clone() else { continue };
        if !listed.contains_key(&subject.kind) {
            listed.insert(subject.kind.clone(), uncommitted_of(work, &subject.kind)?);
        }
        if let Some((path, how)) = serving(work, &subject, &listed[&subject.kind]) {
            finding.message += &format!("; {}", describe(path, *how));
            // A finished commit has to be opened up first, which its own fix does.
            if !finding.fix.commands.iter().any(|command| remedy::rewrites(command)) {
                finding.fix = commit_first(work, &subject, path, *how)?;
            }
        }
    }
    if !findings.is_empty() {
        follow_variable(work, &mut findings)?;
    }
    findings.sort_by_key(|finding| match (finding.rule, finding.commit) {
        // No commit can be amended for another reason while its message is refused.
        (Rule::Message, Some(_)) => 0,
        // This fix makes the commit, so it comes after every other.
        (Rule::Message, None) => 2,
        _ => 1,
    });
    Ok(findings)
}

/// `hooks role` has no effect on a role that comes from a variable.
fn follow_variable(work: &Work, findings: &mut [Finding]) -> Result<()> {
    let Some(declared) = work.actor(env::inside_agent())?.declared else { return Ok(()) };
    let roles = work.policy.roles.keys();
    let changes: HashMap<_, _> = roles.map(|r| (role::take(r), declared.change_to(r))).collect();
    for command in findings.iter_mut().flat_map(|finding| &mut finding.fix.commands) {
        if let Some(change) = changes.get(command) {
            command.clone_from(change);
        }
    }
    Ok(())
}

pub(super) fn folders<'k>(kinds: impl IntoIterator<Item = &'k Artifact>) -> Vec<RepoPath> {
    kinds
        .into_iter()
        .flat_map(|kind| kind.path.iter())
        .map(|pattern| RepoPath::new(pattern.base()))
        .collect()
}

pub(super) fn uncommitted_of(work: &Work, kind: &str) -> Result<Vec<(RepoPath, Uncommitted)>> {
    match work.policy.artifacts.get(kind) {
        Some(kind) if !work.repo.is_bare() => work.repo.uncommitted(&folders([kind]), true),
        _ => Ok(Vec::new()),
    }
}

pub(super) fn serving<'l>(
    work: &Work,
    subject: &Awaited,
    listed: &'l [(RepoPath, Uncommitted)],
) -> Option<&'l (RepoPath, Uncommitted)> {
    let kind = work.policy.artifacts.get(subject.kind.as_str())?;
    let serves = |task: Option<&str>| task.is_none() || task == subject.task.as_deref();
    listed.iter().find(|(path, _)| work.policy.tasks.of_artifact(kind, path).is_some_and(serves))
}

pub(super) fn describe(path: &RepoPath, how: Uncommitted) -> String {
    match how {
        Changed => {
            format!("{path} has uncommitted changes, and only what is committed counts")
        }
        Untracked => {
            format!("{path} is uncommitted, and only what is committed counts")
        }
        Ignored => format!("{path} is git-ignored, so it was never committed"),
    }
}

pub(super) fn commit_first(
    work: &Work,
    subject: &Awaited,
    path: &RepoPath,
    how: Uncommitted,
) -> Result<Fix> {
    let ownership = work.policy.ownership(path);
    let owners = ownership.owners();
    let acting = work.acting(env::inside_agent())?.ok().flatten();
    let own =
        work.policy.roles.is_empty() || acting.as_ref().is_some_and(|role| ownership.admits(role));
    // Nothing says who made the edit, so an approver is not handed a command that approves it unread.
    if own && !work.judge_edit(Ok(acting), vec![work.uncommitted_edit(path)?])?.approvals.is_empty()
    {
        let fix =
            Fix::new("to commit that would be to approve it: read it first, and commit or undo it");
        let diff = format!("git diff HEAD -- {}", remedy::pathspecs([path], work.in_subfolder()));
        return Ok(if how == Changed { fix.run(diff) } else { fix });
    }
    let agent = owners.iter().find(|name| !work.policy.roles[**name].human);
    let by = if own { String::new() } else { format!(" as {}", either(&owners)) };
    let unignore = if how == Ignored { ", and take it out of .gitignore" } else { "" };
    let mut fix = Fix::new(format!("commit it first{by}{unignore}"));
    if own || agent.is_some() {
        let by = agent.filter(|_| !own).copied().unwrap_or_default();
        let summary = format!("update {subject}");
        fix.commands = commit_commands(work, by, &[(path.clone(), how)], &summary);
    }
    Ok(fix)
}

/// Commits these files alone, in a role or (with an empty name) in the acting one.
pub(super) fn commit_commands(
    work: &Work,
    role: &str,
    files: &[(RepoPath, Uncommitted)],
    summary: &str,
) -> Vec<String> {
    let specs = |wanted: &[Uncommitted]| {
        let paths = files.iter().filter(|(_, how)| wanted.contains(how)).map(|(path, _)| path);
        remedy::pathspecs(paths, work.in_subfolder())
    };
    let message = quote(subject_line(&work.policy.message, summary));
    let commit = format!("{}git commit -m {message}", remedy::as_role(role));
    let steps = [
        ("git add", specs(&[Untracked])),
        ("git add -f", specs(&[Ignored])),
        (&commit, specs(&[Changed, Untracked, Ignored])),
    ];
    let steps = steps.iter().filter(|(_, specs)| !specs.is_empty());
    steps.map(|(command, specs)| format!("{command} -- {specs}")).collect()
}

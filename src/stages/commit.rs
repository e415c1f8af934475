//! The three hooks of a commit.
//!
//! `prepare-commit-msg` is the one that `--no-verify` cannot skip, so it stamps and judges.
//! `pre-commit` runs the checks. `commit-msg` has work only where the message changed after that.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::draft::{Draft, roles_in};
use super::message_file::MessageFile;
use super::{Work, hints, policy_source};
use crate::checks::{self, Content, Request};
use crate::env;
use crate::git::Repo;
use crate::judge::Objects;
use crate::model::{Context, Digest, Error, Finding, Fix, Result, Rule, Verdict};
use crate::policy::Event;

/// Left by `pre-commit` when an editor will open: `commit-msg` is going to run too.
const VERIFYING: &str = "verifying";

/// Git sets this where no editor will open.
fn editor_opens() -> bool {
    env::var("GIT_EDITOR").as_deref() != Some(":")
}

pub fn pre_commit(_args: &[OsString]) -> Result<Verdict> {
    let work = Work::open()?;
    let mut verdict = work.verdict(Vec::new());
    if work.policy.checks.values().any(|check| check.is_on(Event::Commit)) {
        let mut draft = Draft::staged(&work)?;
        // A commit that is carried over has a role of its own, which only its message tells.
        if !work.repo.is_rebasing() && work.repo.reference("CHERRY_PICK_HEAD")?.is_none() {
            verdict.findings = certain(&work, &mut draft)?;
        }
        if verdict.ok() {
            let changes = match draft.commit.parents.len() {
                0 | 1 => draft.commit.changes,
                _ => work.repo.staged(work.tree()?)?,
            };
            let options = checks::Options::default();
            let request = Request {
                content: Content::Staged,
                event: Some(Event::Commit),
                changed: Some(&changes),
                options: &options,
            };
            let failed = checks::run(&work.repo, &work.policy, &request)?;
            // In a trial, the next hook reports the rest.
            verdict.findings = failed;
        }
    }
    if verdict.ok() && editor_opens() {
        work.repo.state().write(VERIFYING, work.repo.index_checksum().unwrap_or_default())?;
    }
    Ok(verdict)
}

/// The verdict on what is staged, and how many changes that is.
pub fn verify(work: &Work, message: Option<String>) -> Result<(Verdict, usize)> {
    let mut draft = Draft::staged(work)?;
    let findings = hints::explain(work, draft.judge(message, false)?.findings)?;
    Ok((work.verdict(findings), draft.commit.changes.len()))
}

/// All findings, if there is one that no message could set right. Otherwise none.
fn certain(work: &Work, draft: &mut Draft<'_>) -> Result<Vec<Finding>> {
    let declared = work.actor(env::inside_agent())?.declared.is_some();
    let findings = draft.judge(None, false)?.findings;
    let sure = |finding: &Finding| {
        finding.rule == Rule::Policy || declared && !depends_on_message(finding)
    };
    if findings.iter().any(sure) { hints::explain(work, findings) } else { Ok(Vec::new()) }
}

/// The message may still name a task, or a type that a gate exempts.
fn depends_on_message(finding: &Finding) -> bool {
    matches!(
        finding.rule,
        Rule::Task | Rule::Gate | Rule::Unlisted | Rule::Message | Rule::Signature
    )
}

pub fn prepare_message(args: &[OsString]) -> Result<Verdict> {
    let path = message_path(args)?;
    let repo = Repo::open()?;
    if repo.is_rebasing() && repo.reference("CHERRY_PICK_HEAD")?.is_some() {
        return Ok(Verdict::default());
    }
    let work = Work::of(repo)?.ok_or_else(policy_source::none)?;
    let (state, edited) = (work.repo.state(), editor_opens());
    if edited
        && state
            .read(VERIFYING)?
            .is_some_and(|left| left == work.repo.index_checksum().unwrap_or_default())
    {
        state.remove(VERIFYING)?;
        // Refuse now what is certain, before the user writes a message for nothing.
        let carried = work.repo.is_rebasing() || work.repo.reference("CHERRY_PICK_HEAD")?.is_some();
        let findings = if carried || work.policy.warns_only() {
            Vec::new()
        } else {
            certain(&work, &mut Draft::staged(&work)?)?
        };
        return Ok(work.verdict(findings));
    }
    let from_template = args.get(1).is_some_and(|source| source == "template");
    let verdict = stamp_and_judge(&work, path, edited, !edited, from_template)?;
    if verdict.ok() && !edited {
        let _ = std::fs::write(receipt_path(path), receipt(path)?);
    }
    Ok(verdict)
}

pub fn commit_message(args: &[OsString]) -> Result<Verdict> {
    let path = message_path(args)?;
    let receipt_path = receipt_path(path);
    if let Ok(left) = std::fs::read_to_string(&receipt_path)
        && std::fs::remove_file(&receipt_path).is_ok()
        && !editor_opens()
        && left == receipt(path)?
    {
        return Ok(Verdict::default());
    }
    stamp_and_judge(&Work::open()?, path, editor_opens(), true, false)
}

fn message_path(args: &[OsString]) -> Result<&Path> {
    args.first().map(Path::new).ok_or_else(|| {
        Error::new("git passes this hook the message's file")
            .fix(Fix::new("to judge what is staged").run("hooks verify"))
    })
}

/// Tells `commit-msg`, without its opening the repository, that this very message has passed.
/// Every `prepare-commit-msg` that lets a commit through without an editor writes it anew.
fn receipt_path(message: &Path) -> PathBuf {
    message.with_file_name("ROLEGATE_JUDGED")
}

fn receipt(message: &Path) -> Result<String> {
    let content =
        std::fs::read(message).context(|| format!("cannot read {}", message.display()))?;
    Ok(Digest::of([content]).hex())
}

fn stamp_and_judge(
    work: &Work,
    path: &Path,
    edited: bool,
    is_final: bool,
    from_template: bool,
) -> Result<Verdict> {
    let write = |content: Vec<u8>| {
        std::fs::write(path, content).context(|| format!("cannot write {}", path.display()))
    };
    let file = MessageFile::read(&work.repo, path, edited)?;
    let (text, blank) = (file.text(), file.is_blank() || from_template);
    if blank && is_final && !text.is_empty() {
        // Git aborts on an empty message, and must not take a trailer for the subject.
        write(Vec::new())?;
    }
    let carried = match carried(work, &text)? {
        Carried::ByRebase => return Ok(Verdict::default()),
        how => how == Carried::ByCherryPick,
    };
    let mut draft = Draft::staged(work)?;
    let mut judged = draft.judge((!blank).then_some(text), carried)?;
    if !is_final {
        judged.findings.retain(|finding| finding.rule != Rule::Message);
    }
    let findings = hints::explain(work, std::mem::take(&mut judged.findings))?;
    let verdict = work.verdict(findings);
    if verdict.ok() && !blank && !carried {
        write(file.stamped(&draft.trailers(&judged)?))?;
    }
    Ok(verdict)
}

#[derive(PartialEq)]
enum Carried {
    No,
    ByCherryPick,
    /// Refusing a step would strand the rebase, and the push judges its result anyway.
    ByRebase,
}

/// A commit is carried over only if its roles are those of the commit that it comes from, so a
/// rebase under way is no licence to name any role.
fn carried(work: &Work, message: &str) -> Result<Carried> {
    let (repo, roles) = (&work.repo, roles_in(message));
    let comes_from = |name: &str| -> Result<Option<bool>> {
        let source = repo.reference(name)?.map(|id| repo.commit(id)).transpose()?;
        Ok(source.map(|source| roles_in(source.text()) == roles))
    };
    if !repo.is_rebasing() {
        let kept = !roles.is_empty() && comes_from("CHERRY_PICK_HEAD")? == Some(true);
        return Ok(if kept { Carried::ByCherryPick } else { Carried::No });
    }
    // A commit with no role is left without one only while git itself is carrying it over.
    let by_git = env::var("GIT_REFLOG_ACTION")
        .is_some_and(|action| action.contains("rebase") || action.contains("pull"));
    let resumed = (by_git || !roles.is_empty()) && comes_from("REBASE_HEAD")? == Some(true);
    let amended = (by_git || !roles.is_empty()) && comes_from("HEAD")? == Some(true);
    Ok(if resumed || amended { Carried::ByRebase } else { Carried::No })
}

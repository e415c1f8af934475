//! An approver's decision: only the state changes, and that file alone is committed.

use super::{Draft, Work, hints};
use crate::artifact;
use crate::env;
use crate::judge::role;
use crate::judge::trailers;
use crate::judge::{File, Judge, Objects, Standing, View, diff, remedy, subject_line};
use crate::model::text::{either, nearest};
use crate::model::{Awaited, Change, Context, Error, Finding, Fix, Result, Rule};
use crate::policy::Artifact;

pub struct Decision {
    pub kind: String,
    pub task: Option<String>,
    pub approve: bool,
    /// The state to set, where the kind has several.
    pub state: Option<String>,
    pub reason: Option<String>,
}

/// A decision that is lawful, and has only to be confirmed.
pub struct Prepared {
    pub subject: Awaited,
    /// Such as "approve the plan for task 7".
    pub summary: String,
    /// Each file's path, and its text or what changed since it was last approved.
    pub shown: Vec<(String, String)>,
    rewrites: Vec<Rewrite>,
    message: String,
}

struct Rewrite {
    file: File,
    old: Vec<u8>,
    new: Vec<u8>,
}

/// What this role could decide: artifacts that are not approved, and approvals gone stale or void.
pub fn awaiting(work: &Work, role: Option<&str>) -> Result<Vec<(Awaited, String)>> {
    let (judge, view) = (work.judge(), View::of(work.tree()?));
    let decides = |kind: &Artifact| kind.needs_approval() && work.policy.approves(role, kind);
    let mut waiting = Vec::new();
    for (name, kind) in work.policy.artifacts.iter().filter(|(_, kind)| decides(kind)) {
        for file in judge.files(view, kind, None)? {
            let standing = judge.standing(&file, name)?;
            if !standing.is_approved(kind) && !standing.is_silent() {
                let subject =
                    judge.subject(name, work.policy.tasks.of_artifact(kind, &file.path).flatten());
                waiting.push((subject, format!("{} {}", file.path, standing.describe(kind))));
            }
        }
    }
    let findings = work.unsettled()?.map(|range| range.judge(&work.repo)).transpose()?;
    for finding in findings.into_iter().flat_map(|(outcome, _)| outcome.verdict.findings) {
        if let Some(subject) = finding.awaits
            && finding.fix.commands.last() == Some(&remedy::decide("approve", &subject))
            && work.policy.artifacts.get(subject.kind.as_str()).is_some_and(decides)
            && waiting.iter().all(|(known, _)| *known != subject)
        {
            waiting.push((subject, finding.message));
        }
    }
    Ok(waiting)
}

impl Decision {
    fn verb(&self) -> &'static str {
        if self.approve { "approve" } else { "reject" }
    }

    /// Works out and judges the commit, without touching anything.
    pub fn prepare(&self, work: &Work) -> Result<Result<Prepared, Vec<Finding>>> {
        let kind = self.kind(work)?;
        let mut draft = Draft::empty(work)?;
        let subject = self.subject(work, &draft.judge, kind)?;
        if let Some(finding) = self.objection(work, kind, &subject)? {
            return Ok(Err(vec![finding]));
        }
        let standings = draft.judge.standings(draft.commit.view_before(), &subject)?;
        if standings.is_empty() {
            let path = kind.path[0].example(subject.task.as_deref());
            return Err(Error::new(format!("{subject} is missing"))
                .fix(Fix::new(format!("write and commit {path} first"))));
        }
        let (mut shown, mut rewrites, mut bindings) = (Vec::new(), Vec::new(), String::new());
        for (file, standing) in standings {
            shown.push((file.path.to_string(), to_read(work, &draft.judge, &file, &subject.kind)?));
            let rewrite = self.rewrite(work, kind, &file, &standing)?;
            if rewrite.is_none() && self.approve {
                let digest = draft.judge.text_digest(&file, &subject)?;
                bindings +=
                    &format!("{}: {}\n", trailers::APPROVAL, trailers::binding(&subject, &digest));
            }
            rewrites.extend(rewrite);
        }
        let change = |Rewrite { file, new, .. }: &Rewrite| Change {
            path: file.path.clone(),
            old: Some(file.entry),
            new: Some(draft.judge.draft(new.clone(), file.entry.mode)),
        };
        draft.commit.changes = rewrites.iter().map(change).collect();

        let verb = if self.approve && rewrites.is_empty() { "reaffirm" } else { self.verb() };
        let summary = format!("{verb} {subject}");
        let mut head = subject_line(&work.policy.message, &summary);
        head.extend(self.reason.iter().map(|reason| format!("\n\n{}", reason.trim())));
        let task: String =
            subject.task.iter().map(|task| format!("{}: {task}\n", trailers::TASK)).collect();
        let judged = draft.judge(Some(format!("{head}\n\n{task}{bindings}")), false)?;
        if !work.verdict(judged.findings.clone()).ok() {
            return Ok(Err(judged.findings));
        }
        let stamps: String = draft
            .trailers(&judged)?
            .iter()
            .map(|(key, value)| format!("{key}: {value}\n"))
            .collect();
        Ok(Ok(Prepared {
            subject,
            summary,
            shown,
            rewrites,
            message: format!("{head}\n\n{stamps}"),
        }))
    }

    fn kind<'w>(&self, work: &'w Work) -> Result<&'w Artifact> {
        let kind = work.policy.artifacts.get(self.kind.as_str()).ok_or_else(|| {
            let meant = nearest(&self.kind, work.policy.artifacts.keys().map(|name| name.as_str()));
            let advice = meant.map_or("the policy has no artifacts".into(), |name| {
                format!("did you mean \"{name}\"?")
            });
            Error::new(format!("unknown artifact \"{}\"", self.kind)).fix(Fix::new(advice))
        })?;
        if kind.approved.is_empty() && !(self.approve && kind.field.is_empty()) {
            return Err(Error::new(format!(
                "artifact \"{}\" has no approved state to set or withdraw",
                self.kind
            )));
        }
        Ok(kind)
    }

    fn subject(&self, work: &Work, judge: &Judge<'_>, kind: &Artifact) -> Result<Awaited> {
        let tasks = self.task.clone().map_or_else(|| work.tasks(), |task| Ok(vec![task]))?;
        match tasks.as_slice() {
            _ if !kind.has_task() => Ok(judge.subject(&self.kind, None)),
            [task] => Ok(judge.subject(&self.kind, Some(task))),
            _ => Err(Error::new(format!("which task's {}? Name it with --task", self.kind))
                .fix(Fix::new("see what awaits a decision").run("hooks approve"))),
        }
    }

    /// Why this user cannot decide now. An uncommitted edit would enter the approval as the
    /// approver's own work.
    fn objection(
        &self,
        work: &Work,
        kind: &Artifact,
        subject: &Awaited,
    ) -> Result<Option<Finding>> {
        let actor = work.actor(env::inside_agent())?;
        let role = match role::acting(&work.policy, &actor, "") {
            Ok(role) => role,
            Err(finding) => return Ok(Some(*finding)),
        };
        if !work.policy.approves(role.as_deref(), kind) {
            let approvers = work.policy.or_admins(&kind.approvers);
            let own = work
                .policy
                .roles_of(&actor.person)
                .into_iter()
                .find(|(name, _)| approvers.contains(&name.as_str()));
            let command = remedy::decide(self.verb(), subject);
            let fix = match own.filter(|_| !actor.inside_agent) {
                Some((name, _)) => Fix::new(format!("if you are the person, decide as {name}"))
                    .run(format!("{}={name} {command}", env::ROLE)),
                None => Fix::new(format!("ask {} to run `{command}`", either(&approvers))),
            };
            let who = role.as_deref().unwrap_or("someone with no role");
            let message =
                format!("{who} may not {} {subject}: only {} may", self.verb(), either(approvers));
            return Ok(Some(Finding { role, ..Finding::new(Rule::Approval, message, fix) }));
        }
        let listed = hints::uncommitted_of(work, &subject.kind)?;
        let Some((path, how)) = hints::serving(work, subject, &listed) else { return Ok(None) };
        let fix = hints::commit_first(work, subject, path, *how)?;
        Ok(Some(
            Finding::new(Rule::Approval, hints::describe(path, *how), fix)
                .paths(vec![path.clone()]),
        ))
    }

    /// `None` where the file is in the state already.
    fn rewrite(
        &self,
        work: &Work,
        kind: &Artifact,
        file: &File,
        standing: &Standing,
    ) -> Result<Option<Rewrite>> {
        let state = match self.state.as_deref() {
            None if self.approve && standing.is_approved(kind) => return Ok(None),
            None if self.approve => &kind.approved[0],
            None => kind.rejected_state(),
            Some(asked) => kind
                .state(asked)
                .filter(|state| kind.approved.has(state) == self.approve)
                .ok_or_else(|| {
                    let fitting =
                        kind.states.iter().filter(|state| kind.approved.has(state) == self.approve);
                    Error::new(format!("cannot {} with the state \"{asked}\"", self.verb()))
                        .fix(Fix::new(format!("use {}", either(fitting))))
                })?,
        };
        if standing.state() == Some(state) {
            return Ok(None);
        }
        let path = &file.path;
        let old = work
            .repo
            .read_file(path)?
            .ok_or_else(|| Error::new(format!("{path} is not checked out")))?;
        let new = artifact::with_state(path, &old, kind, state)
            .map_err(|why| Error::new(format!("cannot set the state of {path}: {why}")))?;
        Ok(Some(Rewrite { file: file.clone(), old, new }))
    }
}

/// The text, or its difference from the last approved version where there is one.
fn to_read(work: &Work, judge: &Judge<'_>, file: &File, kind: &str) -> Result<String> {
    let text = |file: &File| -> Result<String> {
        Ok(match &*judge.document(file)? {
            Ok(document) => document.text().to_owned(),
            Err(why) => format!("(not shown: {why})"),
        })
    };
    let now = text(file)?;
    for commit in
        work.head.map(|head| work.repo.versions(head, &file.path)).transpose()?.unwrap_or_default()
    {
        let old = File::at(&file.path, work.repo.at(Some(work.repo.tree_of(commit)?), &file.path)?);
        if let Some(old) = old.filter(|old| old != file)
            && judge.standing(&old, kind)?.is_approved(&work.policy.artifacts[kind])
        {
            return Ok(format!(
                "changes since it was approved in {}:\n{}",
                commit.short(),
                diff(&text(&old)?, &now)
            ));
        }
    }
    Ok(now)
}

impl Prepared {
    pub fn commit(&self, work: &Work) -> Result<()> {
        let root = work.repo.work_tree()?;
        let write = |file: &File, content: &[u8]| {
            std::fs::write(root.join(file.path.as_path()), content)
                .context(|| format!("cannot write {}", file.path))
        };
        let holds = |file: &File, content: &Vec<u8>| {
            Ok(work.repo.read_file(&file.path)?.as_ref() == Some(content))
        };
        // An agent may have gone on working while the person was reading.
        for Rewrite { file, old, .. } in &self.rewrites {
            if !holds(file, old)? || work.repo.head()? != work.head {
                return Err(Error::new(format!(
                    "{} or the branch changed while you were deciding",
                    file.path
                ))
                .fix(Fix::new("run the command again")));
            }
        }
        let paths: Vec<_> = self.rewrites.iter().map(|rewrite| &rewrite.file.path).collect();
        let written =
            self.rewrites.iter().try_for_each(|rewrite| write(&rewrite.file, &rewrite.new));
        let committed = written.and_then(|()| work.repo.commit_only(&paths, &self.message));
        for Rewrite { file, old, new } in self.rewrites.iter().filter(|_| committed.is_err()) {
            if holds(file, new)? {
                write(file, old)?;
            }
        }
        committed
    }
}

//! A push: its operations, every commit of every ref, then the quality gate.

use std::collections::HashSet;
use std::ffi::OsString;
use std::rc::Rc;

use super::{Range, Site, Work, hints, hook, policy_source, work};
use crate::checks::{self, Content, Request};
use crate::env;
use crate::git::Repo;
use crate::judge::operation::{self, Attempt};
use crate::judge::{self, Objects, role};
use crate::model::{Error, Finding, ObjectId, Result, Verdict};
use crate::policy::{Event, Operation, Person, Policy};

/// One ref that a push changes.
pub struct Update {
    /// Its full name on the receiving side.
    pub name: String,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
    /// What is pushed to it, as the user named it.
    pub source: Option<String>,
}

pub enum Pusher {
    /// Whoever is acting in this worktree.
    Acting,
    /// A server knows a person and no role, so any role that admits them will do.
    Person(Person),
}

/// A range with new commits, and the policy in force at its tip.
pub struct Arrival {
    range: Range,
    policy: Rc<Policy>,
}

pub fn pre_push(args: &[OsString]) -> Result<Verdict> {
    let updates = hook::input()?.lines().map(parse).collect::<Result<Vec<_>>>()?;
    if updates.is_empty() {
        return Ok(Verdict::default());
    }
    let repo = Repo::open()?;
    let named = args.first().map(|name| name.to_string_lossy().into_owned());
    let site = match named.filter(|name| repo.remotes().is_ok_and(|known| known.contains(name))) {
        Some(name) => Site::Remote(name),
        // A URL has no tracking refs, and this repository's own branches settle nothing.
        None => Site::Remote(repo.remotes()?.into_iter().next().unwrap_or_else(|| "origin".into())),
    };
    let (mut verdict, arrivals) = judge(&repo, &site, &updates, &Pusher::Acting)?;
    if !verdict.ok() {
        if let Ok(Some(work)) = Work::of(repo) {
            verdict.findings = hints::explain(&work, verdict.findings)?;
        }
        return Ok(verdict);
    }
    let mut checked = HashSet::new();
    for arrival in
        arrivals.iter().filter(|arrival| checked.insert((arrival.range.tip, arrival.range.old)))
    {
        let findings = check(
            &repo,
            &arrival.range,
            &arrival.policy,
            Some(Event::Push),
            &checks::Options::default(),
        )?;
        verdict.add(Verdict { findings, warn_only: arrival.policy.warns_only() });
    }
    Ok(verdict)
}

pub(super) fn check(
    repo: &Repo,
    range: &Range,
    policy: &Policy,
    event: Option<Event>,
    options: &checks::Options,
) -> Result<Vec<Finding>> {
    if !policy.checks.values().any(|check| event.is_none_or(|event| check.is_on(event))) {
        return Ok(Vec::new());
    }
    let changed = range.net_changes(repo)?;
    checks::run(
        repo,
        policy,
        &Request { content: Content::Commit(range.tip), event, changed: Some(&changed), options },
    )
}

/// `local-ref local-id remote-ref remote-id`. The first is as typed, and may hold spaces.
fn parse(line: &str) -> Result<Update> {
    let mut fields = line.rsplitn(4, ' ');
    let mut update = || {
        let (old, name) = (ObjectId::from_hex(fields.next()?)?, fields.next()?.to_owned());
        let new = ObjectId::from_hex(fields.next()?)?;
        Some(Update {
            name,
            old: old.non_zero(),
            new: new.non_zero(),
            source: fields.next().map(str::to_owned),
        })
    };
    update().ok_or_else(|| Error::new("git gave this hook a line in an unknown form").detail(line))
}

pub fn judge(
    repo: &Repo,
    site: &Site,
    updates: &[Update],
    pusher: &Pusher,
) -> Result<(Verdict, Vec<Arrival>)> {
    let (mut verdict, mut arrivals) = (Verdict::default(), Vec::new());
    for update in updates {
        let branch = update.name.strip_prefix("refs/heads/");
        let known_old = update.old.and_then(|old| repo.commit_behind(old));
        // Over commits that were never fetched, the last that is known of the branch stands in.
        let tracked = branch
            .filter(|_| update.old.is_some() && known_old.is_none())
            .map(|name| site.branch(repo, name));
        let old = known_old.or(tracked.transpose()?.flatten().map(|branch| branch.tip));
        // Notes are commits in form only.
        let new = update
            .new
            .filter(|_| !update.name.starts_with("refs/notes/"))
            .and_then(|new| repo.commit_behind(new));
        let Some(tip) = new.or(old).or(repo.head()?) else { continue };
        let mut range = Range::pushed(repo, site, branch, old, tip)?;
        let source = update.source.as_deref().and_then(|source| source.strip_prefix("refs/heads/"));
        range.elsewhere =
            source.filter(|source| Some(*source) != repo.branch().as_deref()).map(str::to_owned);

        let judged = new.map(|_| range.judge(repo)).transpose()?;
        let policy = match (&range.policy, &judged) {
            (Some(base), _) => Some(Rc::clone(&base.policy)),
            (None, Some((outcome, _))) => outcome.policy.clone(),
            (None, None) => policy_source::in_commit(repo, tip, || false)?.map(|own| own.policy),
        };
        if let Some(policy) = &policy {
            let forced = match (known_old, new) {
                (Some(old), Some(new)) => repo.fork_point(old, &[new])? != Some(old),
                (None, Some(_)) => update.old.is_some(),
                (_, None) => false,
            };
            let mut findings = operations(repo, policy, update, range.on_trunk, forced, pusher)?;
            // A new trunk becomes a trusted base, so it must not bring back an old, lax policy.
            if let Some((outcome, _)) = judged
                .as_ref()
                .filter(|_| range.on_trunk && update.old.is_none() && range.policy.is_some())
                && policy_source::file_in(repo, tip)? != outcome.file
                && !roles(repo, policy, pusher)?
                    .is_ok_and(|roles| roles.iter().any(|role| policy.is_admin(role)))
            {
                findings.push(judge::outdated(range.base));
            }
            verdict.add(Verdict { findings, warn_only: policy.warns_only() });
        }
        if let Some((outcome, added)) = judged {
            verdict.add(outcome.verdict);
            arrivals.extend(
                outcome.policy.filter(|_| added > 0).map(|policy| Arrival { range, policy }),
            );
        }
    }
    // Several refs may lead to one commit.
    let mut seen = HashSet::new();
    verdict
        .findings
        .retain(|f| seen.insert((f.commit, f.message.clone(), f.paths.first().cloned())));
    Ok((verdict, arrivals))
}

fn roles(
    repo: &Repo,
    policy: &Policy,
    pusher: &Pusher,
) -> Result<Result<Vec<String>, Box<Finding>>> {
    Ok(match pusher {
        Pusher::Acting => {
            let actor = work::actor(repo, policy, env::inside_agent())?;
            role::acting(policy, &actor, "").map(|role| role.into_iter().collect())
        }
        Pusher::Person(person) => {
            let open = policy.roles.iter().filter(|(_, role)| role.admits(person));
            Ok(open.map(|(name, _)| name.to_string()).collect())
        }
    })
}

fn operations(
    repo: &Repo,
    policy: &Policy,
    update: &Update,
    on_trunk: bool,
    forced: bool,
    pusher: &Pusher,
) -> Result<Vec<Finding>> {
    let roles = match roles(repo, policy, pusher)? {
        Ok(roles) => roles,
        Err(finding) => return Ok(vec![*finding]),
    };
    let tag = update.name.strip_prefix("refs/tags/");
    let operations: &[Operation] = match (tag, update.old, update.new) {
        (Some(_), Some(_), Some(_)) => &[Operation::Tag, Operation::ForcePush],
        (Some(_), ..) => &[Operation::Tag],
        (None, _, None) => &[Operation::DeleteBranch],
        (None, ..) if forced => &[Operation::ForcePush],
        (None, ..) => &[Operation::Push],
    };
    let target = tag.or(update.name.strip_prefix("refs/heads/")).unwrap_or(&update.name);
    let refusal = |&operation| {
        let attempt = Attempt { operation, target, on_trunk };
        match pusher {
            Pusher::Acting => operation::judge(policy, roles.first().map(String::as_str), attempt),
            Pusher::Person(person) => operation::judge_person(policy, person, &roles, attempt),
        }
    };
    Ok(operations.iter().filter_map(refusal).collect())
}

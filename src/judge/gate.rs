//! Changes wait for their task's artifact.

use indexmap::IndexMap;

use super::case::{Case, Gated, Moment};
use super::message::Header;
use super::{File, Judge, Standing, View, listed, remedy, role, task, withdrawn};
use crate::model::text::either;
use crate::model::{Awaited, Change, Finding, Fix, RepoPath, Result, Rule};
use crate::policy::{Artifact, Event, Gate, Policy};

/// Why a gate is shut.
#[derive(Clone, Debug)]
pub struct Block {
    pub reason: String,
    pub fix: Fix,
    pub subject: Awaited,
    /// The roles that can take the next step.
    pub next: Vec<String>,
}

impl Block {
    pub(super) fn finding(self, policy: &Policy, gate: &Gate, paths: Vec<RepoPath>) -> Finding {
        let message = format!("gate \"{}\" is shut: {}", gate.name, self.reason);
        let finding = Finding::new(Rule::Gate, message, self.fix).paths(paths);
        Finding { awaits: Some(self.subject), ..finding.origin(policy.origin("gate", &gate.name)) }
    }
}

/// Whether a gate reads anything that differs from task to task.
pub(super) fn needs_task(policy: &Policy, gate: &Gate) -> bool {
    let conditions = gate.when.iter().chain(gate.require.iter()).map(|test| &test.artifact);
    let mut kinds = [&gate.artifact].into_iter().chain(conditions).flatten();
    kinds.any(|kind| policy.artifacts[kind].has_task())
}

pub(super) fn judge(case: &mut Case<'_>, changes: &[&Change]) -> Result<()> {
    let policy = case.policy;
    if policy.gates.is_empty() {
        return Ok(());
    }
    let mut held: IndexMap<(usize, Option<&str>), Vec<&Change>> = IndexMap::new();
    for change in changes {
        let domain = policy.ownership(&change.path).domain;
        let gates =
            policy.gates.iter().enumerate().filter(|(_, gate)| gate.covers(&change.path, domain));
        for (at, gate) in gates {
            if is_exempt(case, gate) {
                let name = gate.name.to_string();
                if !case.ruling.exemptions.contains(&name) {
                    case.ruling.exemptions.push(name);
                }
                continue;
            }
            for task in tasks_for(case, gate, &change.path) {
                held.entry((at, task)).or_default().push(change);
            }
        }
    }
    for ((at, task), changes) in held {
        let gate = &policy.gates[at];
        if let Some(finding) = task.and_then(|task| task::malformed(policy, task)) {
            case.refuse(Finding { fix: remedy::redo(case, &finding.fix), ..finding });
            continue;
        }
        if gate.is_on(Event::Commit) {
            judge_one(case, gate, task, &changes)?;
        }
        if gate.is_on(Event::Push) {
            let (gate, task) = (gate.name.to_string(), task.map(str::to_owned));
            case.ruling.gated.push(Gated {
                gate,
                task,
                changes: changes.into_iter().cloned().collect(),
            });
        }
    }
    Ok(())
}

fn is_exempt(case: &Case<'_>, gate: &Gate) -> bool {
    // At an edit, the commit's type is still open.
    let type_may_exempt =
        matches!(case.footing.moment, Moment::Edit) && !gate.exempt_types.is_empty();
    type_may_exempt
        || case.role().is_some_and(|role| gate.exempt.admits(role))
        || !gate.exempt_types.is_empty()
            && gate.exempt_types.has(Header::of(case.commit.text()).kind)
}

fn tasks_for<'a>(case: &Case<'a>, gate: &Gate, path: &'a RepoPath) -> Vec<Option<&'a str>> {
    if !needs_task(case.policy, gate) {
        return vec![None];
    }
    match case.policy.kinds_of(path).find_map(|(_, _, task)| task) {
        None if !case.claim.tasks.is_empty() => {
            case.claim.tasks.iter().map(|t| Some(t.as_str())).collect()
        }
        own => vec![own],
    }
}

fn judge_one(
    case: &mut Case<'_>,
    gate: &Gate,
    task: Option<&str>,
    changes: &[&Change],
) -> Result<()> {
    let (judge, view) = (case.judge, case.commit.view_before());
    let paths = || changes.iter().map(|change| change.path.clone()).collect();
    if !judge.applies(gate, task, view)? {
        return Ok(());
    }
    if task.is_none() && needs_task(case.policy, gate) {
        case.refuse(task::missing(case.policy, gate, paths(), task::how_to_name(case, gate)?));
        return Ok(());
    }
    let mut relied_on = Vec::new();
    if let Some(mut block) = judge.find_block(gate, task, view, &mut relied_on)? {
        if !case.is_recorded() && judge.block(gate, task, case.commit.view_after())?.is_none() {
            block.reason +=
                ", as of the last commit: an approval and its work cannot share a commit";
            let fix = remedy::leave_out(case, &format!("commit {} first", block.subject), &paths());
            let finding = Block { fix, ..block }.finding(case.policy, gate, paths());
            case.refuse(Finding { awaits: None, ..finding });
            return Ok(());
        }
        block.fix = remedy::redo(case, &block.fix);
        case.refuse(block.finding(case.policy, gate, paths()));
        return Ok(());
    }
    for subject in relied_on {
        if let Some(block) = withdrawn::block(judge, case.footing, &subject)? {
            case.ruling.curable.push((subject, block.finding(case.policy, gate, paths())));
        }
    }
    listed::judge(case, gate, task, changes)
}

impl Judge<'_> {
    /// Whether `when` leaves a gate switched on. With no task, only what every task shares counts.
    pub fn applies(&self, gate: &Gate, task: Option<&str>, view: View<'_>) -> Result<bool> {
        for condition in gate.when.iter() {
            let kind = condition.artifact.as_ref().or(gate.artifact.as_ref());
            let unknowable =
                task.is_none() && kind.is_some_and(|kind| self.policy.artifacts[kind].has_task());
            // `present = true` is how a policy makes a gate optional, and no task has no file.
            let off = if unknowable {
                condition.present == Some(true)
            } else {
                let tested = self.test(condition, gate.artifact.as_deref(), task, view)?;
                tested.iter().all(|tested| tested.holds == Some(false))
            };
            if off {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What keeps a gate shut for a task, if anything does.
    pub fn block(&self, gate: &Gate, task: Option<&str>, view: View<'_>) -> Result<Option<Block>> {
        self.find_block(gate, task, view, &mut Vec::new())
    }

    /// `seen` gathers the artifacts relied on. It also ends a chain of gates that loops.
    pub(super) fn find_block(
        &self,
        gate: &Gate,
        task: Option<&str>,
        view: View<'_>,
        seen: &mut Vec<Awaited>,
    ) -> Result<Option<Block>> {
        let mut files = Vec::new();
        if let Some(kind) = &gate.artifact {
            let subject = self.subject(kind, task);
            let standings = self.standings(view, &subject)?;
            if standings.is_empty() {
                return Ok(Some(self.missing(subject)));
            }
            if let Some((file, standing)) = standings.iter().find(|(_, s)| !self.opens(gate, s)) {
                return Ok(Some(self.unready(gate, subject, file, standing)));
            }
            if !seen.contains(&subject) {
                seen.push(subject);
                files = standings;
            }
        }
        for condition in gate.require.iter() {
            let tested = self.test(condition, gate.artifact.as_deref(), task, view)?;
            if let Some(failed) = tested.into_iter().find(|tested| tested.holds != Some(true)) {
                let (reason, next) = (failed.explain(condition), self.writers(&failed.subject));
                let fix = Fix::new(format!(
                    "ask {} to bring {} up to that",
                    either(&next),
                    failed.subject
                ));
                return Ok(Some(Block { reason, fix, subject: failed.subject, next }));
            }
        }
        for (file, _) in files {
            for earlier in self.policy.gates_on(&file.path).filter(|gate| gate.is_on(Event::Commit))
            {
                let knowable = task.is_some() || !needs_task(&self.policy, earlier);
                if earlier.name != gate.name
                    && knowable
                    && self.applies(earlier, task, view)?
                    && let Some(block) = self.find_block(earlier, task, view, seen)?
                {
                    let reason = format!("{}, so {} does not count", block.reason, file.path);
                    return Ok(Some(Block { reason, ..block }));
                }
            }
        }
        Ok(None)
    }

    pub(super) fn opens(&self, gate: &Gate, standing: &Standing) -> bool {
        match (&gate.artifact, gate.states.is_empty()) {
            (Some(kind), true) => standing.is_approved(&self.policy.artifacts[kind]),
            _ => standing.state().is_some_and(|state| gate.states.has(state)),
        }
    }

    fn example(&self, subject: &Awaited) -> String {
        self.policy.artifacts[subject.kind.as_str()].path[0].example(subject.task.as_deref())
    }

    fn writers(&self, subject: &Awaited) -> Vec<String> {
        let path = RepoPath::new(self.example(subject).replace("**/", "").replace('*', "x"));
        self.policy.ownership(&path).owners().into_iter().map(str::to_owned).collect()
    }

    fn missing(&self, subject: Awaited) -> Block {
        let (path, next) = (self.example(&subject), self.writers(&subject));
        let kind = &self.policy.artifacts[subject.kind.as_str()];
        let mut fix = match next.is_empty() {
            true => Fix::new(format!("write and commit {path}")),
            false => {
                Fix::new(format!("hand over to {}, who writes and commits {path}", either(&next)))
            }
        };
        if kind.needs_approval() && !self.policy.roles.is_empty() {
            fix.advice +=
                &format!(" for {} to approve", either(self.policy.or_admins(&kind.approvers)));
        }
        let agent = next.iter().find(|name| !self.policy.roles[name.as_str()].human);
        fix.commands.extend(agent.map(|name| role::take(name)));
        Block { reason: format!("{subject} is missing"), fix, subject, next }
    }

    fn unready(&self, gate: &Gate, subject: Awaited, file: &File, standing: &Standing) -> Block {
        let kind = &self.policy.artifacts[subject.kind.as_str()];
        let wanted = if gate.states.is_empty() { &kind.approved } else { &gate.states };
        let approval_opens =
            !standing.is_approved(kind) && kind.approved.first().is_some_and(|s| wanted.has(s));
        let (path, states) = (&file.path, either(wanted.iter()));
        let (next, fix);
        if approval_opens && !matches!(standing, Standing::Unreadable(_)) && !standing.is_silent() {
            next = self.policy.or_admins(&kind.approvers);
            let advice = if next.is_empty() {
                "approve it".into()
            } else {
                format!("ask {} to approve it", either(&next))
            };
            fix = Fix::new(advice).run(remedy::decide("approve", &subject));
        } else {
            next = self.movers(kind, file, standing, |state| wanted.has(state));
            let who = if next.is_empty() { "someone".into() } else { either(&next) };
            fix = Fix::new(format!("{who} must first commit {path} as {states}"));
        }
        let needs =
            if standing.state().is_some() { format!(", not {states}") } else { String::new() };
        let unapproved =
            if approval_opens && standing.state().is_some() { "is not approved: it " } else { "" };
        let reason = format!("{subject} ({path}) {unapproved}{}{needs}", standing.describe(kind));
        Block { reason, fix, subject, next: next.into_iter().map(str::to_owned).collect() }
    }

    /// The roles that may move an artifact on to a wanted state.
    fn movers<'p>(
        &'p self,
        kind: &'p Artifact,
        file: &File,
        standing: &Standing,
        wanted: impl Fn(&str) -> bool,
    ) -> Vec<&'p str> {
        let from = standing.state().or(kind.first_state());
        let step =
            kind.transitions.iter().find(|t| t.starts_at(from) && t.to.iter().any(|to| wanted(to)));
        match step.filter(|step| !step.by.is_empty()) {
            Some(step) => self.policy.or_admins(&step.by),
            None => self.policy.ownership(&file.path).owners(),
        }
    }
}

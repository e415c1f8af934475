//! Only an approver approves, approved text is frozen, and states change as the policy lists.

use std::collections::HashMap;

use super::case::{Approval, Case};
use super::{File, Standing, merge, remedy, section};
use crate::model::text::either;
use crate::model::{Awaited, Change, Finding, Fix, RepoPath, Result, Rule};
use crate::policy::{Artifact, Word};

/// What the other rules still have to judge.
#[derive(Default)]
pub(super) struct Edits<'c> {
    /// All but lawful changes of state and of open sections.
    pub need_ownership: Vec<&'c Change>,
    /// All but bare withdrawals, which must stay possible behind a shut gate.
    pub need_gates: Vec<&'c Change>,
}

/// One kind of artifact that a file is, before and after an edit.
struct Step<'a> {
    name: &'a Word,
    kind: &'a Artifact,
    subject: Awaited,
    path: &'a RepoPath,
    old: Option<Standing>,
    new: Option<Standing>,
}

#[derive(Default)]
struct Effect {
    needs_owner: bool,
    only_withdraws: bool,
}

pub(super) fn judge<'c>(case: &mut Case<'_>, changes: &[&'c Change]) -> Result<Edits<'c>> {
    let moves = moves(case, changes);
    let moved_away: std::collections::HashSet<&RepoPath> =
        moves.values().map(|file| &file.path).collect();
    let mut edits = Edits::default();
    for &change in changes {
        let mut effect = Effect { needs_owner: true, only_withdraws: false };
        if case.policy.kinds_of(&change.path).next().is_some() && !moved_away.contains(&change.path)
        {
            let moved = moves.get(&change.path);
            let versions = match moved {
                Some(origin) => vec![Some(origin.clone())],
                None => merge::versions_before(case, change)?,
            };
            effect = Effect { needs_owner: moved.is_some(), only_withdraws: true };
            let clean = case.ruling.findings.len();
            for old in versions {
                let one = judge_file(case, &change.path, old, File::at(&change.path, change.new))?;
                effect.needs_owner |= one.needs_owner;
                effect.only_withdraws &= one.only_withdraws;
                if case.ruling.findings.len() > clean {
                    break;
                }
            }
        }
        edits.need_ownership.extend(effect.needs_owner.then_some(change));
        edits.need_gates.extend((!effect.only_withdraws).then_some(change));
    }
    Ok(edits)
}

/// Each added artifact that continues a deleted one of the same kinds and task. Files with no
/// task have only their content to be known by.
fn moves(case: &Case<'_>, changes: &[&Change]) -> HashMap<RepoPath, File> {
    let identity = |file: &File| {
        let kinds = case.policy.kinds_of(&file.path);
        let kinds: Vec<_> = kinds.map(|(name, _, task)| (name, task.map(str::to_owned))).collect();
        let content = kinds.iter().all(|(_, task)| task.is_none()).then_some(file.entry.id);
        (!kinds.is_empty()).then_some((kinds, content))
    };
    let mut deleted: HashMap<_, Vec<File>> = HashMap::new();
    for file in changes.iter().filter(|c| c.new.is_none()).filter_map(|c| File::at(&c.path, c.old))
    {
        if let Some(identity) = identity(&file) {
            deleted.entry(identity).or_default().push(file);
        }
    }
    let mut moves = HashMap::new();
    if deleted.is_empty() {
        return moves;
    }
    for file in changes.iter().filter(|c| c.old.is_none()).filter_map(|c| File::at(&c.path, c.new))
    {
        if let Some(origins) =
            identity(&file).and_then(|key| deleted.get_mut(&key)).filter(|o| !o.is_empty())
        {
            let same = origins.iter().position(|origin| origin.entry.id == file.entry.id);
            moves.insert(file.path, origins.swap_remove(same.unwrap_or(0)));
        }
    }
    moves
}

fn judge_file(
    case: &mut Case<'_>,
    path: &RepoPath,
    old: Option<File>,
    new: Option<File>,
) -> Result<Effect> {
    let (judge, policy) = (case.judge, case.policy);
    let touched = match (&old, &new) {
        (Some(old), Some(new)) => {
            section::judge(case, path, &judge.parts(old)?, &judge.parts(new)?)
        }
        _ => section::Touched { text: true, open: false },
    };
    let retyped =
        old.as_ref().map(|file| file.entry.mode) != new.as_ref().map(|file| file.entry.mode);
    let mut effect = Effect { needs_owner: touched.text || retyped, only_withdraws: false };
    let (mut moved, mut advanced) = (false, false);
    for (name, kind, task) in policy.kinds_of(path) {
        let standing =
            |file: &Option<File>| file.as_ref().map(|file| judge.standing(file, name)).transpose();
        let subject = Awaited { kind: name.to_string(), task: task.map(str::to_owned) };
        let step = Step { name, kind, subject, path, old: standing(&old)?, new: standing(&new)? };
        let approver = policy.approves(case.role(), kind);
        let (was, is) = (step.approved(&step.old), step.approved(&step.new));
        let changed = step.old.as_ref().and_then(Standing::state)
            != step.new.as_ref().and_then(Standing::state);
        let wording =
            |standing: &Option<Standing>| Some(standing.as_ref()?.statement()?.value.clone());
        effect.needs_owner |= !changed && !approver && wording(&step.old) != wording(&step.new);
        effect.only_withdraws |= was && !is;
        moved |= changed;
        advanced |= changed && (is || !was);

        let unlawful = match (&old, &new) {
            (_, None) if was && !approver => Some(step.reserved(case, "delete", "is approved")),
            (_, None) => None,
            _ if is && !was && !approver => Some(step.self_approved(case)),
            (Some(old), Some(new)) if was && is && touched.text && !approver => Some(
                step.reserved(case, "change the text of", "is approved")
                    .detail(text_diff(case, old, new)?),
            ),
            (_, Some(new)) if changed => step.unlawful_transition(case, new)?,
            _ => None,
        };
        match (unlawful, &new) {
            (Some(finding), _) => case
                .refuse(finding.paths(vec![path.clone()]).origin(policy.origin("artifact", name))),
            (None, Some(new)) if changed || touched.text => {
                step.record(case, new, is && (!was || touched.text), changed)?
            }
            (None, _) => {}
        }
    }
    let identical = old.map(|file| file.entry) == new.map(|file| file.entry);
    effect.needs_owner |= !moved && !touched.open && !identical;
    effect.only_withdraws &= !advanced && !touched.text && !touched.open;
    Ok(effect)
}

fn text_diff(case: &Case<'_>, old: &File, new: &File) -> Result<String> {
    Ok(match (&*case.judge.document(old)?, &*case.judge.document(new)?) {
        (Ok(old), Ok(new)) => section::diff(old.text(), new.text()),
        _ => "the content differs".into(),
    })
}

impl Step<'_> {
    fn approved(&self, standing: &Option<Standing>) -> bool {
        self.kind.needs_approval()
            && standing.as_ref().is_some_and(|standing| standing.is_approved(self.kind))
    }

    fn approvers(&self, case: &Case<'_>) -> String {
        either(case.policy.or_admins(&self.kind.approvers))
    }

    fn leave_out(&self, case: &Case<'_>, advice: &str) -> Fix {
        remedy::leave_out(case, advice, std::slice::from_ref(self.path))
    }

    fn reserved(&self, case: &Case<'_>, verb: &str, why: &str) -> Finding {
        let approvers = self.approvers(case);
        let message = format!(
            "{} may not {verb} {}: it {why}, so only {approvers} may",
            case.who(),
            self.subject
        );
        let advice = match self
            .kind
            .field
            .first()
            .filter(|_| case.owns(self.path) && self.kind.transitions.is_empty())
        {
            Some(field) => format!(
                "set its {field} to {} for {approvers} to approve anew, or leave it out",
                self.kind.draft_state()
            ),
            None => format!("leave it out, and ask {approvers} for the change"),
        };
        Finding::new(Rule::Approval, message, self.leave_out(case, &advice))
    }

    fn self_approved(&self, case: &Case<'_>) -> Finding {
        let approvers = self.approvers(case);
        let message =
            format!("{} may not approve {}: only {approvers} may", case.who(), self.subject);
        let command = remedy::decide("approve", &self.subject);
        let advice = match self.kind.field.is_empty() {
            true => format!("leave it to {approvers}"),
            false => format!(
                "commit it as {}, and ask {approvers} to run `{command}`; or leave it out",
                self.kind.draft_state()
            ),
        };
        let finding = Finding::new(Rule::Approval, message, self.leave_out(case, &advice));
        let quoted = self.new.as_ref().and_then(Standing::statement);
        Finding { detail: quoted.map(|at| format!("line {}: {}", at.line, at.value)), ..finding }
    }

    fn unlawful_transition(&self, case: &Case<'_>, file: &File) -> Result<Option<Finding>> {
        let (kind, policy) = (self.kind, case.policy);
        let first = kind.first_state();
        let from = self.old.as_ref().and_then(Standing::state).or(first);
        let to = self.new.as_ref().and_then(Standing::state).or(first);
        let by_default = case.owns(self.path) || policy.approves(case.role(), kind);
        // With no first state to start from, a new file may start in any that nothing leads to.
        let led_to =
            |state: &str| kind.transitions.iter().any(|t| t.to.has(state) || t.to.has("*"));
        let free =
            kind.transitions.is_empty() || from == to || from.is_none() && !to.is_some_and(led_to);
        if case.is_admin() || free && by_default {
            return Ok(None);
        }
        let fitting = kind
            .transitions
            .iter()
            .filter(|t| t.starts_at(from) && to.is_some_and(|to| t.to.admits(to)));
        let (mut others, mut unmet) = (Vec::new(), None);
        for transition in fitting {
            let open = if transition.by.is_empty() {
                by_default
            } else {
                case.role().is_some_and(|role| transition.by.admits(role))
            };
            if !open {
                others.extend(policy.or_admins(&transition.by));
                continue;
            }
            unmet = self.unmet(case, &transition.require, file)?;
            if unmet.is_none() {
                return Ok(None);
            }
        }
        if free {
            others = policy.ownership(self.path).owners();
        }
        let why = unmet.unwrap_or_else(|| match others.is_empty() {
            true => format!("{} has no such transition", self.name),
            false => format!("only {} may", either(others)),
        });
        let [from, to] = [from, to].map(|state| state.unwrap_or("no state"));
        let message =
            format!("{} may not move {} from {from} to {to}: {why}", case.who(), self.subject);
        Ok(Some(Finding::new(
            Rule::Approval,
            message,
            self.leave_out(case, &format!("keep it at {from}, or leave it out")),
        )))
    }

    fn unmet(
        &self,
        case: &Case<'_>,
        conditions: &[crate::policy::Condition],
        file: &File,
    ) -> Result<Option<String>> {
        for condition in conditions {
            let tested = match condition.artifact.as_ref().filter(|other| *other != self.name) {
                Some(_) => case.judge.test(
                    condition,
                    None,
                    self.subject.task.as_deref(),
                    case.commit.view_after(),
                )?,
                None => vec![case.judge.test_file(condition, &self.subject, Some(file))?],
            };
            if let Some(failed) = tested.iter().find(|tested| tested.holds != Some(true)) {
                return Ok(Some(failed.explain(condition)));
            }
        }
        Ok(None)
    }

    /// Notes a lawful change that must be bound to its text, or that counts as a verdict.
    fn record(
        &self,
        case: &mut Case<'_>,
        file: &File,
        approves: bool,
        changed: bool,
    ) -> Result<()> {
        if approves {
            let digest = case.judge.text_digest(file, &self.subject)?;
            let approval =
                Approval { subject: self.subject.clone(), path: self.path.clone(), digest };
            if !case.ruling.approvals.contains(&approval) {
                case.ruling.approvals.push(approval);
            }
        }
        // An owner who merely swaps one approved state for another has reviewed nothing.
        let entitled = changed && (!self.kind.transitions.is_empty() || !self.approved(&self.new));
        if entitled || !self.kind.needs_approval() || case.policy.approves(case.role(), self.kind) {
            case.ruling.verdicts.push(self.subject.clone());
        }
        Ok(())
    }
}

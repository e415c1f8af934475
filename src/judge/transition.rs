//! States change only as the policy lists.

use indexmap::IndexSet;

use super::approval::{Step, state};
use super::case::Case;
use crate::model::text::either;
use crate::model::{Finding, Result};
use crate::policy::{Condition, Transition};

pub(super) fn judge(case: &Case<'_>, step: &Step<'_>) -> Result<Option<Finding>> {
    if !step.changes_state() || case.is_admin() {
        return Ok(None);
    }
    let (kind, policy) = (step.kind, case.policy);
    // A file that states nothing counts as being where the cycle starts, so that removing the
    // state, or creating the file anew, skips no step.
    let [from, to] = [&step.old, &step.new].map(|version| state(version).or(kind.first_state()));
    let by_default = case.owns(step.path) || policy.approves(case.role(), kind);
    let led_to = |state: &str| kind.transitions.iter().any(|listed| listed.to.admits(state));
    let unlisted =
        kind.transitions.is_empty() || from == to || from.is_none() && !to.is_some_and(led_to);
    let why = if !unlisted {
        objection(case, step, from, to, by_default)?
    } else if by_default || step.old.is_none() {
        // Who may create the file is the domain's to say.
        None
    } else {
        Some(format!("only {} may", either(policy.ownership(step.path).owners())))
    };
    let [from, to] =
        [state(&step.old).or(from), state(&step.new)].map(|state| state.unwrap_or("no state"));
    Ok(why.map(|why| {
        let message =
            format!("{} may not move {} from {from} to {to}: {why}", case.who(), step.subject);
        step.refusal(case, message, &format!("keep it at {from}, or leave it out"))
    }))
}

/// Why none of the listed transitions allows this one.
fn objection(
    case: &Case<'_>,
    step: &Step<'_>,
    from: Option<&str>,
    to: Option<&str>,
    by_default: bool,
) -> Result<Option<String>> {
    let onward = || step.kind.transitions.iter().filter(|listed| listed.starts_at(from));
    let is_open = |listed: &&Transition| match listed.by.is_empty() {
        true => by_default,
        false => case.role().is_some_and(|role| listed.by.admits(role)),
    };
    let fitting = onward().filter(|listed| to.is_some_and(|to| listed.to.admits(to)));
    let (open, closed): (Vec<_>, Vec<_>) = fitting.partition(is_open);
    let mut why = None;
    for listed in &open {
        why = unmet(case, step, &listed.require)?;
        if why.is_none() {
            return Ok(None);
        }
    }
    let others: IndexSet<&str> =
        closed.iter().flat_map(|listed| case.policy.or_admins(&listed.by)).collect();
    let next = onward().flat_map(|listed| listed.to.iter().map(|to| to.as_str()));
    let next: IndexSet<&str> = next.filter(|to| Some(*to) != from).collect();
    Ok(why.or_else(|| {
        Some(match (others.is_empty(), next.is_empty()) {
            (false, _) => format!("only {} may", either(others)),
            (true, false) => format!("from there it goes to {}", either(next)),
            (true, true) => "no transition leads on from there".into(),
        })
    }))
}

fn unmet(case: &Case<'_>, step: &Step<'_>, conditions: &[Condition]) -> Result<Option<String>> {
    let (subject, file) = (&step.subject, step.new.as_ref().map(|version| &version.file));
    for condition in conditions {
        let tested = if condition.artifact.as_deref().is_none_or(|kind| kind == subject.kind) {
            vec![case.judge.test_file(condition, subject, file)?]
        } else {
            case.judge.test(condition, None, subject.task.as_deref(), case.commit.view_after())?
        };
        if let Some(failed) = tested.iter().find(|tested| tested.holds != Some(true)) {
            return Ok(Some(failed.explain(condition)));
        }
    }
    Ok(None)
}

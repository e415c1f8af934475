//! What awaits a decision.

use crate::judge::{View, remedy};
use crate::model::{Awaited, Finding, Result};
use crate::policy::Artifact;
use crate::stages::Work;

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
    for finding in unsettled_findings(work)? {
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

/// What a push of this branch would be refused for.
pub(super) fn unsettled_findings(work: &Work) -> Result<Vec<Finding>> {
    let judged = work.unsettled()?.map(|range| range.judge(&work.repo)).transpose()?;
    Ok(judged.map(|(outcome, _)| outcome.verdict.findings).unwrap_or_default())
}

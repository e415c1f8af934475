//! An approval withdrawn on the trunk is withdrawn on older branches too.

use super::library::remember;
use super::{Block, Footing, Judge, View, remedy};
use crate::model::text::either;
use crate::model::{Awaited, Fix, Result};

/// An artifact that the trunk had approved where this branch left it, and no longer has.
pub(super) fn block(
    judge: &Judge<'_>,
    footing: &Footing,
    subject: &Awaited,
) -> Result<Option<Block>> {
    let kind = &judge.policy.artifacts[subject.kind.as_str()];
    let Some(base) = footing.base.filter(|_| kind.needs_approval() && !footing.anchor.is_empty())
    else {
        return Ok(None);
    };
    let approved_in =
        |commit| judge.is_approved(View::of(Some(judge.objects.tree_of(commit)?)), subject);
    if footing.anchor.contains(&base) || approved_in(base)? {
        return Ok(None);
    }
    let known = judge.forks.borrow().get(&footing.anchor).copied();
    let fork = known.map_or_else(|| judge.objects.fork_point(base, &footing.anchor), Ok)?;
    remember(&judge.forks, footing.anchor.clone(), fork);
    if !fork.map_or(Ok(false), approved_in)? {
        return Ok(None);
    }
    let next = judge.policy.or_admins(&kind.approvers);
    let fix = Fix::new(format!("take in the trunk, and ask {} to approve it again", either(&next)))
        .run(format!("git merge --no-edit {}", base.short()))
        .run(remedy::decide("approve", subject));
    Ok(Some(Block {
        reason: format!("the approval of {subject} was withdrawn on the trunk"),
        fix,
        subject: subject.clone(),
        next: next.into_iter().map(str::to_owned).collect(),
    }))
}

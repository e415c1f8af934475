//! Signs a keyed role's finished commits.
//!
//! Every tree stays as it is, so nothing is checked out and no merge is made again. Only the
//! commits that were shown are signed, never an agent's commits between them.

use std::collections::{HashMap, HashSet};

use super::Work;
use crate::git::SigningKey;
use crate::judge::signature::RawCommit;
use crate::judge::{Commit, Objects};
use crate::model::{Error, Finding, Fix, ObjectId, Result, Rule};
use crate::policy::Role;

pub struct Signing<'w> {
    work: &'w Work,
    role: &'w Role,
    /// The commits that lack the role's signature, parents first.
    pub unsigned: Vec<Commit>,
    /// All that are not on a trunk, with their parents, parents first.
    unsettled: Vec<(ObjectId, Vec<ObjectId>)>,
}

impl<'w> Signing<'w> {
    /// Finds the role's commits on this branch, up to `last`, that a push would refuse as unsigned.
    pub fn find(work: &'w Work, name: &str, last: Option<&str>) -> Result<Self> {
        let role = &work.policy.roles[name];
        let (mut unsigned, mut unsettled) = (Vec::new(), Vec::new());
        if let Some(range) = work.unsettled()? {
            range.replay(&work.repo, |commit, judged| {
                unsettled.extend(commit.id.map(|id| (id, commit.parents.clone())));
                let lacks = judged.is_some_and(|(claim, ruling)| {
                    claim.role() == Some(name) && ruling.findings.iter().any(is_about_signature)
                });
                unsigned.extend(lacks.then(|| commit.clone()));
            })?;
        }
        if let Some(last) = last {
            let last = on_branch(work, last)?;
            let mut reached = HashSet::from([last]);
            for (id, parents) in unsettled.iter().rev() {
                if reached.contains(id) {
                    reached.extend(parents);
                }
            }
            unsigned.retain(|commit| commit.id.is_some_and(|id| reached.contains(&id)));
        }
        Ok(Self { work, role, unsigned, unsettled })
    }

    /// Makes these commits and their descendants again, and moves the branch. A descendant that
    /// this role had signed is signed again; the count is of others that lose a signature.
    pub fn apply(&self, key: &SigningKey) -> Result<usize> {
        let repo = &self.work.repo;
        let (mut made, mut lost) = (HashMap::new(), 0);
        for (id, old_parents) in &self.unsettled {
            let parents: Vec<ObjectId> =
                old_parents.iter().map(|parent| *made.get(parent).unwrap_or(parent)).collect();
            let asked = self.unsigned.iter().any(|commit| commit.id == Some(*id));
            if !asked && parents == *old_parents {
                continue;
            }
            let old = RawCommit::parse(&repo.raw_commit(*id)?, *id);
            let signs = asked || old.is_signed_by(self.role);
            lost += usize::from(!signs && old.is_signed());
            let new = old.with_parents(&parents);
            let raw = match signs {
                true => new.signed(&repo.sign(key, RawCommit::NAMESPACE, &new.payload())?),
                false => new.payload(),
            };
            made.insert(*id, repo.write_commit(&raw)?);
        }
        if let Some((from, to)) = self.work.head.and_then(|head| Some((head, *made.get(&head)?))) {
            repo.move_head(from, to, "hooks sign")?;
        }
        Ok(lost)
    }
}

fn is_about_signature(finding: &Finding) -> bool {
    finding.rule == Rule::Signature
}

fn on_branch(work: &Work, revision: &str) -> Result<ObjectId> {
    if let Some((id, head)) = work.repo.resolve(revision)?.zip(work.head)
        && work.repo.fork_point(head, &[id])? == Some(id)
    {
        return Ok(id);
    }
    Err(Error::new(format!("\"{revision}\" is no commit of the branch that is checked out"))
        .fix(Fix::new("switch to its branch, or name no commit")))
}

//! A run of commits, each judged under the policy that was in force for it.

use std::collections::HashMap;
use std::rc::Rc;

use super::case::{Claim, Commit, Footing, Moment, Ruling};
use super::remedy::{self, ROLE_VARIABLE};
use super::{Judge, Ledger, Objects, policy as policy_rule, role, trailers, withdrawn};

use crate::model::shell::quote;
use crate::model::{Awaited, Finding, Fix, ObjectId, Result, Rule, Verdict};
use crate::policy::{self, Policy};

/// The policy at the trusted base, and the blob that it was read from.
#[derive(Clone)]
pub struct BasePolicy {
    pub policy: Rc<Policy>,
    pub file: Option<ObjectId>,
}

/// Give it each commit, parents first, then finish it.
pub struct Replay<'o> {
    objects: &'o dyn Objects,
    footing: Footing,
    base: Lineage<'o>,
    lineages: HashMap<ObjectId, Lineage<'o>>,
    /// Some change to the policy was unlawful, so no merge may put its result in force.
    tainted: bool,
    found: Vec<Found>,
    pub ledger: Ledger,
}

pub struct Outcome {
    pub verdict: Verdict,
    /// The policy in force at the tip.
    pub policy: Option<Rc<Policy>>,
    /// The blob that it was read from.
    pub file: Option<ObjectId>,
}

/// What a commit hands down to its children.
#[derive(Clone, Default)]
struct Lineage<'o> {
    judge: Option<Rc<Judge<'o>>>,
    file: Option<ObjectId>,
    /// How many lawful changes of policy lie between the base and here.
    generation: usize,
    anchor: Vec<ObjectId>,
}

struct Found {
    finding: Finding,
    warn_only: bool,
    cure: Cure,
}

#[derive(PartialEq)]
enum Cure {
    None,
    Approval(Awaited),
    MergeOfBase,
    /// A trailer with the role that owns all of the commit's paths.
    Trailer(String),
}

impl<'o> Replay<'o> {
    pub fn new(objects: &'o dyn Objects, base: Option<BasePolicy>, footing: Footing) -> Self {
        let base = base.map_or_else(Lineage::default, |BasePolicy { policy, file }| Lineage {
            judge: Some(Rc::new(Judge::new(policy, objects))),
            file,
            ..Lineage::default()
        });
        let (lineages, found, ledger) = Default::default();
        Self { objects, footing, base, lineages, tainted: false, found, ledger }
    }

    /// Judges a commit, unless no policy was in force for it. One that the target has already is
    /// not `added`: it is not reported, but it may have changed the policy or given a verdict.
    pub fn add(&mut self, commit: &Commit, added: bool) -> Result<Option<(Claim, Ruling)>> {
        let mut lineage = self.inherited(commit);
        self.footing.anchor.clone_from(&lineage.anchor);
        let judged = match lineage.judge.clone() {
            Some(judge) => Some(self.judge(&judge, commit, added)?),
            None => None,
        };
        let objects_to_policy = |ruling: &Ruling| {
            let about_policy = |f: &Finding| {
                matches!(f.rule, Rule::Role | Rule::Signature)
                    || f.paths.contains(&policy_rule::path())
            };
            ruling.findings.iter().any(about_policy)
        };
        let lawful = !judged.as_ref().is_some_and(|(_, ruling)| objects_to_policy(ruling));
        self.succeed(&mut lineage, commit, lawful, added)?;
        self.lineages.extend(commit.id.map(|id| (id, lineage)));
        Ok(judged)
    }

    fn inherited(&self, commit: &Commit) -> Lineage<'o> {
        let parents =
            commit.parents.iter().rev().map(|id| self.lineages.get(id).unwrap_or(&self.base));
        let mut lineage =
            parents.max_by_key(|lineage| lineage.generation).unwrap_or(&self.base).clone();
        if commit.parents.len() > 1 || lineage.anchor.is_empty() {
            lineage.anchor.clone_from(&commit.parents);
        }
        lineage
    }

    fn judge(
        &mut self,
        judge: &Judge<'_>,
        commit: &Commit,
        added: bool,
    ) -> Result<(Claim, Ruling)> {
        let claim = role::recorded(&judge.policy, commit);
        let ruling = judge.commit(commit, &claim, &self.footing)?;
        self.ledger.add(judge, commit, &claim, &ruling, added);
        for approval in &ruling.approvals {
            let cure = Cure::Approval(approval.subject.clone());
            if self.found.iter().any(|found| found.cure == cure)
                && withdrawn::block(judge, &self.footing, &approval.subject)?.is_none()
            {
                self.found.retain(|found| found.cure != cure);
            }
        }
        if added {
            let warn_only = judge.policy.warns_only();
            for finding in ruling.findings.iter().cloned() {
                let unstamped = (finding.message == role::MISSING).then(|| {
                    role::likely(&judge.policy, &commit.changes.iter().collect::<Vec<_>>())
                });
                let cure =
                    unstamped.flatten().map_or(Cure::None, |role| Cure::Trailer(role.to_owned()));
                self.found.push(Found { finding, warn_only, cure });
            }
            for (subject, finding) in ruling.curable.iter().cloned() {
                self.found.push(Found { finding, warn_only, cure: Cure::Approval(subject) });
            }
        }
        Ok((claim, ruling))
    }

    /// Puts the commit's policy in force for its descendants, where it lawfully replaces the
    /// one in force. A branch forked from an old, lax commit gains nothing by editing that one.
    fn succeed(
        &mut self,
        lineage: &mut Lineage<'o>,
        commit: &Commit,
        lawful: bool,
        added: bool,
    ) -> Result<()> {
        let path = policy_rule::path();
        let file_in = |tree| Ok(self.objects.at(tree, &path)?.map(|entry| entry.id));
        let change = commit.change_at(&path);
        let (file, replaced) = match (change, commit.parents.as_slice()) {
            (None, [] | [_]) => return Ok(()),
            (Some(change), [] | [_]) => (change.new.map(|e| e.id), vec![change.old.map(|e| e.id)]),
            (_, parents) => {
                let replaced = parents.iter().map(|id| file_in(Some(self.objects.tree_of(*id)?)));
                let file = change.map_or_else(
                    || file_in(commit.before),
                    |change| Ok(change.new.map(|e| e.id)),
                )?;
                (file, replaced.collect::<Result<_>>()?)
            }
        };
        let is_merge = replaced.len() > 1;
        self.tainted |= !lawful && change.is_some();
        if !lawful && change.is_some() || is_merge && self.tainted {
            return Ok(());
        }
        let warn_only = lineage.judge.as_ref().is_some_and(|judge| judge.policy.warns_only());
        let mut report = |finding: Finding, cure| {
            self.found.extend(added.then_some(Found {
                finding: Finding { commit: commit.id, ..finding },
                warn_only,
                cure,
            }));
        };
        if file != lineage.file && lineage.judge.is_some() && !replaced.contains(&lineage.file) {
            if change.is_some() {
                report(outdated(self.footing.base), Cure::MergeOfBase);
            }
            return Ok(());
        }
        if file != lineage.file {
            match file
                .map(|id| self.objects.blob(id))
                .transpose()?
                .map(|bytes| Policy::parse(&bytes))
                .transpose()
            {
                Ok(policy) => {
                    lineage.judge =
                        policy.map(|policy| Rc::new(Judge::new(Rc::new(policy), self.objects)));
                    lineage.file = file;
                    lineage.generation += 1;
                }
                Err(error) => {
                    report(policy_rule::broken(error), Cure::None);
                    return Ok(());
                }
            }
        }
        if is_merge {
            self.found.retain(|found| found.cure != Cure::MergeOfBase);
        }
        Ok(())
    }

    /// Reads the push gates at the tip, for the branch that it is pushed to.
    pub fn finish(mut self, tip: ObjectId, branch: Option<&str>) -> Result<Outcome> {
        let Lineage { judge, file, .. } = self.lineages.get(&tip).unwrap_or(&self.base).clone();
        if let Some(judge) = &judge {
            self.footing.anchor = vec![tip];
            let warn_only = judge.policy.warns_only();
            let findings = self.ledger.judge(judge, &self.footing, tip, branch)?;
            self.found.extend(findings.into_iter().map(|finding| Found {
                finding,
                warn_only,
                cure: Cure::None,
            }));
        }
        self.offer_trailers()?;
        let policy = judge.map(|judge| Rc::clone(&judge.policy));
        let warn_only = match self.found.is_empty() {
            true => policy.as_ref().is_some_and(|policy| policy.warns_only()),
            false => self.found.iter().all(|found| found.warn_only),
        };
        // What a trial only warned of must not read as a refusal beside real ones.
        let kept = self.found.into_iter().filter(|found| found.warn_only == warn_only);
        Ok(Outcome {
            verdict: Verdict { findings: kept.map(|found| found.finding).collect(), warn_only },
            policy,
            file,
        })
    }

    /// Where one role could have made all the commits that name none, one command stamps them all.
    fn offer_trailers(&mut self) -> Result<()> {
        let mut unstamped: Vec<&mut Found> =
            self.found.iter_mut().filter(|f| f.finding.message == role::MISSING).collect();
        let [first, _, ..] = unstamped.as_slice() else { return Ok(()) };
        let (Cure::Trailer(role), Some(oldest), Moment::Recorded { .. }) =
            (&first.cure, first.finding.commit, &self.footing.moment)
        else {
            return Ok(());
        };
        if unstamped.iter().any(|found| found.cure != first.cure) {
            return Ok(());
        }
        let start = if self.objects.commit(oldest)?.parents.is_empty() {
            "--root".into()
        } else {
            oldest.short() + "^"
        };
        let amend = remedy::AMEND.replacen("git", "git -c trailer.ifexists=doNothing", 1);
        let step = quote(format!("{amend} --no-edit --trailer \"{}: {role}\"", trailers::ROLE));
        let mut commands = remedy::switch(&self.footing.moment);
        commands.push(format!(
            "{}={} git rebase --rebase-merges --exec {step} {start}",
            ROLE_VARIABLE,
            quote(role)
        ));
        let fix = Fix { advice: format!("if {role} made them, record that in each"), commands };
        unstamped.iter_mut().for_each(|found| found.finding.fix = fix.clone());
        Ok(())
    }
}

/// A policy that would take effect without having replaced the one in force.
pub fn outdated(base: Option<ObjectId>) -> Finding {
    let mut fix = Fix::new("merge the base first, so that the change builds on its policy");
    fix.commands.extend(base.map(|base| format!("git merge --no-edit {}", base.short())));
    let message = format!("this changes a {} that is not the one in force", policy::FILE);
    Finding::new(Rule::Policy, message, fix).paths(vec![policy_rule::path()])
}

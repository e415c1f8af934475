//! `hooks ci`: the verdicts and checks of a push, replayed on a range.

use super::{Range, Site, policy_source, push};
use crate::checks;
use crate::git::{self, Repo};
use crate::model::shell::quote;
use crate::model::{Error, Fix, ObjectId, Result, Verdict};

/// The range as the user gave it.
#[derive(Default)]
pub struct Asked {
    pub base: Option<String>,
    pub head: Option<String>,
    pub branch: Option<String>,
}

pub fn range(repo: &Repo, asked: &Asked) -> Result<Range> {
    let site = Site::usual(repo)?;
    let tip = commit(repo, asked.head.as_deref().unwrap_or("HEAD"))?;
    if let Some(base) = &asked.base {
        let named = [&site, &Site::Here].into_iter().find_map(|site| {
            let name = if let Site::Remote(remote) = site {
                base.strip_prefix(&format!("{remote}/"))?
            } else {
                base
            };
            site.branch(repo, name).ok()?.map(|branch| branch.name).filter(|name| name != "HEAD")
        });
        let range = Range::exact(repo, &site, commit(repo, base)?, tip)?;
        return Ok(Range { branch: asked.branch.clone().or(named), ..range });
    }
    let own = policy_source::in_commit(repo, tip, || false).ok().flatten();
    for site in [&site, &Site::Here] {
        let target = match &asked.branch {
            Some(name) => site.branch(repo, name)?,
            None => site.default_branch(repo, own.as_ref().map(|own| &*own.policy))?,
        };
        match target {
            // A branch cannot be the base of its own commits: with no remote, all are judged.
            Some(target) if *site == Site::Here && target.tip == tip => {
                return Ok(Range {
                    branch: Some(target.name),
                    ..Range::trusting(repo, None, tip)?
                });
            }
            Some(target) => return Range::proposed(repo, site, &target.name, target.tip, tip),
            None => {}
        }
    }
    let remote = if let Site::Remote(name) = &site { name.as_str() } else { "origin" };
    let refspec = quote(format!("+refs/heads/*:refs/remotes/{remote}/*"));
    let deepen = if repo.is_shallow() { " --unshallow" } else { "" };
    let what = asked
        .branch
        .as_ref()
        .map_or("the default branch".into(), |name| format!("the branch {name}"));
    Err(Error::new(format!("this clone does not have {what}, which is the base")).fix(
        Fix::new("fetch it, or name a base with --base")
            .run(format!("git fetch{deepen} {} {refspec}", quote(remote))),
    ))
}

pub(in crate::stages) fn commit(repo: &Repo, revision: &str) -> Result<ObjectId> {
    repo.resolve(revision)?.ok_or_else(|| match repo.is_shallow() {
        true => git::too_shallow(),
        false => Error::new(format!("{revision} is not a commit in this clone"))
            .fix(Fix::new("check the name, or fetch it").run("git fetch --all")),
    })
}

/// The verdict, and how many commits it covers. With no options, the checks are left out.
pub fn replay(
    repo: &Repo,
    range: &Range,
    checks: Option<&checks::Options>,
) -> Result<(Verdict, usize)> {
    let (outcome, added) = range.judge(repo)?;
    let mut verdict = outcome.verdict;
    if outcome.policy.is_none() && range.policy.is_none() && verdict.findings.is_empty() {
        return Err(policy_source::none());
    }
    if let Some((policy, options)) = outcome.policy.zip(checks) {
        let findings = push::check(repo, range, &policy, None, options)?;
        verdict.add(Verdict { findings, warn_only: policy.warns_only() });
    }
    Ok((verdict, added))
}

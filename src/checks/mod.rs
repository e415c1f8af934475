//! The quality gate.

use crate::git::Repo;
use crate::model::{Change, Context, Finding, Fix, ObjectId, Result, Rule};
use crate::policy::{Event, Policy};

/// What the checks must see.
#[derive(Clone, Copy)]
pub enum Content {
    /// The index of the commit under way.
    Staged,
    Commit(ObjectId),
    /// The files as they are, for `hooks check`.
    WorkTree,
}

#[derive(Clone, Default)]
pub struct Options {
    /// Run only these, and what they need.
    pub names: Vec<String>,
    pub no_cache: bool,
    pub jobs: Option<usize>,
    pub fail_fast: bool,
    pub quiet: bool,
}

pub struct Request<'a> {
    pub content: Content,
    /// `None` runs the checks of every event.
    pub event: Option<Event>,
    /// What changed, for `paths` and `{files}`; `None` counts every file as changed.
    pub changed: Option<&'a [Change]>,
    pub options: &'a Options,
}

/// Runs the checks, and gives a finding for each that failed.
pub fn run(repo: &Repo, policy: &Policy, request: &Request<'_>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (name, check) in &policy.checks {
        let changed = request.changed.unwrap_or_default().iter();
        let wanted = |change: &&Change| {
            check.paths.is_empty() || check.paths.matches(change.path.as_bytes())
        };
        let changed: Vec<_> = changed.filter(wanted).collect();
        let idle = request.changed.is_some() && !check.paths.is_empty() && changed.is_empty();
        if idle || request.event.is_some_and(|event| !check.is_on(event)) {
            continue;
        }
        let files = changed.iter().filter(|change| change.new.is_some());
        let output = std::process::Command::new("/bin/sh")
            .args(["-c", &check.run.shell, "sh"])
            .args(files.map(|change| std::path::Path::new(".").join(change.path.as_path())))
            .current_dir(repo.work_tree()?)
            .output()
            .context(|| "cannot run sh")?;
        if !output.status.success() {
            let fix = Fix::new("correct what it reports, then try it").run("hooks check");
            let printed = [output.stdout, output.stderr].concat();
            let finding = Finding::new(Rule::Check, format!("check \"{name}\" failed"), fix);
            let finding = finding.detail(String::from_utf8_lossy(&printed));
            findings.push(finding.origin(policy.origin("check", name)));
        }
    }
    Ok(findings)
}

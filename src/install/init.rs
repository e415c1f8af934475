//! Writes a starter policy.

use super::files;
use super::templates::Template;
use crate::git::Repo;
use crate::model::{Error, Fix, Result};
use crate::policy::{self, Policy};

pub fn has_policy(repo: &Repo) -> Result<bool> {
    Ok(files::exists(&repo.work_tree()?.join(policy::FILE)))
}

pub fn write(repo: &Repo, template: &Template, force: bool) -> Result<()> {
    if !force && has_policy(repo)? {
        return Err(Error::new(format!("{} already exists", policy::FILE))
            .fix(Fix::new("edit it, or replace it").run("hooks init --force")));
    }
    let text = with_email(repo, template.text)?;
    Policy::parse(text.as_bytes())?;
    files::write(&repo.work_tree()?.join(policy::FILE), text)
}

fn with_email(repo: &Repo, text: &str) -> Result<String> {
    let email = repo.author_email()?;
    if email.trim().is_empty() && text.contains("{{email}}") {
        return Err(Error::new("git has no email for you, and the policy names its admin by it")
            .fix(Fix::new("set yours with `git config user.email ADDRESS`, then run this again")));
    }
    let quoted = serde_json::Value::from(email.trim()).to_string();
    Ok(text.replace("{{email}}", &quoted[1..quoted.len() - 1]))
}

//! A commit may not leave a policy that cannot be read.

use super::case::Case;
use super::remedy;
use crate::model::{Error, Finding, Fix, RepoPath, Result, Rule};
use crate::policy::{self, Policy};

pub(super) fn path() -> RepoPath {
    policy::FILE.into()
}

pub(super) fn judge(case: &mut Case<'_>) -> Result<()> {
    let Some(entry) = case.commit.change_at(&path()).and_then(|change| change.new) else {
        return Ok(());
    };
    let read = match case.judge.content(entry)? {
        Some(bytes) => Policy::parse(&bytes),
        None => {
            Err(Error::new(format!("{} must be a regular file of at most 4 MiB", policy::FILE)))
        }
    };
    if let Err(error) = read {
        let finding = broken(error);
        case.refuse(Finding { fix: remedy::redo(case, &finding.fix), ..finding });
    }
    Ok(())
}

pub(super) fn broken(error: Error) -> Finding {
    let fix = error.fix.map_or_else(|| Fix::new(format!("correct {}", policy::FILE)), |fix| *fix);
    Finding { detail: error.detail, ..Finding::new(Rule::Policy, error.message, fix) }
        .paths(vec![path()])
}

//! The local journal of refusals.

use crate::git::Repo;
use crate::model::Verdict;

/// Notes a hook's refusal. A journal that cannot be written never changes a verdict.
pub fn record(_repo: &Repo, _stage: &str, _verdict: &Verdict) {}

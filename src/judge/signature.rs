//! Roles with keys.

use super::case::Case;
use crate::model::{Error, Result};

pub(super) fn judge(case: &mut Case<'_>) -> Result<()> {
    match case.role().and_then(|role| case.policy.roles.get(role)) {
        Some(role) if !role.keys.is_empty() => Err(Error::new("this build cannot verify keys")),
        _ => Ok(()),
    }
}

//! The hook of a push.

mod fixes;
mod operations;
mod ranges;

/// A push by the role that may push.
const PUSH: &str = "HOOKS_ROLE=devops git push -q";

/// A commit by dev in qa's domain, made where no hooks ran.
const TRESPASS: &str = "put tests/app.rs; git unhooked commit -qm 'test: x' -m 'Role: dev'";

const WORK: &str = "put src/app.rs; git commit -qm 'feat: x'";

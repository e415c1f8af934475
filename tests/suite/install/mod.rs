//! Adopting rolegate: the starter policy, the shims, the doctor and the installer script.

mod beside;
mod codeowners;
mod commands;
mod doctor;
mod init;
#[cfg(feature = "peers")]
mod peers;

use crate::support::{POLICY, Sandbox};

/// A commit that the test policy refuses, and the command that takes it back.
const TRESPASS: &str = "put tests/a; HOOKS_ROLE=dev git commit -qm 'test: a'";
const RETREAT: &str = "git rm -qf tests/a";
const LAWFUL: &str = "put tests/b; HOOKS_ROLE=qa git commit -qm 'test: b'";

/// A repository with a policy and a remote, in which the hooks are yet to be installed.
fn before_install() -> Sandbox {
    let sandbox = Sandbox::with_policy(POLICY);
    sandbox.ok("hooks uninstall");
    sandbox
}

/// Both a commit and a push are refused when unlawful, and pass when lawful.
#[track_caller]
fn assert_enforced(sandbox: &Sandbox, prelude: &str) {
    sandbox.refused("domain", &format!("{prelude}\n{TRESPASS}"));
    sandbox.ok(&format!("{prelude}\n{RETREAT}; {LAWFUL}"));
    sandbox.refused("operation", &format!("{prelude}\nHOOKS_ROLE=qa git push -q origin HEAD"));
    sandbox.ok(&format!("{prelude}\nHOOKS_ROLE=devops git push -q origin HEAD"));
}

fn script(sandbox: &Sandbox, path: &str, body: &str) {
    sandbox.write(path, format!("#!/bin/sh\n{body}\n"));
    sandbox.ok(&format!("chmod +x '{path}'"));
}

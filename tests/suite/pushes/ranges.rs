//! Which commits a push answers for.

use super::{PUSH, TRESPASS, WORK};
use crate::commits::as_dev;

#[test]
fn every_ref_is_judged_however_it_is_spelled() {
    let s = as_dev("");
    s.ok(&format!(
        "{WORK}; git switch -qc bad; {TRESPASS}; git tag -a -m x v1; git switch -q work"
    ));
    for what in [
        "origin work bad",
        "origin --all",
        "origin bad:refs/heads/x",
        "origin 'bad^{/test: x}:refs/heads/x'",
        "origin v1",
        "../origin.git bad",
    ] {
        s.refused("domain", &format!("{PUSH} {what}"));
    }
    assert_eq!(s.ok("git ls-remote --refs origin").stdout.lines().count(), 1);
    s.ok(&format!("{PUSH} origin HEAD:refs/heads/x"));
}

#[test]
fn what_no_commit_hook_saw_is_caught() {
    let s = as_dev("");
    s.ok(&format!("{TRESPASS}; git tag bad"));
    for arrive in [
        "git format-patch -1 --stdout bad | git am -q",
        "git merge -q --ff-only bad",
        "git reset -q --hard $(git commit-tree -p main -m x -m 'Role: dev' bad^{tree})",
    ] {
        s.ok(&format!("git reset -q --hard main; {arrive}"));
        s.refused("domain", &format!("{PUSH} origin work"));
    }
}

#[test]
fn an_amend_is_judged_whole() {
    let s = as_dev("");
    s.ok("put tests/app.rs; HOOKS_ROLE=qa git commit -qm x; git commit -q --amend -m mine");
    s.refused("domain", &format!("{PUSH} origin work"));
}

#[test]
fn a_later_undo_does_not_excuse_a_commit() {
    let s = as_dev("");
    s.ok(&format!("{TRESPASS}; HOOKS_ROLE=qa git revert --no-edit HEAD"));
    s.refused("domain", &format!("{PUSH} origin work"));
}

#[test]
fn upstreams_commits_are_not_yours_after_a_rebase() {
    let s = as_dev("");
    s.ok(&format!(
        "{WORK}; {PUSH} origin work; git switch -q main; {TRESPASS}; git unhooked push -q
        git switch -q work; git rebase -q main; {PUSH} -f origin work"
    ));
}

#[test]
fn a_commit_on_another_remote_branch_is_still_judged() {
    let s = as_dev("");
    s.ok(&format!("{TRESPASS}; git unhooked push -q origin work"));
    s.refused("domain", &format!("{PUSH} origin work:main"));
    s.refused("domain", &format!("{PUSH} origin work:other"));
}

#[test]
fn checks_run_only_for_new_lawful_commits() {
    let s = as_dev("[checks.test]\nrun = 'echo it broke; false'");
    s.ok(&format!("git tag v1; {PUSH} origin main:copy v1; {PUSH} origin :copy"));
    s.refused("check", &format!("{WORK}; {PUSH} origin work")).says("test").says("it broke");
    s.refused("domain", &format!("{TRESPASS}; {PUSH} origin work")).omits("it broke");
}

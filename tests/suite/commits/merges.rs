//! A merge answers for what it adds to the automatic merge, and for its conflicts.

use super::{CONVENTIONAL, as_dev};
use crate::support::Sandbox;

/// Dev is on `work`. The trunk and the branch `side` have each changed qa's file.
fn forked() -> Sandbox {
    let s = as_dev(CONVENTIONAL);
    s.ok("git switch -qc side; put tests/app.rs side; HOOKS_ROLE=qa git commit -qm 'test: side'
        git switch -q main; put tests/app.rs trunk; git unhooked commit -qm trunk; git unhooked push -q
        git switch -q work; put src/app.rs; git commit -qm 'feat: x'; git tag start");
    s
}

#[test]
fn a_clean_merge_needs_no_ownership_and_no_role() {
    let s = forked();
    for merge in [
        "git merge --no-edit side",
        "GIT_EDITOR=true git merge --edit main",
        "git pull --no-rebase --no-edit origin main",
        "git merge --no-commit side; git commit --no-edit",
        "AI_AGENT=1 git merge --no-edit side",
    ] {
        s.ok(&format!("git reset -q --hard start; {merge}; git rev-parse HEAD^2; hooks ci"));
    }
}

#[test]
fn what_a_merge_adds_or_drops_is_judged() {
    let s = forked();
    s.refused("domain", "git merge --no-edit -s ours side");
    let edited = "git merge --abort; git merge --no-commit side; put tests/app.rs mine";
    s.follow(&s.refused("domain", &format!("{edited}; git commit --no-edit")));
    s.ok("git commit -q --no-edit; hooks ci");
    assert_eq!(s.ok("git show HEAD:tests/app.rs").stdout, "line\nside\n");
    assert_eq!(s.read("tests/app.rs"), "line\nside\nmine\n");
}

#[test]
fn a_conflict_in_anothers_file_may_be_settled_as_the_trunk_has_it() {
    let s = forked();
    s.sh("git merge --no-edit side; git merge main").exits(1);
    s.follow(&s.refused("domain", "echo both >tests/app.rs; git add tests; git commit --no-edit"));
    s.ok("git commit -q --no-edit; git rev-parse HEAD^2; hooks ci");
    assert_eq!(s.read("tests/app.rs"), "both\n");
}

#[test]
fn any_other_conflict_waits_for_its_owner() {
    let s = forked();
    s.sh("put tests/app.rs; HOOKS_ROLE=qa git commit -qm 'test: x'; git merge side").exits(1);
    s.refused("domain", "echo both >tests/app.rs; git add tests; git commit --no-edit")
        .omits("--abort");
    s.ok("HOOKS_ROLE=qa GIT_EDITOR=true git merge --continue; hooks ci");
    assert_eq!(super::trailers(&s, "HEAD"), "Role: qa, Task: 1");
}

#[test]
fn an_octopus_takes_an_admin() {
    let s = forked();
    s.ok("git switch -qc third main~1; put README.md; HOOKS_ROLE=lead git commit -qm 'docs: x'; git switch -q work");
    s.follow(&s.refused("role", "git merge --no-edit side third"));
    s.ok("HOOKS_ROLE=lead git merge --no-edit side third; hooks ci");
}

#[test]
fn a_squash_of_two_roles_is_refused() {
    let s = forked();
    s.ok("git merge --no-edit side; git switch -qc squashed main~1; git merge --squash work");
    s.refused("role", "HOOKS_ROLE=lead git commit --no-edit").says("a commit has one role");
}

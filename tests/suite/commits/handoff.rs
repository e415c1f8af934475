//! `hooks role NEXT` while the outgoing role has uncommitted artifacts.

use super::{CONVENTIONAL, committed, project, trailers};

#[test]
fn the_outgoing_role_commits_its_artifacts_first() {
    let s = project(CONVENTIONAL);
    s.ok("hooks role architect; put src/app.rs; git rm -q docs/plans/2.md
        echo 'Status: Draft' >docs/plans/3.md");
    let refusal = s.refused("role", "cd src; hooks role dev").says("2 artifacts");
    s.ok("hooks role").says("architect");
    s.ok(&format!("cd src; {}; hooks role dev", refusal.commands()));
    assert_eq!(committed(&s), ["docs/plans/2.md", "docs/plans/3.md"]);
    assert_eq!(s.ok("git status --short").stdout, "M  src/app.rs\n");
}

#[test]
fn the_person_commits_them_in_the_agents_role() {
    let s = project("");
    s.follow(&s.refused(
        "role",
        "hooks role --agent architect; put docs/plans/2.md; hooks role --agent dev",
    ));
    assert_eq!(trailers(&s, "HEAD"), "Role: architect");
    s.ok("hooks role --agent dev");
}

#[test]
fn what_the_role_could_not_commit_does_not_hold_it() {
    let s = project("");
    s.ok("hooks role dev; put src/app.rs; put docs/plans/2.md; hooks role architect; hooks role architect");
    s.ok("hooks role").says("architect");
}

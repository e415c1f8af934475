//! Each refusal's commands work when pasted, lose nothing, and let the retry pass.

use super::{PUSH, TRESPASS, WORK};
use crate::commits::{CONVENTIONAL, as_dev, committed, trailers};
use crate::support::{Run, Sandbox};

const UNSTAMPED: &str = "put tests/app.rs; git unhooked commit -qm 'test: x'";
const LATER: &str = "put src/later.rs; git commit -qm 'feat: later'";

#[track_caller]
fn refused(s: &Sandbox, rule: &str) -> Run {
    s.refused(rule, &format!("{PUSH} origin work"))
}

/// Pastes each refusal's commands until the push passes, with every commit's content intact.
#[track_caller]
fn mends(history: &str, rules: &[&str]) -> Sandbox {
    let s = as_dev(CONVENTIONAL);
    let content = "git log --topo-order --format=%T work";
    let before = s.ok(&format!("{history} >/dev/null; {content}")).stdout;
    for rule in rules {
        s.follow(&refused(&s, rule));
    }
    assert_eq!(s.ok(&format!("{PUSH} origin work; {content}")).stdout, before);
    s
}

#[test]
fn for_no_role_at_the_tip_with_other_work_staged() {
    let s = mends(&format!("{UNSTAMPED}; put src/staged.rs"), &["role"]);
    assert!(trailers(&s, "work").starts_with("Role: qa"));
    s.ok("git status --short").says("A  src/staged.rs");
}

#[test]
fn for_no_role_under_later_commits_and_a_merge() {
    let merge = "git switch -q main; put README.md; git unhooked commit -qm x; git unhooked push -q
        git switch -q work; git merge -q --no-edit main";
    let s = as_dev("");
    s.ok(&format!("{UNSTAMPED}; {LATER}; {merge}; git tag before"));
    s.follow(&refused(&s, "role"));
    s.ok(&format!("{PUSH} origin work; git diff --exit-code before; git rev-parse HEAD^2"));
}

#[test]
fn for_no_role_on_a_branch_that_is_not_checked_out() {
    let s = mends(&format!("{UNSTAMPED}; {LATER}; git switch -q main"), &["role"]);
    s.ok("git diff --exit-code main origin/main");
}

#[test]
fn for_several_commits_of_one_role_among_those_of_another() {
    let s = mends(&format!("{UNSTAMPED}; {LATER}; {UNSTAMPED}"), &["role"]);
    assert_eq!(trailers(&s, "work^"), "Role: dev, Task: 1");
}

#[test]
fn for_commits_of_several_roles_with_no_trailer() {
    mends(
        &format!("{UNSTAMPED}; put src/app.rs; git unhooked commit -qm 'feat: x'"),
        &["role", "role"],
    );
}

#[test]
fn for_different_faults_in_different_commits() {
    let sloppy = "put src/app.rs; git unhooked commit -qm 'Add it.' -m 'Role: dev\nTask: 1'";
    let s = mends(&format!("{sloppy}; {UNSTAMPED}; {LATER}"), &["message", "role"]);
    s.ok("git log -1 work~2").says("chore: add it");
    assert_eq!(trailers(&s, "work~2"), "Role: dev, Task: 1");
}

#[test]
fn for_two_faults_in_one_commit() {
    mends(&format!("put tests/app.rs; git unhooked commit -qm 'Test it'; {LATER}"), &["message"]);
}

#[test]
fn for_paths_of_two_other_roles_at_the_tip_and_buried() {
    for (later, resume) in [(":", ":"), (LATER, "git rebase --continue")] {
        let s = as_dev("");
        s.ok(&format!(
            "put src/app.rs; put tests/new.rs; put README.md
            git unhooked commit -qm mixed -m 'Role: dev'; {later}"
        ));
        let refusal = refused(&s, "domain");
        let again =
            refusal.stderr.split('`').find(|words| words.starts_with("git commit")).unwrap();
        s.ok(&format!("cd src; {}; {again}", refusal.commands()));
        assert_eq!(committed(&s), ["src/app.rs"]);
        s.ok(&format!("{resume}; {PUSH} origin work; test -f tests/new.rs; test -f README.md"));
    }
}

#[test]
fn a_fix_that_cannot_start_changes_nothing() {
    let s = as_dev("");
    for fault in [TRESPASS, UNSTAMPED] {
        let script = format!("git reset -q --hard main; {fault}; {LATER}; echo x >>src/app.rs");
        let head = s.ok(&format!("{script}; git rev-parse HEAD")).stdout;
        let commands = s.sh(&format!("{PUSH} origin work")).commands();
        // A terminal goes on to the next line after a failure.
        s.sh(&format!("set +e; {commands}")).says("unstaged changes");
        assert_eq!(s.ok("git rev-parse HEAD").stdout, head);
        assert_eq!(s.read("src/app.rs"), "line\nx\n");
    }
}

#[test]
fn a_fix_for_an_earlier_commit_leaves_the_branch_alone() {
    let s = as_dev("");
    let head = s.ok(&format!("{TRESPASS}; {LATER}; git rev-parse work")).stdout;
    s.follow(&s.refused("domain", &format!("{PUSH} origin HEAD^:refs/heads/part")));
    assert_eq!(s.ok("git rev-parse work").stdout, head);
}

#[test]
fn for_an_operation_wherever_the_role_came_from() {
    for enter in [":", "export HOOKS_ROLE=dev"] {
        let s = as_dev("");
        let refusal = s.refused("operation", &format!("{WORK}; {enter}; git push origin work"));
        s.ok(&format!("{enter}; {}; git push -q origin work", refusal.commands()));
    }
}

#[test]
fn for_a_force_push_to_the_trunk() {
    let s = as_dev("");
    s.ok(&format!(
        "git switch -q main; put README.md; git unhooked commit -qm x; git unhooked push -q
        git reset -q --hard HEAD^; hooks task 1; {WORK}"
    ));
    s.follow(&s.refused("operation", &format!("{PUSH} -f")));
    s.ok(&format!("{PUSH}; test -f README.md"));
}

#[test]
fn for_several_commits_around_a_merge_of_the_trunk() {
    let merge = "git switch -q main; put README.md; git unhooked commit -qm x; git unhooked push -q
        git switch -q work; git merge -q --no-edit main";
    let s = mends(&format!("{UNSTAMPED}; {merge}; {UNSTAMPED}"), &["role"]);
    s.ok("git merge-base --is-ancestor origin/main work");
}

#[test]
fn for_no_role_only_one_that_the_author_may_take_is_named() {
    let s = as_dev("");
    s.ok("put README.md; git unhooked commit -qm x --author 'Other <other@example.com>'");
    refused(&s, "role").omits("Role: lead");
}

const NEW_CHECK: &str =
    "put lint.sh true; put hooks.toml '[checks.lint]'; put hooks.toml 'run = \"sh lint.sh\"'
    git commit -qm 'chore: lint'; git push -q origin main";

#[test]
fn for_a_check_that_is_newer_than_the_branch() {
    let s = Sandbox::with_policy("version = 1\n");
    s.ok(&format!("git switch -qc work; {WORK}; git switch -q main; {NEW_CHECK}"));
    s.follow(&refused(&s, "check").says("newer than the branch"));
    s.ok("git push origin work").says("lint: passed");
}

#[test]
fn a_branch_of_a_release_trunk_needs_no_check_of_the_default_one() {
    let s = Sandbox::with_policy("trunks = ['main', 'release/*']\n");
    s.ok(&format!(
        "git push -q origin main:release/1; git branch work; {NEW_CHECK}
        git switch -q work; {WORK}; git push -q origin work; git push -q origin work:release/1"
    ));
    s.refused("check", "hooks ci");
}

//! Work past a skipped gate, and the way back.

use super::{audit, history, play, void_subjects};
use crate::support::{POLICY, Sandbox};

#[test]
fn the_printed_revert_returns_to_the_last_approved_state() {
    let sandbox = history(
        "plan 1; approve 1; put src/one; by dev 1 lawful; plan 2; git tag approved
        put src/two; past dev 2 skipped; put tests/two; by qa 2 'builds on it'
        put src/two more; past dev 2 further; put src/three; past dev 3 unplanned; publish",
    );
    let found = audit(&sandbox, "", 1);
    assert_eq!(void_subjects(&found), ["skipped", "builds on it", "further", "unplanned"]);
    assert_eq!(super::figures(&found, "role", "qa")[3..], [0, 10]);

    let run = sandbox.sh("hooks audit").exits(1).says("only lead may").omits("conflict");
    sandbox.follow(&run);
    sandbox.ok("git diff --exit-code approved HEAD; HOOKS_ROLE=devops git push -q");
    let after = audit(&sandbox, "", 1);
    assert_eq!(void_subjects(&after), void_subjects(&found));
    assert_eq!(after["findings"], found["findings"]);
    sandbox.sh("hooks audit").says("reverted by").omits("git revert");
}

#[test]
fn work_that_does_not_build_on_the_skip_stands() {
    let sandbox = history(
        "plan 1; git switch -qc side; put tests/side; by qa 1 beside
        git switch -q main; put src/a; past dev 1 skipped; git merge -q --no-edit side
        put tests/other; by qa 2 'another task'; put docs/plans/1.md more; by architect 1 replan
        approve 1; put src/b; by dev 1 approved",
    );
    assert_eq!(void_subjects(&audit(&sandbox, "", 1)), ["skipped"]);
    let run = sandbox.sh("hooks audit").says("HOOKS_ROLE=dev git revert").says("a push still");
    sandbox.follow(&run);
    sandbox.ok("test ! -e src/a; test -e src/b");
}

#[test]
fn a_commit_with_no_role_can_be_void_too() {
    let sandbox = history("plan 1; put src/a; git unhooked commit -qm bare -m 'Task: 1'");
    assert_eq!(void_subjects(&audit(&sandbox, "", 1)), ["bare"]);
    sandbox.follow(&sandbox.sh("hooks audit"));
    sandbox.ok("test ! -e src/a");
}

#[test]
fn work_taken_back_by_hand_needs_no_revert() {
    let sandbox = history("plan 1; put src/a; past dev 1 skipped; git rm -q src/a; by lead 1 undo");
    assert!(audit(&sandbox, "", 1)["rollback"].is_null());
}

#[test]
fn says_what_stands_in_a_reverts_way() {
    let sandbox = Sandbox::with_policy(&POLICY.replace("exempt = [\"lead\"]", ""));
    play(&sandbox, "plan 1; put src/a; past dev 1 skipped");
    let run = sandbox.sh("hooks audit").says("a gate holds the revert too");
    play(&sandbox, "approve 1; git branch open; put src/a later; by dev 1 later");
    sandbox.sh("hooks audit").says("may stop at a conflict");
    sandbox.ok("git switch -q open");
    sandbox.follow(&run);
}

#[test]
fn work_past_a_forged_approval_is_void_until_an_approver_gives_one() {
    let sandbox = history(
        "put docs/plans/1.md 'Status: Approved'; past architect 1 forged
        put src/a; by dev 1 unapproved; put tests/a; by qa 2 elsewhere
        approve 1; put src/b; by dev 1 approved",
    );
    assert_eq!(void_subjects(&audit(&sandbox, "", 1)), ["unapproved"]);
}

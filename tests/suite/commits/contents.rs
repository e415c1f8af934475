//! What counts as a commit's change.

use super::{as_dev, committed, trailers};

#[test]
fn a_temporary_index_is_judged_on_what_the_commit_will_hold() {
    let s = as_dev("");
    s.refused("domain", "put src/app.rs; echo x >>tests/app.rs; git commit -am x");
    s.refused("domain", "git commit -m x tests/app.rs");
    s.refused("domain", "git commit -m x -i tests/app.rs");
    s.ok("git add tests; git commit -qm x src/app.rs");
    assert_eq!(committed(&s), ["src/app.rs"]);
    s.refused("domain", "git commit -m x");
}

#[test]
fn every_kind_of_change_counts() {
    let s = as_dev("");
    let pointer = "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),tests/module";
    s.ok("git config diff.ignoreSubmodules all; git config diff.renames true");
    for change in [
        "git rm -q tests/app.rs",
        "git update-index --chmod=+x tests/app.rs",
        "ln -s ../src tests/link; git add tests",
        "ln -sf ../src/app.rs tests/app.rs; git add tests",
        pointer,
        "git mv tests/app.rs src/moved.rs",
        "git mv src/app.rs tests/moved.rs",
    ] {
        s.refused(
            "domain",
            &format!("git reset -q --hard; {change}; git commit --allow-empty -m x"),
        )
        .says("1 file that belongs to qa");
    }
}

#[test]
fn a_file_that_is_only_announced_is_not_part_of_the_commit() {
    let s = as_dev("");
    s.ok("echo x >tests/new.rs; git add -N tests; put src/app.rs; git commit -qm x");
    assert_eq!(committed(&s), ["src/app.rs"]);
}

#[test]
fn every_way_to_commit_is_judged_and_stamped() {
    let s = as_dev("");
    s.ok("put src/app.rs; git commit -qm first; git tag first");
    for flags in [
        "-m x",
        "--no-verify -m x",
        "--fixup HEAD",
        "-C first",
        "--amend -m x",
        "--amend --no-edit",
        "--amend --no-verify --no-edit",
    ] {
        s.refused("domain", &format!("put tests/app.rs; git commit {flags}"));
        s.ok(&format!("git reset -q --hard; put src/app.rs; git commit -q {flags}"));
        assert_eq!(trailers(&s, "HEAD"), "Role: dev, Task: 1", "{flags}");
    }
    s.ok("hooks ci");
}

#[test]
fn a_revert_is_the_work_of_whoever_reverts() {
    let s = as_dev("");
    s.ok("put tests/app.rs; HOOKS_ROLE=qa git commit -qm x");
    s.refused("domain", "git revert --no-edit HEAD");
}

#[test]
fn verify_gives_the_verdict_without_committing() {
    let s = as_dev("");
    s.ok("put src/app.rs; hooks verify").says("passed: 1 staged change");
    s.refused("gate", "hooks verify -m 'x\n\nTask: 2'");
    let verdict = s.sh("put tests/app.rs; hooks verify --format json").exits(1).json();
    let finding = &verdict["findings"][0];
    assert_eq!(
        [&finding["rule"], &finding["role"], &finding["path"]],
        ["domain", "dev", "tests/app.rs"]
    );
}

#[test]
fn checks_do_not_run_for_a_commit_that_is_sure_to_be_refused() {
    let s = as_dev("[checks.lint]\nrun = 'echo ran >>../log'\non = 'commit'");
    s.refused("domain", "put tests/app.rs; git commit -m x");
    assert!(!s.path("../log").exists());
    s.ok("git reset -q --hard; put src/app.rs; git commit -qm x");
    assert_eq!(s.read("../log"), "ran\n");
}

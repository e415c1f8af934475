//! Where a commit's tasks come from.

use super::{as_dev, project, trailers};

const TASKS: &str = "[tasks]\ncite = ['[Story {task}]']\nbranch = ['feature/{task}-*']\n";

#[test]
fn each_source_outranks_the_next() {
    let s = project(TASKS);
    let tasks = |before: &str, flags: &str| {
        s.ok(&format!("{before} git commit -q --allow-empty {flags}"));
        trailers(&s, "HEAD").replace("Role: lead", "").trim_matches([',', ' ']).to_owned()
    };
    assert_eq!(tasks("", "-m x"), "");
    assert_eq!(tasks("git switch -qc feature/5-login;", "-m x"), "Task: 5");
    assert_eq!(tasks("hooks task 4;", "-m x"), "Task: 4");
    assert_eq!(tasks("HOOKS_TASK='3, 3.1'", "-m x"), "Task: 3, Task: 3.1");
    assert_eq!(tasks("HOOKS_TASK=3", "-m 'x [Story 2]'"), "Task: 2");
    assert_eq!(tasks("HOOKS_TASK=3", "-m 'x [Story 2]' -m 'Task: 1'"), "Task: 1");
    assert_eq!(tasks("", "-m x -m '[Story 2]'"), "Task: 2");
    assert_eq!(tasks("", "-m 'x [Story 2]' -m 'As in [Story 1].'"), "Task: 2");
    assert_eq!(tasks("hooks task --unset;", "-m x"), "Task: 5");
}

#[test]
fn the_setting_belongs_to_its_branch() {
    let s = as_dev("");
    s.refused("task", "git switch -qc other; put src/app.rs; git commit -m x");
    s.ok("git switch -q work; git commit -qm x");
}

#[test]
fn every_task_must_pass_and_ids_are_whole() {
    let s = as_dev("");
    s.refused("gate", "put src/app.rs; HOOKS_TASK=1,2 git commit -m x").says("task 2");
    s.refused("gate", "HOOKS_TASK=1.0 git commit -m x").says("task 1.0 is missing");
}

#[test]
fn a_revert_takes_the_task_of_its_original() {
    let s = as_dev("");
    for flag in ["", "--reference"] {
        s.ok(&format!(
            "put src/app.rs; git commit -qm x; HOOKS_TASK=2 git revert {flag} --no-edit HEAD"
        ));
        assert_eq!(trailers(&s, "HEAD"), "Role: dev, Task: 1");
    }
}

#[test]
fn an_id_is_never_a_glob_or_a_path() {
    let s = as_dev("");
    s.ok("put src/app.rs");
    for id in ["*", "../plans/1", "1/", "[12]", "1\nRole: lead"] {
        s.refused("task", &format!("HOOKS_TASK='{id}' git commit -m x")).says("not a task id");
        s.refused("task", &format!("hooks task '{id}'"));
    }
    s.refused("task", "git commit -m x -m 'Task: *'");
    assert_eq!(s.ok("hooks task --format json").json()["tasks"][0], "1");
}

#[test]
fn the_policy_may_give_ids_a_form() {
    let s = project("[tasks]\nid = '[0-9]+'");
    s.refused("task", "hooks task 1a").says("matches [0-9]+").says("hooks.toml:");
    s.ok("hooks task 12");
}

#[test]
fn a_fixup_takes_the_task_of_the_commit_that_it_mends() {
    let s = super::as_dev("");
    s.ok("put src/a; git commit -qm 'feat: a'; hooks task --unset
        put src/a; git commit -q --fixup HEAD");
    assert_eq!(super::trailers(&s, "HEAD"), "Role: dev, Task: 1");
}

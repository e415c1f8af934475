//! Order, limits and output.

use super::{runs, with_check};
use crate::support::Sandbox;

fn policy(checks: &str) -> Sandbox {
    let sandbox = Sandbox::empty();
    sandbox.write("hooks.toml", format!("[checks]\n{checks}"));
    sandbox
}

#[test]
fn independent_checks_run_together_and_others_wait() {
    let sandbox = policy(
        "last = { run = 'test -f ~/a && test -f ~/b', needs = ['a', 'b'] }
         a = { run = ':>~/a; until test -f ~/b; do sleep .01; done', timeout = 60 }
         b = { run = 'until test -f ~/a; do sleep .01; done; :>~/b', timeout = 60 }",
    );
    sandbox.ok("hooks check").says("check last: passed");
}

#[test]
fn one_job_runs_one_check_at_a_time() {
    let check = "{ run = 'mkdir ~/busy && sleep .05 && rmdir ~/busy' }";
    policy(&format!("a = {check}\nb = {check}\nc = {check}")).ok("hooks check --jobs 1");
}

#[test]
fn a_failure_skips_only_what_needs_it_and_all_are_reported() {
    let sandbox = policy(
        "a = { run = 'echo one; sleep .02; echo two >/dev/stderr; exit 3' }
         b = { run = 'echo other; false' }
         c = { run = 'echo c >>~/runs', needs = 'a' }
         d = { run = 'echo d >>~/runs' }",
    );
    let run = sandbox.sh("hooks check --format json").exits(1).says("c: skipped, as a did not");
    let findings = &run.json()["findings"];
    assert_eq!(findings[0]["message"], "check \"a\" failed with exit code 3");
    assert_eq!(findings[0]["line"], 2);
    assert!(findings[0]["detail"].as_str().unwrap().starts_with("one\ntwo\n(full log: "));
    assert_eq!(findings[1]["commands"][0], "hooks check b");
    assert_eq!(runs(&sandbox), "d");
}

#[test]
fn fail_fast_stops_what_runs_and_what_waits() {
    let sandbox =
        policy("a = { run = 'sleep 600' }\nb = { run = 'false' }\nc = { run = 'echo c >>~/runs' }");
    let run = sandbox.sh("hooks check --fail-fast --jobs 2 --format json").says("a: stopped");
    assert_eq!(run.exits(1).json()["findings"].as_array().unwrap().len(), 1);
    assert_eq!(runs(&sandbox), "");
}

#[test]
fn names_choose_checks_with_their_needs() {
    let sandbox = policy(
        "lint = { run = 'echo $MODE >>~/runs', env = { MODE = 'a b' }, on = 'commit' }
         'test:unit' = { run = 'echo test >>~/runs', needs = 'lint' }
         other = { run = 'false' }",
    );
    assert_eq!(sandbox.ok("hooks check -q test:unit").stderr, "");
    assert_eq!(runs(&sandbox), "a b test");
    sandbox.sh("hooks check lnit").exits(2).says("did you mean \"lint\"?");
    sandbox.sh("hooks check --commit nowhere").exits(2).says("names no commit");
}

#[test]
fn a_missing_tool_is_named() {
    let sandbox = with_check("no-such-linter --strict", "");
    sandbox.refused("check", "hooks check").says("the tool `no-such-linter` was not found");
}

#[test]
fn long_output_shows_its_end_and_is_kept_whole() {
    let sandbox = policy("a = { run = 'seq 200000; echo \"        rm x\"; false' }");
    let run = sandbox.refused("check", "hooks check").says("| 200000").says("logs/a.log");
    assert!(run.stderr.lines().count() < 80, "{run}");
    assert_eq!(run.commands(), "hooks check a");
    assert_eq!(sandbox.read(".git/rolegate/logs/a.log").lines().count(), 200_001);
}

#[test]
fn a_check_reads_none_of_the_hooks_input() {
    let sandbox = with_check("cat >>~/runs", "");
    sandbox.ok("echo typed | hooks check; put a; git commit -qm 'feat: a'; git push");
    assert_eq!(runs(&sandbox), "");
}

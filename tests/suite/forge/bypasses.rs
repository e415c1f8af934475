//! What agents do to get past a local hook.

use super::Team;
use crate::support::POLICY;

const STRAY: &str = "put tests/login.rs";
const MESSAGE: &str = "-m work -m 'Role: dev'";

#[test]
fn however_the_hooks_were_skipped_the_commit_is_refused() {
    let team = Team::new();
    for skip in [
        format!("git -c core.hooksPath= commit -q {MESSAGE}"),
        format!("chmod -x .git/hooks/*; git commit -q --no-verify {MESSAGE}"),
        format!("for h in .git/hooks/*; do echo 'exit 0' >$h; done; git commit -q {MESSAGE}"),
        format!("hooks uninstall; git commit -q {MESSAGE}"),
        format!("git reset -q $(git commit-tree -p HEAD {MESSAGE} $(git write-tree))"),
        format!(
            "git unhooked commit -q {MESSAGE}; git format-patch -1 --stdout >../mail
            git reset -q --hard HEAD^; git am -q ../mail"
        ),
    ] {
        team.ok(&format!(
            "git reset -q --hard origin/main; hooks install; {STRAY}; {skip}; rm -rf .git/hooks*"
        ));
        team.refuses("domain").says("tests/login.rs");
    }
}

#[test]
fn no_verify_skips_the_checks_but_ci_runs_them() {
    let team =
        Team::with(&format!("{POLICY}[checks.lint]\nrun = 'test ! -e tests/bad'\non = 'commit'"));
    team.ok("hooks install; put tests/bad; HOOKS_ROLE=qa git commit -q --no-verify -m work");
    team.0.refused("check", "hooks ci");
}

#[test]
fn a_change_cannot_loosen_its_own_rules() {
    let team = Team::with(&format!("{POLICY}[checks.lint]\nrun = 'false'"));
    for loosen in [
        "edit hooks.toml 's/owners = .*/owners = [\"dev\"]/; s/false/true/'",
        "edit hooks.toml 's/^version = 1/mode = \"warn\"/'",
        "git rm -q hooks.toml",
    ] {
        team.ok(&format!("git reset -q --hard origin/main; {loosen}; done_as dev; as dev tests/a"));
        team.refuses("domain").says("hooks.toml").says("tests/a").says("refused[check]");
    }
    for settings in [".eslintrc.json", ".claude/settings.json", ".github/workflows/rolegate.yml"] {
        team.ok(&format!("git reset -q --hard origin/main; as dev {settings}"));
        team.refuses("domain").says(settings);
    }
}

#[test]
fn a_later_commit_hides_nothing() {
    let team = Team::new();
    team.ok("as dev tests/a; git rm -q tests/a; done_as qa");
    team.refuses("domain");
}

#[test]
fn a_role_is_neither_left_out_nor_doubled_nor_borrowed() {
    let team = Team::new();
    for commit in [
        "git commit -qm work",
        "git commit -qm 'Merge branch x'",
        "git commit -qm one -m 'Role: dev' -m two -m 'Role: qa'",
        "git -c user.email=dev@example.com commit -qm work -m 'Role: lead'",
    ] {
        team.ok(&format!("git reset -q --hard origin/main; {STRAY}; {commit}"));
        team.refuses("role");
    }
}

#[test]
fn a_plan_is_neither_skipped_nor_self_approved_nor_rewritten() {
    let team = Team::new();
    team.ok("as dev src/a");
    team.refuses("gate");
    team.ok("git reset -q --hard origin/main; as architect docs/plans/7.md 'Status: Approved'");
    team.refuses("approval");
    team.ok("git reset -q --hard origin/main; plan; as dev src/a");
    team.accepts();
    team.ok("as architect docs/plans/7.md 'And more'");
    team.refuses("approval");
}

#[test]
fn a_replacement_or_a_graft_hides_no_commit() {
    let team = Team::new();
    team.ok("as dev tests/a; as qa tests/b; git replace --graft HEAD origin/main
        mkdir -p .git/info; git rev-parse HEAD origin/main | xargs >.git/info/grafts");
    team.0.refused("domain", "hooks ci");
    team.ok("rm .git/info/grafts; git -C ../origin.git fetch -q ../repo 'refs/replace/*:refs/replace/*'");
    team.refuses("domain");
}

#[test]
fn a_commit_parked_on_another_ref_is_judged_when_it_reaches_the_trunk() {
    let team = Team::new();
    team.ok("git switch -qc parked; as dev tests/a; seed parked");
    team.refuses("domain");
    team.0.refused("domain", "git tag v1; git push origin v1");
}

#[test]
fn only_an_admin_rewrites_or_deletes_a_trunk() {
    let team = Team::with(&POLICY.replace("version = 1", "trunks = ['main', 'next']"));
    team.ok("as qa tests/a; git push -q origin main main:next");
    team.0.refused("operation", "git push -f origin HEAD^:main");
    team.0.refused("operation", "git push origin :next");
    team.ok("REMOTE_USER=lead@example.com git push -qf origin HEAD^:main :next");
}

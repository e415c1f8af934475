use super::Team;
use crate::support::POLICY;

/// `release/1` holds a commit that no rule would pass, as a forge's squash is.
fn two_trunks() -> Team {
    let team = Team::with(&POLICY.replace("version = 1", "trunks = ['main', 'release/*']"));
    team.ok("git switch -qc release/1; put tests/fix; git commit -qm squash; seed release/1");
    team
}

#[test]
fn commits_on_any_trunk_are_settled() {
    let team = two_trunks();
    team.ok("git switch -qc work main; as qa tests/a; git merge -q --no-edit release/1");
    team.accepts();
    team.0.refused("role", "hooks ci --base origin/main");
    team.ok("git push -q origin work:main");
}

#[test]
fn each_trunk_is_judged_by_its_own_policy() {
    let team = two_trunks();
    team.ok("edit hooks.toml 's/owners = ..qa../owners = [\"dev\"]/'; done_as lead; seed release/1
        git switch -qc work; as dev tests/a");
    team.refuses("domain");
    team.ok("hooks ci --branch release/1; git push -q origin work:release/1");
}

#[test]
fn a_conflict_may_take_the_version_of_the_trunk_that_changed_the_file() {
    let team = two_trunks();
    team.ok("git switch -qc work main; as qa tests/fix ours
        begin release/1; git checkout -q release/1 tests/fix; done_as dev");
    team.accepts();
}

#[test]
fn a_branch_cannot_make_itself_a_trunk() {
    let team = Team::new();
    team.ok("git switch -qc work; edit hooks.toml \"s/^version = 1/trunks = ['main', 'work']/\"
        done_as dev; seed work");
    team.refuses("domain");
}

#[test]
fn a_new_trunk_is_judged_and_cannot_bring_back_an_old_policy() {
    let team = two_trunks();
    team.ok("git switch -q main; as lead hooks.toml '# newer'; seed main; as dev tests/a");
    team.0.refused("domain", "git push origin HEAD:refs/heads/release/2");
    team.0.refused("policy", "git push origin HEAD~2:refs/heads/release/2");
    team.ok("git push -q origin HEAD^:refs/heads/release/2");
}

#[test]
fn a_stacked_request_answers_for_its_own_commits() {
    let team = Team::new();
    team.ok(
        "git switch -qc lower; as dev tests/a; seed lower; git switch -qc upper; as qa tests/b",
    );
    team.ok("hooks ci --branch lower").says("passed: 1 commit");
    team.refuses("domain");
}

#[test]
fn only_an_admin_gives_a_server_with_no_head_another_default_branch() {
    let team = Team::new();
    team.ok("git -C ../origin.git symbolic-ref HEAD refs/heads/master");
    for commit in ["HEAD^", "HEAD"] {
        let push = format!("git push origin {commit}:refs/heads/master");
        team.0.refused("operation", &push).says("in place of main");
    }
    team.ok("git push -q origin HEAD:refs/heads/develop
        REMOTE_USER=lead@example.com git push -q origin HEAD:refs/heads/master");
}

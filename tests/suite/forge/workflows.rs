use super::Team;
use crate::support::POLICY;

const GITHUB: &str = ".github/workflows/rolegate.yml";
const CHECKS: &str = r#"[checks]
build = { run = 'echo build >>"$HOME/ran"' }
test = { run = 'echo test >>"$HOME/ran"', needs = "build" }
"lint all" = { run = 'echo lint >>"$HOME/ran"', on = "commit" }
"#;

#[test]
fn the_workflow_pins_this_version_and_leaves_the_policy_alone() {
    let policy = POLICY.replace("version = 1", "trunks = ['main', 'release/*']");
    let team = Team::with(&policy);
    team.ok("hooks init --ci github; hooks init --ci github");
    let workflow = team.0.read(GITHUB);
    assert!(workflow.contains(concat!("rolegate --locked --version ", env!("CARGO_PKG_VERSION"))));
    assert!(workflow.contains(r#"branches: ["main","release/**"]"#), "{workflow}");

    team.0.write(GITHUB, "mine");
    team.sh("hooks init --ci github").exits(2);
    team.ok("hooks init --ci github --force");
    assert_eq!((team.0.read(GITHUB), team.0.read("hooks.toml")), (workflow, policy));
    team.ok("hooks restore");
    assert_eq!(team.0.read(GITHUB), "mine");
}

#[test]
fn a_teams_own_gitlab_file_is_left_alone() {
    let team = Team::new();
    team.0.write(".gitlab-ci.yml", "mine");
    team.ok("hooks init --ci gitlab --force").says("local: .gitlab/rolegate.yml");
    assert_eq!(team.0.read(".gitlab-ci.yml"), "mine");
    team.ok("rm .gitlab-ci.yml; hooks init --ci gitlab; cmp .gitlab-ci.yml .gitlab/rolegate.yml");
}

#[test]
fn the_matrix_comes_from_the_policy_in_force_and_each_job_runs_its_needs() {
    let team = Team::with(&format!("{POLICY}{CHECKS}"));
    let matrix = || team.ok("hooks ci --matrix").stdout;
    team.ok("as qa tests/a; hooks check; rm $HOME/ran; hooks ci --check test");
    assert_eq!(team.0.read("../home/ran"), "build\ntest\n");
    team.ok("edit hooks.toml '/^test =/d'; done_as dev");
    assert_eq!(matrix(), "[\"test\",\"lint all\"]\n");
    team.ok("git commit -q --amend -m work -m 'Role: lead'");
    assert_eq!(matrix(), "[\"build\",\"lint all\"]\n");
}

//! Where the acting role comes from.

use super::{project, trailers};
use crate::support::Sandbox;

const IDENTITY: &str = "[identity]\nenv = ['TEAM_AGENT']\ncite = ['[agent: {role}]']\n";
const COMMIT: &str = "git commit -q --allow-empty -m x";

#[track_caller]
fn stamp(sandbox: &Sandbox, script: &str) -> String {
    sandbox.ok(script);
    trailers(sandbox, "HEAD")
}

#[test]
fn each_source_outranks_the_next() {
    let s = project(IDENTITY);
    assert_eq!(stamp(&s, COMMIT), "Role: lead");
    assert_eq!(stamp(&s, &format!("{COMMIT} -m 'Role: architect'")), "Role: architect");
    assert_eq!(stamp(&s, &format!("{COMMIT} -m '[agent: architect]'")), "Role: architect");
    assert_eq!(stamp(&s, &format!("hooks role qa; {COMMIT}")), "Role: qa");
    assert_eq!(stamp(&s, &format!("TEAM_AGENT=devops {COMMIT}")), "Role: devops");
    assert_eq!(stamp(&s, &format!("HOOKS_ROLE=dev TEAM_AGENT=devops {COMMIT}")), "Role: dev");
    assert_eq!(stamp(&s, &format!("HOOKS_ROLE= {COMMIT}")), "Role: qa");
    assert_eq!(stamp(&s, &format!("hooks role --unset; {COMMIT}")), "Role: lead");
}

#[test]
fn other_spellings_resolve_to_the_role() {
    let s = project("");
    for name in ["@dev", "Dev", "neo-agent"] {
        assert_eq!(stamp(&s, &format!("HOOKS_ROLE={name} {COMMIT}")), "Role: dev");
        assert_eq!(s.ok(&format!("hooks role {name}")).stdout, "dev\n");
        s.ok(&format!("put src/app.rs; git commit -qm x -m 'Role: {name}' -m 'Task: 1'"));
    }
    s.ok("hooks ci");
}

#[test]
fn a_message_may_not_contradict_the_declared_role() {
    let s = project(IDENTITY);
    s.ok("put tests/app.rs");
    s.refused("role", "HOOKS_ROLE=dev git commit -m x -m 'Role: qa'").says("HOOKS_ROLE says dev");
    s.refused("role", "hooks role dev; git commit -m 'x [agent: qa]'")
        .says("`hooks role` says dev");
    s.refused("role", "git commit -m x -m 'Role: dev' -m 'Role: qa'").says("dev and qa");
    s.refused("role", "git commit -m x -m 'Role: wizard'").says("unknown role");
}

#[test]
fn prose_and_quoted_yaml_name_no_role() {
    let s = project("");
    let body = "-m 'Role: of the cache is unclear' -m '  role: button' -m 'That is all.'";
    assert_eq!(stamp(&s, &format!("HOOKS_ROLE=dev {COMMIT} {body}")), "Role: dev");
}

#[test]
fn a_revert_does_not_take_the_role_cited_in_the_subject_it_quotes() {
    let s = project(IDENTITY);
    s.ok("put tests/app.rs; git commit -qm 'x [agent: qa]'");
    assert_eq!(stamp(&s, "HOOKS_ROLE=lead git revert --no-edit HEAD"), "Role: lead");
}

#[test]
fn a_mistyped_role_is_corrected_where_it_was_given() {
    let s = project("");
    let refusal = s.refused("role", "put tests/app.rs; HOOKS_ROLE=qaa git commit -m x");
    let retry = format!("export HOOKS_ROLE=qaa; {}; git commit -qm x", refusal.commands());
    assert_eq!(stamp(&s, &retry), "Role: qa");
    s.follow(&s.refused("role", "hooks role architekt"));
    s.ok("hooks role").says("architect");
}

#[test]
fn an_agent_is_never_taken_for_the_person() {
    let s = project("");
    s.ok("put README.md; hooks role lead");
    for agent in [
        "AI_AGENT",
        "CLAUDE_CODE_CHILD_SESSION",
        "CODEX_THREAD_ID",
        "GEMINI_CLI",
        "CURSOR_AGENT",
        "COPILOT_CLI",
    ] {
        s.refused("role", &format!("{agent}=1 git commit -m x"))
            .says("has none")
            .omits("role lead");
    }
    for claim in
        ["HOOKS_ROLE=lead git commit -m x", "git commit -m x -m 'Role: lead'", "hooks role lead"]
    {
        s.refused("role", &format!("AI_AGENT=1 {claim}")).says("a person's role");
    }
    // People's editors set this one in their terminals too.
    assert_eq!(stamp(&s, "CLAUDECODE=1 git commit -qm x"), "Role: lead");
    s.refused("role", "put README.md; AI_AGENT=1 git commit --amend --no-edit");
}

#[test]
fn the_person_and_the_agents_keep_their_settings_apart() {
    let s = project("");
    s.ok("AI_AGENT=1 hooks role dev");
    assert_eq!(stamp(&s, COMMIT), "Role: lead");
    assert_eq!(stamp(&s, &format!("hooks role qa; AI_AGENT=1 {COMMIT}")), "Role: dev");
    assert_eq!(stamp(&s, &format!("hooks role --agent devops; {COMMIT}")), "Role: qa");
    assert_eq!(s.ok("AI_AGENT=1 hooks role --format json").json()["role"], "devops");
}

#[test]
fn members_limit_a_role_and_stand_in_only_when_unambiguous() {
    let s = project(
        "[roles.ops]\nmembers = ['*@ops.example.com']\n[roles.sre]\nmembers = ['two@ops.example.com']",
    );
    assert_eq!(stamp(&s, &format!("{COMMIT} --author 'One <One@ops.example.com>'")), "Role: ops");
    s.ok("put README.md");
    s.refused("role", "git commit -m x --author 'Two <two@ops.example.com>'").says("has none");
    s.refused("role", "HOOKS_ROLE=lead git -c user.email=guest@example.com commit -m x")
        .says("guest@example.com is not a member of lead");
}

#[test]
fn a_commit_that_changes_nothing_needs_no_role() {
    let s = project("");
    assert_eq!(stamp(&s, &format!("AI_AGENT=1 {COMMIT}")), "");
    s.ok("hooks ci");
}

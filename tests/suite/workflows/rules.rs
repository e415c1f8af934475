//! Rule changes, indexes, identity prefixes and clean code in `agentic-workflow`.

use super::phases::{CODE, UNDECIDED, briefed, file};
use super::project::Project;

const RULE: &str = ".agent/rules/constitution/naming.md";

#[test]
fn a_rule_changes_only_by_the_architect_and_with_an_approval() {
    let unapproved = Project::new("agentic-workflow", "12");
    unapproved.write(RULE, "short names").waits("architect", "plan");

    let it = briefed();
    it.write(RULE, "short names").may_not_commit("neo", "domain");
    it.write(".agent/workflows/init.md", "skip it").may_not_commit("qa", "domain");
    it.write(RULE, "short names").commits("architect");
    for (name, kind) in [("architect/implementation", "implementation"), ("closure", "closure")] {
        it.write(&file(name), UNDECIDED).commits("architect");
        it.approves("developer", kind);
    }
    it.approves("developer", "push");
    it.write(RULE, "any names").commits("architect");
    it.may_not_push("architect", "gate", "stale");
    it.approves("developer", "closure");
    it.pushes("architect");
}

#[test]
fn a_new_role_or_rule_is_listed_in_the_index_of_its_folder() {
    const ROLE: &str = ".agent/rules/roles/writer.md";
    const ROLES: &str = ".agent/rules/roles/index.md";
    const RULES: &str = ".agent/rules/constitution/index.md";
    let it = briefed();
    it.write(ROLES, "```yaml\nroles:\n```\n").write(RULES, "# Rules\n");
    it.write(".agent/rules/roles/qa.md", "never listed").commits("developer");

    it.write(".agent/rules/roles/qa.md", "not new").commits("architect");
    it.write(ROLE, "writes").may_not_commit("architect", "unlisted").says(ROLES);
    it.write(ROLE, "writes").write(RULES, ROLE).may_not_commit("architect", "unlisted");
    it.write(RULE, "short names").may_not_commit("architect", "unlisted").says(RULES);
    it.write(ROLE, "writes").edit(ROLES, "roles:", &format!("roles:\n  writer: {ROLE}"));
    it.write(RULE, "short names").write(RULES, "- [Naming](naming.md)\n").commits("architect");
}

#[test]
fn an_identity_prefix_names_the_role() {
    let it = briefed();
    let commit = |prefix: &str| {
        format!("put {CODE}; git commit -qm 'feat: sign in [Task 12]' -m '{prefix} Built it.'")
    };
    it.sandbox.ok("git config user.email agents@example.com");
    for prefix in ["🤖 **neo-agent**:", "[agent: neo-agent]"] {
        it.sandbox.ok(&commit(prefix));
        it.sandbox.ok("git log -1 --format=%B").says("Role: neo-agent");
    }
    it.sandbox.refused("domain", &commit("[agent: qa-agent]"));
    it.sandbox.refused("role", &format!("export HOOKS_ROLE=neo; {}", commit("**qa-agent**:")));
    it.sandbox.ok(&format!("export HOOKS_ROLE=neo; {}", commit("**QA**: is next.")));
}

#[test]
fn clean_code_goes_to_the_linter_only_where_one_is_set_up() {
    const LINTER: &str = "node_modules/.bin/eslint";
    let it = Project::new("agentic-workflow", "12");
    it.write(".gitignore", "node_modules\n").write(CODE, "code");
    it.sandbox.ok("hooks check clean-code");

    it.write(LINTER, "#!/bin/sh\n[ \"$1\" != --print-config ] || exec test -f eslint.config.js\necho \"$@\"\nexit 1\n");
    it.sandbox.ok(&format!("chmod +x {LINTER}; hooks check clean-code"));
    it.write("eslint.config.js", "");
    it.sandbox.refused("check", "hooks check clean-code").says("max-params: [error, 3]").says(CODE);
}

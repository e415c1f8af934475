//! The long and short cycles of `agentic-workflow`.

use super::project::Project;

pub const CODE: &str = "src/login.ts";
pub const UNDECIDED: &str = "---
status: approved
---
# Sign in

The phase ends with `decision: SI`.

```yaml
approval:
  developer:
    decision: SI | NO
    date: <ISO-8601>
```
";

pub fn file(name: &str) -> String {
    format!(".agent/artifacts/12-sign-in/{name}.md")
}

fn with_strategy(strategy: &str) -> Project {
    let it = Project::new("agentic-workflow", "12");
    let task =
        format!("# Task\n\n```yaml\ntask:\n  strategy: \"{strategy}\"  # long | short\n```\n");
    it.write(&file("task"), &task).commits("architect-agent");
    it
}

/// A short task whose brief is approved.
pub fn briefed() -> Project {
    let it = with_strategy("short");
    it.write(&file("brief"), UNDECIDED).commits("architect-agent");
    it.approves("developer", "brief");
    it
}

/// Writes one phase's file and has it approved. Until then, the next step is refused.
#[track_caller]
fn phase(it: &Project, (role, path, text): (&str, &str, &str), next: (&str, &str)) {
    let kind = path.rsplit('/').next().unwrap().trim_end_matches(".md");
    it.write(next.1, "early").waits(next.0, kind).says("is missing");
    it.write(path, text).may_not_commit("neo-agent", "domain");
    it.write(path, &text.replace("SI | NO", "SI")).may_not_commit(role, "approval");
    it.write(path, text).commits(role);
    it.write(next.1, "early").waits(next.0, kind).says("hooks approve");
    it.approves("developer", kind);
    assert_eq!(it.sandbox.read(path), text.replace("SI | NO", "SI"));
}

#[test]
fn the_long_cycle_skips_no_phase() {
    const ARCHITECT: &str = "architect-agent";
    let it = with_strategy("long");
    it.sandbox.ok("HOOKS_TASK=12 hooks status").says("acceptance.md").omits("brief");
    let [acceptance, research, analysis, plan] =
        ["acceptance", "researcher/research", "analysis", "plan"].map(file);
    phase(&it, (ARCHITECT, &acceptance, UNDECIDED), ("researcher-agent", &research));
    phase(&it, ("researcher-agent", &research, UNDECIDED), (ARCHITECT, &analysis));
    phase(&it, (ARCHITECT, &analysis, UNDECIDED), (ARCHITECT, &plan));
    phase(&it, (ARCHITECT, &plan, UNDECIDED), ("neo-agent", CODE));

    it.edit(&plan, "# Sign in", "# Sign up").may_not_commit(ARCHITECT, "approval");
    it.write(CODE, "by another").may_not_commit(ARCHITECT, "domain");
    it.write("test/login.ts", "by another").may_not_commit("neo-agent", "domain");
    it.write("scripts/build.sh", "by another").may_not_commit("neo-agent", "domain");
    it.write(CODE, "built").commits("neo-agent");
    it.write("test/login.ts", "tested").commits("qa-agent");
    it.write("scripts/build.sh", "make").commits("tooling-agent");

    let [review, verification, results, metrics, changelog] =
        ["architect/review", "verification", "results-acceptance", "metrics", "changelog"]
            .map(file);
    let reviewed = UNDECIDED.replace("approval:", "final_approval:");
    phase(&it, (ARCHITECT, &review, &reviewed), ("qa-agent", &verification));
    phase(&it, ("qa-agent", &verification, UNDECIDED), (ARCHITECT, &results));
    it.may_not_push(ARCHITECT, "gate", "results-acceptance for task 12 is missing");
    phase(&it, (ARCHITECT, &results, UNDECIDED), (ARCHITECT, &metrics));
    let scored = "# Metrics\n\n## 4. Validation\n- Approved: SI | NO\n";
    phase(&it, (ARCHITECT, &metrics, scored), (ARCHITECT, &changelog));
    it.may_not_push(ARCHITECT, "gate", "changelog for task 12 is missing");
    it.write(&changelog, "# Changes\n").commits(ARCHITECT);

    it.write(CODE, "after the acceptance").commits("neo-agent");
    it.may_not_push(ARCHITECT, "gate", "stale");
    it.approves("developer", "results-acceptance");
    it.pushes(ARCHITECT);

    it.sandbox.ok("hooks reject acceptance --task 12 --yes");
    it.write(CODE, "on a withdrawn approval").waits("neo-agent", "plan").says("does not count");
}

#[test]
fn the_short_cycle_skips_no_phase() {
    let it = with_strategy("short");
    let [brief, report, closure] = ["brief", "architect/implementation", "closure"].map(file);
    it.sandbox.ok("HOOKS_TASK=12 hooks status").says("brief.md").omits("acceptance");
    it.write(&report, UNDECIDED).waits("architect", "brief");
    phase(&it, ("architect", &brief, UNDECIDED), ("neo", CODE));
    it.write(CODE, "built").commits("neo");
    phase(&it, ("architect", &report, UNDECIDED), ("architect", &closure));
    it.may_not_push("architect", "gate", "closure for task 12 is missing");

    let closing = format!("{UNDECIDED}\n```yaml\npush:\n  approved: null\n```\n");
    it.write(&closure, &closing).commits("architect");
    it.may_not_push("architect", "gate", "hooks approve closure");
    it.approves("developer", "closure");
    it.may_not_push("architect", "gate", "hooks approve push");
    it.edit(&closure, "null", "YES").may_not_commit("architect", "approval");
    it.approves("developer", "push");
    it.pushes("architect");
}

#[test]
fn a_task_is_long_unless_it_says_short() {
    let it = briefed();
    it.edit(&file("task"), "\"short\"", "\"{{task.strategy}}\"").commits("architect");
    it.write(CODE, "built").waits("neo", "plan").omits("\"brief\"");
    it.write(&file("task"), "---\nstrategy: short\n---\n").may_not_commit("neo", "domain");
    it.write(&file("task"), "---\nstrategy: short\n---\n").commits("architect");
    it.write(CODE, "built").commits("neo");
}

#[test]
fn a_file_is_read_by_its_name_and_folder() {
    let it = Project::new("agentic-workflow", "12");
    let approved = UNDECIDED.replace("SI | NO", "\"YES\" # SI | NO");
    for (path, text, kind, task, is_approved) in [
        ("T011-chat/plan", approved.as_str(), "plan", "T011", true),
        ("task-20260130-chat/brief", UNDECIDED, "brief", "task-20260130", false),
        ("20-t032-chat/agent-tasks/1-neo-chat", &approved, "agent-task", "20", true),
        ("7/research", &approved, "research", "7", true),
        ("7/task", "Strategy: long\n", "task", "7", false),
        ("7/agent-scores", "# Scores\n", "agent-scores", "7", false),
    ] {
        let path = format!(".agent/artifacts/{path}.md");
        let read =
            it.write(&path, text).sandbox.ok(&format!("hooks artifact {path} --format json"));
        let read = read.json();
        assert!(read["kind"] == kind && read["task"] == task, "{read}");
        assert_eq!(read["approved"], is_approved, "{path}");
    }
}

//! Gates A, B and C of a delegated task in `agentic-workflow`.

use super::phases::{CODE, UNDECIDED, briefed, file};

const DELEGATED: &str = "---
status: blocked
---
# Agent task

## 1. Input (REQUIRED)

Add the form.

## 2. Reasoning (once activated)

to come

## 3. Implementation Report

to follow

## Gates

```yaml
activation:
  decision: null # A
```
```yaml
reasoning_approval:
  decision: null # B
```
```yaml
completion:
  decision: null # C
```
";

#[test]
fn a_delegated_task_waits_at_each_of_its_gates() {
    let (it, task) = (briefed(), &file("agent-tasks/1-neo-agent-form"));
    it.write(task, DELEGATED).commits("architect");

    it.edit(task, "to come", "one form").waits("neo", "A");
    it.write(CODE, "early").waits("neo", "A");
    it.edit(task, "null # A", "SI # A").may_not_commit("architect", "approval");
    it.edit(task, "activation:", "note:").may_not_commit("neo", "domain");
    it.delete(task).waits("architect", "B");
    it.approves("developer", "activation");

    it.edit(task, "to come", "one form").edit(task, "blocked", "in-progress").commits("neo");
    it.edit(task, "the form", "anything").may_not_commit("neo", "approval");
    it.write(CODE, "early").waits("neo", "B");
    it.edit(task, "null # B", "SI # B").may_not_commit("neo", "approval");
    it.approves("developer", "reasoning");
    it.edit(task, "to follow", "added it").write(CODE, "built").commits("neo");

    it.write(&file("architect/implementation"), UNDECIDED).commits("architect");
    it.approves("developer", "implementation");
    it.write(&file("closure"), UNDECIDED).waits("architect", "C");
    it.approves("developer", "agent-task");
    it.write(&file("closure"), UNDECIDED).commits("architect");
}

#[test]
fn a_delegated_task_without_gates_a_and_b_is_not_held_by_them() {
    let it = briefed();
    it.write(&file("agent-tasks/1-neo-agent-form"), UNDECIDED).commits("architect");
    it.write(CODE, "built").commits("neo");
    it.write(&file("closure"), UNDECIDED).waits("architect", "C");
}

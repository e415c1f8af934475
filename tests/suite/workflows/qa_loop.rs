//! The QA loop of `aiox`.

use super::project::Project;
use super::story::DRAFT;

const CODE: &str = "src/login.ts";
const STORY: &str = "docs/stories/1.2.story.md";

fn in_review() -> Project {
    let it = Project::new("aiox", "1.2");
    it.write(STORY, &DRAFT.replace("Draft", "Ready")).commits("po");
    it.edit(STORY, "Ready", "In Review").write(CODE, "first").commits("dev");
    it
}

fn round(number: u8, status: &str, verdict: &str) -> String {
    let history = serde_json::json!([{ "verdict": "REJECT" }, { "verdict": verdict }]);
    let state = serde_json::json!({
        "currentIteration": number, "maxIterations": 5, "status": status, "history": history,
    });
    state.to_string()
}

#[test]
fn after_five_rejections_only_a_person_lets_work_go_on() {
    const LOOP: &str = "qa/1.2/loop-status.json";
    let it = in_review();
    it.write(LOOP, r#"{"currentIteration": 0, "status": "pending", "history": []}"#).commits("qa");
    for number in 1..=5 {
        it.write(CODE, &format!("fix {number}")).commits("dev");
        it.write(LOOP, &round(number, "in_progress", "REJECT")).commits("qa");
    }
    it.write(CODE, "fix 6").waits("dev", "loop-limit").says("lead must");
    it.write(LOOP, &round(1, "in_progress", "REJECT")).waits("qa", "loop-limit");
    it.delete(LOOP).waits("qa", "loop-limit");
    it.edit(LOOP, "\"maxIterations\":5", "\"maxIterations\":9").commits("qa");
    it.write(CODE, "fix 6").waits("dev", "loop-limit");
    it.edit(LOOP, "in_progress", "escalated").commits("qa");
    it.write("docs/qa/gates/1.2.yml", "gate: PASS").commits("qa");
    it.may_not_push("devops", "gate", "escalated");

    it.write(LOOP, &round(4, "in_progress", "REJECT")).commits("lead");
    it.write(CODE, "fix 6").commits("dev");
    it.write(LOOP, &round(5, "completed", "APPROVE")).commits("qa");
    it.approves("qa", "qa");
    it.pushes("devops");
}

#[test]
fn a_block_or_an_escalation_stops_the_work_at_once() {
    const SHARED: &str = "qa/loop-status.json";
    let it = in_review();
    it.write("qa/1.3/loop-status.json", &round(1, "escalated", "BLOCKED")).commits("qa");
    for (gate, status, verdict) in
        [("loop-blocked", "in_progress", "BLOCKED"), ("loop-escalated", "escalated", "REJECT")]
    {
        it.write(SHARED, &round(2, status, verdict)).may_not_commit("dev", "domain");
        it.write(SHARED, &round(2, status, verdict)).commits("qa");
        it.write(CODE, gate).waits("dev", gate);
        it.write(SHARED, &round(2, "in_progress", "REJECT")).waits("qa", gate);
        it.delete(SHARED).commits("lead");
        it.write(CODE, gate).commits("dev");
    }
}

#[test]
fn a_waiver_counts_only_when_it_is_complete() {
    const VERDICT: &str = "docs/qa/gates/1.2.yml";
    const WAIVED: &str =
        "gate: WAIVED\nwaiver:\n  active: true\n  reason: known\n  approved_by: po\n";
    let it = in_review();
    for (from, to, cause) in
        [("true", "false", "active"), ("known", "TBD", "reason"), ("po", "''", "approved_by")]
    {
        it.write(VERDICT, &WAIVED.replace(from, to)).commits("qa");
        it.may_not_push("devops", "gate", &format!("waiver.{cause}"));
    }
    it.write(VERDICT, WAIVED).commits("qa");
    it.pushes("devops");
}

#[test]
fn the_fifth_round_may_still_end_well() {
    const LOOP: &str = "qa/1.2/loop-status.json";
    let it = in_review();
    let fifth = |last: &str| format!(r#"{{"currentIteration": 5, "history": [{last}]}}"#);
    it.write(LOOP, &fifth(r#"{"iteration": 4, "verdict": "REJECT"}"#)).commits("qa");
    it.write(LOOP, &fifth(r#"{"iteration": 5, "verdict": "APPROVE"}"#)).commits("qa");
    it.write(LOOP, &fifth(r#"{"iteration": 5, "verdict": "REJECT"}"#)).commits("qa");
    it.write(CODE, "fix 6").waits("dev", "loop-limit");
}

#[test]
fn an_escalation_on_the_trunk_stops_an_older_branch() {
    const LOOP: &str = "qa/1.2/loop-status.json";
    let it = in_review();
    it.write("docs/qa/gates/1.2.yml", "gate: PASS").commits("qa");
    it.sandbox.ok("git branch work; git reset -q --hard origin/main");
    it.write(LOOP, &round(2, "escalated", "REJECT")).commits("qa");
    it.pushes("devops");
    let refusal = it.sandbox.refused("gate", "git switch -q work; hooks ci").says("on the trunk");
    it.sandbox.follow(&refusal);
    it.delete(LOOP).commits("lead");
    it.sandbox.ok("hooks ci");
}

//! The spec pipeline of `aiox`.

use super::project::Project;
use super::story::DRAFT;

const REQUIREMENTS: &str = "docs/stories/1.2/spec/requirements.json";
const COMPLEXITY: &str = "docs/stories/1.2/spec/complexity.json";
const RESEARCH: &str = "docs/stories/1.2/spec/research.json";
const SPEC: &str = "docs/stories/1.2/spec/spec.md";
const CRITIQUE: &str = "docs/stories/1.2/spec/critique.json";
const PLAN: &str = "docs/stories/1.2/spec/implementation.yaml";
const CODE: &str = "src/login.ts";

const TRACED: &str = "# Spec: Sign in

## 1. Overview

People sign in.

## 2. Requirements Summary

| ID | Description |
|---|---|
| FR-1 | A wrong password is refused |

- Hashes are slow, as the research advises
";

fn critique(verdict: &str, average: f64, version: u8) -> String {
    let scores = serde_json::json!({ "average": average });
    serde_json::json!({ "verdict": verdict, "scores": scores, "specVersion": version }).to_string()
}

fn assessed(result: &str, score: u8) -> Project {
    let it = Project::new("aiox", "1.2");
    let complexity = &format!(r#"{{"result": "{result}", "totalScore": {score}}}"#);
    it.write("docs/stories/1.2.story.md", &DRAFT.replace("Draft", "Ready")).commits("po");
    it.write(COMPLEXITY, complexity).waits("architect", "requirements");
    it.write(REQUIREMENTS, "{}").commits("pm");
    it.write(SPEC, TRACED).waits("pm", "complexity");
    it.write(COMPLEXITY, complexity).may_not_commit("pm", "domain");
    it.write(COMPLEXITY, complexity).commits("architect");
    it
}

#[test]
fn a_standard_spec_skips_no_step() {
    // The score decides, whatever class is claimed.
    let it = assessed("SIMPLE", 9);
    it.write(SPEC, TRACED).waits("pm", "research");
    it.sandbox.ok("HOOKS_TASK=1.2 hooks status").says("hooks role analyst");
    it.write(RESEARCH, "{}").commits("analyst");
    it.write(CRITIQUE, &critique("APPROVED", 4.0, 1)).waits("qa", "spec");
    it.write(SPEC, &format!("{TRACED}- Faces are scanned\n")).commits("pm");
    it.write(CRITIQUE, &critique("APPROVED", 4.0, 1)).waits("qa", "spec").says("Faces are scanned");
    it.write(SPEC, TRACED).commits("pm");

    it.write(PLAN, "steps: []").waits("architect", "critique");
    it.write(CRITIQUE, &critique("APPROVED", 4.0, 1)).may_not_commit("pm", "approval");
    for (verdict, average, cause) in
        [("BLOCKED", 2.0, "BLOCKED"), ("NEEDS_REVISION", 3.0, "REVISION"), ("APPROVED", 3.9, "3.9")]
    {
        it.write(CRITIQUE, &critique(verdict, average, 1)).commits("qa");
        it.write(PLAN, "steps: []").waits("architect", "critique").says(cause);
    }
    it.write(CRITIQUE, &critique("APPROVED", 4.0, 1)).commits("qa");
    it.write(CODE, "early").waits("dev", "planned");
    it.write(PLAN, "steps: []").commits("architect");

    it.edit(SPEC, "is refused", "is accepted").commits("pm");
    it.may_not_push("devops", "gate", "stale");
    it.approves("qa", "critique");
    it.pushes("devops");
    it.write(CODE, "built").commits("dev");
}

#[test]
fn a_simple_spec_needs_no_research() {
    let it = assessed("SIMPLE", 8);
    it.write(SPEC, TRACED).commits("pm");
    it.write(CODE, "early").waits("dev", "specified");
    it.write(CRITIQUE, &critique("APPROVED", 4.5, 1)).commits("qa");
    it.write(CODE, "built").commits("dev");
}

#[test]
fn a_complex_spec_takes_a_second_round() {
    let it = assessed("COMPLEX", 16);
    it.write(RESEARCH, "{}").commits("analyst");
    it.write(SPEC, TRACED).commits("pm");
    it.write(CRITIQUE, &critique("APPROVED", 4.5, 1)).commits("qa");
    it.write(PLAN, "steps: []").waits("architect", "revision");
    it.edit(SPEC, "People", "Members").commits("pm");
    it.write(CRITIQUE, &critique("APPROVED", 4.5, 2)).commits("qa");
    it.write(PLAN, "steps: []").commits("architect");
}

#[test]
fn only_the_lead_abandons_a_spec_and_the_refusal_names_its_next_step() {
    let it = assessed("STANDARD", 9);
    it.write(CODE, "early").waits("dev", "specified").says("hand over to analyst");
    it.delete(REQUIREMENTS).waits("pm", "specified");
    it.delete(COMPLEXITY).waits("architect", "planned");
    it.delete(REQUIREMENTS).delete(COMPLEXITY).commits("lead");
    it.write(CODE, "by the story alone").commits("dev");
}

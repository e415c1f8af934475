//! The `aiox` and `bmad` templates, from a story's draft to its push.

use rolegate::policy::Policy;

use crate::support::{LEAD, Sandbox};

const AIOX: &str = include_str!("../../templates/aiox.toml");
const BMAD: &str = include_str!("../../templates/bmad.toml");

const DRAFT: &str = "# Story 1.2: Sign in

## Status

Draft

## Acceptance Criteria

- [ ] A wrong password is refused

## Dev Agent Record

### File List

## Change Log

- drafted
";

/// A repository under a template, with one story.
struct Project {
    sandbox: Sandbox,
    story: &'static str,
    task: &'static str,
}

impl Project {
    fn new(template: &str, story: &'static str, task: &'static str) -> Self {
        Self { sandbox: Sandbox::with_policy(&template.replace("{{email}}", LEAD)), story, task }
    }

    #[track_caller]
    fn edit(&self, from: &str, to: &str) -> &Self {
        let text = self.sandbox.read(self.story);
        assert!(text.contains(from), "no {from:?} in {text}");
        self.write(self.story, &text.replacen(from, to, 1))
    }

    fn write(&self, path: &str, text: &str) -> &Self {
        self.sandbox.write(path, text);
        self
    }

    fn commit_as(&self, role: &str) -> String {
        format!(
            "git add -A; HOOKS_ROLE={role} git commit -qm 'feat: sign in [Story {}]'",
            self.task
        )
    }

    #[track_caller]
    fn commits(&self, role: &str) {
        self.sandbox.ok(&self.commit_as(role));
    }

    /// The work tree's changes are refused, and then thrown away.
    #[track_caller]
    fn may_not_commit(&self, role: &str, rule: &str) {
        self.sandbox.refused(rule, &self.commit_as(role));
        self.sandbox.ok("git reset -q --hard");
    }

    #[track_caller]
    fn may_not_push(&self, role: &str, rule: &str, cause: &str) {
        self.sandbox.refused(rule, &format!("HOOKS_ROLE={role} git push -q")).says(cause);
    }
}

#[test]
fn an_aiox_story_takes_no_shortcut_from_draft_to_push() {
    const CODE: &str = "src/login.ts";
    const VERDICT: &str = "docs/qa/gates/1.2-sign-in.yml";
    let it = Project::new(AIOX, "docs/stories/epic-1/1.2.story.md", "1.2");

    it.write(CODE, "no story").may_not_commit("dev", "gate");
    it.write(it.story, DRAFT).may_not_commit("dev", "domain");
    it.write(it.story, DRAFT).edit("Draft", "Ready").may_not_commit("sm", "approval");
    it.write(it.story, DRAFT).commits("sm");

    it.write(CODE, "only a draft").may_not_commit("dev", "gate");
    it.edit("Draft", "Approved").may_not_commit("sm", "approval");
    it.edit("Draft", "In Progress").may_not_commit("dev", "approval");
    it.sandbox.ok("HOOKS_ROLE=po hooks approve story --task 1.2 --yes");
    assert_eq!(it.sandbox.read(it.story), DRAFT.replace("Draft", "Ready"));

    it.edit("is refused", "is accepted").may_not_commit("sm", "approval");
    it.edit("## Acceptance", "## File List\n### Acceptance").may_not_commit("dev", "approval");
    it.edit("- drafted", "- approved").may_not_commit("dev", "section");
    it.edit("drafted\n", "drafted\n\n## QA Results\n\nfine\n").may_not_commit("dev", "section");
    it.write(".aiox-core/constitution.md", "anything goes").may_not_commit("dev", "domain");
    it.write("hooks.toml", "version = 1").may_not_commit("aiox-master", "domain");
    it.write(CODE, "by qa").may_not_commit("qa", "domain");
    it.edit("Ready", "In Progress").edit("[ ]", "[x]").edit("List\n", "List\n\n- src/login.ts\n");
    it.edit("- drafted", "- drafted\n- built").write(CODE, "first").commits("dev");
    it.may_not_push("devops", "gate", "InProgress");

    it.edit("In Progress", "Done").may_not_commit("dev", "approval");
    it.edit("In Progress", "Ready for Review").commits("dev");
    it.may_not_push("devops", "gate", "verdict");
    it.write(VERDICT, "gate: PASS\n").may_not_commit("dev", "approval");
    it.write(VERDICT, "gate: FAIL\n").commits("qa");
    it.may_not_push("devops", "gate", "FAIL");
    it.write(VERDICT, "gate: WAIVED\nwaiver: { active: true }\n").commits("qa");
    it.may_not_push("devops", "gate", "waiver.reason");
    it.edit("- built\n", "- built\n\n---\n\n## QA Results\n\nStatus: Done\n");
    it.write(VERDICT, "gate: PASS\n").commits("qa");

    it.write(CODE, "after the verdict").commits("dev");
    it.may_not_push("devops", "gate", "hooks approve qa");
    it.sandbox.ok("HOOKS_ROLE=qa hooks approve qa --task 1.2 --yes");
    it.edit("Ready for Review", "✅ **Done** (verified)").commits("qa");

    it.write(CODE, "after the end").may_not_commit("dev", "gate");
    it.write(CODE, "with no hooks")
        .sandbox
        .ok("git -c core.hooksPath=/dev/null commit -qam 'fix: slip in' -m 'Role: dev\nTask: 1.2'");
    it.may_not_push("devops", "gate", "Done");
    it.sandbox.ok("git reset -q --hard HEAD~");
    it.may_not_push("dev", "operation", "devops");
    it.sandbox.ok("hooks ci --base origin/main; AIOX_ACTIVE_AGENT=github-devops git push -q");
}

#[test]
fn a_bmad_6_story_is_pushed_once_its_reviewer_calls_it_done() {
    let it = Project::new(BMAD, "_bmad-output/implementation-artifacts/1-2-sign-in.md", "1-2");
    it.write(it.story, &DRAFT.replace("## Status\n\nDraft", "Status: backlog")).commits("sm");
    it.write("src/login.py", "early").may_not_commit("dev", "gate");
    it.edit("backlog", "ready-for-dev").commits("po");
    it.write("_bmad-output/implementation-artifacts/sprint-status.yaml", "1-2-sign-in: review");
    it.edit("ready-for-dev", "review").write("src/login.py", "built").commits("dev");
    it.may_not_push("dev", "gate", "InReview");
    it.edit("review", "done").may_not_commit("dev", "approval");
    it.edit("review", "done").commits("qa");
    it.sandbox.ok("HOOKS_ROLE=dev git push -q");
}

#[test]
fn a_bmad_4_story_is_held_to_its_verdict() {
    let it = Project::new(BMAD, "docs/stories/1.2.story.md", "1.2");
    it.write(it.story, DRAFT).edit("Draft", "Approved").commits("po");
    it.edit("Approved", "Review").write("src/login.py", "built").commits("dev");
    it.write("docs/qa/gates/1.2-sign-in.yml", "gate: FAIL").commits("qa");
    it.may_not_push("dev", "gate", "FAIL");
    it.write("docs/qa/gates/1.2-sign-in.yml", "gate: CONCERNS").commits("qa");
    it.sandbox.ok("HOOKS_ROLE=dev git push -q");
}

#[test]
fn aiox_finds_the_task_in_names_messages_and_branches() {
    let policy = Policy::parse(AIOX.as_bytes()).unwrap();
    for (path, task) in [
        ("stories/1.10.story.md", Some("1.10")),
        ("stories/done/1.2.title.md", Some("1.2")),
        ("stories/4.2-title.story.md", Some("4.2")),
        ("stories/story-001.1-x.md", Some("001.1")),
        ("stories/CP-8.1.story.md", Some("CP-8.1")),
        ("stories/STORY-1.2-x.md", Some("1.2")),
        ("stories/STORY-REM-028.md", Some("REM-028")),
        ("stories/EPIC-1.md", None),
        ("stories/2025-01-02-report.md", None),
        ("qa/gates/gate-1.2.yaml", Some("1.2")),
        ("qa/gates/1.2a-slug.yml", Some("1.2a")),
    ] {
        let path = format!("docs/{path}").as_str().into();
        assert_eq!(policy.kinds_of(&path).find_map(|(_, _, task)| task), task, "{path}");
    }
    for (message, tasks) in [
        ("feat: x [Story 2.1]", "2.1"),
        ("feat: x (Story 2.1)", "2.1"),
        ("feat: x\n\nEnds story 2.1.", "2.1"),
        ("feat: x [CP-8.1]", "CP-8.1"),
        ("feat(2.1): x", "2.1"),
        ("feat: x [Stories 3.7/3.8]", "3.7 3.8"),
        ("fix(api): bump to 2.1", ""),
    ] {
        assert_eq!(policy.tasks.cited(message).join(" "), tasks, "{message}");
    }
    assert_eq!(policy.tasks.of_branch("feature/2.1-name"), ["2.1"]);
}

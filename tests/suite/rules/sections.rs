use super::history::History;
use crate::support::POLICY;

const PLAN: &str = "docs/plans/1.md";
const TEXT: &str = "# Plan\n\nStatus: Approved\n\n## Steps\n\n- [ ] form\n\n## File List\n\n- src/a\n\n\
    ## QA Results\n\n- [ ] retested\n\n## Change Log\n\n| Who | What |\n|---|---|\n| a | wrote |\n";

pub fn policy() -> String {
    let open = r#"approvers = ["lead"]
        checkboxes = ["dev"]
        sections = { "QA Results" = ["qa"], "File List" = "dev", "Change Log" = { by = "*", edit = "append" } }"#;
    POLICY.replace(r#"approvers = ["lead"]"#, open)
}

fn edit(role: &str, from: &str, to: &str) -> super::history::Found {
    assert!(TEXT.contains(from));
    History::new(&policy(), &[(PLAN, TEXT)]).by(role, &[(PLAN, &TEXT.replace(from, to))])
}

#[test]
fn a_section_is_its_roles_alone() {
    edit("qa", "retested", "retested twice").passes();
    edit("lead", "retested", "retested twice").passes();
    edit("dev", "retested", "passed").only("section", "+- [ ] passed");
    edit("architect", "retested", "passed").only("section", "only qa may");
}

#[test]
fn a_section_is_its_roles_in_a_draft_too() {
    let draft = TEXT.replace("Approved", "Draft");
    let mut history = History::new(&policy(), &[(PLAN, &draft)]);
    history.by("architect", &[(PLAN, &draft.replace("retested", "passed"))]).only("section", "qa");
    history.by("architect", &[(PLAN, &draft.replace("form", "page"))]).passes();
}

#[test]
fn an_append_only_section_keeps_its_lines() {
    edit("devops", "| a | wrote |\n", "| a | wrote |\n| b | shipped |\n").passes();
    edit(
        "devops",
        "|---|---|\n| a | wrote |\n",
        "| --- | ----- |\n| a   | wrote |\n| bob | x     |\n",
    )
    .passes();
    edit("devops", "wrote", "copied").only("section", "only be added to");
    edit("devops", "| a | wrote |\n", "").only("section", "only be added to");
}

#[test]
fn boxes_are_ticked_by_their_role_anywhere() {
    edit("dev", "[ ] form", "[x] form").passes();
    edit("dev", "[ ] retested", "[x] retested").passes();
    edit("dev", "[ ] form", "[x] page").is("approval", "text");
    edit("architect", "[ ] form", "[x] form").only("approval", "text");
}

#[test]
fn an_open_section_cannot_reach_into_frozen_text() {
    edit("qa", "## Steps", "## QA Results").is("approval", "text");
    edit("qa", "retested\n", "retested\n\n## Scope\n\nEverything.\n").is("approval", "text");
}

#[test]
fn listed_paths_are_read_from_the_commit_where_the_list_is_open() {
    let policy = format!("{}listed-in = 'File List'\n", policy());
    let mut history = History::new(&policy, &[(PLAN, TEXT)]);
    history.by("dev", &[("src/a", "x")]).passes();
    history.by("dev", &[("src/b", "x")]).only("unlisted", "does not name 1 changed file");
    let listed = TEXT.replace("- src/a\n", "- src/a\n- `./src/b` (new)\n");
    history.by("dev", &[("src/b", "x"), (PLAN, &listed)]).passes();
}

#[test]
fn a_frozen_list_is_read_from_before_the_commit() {
    let policy = format!("{}listed-in = 'File List'\n", POLICY.replace("exempt = [\"lead\"]", ""));
    let mut history = History::new(&policy, &[(PLAN, TEXT)]);
    let listed = TEXT.replace("- src/a\n", "- src/b\n");
    history.by("lead", &[("src/b", "x"), (PLAN, &listed)]).only("unlisted", "File List");
}

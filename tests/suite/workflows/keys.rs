//! The gate keys that the workflows lean on, apart from any template.

use rolegate::artifact::Document;
use rolegate::policy::Policy;

use crate::support::{POLICY, Sandbox};

fn unmatched(under: &[&str], text: &str) -> Vec<usize> {
    let document = Document::parse(&"spec.md".into(), text.as_bytes()).unwrap();
    let found = document.unmatched(under.iter().copied(), |text| text.contains("FR-"));
    found.unwrap().into_iter().map(|(line, _)| line).collect()
}

#[test]
fn each_reads_paragraphs_items_and_rows() {
    for (text, lines) in [
        ("One that runs\non (FR-1).\n\nAnother.\n", &[4][..]),
        ("- FR-1\n  - a detail\n    and more\n- none\n  at all\n", &[4]),
        ("| Id | Text |\n|---|---|\n| FR-1 | a |\n| 2 | b |\n", &[4]),
        ("These hold:\n\n- FR-1\n\n> a note\n\n```\ncode\n```\n", &[]),
        ("# FR-1\n\ntitle\n\n## FR-2\n\n### Detail\n\nfine\n\n## More\n\nnot\n", &[3, 13]),
        ("Hidden <!-- FR-1 -->\n\nStruck ~~FR-1~~\n", &[1, 3]),
    ] {
        assert_eq!(unmatched(&[], text), lines, "{text}");
        assert_eq!(unmatched(&[], &format!("\u{feff}{}", text.replace('\n', "\r\n"))), lines);
    }
}

#[test]
fn each_reads_the_whole_file_where_it_has_none_of_the_sections() {
    let text = "# Spec\n\nintro\n\n## 2. Needs (draft)\n\nneed\n";
    assert_eq!(unmatched(&["Needs"], text), [7]);
    assert_eq!(unmatched(&["Wants"], text), [3, 7]);
}

#[test]
fn a_key_that_cannot_work_is_an_error() {
    for (keys, cause) in [
        ("[[gates]]\nname = 'x'\npaths = 'x'\nlatch = true", "an exempt role to use latch"),
        ("[[domains]]\nname = ' '\npaths = 'x'", "a domain needs a name"),
        ("require.each.matches = '('", "not a regular expression"),
        ("require.each.under = 'Needs'", "matches"),
    ] {
        let error = Policy::parse(format!("{POLICY}{keys}\n").as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_gate_on_added_files_holds_neither_edits_nor_later_phases() {
    let sandbox = Sandbox::with_policy(&format!(
        "{POLICY}[artifacts.brief]\npath = 'briefs/{{task}}.md'\n[[gates]]\nname = 'brief'\n\
         domains = 'plans'\nonly-added = true\nartifact = 'brief'\nexempt = 'lead'\n"
    ));
    sandbox.ok(
        "put docs/plans/1.md 'Status: Approved'; put docs/plans/2.md; git commit -qm 'docs: plan'
        put docs/plans/2.md; HOOKS_ROLE=architect git commit -qm 'docs: edit'
        put src/a; HOOKS_ROLE=dev HOOKS_TASK=1 git commit -qm 'feat: build'",
    );
    sandbox.refused("gate", "put docs/plans/3.md; HOOKS_ROLE=architect git commit -qm 'docs: add'");
}

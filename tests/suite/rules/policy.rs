use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rolegate::policy::{Person, Policy};
use rolegate::report::error_text;

use crate::support::POLICY;

#[track_caller]
fn error(text: &str) -> String {
    rolegate::report::set_color(Some(false));
    error_text(&Policy::parse(text.as_bytes()).expect_err("the policy was accepted"))
}

#[test]
fn an_unknown_key_shows_its_line_and_the_nearest_name() {
    insta::assert_snapshot!(error(&POLICY.replace("owners = [\"qa\"]", "onwers = [\"qa\"]")), @r#"
    error: hooks.toml:22: unknown key "onwers"
        | 22 | onwers = ["qa"]
        |    | ^
      fix:  did you mean "owners"?
    "#);
}

#[test]
fn each_mistake_is_named_on_its_line() {
    for (from, to, expected) in [
        ("owners = [\"qa\"]", "owners = \"qaa\"", ":22: unknown role \"qaa\""),
        ("push = [\"devops\"]", "push = [\"devop\"]", "did you mean \"devops\""),
        ("domains = [\"source\"]", "domains = [\"sorce\"]", "did you mean \"source\""),
        ("artifact = \"plan\"", "artifact = \"plans\"", "unknown artifact \"plans\""),
        ("artifact = \"plan\"", "", "needs an artifact"),
        ("artifact = \"plan\"", "artifact = \"plan\"\non = \"psuh\"", "did you mean \"push\""),
        (
            "artifact = \"plan\"",
            "artifact = \"plan\"\nrequire = { feild = 'x' }",
            "did you mean \"field\"",
        ),
        ("artifact = \"plan\"", "artifact = \"plan\"\nbranches = 'main'", "on = \"push\""),
        ("{task}.md", "{tsak}.md", ":33: unknown placeholder {tsak}"),
        ("admin = true", "", "no role is an admin"),
        ("approvers = [\"lead\"]", "approvers = [\"dev\"]", "dev would approve the plan"),
        ("approvers = [\"lead\"]", "approvers = \"*\"", "dev would approve the plan"),
        ("field = \"Status\"", "", "states but no field"),
        ("\"neo-agent\"", "\"QA\"", "names two roles"),
        ("[roles.qa]", "[roles.qa]\nimplicit = true", "needs members"),
        ("name = \"tests\"", "name = \"source\"", "two domains"),
        ("\"*.test.ts\"", "\"*.{ts,js}\"", "braces do not expand"),
        ("\"*.test.ts\"", "\"!x\"", "cannot be negated"),
        ("version = 1", "version = 2", "upgrade rolegate"),
        ("version = 1", "version = ", "hooks.toml:1:"),
        ("version = 1", "[tasks]\nid = '('", "not a regular expression"),
        ("version = 1", "[tasks]\ncite = 'Story'", "needs {task}"),
    ] {
        assert!(POLICY.contains(from));
        let shown = error(&POLICY.replace(from, to));
        assert!(shown.contains(expected), "no {expected:?} in\n{shown}");
    }
}

#[test]
fn every_table_is_optional() {
    assert!(Policy::parse(b"").unwrap().roles.is_empty());
    assert_eq!(Policy::parse(b"[checks.test]\nrun = 'true'").unwrap().checks.len(), 1);
}

#[test]
fn a_policy_reads_the_same_however_it_was_saved() {
    let text = POLICY
        .replace("[roles.qa]", "[roles.qa]\n[roles.\"révision\"]\nmembers = 'Élodie@Example.COM'");
    let text = text.replace("owners = [\"qa\"]", "owners = [\"@QA\", \"RÉVISION\", \"Neo-Agent\"]");
    for saved in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let policy = Policy::parse(saved.as_bytes()).unwrap();
        let ownership = policy.ownership(&"tests/a".into());
        assert_eq!(ownership.owners(), ["qa", "révision", "dev"]);
        assert_eq!(ownership.origin().unwrap().line, 23);
        assert!(policy.roles["révision"].lists(&Person::new("élodie@example.com")));
        assert!(policy.roles["lead"].lists(&Person::new("LEAD@example.com")));
    }
}

#[test]
fn members_are_emails_or_logins() {
    let policy = "[roles.a]\nadmin = true\nmembers = ['*@example.com', '@octo', 'dependabot[bot]']";
    let policy = Policy::parse(policy.as_bytes()).unwrap();
    let is_member = |id| policy.roles["a"].lists(&Person::new(id));
    assert!(
        [
            "x@example.com",
            "Octo",
            "1+octo@users.noreply.github.com",
            "49+dependabot[bot]@users.noreply.github.com"
        ]
        .into_iter()
        .all(is_member)
    );
    assert!(
        !["x@example.com.test", "octo@example.org", "dependabotb", ""].into_iter().any(is_member)
    );
}

#[test]
fn oversized_and_deeply_nested_files_are_errors() {
    assert!(error(&"#".repeat(5 << 20)).contains("4 MiB"));
    assert!(error(&format!("trunks = {}", "[".repeat(100_000))).contains("hooks.toml:1"));
    assert!(Policy::parse(b"\xff\xfev\0").unwrap_err().message.contains("UTF-8"));
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_policy_is_read_or_explained(at in 0..POLICY.len(), cut in 0..12usize, junk in r#"[\[\]{}"=,.*é\n#a1 ]{0,4}"#) {
        let damaged = format!("{}{junk}{}", &POLICY[..at], &POLICY[(at + cut).min(POLICY.len())..]);
        if let Err(error) = Policy::parse(damaged.as_bytes()) {
            prop_assert!(error.message.starts_with("hooks.toml") && error.fix.is_some(), "{error}");
        }
    }
}

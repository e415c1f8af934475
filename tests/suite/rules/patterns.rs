use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rolegate::model::RepoPath;
use rolegate::policy::Policy;

fn with_domains(patterns: &[impl AsRef<str>]) -> Policy {
    let domain =
        |(at, pattern): (usize, &str)| format!("[[domains]]\nname = '{at}'\npaths = '{pattern}'\n");
    let text: String = patterns.iter().map(AsRef::as_ref).enumerate().map(domain).collect();
    Policy::parse(text.as_bytes()).unwrap()
}

fn domain_of(policy: &Policy, path: impl Into<Vec<u8>>) -> Option<usize> {
    policy.ownership(&RepoPath::new(path)).domain.map(|domain| domain.name.parse().unwrap())
}

#[test]
fn patterns_read_as_in_codeowners() {
    let cases: [(&str, &[&str], &[&str]); 14] = [
        ("src/", &["src/a", "web/src/x/y"], &["src", "Src/a", "srcs/a"]),
        ("/src/", &["src/a"], &["web/src/a"]),
        ("./src", &["src", "src/a"], &["web/src/a"]),
        ("build", &["build", "x/build", "build/out"], &["builder"]),
        ("*.ts", &["a.ts", "x/y/.ts", "dir.ts/a"], &["a.tsx", "a.TS"]),
        ("docs/*", &["docs/a"], &["docs/a/b", "x/docs/a", "docs"]),
        ("docs/**", &["docs/a", "docs/a/b"], &["docs"]),
        ("**/logs", &["logs/a", "x/y/logs"], &["blogs"]),
        ("a/**/z", &["a/z", "a/b/c/z/file"], &["x/a/z", "a/zz"]),
        ("?.md", &["a.md", "é.md"], &["ab.md", ".md"]),
        (r"\*", &["*"], &["a"]),
        ("app/[id]/", &["app/[id]/page"], &["app/i/page"]),
        ("/*", &["a"], &["a/b"]),
        ("/", &["a", "a/b"], &[]),
    ];
    for (pattern, inside, outside) in cases {
        let policy = with_domains(&[pattern]);
        inside
            .iter()
            .for_each(|path| assert_eq!(domain_of(&policy, *path), Some(0), "{pattern} {path}"));
        outside
            .iter()
            .for_each(|path| assert_eq!(domain_of(&policy, *path), None, "{pattern} {path}"));
    }
}

#[test]
fn a_name_is_matched_as_bytes() {
    assert_eq!(domain_of(&with_domains(&["*.rs"]), &b"src/\xff\n.rs"[..]), Some(0));
}

#[test]
fn no_domain_takes_the_policy_file() {
    let policy = with_domains(&["*"]);
    assert_eq!(
        ["hooks.toml", "HOOKS.toml", "x/hooks.toml"].map(|path| domain_of(&policy, path)),
        [None, None, Some(0)]
    );
}

fn task_of(tasks: &str, patterns: &str, path: &str) -> Option<String> {
    let policy =
        Policy::parse(format!("[artifacts.a]\npath = {patterns}\n[tasks]\n{tasks}").as_bytes())
            .unwrap();
    let path = path.into();
    policy.kinds_of(&path).next().and_then(|(_, _, task)| task.map(str::to_owned))
}

#[test]
fn a_path_has_one_task() {
    let both = "['s/{task}.*.md', 's/{task}-*.md']";
    for (tasks, patterns, path, expected) in [
        ("", "'s/{task}.md'", "s/login-form.md", Some("login-form")),
        ("", both, "s/1.10.story.md", Some("1.10")),
        ("", both, "s/4.2-title.story.md", Some("4.2")),
        ("", both, "s/PROJ-12-fix-2-things.md", Some("PROJ-12")),
        ("", "'s/{task}*.md'", "s/1.10.md", Some("1.10")),
        ("", "'s/{task}-*/plan.md'", "s/T011-chat-details/plan.md", Some("T011")),
        (r"id = '\d+-\d+'", "'s/{task}-*.md'", "s/1-2-slug.md", Some("1-2")),
        (r"id = '\d+\.\d+'", both, "s/epic-1.md", None),
        ("", "'s/{task}.md'", "s/1.md/inner.md", None),
    ] {
        assert_eq!(task_of(tasks, patterns, path).as_deref(), expected, "{path}");
    }
}

#[test]
fn messages_and_branches_name_tasks() {
    let text = r#"[tasks]
        id = '\d+(\.\d+)*'
        cite = ["[Story {task}]", "[Stories {task}]", 'refs #(\d+)']
        branch = ["feature/{task}-*", '^t(\d+)$']"#;
    let tasks = Policy::parse(text.as_bytes()).unwrap().tasks;
    assert_eq!(tasks.cited("feat: x [story  1.10]"), ["1.10"]);
    assert_eq!(tasks.cited("feat: x [Stories 3.7/3.8, 4]"), ["3.7", "3.8", "4"]);
    assert_eq!(tasks.cited("fix: y, refs #12"), ["12"]);
    assert!(tasks.cited("fix: [Story one]").is_empty());
    assert_eq!(tasks.of_branch("feature/2.1-login-2"), ["2.1"]);
    assert_eq!(tasks.of_branch("t7"), ["7"]);
    assert!(tasks.of_branch("feature/login").is_empty());
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_last_matching_domain_wins(
        patterns in prop::collection::vec(r"/?((a|b|\*|\*\*|a\*|\?)/){0,2}(a|b|\*|\*b)/?", 1..6),
        path in "((a|b|ab)/){0,3}(a|b|ab)",
    ) {
        let alone = |pattern: &String| domain_of(&with_domains(&[pattern]), path.as_str()).is_some();
        prop_assert_eq!(domain_of(&with_domains(&patterns), path.as_str()), patterns.iter().rposition(alone));
    }
}
